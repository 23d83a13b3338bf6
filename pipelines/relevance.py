"""Drops the offers that the search has set aside, unless all were asked for."""

from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from shopbot_scrapy.crawling.rejections import reject
from shopbot_scrapy.items import Offer


class RelevancePipeline:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_item(self, item: Any) -> Any:
        if not isinstance(item, Offer) or not item.set_aside or getattr(self._crawler.spider, "keeps_all", False):
            return item
        reason = str(item.match) if item.set_aside == item.match_reason else "filtered"
        reject(self._crawler, "offer", reason, f"{item.title}: {item.set_aside}")
        raise DropItem(item.set_aside, log_level="DEBUG")
