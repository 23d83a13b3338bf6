"""Takes a listing apart, once for all its comparisons with others."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from shopbot_scrapy.matching.lexicon import LEXICON
from shopbot_scrapy.matching.quantities import Mention, Quantity, mentions
from shopbot_scrapy.matching.text import any_phrase, fold, singular, words_of

TITLE_LIMIT = 300
CODE_LENGTH = 4
SHORTEST_INFIX = 3  # anything shorter turns up inside other words by chance
CANONICAL = {word: group[0] for group in LEXICON.synonyms for word in group if " " not in word}

_PIECE = re.compile(r"\d+(?:\.\d+)?|[^\W\d_]+")
_NOT_A_CODE = re.compile(r"(?:19|20)\d\d|v?\d+\.\d+|[\d.,]+(?:x[\d.,]+)+[a-z]{0,2}")  # a year, a version, dimensions
_PACKAGING = re.compile(any_phrase(LEXICON.packaging))
_BASE_UNITS = {"data": "gb", "volume": "ml", "mass": "g"}


@dataclass(frozen=True, slots=True)
class Profile:
    words: dict[str, float]
    """The title's words and numbers in order, each with its rarity: from 0, in every title, to 1, in next to none."""
    weight: float
    """The sum of the rarities."""
    text: str
    """Every word and number in order, however the title spaces them."""
    squeezed: str
    """Title, brand and model with nothing between the words, in which a code is found however it is spaced."""
    bigrams: frozenset[tuple[str, str]]
    """Neighbouring words. An empty word stands for either end of the title."""
    codes: frozenset[str]
    """What may be a part number: "kx450"."""
    designations: frozenset[str]
    """Whatever mixes letters and digits, however short: "g3", "5s"."""
    numbers: frozenset[str]
    quantities: tuple[Quantity, ...]
    brand: str
    model: str

    def has(self, word: str) -> bool:
        """Even as a part of a longer word, or of the brand or the model."""
        return word in self.words or (len(word) >= SHORTEST_INFIX and word in self.squeezed)


class _Chunk(NamedTuple):
    """What lies between two spaces."""

    words: tuple[str, ...]
    squeezed: str
    is_code: bool = False
    designations: tuple[str, ...] = ()


def profile_of(title: str, brand: str, model: str, rarities: Mapping[str, float]) -> Profile:
    folded = _PACKAGING.sub("", fold(title[:TITLE_LIMIT].replace("\\", "")))
    sizes = mentions(folded)
    chunks = list(map(_chunk, _in_base_units(folded, sizes).split()))
    sequence = [word for chunk in chunks for word in chunk.words]
    words = {word: rarities.get(word, 1.0) for word in sequence}
    maker = words_of(fold(brand)) if brand else []
    model = _chunk(fold(model)).squeezed if model else ""
    codes = {chunk.squeezed for chunk in chunks if chunk.is_code}
    return Profile(
        words=words,
        weight=sum(words.values()) or 1.0,
        text=" ".join(sequence),
        squeezed=f"{''.join([chunk.squeezed for chunk in chunks])} {''.join(maker)} {model}",
        bigrams=frozenset(pairwise(["", *sequence, ""])),
        codes=frozenset(codes | {model} if len(model) >= CODE_LENGTH else codes),
        designations=frozenset([name for chunk in chunks for name in chunk.designations]),
        numbers=frozenset([word for word in words if word[0].isdigit()]),
        quantities=tuple([size.quantity for size in sizes]),
        brand=maker[0] if maker else "",
        model=model,
    )


def _in_base_units(folded: str, sizes: list[Mention]) -> str:
    """Spells 2 TB as 2000 GB. Lengths stay as they are, since many titles give inches as a bare number."""
    for (dimension, amount), match in reversed(sizes):
        if dimension in _BASE_UNITS:
            folded = f"{folded[: match.start()]}{amount:g}{_BASE_UNITS[dimension]}{folded[match.end() :]}"
    return folded


@lru_cache(maxsize=1 << 16)
def _chunk(chunk: str) -> _Chunk:
    parts = words_of(chunk)
    squeezed = "".join(parts)
    if squeezed in CANONICAL:
        return _Chunk((CANONICAL[squeezed],), squeezed)
    pieces = _PIECE.findall(chunk)
    if not any(piece[0].isdigit() for piece in pieces):
        return _Chunk(tuple([CANONICAL.get(piece) or singular(piece) for piece in pieces]), squeezed)
    return _Chunk(
        words=tuple([piece.removesuffix(".0") for piece in pieces]),
        squeezed=squeezed,
        is_code=len(squeezed) >= CODE_LENGTH and not (mentions(chunk) or _NOT_A_CODE.fullmatch(chunk)),
        designations=tuple([part for part in parts if not (part.isalpha() or part.isdigit())]),
    )
