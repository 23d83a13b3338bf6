"""`shopbot shops check`: tries shops with their test queries, and yields a report on each."""

from collections.abc import Mapping
from typing import Any

from shopbot_scrapy.crawling.spider import BaseSpider, for_each
from shopbot_scrapy.crawling.visit import Visit
from shopbot_scrapy.errors import MisfitError, StorageError
from shopbot_scrapy.searching.site import Site
from shopbot_scrapy.shopping.decay import CheckReport, check_shop
from shopbot_scrapy.shopping.selection import ShopSelection


class CheckShopsSpider(BaseSpider):
    name = "check_shops"
    parameters = ("shops",)

    def prepare(self, arguments: Mapping[str, str]) -> None:
        self.selection = ShopSelection(self.learned, arguments.get("shops", ""))
        if not self.selection.names:
            raise StorageError(f"no shop has been learned in {self.learned.folder}; start with `shopbot learn URL`")
        self.reports: list[CheckReport] = []

    def arrange(self, items: list[Any]) -> list[Any]:
        return sorted(items, key=lambda report: report.shop)

    async def run(self) -> None:
        for name, reason in self.selection.damaged.items():
            self._finish(CheckReport(name, "broken", reason))
        await for_each(self.selection.descriptions, self._check, self.settings.getint("CONCURRENT_REQUESTS"))
        self.succeeded = all(report.outcome in ("ok", "skipped") for report in self.reports)

    async def _check(self, name: str) -> None:
        self.progress(name, "trying its test queries")
        known = self.selection.descriptions[name]
        try:
            with Visit(self.crawler, Site(known.home), known.network, known.obey_robots) as visit:
                found = await check_shop(visit, known, self.learned.folder, name, self.selection.is_priced(known))
        except MisfitError as misfit:
            self._finish(CheckReport(name, "decayed", f"{misfit}; `shopbot learn {known.home}` learns it again"))
        except Exception as error:
            self._finish(CheckReport(name, *self.diagnose(error)))
        else:
            self._finish(CheckReport(name, "ok", found))

    def _finish(self, report: CheckReport) -> None:
        self.reports.append(report)
        self.emit(report)
