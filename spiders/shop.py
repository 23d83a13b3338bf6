"""`scrapy crawl shop -a q=TEXT`: asks the learned shops at once, and yields their offers, best first.

TEXT may be the address of a product's page.
"""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import msgspec

from shopbot_scrapy.crawling.signals import search_started
from shopbot_scrapy.crawling.spider import BaseSpider
from shopbot_scrapy.errors import ShopbotError, WrongCallError
from shopbot_scrapy.pipelines.history import HistoryPipeline
from shopbot_scrapy.pipelines.relevance import RelevancePipeline
from shopbot_scrapy.search.answer import Answer
from shopbot_scrapy.search.asking import ask_shops
from shopbot_scrapy.search.inquiry import Inquiry
from shopbot_scrapy.search.piping import in_order_of
from shopbot_scrapy.search.search import Ask, search
from shopbot_scrapy.storage.files import is_writable
from shopbot_scrapy.storage.rates import own_currency
from shopbot_scrapy.ways.site import is_address, web_address


class ShopSpider(BaseSpider):
    """Offers are yielded when the search ends or is stopped, since each is judged against the whole list."""

    name = "shop"
    parameters = None
    offer_pipelines = {HistoryPipeline: 250, RelevancePipeline: 300}

    def prepare(self, arguments: Mapping[str, str]) -> None:
        asked = dict(arguments)
        self._report_path = Path(report).expanduser() if (report := asked.pop("report", "")) else None
        if self._report_path and not is_writable(self._report_path):
            raise WrongCallError(f"cannot write the report to {self._report_path}")
        self.page = web_address(asked["q"]) if is_address(asked.get("q", "")) else None
        asked = {"pages": "1", **asked, "q": "that page"} if self.page else asked
        self.inquiry = Inquiry.from_arguments(self.store, asked, usual_currency=own_currency(self.store.folder))
        self.ask: Ask = ask_shops
        self._so_far: Callable[[], Answer] = lambda: Answer(self.inquiry, [], {})
        self.crawler.signals.connect(self._follow, search_started)

    @property
    def answer(self) -> Answer:
        """As it stands."""
        return self._so_far()

    async def run(self) -> None:
        if self.page:
            from shopbot_scrapy.search.pasted import inquiry_from_page  # few searches need its readers at the start

            try:
                self.inquiry = await inquiry_from_page(self.page, self.inquiry, self.fetcher, self.store)
            except ShopbotError as error:
                self.listener.warn(f"cannot read {self.page}: {error}")
                return
        await search(self.inquiry, self.fetcher, self.store, listener=self.listener, pipeline=self.pipe, ask=self.ask)

    def arrange(self, items: list[Any]) -> list[Any]:
        return in_order_of(self.answer.ranked, items)

    def closed(self, reason: str) -> None:
        answer = self.answer
        self.succeeded = answer.succeeded
        if self._report_path:
            pasted = {"pasted": answer.saving} if answer.saving else {}
            summary = {"query": self.inquiry.criteria.words, "shops": [*answer.reports.values()], **pasted}
            self.write_output(self._report_path, msgspec.json.format(msgspec.json.encode(summary)) + b"\n")

    def _follow(self, so_far: Callable[[], Answer]) -> None:
        self._so_far = so_far
