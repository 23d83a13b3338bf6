"""What the same-product model sees of two listings. Every feature is the same whichever comes first.

The trees refer to features by position: after a change here, or to the word lists, run training/same_product.py.
"""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import Indel, Prefix

from shopbot_scrapy.matching.lexicon import ACCESSORY_NOUNS, LEXICON
from shopbot_scrapy.matching.quantities import Mention, Quantity, mentions
from shopbot_scrapy.matching.text import fold, singular, words_of

UNKNOWN = -1.0
TITLE_LIMIT = 300
CODE_LENGTH = 4
LONG_CODE_LENGTH = 6
SHORTEST_INFIX = 3  # anything shorter turns up inside other words by chance

_PIECE = re.compile(r"\d+(?:\.\d+)?|[^\W\d_]+")
_BASE_UNITS = {"data": "gb", "volume": "ml", "mass": "g"}
_CANONICAL = {word: group[0] for group in LEXICON.synonyms for word in group if " " not in word}
KINDS = frozenset(_CANONICAL.get(phrase, phrase) for group in LEXICON.set_aside.values() for phrase in group)
_COLOURS, _PLATFORMS, _EDITIONS = (
    frozenset(_CANONICAL.get(word, word) for word in LEXICON.families[name])
    for name in ("colour", "platform", "edition")
)


@dataclass(frozen=True, slots=True)
class Profile:
    """One listing, taken apart once for all its comparisons."""

    words: dict[str, float]
    """The title's words and numbers in order, each with its rarity: from 0, in every title, to 1, in next to none."""
    weight: float
    text: str
    squeezed: str
    """Title, brand and model with nothing between the words, in which a code is found however it is spaced."""
    trigrams: frozenset[str]
    codes: frozenset[str]
    numbers: frozenset[str]
    quantities: tuple[Quantity, ...]
    brand: str
    model: str


class _Chunk(NamedTuple):
    words: tuple[str, ...]
    squeezed: str
    is_code: bool


def profile_of(title: str, brand: str, model: str, rarities: Mapping[str, float]) -> Profile:
    folded = fold(title[:TITLE_LIMIT])
    sizes = mentions(folded)
    chunks = list(map(_chunk, _in_base_units(folded, sizes).split()))
    words = {word: rarities.get(word, 1.0) for chunk in chunks for word in chunk.words}
    squeezed = "".join([chunk.squeezed for chunk in chunks])
    maker = words_of(fold(brand)) if brand else []
    model = _chunk(fold(model)).squeezed if model else ""
    codes = {chunk.squeezed for chunk in chunks if chunk.is_code}
    return Profile(
        words=words,
        weight=sum(words.values()) or 1.0,
        text=" ".join(words),
        squeezed=f"{squeezed} {''.join(maker)} {model}",
        trigrams=frozenset([squeezed[start : start + 3] for start in range(len(squeezed) - 2)]),
        codes=frozenset(codes | {model} if len(model) >= CODE_LENGTH else codes),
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
    """What lies between two spaces."""
    squeezed = "".join(words_of(chunk))
    if squeezed in _CANONICAL:
        return _Chunk((_CANONICAL[squeezed],), squeezed, is_code=False)
    pieces = _PIECE.findall(chunk)
    has_digit = any(piece[0].isdigit() for piece in pieces)
    words = [piece.removesuffix(".0") if has_digit else _CANONICAL.get(piece) or singular(piece) for piece in pieces]
    is_code = has_digit and len(squeezed) >= CODE_LENGTH and not mentions(chunk)
    return _Chunk(tuple(words), squeezed, is_code and not re.fullmatch(r"(?:19|20)\d\d|v?\d+\.\d+", chunk))


def features(a: Profile, b: Profile, price_ratio: float) -> list[float]:
    """`price_ratio` is the lower price over the higher, or UNKNOWN."""
    return [*_wording(a, b), *_leftovers(a, b), *_codes(a, b), *_numbers(a, b), *_makers(a, b), price_ratio]


def sizes_differ(a: Profile, b: Profile) -> set[str]:
    """The dimensions in which each title has an amount that the other lacks."""
    if not (a.quantities and b.quantities):
        return set()
    return _unmatched_dimensions(a, b) & _unmatched_dimensions(b, a)


def _unmatched_dimensions(a: Profile, b: Profile) -> set[str]:
    return {q.dimension for q in a.quantities if q not in b.quantities and not any(map(q.equals, b.quantities))}


def _wording(a: Profile, b: Profile) -> list[float]:
    shared = [rarity for word, rarity in a.words.items() if word in b.words]
    weight = math.fsum(shared)
    trigrams = len(a.trigrams & b.trigrams)
    return [
        weight,
        weight / (a.weight + b.weight - weight),
        *sorted((weight / a.weight, weight / b.weight)),
        max(shared, default=0),
        *sorted((trigrams / (len(a.trigrams) or 1), trigrams / (len(b.trigrams) or 1))),
        *sorted((len(a.words), len(b.words))),
        Indel.normalized_similarity(a.text, b.text),
        fuzz.token_set_ratio(a.text, b.text),
    ]


def _leftovers(a: Profile, b: Profile) -> list[float]:
    """The words that only one side has, even inside a longer word."""
    unshared = a.words.keys() ^ b.words.keys()
    left, right = _rarities_missing(a, b), _rarities_missing(b, a)
    return [
        *sorted((sum(left), sum(right))),
        *sorted((sum(left) / a.weight, sum(right) / b.weight)),
        *sorted((max(left, default=0), max(right, default=0))),
        len(unshared & LEXICON.variants),
        len(unshared & KINDS),
        len(unshared & ACCESSORY_NOUNS),
        *[_agreement(family & a.words.keys(), family & b.words.keys()) for family in (_COLOURS, _PLATFORMS, _EDITIONS)],
    ]


def _rarities_missing(a: Profile, b: Profile) -> list[float]:
    return [
        rarity for word, rarity in a.words.items() if not (word in b.words or word in a.numbers or _is_infix(word, b))
    ]


def _is_infix(word: str, other: Profile) -> bool:
    return len(word) >= SHORTEST_INFIX and word in other.squeezed


def _agreement(left: set[str] | frozenset[str], right: set[str] | frozenset[str]) -> float:
    """From 0 for a contradiction, through one side's silence and both sides', to 4 for the same words."""
    if left and right:
        return 4 if left == right else 0 if left.isdisjoint(right) else 3
    return 1 if left or right else 2


def _codes(a: Profile, b: Profile) -> list[float]:
    only_a = [code for code in a.codes if code not in b.squeezed]
    only_b = [code for code in b.codes if code not in a.squeezed]
    found = (a.codes | b.codes).difference(only_a, only_b)
    rivals = [(x, y) for x in only_a for y in only_b]
    across = [(code, b.squeezed) for code in only_a] + [(code, a.squeezed) for code in only_b]
    nearly_found = [fuzz.partial_ratio(code, text) for code, text in across if len(code) >= LONG_CODE_LENGTH]
    return [
        max(map(len, found), default=0),
        len(found),
        *sorted((len(a.codes), len(b.codes))),
        *sorted((len(only_a), len(only_b))),
        *sorted((max(map(len, only_a), default=0), max(map(len, only_b), default=0))),
        max([Indel.normalized_similarity(x, y) for x, y in rivals], default=UNKNOWN),
        max([Prefix.normalized_similarity(x, y) for x, y in rivals], default=UNKNOWN),
        max([re.sub(r"\D", "", x) == re.sub(r"\D", "", y) for x, y in rivals], default=UNKNOWN),
        max(nearly_found, default=UNKNOWN),
    ]


def _numbers(a: Profile, b: Profile) -> list[float]:
    shared = a.numbers & b.numbers
    only_a = [number for number in a.numbers - shared if not _is_infix(number, b)]
    only_b = [number for number in b.numbers - shared if not _is_infix(number, a)]
    return [
        len(shared),
        max(map(len, shared), default=0),
        len(shared) / len(a.numbers | b.numbers) if a.numbers or b.numbers else UNKNOWN,
        *sorted((len(only_a), len(only_b))),
        max(set(map(len, only_a)).intersection(map(len, only_b)), default=0),
        min(map(len, only_a + only_b), default=0),
        len(sizes_differ(a, b)),
        len(set(a.quantities).intersection(b.quantities)),
    ]


def _makers(a: Profile, b: Profile) -> list[float]:
    return [
        *sorted((_is_in(a.text.partition(" ")[0], b), _is_in(b.text.partition(" ")[0], a))),
        *sorted((_is_in(a.brand, b), _is_in(b.brand, a))),
        *sorted((_is_in(a.model, b), _is_in(b.model, a))),
        Indel.normalized_similarity(a.model, b.model) if a.model and b.model else UNKNOWN,
    ]


def _is_in(name: str, other: Profile) -> float:
    return (name in other.squeezed or name in other.words) if name else UNKNOWN
