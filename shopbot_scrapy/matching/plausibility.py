"""Prices that are too good, or too bad, to be true."""

from collections.abc import Iterable
from decimal import Decimal
from statistics import median

from shopbot_scrapy.domains.description import PriceRange
from shopbot_scrapy.items import Offer
from shopbot_scrapy.money.rates import Rates

# How many times below the median a price must be. Of two prices, either may be the wrong one.
FACTOR = 4
FACTOR_FOR_A_PAIR = 10
FACTOR_FOR_A_MATCH = Decimal("2.5")
"""Rivals seldom differ by as much on one product, but a part, a copy and another pack do."""
DEAD_LINK = "its page is gone"


def far_from(usual: Decimal | None, price: Decimal | None, whose: str) -> str | None:
    """Why a match at this price is unsure, if it is."""
    if not (usual and price) or usual / FACTOR_FOR_A_MATCH <= price <= usual * FACTOR_FOR_A_MATCH:
        return None
    return f"its price is far {'below' if price < usual else 'above'} {whose}"


def is_in_doubt(offer: Offer) -> bool:
    """Its shop's lists may be misread, and its own page has not borne it out."""
    return offer.unsure and not offer.checked


def flag_outliers(offers: Iterable[Offer], peers: str) -> None:
    """Marks those that lie far from the others, which must be offers for much the same thing.

    Prices in doubt cast none on the rest.
    """
    totals = [(offer, offer.total) for offer in offers if offer.total]
    if len(totals) < 2:
        return
    witnesses = [total for offer, total in totals if not is_in_doubt(offer)] or [total for _, total in totals]
    are_few = len(witnesses) <= 2
    usual = (max if are_few else median)(witnesses)
    for offer, total in totals:
        if total * (FACTOR_FOR_A_PAIR if are_few else FACTOR) < usual:
            offer.suspect = offer.suspect or f"far cheaper than {peers}"
        elif total > usual * FACTOR_FOR_A_PAIR:
            offer.suspect = offer.suspect or f"far dearer than {peers}"


def unexpected(offer: Offer, expected: PriceRange | None, rates: Rates) -> str | None:
    """What is wrong with the offer, seen alone."""
    if DEAD_LINK in offer.notes:
        return DEAD_LINK
    if offer.price is None:
        return None
    if offer.price <= 0:
        return "a price of zero"
    price = expected and rates.convert(offer.price, offer.currency, expected.currency)
    if expected and price and not expected.low <= price <= expected.high:
        return f"outside this domain's usual {expected.low} to {expected.high} {expected.currency}"
    return None
