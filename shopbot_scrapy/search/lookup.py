"""Finds a person's products at one shop: by a confirmed page, else by GTIN, part number and name, in that order."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from msgspec import Struct

from shopbot_scrapy.crawling.fetcher import Fetcher
from shopbot_scrapy.crawling.signals import Listener
from shopbot_scrapy.crawling.visit import Visit
from shopbot_scrapy.errors import ShopError, diagnose
from shopbot_scrapy.items import Offer, Product, ShopReport
from shopbot_scrapy.matching.acceptance import DECISIVE, Assessment, assess, query_for, squeezed, title_of
from shopbot_scrapy.matching.criteria import MAX_QUERY_LENGTH, SearchCriteria
from shopbot_scrapy.matching.product_queries import shorter_queries
from shopbot_scrapy.matching.query import Query
from shopbot_scrapy.matching.text import fold
from shopbot_scrapy.matching.unit_prices import set_unit_price
from shopbot_scrapy.matching.variants import may_hide_the_variant
from shopbot_scrapy.search.correcting import correct
from shopbot_scrapy.search.decisions import Decisions, is_at
from shopbot_scrapy.search.inquiry import Inquiry
from shopbot_scrapy.search.repairing import ask_or_repair
from shopbot_scrapy.search.results import ShopResults
from shopbot_scrapy.search.selection import Shop
from shopbot_scrapy.search.shopper import Shopper
from shopbot_scrapy.shops.addresses import offer_at_address
from shopbot_scrapy.shops.product_pages import has_own_page, open_product_page
from shopbot_scrapy.shops.variants import offer_on
from shopbot_scrapy.storage.store import Store

CONFIRMED = "you confirmed this page"
NO_LONGER_SHOWN = "the confirmed page no longer shows it"
MOST_CANDIDATES = 3
PATIENCE = 10
"""A code is no longer tried at a shop where it has been of no use this many times, and never of any."""
_LOOSE_ANSWER = 10
"""So many offers for a whole title show a search that ranks, and needs no shorter query."""
_REFRESH_SECONDS = 600
_EAN_LENGTH = 13

Status = Literal["matched", "confirmed", "unsure", "not_stocked", "failed", "not_asked"]


class Cell(Struct, frozen=True):
    """What one shop has of one product."""

    status: Status
    reason: str
    offers: list[Offer] = []
    """The product itself."""
    candidates: list[Offer] = []
    """Offers that may be the product, the likeliest first."""
    likelihood: float = 0.0
    """That the best of `offers` is the product. It is 1 where a code or the person says so."""

    def doubting(self, doubted: list[Offer], reason: str) -> "Cell":
        """With those of its offers as mere candidates."""
        kept = [offer for offer in self.offers if not any(offer is each for each in doubted)]
        if len(kept) == len(self.offers):
            return self
        candidates = [*(replace(offer, match="near", match_reason=reason) for offer in doubted), *self.candidates]
        return (
            Cell(self.status, self.reason, kept, candidates, self.likelihood)
            if kept
            else Cell("unsure", reason, candidates=candidates)
        )


class ShopLookup:
    def __init__(
        self,
        shop: Shop,
        inquiry: Inquiry,
        decisions: Decisions,
        fetcher: Fetcher,
        store: Store,
        listener: Listener,
        is_shopping_list: bool = False,
    ) -> None:
        """`inquiry` lends its domain and the pages to read for a whole name."""
        self._shop, self._inquiry, self._decisions, self._is_shopping_list = shop, inquiry, decisions, is_shopping_list
        self._fetcher, self._store, self._listener = fetcher, store, listener
        self._domain, self._language = inquiry.criteria_for(shop).domain, shop.description.language
        self._useless: Counter[str] = Counter()
        self._useful: set[str] = set()

    async def find(self, product: Product) -> Cell:
        """Raises a ShopbotError if the shop fails."""
        url = self._decisions.confirmed_page(product, self._shop.name)
        if url and (offer := await self._confirmed_offer(url, product)):
            # A shopping list's line also shows what it could be swapped for.
            others = (await self._search_for(product)).offers if self._is_shopping_list else []
            return Cell("confirmed", CONFIRMED, [offer], [one for one in others if not is_at(one, url)], likelihood=1)
        cell = await self._search_for(product)
        if url and not self._is_shopping_list:
            return Cell("unsure", NO_LONGER_SHOWN, candidates=cell.offers + cell.candidates)
        return cell

    async def check(self, offer: Offer, wanted: Product | None = None) -> None:
        """Hold an offer against its product page. A page that cannot be had leaves it unchecked."""
        with Visit.to(self._shop.description, self._fetcher) as visit:
            if not (offer.url and has_own_page(visit, offer)):
                return
            try:
                page = await open_product_page(visit, offer.url, may_be_gone=True)
            except Exception as error:
                offer.notes.append(f"its page could not be checked: {diagnose(error)[1]}")
                return
            product = await offer_on(page, offer, wanted, visit)
        correct(offer, product, page, self._shop.description)
        if product:
            self._shop.delivery.apply_to(offer)
        elif page.product or page.is_gone:
            offer.suspect = offer.notes.pop()

    async def _confirmed_offer(self, url: str, wanted: Product) -> Offer | None:
        with Visit.to(self._shop.description, self._fetcher) as visit:
            try:
                page = await open_product_page(visit, url)
            except ShopError as error:
                if error.outcome != "broken":  # the shop's failure, and not this page's
                    raise
                return None
            offer = None if page.has_moved else await offer_at_address(page, wanted, visit, self._shop.description)
        if offer is None:
            return None
        samples = self._shop.description.samples
        offer.currency = offer.currency or next((sample.currency for sample in samples), None)
        offer.shop, offer.checked = self._shop.name, offer.price is not None
        self._shop.delivery.apply_to(offer)
        return _accepted(offer)

    async def _search_for(self, product: Product) -> Cell:
        offers: dict[object, Offer] = {}
        opened: set[int] = set()
        assessed: list[Assessment] = []
        tried: list[str] = []
        gaps: list[str] = []
        for kind, words in self._queries(product):
            answer, gaps = await self._ask(product, words, self._inquiry.pages if kind == "name" else 1)
            found = [offers.setdefault(offer.duplicate_key, offer) for offer in answer]
            by_barcode = found[0] if kind in ("GTIN", "UPC") and len(found) == 1 else None
            allowed = [offer for offer in offers.values() if not self._decisions.is_rejected(product, offer)]
            assessed = await self._assess(product, allowed, by_barcode, opened)
            # A broader query may yet bring a better offer than one that barely fits.
            if assessed and assessed[0].is_sure and (assessed[0].likelihood > DECISIVE or self._is_shopping_list):
                self._note(kind, True)
                self._useless.update(tried)
                break
            if kind == "name" and len(answer) >= _LOOSE_ANSWER:
                break
            tried.append(kind)
        rejected = [offer for offer in offers.values() if self._decisions.is_rejected(product, offer)]
        if rejected and not self._is_shopping_list:  # so that the table has them again if that is undone
            undone = await self._assess(product, rejected, None, set(map(id, rejected)))
            assessed += [one._replace(is_sure=False, reason="you had rejected it") for one in undone]
        return _cell(assessed, gaps)

    async def _ask(self, product: Product, words: str, pages: int) -> tuple[list[Offer], list[str]]:
        """The shop's offers; and if they come from a stored catalogue that has gaps, the notes that say so."""
        criteria = SearchCriteria(text=words, domain=self._domain)
        inquiry = replace(self._inquiry, criteria=criteria, by_domain={}, pasted=None, pages=pages)
        # With cookies of its own, since a shop may give each visitor one search token at a time.
        found = ShopResults(self._shop, inquiry, ShopReport(shop=self._shop.name))
        # Only a catalogue's refresh heeds this. Waiting for a turn at a slow shop is no failure.
        deadline = asyncio.get_running_loop().time() + _REFRESH_SECONDS
        shopper = Shopper(found, self._fetcher, self._store, deadline, False, product, not self._is_shopping_list)
        await ask_or_repair(shopper, self._listener)
        return (
            found.offers,
            found.report.notes if found.report.partial and not self._shop.description.ask.is_live else [],
        )

    async def _assess(
        self, product: Product, offers: list[Offer], by_barcode: Offer | None, opened: set[int]
    ) -> list[Assessment]:
        """Opens the likeliest offers' pages, for as long as that could change the outcome."""
        query = query_for(product, self._domain, self._is_shopping_list)
        while True:
            assessed = assess(
                product,
                offers,
                self._domain,
                self._inquiry.rates,
                by_barcode=by_barcode,
                is_shopping_list=self._is_shopping_list,
            )
            open_questions = [one for one in assessed if one.is_sure == assessed[0].is_sure]
            due = [
                one.offer
                for one in open_questions
                if id(one.offer) not in opened and self._needs_page(product, query, one)
            ]
            if not any(one.is_sure and one.offer.variant and not one.offer.price_from for one in assessed):
                due += [offer for offer in offers if id(offer) not in opened and may_hide_the_variant(query, offer)]
            if not due or len(opened) >= MOST_CANDIDATES:
                return assessed
            opened.add(id(due[0]))
            await self.check(due[0], product)
            self._note("GTIN on a page", bool(due[0].gtin))
            self._note("part number on a page", bool(due[0].mpn))

    def _queries(self, product: Product) -> Iterator[tuple[str, str]]:
        gtin = product.gtin or ""
        upc = gtin[1:] if gtin.startswith("0") and len(gtin) == _EAN_LENGTH else ""
        name = title_of(product) if product.name else ""
        for kind, words in (
            ("UPC", upc),
            ("GTIN", gtin),
            ("part number", (product.mpn or "")[:MAX_QUERY_LENGTH]),
            ("name", name),
        ):
            if squeezed(words) and (not name or kind == "name" or self._is_worthwhile(kind)):
                yield kind, words
        whole = product.name or product.mpn or ""
        for words in shorter_queries(whole[:MAX_QUERY_LENGTH], product.brand or "", self._domain, self._language):
            if fold(words) not in (fold(name), fold(product.mpn or "")):
                yield "part of the name", words

    def _needs_page(self, product: Product, query: Query, assessment: Assessment) -> bool:
        """Only where the page could change the cell, since each one takes a turn at the shop."""
        offer, is_sure = assessment.offer, assessment.is_sure
        if offer.checked:
            return False
        if offer.price_from or (is_sure and (offer.unsure or offer.price is None)):
            return True
        if may_hide_the_variant(query, offer):
            return True
        if product.gtin and not offer.gtin and self._is_worthwhile("GTIN on a page"):
            return True
        return bool(product.mpn and not (is_sure or offer.mpn) and self._is_worthwhile("part number on a page"))

    def _note(self, kind: str, was_useful: bool) -> None:
        (self._useful if was_useful else self._useless).update([kind])

    def _is_worthwhile(self, kind: str) -> bool:
        return kind in self._useful or self._useless[kind] < PATIENCE


def _cell(assessed: list[Assessment], gaps: list[str]) -> Cell:
    """`gaps` say how the shop's last answer was incomplete."""
    assessed = list(map(_unless_misread, assessed))
    sure = [one for one in assessed if one.is_sure]
    doubted = [one for one in assessed if not one.is_sure][:MOST_CANDIDATES]
    candidates = [_doubted(one) for one in doubted]
    if sure:
        offers = [_accepted(one.offer) for one in sure]
        return Cell("matched", sure[0].reason, offers, candidates, sure[0].likelihood)
    if doubted or gaps:
        return Cell("unsure", doubted[0].reason if doubted else "; ".join(gaps), candidates=candidates)
    return Cell("not_stocked", "its search finds nothing like it")


def _unless_misread(assessment: Assessment) -> Assessment:
    offer = assessment.offer
    doubt = offer.suspect or (offer.unsure and not offer.checked and "this shop may be misread")
    return assessment._replace(is_sure=False, reason=doubt) if doubt else assessment


def _accepted(offer: Offer) -> Offer:
    offer.match, offer.match_reason, offer.set_aside = "exact", None, None
    set_unit_price(offer)
    return offer


def _doubted(assessment: Assessment) -> Offer:
    offer = assessment.offer
    offer.match, offer.match_reason, offer.set_aside = "near", assessment.reason, None
    return offer
