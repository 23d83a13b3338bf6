"""Keeps the prices that a search saw, in one write at its end."""

import asyncio
import time
from typing import Any, Self, cast

from scrapy.crawler import Crawler

from shopbot_scrapy.crawling.spider import BaseSpider
from shopbot_scrapy.items import Offer
from shopbot_scrapy.storage.history import record_prices


class HistoryPipeline:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._offers: list[Offer] = []

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_item(self, item: Any) -> Any:
        if isinstance(item, Offer):
            self._offers.append(item)
        return item

    async def close_spider(self) -> None:
        spider = cast(BaseSpider, self._crawler.spider)
        with spider.bookkeeping("the price history"):
            await asyncio.to_thread(record_prices, spider.learned.folder, self._offers, time.time())
