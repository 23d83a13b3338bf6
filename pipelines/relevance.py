"""Drops the offers that the search has set aside, unless all were asked for."""

from typing import Any, Self, cast

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from shopbot_scrapy.crawling.fetcher import Fetcher
from shopbot_scrapy.items import Offer
from shopbot_scrapy.money.totals import total_in
from shopbot_scrapy.search.inquiry import Inquiry


class RelevancePipeline:
    def __init__(self, inquiry: Inquiry, fetcher: Fetcher) -> None:
        self._inquiry, self._fetcher = inquiry, fetcher

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        spider = cast(Any, crawler.spider)
        return cls(spider.inquiry, spider.fetcher)

    def process_item(self, item: Any) -> Any:
        if not isinstance(item, Offer) or not item.set_aside or self._inquiry.criteria.keep_all:
            return item
        is_filtered = item.set_aside != item.match_reason
        if is_filtered and item.total not in (None, total_in(item.total_currency, item, self._inquiry.rates)):
            return item  # an earlier pipeline has repriced it, so the search holds it against the filters again
        self._fetcher.reject("offer", "filtered" if is_filtered else str(item.match), f"{item.title}: {item.set_aside}")
        raise DropItem(item.set_aside, log_level="DEBUG")
