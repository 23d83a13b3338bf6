"""One search: ask the shops at once, judge and rank their offers, and check the first rows."""

import asyncio
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from shopbot_scrapy.comparison.shop_searcher import ShopSearcher
from shopbot_scrapy.crawling.spider import BaseSpider, for_each, number_argument, shop_finished
from shopbot_scrapy.errors import StorageError, WrongCallError
from shopbot_scrapy.items import Offer, Outcome, ShopReport
from shopbot_scrapy.matching.criteria import SearchCriteria
from shopbot_scrapy.shopping.results import Results, ShopResults
from shopbot_scrapy.shopping.selection import ShopSelection
from shopbot_scrapy.storage.rates import load_rates
from shopbot_scrapy.storage.statistics import record_searches
from shopbot_scrapy.text import counted

if TYPE_CHECKING:
    from shopbot_scrapy.comparison.verifier import Verifier

DEFAULT_PAGES, MAX_PAGES = 3, 100
DEFAULT_DEADLINE, MAX_DEADLINE = 30, 3600
DEFAULT_CHECKS, MAX_CHECKS = 3, 100
_OWN_ARGUMENTS = ("domain", "pages", "shops", "deadline", "check")

AskAll = Callable[[list[ShopReport]], Awaitable[None]]


class Search:
    """While it runs, and afterwards, `reports` has each shop's state and `results` the offers."""

    def __init__(
        self, spider: BaseSpider, arguments: Mapping[str, str], selection: ShopSelection | None = None
    ) -> None:
        """Raises a ShopbotError for a wrong call. Searches of one crawl may share a `selection`, to load it once."""
        self._spider, self._learned = spider, spider.learned
        self.pages = int(number_argument(arguments, "pages", DEFAULT_PAGES, MAX_PAGES, whole=True))
        self.seconds = number_argument(arguments, "deadline", DEFAULT_DEADLINE, MAX_DEADLINE)
        self.checks = int(number_argument(arguments, "check", DEFAULT_CHECKS, MAX_CHECKS, whole=True, zero=True))
        self.selection = selection or ShopSelection(self._learned, arguments.get("shops", ""))
        self._asked = {name: value for name, value in arguments.items() if name not in _OWN_ARGUMENTS}
        self._named_domain = arguments.get("domain")
        domain = self._learned.domain(self._named_domain or self.selection.usual_domain())
        self.criteria = SearchCriteria.from_arguments(domain, self._asked)
        if not self.selection.names:
            raise StorageError(f"no shop has been learned in {self._learned.folder}; start with `shopbot learn URL`")
        self.rates = load_rates(self._learned.folder)
        self.reports = {name: ShopReport(shop=name, home=self.selection.home_of(name)) for name in self.selection.names}
        self.results = Results(self.criteria, self.rates, self.selection.deliveries)
        self.deadline = 0.0
        """By the event loop's clock."""
        self._criteria_by_domain = {domain.name: self.criteria}
        self.searcher = ShopSearcher(spider, self.selection, self.pages)

    def answer(self) -> list[Offer]:
        """The offers to show now, best first."""
        return [offer for offer in self.results.ranked() if self.criteria.keep_all or not offer.set_aside]

    async def run(self, ask_all: AskAll | None = None) -> None:
        """`ask_all` has the shops asked somewhere else."""
        self.deadline = asyncio.get_running_loop().time() + self.seconds
        for name, reason in self.selection.damaged.items():
            self.finish(self.reports[name], "broken", reason)
        ask_all_up_to = self._spider.settings.getint("SHOPBOT_ASK_ALL_UP_TO")
        for name, reason in self.selection.left_out(self.criteria, ask_all_up_to).items():
            self.finish(self.reports[name], "skipped", reason)
        waiting = [report for report in self.reports.values() if report.outcome is None]
        asking = asyncio.ensure_future((ask_all or self.ask_here)(waiting))
        try:
            await (self._verifier().verify_beside(asking) if self._is_checked else asking)
        finally:
            asking.cancel()

    async def confirm(self, offers: Sequence[Offer]) -> None:
        """After `run`: hold these offers too against their product pages, wherever they rank."""
        if offers and self._is_checked:
            await self._verifier().verify_each(offers)

    def conclude(self) -> None:
        """Settle each shop's report by the judgement of the whole list, and record how the shops fared."""
        for report in self.reports.values():
            self.cut_short(report, "skipped", "the search was stopped")
        self.results.ranked()
        for name, results in self.results.shops.items():
            verdict = _tally(report := self.reports[name], results)
            if report.answered:
                report.outcome, report.reason = verdict
        with self._spider.bookkeeping("the shops' statistics"):
            record_searches(self._learned.folder, self.reports.values())
            titles = {name: [offer.title for offer in shop.offers] for name, shop in self.results.shops.items()}
            self.selection.remember(titles)

    def results_of(self, shop: str) -> ShopResults:
        if shop not in self.results.shops:
            self.results.shops[shop] = ShopResults(shop, self._criteria_for(shop), self.rates)
        return self.results.shops[shop]

    def cut_short(self, report: ShopReport, outcome: Outcome, reason: str) -> None:
        """Offers that have arrived are kept, and make the shop's answer a partial one."""
        if report.outcome is not None:
            return
        report.partial = self.results_of(report.shop).best_match() != "other"
        self._spider.succeeded |= report.partial
        if report.partial and self.selection.descriptions[report.shop].ask.is_live:
            report.notes.append(f"further results are missing: {reason}")
            self._finish_answered(report)
        else:
            self.finish(report, outcome, reason)

    def finish(self, report: ShopReport, outcome: Outcome, reason: str) -> None:
        report.outcome, report.reason = outcome, reason
        self._spider.succeeded |= report.answered
        self._spider.crawler.signals.send_catch_log(shop_finished, report=report)

    @property
    def _is_checked(self) -> bool:
        return self.checks > 0 and self.criteria.domain.priced

    def _verifier(self) -> "Verifier":
        # Imported late, so that the first requests do not wait for the reader of product pages.
        from shopbot_scrapy.comparison.verifier import Verifier

        return Verifier(self._spider, self)

    def _finish_answered(self, report: ShopReport) -> None:
        results = self.results_of(report.shop)
        results.judge()
        if results.offers and results.offers[0].unsure:
            report.notes.append("ShopBot is unsure that it reads this shop rightly")
        self.finish(report, *_tally(report, results))

    def _criteria_for(self, shop: str) -> SearchCriteria:
        """Each shop is judged in the domain that it was learned in, unless the person named one."""
        name = self.selection.descriptions[shop].domain
        if not self._named_domain and name not in self._criteria_by_domain:
            with suppress(WrongCallError):  # a person's own domain, whose file has gone
                self._criteria_by_domain[name] = SearchCriteria.from_arguments(self._learned.domain(name), self._asked)
        return self._criteria_by_domain.get(name, self.criteria)

    async def ask_here(self, waiting: list[ShopReport]) -> None:
        await for_each(waiting, self._ask_shop, self._spider.settings.getint("CONCURRENT_REQUESTS"))

    async def _ask_shop(self, report: ShopReport) -> None:
        if asyncio.get_running_loop().time() >= self.deadline:
            self.finish(report, "skipped", f"the deadline of {self.seconds:g} s came before its turn")
            return
        self._spider.progress(report.shop, "asking")
        started = time.monotonic()
        try:
            try:
                async with asyncio.timeout_at(self.deadline):
                    await self.searcher.search_or_repair(report, self.results_of(report.shop), self.deadline)
            finally:
                report.seconds = round(time.monotonic() - started, 3)
        except TimeoutError:
            self.cut_short(report, "timeout", f"the deadline of {self.seconds:g} s passed")
        except Exception as error:
            self.cut_short(report, *self._spider.diagnose(error))
        else:
            self._finish_answered(report)


def _tally(report: ShopReport, results: ShopResults) -> tuple[Outcome, str]:
    """Counts the shop's offers into its report, as they are judged now."""
    shown = Counter(offer.match for offer in results.offers if not offer.set_aside)
    report.set_aside = len(results.offers) - shown.total()
    report.offers = len(results.offers) if results.criteria.keep_all else shown.total()
    set_aside = f", {report.set_aside} set aside" if report.set_aside else ""
    if report.offers:
        return "ok", counted(report.offers, "near offer" if shown["near"] == report.offers else "offer") + set_aside
    return "no_results", f"nothing that fits{set_aside}" if set_aside else "it found nothing"
