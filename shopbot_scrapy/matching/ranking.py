"""Puts the cheapest real offer first."""

from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from enum import IntEnum, auto
from typing import NamedTuple

from shopbot_scrapy.items import Offer
from shopbot_scrapy.matching.criteria import SearchCriteria
from shopbot_scrapy.matching.grouping import group_offers
from shopbot_scrapy.matching.plausibility import flag_outliers, flag_within_products, unexpected
from shopbot_scrapy.matching.rates import BUNDLED_RATES, Rates
from shopbot_scrapy.matching.relevance import judge
from shopbot_scrapy.matching.totals import PACK_UNIT, price_per_item, total_in

AS_RELEVANT = 0.08  # a score this near to the best is as good
LIKE_PRICE = Decimal("0.4")  # a looser match that costs less than this share is likely something else
LOOSER_MATCH = "a looser match than the offers above"


class Standing(IntEnum):
    """The sections of the list, from the top."""

    REAL = auto()
    UNCONVERTIBLE = auto()
    SUSPECT = auto()
    SOLD_OUT = auto()
    UNPRICED = auto()


class _Place(NamedTuple):
    set_aside: bool
    looser: bool
    standing: Standing
    currency: str
    amount: Decimal
    irrelevance: float
    tiebreak: tuple[str, ...]


def rank(offers: Iterable[Offer], criteria: SearchCriteria, rates: Rates | None = None) -> list[Offer]:
    """The offers in their final order, with totals, unit prices, product numbers and suspicions filled in.

    The outcome depends neither on the order of arrival nor on earlier calls. Offers not yet judged are judged here.
    """
    offers, rates = list(offers), rates or BUNDLED_RATES
    for offer in offers:
        if offer.relevance is None and offer.set_aside is None:
            offer.relevance, offer.set_aside = judge(criteria, offer, rates)
    kept = [offer for offer in offers if not offer.set_aside]
    currency = criteria.currency or _commonest_currency(kept) or _commonest_currency(offers)
    for offer in offers:
        _price(offer, currency, criteria, rates)
    if criteria.domain.priced:
        for number, group in enumerate(group_offers(kept)):
            for offer in group:
                offer.product = number
        flag_within_products(kept)
    if criteria.domain.rank_by == "relevance":
        offers.sort(key=lambda offer: (bool(offer.set_aside), -(offer.relevance or 0), _place(offer)))
    else:
        closest = _note_looser_matches(kept)
        if criteria.query.names_model:
            flag_outliers(closest, peers="the other offers")
        offers.sort(key=_place)
    _number_products_from_the_top(offers)
    return offers


def _commonest_currency(offers: list[Offer]) -> str | None:
    counts = Counter(offer.currency for offer in offers if offer.currency and offer.price is not None)
    return max(sorted(counts), key=counts.__getitem__, default=None)


def _price(offer: Offer, currency: str | None, criteria: SearchCriteria, rates: Rates) -> None:
    offer.total = total_in(currency, offer, rates)
    offer.total_currency = None if offer.total is None else currency
    offer.suspect = unexpected(offer, criteria.domain.prices, rates)
    offer.product = None
    if offer.unit_price is None and (each := price_per_item(offer)):
        offer.unit_price, offer.unit = each, PACK_UNIT


def _note_looser_matches(kept: list[Offer]) -> list[Offer]:
    """Returns the rest: the most relevant offers, and those of the same products in other words at a like price."""
    enough = max((offer.relevance or 0 for offer in kept), default=0) - AS_RELEVANT
    best = sorted((offer for offer in kept if (offer.relevance or 0) >= enough), key=lambda offer: offer.total or 0)
    lowest = {offer.product: offer.total or 0 for offer in reversed(best)}
    for offer in kept:
        offer.notes = [note for note in offer.notes if note != LOOSER_MATCH]
        is_same = offer.product in lowest and (offer.total is None or offer.total >= lowest[offer.product] * LIKE_PRICE)
        if not is_same:
            offer.notes.append(LOOSER_MATCH)
    return [offer for offer in kept if LOOSER_MATCH not in offer.notes]


def _standing(offer: Offer) -> Standing:
    if offer.availability == "out_of_stock":
        return Standing.SOLD_OUT
    if offer.price is None:
        return Standing.UNPRICED
    if offer.suspect:
        return Standing.SUSPECT
    return Standing.UNCONVERTIBLE if offer.total is None else Standing.REAL


def _place(offer: Offer) -> _Place:
    """Amounts that could not be converted are compared only within their own currency."""
    is_converted = offer.total is not None
    return _Place(
        set_aside=bool(offer.set_aside),
        looser=LOOSER_MATCH in offer.notes,
        standing=_standing(offer),
        currency="" if is_converted else offer.currency or f"unknown at {offer.shop}",
        amount=(offer.total if is_converted else offer.price) or Decimal(0),
        irrelevance=-(offer.relevance or 0),
        tiebreak=(offer.shop, offer.title, offer.url or "", offer.sku or "", offer.text),
    )


def _number_products_from_the_top(ranked: list[Offer]) -> None:
    numbers: dict[int, int] = {}
    for offer in ranked:
        if offer.product is not None:
            offer.product = numbers.setdefault(offer.product, len(numbers) + 1)
