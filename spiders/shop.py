"""`scrapy crawl shop -a q=TEXT`: asks the learned shops at once, and yields their offers."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from shopbot_scrapy.crawling.spider import BaseSpider, for_each, number_argument, shop_finished
from shopbot_scrapy.crawling.visit import Visit
from shopbot_scrapy.errors import MisfitError, StorageError, WrongCallError
from shopbot_scrapy.items import Offer, Outcome, ShopReport
from shopbot_scrapy.matching.criteria import SearchCriteria
from shopbot_scrapy.matching.ranking import rank
from shopbot_scrapy.pipelines import OFFER_PIPELINES
from shopbot_scrapy.searching.site import Site
from shopbot_scrapy.shopping.selection import ShopSelection
from shopbot_scrapy.shopping.shopper import Shopper
from shopbot_scrapy.storage.descriptions import VendorDescription
from shopbot_scrapy.storage.files import is_writable
from shopbot_scrapy.storage.rates import load_rates
from shopbot_scrapy.storage.statistics import record_searches
from shopbot_scrapy.text import counted

DEFAULT_PAGES, MAX_PAGES = 3, 100
DEFAULT_DEADLINE, MAX_DEADLINE = 30, 3600
_OWN_ARGUMENTS = ("domain", "pages", "shops", "report", "deadline")


class ShopSpider(BaseSpider):
    """While it runs, and afterwards, `reports` has each shop's state and `offers` what has been kept."""

    name = "shop"
    parameters = None
    custom_settings = {"ITEM_PIPELINES": OFFER_PIPELINES}

    def prepare(self, arguments: Mapping[str, str]) -> None:
        self.pages = int(number_argument(arguments, "pages", DEFAULT_PAGES, MAX_PAGES, whole=True))
        self.seconds = number_argument(arguments, "deadline", DEFAULT_DEADLINE, MAX_DEADLINE)
        self.report_path = Path(arguments["report"]).expanduser() if arguments.get("report") else None
        if self.report_path and not is_writable(self.report_path):
            raise WrongCallError(f"cannot write the report to {self.report_path}")
        self.selection = ShopSelection(self.learned, arguments.get("shops", ""))
        domain = self.learned.domain(arguments.get("domain") or self.selection.usual_domain())
        self.criteria = SearchCriteria.from_arguments(
            domain, {k: v for k, v in arguments.items() if k not in _OWN_ARGUMENTS}
        )
        if not self.selection.names:
            raise StorageError(f"no shop has been learned in {self.learned.folder}; start with `shopbot learn URL`")
        self.rates = load_rates(self.learned.folder)
        self.reports = {name: ShopReport(shop=name, home=self.selection.home_of(name)) for name in self.selection.names}
        self.offers: list[Offer] = []

    def arrange(self, items: list[Any]) -> list[Any]:
        return rank(items, self.criteria, self.rates)

    async def run(self) -> None:
        self.deadline = asyncio.get_running_loop().time() + self.seconds
        for name, reason in self.selection.damaged.items():
            self.finish(self.reports[name], "broken", reason)
        for name, reason in self.selection.left_out(
            self.criteria, self.settings.getint("SHOPBOT_ASK_ALL_UP_TO")
        ).items():
            self.finish(self.reports[name], "skipped", reason)
        await self.ask_all([report for report in self.reports.values() if report.outcome is None])

    async def ask_all(self, waiting: list[ShopReport]) -> None:
        await for_each(waiting, self._ask_shop, self.settings.getint("CONCURRENT_REQUESTS"))

    def closed(self, reason: str) -> None:
        for report in self.reports.values():
            self.cut_short(report, "skipped", "the search was stopped")
        with self.bookkeeping():
            record_searches(self.learned.folder, self.reports.values())
            titles = defaultdict(list)
            for offer in self.offers:
                titles[offer.shop].append(offer.title)
            self.selection.remember(titles)
        if self.report_path:
            summary = msgspec.json.encode({"query": self.criteria.words, "shops": list(self.reports.values())})
            self.write_output(self.report_path, msgspec.json.format(summary) + b"\n")

    async def _ask_shop(self, report: ShopReport) -> None:
        if asyncio.get_running_loop().time() >= self.deadline:
            self.finish(report, "skipped", f"the deadline of {self.seconds:g} s came before its turn")
            return
        self.progress(report.shop, "asking")
        description, started = self.selection.descriptions[report.shop], time.monotonic()
        with Visit(self.crawler, Site(description.home), description.network, description.obey_robots) as visit:
            try:
                try:
                    async with asyncio.timeout_at(self.deadline):
                        await self._shop_or_repair(visit, description, report)
                finally:
                    report.seconds = round(time.monotonic() - started, 3)
            except TimeoutError:
                self.cut_short(report, "timeout", f"the deadline of {self.seconds:g} s passed")
            except Exception as error:
                self.cut_short(report, *self.diagnose(error))
            else:
                self.finish(report, *_verdict(report))

    async def _shop_or_repair(self, visit: Visit, description: VendorDescription, report: ShopReport) -> None:
        shopper = partial(
            Shopper,
            visit=visit,
            criteria=self.criteria,
            report=report,
            deliver=self.emit,
            folder=self.learned.folder,
            pages=self.pages,
            deadline=self.deadline,
            priced=self.selection.is_priced(description),
        )
        try:
            await shopper(description=description).shop()
        except MisfitError as misfit:
            # Imported late: a search seldom needs the learner.
            from shopbot_scrapy.learning.repair import repair

            self.progress(report.shop, "it has changed; learning it again")
            description = await repair(visit, self.learned, report.shop, description, misfit)
            report.notes.append("the shop had changed, and was learned again")
            await shopper(description=description).shop()

    def cut_short(self, report: ShopReport, outcome: Outcome, reason: str) -> None:
        """Offers that have arrived are kept, and make the shop's answer a partial one."""
        if report.outcome is None and report.offers:
            report.partial = True
            report.notes.append(f"further results are missing: {reason}")
            self.finish(report, *_verdict(report))
        elif report.outcome is None:
            self.finish(report, outcome, reason)

    def finish(self, report: ShopReport, outcome: Outcome, reason: str) -> None:
        report.outcome, report.reason = outcome, reason
        self.succeeded |= report.answered
        self.crawler.signals.send_catch_log(shop_finished, report=report)


def _verdict(report: ShopReport) -> tuple[Outcome, str]:
    set_aside = f", {report.set_aside} set aside" if report.set_aside else ""
    if report.offers:
        return "ok", counted(report.offers, "offer") + set_aside
    return "no_results", f"nothing that fits{set_aside}" if set_aside else "it found nothing"
