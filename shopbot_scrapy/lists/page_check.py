"""Opens a page that a person confirms, since its address may be mistyped or out of date."""

import asyncio
from collections.abc import Mapping
from typing import cast

from scrapy.crawler import AsyncCrawlerRunner

from shopbot_scrapy.crawling.responses import NOT_FOUND
from shopbot_scrapy.crawling.spider import BaseSpider
from shopbot_scrapy.crawling.visit import Visit
from shopbot_scrapy.errors import WrongCallError, diagnose
from shopbot_scrapy.storage.lists import Decision

_PATIENCE_SECONDS = 10


class _PageSpider(BaseSpider):
    name = "page"
    parameters = ("shop", "url")

    def prepare(self, arguments: Mapping[str, str]) -> None:
        self._shop, self._url = self.store.shops.load(arguments["shop"]), arguments["url"]
        self.is_gone = False
        self.failure: str | None = "the shop gave no answer in time"

    async def run(self) -> None:
        try:
            async with asyncio.timeout(_PATIENCE_SECONDS):
                with Visit.to(self._shop, self.fetcher) as visit:
                    response = await visit.fetch(self._url, accept=NOT_FOUND)
            self.is_gone, self.failure = response.status in NOT_FOUND, None
        except TimeoutError:
            pass
        except Exception as error:
            self.failure = diagnose(error)[1]


async def check_page(runner: AsyncCrawlerRunner, decision: Decision) -> str | None:
    """Refuses a page that the shop says it lacks. Returns why it could not be opened, if the shop fails."""
    crawler = runner.create_crawler(_PageSpider)
    await runner.crawl(crawler, shop=decision.shop, url=decision.url)
    spider = cast(_PageSpider, crawler.spider)
    if spider.is_gone:
        raise WrongCallError(f"{decision.shop} has no page at {decision.url}; check the address")
    return spider.failure
