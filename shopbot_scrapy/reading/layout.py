"""An element's text as one string that keeps its breaks, and knows which element each part came from."""

import re
from bisect import bisect_right

from lxml import etree

from shopbot_scrapy.reading.page import INLINE_TAGS, UNSHOWN_TAGS, Element, is_hidden

_CENTS_TAGS = frozenset({"sup", "sub", "small"})
_CENTS_CLASS = re.compile(r"cents?\b|centavo|fraction|decimal|minor|penn|super|\bsup\b", re.IGNORECASE)
_DIGITS_AND_MARKS = re.compile(r"[\d.,\s]+|.*[.,]")


class Layout:
    """In `text`, a line feed stands for the edge of a block and a tab for the edge of an inline element."""

    def __init__(self, *tops: Element, skip_hidden: bool = False) -> None:
        self.spans: dict[Element, tuple[int, int]] = {}
        self.pieces: list[str] = []
        self.owners: list[Element] = []
        self._starts: list[int] = []
        self._parts: list[str] = []
        self._length = 0
        self._edge = self._space = ""
        for top in tops:
            self._walk(top, skip_hidden)
        self.text = "".join(self._parts)

    def piece_at(self, position: int) -> int:
        """The index, in `pieces` and `owners`, of the run of text that holds this position."""
        return bisect_right(self._starts, position) - 1

    def _walk(self, top: Element, skip_hidden: bool) -> None:
        open_elements: list[tuple[Element, int]] = []
        walk = etree.iterwalk(top, events=("start", "end"))
        for event, element in walk:
            tag = element.tag
            if self._edge != "\n":
                self._edge = "\t" if tag in INLINE_TAGS else "\n"
            if event == "start":
                open_elements.append((element, self._length))
                if tag in UNSHOWN_TAGS or (skip_hidden and element is not top and is_hidden(element)):
                    walk.skip_subtree()
                elif text := element.text:
                    self._add(text, element)
            else:
                self.spans[element] = (open_elements.pop()[1], self._length)
                if open_elements and (text := element.tail):
                    self._add(text, open_elements[-1][0])

    def _add(self, text: str, owner: Element) -> None:
        piece = " ".join(text.split())
        if not piece:
            self._space = " "
            return
        if self._edge and self.pieces and len(piece) == 2 and piece.isdigit():
            self._edge = "\t" if self._holds_cents(owner) else "\n"
        gap = "\n" if self._edge == "\n" else (" " if text[0].isspace() else self._space) + self._edge
        self._parts += (gap, piece)
        self._starts.append(self._length + len(gap))
        self._length += len(gap) + len(piece)
        self.pieces.append(piece)
        self.owners.append(owner)
        self._edge, self._space = "", " " if text[-1].isspace() else ""

    def _holds_cents(self, owner: Element) -> bool:
        """Whether two digits in this element continue the number before them, or are a number of their own."""
        if owner.tag in _CENTS_TAGS or _CENTS_CLASS.search(owner.get("class", "")):
            return True
        previous = self.owners[-1]
        is_sibling = owner.getparent() is previous.getparent() and _DIGITS_AND_MARKS.fullmatch(self.pieces[-1])
        return self._edge == "\t" and bool(is_sibling or owner.getparent() is previous or owner is previous.getparent())
