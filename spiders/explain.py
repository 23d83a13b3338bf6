"""`shopbot shops explain`: asks one shop as a search does, and yields a trace of each step.

Unlike a search it repairs nothing, checks no row, and leaves the history and the shop's statistics alone.
"""

import asyncio
from collections.abc import Mapping
from pathlib import Path

from shopbot_scrapy.comparison.search import Search
from shopbot_scrapy.crawling.spider import BaseSpider
from shopbot_scrapy.errors import MisfitError, WrongCallError
from shopbot_scrapy.items import Outcome
from shopbot_scrapy.searching.way import ResultPage
from shopbot_scrapy.shopping.outlined_page import outlined_page
from shopbot_scrapy.shopping.search_trace import SearchTrace, trace_reading, traced_page
from shopbot_scrapy.shopping.shopper import Shopper
from shopbot_scrapy.storage.files import is_writable


class ExplainSpider(BaseSpider):
    name = "explain"
    parameters = None

    def prepare(self, arguments: Mapping[str, str]) -> None:
        asked = dict(arguments)
        self.shop = self.learned.require(asked.pop("shop", ""))
        self.description = self.learned.load(self.shop)
        self.html_path = Path(html).expanduser() if (html := asked.pop("html", "")) else None
        if self.html_path and not self.description.ask.is_live:
            raise WrongCallError(f"{self.shop} is searched in a stored catalogue, so there is no page to outline")
        if self.html_path and not is_writable(self.html_path):
            raise WrongCallError(f"cannot write the page to {self.html_path}")
        self.search = Search(self, asked | {"shops": self.shop})
        self.trace = SearchTrace(
            query=self.search.criteria.words,
            report=self.search.reports[self.shop],
            asked_through=self.description.ask.describe(),
            access=self.access.of(self.description.home).describe(),
            fields=self.description.read.explain() if self.description.read else {},
        )

    async def run(self) -> None:
        self.progress(self.shop, "asking")
        trace, read = self.trace, self.description.read
        pages: list[ResultPage] = []
        trace.report.outcome, trace.report.reason = await self._ask(pages)
        self.succeeded = trace.report.answered
        trace.pages, trace.offers = list(map(traced_page, pages)), self.search.results.ranked()
        trace.report.set_aside = sum(bool(offer.set_aside) for offer in trace.offers)
        trace.report.offers = len(trace.offers) - trace.report.set_aside
        if pages:
            trace_reading(read, trace, pages[0].response, self.search.criteria.domain)
        if pages and read and self.html_path:
            self.write_output(self.html_path, outlined_page(trace, read, pages[0].response).encode(errors="replace"))
        elif self.html_path:
            self.warn(f"no page came, so {self.html_path} was not written")
        self.emit(trace)

    async def _ask(self, pages: list[ResultPage]) -> tuple[Outcome, str]:
        search = self.search
        deadline = asyncio.get_running_loop().time() + search.seconds
        try:
            with search.searcher.visit(self.shop) as visit:
                async with asyncio.timeout_at(deadline):
                    await Shopper(
                        visit=visit,
                        description=self.description,
                        results=search.results_of(self.shop),
                        report=self.trace.report,
                        folder=self.learned.folder,
                        pages=search.pages,
                        deadline=deadline,
                        priced=search.selection.is_priced(self.description),
                        on_page=pages.append,
                    ).shop()
        except TimeoutError:
            return "timeout", f"the deadline of {search.seconds:g} s passed"
        except MisfitError as misfit:
            return "broken", f"its file no longer fits ({misfit}); a search would learn it again"
        except Exception as error:
            return self.diagnose(error)
        kept = sum(not offer.set_aside for offer in search.results.ranked())
        return "ok" if kept else "no_results", f"{kept} of {len(search.results.ranked())} offers kept"
