"""`scrapy crawl shop -a q=TEXT`: asks the learned shops at once, and yields their offers, best first.

TEXT may be the address of a product's page.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from scrapy import signals

from shopbot_scrapy.comparison.search import Search
from shopbot_scrapy.crawling.spider import BaseSpider
from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.items import Offer, ShopReport
from shopbot_scrapy.pipelines import OFFER_PIPELINES
from shopbot_scrapy.shopping.addresses import is_address
from shopbot_scrapy.storage.files import is_writable
from shopbot_scrapy.storage.rates import own_currency

if TYPE_CHECKING:
    from shopbot_scrapy.comparison.pasted import Saving


class ShopSpider(BaseSpider):
    """Offers are yielded when the search ends or is stopped, since each is judged against the whole list."""

    name = "shop"
    parameters = None
    pipelines = OFFER_PIPELINES

    def prepare(self, arguments: Mapping[str, str]) -> None:
        self.report_path = Path(arguments["report"]).expanduser() if arguments.get("report") else None
        if self.report_path and not is_writable(self.report_path):
            raise WrongCallError(f"cannot write the report to {self.report_path}")
        self.search = self._search_for({name: value for name, value in arguments.items() if name != "report"})
        self.keeps_all = self.search.criteria.keep_all
        self._scraped: list[Offer] = []
        self._is_closed = False
        self.crawler.signals.connect(self._note_scraped, signals.item_scraped)

    def _search_for(self, arguments: dict[str, str]) -> Search:
        """A currency that the person has stored stands in for one that neither the call nor the query names."""
        kind = Search
        if is_address(arguments.get("q", "")):
            from shopbot_scrapy.comparison.pasted import AddressSearch

            kind = AddressSearch
        search = kind(self, arguments)
        currency = None if search.criteria.currency else own_currency(self.learned.folder)
        return kind(self, arguments | {"currency": currency}, search.selection) if currency else search

    @property
    def saving(self) -> "Saving | None":
        """If the query was a product's address, how that product compares with the first row."""
        return getattr(self.search, "saving", None)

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
            pasted = {"pasted": self.saving} if self.saving else {}
            summary = msgspec.json.encode(
                {"query": self.search.criteria.words, "shops": [*self.reports.values()], **pasted}
            )
            self.write_output(self.report_path, msgspec.json.format(summary) + b"\n")

    def _note_scraped(self, item: object) -> None:
        if isinstance(item, Offer):
            self._scraped.append(item)
