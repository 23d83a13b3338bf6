"""What a schema.org Offer says that delivery costs anyone who orders one unit to the shop's own country."""

from collections.abc import Iterator
from decimal import Decimal

from shopbot_scrapy.reading.markup.nodes import Node, children_of, term, text_at, values_of
from shopbot_scrapy.reading.markup.values import amount_at, currency_at, is_for_everyone
from shopbot_scrapy.reading.terms.currency_evidence import currency_in
from shopbot_scrapy.reading.terms.delivery import Delivery
from shopbot_scrapy.vocabulary import phrases

_WAYS_OF_HANDING_OVER = ("fulfillmentType", "appliesToDeliveryMethod", "deliveryMethod", "availableDeliveryMethod")
_FETCHED = ("pickup", "collectionpoint", "storelocker", "dropoff")


def declared_delivery(
    details: list[Node], charges: list[Node], price: Decimal | None, currency: str | None
) -> Delivery:
    """The cheapest way whose band of order values holds the price."""
    if not details and not charges:
        return Delivery()
    ways = [(way, to) for node in (*details, *charges) for way, to in _ways(node, "")]
    countries = [to for _, to in ways if to]
    home = next((to for to in countries if currency and currency_in(to, [currency])), next(iter(countries), ""))
    rates, thresholds = [], []
    for way in (way for way, to in ways if to in ("", home)):
        rate = amount_at(way, "price") if way in charges else _money(way, "shippingRate", currency)
        least, most = _band(way)
        if rate is not None and least <= (price or 0) <= most:
            rates.append(rate)
        thresholds += [_money(way, "freeShippingThreshold", currency), least if rate == 0 else None]
    return Delivery(min(rates, default=None), min(filter(None, thresholds), default=None))


def _ways(node: Node, country: str) -> Iterator[tuple[Node, str]]:
    """It and the services, conditions and settings within it, each with its destination if one is named."""
    if not _is_open_to_all(node):
        return
    places = [*values_of(node, "shippingDestination"), *values_of(node, "eligibleRegion")]
    codes = (values_of(place, "addressCountry") if isinstance(place, dict) else [place] for place in places)
    named = [name for each in codes for code in each if (name := text_at({"code": code}, "code"))]
    settings = [rate for rate in children_of(node, "shippingRate") if "shippingRate" in rate]
    for to in named or [country]:
        yield node, to
        for inner in (*children_of(node, "hasShippingService"), *children_of(node, "shippingConditions"), *settings):
            yield from _ways(inner, to)


def _is_open_to_all(way: Node) -> bool:
    method, label = term(text_at(way, *_WAYS_OF_HANDING_OVER)), text_at(way, "name", "shippingLabel") or ""
    return (
        term(text_at(way, "doesNotShip")) != "true"
        and is_for_everyone(way)
        and not any(word in method for word in _FETCHED)
        and not phrases("shipping.exceptions", "prices.members").search(label)
    )


def _band(way: Node) -> tuple[Decimal, Decimal]:
    order = next(iter([*children_of(way, "orderValue"), *children_of(way, "eligibleTransactionVolume")]), {})
    least, most = amount_at(order, "minValue", "minPrice", "price"), amount_at(order, "maxValue", "maxPrice")
    return least or Decimal(0), most or Decimal("Infinity")


def _money(node: Node, name: str, currency: str | None) -> Decimal | None:
    """A number or a MonetaryAmount; None if it is in another currency than the offer's."""
    for money in children_of(node, name):
        stated = currency_at(money, "currency") or currency_at(money, "priceCurrency")
        if currency and stated not in (None, currency):
            return None
        return _band(money)[0] or amount_at(money, "value", "price", "maxValue")
    return amount_at(node, name)
