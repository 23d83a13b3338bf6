"""`shopbot shops explain`: asks one shop as a search does, and yields a trace of each step.

Unlike a search it repairs nothing, checks no row, and leaves the history and the shop's statistics alone.
"""

import asyncio
from collections.abc import Mapping
from pathlib import Path

from shopbot_scrapy.crawling.spider import BaseSpider
from shopbot_scrapy.errors import MisfitError, WrongCallError, diagnose
from shopbot_scrapy.items import Outcome, ShopReport
from shopbot_scrapy.matching.ranking import rank
from shopbot_scrapy.search.inquiry import Inquiry
from shopbot_scrapy.search.outlined_page import outlined_page
from shopbot_scrapy.search.results import ShopResults
from shopbot_scrapy.search.search_trace import SearchTrace, trace_reading, traced_page
from shopbot_scrapy.search.shopper import Shopper
from shopbot_scrapy.storage.files import is_writable
from shopbot_scrapy.ways.way import ResultPage


class ExplainSpider(BaseSpider):
    name = "explain"
    parameters = None

    def prepare(self, arguments: Mapping[str, str]) -> None:
        asked = dict(arguments)
        self.shop = self.store.shops.require(asked.pop("shop", ""))
        self.description = self.store.shops.load(self.shop)
        self.html_path = Path(html).expanduser() if (html := asked.pop("html", "")) else None
        if self.html_path and not self.description.ask.is_live:
            raise WrongCallError(f"{self.shop} is searched in a stored catalogue, so there is no page to outline")
        if self.html_path and not is_writable(self.html_path):
            raise WrongCallError(f"cannot write the page to {self.html_path}")
        self.inquiry = Inquiry.from_arguments(self.store, asked | {"shops": self.shop})
        self.trace = SearchTrace(
            query=self.inquiry.criteria.words,
            report=ShopReport(shop=self.shop, home=self.description.home),
            asked_through=self.description.ask.describe(),
            access=self.fetcher.access.of(self.description.home).describe(),
            fields=self.description.read.explain() if self.description.read else {},
        )

    async def run(self) -> None:
        self.listener.progress(self.shop, "asking")
        trace, read = self.trace, self.description.read
        pages: list[ResultPage] = []
        found = ShopResults(self.inquiry.selection.shops[self.shop], self.inquiry, trace.report)
        trace.report.outcome, trace.report.reason = await self._ask(found, pages)
        self.succeeded = trace.report.answered
        found.best_match()
        trace.pages = list(map(traced_page, pages))
        trace.offers = rank(found.offers, self.inquiry.criteria, self.inquiry.rates)
        trace.report.set_aside = sum(bool(offer.set_aside) for offer in trace.offers)
        trace.report.offers = len(trace.offers) - trace.report.set_aside
        if pages:
            trace_reading(read, trace, pages[0].response, self.inquiry.criteria.domain)
        if pages and read and self.html_path:
            self.write_output(self.html_path, outlined_page(trace, read, pages[0].response).encode(errors="replace"))
        elif self.html_path:
            self.listener.warn(f"no page came, so {self.html_path} was not written")
        self.emit(trace)

    async def _ask(self, found: ShopResults, pages: list[ResultPage]) -> tuple[Outcome, str]:
        deadline = asyncio.get_running_loop().time() + self.inquiry.seconds
        try:
            async with asyncio.timeout_at(deadline):
                await Shopper(found, self.fetcher, self.store, deadline, on_page=pages.append).ask()
        except TimeoutError:
            return "timeout", f"the deadline of {self.inquiry.seconds:g} s passed"
        except MisfitError as misfit:
            return "broken", f"its file no longer fits ({misfit}); a search would learn it again"
        except Exception as error:
            return diagnose(error)
        found.best_match()
        kept = sum(not offer.set_aside for offer in found.offers)
        return "ok" if kept else "no_results", f"{kept} of {len(found.offers)} offers kept"
