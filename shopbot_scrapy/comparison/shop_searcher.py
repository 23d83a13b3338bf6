"""Asks one shop at a time on behalf of a search, and repairs its description if that no longer fits."""

import asyncio
from uuid import uuid4

from shopbot_scrapy.crawling.spider import BaseSpider
from shopbot_scrapy.crawling.visit import Visit
from shopbot_scrapy.errors import MisfitError, ShopbotError
from shopbot_scrapy.items import ShopReport
from shopbot_scrapy.searching.site import Site
from shopbot_scrapy.shopping.results import ShopResults
from shopbot_scrapy.shopping.selection import ShopSelection
from shopbot_scrapy.shopping.shopper import Shopper

_REPAIRING = "it has changed, and a later search will finish learning it again"
_REPAIRED = "the shop had changed, and was learned again"
_KEPT = "its pages were not as learned; its file was kept, since learning it again gave no better one"


class ShopSearcher:
    def __init__(self, spider: BaseSpider, selection: ShopSelection, pages: int, may_rephrase: bool = True) -> None:
        self._spider, self._selection, self._pages = spider, selection, pages
        self._may_rephrase = may_rephrase
        self._cookie_jar = uuid4().hex

    def visit(self, shop: str) -> Visit:
        """A shop keeps its cookies throughout the search, since they may hold its choice of currency."""
        known = self._selection.descriptions[shop]
        jar = f"{self._cookie_jar} {shop}"
        return Visit(self._spider.crawler, Site(known.home), known.network, known.obey_robots, cookie_jar=jar)

    async def search_or_repair(self, report: ShopReport, results: ShopResults, deadline: float) -> None:
        try:
            await self.search(report, results, deadline)
        except MisfitError as misfit:
            self._spider.progress(report.shop, "it has changed; learning it again")
            report.notes.append(_REPAIRING)  # it stays if the deadline cancels the repair
            try:
                is_replaced = await self.repair(report.shop, misfit)
            except ShopbotError:
                report.notes.remove(_REPAIRING)
                raise
            report.notes[-1] = _REPAIRED if is_replaced else _KEPT
            await self.search(report, results, deadline)

    async def search(self, report: ShopReport, results: ShopResults, deadline: float) -> None:
        description = self._selection.descriptions[report.shop]
        with self.visit(report.shop) as visit:
            await Shopper(
                visit=visit,
                description=description,
                results=results,
                report=report,
                folder=self._spider.learned.folder,
                pages=self._pages,
                deadline=deadline,
                priced=self._selection.is_priced(description),
                may_rephrase=self._may_rephrase,
            ).shop()

    async def repair(self, shop: str, misfit: MisfitError) -> bool:
        """The rest of the search uses what was learned. Returns whether that was better, and replaced the file."""
        # Imported late: a search seldom needs the learner.
        from shopbot_scrapy.learning.repair import repair

        learned, descriptions = self._spider.learned, self._selection.descriptions
        with self.visit(shop) as visit:
            result = await repair(visit, learned, shop, descriptions[shop], misfit)
        descriptions[shop] = result.description
        if is_better := result.standing == "better":
            with self._spider.bookkeeping(f"the repair of {shop}"):
                await asyncio.to_thread(result.save, learned, shop)
        return is_better
