"""A sample page, measured once so that any element's text, links, images and prices can be had at little cost."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from urllib.parse import unquote_plus

from scrapy.http import TextResponse

from shopbot_scrapy.induction.hints import HEADING_TAGS, hints_of
from shopbot_scrapy.induction.witnesses import declared_prices, declared_titles
from shopbot_scrapy.items import Offer
from shopbot_scrapy.reading.pages.layout import Layout
from shopbot_scrapy.reading.pages.page import Element, absolute_url, base_url_of, is_hidden, squeeze, tree_of
from shopbot_scrapy.reading.pages.selectors import select
from shopbot_scrapy.reading.terms.cues import markup_cues, role_before
from shopbot_scrapy.reading.terms.money import Amount, find_amounts

LINK_ATTRIBUTES = ("href", "data-href", "data-url", "data-link")
LEAF_RECORD_TAGS = ("a", "li", "dt")
"""Elements that can be a record though they hold no other."""

_QUERY_WORD = re.compile(r"\w{2,}")
_NO_DESTINATION = ("#", "javascript:", "mailto:", "tel:")
_CENTS = re.compile(r"[.,]\d\d$")
_LONGEST_BARE_PRICE = 16
_CUE_REACH = 40
_HEADING_REACH = 30
_PAGE_WRAPPER_SHARE = 0.6


@dataclass(slots=True, eq=False)
class Node:
    element: Element
    parent: "Node | None"
    tag_path: int
    """The same number for all elements, on any page, that the same tags lead to."""
    depth: int
    start: int
    end: int
    first: int
    last: int
    """`first` and `last` number the element and its last descendant in document order."""
    regions: frozenset[str]
    """Which of "frame", "side" and "hidden" its ancestors are."""
    hints: frozenset[str] = frozenset()
    """Only for an element that could be a record, or hold one."""

    @property
    def length(self) -> int:
        """Of its text."""
        return self.end - self.start

    def holds(self, other: "Node") -> bool:
        return self.first <= other.first <= self.last


class Outline:
    def __init__(
        self,
        query: str | None,
        response: TextResponse,
        witnesses: Mapping[str, Offer] | None = None,
        root: Element | None = None,
    ) -> None:
        """`root` stands in for the response's own tree."""
        self.witnesses = {url.partition("#")[0]: offer for url, offer in (witnesses or {}).items()}
        self.query = query
        self.query_words = _QUERY_WORD.findall((query or "").casefold())
        self.response = response
        self.root = tree_of(response) if root is None else root
        self.base_url = base_url_of(response)
        self.layout = Layout(self.root)
        self.nodes: dict[Element, Node] = {}
        self._link_places: list[int] = []
        self._links: list[str] = []
        self._images: list[int] = []
        self._headings: list[int] = []
        self._controls: dict[str, list[int]] = {"sorter": [], "pager": []}
        self._shapes: dict[Node, set[tuple[str, str]]] = {}
        self._own_address = _address_parts(response.url)
        self._round_main = {holder for main in self.root.iter("main") for holder in (main, *main.iterancestors())}
        self._elements = [element for element in self.root.iter("*") if element in self.layout.spans]
        self._measure()
        self._prices = [amount.start for amount in find_amounts(self.layout.text, bare=True) if self._is_price(amount)]
        self._witness_at, self._declared_at = self._link_witnesses(), self._link_declared()

    def _link_witnesses(self) -> dict[str, Offer]:
        urls = {link: absolute_url(self.base_url, link) for link in self._links} if self.witnesses else {}
        return {link: self.witnesses[url] for link, url in urls.items() if url in self.witnesses}

    def _link_declared(self) -> dict[str, str]:
        names: dict[str, set[str]] = defaultdict(set)
        for url, title in declared_titles(tree_of(self.response), self.base_url):
            names[_last_step(url)].add(title)
        names.pop(_last_step(self.response.url), None)
        titles = {step: max(found) for step, found in names.items() if len(found - {""}) <= 1}
        return {link: titles[step] for link in self._links if (step := _last_step(link)) in titles} if titles else {}

    def _measure(self) -> None:
        # This is the slowest loop of induction, so it reads the hints only of elements that could hold a record.
        spans, nodes = self.layout.spans, self.nodes
        inner_regions: dict[Node | None, frozenset[str]] = {None: frozenset()}
        for number, element in enumerate(self._elements):
            tag, parent = element.tag, nodes.get(element.getparent())  # type: ignore[arg-type]
            tag_path, depth = (hash((parent.tag_path, tag)), parent.depth + 1) if parent else (0, 0)
            start, end = spans[element]
            regions = inner_regions[parent]
            node = nodes[element] = Node(element, parent, tag_path, depth, start, end, number, number, regions)
            self._note(element, tag, number)
            if end > start and (len(element) or tag in LEAF_RECORD_TAGS):
                node.hints = hints_of(element)
                regions |= self._regions_of(node)
                for hint in node.hints & self._controls.keys():
                    self._controls[hint].append(start)
            inner_regions[node] = regions
        for node in reversed(nodes.values()):
            if node.parent and node.parent.last < node.last:
                node.parent.last = node.last

    def _regions_of(self, node: Node) -> frozenset[str]:
        regions = node.hints & {"frame", "side"}
        if regions and self._wraps_page(node):  # a class such as "has-sidebar" there says nothing of the parts
            return frozenset()
        return regions | {"hidden"} if is_hidden(node.element) else regions

    def _wraps_page(self, node: Node) -> bool:
        is_most_of_it = node.length > len(self.layout.text) * _PAGE_WRAPPER_SHARE
        return node.element in self._round_main or (is_most_of_it and node.element.tag != "nav")

    def _note(self, element: Element, tag: str, number: int) -> None:
        if tag == "img" or "background-image" in element.get("style", ""):
            self._images.append(number)
        elif tag in HEADING_TAGS:
            self._headings.append(number)
        link = element.get("href") if tag == "a" else element.get("data-href")
        if link and self.leads_away(link):
            self._link_places.append(number)
            self._links.append(link.partition("#")[0])

    def leads_away(self, link: str) -> bool:
        """False for a script, and for a link that only sorts, filters or pages this same search."""
        if link.strip().lower().startswith(_NO_DESTINATION):
            return False
        if "?" not in link:
            return True
        (place, parameters), (own_place, own_parameters) = _address_parts(link), self._own_address
        return not (own_parameters and own_place.endswith(place) and own_parameters <= parameters)

    def _is_price(self, amount: Amount) -> bool:
        if amount.sign:
            line_before = self.layout.text[max(0, amount.start - _CUE_REACH) : amount.start].rpartition("\n")[2]
            return bool(amount.number.strip("0.,")) and role_before(line_before) not in ("threshold", "saving")
        index = self.layout.piece_at(amount.start)
        if len(self.layout.pieces[index]) > _LONGEST_BARE_PRICE:
            return False
        return bool(_CENTS.search(amount.number)) or "price" in markup_cues(self.layout.owners[index].get("class", ""))

    def nodes_at(self, selector: str) -> list[Node]:
        """The elements that the selector finds, if they show any text."""
        nodes = (self.nodes.get(match) for match in select(selector, self.root) if not isinstance(match, str))
        return [node for node in nodes if node and node.end > node.start]

    def text(self, node: Node) -> str:
        return squeeze(self.layout.text[node.start : node.end])

    def pieces(self, node: Node) -> list[str]:
        """The element's runs of text."""
        return self.layout.pieces[self.layout.piece_at(node.start - 1) + 1 : self.layout.piece_at(node.end - 1) + 1]

    def heading_over(self, node: Node) -> Node | None:
        """A heading that stands just before the element, if one does."""
        index = bisect_left(self._headings, node.first)
        heading = self.nodes[self._elements[self._headings[index - 1]]] if index else None
        return heading if heading and 0 <= node.start - heading.end <= _HEADING_REACH else None

    def shape(self, node: Node) -> set[tuple[str, str]]:
        """The kinds of element within it, each a tag and its first class."""
        if node not in self._shapes:
            parts = self._elements[node.first : node.last + 1]
            self._shapes[node] = {(part.tag, part.get("class", "").partition(" ")[0]) for part in parts}
        return self._shapes[node]

    def links(self, node: Node) -> list[str]:
        return self._links[_within(self._link_places, node.first, node.last)]

    def witness_of(self, node: Node) -> Offer | None:
        """The offer on the product page that the element links to, if that page was read."""
        links = self.links(node) if self._witness_at else ()
        return next((self._witness_at[link] for link in links if link in self._witness_at), None)

    def declared_title(self, node: Node) -> str | None:
        """None unless the page's JSON-LD lists what the element links to; empty if it lists no name."""
        links = self.links(node) if self._declared_at else ()
        return next((self._declared_at[link] for link in links if link in self._declared_at), None)

    def declared_price(self, node: Node) -> Decimal | None:
        """What the page's structured data gives for the product that the element links to, or names."""
        names = (self.declared_title(node), *self.pieces(node))
        return next((self._declared_prices[name] for name in names if name and name in self._declared_prices), None)

    @cached_property
    def _declared_prices(self) -> dict[str, Decimal]:
        return declared_prices(tree_of(self.response)) if b"schema.org" in self.response.body else {}

    def has_image(self, node: Node) -> bool:
        return bool(self._images[_within(self._images, node.first, node.last)])

    def has_price(self, node: Node, reach: int = 0) -> bool:
        """Whether the element, or the `reach` characters after it, shows a price."""
        return bool(self._prices[_within(self._prices, node.start, node.end + reach - 1)])

    def has_control(self, hint: str, start: int, end: int) -> bool:
        """Whether a "sorter" or a "pager" begins in this stretch of the text."""
        return bool(self._controls[hint][_within(self._controls[hint], start, end)])

    def has_heading(self, first: int, last: int) -> bool:
        return bool(self._headings[_within(self._headings, first, last)])

    def query_share(self, text: str) -> float:
        """The share of the query's words that the text holds."""
        folded = text.casefold()
        return sum(word in folded for word in self.query_words) / (len(self.query_words) or 1)


def _within(places: list[int], first: int, last: int) -> slice:
    return slice(bisect_left(places, first), bisect_right(places, last))


def _last_step(url: str) -> str:
    """A card's link often has a longer path, or more parameters, than the address that JSON-LD gives."""
    steps = url.partition("#")[0].partition("?")[0].split("/")
    return next((step for step in reversed(steps) if len(step) > 1), "")


def _address_parts(url: str) -> tuple[str, set[str]]:
    place, _, query = url.partition("#")[0].partition("?")
    return place, {pair for pair in unquote_plus(query).split("&") if pair and not pair.endswith("=")}
