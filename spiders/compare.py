"""`scrapy crawl compare -a file=FILE`: finds each product of a list at each shop, and yields the offers that match."""

import asyncio
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from shopbot_scrapy.crawling.spider import BaseSpider
from shopbot_scrapy.lists.list_search import OPTIONS, ListSearch, products_named
from shopbot_scrapy.lists.price_list import PriceList, compare_prices, findings_of, price_list
from shopbot_scrapy.lists.runs import current_list, record_run
from shopbot_scrapy.pipelines.history import HistoryPipeline
from shopbot_scrapy.search.piping import in_order_of
from shopbot_scrapy.storage.list_runs import UNSAVED


class CompareSpider(BaseSpider):
    name = "compare"
    parameters = ("file", "products", "list", *OPTIONS)
    offer_pipelines = {HistoryPipeline: 250}

    def prepare(self, arguments: Mapping[str, str]) -> None:
        """`list` names a saved list, under which the run is stored. Its products serve unless others are given."""
        self._list_name, self.run_number = arguments.get("list", UNSAVED), 0
        if self._list_name and not arguments.keys() & {"file", "products"}:
            saved = current_list(self.store.folder, self._list_name)
            arguments = saved.arguments | dict(arguments)
            if saved.problem:
                self.listener.warn(saved.problem)
        products = products_named(arguments, "price", self.listener)
        self.search = ListSearch(products, arguments, self.fetcher, self.store, self.listener)

    async def run(self) -> None:
        try:
            findings = await compare_prices(self.search, self.pipe)
        finally:
            self.succeeded = self.search.succeeded
        with self.store.bookkeeping("the table"):
            if self.succeeded:
                self.run_number = await asyncio.to_thread(record_run, self.store.folder, self._list_name, findings)

    @cached_property
    def result(self) -> PriceList:
        """Once it has ended, or been stopped."""
        return price_list(findings_of(self.search), self.search.decisions)

    def arrange(self, items: list[Any]) -> list[Any]:
        return in_order_of((offer for row in self.result.rows for offer in row.offers), items)
