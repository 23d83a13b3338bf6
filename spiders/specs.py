"""`scrapy crawl specs -a urls="URL URL"`: yields each page's offer, with its specifications."""

from collections.abc import Mapping

from shopbot_scrapy.crawling.spider import BaseSpider
from shopbot_scrapy.search.side_by_side import SideBySide, addresses_in, side_by_side


class SpecsSpider(BaseSpider):
    name = "specs"
    parameters = ("urls",)

    def prepare(self, arguments: Mapping[str, str]) -> None:
        self._urls = addresses_in(arguments.get("urls", ""))
        self.result = SideBySide([], [])

    async def run(self) -> None:
        self.result = await side_by_side(self._urls, self.fetcher, self.store, self.pipe)
        self.succeeded = bool(self.result.offers)
        for failure in self.result.failures:
            self.listener.warn(failure)
