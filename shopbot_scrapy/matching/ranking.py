"""Puts the cheapest real offer first."""

import math
from collections.abc import Iterable, Sequence
from decimal import Decimal
from enum import IntEnum, auto
from itertools import count
from typing import NamedTuple

from shopbot_scrapy.items import Offer
from shopbot_scrapy.matching.criteria import SearchCriteria
from shopbot_scrapy.matching.grouping import group_offers
from shopbot_scrapy.matching.plausibility import flag_outliers, is_in_doubt, unexpected
from shopbot_scrapy.matching.specs.requirements import Wish
from shopbot_scrapy.matching.specs.values import wished_values
from shopbot_scrapy.matching.unit_prices import set_unit_price, unit_costs
from shopbot_scrapy.money.rates import BUNDLED_RATES, Rates
from shopbot_scrapy.money.totals import comparison_currency, own_total, total_in

_MATCHES = ("exact", "near", "other")


class Standing(IntEnum):
    """The sections of a tier, from the top."""

    REAL = auto()
    UNCONVERTIBLE = auto()
    SUSPECT = auto()
    SOLD_OUT = auto()
    UNPRICED = auto()


class _Tier(NamedTuple):
    is_set_aside: bool
    match: int


class _Place(NamedTuple):
    standing: Standing
    currency: str
    amount: Decimal
    irrelevance: float
    tiebreak: tuple[str, ...]


def rank(offers: Iterable[Offer], criteria: SearchCriteria, rates: Rates | None = None) -> list[Offer]:
    """Judged offers in their final order, with totals, unit prices, product numbers and suspicions filled in.

    The outcome depends neither on the order of arrival nor on earlier calls.
    """
    offers, rates = list(offers), rates or BUNDLED_RATES
    currency = comparison_currency(criteria.currency, offers, rates)
    tiers: dict[_Tier, list[Offer]] = {}
    for offer in offers:
        _price(offer, currency, criteria, rates)
        tiers.setdefault(_tier(offer), []).append(offer)
    ranked: list[Offer] = []
    products: list[list[Offer]] = []
    for tier, members in sorted(tiers.items()):
        if criteria.domain.priced and not tier.is_set_aside:
            products += _compare_prices(members, are_one_model=tier.match == 0 and criteria.query.names_model)
        ranked += _in_order(members, criteria)
    if criteria.sort == "unit":
        ranked = by_unit_price(ranked, rates)
    _number_from_the_top(products, ranked)
    return ranked


def by_unit_price(ranked: Sequence[Offer], rates: Rates) -> list[Offer]:
    """Within each tier and standing, so that no near, sold-out or suspect offer comes to lead."""
    keys = zip(map(_tier, ranked), map(_standing, ranked), unit_costs(ranked, rates), count(), strict=False)
    return [ranked[place] for *_, place in sorted(keys)]


def _tier(offer: Offer) -> _Tier:
    return _Tier(bool(offer.set_aside), _MATCHES.index(offer.match or "exact"))


def _price(offer: Offer, currency: str | None, criteria: SearchCriteria, rates: Rates) -> None:
    offer.total = total_in(currency, offer, rates)
    offer.total_currency = None if offer.total is None else currency
    offer.suspect = unexpected(offer, criteria.domain.prices, rates)
    offer.product = None
    if criteria.domain.priced:
        set_unit_price(offer)


def _compare_prices(tier: list[Offer], are_one_model: bool) -> list[list[Offer]]:
    """Flags the prices that stand out, and returns the tier's products."""
    products = group_offers(tier)
    for product in products:
        flag_outliers(product, peers="other offers of this product")
    if are_one_model:
        flag_outliers(tier, peers="the other offers")
    return products


def _in_order(tier: list[Offer], criteria: SearchCriteria) -> list[Offer]:
    """An offer in doubt gives up the lead alone: it stays near the top, where its product page will be checked."""
    if criteria.domain.rank_by == "relevance":
        ordered = may_lead = sorted(tier, key=lambda offer: (-(offer.relevance or 0), _place(offer)))
    else:
        ordered = _as_wished(sorted(tier, key=_place), criteria.requirements.wish)
        may_lead = [offer for offer in ordered if _standing(offer) < Standing.SUSPECT]
    leader = next((offer for offer in may_lead if not is_in_doubt(offer)), ordered[0])
    return [leader, *(offer for offer in ordered if offer is not leader)]


def _as_wished(offers: list[Offer], wish: Wish | None) -> list[Offer]:
    if not (wish and (order := wished_values(wish, offers))):
        return offers
    amounts = {key: wish.sign * value.quantity.amount for key, value in order.values.items()}
    return sorted(offers, key=lambda offer: (_standing(offer), amounts.get(id(offer), math.inf)))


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
        standing=_standing(offer),
        currency="" if is_converted else offer.currency or f"unknown at {offer.shop}",
        amount=(offer.total if is_converted else own_total(offer)) or Decimal(0),
        irrelevance=-(offer.relevance or 0),
        tiebreak=(offer.shop, offer.title, offer.url or "", offer.sku or "", offer.text),
    )


def _number_from_the_top(products: list[list[Offer]], ranked: list[Offer]) -> None:
    rows = {id(offer): row for row, offer in enumerate(ranked)}
    products.sort(key=lambda product: min(rows[id(offer)] for offer in product))
    for number, product in enumerate(products, start=1):
        for offer in product:
            offer.product = number
