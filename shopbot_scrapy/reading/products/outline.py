"""The lie of a product page: which heading names the product, and which parts belong to it and not to others."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache, partial
from itertools import chain, islice, takewhile
from typing import NamedTuple

from shopbot_scrapy.reading.pages.layout import Layout
from shopbot_scrapy.reading.pages.page import Element, absolute_url, is_hidden, names_of, text_of
from shopbot_scrapy.reading.terms.money import find_amounts
from shopbot_scrapy.vocabulary import markup_pattern, phrases

_HEADING_WEIGHTS = {"h1": 2.0, "h2": 0.7, "h3": 0.3}
_HEADING_TAGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_FRAME_TAGS = frozenset({"nav", "footer"})
_LONGEST_TITLE = 300
_LONGEST_CARD = 2000
_SHORT_CARD = 600
_LONGEST_BUTTON = 60
_NEARBY_LEVELS = 4
_MOST_OF_A_NAME = 0.75
_TOKEN = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")
_PICTURE = re.compile(r"\.(?:jpe?g|png|gif|webp|avif)\b", re.IGNORECASE)


class Piece(NamedTuple):
    text: str
    owner: Element


def is_marked(element: Element, topic: str) -> bool:
    """Whether the element's class, id or the like has a name from that list under [product] in markup.toml."""
    return _mentions(topic, names_of(element))


@lru_cache(maxsize=2**13)
def _mentions(topic: str, names: str) -> bool:
    return markup_pattern(f"product.{topic}").search(names) is not None


@lru_cache(maxsize=2**10)
def _says_buy(label: str) -> bool:
    return bool(phrases("actions.add_to_cart").search(label) or phrases("actions.buy").match(label))


@lru_cache(maxsize=2**12)
def _names_other_goods(heading: str) -> bool:
    return bool(phrases("results.other_goods").search(heading))


def likeness(first: str, second: str) -> float:
    """From 0 to 1, by shared words. A name that is all within a longer one is more than half like it."""
    a, b = (set(_TOKEN.findall(text.lower())) for text in (first, second))
    return (len(a & b) / min(len(a), len(b)) + len(a & b) / len(a | b)) / 2 if a and b else 0.0


class PageOutline:
    """`names` are what the page's metadata calls it; they point out the heading."""

    def __init__(self, root: Element, url: str, base_url: str, names: Sequence[str]) -> None:
        self.root, self.layout = root, Layout(root)
        self._url, self._base_url = url, base_url
        self.heading = max(self._headings(names), key=lambda heading: self._heading_score(heading, names), default=None)
        self._lineage = set() if self.heading is None else {self.heading, *self.heading.iterancestors()}
        # Menus are most of many a page, so they are put aside whole.
        frames = [frame for frame in root.iter("header", *_FRAME_TAGS) if not self.holds_heading(frame)]
        framed = set(chain.from_iterable(frame.iter() for frame in frames))
        self._own = dict.fromkeys(framed, False)
        runs = zip(self.layout.pieces, self.layout.owners, strict=True)
        self._unframed = [Piece(text, owner) for text, owner in runs if owner not in framed]
        self.amounts = find_amounts(self.layout.text_without(frames), bare=True)
        self._price_starts = [amount.start for amount in self.amounts if amount.sign]

    @property
    def is_headed_by_link(self) -> bool:
        """As when the likeliest heading is that of a card in a list."""
        return self.heading is not None and self._is_linked(self.heading)

    def length_of(self, element: Element) -> int:
        start, end = self.layout.spans.get(element, (0, 0))
        return end - start

    def holds_heading(self, element: Element) -> bool:
        return element in self._lineage

    def distance(self, element: Element) -> int:
        """In characters of text after the heading; negative before it."""
        if self.heading is None:
            return 0
        start, (heading_start, heading_end) = self.layout.spans[element][0], self.layout.spans[self.heading]
        return start - heading_start if start < heading_start else max(0, start - heading_end)

    def is_own(self, element: Element) -> bool:
        """Whether the element is outside the page's frame and the cards of other products."""
        if element in self._own:
            return self._own[element]
        unjudged, verdict = [], True
        for node in self.branch(element):
            if node in self._own:
                verdict = self._own[node]
                break
            unjudged.append(node)
        for node in reversed(unjudged):
            self._own[node] = verdict = verdict and not self._is_foreign(node)
        return verdict

    def is_shown(self, element: Element) -> bool:
        return not any(map(is_hidden, self.branch(element)))

    def branch(self, element: Element) -> Iterator[Element]:
        """The element and its ancestors, up to where they take in the heading."""
        for node in chain([element], element.iterancestors()):
            if node in self._lineage or node.tag == "body":
                return
            yield node

    @cached_property
    def pieces(self) -> list[Piece]:
        """The runs of text that are the product's own, in order."""
        return [piece for piece in self._unframed if self.is_own(piece.owner)]

    @cached_property
    def controls(self) -> list[Element]:
        """The product's own buttons and links."""
        return [
            node for node in self.root.iter("button", "input", "a") if node in self.layout.spans and self.is_own(node)
        ]

    @cached_property
    def buy_buttons(self) -> list[Element]:
        return list(filter(self._buys, self.controls))

    def _buys(self, control: Element) -> bool:
        if self.length_of(control) > _LONGEST_BUTTON or control.get("type") in ("hidden", "text", "number"):
            return False
        labels = (text_of(control), *map(control.get, ("value", "alt", "aria-label")))
        return is_marked(control, "buy") or any(map(_says_buy, filter(None, labels)))

    def _headings(self, names: Sequence[str]) -> list[Element]:
        spans = self.layout.spans
        found = (
            element
            for element, (start, end) in spans.items()
            if 1 < end - start <= _LONGEST_TITLE
            and (element.tag in _HEADING_WEIGHTS or (names_of(element) and _is_called_a_title(element, names)))
        )
        return sorted(found, key=spans.__getitem__)

    def _heading_score(self, element: Element, names: Sequence[str]) -> float:
        text = text_of(element)
        half_the_page = len(self.layout.text) / 2
        minor_parts = takewhile(lambda node: self.length_of(node) < half_the_page, element.iterancestors())
        around = [element, *islice(element.iterancestors(), _NEARBY_LEVELS)]
        return (
            _HEADING_WEIGHTS.get(element.tag, 0.0)
            + 3.0 * max((likeness(text, name) for name in names), default=0.0)
            + 0.7 * _is_titled(element)
            - 3.0 * self._is_linked(element)
            - 3.0 * any(node.tag in _FRAME_TAGS or is_marked(node, "aside") for node in minor_parts)
            - 1.0 * any(map(is_hidden, around))
        )

    def _is_foreign(self, element: Element) -> bool:
        if is_marked(element, "aside") and element.tag not in ("span", "button"):
            return True
        return element in self._other_goods or self._is_card(element)

    @cached_property
    def _other_goods(self) -> set[Element]:
        """The blocks under a heading such as "You may also like", up to the next heading of its rank."""
        blocks: set[Element] = set()
        for title, owner in self._unframed:
            if len(title) > _LONGEST_BUTTON or self.holds_heading(owner) or not _names_other_goods(title):
                continue
            wrappers = list(takewhile(lambda node: self.length_of(node) <= _LONGEST_BUTTON, self.branch(owner)))
            heading = next((node for node in wrappers if node.tag in _HEADING_TAGS or is_marked(node, "heading")), None)
            if heading is not None and not self._is_linked(heading):
                top = next(node for node in reversed(wrappers) if self.length_of(node) <= self.length_of(heading) + 2)
                blocks.update(takewhile(partial(self._is_under, top), top.itersiblings("*")))
        return blocks

    def _is_under(self, heading: Element, block: Element) -> bool:
        is_next_heading = block.tag in _HEADING_TAGS and block.tag <= heading.tag and heading.tag in _HEADING_TAGS
        return not is_next_heading and not self.holds_heading(block)

    def _is_card(self, element: Element) -> bool:
        """A price with a link to another product. A short block needs one sign of that, and a long one two."""
        if not (links := self._links_of_priced_block(element)):
            return False
        pictured = {link.get("href") for link in links if link.find(".//img") is not None}
        named = {link.get("href") for link in links if self.length_of(link)}
        neighbours = (*islice(element.itersiblings("*"), 2), *islice(element.itersiblings("*", preceding=True), 2))
        twins = (other for other in neighbours if _kind(other) == _kind(element) and not self.holds_heading(other))
        signs = (
            len(pictured & named) == 1,  # several are more likely a picker of colours
            any(next(link.iterancestors(*_HEADING_WEIGHTS, "h4"), None) is not None for link in links),
            any(map(self._links_of_priced_block, twins)),
        )
        return sum(signs) > (self.length_of(element) > _SHORT_CARD)

    def _links_of_priced_block(self, element: Element) -> list[Element]:
        start, end = self.layout.spans.get(element, (0, 0))
        if end - start > _LONGEST_CARD or bisect_left(self._price_starts, start) == bisect_left(
            self._price_starts, end
        ):
            return []
        return [link for link in element.iter("a") if self._leads_away(link)]

    def _is_linked(self, heading: Element) -> bool:
        """A link on the brand's name alone does not count."""
        links = (*heading.iter("a"), *heading.iterancestors("a"))
        return any(self._leads_away(link) and 2 * self.length_of(link) > self.length_of(heading) for link in links)

    def _leads_away(self, link: Element) -> bool:
        url = absolute_url(self._base_url, link.get("href", ""))
        return url is not None and not _PICTURE.search(url) and url.partition("#")[0] != self._url


def _is_titled(element: Element) -> bool:
    return element.get("itemprop") == "name" or is_marked(element, "title")


def _is_called_a_title(element: Element, names: Sequence[str]) -> bool:
    return _is_titled(element) or _repeats_a_name(element, names)


def _repeats_a_name(element: Element, names: Sequence[str]) -> bool:
    """A block that is merely called "title" could head anything, unless the page's metadata has its words."""
    if not is_marked(element, "any_title"):
        return False
    text = text_of(element)
    return any(text in name and likeness(text, name) >= _MOST_OF_A_NAME for name in names)


def _kind(element: Element) -> tuple[str, list[str]]:
    return element.tag, element.get("class", "").split()[:1]
