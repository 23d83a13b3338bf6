"""The terms of a schema.org Offer: its price, its stock and its delivery."""

from dataclasses import dataclass
from decimal import Decimal

from shopbot_scrapy.gtin import read_gtin
from shopbot_scrapy.items import Availability, Condition, Offer
from shopbot_scrapy.reading.markup.nodes import Node, children_of, term, text_at, types_of
from shopbot_scrapy.reading.markup.shipping import declared_delivery
from shopbot_scrapy.reading.markup.values import amount_at, currency_at, is_current, is_for_everyone
from shopbot_scrapy.reading.terms.delivery import Delivery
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


@dataclass(frozen=True, slots=True, kw_only=True)
class DeclaredOffer:
    variant: str | None = None
    """The name or the options of what it sells, if those are its own."""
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
    packs = [one for one in others if not _is_per_measure(one)]
    ended = [one for one in (node, *packs) if not _is_valid(one)]
    current = next((one for one in packs if one not in ended), {})
    price = amount_at(node, "price", "lowPrice") or amount_at(current or next(iter(packs), {}), "price", "minPrice")
    regular = amount_at(formers[0], "price") if formers else None
    if any(amount_at(one, "price") == price for one in ended):  # a date alone is often just stale
        price = next((other for other in (amount_at(current, "price"), regular) if other and other != price), price)
    currency = currency_at(node, "priceCurrency") or currency_at(next(iter(packs), {}), "priceCurrency")
    unit_price, unit = next(filter(None, map(_unit_price, others)), (None, None))
    return DeclaredOffer(
        variant=text_at(node, "variant", "itemOffered", "name"),
        price=price or None,
        max_price=amount_at(node, "highPrice") or amount_at(current, "maxPrice") or None,
        regular_price=regular,
        unit_price=unit_price,
        unit=unit,
        currency=currency,
        delivery=declared_delivery(children_of(node, "shippingDetails"), charges, price, currency),
        availability=stock_from_term(text_at(node, "availability", inner=("@id",))),
        condition=CONDITIONS.get(term(text_at(node, "itemCondition")).removesuffix("condition")),
        sku=text_at(node, "sku"),
        gtin=gtin_at(node) or next(map(gtin_at, children_of(node, "itemOffered")), None),
        mpn=text_at(node, "mpn"),
        url=text_at(node, "url"),
    )


def _is_valid(terms: Node) -> bool:
    return is_current(text_at(terms, "validFrom"), text_at(terms, "validThrough", "priceValidUntil"))


def stock_from_term(text: str | None) -> Availability:
    """The state named by a code such as `schema.org/InStock` or `OUT_OF_STOCK`, or else by plain words."""
    return (_STOCK_TERMS.get(term(text)) or stock_from_text(text)) if text else "unknown"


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
