"""The variants that a shop's software lists for its own scripts: Shopify's way, and WooCommerce's."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from typing import Any
from urllib.parse import urlencode

from shopbot_scrapy.gtin import read_gtin
from shopbot_scrapy.items import OPTION_SEPARATOR
from shopbot_scrapy.reading.markup.nodes import Node, text_at
from shopbot_scrapy.reading.markup.offers import DeclaredOffer, stock_from_term
from shopbot_scrapy.reading.markup.values import amount_at
from shopbot_scrapy.reading.pages.page import Element, text_of
from shopbot_scrapy.reading.products.outline import PageOutline
from shopbot_scrapy.reading.terms.prices import choose_price, shown_amounts

_LIST_START = re.compile(r"""(?:^|\bvaria(?:nt|tion)s["']?\s*[:=])\s*(?=\[\s*\{)""", re.IGNORECASE)
_MOST_LISTS = 20
_OPTIONS = ("option1", "option2", "option3")


def variants_in_record(record: Any) -> list[DeclaredOffer]:
    """Of a product in a JSON answer."""
    listed = record.get("variants") if isinstance(record, dict) else None
    return [_variant(node) for node in listed if isinstance(node, dict)] if isinstance(listed, list) else []


def variants_in_scripts(page: PageOutline, declared_urls: str) -> list[DeclaredOffer]:
    """A page also lists other products' variants. Its own are known by an id or a SKU in its form or its markup."""
    lists = list(_lists(page.root))
    own = list(filter(page.is_own, page.root.iterfind("body//*"))) if lists else []
    values = {element.get("value") for element in own} | set(re.findall(r"variant=(\d+)", declared_urls))
    blocks = {name: element for element in own if (name := element.get("id"))}
    found = []
    for nodes in lists:
        variants = [_priced_by_block(_variant(node), blocks) for node in nodes]
        has_own_id = any(str(node.get("id")) in values for node in nodes)
        if (has_own_id and all(one.variant for one in variants)) or any(
            one.price and "price" not in node for one, node in zip(variants, nodes, strict=True)
        ):
            found.append(variants)
    return max(found, key=lambda variants: (variants[0].availability != "unknown", len(variants)), default=[])


def variants_in_form(page: PageOutline) -> list[DeclaredOffer]:
    for form in (element for element in page.layout.spans if element.get("data-product_variations")):
        with suppress(ValueError, TypeError, AttributeError, KeyError):  # it is "false" where there are very many
            if page.is_own(form):
                return [_variation(node, form) for node in json.loads(form.get("data-product_variations", ""))]
    return []


def _lists(root: Element) -> Iterator[list[Node]]:
    starts = (start for script in root.iter("script") for start in _LIST_START.finditer(script.text or ""))
    for start, _ in zip(starts, range(_MOST_LISTS), strict=False):
        with suppress(ValueError, RecursionError):
            nodes = json.JSONDecoder().raw_decode(start.string, start.end())[0]
            yield [node for node in nodes if isinstance(node, dict)]


def _variant(node: Node) -> DeclaredOffer:
    options = OPTION_SEPARATOR.join(filter(None, (text_at(node, name) for name in _OPTIONS)))
    return DeclaredOffer(
        variant=options or text_at(node, "public_title", "title"),
        price=_amount(node, "price"),
        regular_price=_amount(node, "compare_at_price"),
        availability=stock_from_term(text_at(node, "available")),
        sku=text_at(node, "sku"),
        gtin=read_gtin(text_at(node, "barcode")),
        url=f"?{urlencode({'variant': node['id']})}" if node.get("id") else None,
    )


def _amount(node: Node, name: str) -> Decimal | None:
    """A whole number is in hundredths, whatever the currency."""
    amount = amount_at(node, name) or None
    return amount.scaleb(-2) if amount and isinstance(node[name], int) else amount


def _priced_by_block(variant: DeclaredOffer, blocks: dict[str, Element]) -> DeclaredOffer:
    """The price may be in a hidden block, whose id ends with the SKU."""
    if variant.price or not variant.sku:
        return variant
    block = next((element for name, element in blocks.items() if name.endswith(f"-{variant.sku}")), None)
    if block is None:
        return variant
    prices = choose_price(shown_amounts([block], block, None))
    return replace(variant, price=prices and prices.current.value, availability=stock_from_term(text_of(block)))


def _variation(node: Node, form: Element) -> DeclaredOffer:
    """An attribute with no value takes any, and the price is the same."""
    chosen = {name: str(value) for name, value in node["attributes"].items() if value}
    labels = {
        (select.get("name"), option.get("value")): text_of(option)
        for select in form.iter("select")
        for option in select.iter("option")
    }
    state = stock_from_term(text_at(node, "is_in_stock"))
    return DeclaredOffer(
        variant=OPTION_SEPARATOR.join(labels.get(pair, pair[1]) for pair in chosen.items()),
        price=amount_at(node, "display_price") or None,
        regular_price=amount_at(node, "display_regular_price"),
        availability="preorder" if "on-backorder" in str(node.get("availability_html")) else state,
        sku=text_at(node, "sku"),
        url=f"?{urlencode(chosen)}",
    )
