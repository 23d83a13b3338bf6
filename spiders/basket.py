"""`scrapy crawl basket -a file=FILE`: plans what to buy where, and yields the offers to buy."""

import asyncio
from collections.abc import Mapping
from typing import Any

from shopbot_scrapy.arguments import number_argument
from shopbot_scrapy.crawling.spider import BaseSpider
from shopbot_scrapy.lists.basket import DEFAULT_SECONDS, MAX_SECONDS, Basket, plan_basket
from shopbot_scrapy.lists.files.product_list import MAX_PRODUCTS
from shopbot_scrapy.lists.list_search import OPTIONS, ListSearch, products_named
from shopbot_scrapy.pipelines.history import HistoryPipeline
from shopbot_scrapy.search.piping import in_order_of
from shopbot_scrapy.storage.baskets import save_basket
from shopbot_scrapy.storage.lists import SavedList

_KEPT = ("max_shops", "time_limit", *OPTIONS)


class BasketSpider(BaseSpider):
    name = "basket"
    parameters = ("file", "products", "save", *_KEPT)
    offer_pipelines = {HistoryPipeline: 250}

    def prepare(self, arguments: Mapping[str, str]) -> None:
        self._max_shops = int(number_argument(arguments, "max_shops", MAX_PRODUCTS, MAX_PRODUCTS, whole=True))
        self._seconds = number_argument(arguments, "time_limit", DEFAULT_SECONDS, MAX_SECONDS)
        products = products_named(arguments, "quantity", self.listener)
        self.search = ListSearch(products, arguments, self.fetcher, self.store, self.listener, is_shopping_list=True)
        self._name = arguments.get("save")
        self._listed = SavedList(products, {name: arguments[name] for name in _KEPT if name in arguments})
        self.result: Basket | None = None
        """None until the plan is made."""

    async def run(self) -> None:
        self.result = await plan_basket(self.search, self._max_shops, self._seconds, self.pipe)
        self.succeeded = self.search.succeeded
        with self.store.bookkeeping("the plan"):
            if self._name is not None:
                await asyncio.to_thread(save_basket, self.store.folder, self._name, self._listed, self.result)

    def arrange(self, items: list[Any]) -> list[Any]:
        orders = self.result.orders if self.result else []
        return in_order_of((line.offer for order in orders for line in order.items), items)
