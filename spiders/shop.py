"""`scrapy crawl shop -a q=TEXT`: asks the learned shops at once, and yields their offers, best first."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
from scrapy import signals

from shopbot_scrapy.comparison.search import Search
from shopbot_scrapy.crawling.spider import BaseSpider
from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.items import Offer, ShopReport
from shopbot_scrapy.pipelines import OFFER_PIPELINES
from shopbot_scrapy.storage.files import is_writable


class ShopSpider(BaseSpider):
    """Offers are yielded when the search ends or is stopped, since each is judged against the whole list."""

    name = "shop"
    parameters = None
    pipelines = OFFER_PIPELINES

    def prepare(self, arguments: Mapping[str, str]) -> None:
        self.report_path = Path(arguments["report"]).expanduser() if arguments.get("report") else None
        if self.report_path and not is_writable(self.report_path):
            raise WrongCallError(f"cannot write the report to {self.report_path}")
        self.search = Search(self, {name: value for name, value in arguments.items() if name != "report"})
        self.keeps_all = self.search.criteria.keep_all
        self._scraped: list[Offer] = []
        self._is_closed = False
        self.crawler.signals.connect(self._note_scraped, signals.item_scraped)

    @property
    def reports(self) -> dict[str, ShopReport]:
        return self.search.reports

    @property
    def offers(self) -> list[Offer]:
        """Best first: those so far while it runs, and afterwards those that came through the pipelines."""
        return self.arrange(self._scraped) if self._is_closed else self.search.answer()

    def arrange(self, items: list[Any]) -> list[Any]:
        places = {id(offer): place for place, offer in enumerate(self.search.results.ranked())}
        return sorted(items, key=lambda item: places.get(id(item), len(places)))

    async def run(self) -> None:
        try:
            await self.run_search()
        finally:
            self.search.conclude()
            for offer in self.search.results.ranked():
                self.emit(offer)

    async def run_search(self) -> None:
        await self.search.run()

    def closed(self, reason: str) -> None:
        self._is_closed = True
        if self.report_path:
            summary = msgspec.json.encode({"query": self.search.criteria.words, "shops": list(self.reports.values())})
            self.write_output(self.report_path, msgspec.json.format(summary) + b"\n")

    def _note_scraped(self, item: object) -> None:
        if isinstance(item, Offer):
            self._scraped.append(item)
