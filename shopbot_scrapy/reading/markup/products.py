"""The products and offers that a page declares for machines, in schema.org or Open Graph."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from shopbot_scrapy.items import OPTION_SEPARATOR, Offer
from shopbot_scrapy.reading.markup.nodes import (
    Node,
    children_of,
    json_ld_blocks,
    microdata,
    nodes_in,
    term,
    text_at,
    types_of,
    values_of,
)
from shopbot_scrapy.reading.markup.offers import (
    CONDITIONS,
    GTIN_NAMES,
    DeclaredOffer,
    declared_offer,
    gtin_at,
    stock_from_term,
)
from shopbot_scrapy.reading.markup.values import amount_at, currency_at, is_current, is_for_everyone
from shopbot_scrapy.reading.pages.page import Element

__all__ = ["DeclaredProduct", "breadcrumbs", "declared_products", "open_graph_product", "stock_from_term"]

_PRODUCT_TYPES = frozenset({"product", "productgroup", "productmodel", "individualproduct", "vehicle", "car"})
_OPTIONS = ("size", "color", "material", "pattern")
_MEASURES = ("weight", "width", "height", "depth")
_UNIT_CODES = {
    "KGM": "kg",
    "GRM": "g",
    "LBR": "lb",
    "CMT": "cm",
    "MMT": "mm",
    "MTR": "m",
    "INH": "in",
    "LTR": "l",
    "WTT": "W",
}
_BEST_RATING = 5
_PRODUCT_MARKS = ("roduct", "ffer", "Vehicle", "Car")
_OTHER_PRODUCTS = frozenset(
    {"itemListElement", "isRelatedTo", "isSimilarTo", "isAccessoryOrSparePartFor", "itemReviewed", "itemOffered"}
    | {"hasVariant", "isVariantOf", "model"}
)


@dataclass(frozen=True, slots=True, kw_only=True)
class DeclaredProduct:
    name: str | None = None
    url: str | None = None
    sku: str | None = None
    gtin: str | None = None
    mpn: str | None = None
    brand: str | None = None
    category: str | None = None
    image: str | None = None
    offers: tuple[DeclaredOffer, ...] = ()
    is_variant: bool = False
    specs: tuple[tuple[str, str], ...] = ()
    rating: float | None = None
    reviews: int | None = None

    def add_to(self, offer: Offer, variant: DeclaredOffer) -> None:
        """Fills the offer's gaps. Amounts are taken only where the markup is in the offer's currency."""
        offer.sku = offer.sku or self.sku or variant.sku
        offer.gtin = offer.gtin or variant.gtin or self.gtin
        offer.mpn = offer.mpn or variant.mpn or self.mpn
        offer.brand = offer.brand or self.brand
        offer.category = offer.category or self.category
        offer.specs = dict(self.specs) | offer.specs
        offer.rating, offer.reviews = offer.rating or self.rating, offer.reviews or self.reviews
        offer.condition = offer.condition or variant.condition
        if not offer.price or (variant.currency and offer.currency not in (None, variant.currency)):
            return
        if variant.price in (None, offer.price) or len({other.delivery for other in self.offers}) < 2:
            variant.delivery.add_to(offer)  # otherwise it is another seller's
        if not offer.regular_price and variant.regular_price and variant.regular_price > offer.price:
            offer.regular_price = variant.regular_price
        if not offer.unit_price and variant.price == offer.price:
            offer.unit_price, offer.unit = variant.unit_price, variant.unit


def declared_products(root: Element, *, listed: bool = False, with_microdata: bool = True) -> list[DeclaredProduct]:
    """JSON-LD first, then microdata. Those related to another are left out, and unless `listed`, a list's members."""
    blocks = [*json_ld_blocks(root, mentioning=_PRODUCT_MARKS), *(microdata(root) if with_microdata else ())]
    by_id = cache(lambda: {node["@id"]: node for node in nodes_in(blocks) if isinstance(node.get("@id"), str)})
    nodes = nodes_in(blocks, skipping=_OTHER_PRODUCTS - {"itemListElement"} if listed else _OTHER_PRODUCTS)
    return [_product(_resolved(node, by_id)) for node in nodes if types_of(node) & _PRODUCT_TYPES or "offers" in node]


def open_graph_product(root: Element) -> DeclaredProduct | None:
    """The product of a page whose Open Graph tags give it a price or call it one."""
    tags: Node = {}
    for meta in root.iter("meta"):
        prefix, _, name = (meta.get("property") or meta.get("name") or "").partition(":")
        if prefix in ("og", "product"):
            tags.setdefault(name, meta.get("content"))
    is_on_sale = is_current(text_at(tags, "sale_price_dates:start"), text_at(tags, "sale_price_dates:end"))
    price = (is_on_sale and amount_at(tags, "sale_price:amount")) or amount_at(tags, "price:amount") or None
    if price is None and term(tags.get("type")) not in ("product", "productitem", "ogproduct"):
        return None
    offer = DeclaredOffer(
        price=price,
        currency=currency_at(tags, "price:currency"),
        availability=stock_from_term(text_at(tags, "availability")),
        condition=CONDITIONS.get(term(tags.get("condition"))),
    )
    return DeclaredProduct(
        name=text_at(tags, "title"),
        gtin=gtin_at(tags),
        brand=text_at(tags, "brand"),
        image=text_at(tags, "image"),
        offers=(offer,),
    )


def breadcrumbs(root: Element) -> list[str]:
    """The names on the declared way from the home page to this one."""
    trails = (
        node for node in nodes_in([*json_ld_blocks(root), *microdata(root)]) if "breadcrumblist" in types_of(node)
    )
    steps = children_of(next(trails, {}), "itemListElement")
    return [name for step in steps if (name := text_at(step, "name") or text_at(step, "item"))]


def _resolved(node: Node, by_id: Callable[[], dict[str, Node]]) -> Node:
    """With the nodes that its properties and its offers' delivery terms refer to by `@id` put in place."""

    def target(value: Any) -> Any:
        is_reference = isinstance(value, dict) and value.keys() == {"@id"}
        return by_id().get(str(value["@id"]), value) if is_reference else value

    resolved = {name: [target(value) for value in values_of(node, name)] for name in node}
    offers = children_of(resolved, "offers")
    terms = ([target(value) for value in values_of(offer, "shippingDetails")] for offer in offers)
    return resolved | {"offers": [offer | {"shippingDetails": own} for offer, own in zip(offers, terms, strict=True)]}


def _product(node: Node) -> DeclaredProduct:
    variants = children_of(node, "hasVariant")
    is_variant = "isVariantOf" in node or "inProductGroupWithID" in node
    offers = [offer for one in (node, *variants) for offer in _offers(one, is_variant=is_variant or one is not node)]
    return DeclaredProduct(
        name=text_at(node, "name"),
        url=text_at(node, "url") or next((offer.url for offer in offers if offer.url), None),
        category=text_at(node, "category"),
        sku=text_at(node, "sku", "productID", "productGroupID"),
        gtin=gtin_at(node),
        mpn=text_at(node, "mpn"),
        brand=text_at(node, "brand", "manufacturer"),
        image=text_at(node, "image", inner=("url", "contentUrl")),
        offers=tuple(dict.fromkeys(offers)),
        is_variant=is_variant,
        specs=tuple(_specs(node)),
        rating=_rating(ratings := next(iter(children_of(node, "aggregateRating")), {})),
        reviews=int(amount_at(ratings, "reviewCount") or amount_at(ratings, "ratingCount") or 0) or None,
    )


def _specs(product: Node) -> Iterator[tuple[str, str]]:
    named = [(text_at(one, "name"), one) for one in children_of(product, "additionalProperty")]
    named += [(side.capitalize(), one) for side in _MEASURES for one in children_of(product, side)]
    for name, node in named:
        value = next(iter(values_of(node, "value")), None)
        text = (
            ("Yes" if value else "No")
            if isinstance(value, bool)
            else f"{value:g}"
            if isinstance(value, float)
            else None
        )
        if name and (text := text or text_at(node, "value")):
            unit = text_at(node, "unitText") or _UNIT_CODES.get(text_at(node, "unitCode") or "", "")
            yield name, f"{text} {unit}".strip()


def _rating(ratings: Node) -> float | None:
    value, best = amount_at(ratings, "ratingValue"), amount_at(ratings, "bestRating") or _BEST_RATING
    return round(float(value / best * _BEST_RATING), 1) if value and value <= best else None


def _variant_name(product: Node) -> str:
    """Its name, with any options that this leaves out."""
    name = text_at(product, "name") or ""
    options = [text_at(product, option) for option in _OPTIONS]
    options += [text_at(each, "value") for each in children_of(product, "additionalProperty")]
    unsaid = [one for one in options if one and not re.search(rf"(?<!\w){re.escape(one)}(?!\w)", name, re.IGNORECASE)]
    return OPTION_SEPARATOR.join(filter(None, [name, *unsaid]))


def _given(node: Node, *names: str) -> Node:
    return {name: node[name] for name in names if node.get(name) not in (None, [])}


def _offers(product: Node, *, is_variant: bool) -> list[DeclaredOffer]:
    """An aggregate gives way to the offers within it. Some shops put the price on the product itself."""
    outer = (
        children_of(product, "offers") or children_of(product, "Offers") or ([product] if "price" in product else [])
    )
    passed_on = ("itemCondition", "sku", "mpn", "url", *GTIN_NAMES) if is_variant else ("itemCondition",)
    inherited = _given(product, "shippingDetails", *passed_on) | (
        {"variant": _variant_name(product)} if is_variant else {}
    )
    return [
        declared_offer(inherited | _given(aggregate, "priceCurrency", "shippingDetails") | _given(offer, *offer))
        for aggregate in outer
        for offer in children_of(aggregate, "offers") or [aggregate]
        if is_for_everyone(offer)
    ]
