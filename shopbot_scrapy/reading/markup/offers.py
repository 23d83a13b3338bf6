"""The terms of a schema.org Offer: its price, its stock and its delivery."""

import re
from dataclasses import dataclass
from decimal import Decimal

from shopbot_scrapy.gtin import read_gtin
from shopbot_scrapy.items import Availability, Condition, Offer
from shopbot_scrapy.reading.markup.nodes import Node, ShownText, children_of, term, text_at, types_of, values_of
from shopbot_scrapy.reading.terms.delivery import Delivery
from shopbot_scrapy.reading.terms.money import parse_number
from shopbot_scrapy.reading.terms.prices import price_in_text
from shopbot_scrapy.reading.terms.stock import stock_from_text

GTIN_NAMES = ("gtin", "gtin13", "gtin12", "gtin14", "gtin8", "isbn", "ean", "upc")
CONDITIONS: dict[str, Condition] = {"new": "new", "used": "used", "damaged": "used", "refurbished": "refurbished"}

_FORMER_PRICE_TYPES = frozenset({"listprice", "strikethroughprice", "msrp", "srp", "regularprice"})
_STOCK_TERMS: dict[str, Availability] = {
    **dict.fromkeys(("instock", "limitedavailability", "onlineonly", "instoreonly", "lowstock"), "in_stock"),
    **dict.fromkeys(("available", "availablefororder", "madetoorder", "true", "yes"), "in_stock"),
    **dict.fromkeys(("outofstock", "soldout", "discontinued", "oos", "false", "no"), "out_of_stock"),
    **dict.fromkeys(("preorder", "presale", "backorder", "onbackorder"), "preorder"),
}
_UNIT_CODES = {"KGM": "kg", "GRM": "g", "LTR": "l", "MLT": "ml", "CLT": "cl", "MTR": "m", "MTK": "m²", "LBR": "lb"}
_PIECE_CODES = (None, "C62", "H87", "EA")
_NOT_FOR_EVERYONE = ("validForMemberTier", "billingDuration", "billingIncrement")
_ONE_NUMBER = re.compile(r"[\d.,]+")
_CURRENCY_CODE = re.compile(r"[A-Z]{3}")
_PART_PAYMENTS = frozenset({"installment", "downpayment", "subscription"})


@dataclass(frozen=True, slots=True, kw_only=True)
class DeclaredOffer:
    price: Decimal | None = None
    max_price: Decimal | None = None
    regular_price: Decimal | None = None
    unit_price: Decimal | None = None
    unit: str | None = None
    currency: str | None = None
    delivery: Delivery = Delivery()  # noqa: RUF009 - a named tuple does not change
    availability: Availability = "unknown"
    condition: Condition | None = None
    sku: str | None = None
    gtin: str | None = None
    mpn: str | None = None
    url: str | None = None

    def add_price_to(self, offer: Offer) -> None:
        offer.price, offer.currency = self.price, self.currency
        offer.max_price = self.max_price if self.max_price and self.price and self.max_price > self.price else None
        offer.price_from = offer.max_price is not None


def declared_offer(node: Node) -> DeclaredOffer:
    specifications = [one for one in children_of(node, "priceSpecification") if is_for_everyone(one)]
    charges = [one for one in specifications if "deliverychargespecification" in types_of(one)]
    formers = [one for one in specifications if term(text_at(one, "priceType")) in _FORMER_PRICE_TYPES]
    others = [one for one in specifications if one not in charges and one not in formers]
    others.sort(key=lambda one: term(text_at(one, "valueAddedTaxIncluded")) == "false")
    current = next((one for one in others if not _is_per_measure(one)), {})
    currency = currency_at(node, "priceCurrency") or currency_at(current, "priceCurrency")
    unit_price, unit = next(filter(None, map(_unit_price, others)), (None, None))
    return DeclaredOffer(
        price=amount_at(node, "price", "lowPrice") or amount_at(current, "price", "minPrice") or None,
        max_price=amount_at(node, "highPrice") or amount_at(current, "maxPrice") or None,
        regular_price=amount_at(formers[0], "price") if formers else None,
        unit_price=unit_price,
        unit=unit,
        currency=currency,
        delivery=_delivery(children_of(node, "shippingDetails"), charges, currency),
        availability=stock_from_term(text_at(node, "availability", inner=("@id",))),
        condition=CONDITIONS.get(term(text_at(node, "itemCondition")).removesuffix("condition")),
        sku=text_at(node, "sku"),
        gtin=gtin_at(node),
        mpn=text_at(node, "mpn"),
        url=text_at(node, "url"),
    )


def is_for_everyone(terms: Node) -> bool:
    """False for an offer or a price that needs a membership, a subscription or more than one unit."""
    least = (amount_at(quantity, "minValue", "value") or 1 for quantity in children_of(terms, "eligibleQuantity"))
    if (
        any(values_of(terms, name) for name in _NOT_FOR_EVERYONE)
        or term(text_at(terms, "priceComponentType")) in _PART_PAYMENTS
    ):
        return False
    return all(count <= 1 for count in least)


def stock_from_term(text: str | None) -> Availability:
    """The state named by a code such as `schema.org/InStock` or `OUT_OF_STOCK`, or else by plain words."""
    return (_STOCK_TERMS.get(term(text)) or stock_from_text(text)) if text else "unknown"


def amount_at(node: Node, *names: str) -> Decimal | None:
    """The first of these properties that is above zero; else zero, if one says so."""
    zero = None
    for name in names:
        for value in values_of(node, name):
            if amount := None if isinstance(value, dict | list) else _amount(value):
                return amount
            zero = zero if amount is None else amount
    return zero


def _amount(value: object) -> Decimal | None:
    if _ONE_NUMBER.fullmatch(str(value)):
        return parse_number(str(value), None if isinstance(value, ShownText) else ".")
    return prices.current.value if (prices := price_in_text(str(value))) else None


def currency_at(node: Node, name: str) -> str | None:
    code = (text_at(node, name) or "").upper()
    return code if _CURRENCY_CODE.fullmatch(code) else None


def gtin_at(node: Node) -> str | None:
    return next(filter(None, (read_gtin(text_at(node, name)) for name in GTIN_NAMES if name in node)), None)


def _is_per_measure(specification: Node) -> bool:
    """With a `valueReference`, the price is the whole pack's, and the reference is the measure to compare by."""
    quantities = children_of(specification, "referenceQuantity")
    return any(_unit_of(one) and not children_of(one, "valueReference") for one in quantities)


def _unit_of(quantity: Node) -> str | None:
    code = text_at(quantity, "unitCode", "unitText")
    return None if code in _PIECE_CODES else _UNIT_CODES.get(str(code), str(code).lower())


def _unit_price(specification: Node) -> tuple[Decimal, str] | None:
    for quantity in children_of(specification, "referenceQuantity"):
        measure = next(iter(children_of(quantity, "valueReference")), quantity)
        price, unit = amount_at(specification, "price"), _unit_of(quantity)
        held, compared = (amount_at(one, "value") or 1 for one in (quantity, measure))
        if price and unit and unit == _unit_of(measure):
            return Decimal(f"{price * compared / held:.2f}"), unit if compared == 1 else f"{compared} {unit}"
    return None


def _delivery(details: list[Node], charges: list[Node], currency: str | None) -> Delivery:
    """The cheapest way to the first destination that is named, which is the shop's own country as a rule."""
    if not details and not charges:
        return Delivery()
    details = [one for one in details if term(text_at(one, "doesNotShip")) != "true"]
    home = [one for one in details if one.get("shippingDestination") == details[0].get("shippingDestination")]
    services = (service for one in home for service in children_of(one, "hasShippingService"))
    conditions = [condition for service in services for condition in children_of(service, "shippingConditions")]
    settings = [rate for one in home for rate in children_of(one, "shippingRate") if "shippingRate" in rate]
    ways = [*home, *conditions, *settings]
    rates = [(_money(way, "shippingRate", currency), _least_order(way)) for way in ways]
    rates += [(amount_at(charge, "price"), _least_order(charge)) for charge in charges]
    thresholds = [_money(way, "freeShippingThreshold", currency) for way in ways]
    thresholds += [least for rate, least in rates if rate == 0]
    return Delivery(
        min((rate for rate, least in rates if rate is not None and not least), default=None),
        min(filter(None, thresholds), default=None),
    )


def _least_order(way: Node) -> Decimal | None:
    orders = (*children_of(way, "orderValue"), *children_of(way, "eligibleTransactionVolume"))
    return amount_at(orders[0], "minValue", "minPrice", "price") if orders else None


def _money(node: Node, name: str, currency: str | None) -> Decimal | None:
    """A number or a MonetaryAmount; None if it is in another currency than the offer's."""
    for money in children_of(node, name):
        stated = currency_at(money, "currency") or currency_at(money, "priceCurrency")
        if currency and stated not in (None, currency):
            return None
        return _least_order(money) or amount_at(money, "value", "price", "maxValue")
    return amount_at(node, name)
