"""What a search has gathered: each shop's offers and report, and all of them as one ranked list."""

import asyncio
import math
from collections import Counter, defaultdict
from collections.abc import Awaitable, Iterable
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field, replace
from typing import get_args
from uuid import uuid4

from shopbot_scrapy.crawling.fetcher import Fetcher
from shopbot_scrapy.crawling.signals import Listener, shop_finished
from shopbot_scrapy.crawling.visit import Visit
from shopbot_scrapy.items import Match, Offer, Outcome, ShopReport
from shopbot_scrapy.matching.criteria import SearchCriteria
from shopbot_scrapy.matching.ranking import rank
from shopbot_scrapy.search.answer import Answer
from shopbot_scrapy.search.inquiry import Inquiry
from shopbot_scrapy.search.selection import Shop
from shopbot_scrapy.shops.normalising import normalise
from shopbot_scrapy.text import counted

STORED_NOTE = "from a stored catalogue:"
"""Starts the note that gives an offer's age, which a check of its page makes untrue."""


@dataclass(eq=False)
class ShopResults:
    """One shop's answer to one inquiry."""

    shop: Shop
    inquiry: Inquiry
    report: ShopReport
    offers: list[Offer] = field(default_factory=list)
    changes: int = 0
    _cookie_jar: str = field(default_factory=lambda: uuid4().hex)
    _seen: set[tuple[object, ...]] = field(default_factory=set)
    _judged_at: int = 0

    @property
    def criteria(self) -> SearchCriteria:
        return self.inquiry.criteria_for(self.shop)

    def visit(self, fetcher: Fetcher) -> Visit:
        """The shop keeps its cookies throughout, since they may hold its choice of currency."""
        return replace(Visit.to(self.shop.description, fetcher), cookie_jar=self._cookie_jar)

    def add(self, offer: Offer) -> bool:
        """False if it is here already."""
        offer.shop = self.shop.name
        normalise(offer)
        if offer.duplicate_key in self._seen:
            return False
        self._seen.add(offer.duplicate_key)
        self.shop.delivery.apply_to(offer)
        self.offers.append(offer)
        self.changes += 1
        return True

    def best_match(self) -> Match:
        """By this shop's list alone. The other shops' lists may yet overturn that, and so may a product's page."""
        if self._judged_at != self.changes:
            self.inquiry.judge(self.criteria, self.offers)
            self.changes = self._judged_at = self.changes + 1
        matches: list[Match] = ["exact" if offer.unknown else offer.match or "other" for offer in self.offers]
        return min(matches, key=get_args(Match).index, default="other")


class Results:
    def __init__(self, inquiry: Inquiry, listener: Listener) -> None:
        self.inquiry, self.listener = inquiry, listener
        self.deadline = asyncio.get_running_loop().time() + inquiry.seconds
        self.reports = inquiry.selection.blank_reports()
        self.shops: dict[str, ShopResults] = {}
        self._ranked: tuple[object, list[Offer]] = (None, [])
        self._shown: tuple[object, list[Offer]] = (None, [])
        self._answer: Answer | None = None

    @property
    def seconds_left(self) -> float:
        return self.deadline - asyncio.get_running_loop().time()

    async def in_time(self, work: Awaitable[None], seconds: float = math.inf) -> None:
        """The work is given up after that long, or at the deadline."""
        with suppress(TimeoutError):
            await asyncio.wait_for(work, min(seconds, self.seconds_left))

    def choose_shops(self, ask_all_up_to: int) -> list[ShopResults]:
        """Those to ask. The others' reports say why they are not."""
        selection = self.inquiry.selection
        for name, reason in selection.damaged.items():
            self.finish(name, "broken", reason)
        for name, reason in selection.left_out(self.inquiry.criteria, ask_all_up_to).items():
            self.finish(name, "skipped", reason)
        for name, shop in selection.shops.items():
            if self.reports[name].outcome is None:
                self.shops[name] = ShopResults(shop, self.inquiry, self.reports[name])
        return list(self.shops.values())

    def finish(self, shop: str, outcome: Outcome, reason: str) -> None:
        report = self.reports[shop]
        report.outcome, report.reason = outcome, reason
        self.listener.send(shop_finished, report=report)

    def finish_answered(self, found: ShopResults) -> None:
        found.best_match()
        if found.offers and found.offers[0].unsure:
            found.report.notes.append("ShopBot is unsure that it reads this shop rightly")
        self.finish(found.shop.name, *self._tally(found.report, found.offers))

    def cut_short(self, found: ShopResults, outcome: Outcome, reason: str) -> None:
        """Offers that have arrived are kept, and make the shop's answer a partial one."""
        if found.report.outcome is not None:
            return
        found.report.partial = found.best_match() != "other"
        if found.report.partial and found.shop.description.ask.is_live:
            found.report.notes.append(f"further results are missing: {reason}")
            self.finish_answered(found)
        else:
            self.finish(found.shop.name, outcome, reason)

    def stop_asking(self) -> None:
        for found in self.shops.values():
            self.cut_short(found, "skipped", "the search was stopped")

    def judge_and_rank(self) -> list[Offer]:
        """Every offer, judged against the whole list, best first. Those set aside come last."""
        if self._ranked[0] != self._state():
            self._ranked = self._state(), self._judged_and_ranked((one, one.offers) for one in self.shops.values())
        return self._ranked[1]

    def so_far(self) -> Answer:
        """For a person to watch. It is made of copies, so that looking changes nothing."""
        if not self._answer and self._shown[0] != self._state():
            copies = ((one, list(map(copy, one.offers))) for one in self.shops.values())
            self._shown = self._state(), self._judged_and_ranked(copies)
        return self._answer or Answer(self.inquiry, self._shown[1], self.reports)

    def conclude(self, ranked: list[Offer]) -> Answer:
        """Each shop's report is settled by the final list."""
        by_shop = defaultdict(list)
        for offer in ranked:
            by_shop[offer.shop].append(offer)
        for name in self.shops:
            verdict = self._tally(report := self.reports[name], by_shop[name])
            if report.answered:
                report.outcome, report.reason = verdict
        self._answer = Answer(self.inquiry, ranked, self.reports)
        return self._answer

    def _state(self) -> object:
        return [(found, found.changes) for found in self.shops.values()]

    def _judged_and_ranked(self, lists: Iterable[tuple[ShopResults, list[Offer]]]) -> list[Offer]:
        by_domain: dict[str, tuple[SearchCriteria, list[Offer]]] = {}
        for found, listed in lists:
            by_domain.setdefault(found.criteria.domain.name, (found.criteria, []))[1].extend(listed)
        offers = []
        for criteria, listed in by_domain.values():
            self.inquiry.judge(criteria, listed)
            offers += listed
        # Near offers stand in for exact ones only if the shops of no domain have any.
        if self.inquiry.criteria.match != "near" and any(offer.match == "exact" for offer in offers):
            for offer in offers:
                offer.set_aside = offer.set_aside or (None if offer.unknown else offer.match_reason)
        return rank(offers, self.inquiry.criteria, self.inquiry.rates)

    def _tally(self, report: ShopReport, offers: list[Offer]) -> tuple[Outcome, str]:
        """Counts the shop's offers into its report, as they are judged now."""
        shown = Counter(None if one.unknown and not one.checked else one.match for one in offers if not one.set_aside)
        report.set_aside = len(offers) - shown.total()
        report.offers = len(offers) if self.inquiry.criteria.keep_all else shown.total()
        set_aside = f", {report.set_aside} set aside" if report.set_aside else ""
        if report.offers:
            return "ok", counted(report.offers, "near offer" if shown["near"] == report.offers else "offer") + set_aside
        return "no_results", f"nothing that fits{set_aside}" if set_aside else "it found nothing"
