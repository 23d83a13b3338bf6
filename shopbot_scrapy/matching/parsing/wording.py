"""A title or a query, cut into pieces, with the phrases of the lexicon marked in it."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache
from itertools import accumulate, count
from typing import NamedTuple

from shopbot_scrapy.matching.lexicon import LEXICON, Role, Sense
from shopbot_scrapy.matching.parsing.quantities import Quantity, mentions
from shopbot_scrapy.matching.text import singular, split_pieces

_DENIALS = (Role.WITHOUT, Role.FREE)
_Entry = tuple[list[str], Sense]


class Mark(NamedTuple):
    """A known phrase. Here and below, `start` and `end` count pieces, as in a slice."""

    start: int
    end: int
    sense: Sense


class Size(NamedTuple):
    start: int
    end: int
    quantity: Quantity
    text: str
    offset: int
    """In characters."""


class Occurrence(NamedTuple):
    """Where a string of characters lies, and what is left of its first and last piece."""

    start: int
    end: int
    head: str
    tail: str


class PhraseIndex:
    """Finds folded phrases among pieces, in time that does not grow with the number of phrases."""

    def __init__(self, senses: Mapping[str, Sense]) -> None:
        self._by_first_piece: dict[str, list[_Entry]] = defaultdict(list)
        for phrase, sense in senses.items():
            pieces, _ = split_pieces(phrase)
            self._by_first_piece[pieces[0]].append((pieces, sense))
            if len(pieces) > 1 and phrase.isascii():
                self._by_first_piece["".join(pieces)].append((["".join(pieces)], sense))
        for entries in self._by_first_piece.values():
            entries.sort(key=lambda entry: -len(entry[0]))

    def marks(self, pieces: list[str]) -> list[Mark]:
        """From left to right, the longest phrase at each place."""
        marks, end = [], 0
        for start, entries in enumerate(map(self._by_first_piece.get, pieces)):
            if entries and start >= end:
                for phrase, sense in entries:
                    if len(phrase) == 1 or _is_same_phrase(pieces[start : start + len(phrase)], phrase):
                        end = start + len(phrase)
                        marks.append(Mark(start, end, sense))
                        break
        return marks


def _is_same_phrase(pieces: list[str], phrase: list[str]) -> bool:
    return pieces == phrase or (pieces[:-1] == phrase[:-1] and singular(pieces[-1]) == phrase[-1])


_LEXICON_INDEX = PhraseIndex(LEXICON.senses)


class Wording:
    def __init__(self, folded: str) -> None:
        self.text = folded
        self.pieces, self.gaps = split_pieces(folded)
        self.squeezed = "".join(self.pieces).replace(",", ".")
        self.marks = _LEXICON_INDEX.marks(self.pieces)
        self._denials = [mark for mark in self.marks if mark.sense.role in _DENIALS]
        self._offsets = [0, *accumulate(map(len, self.pieces))]

    @cached_property
    def sizes(self) -> list[Size]:
        sizes = []
        for quantity, match in mentions(self.text):
            start = len(split_pieces(self.text[: match.start()])[0])
            sizes.append(Size(start, start + len(split_pieces(match[0])[0]), quantity, match[0], match.start()))
        return sizes

    @cached_property
    def sized(self) -> frozenset[int]:
        """The pieces that belong to a size."""
        return frozenset([at for size in self.sizes for at in range(size.start, size.end)])

    def occurrences(self, key: str) -> Iterator[Occurrence]:
        """Of a squeezed word or code, wherever the title puts its spaces."""
        offsets, squeezed = self._offsets, self.squeezed
        at = squeezed.find(key)
        while at >= 0:
            stop = at + len(key)
            start, end = bisect_right(offsets, at) - 1, bisect_left(offsets, stop)
            yield Occurrence(start, end, squeezed[offsets[start] : at], squeezed[stop : offsets[end]])
            at = squeezed.find(key, at + 1)

    def has_word(self, word: str) -> bool:
        """As it stands, or in other words: "pro" as "professional"."""
        return word in self.pieces or any(sense.name == word for _, _, sense in self.marks)

    def piece(self, index: int) -> str:
        """Empty beyond either end."""
        return self.pieces[index] if 0 <= index < len(self.pieces) else ""

    def is_glued(self, index: int) -> bool:
        """Whether this piece continues the one before it, as the "a" of "8a" does."""
        if not 0 < index < len(self.pieces) or self.gaps[index]:
            return False
        return self.pieces[index].isascii() and self.pieces[index - 1].isascii()

    def breaks_before(self, index: int) -> bool:
        """Whether a new clause starts at this piece, or the title ends."""
        return index >= len(self.pieces) or _is_break(self.gaps[index])

    def clause_end(self, index: int) -> int:
        """Where the clause that holds this piece ends."""
        return next(end for end in count(index + 1) if self.breaks_before(end))

    def is_denied(self, start: int, end: int, reach: int = 1) -> bool:
        """Finds "never used" and "sugar free". The denial may stand `reach` pieces ahead."""
        return bool(self._denials) and any(
            0 <= start - mark.end < reach
            if mark.sense.role is Role.WITHOUT
            else mark.start == end and not self.breaks_before(end)
            for mark in self._denials
        )

    def excerpt(self, start: int, end: int) -> str:
        following = zip(self.gaps[start + 1 : end], self.pieces[start + 1 : end], strict=False)
        return self.pieces[start] + "".join([gap + piece for gap, piece in following])


@lru_cache(maxsize=1024)
def _is_break(gap: str) -> bool:
    return " - " in gap or " / " in gap or not set(",;:|()[]~+、。【】،").isdisjoint(gap)
