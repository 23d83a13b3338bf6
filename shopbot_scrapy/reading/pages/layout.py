"""An element's text as one string that keeps its breaks, and knows which element each part came from."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator

from lxml import etree

from shopbot_scrapy.reading.pages.page import INLINE_TAGS, UNSHOWN_TAGS, Element, is_hidden
from shopbot_scrapy.vocabulary import markup_pattern

_CENTS_DIGITS = 2
_LONGEST_CENTS = len("95 €")
_CENTS_TAGS = frozenset({"sup", "sub", "small"})
_DIGITS_AND_MARKS = re.compile(r"[\d.,\s]+")


class Layout:
    """In `text`, a line feed stands for the edge of a block and a tab for the edge of an inline element."""

    def __init__(self, *tops: Element, skip_hidden: bool = False) -> None:
        self.spans: dict[Element, tuple[int, int]] = {}
        self.pieces: list[str] = []
        """The runs of text; `owners` has the element that each stands in."""
        self.owners: list[Element] = []
        self._starts: list[int] = []
        self.text = "".join(self._lay_out(tops, skip_hidden))

    def piece_at(self, position: int) -> int:
        """The index, in `pieces` and `owners`, of the run of text that holds this position."""
        return bisect_right(self._starts, position) - 1

    def text_without(self, blocks: Iterable[Element]) -> str:
        """With line feeds in their place, so that positions hold."""
        parts, position = [], 0
        for start, end in sorted(self.spans[block] for block in blocks if block in self.spans):
            if start >= position:
                parts += [self.text[position:start], "\n" * (end - start)]
                position = end
        return "".join([*parts, self.text[position:]])

    def _lay_out(self, tops: tuple[Element, ...], skip_hidden: bool) -> Iterator[str]:
        # One loop over local variables, since reading a page spends more time here than anywhere else.
        length, edge, space = 0, "", ""
        opened: list[tuple[Element, int]] = []
        for top in tops:
            walk = etree.iterwalk(top, events=("start", "end"))
            for event, element in walk:
                tag = element.tag
                edge = "\t" if edge != "\n" and tag in INLINE_TAGS else "\n"
                if event == "start":
                    opened.append((element, length))
                    if tag in UNSHOWN_TAGS or (skip_hidden and element is not top and is_hidden(element)):
                        walk.skip_subtree()
                        continue
                    text = element.text
                else:
                    self.spans[element] = (opened.pop()[1], length)
                    text = element.tail if opened else None
                if not text or text.isspace():
                    space = " " if text else space
                    continue
                piece, owner = " ".join(text.split()), opened[-1][0]
                if len(piece) <= _LONGEST_CENTS and piece[:2].isdigit() and self._may_be_cents(piece):
                    edge = "\t" if self._holds_cents(owner, edge) else "\n"
                gap = edge if edge == "\n" else (" " if text[0].isspace() else space) + edge
                self._starts.append(length + len(gap))
                self.pieces.append(piece)
                self.owners.append(owner)
                length += len(gap) + len(piece)
                edge, space = "", " " if text[-1].isspace() else ""
                yield gap + piece

    def _may_be_cents(self, piece: str) -> bool:
        if not self.pieces or len(piece) < _CENTS_DIGITS:
            return False
        return len(piece) == _CENTS_DIGITS or (piece[_CENTS_DIGITS:].strip() == "€" and self.pieces[-1][-1].isdigit())

    def _holds_cents(self, owner: Element, edge: str) -> bool:
        """Whether two digits in this element continue the number before them, or are a number of their own."""
        if owner.tag in _CENTS_TAGS or markup_pattern("amounts.cents").search(owner.get("class", "").lower()):
            return True
        previous, parent = self.owners[-1], owner.getparent()
        is_sibling = parent is previous.getparent() and _DIGITS_AND_MARKS.fullmatch(self.pieces[-1])
        is_nested = parent is previous or owner is previous.getparent()
        return edge == "\t" and bool(is_sibling or is_nested or self.pieces[-1].endswith((".", ",")))
