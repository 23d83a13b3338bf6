"""Checks the watches that are due in one crawl. Equal searches are made once."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from shopbot_scrapy.comparison.search import DEFAULT_DEADLINE, Search
from shopbot_scrapy.crawling.spider import BaseSpider, for_each
from shopbot_scrapy.errors import StorageError
from shopbot_scrapy.items import Offer, ShopReport
from shopbot_scrapy.matching.rates import Rates
from shopbot_scrapy.shopping.addresses import open_address
from shopbot_scrapy.shopping.directory import ShopDirectory
from shopbot_scrapy.shopping.product_pages import ANOTHER_PRODUCT, ProductPage
from shopbot_scrapy.shopping.selection import ShopSelection
from shopbot_scrapy.storage.deliveries import Delivery, load_deliveries
from shopbot_scrapy.storage.history import listings_of, record_prices
from shopbot_scrapy.storage.rates import load_rates
from shopbot_scrapy.text import counted, one_line
from shopbot_scrapy.watching.digests import check_list
from shopbot_scrapy.watching.plans import Plan
from shopbot_scrapy.watching.rules import is_trusted, is_wanted, review, to_confirm
from shopbot_scrapy.watching.store import BestOffer, Watch, claim_watch, due_watches, load_memories, settle_check

CHECKS_AT_ONCE = 8
DEADLINE_SECONDS = CHECKS_AT_ONCE * DEFAULT_DEADLINE
"""Searches that run together wait for each other at every host."""
MOST_CONFIRMATIONS = 20
LANES = ("offers", "lists")
"""Each has crawls of its own, since a price list can take hours."""

watches_checked = object()
"""A signal that a check has been saved, perhaps with alerts."""


class Findings(NamedTuple):
    status: str
    offers: dict[str, Offer] = {}
    """By their keys in a watch's memory, best first."""
    reports: list[ShopReport] = []
    best: BestOffer | None = None
    is_answer: bool = False
    """Otherwise the best offer that was known stands."""


def due_in_lane(folder: Path, lane: str, early: bool) -> list[Watch]:
    due = due_watches(folder, time.time(), early)
    return [watch for watch in due if (watch.plan.rule.kind == "digest") == (lane == "lists")]


class WatchSpider(BaseSpider):
    name = "watch"
    parameters = ("lane", "early")

    def prepare(self, arguments: Mapping[str, str]) -> None:
        self.failure: StorageError | None = None
        self._lane, self._early = arguments.get("lane", ""), bool(arguments.get("early"))
        self._folder = self.learned.folder
        self._selections: dict[str, ShopSelection] = {}

    def search_for(self, plan: Plan) -> Search:
        """Raises a ShopbotError for a wrong search."""
        return Search(self, _search_arguments(plan), self._selection(plan.search.get("shops", "")))

    async def run(self) -> None:
        try:
            await for_each(await asyncio.to_thread(self._due_by_search), self._check, CHECKS_AT_ONCE)
        except StorageError as error:
            self.failure = error

    def _due_by_search(self) -> list[list[Watch]]:
        alike: defaultdict[object, list[Watch]] = defaultdict(list)
        for watch in due_in_lane(self._folder, self._lane, self._early):
            arguments = _search_arguments(watch.plan) | {"q": watch.plan.search.get("q", "").lower()}
            alike[watch.plan.page or frozenset(arguments.items())].append(watch)
        return list(alike.values())

    async def _check(self, alike: list[Watch]) -> None:
        started = time.time()
        watches = [
            one for one in alike if await asyncio.to_thread(claim_watch, self._folder, one, started, self._early)
        ]
        if not watches:
            return
        if watches[0].plan.rule.kind == "digest":
            await check_list(self, watches, started)
        else:
            await self._check_offers(watches, started)
        await self.crawler.signals.send_catch_log_async(watches_checked)

    async def _check_offers(self, watches: list[Watch], started: float) -> None:
        rates = load_rates(self._folder)
        try:
            found = await (
                self._read_page(watches, started) if watches[0].plan.page else self._search(watches, started)
            )
        except Exception as error:
            found = Findings(one_line(self.diagnose(error)[1]))
        for watch in watches:
            judge = partial(review, watch.plan.rule, offers=found.offers, reports=found.reports, rates=rates)
            best = found.best if found.is_answer else watch.best
            await asyncio.to_thread(settle_check, self._folder, watch, started, found.status, judge, best)

    async def _search(self, watches: list[Watch], now: float) -> Findings:
        search = self.search_for(watches[0].plan)
        await search.run()
        doubted = await asyncio.to_thread(self._doubted, watches, search.results.ranked(), search.rates)
        await search.confirm(doubted)
        search.conclude()
        ranked = search.results.ranked()
        offers = dict(zip(await asyncio.to_thread(record_prices, self._folder, ranked, now), ranked, strict=True))
        fitting = (
            _best(listing, offer, now) for listing, offer in offers.items() if is_wanted(offer) and is_trusted(offer)
        )
        asked = [report for report in search.reports.values() if report.outcome != "skipped"]
        return Findings(_status(asked), offers, asked, next(fitting, None), any(report.answered for report in asked))

    def _doubted(self, watches: list[Watch], ranked: list[Offer], rates: Rates) -> list[Offer]:
        offers = dict(zip(listings_of(self._folder, ranked), ranked, strict=True))
        memories = load_memories(self._folder, watches)
        doubted = {
            listing
            for watch in watches
            if watch.id in memories
            for listing in to_confirm(watch.plan.rule, memories[watch.id], offers, rates)
        }
        return [offer for listing, offer in offers.items() if listing in doubted][:MOST_CONFIRMATIONS]

    async def _read_page(self, watches: list[Watch], now: float) -> Findings:
        url = watches[0].plan.words
        shop, page = await open_address(self, self._directory, url)
        reports = [ShopReport(shop=shop, outcome="ok" if page else "no_results")]
        if page is None:
            return Findings("the shop has no such page", reports=reports)
        if (offer := page.product) is None:
            return Findings("ShopBot finds no product on that page")
        if any(watch.best and _is_another_product(page, offer, watch.best) for watch in watches):
            return Findings(ANOTHER_PRODUCT)
        offer.match, offer.checked = "exact", True
        load_deliveries(self._folder).get(shop, Delivery()).apply_to(offer)
        [listing] = await asyncio.to_thread(record_prices, self._folder, [offer], now)
        status = "its page was read" if offer.price is not None else "its page shows no price"
        return Findings(status, {url: offer}, reports, _best(listing, offer, now), is_answer=True)

    @cached_property
    def _directory(self) -> ShopDirectory:
        return ShopDirectory(self.learned)

    def _selection(self, shops: str) -> ShopSelection:
        if shops not in self._selections:
            self._selections[shops] = ShopSelection(self.learned, shops)
        return self._selections[shops]


def _search_arguments(plan: Plan) -> dict[str, str]:
    """A rule's currency is also that of the price range. With no range it is left out, so that more can be shared."""
    has_range = plan.rule.currency and plan.search.keys() & {"min_price", "max_price"}
    currency = {"currency": plan.rule.currency} if has_range else {}
    return {"deadline": str(DEADLINE_SECONDS)} | currency | plan.search | {"match": "all"}


def _status(reports: list[ShopReport]) -> str:
    status = f"{sum(report.answered for report in reports)} of {counted(len(reports), 'shop')} answered"
    partial_answers = sum(report.partial for report in reports)
    return f"{status}, {partial_answers} in part" if partial_answers else status


def _best(listing: str, offer: Offer, now: float) -> BestOffer:
    title = one_line(offer.title)
    return BestOffer(listing, offer.shop, title, offer.url, offer.price, offer.currency, offer.availability, now)


def _is_another_product(page: ProductPage, offer: Offer, known: BestOffer) -> bool:
    """A withdrawn product's address is often redirected to another's."""
    return page.has_moved and offer.url != known.url and not page.offer_for(Offer(title=known.title))
