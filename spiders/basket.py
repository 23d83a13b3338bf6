"""`scrapy crawl basket -a file=FILE`: plans what to buy where, and yields the offers to buy."""

from collections.abc import Mapping

from shopbot_scrapy.comparison.basket import DEFAULT_SECONDS, MAX_SECONDS, Basket, plan_basket
from shopbot_scrapy.comparison.list_search import OPTIONS, ListSearch, products_named
from shopbot_scrapy.crawling.spider import BaseSpider, number_argument
from shopbot_scrapy.pipelines import OFFER_PIPELINES
from shopbot_scrapy.reading.product_list import MAX_PRODUCTS


class BasketSpider(BaseSpider):
    name = "basket"
    parameters = ("file", "products", "max_shops", "time_limit", *OPTIONS)
    pipelines = OFFER_PIPELINES

    def prepare(self, arguments: Mapping[str, str]) -> None:
        self._max_shops = int(number_argument(arguments, "max_shops", MAX_PRODUCTS, MAX_PRODUCTS, whole=True))
        self._seconds = number_argument(arguments, "time_limit", DEFAULT_SECONDS, MAX_SECONDS)
        self.search = ListSearch(self, products_named(self, arguments, "quantity"), arguments, is_shopping_list=True)
        self.result: Basket | None = None
        """None until the plan is made."""

    async def run(self) -> None:
        self.result = await plan_basket(self.search, self._max_shops, self._seconds)
        for order in self.result.orders:
            for line in order.items:
                self.emit(line.offer)
