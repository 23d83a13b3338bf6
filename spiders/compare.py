"""`scrapy crawl compare -a file=FILE`: finds each product of a list at each shop, and yields the offers that match."""

from collections.abc import Mapping

from shopbot_scrapy.comparison.list_search import OPTIONS, ListSearch, products_named
from shopbot_scrapy.comparison.price_list import PriceList, price_list
from shopbot_scrapy.crawling.spider import BaseSpider
from shopbot_scrapy.pipelines import OFFER_PIPELINES


class CompareSpider(BaseSpider):
    name = "compare"
    parameters = ("file", "products", *OPTIONS)
    pipelines = OFFER_PIPELINES

    def prepare(self, arguments: Mapping[str, str]) -> None:
        self.search = ListSearch(self, products_named(self, arguments, "price"), arguments)

    @property
    def result(self) -> PriceList:
        return price_list(self.search)

    async def run(self) -> None:
        await self.search.run()
        for row in self.result.rows:
            for offer in row.offers:
                self.emit(offer)
