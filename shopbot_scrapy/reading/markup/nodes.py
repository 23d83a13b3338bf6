"""The schema.org nodes that a page declares, in JSON-LD or microdata, as dictionaries of one shape."""

import html
import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, TypeAlias

from lxml import etree

from shopbot_scrapy.reading.pages.page import Element, elements_at, squeeze, text_of

Node: TypeAlias = dict[str, Any]

_HAS_A_SCOPE = etree.XPath("boolean(/descendant::*/@itemscope)")
_SCOPES_AND_PROPERTIES = etree.XPath("/descendant::*[@itemscope or @itemprop]")
_ADDRESS_ATTRIBUTES = {"a": "href", "link": "href", "img": "src", "source": "src", "data": "value"}
_VALUE_START = re.compile(r"\{|\[(?!CDATA)")
_STRING_OR_LITTER = re.compile(r'("(?:[^"\\]|\\.)*+")|,(?=(?:\s|//.*+)*+[}\]])|//.*')
_STRAY_BACKSLASH = re.compile(r'(\\["\\/bfnrtu])|\\')
_DECODER = json.JSONDecoder(strict=False)


class ShownText(str):
    """A microdata value that is written for people, so that "1.349" may well be more than a thousand."""


def json_ld(root: Element) -> list[Node]:
    """Every typed node, nested ones and those in an `@graph` included. A broken block costs only itself."""
    return list(nodes_in(json_ld_blocks(root)))


def json_ld_blocks(root: Element, mentioning: tuple[str, ...] = ("",)) -> list[Any]:
    """The values of the blocks whose text has any of these strings."""
    scripts = (script for script in root.iter("script") if "ld+json" in script.get("type", "").lower())
    texts = (script.text or "" for script in scripts)
    return [value for text in texts if any(mark in text for mark in mentioning) for value in _decode(text)]


def _decode(block: str) -> list[Any]:
    return list(_values(block)) or list(_values(_mended(block))) or list(_values(_mended(html.unescape(block))))


def _values(block: str) -> Iterator[Any]:
    """The JSON values in a block, up to the first broken one, whatever stands around and between them."""
    position = 0
    while start := _VALUE_START.search(block, position):
        try:
            value, position = _DECODER.raw_decode(block, start.start())
        except (ValueError, RecursionError):
            return
        yield value


def _mended(block: str) -> str:
    """Without the comments, trailing commas and stray backslashes that templates leave."""
    return _STRING_OR_LITTER.sub(r"\1", _STRAY_BACKSLASH.sub(r"\1", block))


def microdata(root: Element) -> list[Node]:
    """The outermost items. Each property is a list, and an inner item is a node within it."""
    if not _HAS_A_SCOPE(root):
        return []
    items: dict[Element, Node] = {}
    outermost = []
    for element in elements_at(_SCOPES_AND_PROPERTIES, root):
        names = element.get("itemprop", "").split()
        owner = next((items[above] for above in element.iterancestors() if above in items), None)
        if element.get("itemscope") is not None:
            items[element] = {"@type": element.get("itemtype", "").split()}
            if owner is None or not names:
                outermost.append(items[element])
        if owner is not None:
            for name in names:
                owner.setdefault(name, []).append(items.get(element) or _property_value(element))
    return outermost


def _property_value(element: Element) -> str:
    value = element.get("content") or element.get(_ADDRESS_ATTRIBUTES.get(element.tag, "content"))
    is_linked_name = element.tag == "a" and element.get("itemprop") in ("name", "brand")
    return value if value and not is_linked_name else ShownText(text_of(element))


def nodes_in(value: Any, *, skipping: frozenset[str] = frozenset()) -> Iterator[Node]:
    """The typed nodes in a value, outermost first, except under the properties named in `skipping`."""
    pending = [value]
    while pending:
        item = pending.pop()
        if isinstance(item, list):
            pending += reversed(item)
        elif isinstance(item, dict):
            if "@type" in item:
                yield item
            inner = [part for name, part in item.items() if type(part) in (dict, list) and name not in skipping]
            pending += reversed(inner)


def values_of(node: Node, name: str) -> list[Any]:
    """A property's values, whether it was written as one or as a list."""
    if (value := node.get(name)) is None:
        return []
    if isinstance(value, list):
        return [item for item in value if item not in (None, "")]
    return [] if value == "" else [value]


def children_of(node: Node, name: str) -> list[Node]:
    return [value for value in values_of(node, name) if isinstance(value, dict)]


def text_at(node: Node, *names: str, inner: tuple[str, ...] = ("name", "@value")) -> str | None:
    """The first value of any of these properties; of one that is itself a node, its `inner` property."""
    for name in names:
        for value in values_of(node, name):
            if isinstance(value, dict):
                value = text_at(value, *inner, inner=())
            if isinstance(value, str | int) and (text := squeeze(html.unescape(str(value)))):
                return text
    return None


def types_of(node: Node) -> set[str]:
    """In lower case and without the vocabulary's address: {"product"}."""
    return {term(name) for name in values_of(node, "@type")}


def term(name: object) -> str:
    """`https://schema.org/InStock`, `schema:InStock` and `in_stock` are all `instock`."""
    return _term(str(name))


@lru_cache(maxsize=2**9)
def _term(name: str) -> str:
    return re.sub(r"^.*[/:#]|[^a-z]", "", name.lower().rstrip("/ "))
