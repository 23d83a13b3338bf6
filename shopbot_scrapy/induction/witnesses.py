"""What a shop says of a result besides its card's text: on the product's own page, or in data for machines."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import lru_cache
from html import unescape

from shopbot_scrapy.items import Offer
from shopbot_scrapy.reading.markup.nodes import json_ld, types_of, values_of
from shopbot_scrapy.reading.markup.products import declared_products
from shopbot_scrapy.reading.pages.page import Element, absolute_url
from shopbot_scrapy.reading.terms.cues import markup_cues

LEAST_WITNESSES = 2
"""One product page that differs from its card may be stale, or misread."""

_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_]+")
_PLAIN_NUMBER = re.compile(r"[0-9]{1,15}(?:\.[0-9]{1,6})?")
_LISTED_TYPES = frozenset({"listitem", "product", "productgroup", "jobposting"})


@lru_cache(maxsize=2**11)
def words_in(text: str) -> frozenset[str]:
    """In lower case. In Chinese and Japanese each character counts as a word."""
    return frozenset(_WORD.findall(text.casefold()))


def overlap(words: frozenset[str], others: frozenset[str]) -> float:
    """The Dice coefficient: 1 for the same words, 0 when none is shared."""
    return 2 * len(words & others) / (len(words) + len(others) or 1)


def shows_title(text: str, witness: Offer) -> bool:
    """Whether the text holds half the words of the witness's title. Cards often shorten one."""
    title = words_in(witness.title)
    return 2 * len(title & words_in(text)) >= len(title)


def declared_titles(root: Element, base_url: str) -> Iterator[tuple[str, str]]:
    """The address and the name, which may be empty, of each thing that the page's JSON-LD lists."""
    nodes = json_ld(root)
    trails = [node for node in nodes if "breadcrumblist" in types_of(node)]
    crumbs = {id(crumb) for trail in trails for crumb in values_of(trail, "itemListElement")}
    for node in nodes:
        if types_of(node) & _LISTED_TYPES and id(node) not in crumbs:
            names = [name for key in ("name", "title") for name in values_of(node, key) if isinstance(name, str)]
            for link in (link for key in ("url", "item", "@id") for link in values_of(node, key)):
                if isinstance(link, str) and (url := absolute_url(base_url, link)):
                    yield url, unescape(names[0]) if names else ""


def declared_prices(root: Element) -> dict[str, Decimal]:
    """By name, for the products that the page's JSON-LD or microdata lists with one price."""
    prices: dict[str, set[Decimal]] = defaultdict(set)
    for product in declared_products(root, listed=True):
        prices[product.name or ""].update(offer.price for offer in product.offers if offer.price)
    return {name: min(values) for name, values in prices.items() if len(values) == 1}


def attribute_prices(elements: Iterable[Element]) -> set[Decimal]:
    """What attributes such as `data-price` say for scripts. Some count in cents."""
    pairs = ((str(name), str(value)) for element in elements for name, value in element.items() if "price" in name)
    current = (value for name, value in pairs if markup_cues(name) <= {"price", "current"})
    return {Decimal(value) / unit for value in current if _PLAIN_NUMBER.fullmatch(value) for unit in (1, 100)}
