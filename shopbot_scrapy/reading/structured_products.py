"""The products and offers that a page declares for machines, in schema.org or Open Graph."""

import html
import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from shopbot_scrapy.items import Availability, Condition
from shopbot_scrapy.reading.money import parse_number
from shopbot_scrapy.reading.page import Element, squeeze
from shopbot_scrapy.reading.prices import price_in_text
from shopbot_scrapy.reading.stock import stock_from_text
from shopbot_scrapy.reading.structured import (
    Node,
    ShownText,
    json_ld_blocks,
    microdata,
    nodes_in,
    term,
    types_of,
    values_of,
)

_PRODUCT_TYPES = frozenset({"product", "productgroup", "productmodel", "individualproduct", "vehicle", "car"})
_OTHER_PRODUCTS = frozenset(
    {"itemListElement", "isRelatedTo", "isSimilarTo", "isAccessoryOrSparePartFor", "itemReviewed", "itemOffered"}
    | {"hasVariant", "isVariantOf", "model"}
)
_FORMER_PRICE_TYPES = frozenset({"listprice", "strikethroughprice", "msrp", "srp", "regularprice"})
_GTIN_NAMES = ("gtin", "gtin13", "gtin12", "gtin14", "gtin8", "isbn")
_STOCK_TERMS: dict[str, Availability] = {
    **dict.fromkeys(("instock", "limitedavailability", "onlineonly", "instoreonly", "lowstock"), "in_stock"),
    **dict.fromkeys(("available", "availablefororder", "madetoorder", "true", "yes"), "in_stock"),
    **dict.fromkeys(("outofstock", "soldout", "discontinued", "oos", "false", "no"), "out_of_stock"),
    **dict.fromkeys(("preorder", "presale", "backorder", "onbackorder"), "preorder"),
}
_CONDITIONS: dict[str, Condition] = {"new": "new", "used": "used", "damaged": "used", "refurbished": "refurbished"}
_ONE_NUMBER = re.compile(r"[\d.,]+")
_CURRENCY_CODE = re.compile(r"[A-Z]{3}")


@dataclass(frozen=True, slots=True, kw_only=True)
class DeclaredOffer:
    price: Decimal | None = None
    max_price: Decimal | None = None
    regular_price: Decimal | None = None
    currency: str | None = None
    availability: Availability = "unknown"
    condition: Condition | None = None
    sku: str | None = None
    gtin: str | None = None
    url: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class DeclaredProduct:
    name: str | None = None
    url: str | None = None
    sku: str | None = None
    gtin: str | None = None
    mpn: str | None = None
    brand: str | None = None
    image: str | None = None
    offers: tuple[DeclaredOffer, ...] = ()


def declared_products(root: Element, *, listed: bool = False) -> list[DeclaredProduct]:
    """JSON-LD first, then microdata. Those related to another are left out, and unless `listed`, a list's members."""
    blocks = [*json_ld_blocks(root), *microdata(root)]
    by_id = {node["@id"]: node for node in nodes_in(blocks) if isinstance(node.get("@id"), str)}
    nodes = nodes_in(blocks, skipping=_OTHER_PRODUCTS - {"itemListElement"} if listed else _OTHER_PRODUCTS)
    return [_product(_resolved(node, by_id)) for node in nodes if types_of(node) & _PRODUCT_TYPES or "offers" in node]


def open_graph_product(root: Element) -> DeclaredProduct | None:
    """The product of a page whose Open Graph tags give it a price or call it one."""
    tags: Node = {}
    for meta in root.iter("meta"):
        prefix, _, name = (meta.get("property") or meta.get("name") or "").partition(":")
        if prefix in ("og", "product"):
            tags.setdefault(name, meta.get("content"))
    price = _amount(tags, "sale_price:amount", "price:amount")
    if price is None and term(tags.get("type")) not in ("product", "productitem", "ogproduct"):
        return None
    offer = DeclaredOffer(
        price=price,
        currency=_currency(tags, "price:currency"),
        availability=stock_from_term(_text(tags, "availability")),
        condition=_CONDITIONS.get(term(tags.get("condition"))),
    )
    return DeclaredProduct(
        name=_text(tags, "title"), brand=_text(tags, "brand"), image=_text(tags, "image"), offers=(offer,)
    )


def stock_from_term(text: str | None) -> Availability:
    """The state named by a code such as `schema.org/InStock` or `OUT_OF_STOCK`, or else by plain words."""
    return _STOCK_TERMS.get(term(text)) or stock_from_text(text or "")


def _resolved(node: Node, by_id: dict[str, Node]) -> Node:
    """With the nodes that its properties refer to by `@id` put in place."""

    def target(value: Any) -> Any:
        return by_id.get(str(value.get("@id")), value) if isinstance(value, dict) and len(value) == 1 else value

    return {name: [target(value) for value in values_of(node, name)] for name in node}


def _product(node: Node) -> DeclaredProduct:
    variants = _children(node, "hasVariant")
    offers = [offer for holder in (node, *variants) for offer in _offers(holder, is_variant=holder is not node)]
    return DeclaredProduct(
        name=_text(node, "name"),
        url=_text(node, "url"),
        sku=_text(node, "sku", "productID", "productGroupID"),
        gtin=_text(node, *_GTIN_NAMES),
        mpn=_text(node, "mpn"),
        brand=_text(node, "brand", "manufacturer"),
        image=_text(node, "image", inner=("url", "contentUrl")),
        offers=tuple(dict.fromkeys(offers)),
    )


def _offers(product: Node, *, is_variant: bool) -> list[DeclaredOffer]:
    """An aggregate gives way to the offers within it. Some shops put the price on the product itself."""
    outer = _children(product, "offers") or _children(product, "Offers") or ([product] if "price" in product else [])
    passed_on = ("itemCondition", "sku", "url", *_GTIN_NAMES) if is_variant else ("itemCondition",)
    inherited = {name: product.get(name) for name in passed_on}
    return [
        _offer(inherited | {"priceCurrency": aggregate.get("priceCurrency")} | offer)
        for aggregate in outer
        for offer in _children(aggregate, "offers") or [aggregate]
    ]


def _offer(node: Node) -> DeclaredOffer:
    current: Node = {}
    former: Node = {}
    for specification in reversed(_children(node, "priceSpecification")):
        if term(_text(specification, "priceType")) in _FORMER_PRICE_TYPES:
            former = specification
        elif not specification.keys() & {"validForMemberTier", "referenceQuantity", "billingDuration"}:
            current = specification
    return DeclaredOffer(
        price=_amount(node, "price", "lowPrice") or _amount(current, "price", "minPrice"),
        max_price=_amount(node, "highPrice"),
        regular_price=_amount(former, "price"),
        currency=_currency(node, "priceCurrency") or _currency(current, "priceCurrency"),
        availability=stock_from_term(_text(node, "availability", inner=("@id",))),
        condition=_CONDITIONS.get(term(_text(node, "itemCondition")).removesuffix("condition")),
        sku=_text(node, "sku"),
        gtin=_text(node, *_GTIN_NAMES),
        url=_text(node, "url"),
    )


def _children(node: Node, name: str) -> list[Node]:
    return [value for value in values_of(node, name) if isinstance(value, dict)]


def _text(node: Node, *names: str, inner: tuple[str, ...] = ("name", "@value")) -> str | None:
    """The first value of any of these properties; of one that is itself a node, its `inner` property."""
    for value in (value for name in names for value in values_of(node, name)):
        if isinstance(value, dict):
            value = _text(value, *inner, inner=())
        if isinstance(value, str | int) and (text := squeeze(html.unescape(str(value)))):
            return text
    return None


def _amount(node: Node, *names: str) -> Decimal | None:
    """Zero is how templates say that there is no price."""
    for value in (value for name in names for value in values_of(node, name) if not isinstance(value, dict | list)):
        if _ONE_NUMBER.fullmatch(str(value)):
            amount = parse_number(str(value), None if isinstance(value, ShownText) else ".")
        else:
            amount = prices.current.value if (prices := price_in_text(str(value))) else None
        if amount:
            return amount
    return None


def _currency(node: Node, name: str) -> str | None:
    code = (_text(node, name) or "").upper()
    return code if _CURRENCY_CODE.fullmatch(code) else None
