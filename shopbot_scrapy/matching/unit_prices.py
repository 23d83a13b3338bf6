"""What an offer costs per kg, l, m or item, and the order by that."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

from shopbot_scrapy.items import Offer
from shopbot_scrapy.matching.parsing.content import UNITS
from shopbot_scrapy.matching.parsing.titles import parse_title, title_of_offer
from shopbot_scrapy.money.rates import Rates
from shopbot_scrapy.money.totals import rounded


def set_unit_price(offer: Offer) -> None:
    """In the offer's own currency. A weight goes before a count, and the shop knows best what a multipack weighs."""
    stated, content = _stated(offer), title_of_offer(offer).content
    if offer.price and content and not (content.pieces and stated and stated[1] != "item"):
        stated = offer.price / content.quantity, content.unit
    if stated:
        offer.unit_price, offer.unit = rounded(stated[0]), stated[1]


def _stated(offer: Offer) -> tuple[Decimal, str] | None:
    """Turns 0.50 per "100 g" into 5.00 per kg. None for a measure such as m², which is then left as it is."""
    if not (offer.unit_price and offer.unit):
        return None
    if offer.unit.endswith(("²", "³", "2", "3")) or "sq" in offer.unit:
        return None
    if offer.unit in UNITS.values():
        return offer.unit_price, offer.unit
    measure = parse_title(offer.unit if offer.unit[0].isdigit() else f"1 {offer.unit}")
    for dimension, amount in (size.quantity for size in measure.sizes if size.quantity.amount):
        if dimension in UNITS:
            unit = UNITS[dimension]
            return offer.unit_price / Decimal(str(amount)) * (1 if unit == "item" else 1000), unit
    return (offer.unit_price / measure.content.quantity, measure.content.unit) if measure.content else None


def unit_costs(offers: Sequence[Offer], rates: Rates) -> list[tuple[int, str, Decimal]]:
    """Sort keys. Units cannot be compared, so the commonest comes first, and offers with no unit price last."""
    counts = Counter(offer.unit for offer in offers if offer.unit_price)
    costs = [
        offer.unit_price and rates.convert(offer.unit_price, offer.currency, offer.total_currency) for offer in offers
    ]
    return [
        (-counts[offer.unit], offer.unit or "", cost) if cost else (0, "", Decimal(0))
        for offer, cost in zip(offers, costs, strict=True)
    ]
