"""Lets each of a shop's offers through once."""

from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from shopbot_scrapy.crawling.rejections import reject
from shopbot_scrapy.items import Offer
from shopbot_scrapy.shopping.results import duplicate_key


class DuplicatesPipeline:
    def __init__(self, crawler: Crawler | None = None) -> None:
        self._crawler = crawler
        self._seen: set[tuple[object, ...]] = set()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_item(self, item: Any) -> Any:
        if not isinstance(item, Offer):
            return item
        if (key := duplicate_key(item)) in self._seen:
            if self._crawler:
                reject(self._crawler, "offer", "duplicate", item.title)
            raise DropItem("seen before", log_level="DEBUG")
        self._seen.add(key)
        return item
