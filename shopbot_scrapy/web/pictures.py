"""Fetches the offers' pictures for the page, so that no shop sees a visitor or sends their browser anywhere."""

import asyncio
import re
import time
from typing import NamedTuple, cast

from scrapy import signals
from scrapy.crawler import AsyncCrawlerRunner
from scrapy.http import Request, Response

from shopbot_scrapy.crawling.fetcher import UNPACED
from shopbot_scrapy.crawling.spider import BaseSpider
from shopbot_scrapy.crawling.visit import Visit
from shopbot_scrapy.errors import ShopbotError
from shopbot_scrapy.ways.links import changes_state
from shopbot_scrapy.ways.site import web_address

MAX_PICTURE_BYTES = 5 * 2**20
_IDLE_SECONDS = 5
_MEDIA_TYPE = re.compile(rb"image/[\w.+-]+", re.IGNORECASE)


class Picture(NamedTuple):
    content: bytes
    media_type: str


class PictureSpider(BaseSpider):
    """Has no work of its own. It stays open for as long as pictures are asked of it."""

    name = "pictures"
    users, used_at = 0, 0.0

    @property
    def is_idle(self) -> bool:
        return not self.users and time.monotonic() - self.used_at > _IDLE_SECONDS

    async def run(self) -> None:
        self.used_at = time.monotonic()
        while not self.is_idle:
            await asyncio.sleep(1)

    async def picture(self, shop: str, url: str) -> Picture | None:
        self.users += 1
        try:
            response = await self._download(shop, web_address(url))
        except ShopbotError:
            return None
        finally:
            self.users, self.used_at = self.users - 1, time.monotonic()
        kind = response and response.status == 200 and _MEDIA_TYPE.match(response.headers.get("Content-Type") or b"")
        return Picture(response.body, kind[0].decode()) if response and kind else None

    async def _download(self, shop: str, url: str) -> Response | None:
        learned = self.store.shops
        with Visit.to(learned.load(learned.require(learned.present_name(shop))), self.fetcher) as visit:
            meta = {UNPACED: True, "download_maxsize": MAX_PICTURE_BYTES}
            request = Request(url, headers={"Accept": "image/*"}, meta=meta)
            return None if changes_state(url) else await visit.download(request)


class Pictures:
    def __init__(self, runner: AsyncCrawlerRunner) -> None:
        self._runner = runner
        self._spider: PictureSpider | None = None
        self._one_start = asyncio.Lock()

    async def fetch(self, shop: str, url: str) -> Picture | None:
        """Under the shop's address guard. None for whatever is no picture."""
        async with self._one_start:
            if not self._spider or (self._spider.used_at and self._spider.is_idle):
                crawler, opened = self._runner.create_crawler(PictureSpider), asyncio.Event()
                crawler.signals.connect(opened.set, signals.spider_opened)
                self._runner.crawl(crawler).add_done_callback(lambda _: opened.set())
                await opened.wait()
                self._spider = cast(PictureSpider, crawler.spider)
        return await self._spider.picture(shop, url)
