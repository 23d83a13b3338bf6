"""`shopbot shops check`: tries shops with their test queries, and yields a report on each."""

from collections.abc import Mapping
from typing import Any

from shopbot_scrapy.crawling.concurrency import for_each
from shopbot_scrapy.crawling.spider import BaseSpider
from shopbot_scrapy.crawling.visit import Visit
from shopbot_scrapy.errors import MisfitError, diagnose
from shopbot_scrapy.search.selection import Shop, ShopSelection
from shopbot_scrapy.shops.decay import CheckReport, check_shop


class CheckShopsSpider(BaseSpider):
    name = "check_shops"
    parameters = ("shops",)

    def prepare(self, arguments: Mapping[str, str]) -> None:
        self.selection = ShopSelection(self.store.shops, arguments.get("shops", ""))
        self.selection.require_some()
        self.reports: list[CheckReport] = []

    def arrange(self, items: list[Any]) -> list[Any]:
        return sorted(items, key=lambda report: report.shop)

    async def run(self) -> None:
        for name, reason in self.selection.damaged.items():
            self._finish(CheckReport(name, "broken", reason))
        await for_each(self.selection.shops.values(), self._check, self.settings.getint("CONCURRENT_REQUESTS"))
        self.succeeded = all(report.outcome in ("ok", "skipped") for report in self.reports)

    async def _check(self, shop: Shop) -> None:
        name, known = shop.name, shop.description
        self.listener.progress(name, "trying its test queries")
        try:
            with Visit.to(known, self.fetcher) as visit:
                found = await check_shop(visit, known, self.store.folder, name, shop.is_priced)
        except MisfitError as misfit:
            self._finish(CheckReport(name, "decayed", f"{misfit}; `shopbot learn {known.home}` learns it again"))
        except Exception as error:
            self._finish(CheckReport(name, *diagnose(error)))
        else:
            self._finish(CheckReport(name, "ok", found))

    def _finish(self, report: CheckReport) -> None:
        self.reports.append(report)
        self.emit(report)
