"""Decides when a search's rows are checked, and acts on what the checks show of a whole shop."""

import asyncio
import time
from collections.abc import Awaitable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from shopbot_scrapy.comparison.checking import Checker
from shopbot_scrapy.crawling.spider import BaseSpider, for_each
from shopbot_scrapy.errors import MisfitError, ShopbotError
from shopbot_scrapy.items import Offer, ShopReport
from shopbot_scrapy.shopping.results import ShopResults
from shopbot_scrapy.storage.statistics import ShopStatistics, load_statistics, record_disagreements, record_dispute

if TYPE_CHECKING:
    from shopbot_scrapy.comparison.search import Search

CHECK_SECONDS = 10
"""A slow product page holds the answer up for no longer than this."""
DISAGREEMENTS_FOR_A_REPAIR = 3
REST_SECONDS = 24 * 3600
"""A shop whose lists are merely out of date is not learned again more often than this."""
_SHARE_OF_TIME_BEFORE_CHECKS = 0.7
_STATISTICS = "the shops' statistics"


class Verifier:
    def __init__(self, spider: BaseSpider, search: "Search") -> None:
        self._spider, self._search = spider, search
        self._stored = {shop for shop, known in search.selection.descriptions.items() if not known.ask.is_live}
        self._checker = Checker(spider, search.results, search.checks, search.searcher.visit, self._stored)

    async def verify_beside(self, asking: asyncio.Future[None]) -> None:
        """Check once the shops have answered, and earlier too if a slow one would leave no time for it."""
        await asyncio.wait([asking], timeout=self._search.seconds * _SHARE_OF_TIME_BEFORE_CHECKS)
        if not asking.done():
            await self._in_time(self._checker.check(), CHECK_SECONDS)
        await asking
        await self._in_time(self._checker.check(), CHECK_SECONDS)
        self._report_outages()
        disputed: list[str] = []
        with self._spider.bookkeeping(_STATISTICS):
            disputed = await asyncio.to_thread(self._count_disagreements)
        if disputed:
            await self._in_time(for_each(disputed, self._settle, len(disputed)), self._search.seconds)
            await self._in_time(self._checker.check(), CHECK_SECONDS)

    async def verify_each(self, offers: Sequence[Offer]) -> None:
        await self._in_time(self._checker.check_each(offers), self._search.seconds)

    async def _in_time(self, work: Awaitable[None], seconds: float) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(work, min(seconds, self._search.deadline - asyncio.get_running_loop().time()))

    def _report_outages(self) -> None:
        for shop in self._stored & self._checker.outages.keys():
            if (report := self._search.reports[shop]).answered:
                report.outcome, report.reason = self._checker.outages[shop]
                report.partial = True
                self._spider.warn(f"{shop}: {report.outcome}: {report.reason}; its offers are from a stored catalogue")

    def _count_disagreements(self) -> list[str]:
        """Carry each shop's count on from earlier searches, and name the shops that are due for a repair."""
        folder, verdicts = self._spider.learned.folder, self._checker.verdicts
        known, counts, disputed = load_statistics(folder) if verdicts else {}, {}, []
        for shop, agreements in verdicts.items():
            record = known.get(shop, ShopStatistics(shop))
            # A wrapper may misread only some cards, so one page that agrees does not clear the others.
            count = record.disagreements + agreements.count(False) if False in agreements else 0
            is_resting = 0 <= time.time() - (record.disputed_at or 0) < REST_SECONDS
            if count >= DISAGREEMENTS_FOR_A_REPAIR and not is_resting:
                disputed.append(shop)
            if count != record.disagreements:
                counts[shop] = count
        if counts:
            record_disagreements(folder, counts)
        return disputed

    async def _settle(self, shop: str) -> None:
        """Learn the shop again, and ask it anew if that gave a better description."""
        search, notes = self._search, self._search.reports[shop].notes
        notes.append("its product pages keep showing other prices than its list")
        with suppress(ShopbotError):
            if await search.searcher.repair(shop, MisfitError("its product pages show other prices than its list")):
                results = ShopResults(shop, search.results_of(shop).criteria, search.rates)
                await search.searcher.search(ShopReport(shop=shop), results, search.deadline)
                search.results.shops[shop] = results
                notes[-1] += ", so it was learned again"
        with self._spider.bookkeeping(_STATISTICS):
            record_dispute(self._spider.learned.folder, shop)
