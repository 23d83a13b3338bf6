"""Checks the watches that are due. Equal searches are made once."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from functools import cache, cached_property, partial
from pathlib import Path
from typing import NamedTuple

from shopbot_scrapy.crawling.concurrency import for_each
from shopbot_scrapy.crawling.fetcher import Fetcher
from shopbot_scrapy.errors import diagnose
from shopbot_scrapy.items import Offer, ShopReport
from shopbot_scrapy.money.rates import Rates
from shopbot_scrapy.search.inquiry import DEFAULT_DEADLINE, Inquiry
from shopbot_scrapy.search.piping import Pipeline
from shopbot_scrapy.search.search import search
from shopbot_scrapy.search.selection import ShopSelection
from shopbot_scrapy.shops.addresses import open_address
from shopbot_scrapy.shops.directory import ShopDirectory
from shopbot_scrapy.shops.product_pages import ANOTHER_PRODUCT
from shopbot_scrapy.storage.history import listings_of
from shopbot_scrapy.storage.rates import load_rates
from shopbot_scrapy.storage.store import Store
from shopbot_scrapy.storage.watch_records import Plan
from shopbot_scrapy.storage.watches import BestOffer, Watch, claim_watch, due_watches, load_memories, settle_check
from shopbot_scrapy.text import counted, one_line
from shopbot_scrapy.watching.digests import check_list
from shopbot_scrapy.watching.rules import is_trusted, is_wanted, review, to_confirm
from shopbot_scrapy.watching.sameness import is_another_product

CHECKS_AT_ONCE = 8
DEADLINE_SECONDS = CHECKS_AT_ONCE * DEFAULT_DEADLINE
"""Searches that run together wait for each other at every host."""
MOST_CONFIRMATIONS = 20
LANES = ("offers", "lists")
"""Each has crawls of its own, since a price list can take hours."""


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


def inquiry_for(plan: Plan, store: Store, selection: ShopSelection | None = None) -> Inquiry:
    """Raises a ShopbotError for a wrong search."""
    return Inquiry.from_arguments(store, _search_arguments(plan), selection)


class Round:
    """With `early`, watches that are not due yet are checked too."""

    def __init__(self, fetcher: Fetcher, store: Store, pipeline: Pipeline, early: bool) -> None:
        self._fetcher, self._store, self._pipeline, self._early = fetcher, store, pipeline, early
        self._folder = store.folder
        self._selection = cache(partial(ShopSelection, store.shops))

    async def check_due(self, lane: str, after_each: Callable[[], Awaitable[object]]) -> None:
        alike: defaultdict[object, list[Watch]] = defaultdict(list)
        for watch in await asyncio.to_thread(due_in_lane, self._folder, lane, self._early):
            arguments = _search_arguments(watch.plan) | {"q": watch.plan.search.get("q", "").lower()}
            alike[watch.plan.page or frozenset(arguments.items())].append(watch)

        async def check(due: list[Watch]) -> None:
            started = time.time()
            claim = partial(claim_watch, self._folder, now=started, early=self._early)
            if not (watches := [watch for watch in due if await asyncio.to_thread(claim, watch)]):
                return
            if watches[0].plan.rule.kind == "digest":
                await check_list(watches, started, self._fetcher, self._store, self._pipeline)
            else:
                await self._check_offers(watches, started)
            await after_each()

        await for_each(alike.values(), check, CHECKS_AT_ONCE)

    async def _check_offers(self, watches: list[Watch], started: float) -> None:
        rates = load_rates(self._folder)
        try:
            found = await (
                self._read_page(watches, started) if watches[0].plan.page else self._search(watches, started)
            )
        except Exception as error:
            found = Findings(one_line(diagnose(error)[1]))
        for watch in watches:
            judge = partial(review, watch.plan.rule, offers=found.offers, reports=found.reports, rates=rates)
            best = found.best if found.is_answer else watch.best
            await asyncio.to_thread(settle_check, self._folder, watch, started, found.status, judge, best)

    async def _search(self, watches: list[Watch], now: float) -> Findings:
        plan = watches[0].plan
        inquiry = inquiry_for(plan, self._store, self._selection(plan.search.get("shops", "")))
        doubted = partial(self._doubted, watches, inquiry.rates)
        answer = await search(inquiry, self._fetcher, self._store, pipeline=self._pipeline, also_check=doubted)
        offers = await asyncio.to_thread(self._by_listing, answer.ranked)
        fitting = (_best(key, offer, now) for key, offer in offers.items() if is_wanted(offer) and is_trusted(offer))
        asked = [report for report in answer.reports.values() if report.outcome != "skipped"]
        return Findings(_status(asked), offers, asked, next(fitting, None), any(report.answered for report in asked))

    def _by_listing(self, offers: Sequence[Offer]) -> dict[str, Offer]:
        return dict(zip(listings_of(self._folder, offers), offers, strict=True))

    def _doubted(self, watches: list[Watch], rates: Rates, ranked: Sequence[Offer]) -> list[Offer]:
        offers, memories = self._by_listing(ranked), load_memories(self._folder, watches)
        doubted = {
            listing
            for watch in watches
            if watch.id in memories
            for listing in to_confirm(watch.plan.rule, memories[watch.id], offers, rates)
        }
        return [offer for listing, offer in offers.items() if listing in doubted][:MOST_CONFIRMATIONS]

    async def _read_page(self, watches: list[Watch], now: float) -> Findings:
        url = watches[0].plan.words
        shop, page = await open_address(url, self._directory, self._fetcher, self._store)
        reports = [ShopReport(shop=shop, outcome="ok" if page else "no_results")]
        if page is None:
            return Findings("the shop has no such page", reports=reports)
        if (offer := page.product) is None:
            return Findings("ShopBot finds no product on that page")
        if any(watch.best and is_another_product(page, offer, watch.best) for watch in watches):
            return Findings(ANOTHER_PRODUCT)
        offer.match, offer.checked = "exact", True
        if not (kept := await self._pipeline([offer])):
            return Findings("an item pipeline dropped its offer")
        [(listing, offer)] = (await asyncio.to_thread(self._by_listing, kept[:1])).items()
        status = "its page was read" if offer.price is not None else "its page shows no price"
        return Findings(status, {url: offer}, reports, _best(listing, offer, now), is_answer=True)

    @cached_property
    def _directory(self) -> ShopDirectory:
        return ShopDirectory(self._store.shops)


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
    title = one_line(offer.full_title)
    codes = (None, None, None) if offer.price_from else (offer.variant, offer.sku, offer.gtin)
    return BestOffer(
        listing, offer.shop, title, offer.url, offer.price, offer.currency, offer.availability, now, *codes
    )
