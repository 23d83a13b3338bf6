"""Holds each offer against what was asked for, and counts it in its shop's report."""

from typing import TYPE_CHECKING, Self, cast

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from shopbot_scrapy.items import Offer
from shopbot_scrapy.matching.relevance import judge

if TYPE_CHECKING:
    from shopbot_scrapy.spiders.shop import ShopSpider


class RelevancePipeline:
    def __init__(self, search: "ShopSpider") -> None:
        self._search = search

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(cast("ShopSpider", crawler.spider))

    def process_item(self, item: Offer) -> Offer:
        search, report = self._search, self._search.reports[item.shop]
        item.relevance, item.set_aside = judge(search.criteria, item, search.rates)
        report.set_aside += item.set_aside is not None
        if item.set_aside and not search.criteria.keep_all:
            raise DropItem(item.set_aside, log_level="DEBUG")
        report.offers += 1
        search.offers.append(item)
        return item
