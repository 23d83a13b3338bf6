"""A sample page, measured once so that any element's text, links, images and prices can be had at little cost."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from typing import TYPE_CHECKING
from urllib.parse import unquote_plus

from shopbot_scrapy.induction.hints import HEADING_TAGS, hints_of
from shopbot_scrapy.reading.cues import markup_cues, role_before
from shopbot_scrapy.reading.layout import Layout
from shopbot_scrapy.reading.money import Amount, find_amounts
from shopbot_scrapy.reading.page import Element, base_url_of, is_hidden, squeeze, tree_of
from shopbot_scrapy.reading.selectors import select

if TYPE_CHECKING:
    from scrapy.http import TextResponse

LINK_ATTRIBUTES = ("href", "data-href", "data-url", "data-link")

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

    def holds(self, other: "Node") -> bool:
        return self.first <= other.first <= self.last


class Outline:
    def __init__(self, query: str | None, response: "TextResponse", root: Element | None = None) -> None:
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
        self._own_address = _address_parts(response.url)
        self._round_main = {holder for main in self.root.iter("main") for holder in (main, *main.iterancestors())}
        self._elements = [element for element in self.root.iter("*") if element in self.layout.spans]
        self._measure()
        self._prices = [amount.start for amount in find_amounts(self.layout.text, bare=True) if self._is_price(amount)]

    def _measure(self) -> None:
        spans = self.layout.spans
        inner_regions: dict[Node | None, frozenset[str]] = {None: frozenset()}
        for number, element in enumerate(self._elements):
            parent = self.nodes.get(element.getparent())  # type: ignore[arg-type]
            tag_path, depth = (hash((parent.tag_path, element.tag)), parent.depth + 1) if parent else (0, 0)
            node = Node(element, parent, tag_path, depth, *spans[element], number, number, inner_regions[parent])
            self.nodes[element] = node
            node.hints = hints_of(element) if node.end > node.start else frozenset()
            inner_regions[node] = (
                node.regions | self._regions_of(node) if len(element) and node.end > node.start else node.regions
            )
            self._note(element, number)
        for node in reversed(self.nodes.values()):
            if node.parent:
                node.parent.last = max(node.parent.last, node.last)

    def _regions_of(self, node: Node) -> frozenset[str]:
        regions = node.hints & {"frame", "side"}
        if regions and self._wraps_page(node):  # a class such as "has-sidebar" there says nothing of the parts
            return frozenset()
        return regions | {"hidden"} if is_hidden(node.element) else regions

    def _wraps_page(self, node: Node) -> bool:
        is_most_of_it = node.end - node.start > len(self.layout.text) * _PAGE_WRAPPER_SHARE
        return node.element in self._round_main or (is_most_of_it and node.element.tag != "nav")

    def _note(self, element: Element, number: int) -> None:
        if element.tag == "img" or "background-image" in element.get("style", ""):
            self._images.append(number)
        elif element.tag in HEADING_TAGS:
            self._headings.append(number)
        link = element.get("href") if element.tag == "a" else element.get("data-href")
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

    def heading_over(self, node: Node) -> str:
        """The text of a heading that stands just before the element, if one does."""
        index = bisect_left(self._headings, node.first)
        heading = self.nodes[self._elements[self._headings[index - 1]]] if index else None
        return self.text(heading) if heading and 0 <= node.start - heading.end <= _HEADING_REACH else ""

    def shape(self, node: Node) -> set[str]:
        """The kinds of element within it, each a tag and its first class."""
        return {
            f"{part.tag}.{part.get('class', '').partition(' ')[0]}"
            for part in self._elements[node.first : node.last + 1]
        }

    def links(self, node: Node) -> list[str]:
        return self._links[_within(self._link_places, node.first, node.last)]

    def has_image(self, node: Node) -> bool:
        return bool(self._images[_within(self._images, node.first, node.last)])

    def has_price(self, node: Node, reach: int = 0) -> bool:
        """Whether the element, or the `reach` characters after it, shows a price."""
        return bool(self._prices[_within(self._prices, node.start, node.end + reach - 1)])

    def has_heading(self, first: int, last: int) -> bool:
        return bool(self._headings[_within(self._headings, first, last)])

    def query_share(self, text: str) -> float:
        """The share of the query's words that the text holds."""
        folded = text.casefold()
        return sum(word in folded for word in self.query_words) / (len(self.query_words) or 1)


def _within(places: list[int], first: int, last: int) -> slice:
    return slice(bisect_left(places, first), bisect_right(places, last))


def _address_parts(url: str) -> tuple[str, set[str]]:
    place, _, query = url.partition("#")[0].partition("?")
    return place, {pair for pair in unquote_plus(query).split("&") if pair and not pair.endswith("=")}
