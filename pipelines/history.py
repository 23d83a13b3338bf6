"""Keeps the prices that a search saw, in one write."""

import asyncio
import time
from typing import Any, Self, cast

from scrapy.crawler import Crawler

from shopbot_scrapy.crawling.signals import offers_piped
from shopbot_scrapy.crawling.spider import BaseSpider
from shopbot_scrapy.items import Offer
from shopbot_scrapy.storage.history import record_prices
from shopbot_scrapy.storage.store import Store


class HistoryPipeline:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._offers: dict[object, Offer] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        pipeline = cls(cast(BaseSpider, crawler.spider).store)
        crawler.signals.connect(pipeline._record, offers_piped)
        return pipeline

    def process_item(self, item: Any) -> Any:
        if isinstance(item, Offer):
            self._offers[item.duplicate_key] = item  # two rows of a list may have found the same
        return item

    async def _record(self) -> None:
        offers, self._offers = list(self._offers.values()), {}
        with self._store.bookkeeping("the price history"):
            await asyncio.to_thread(record_prices, self._store.folder, offers, time.time())
