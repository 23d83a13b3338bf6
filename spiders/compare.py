"""`scrapy crawl compare -a file=FILE`: finds each product of a list at each shop, and yields the offers that match."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from shopbot_scrapy.crawling.spider import BaseSpider
from shopbot_scrapy.lists.list_search import OPTIONS, ListSearch, products_named
from shopbot_scrapy.lists.price_list import PriceList, compare_prices, price_list
from shopbot_scrapy.pipelines.history import HistoryPipeline
from shopbot_scrapy.search.piping import in_order_of


class CompareSpider(BaseSpider):
    name = "compare"
    parameters = ("file", "products", *OPTIONS)
    offer_pipelines = {HistoryPipeline: 250}

    def prepare(self, arguments: Mapping[str, str]) -> None:
        products = products_named(arguments, "price", self.listener)
        self.search = ListSearch(products, arguments, self.fetcher, self.store, self.listener)

    async def run(self) -> None:
        try:
            self.result = await compare_prices(self.search, self.pipe)
        finally:
            self.succeeded = self.search.succeeded

    @cached_property
    def result(self) -> PriceList:
        """Once it has ended, or been stopped."""
        return price_list(self.search)

    def arrange(self, items: list[Any]) -> list[Any]:
        return in_order_of((offer for row in self.result.rows for offer in row.offers), items)
