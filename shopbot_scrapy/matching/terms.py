"""Cuts a query into terms: its words, codes, numbers and sizes."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum, auto
from typing import NamedTuple

from shopbot_scrapy.domains.description import Domain
from shopbot_scrapy.matching.lexicon import LEXICON, TRAITS, Role, Sense
from shopbot_scrapy.matching.parsing.models import LONG_CODE
from shopbot_scrapy.matching.parsing.nouns import Noun
from shopbot_scrapy.matching.parsing.quantities import Quantity
from shopbot_scrapy.matching.parsing.titles import Title, parse_title
from shopbot_scrapy.matching.text import SYLLABIC, fold, has_digit, singular, squeeze

LONG_WORD = 5  # letters; a word of this length is still itself with any language's ending
DENIED_WORDS = 2  # after "without"

NUMBER = re.compile(r"v?(\d{1,4}(?:\.\d+)?)")
_PICTURE_FORMAT = re.compile(r"\d[kd]|\d+0p")
_SYLLABLE = re.compile(f"[{SYLLABIC}]")
_WITHIN_CODE = frozenset({"", "-", "/", "."})
_LINKS = frozenset({Role.FILLER, Role.PACKAGING, Role.FITS, Role.INCLUDES, Role.WITHOUT})


class TermType(IntEnum):
    WORD = auto()
    FILLER = auto()
    TRAIT = auto()  # a colour, a platform: titles often leave it out, but must not name another
    DENIED = auto()  # "without wheels"
    VARIANT = auto()  # "ultra", "upgrade": without it, the product is another one
    MODEL = auto()
    PART_NUMBER = auto()
    STANDARD = auto()  # "USB 3.0", "4K": a number that many products share
    SIZE = auto()


SPECIFICATIONS = (TermType.SIZE, TermType.STANDARD)
NUMBERED = (TermType.MODEL, TermType.PART_NUMBER, *SPECIFICATIONS)
WEIGHTS = {
    TermType.FILLER: 0.1,
    TermType.TRAIT: 0.5,
    TermType.DENIED: 0.5,
    TermType.MODEL: 1.5,
    TermType.PART_NUMBER: 2,
}  # others weigh 1


@dataclass(frozen=True, slots=True, eq=False)
class Term:
    text: str
    type: TermType
    weight: float
    key: str
    """What is looked for: the text squeezed, and a word without its ending."""
    pieces: tuple[str, ...]
    is_number: bool
    before: str
    after: str
    """The query's neighbouring terms, to which a title may glue this one: "boombox", "4070ti"."""
    sense: Sense | None
    nouns: tuple[Noun, ...]
    """The name that it is a word of, or those that it is a compound of. Any name of those kinds will do for it."""
    quantity: Quantity | None
    synonyms: tuple[str, ...]
    related: tuple[str, ...]
    """Keys from the domain, of which the related ones are a lesser match."""


class _Token(NamedTuple):
    start: int
    end: int
    text: str
    sense: Sense | None
    quantity: Quantity | None = None


def terms_of(text: str, domain: Domain) -> tuple[Term, ...]:
    """The terms of a query, in order and each once."""
    title = parse_title(re.sub(r"(?<=\d) \+$", "+", text))
    tokens = list(_tokens(title))
    keys = [squeeze(token.text) for token in tokens]
    types = [_type(title, token, key) for token, key in zip(tokens, keys, strict=True)]
    if set(types) == {TermType.FILLER}:
        types = [TermType.WORD] * len(types)
    synonyms = _alternatives(
        keys, (*domain.synonyms, *LEXICON.size_names, *(entry.values() for entry in domain.glossary))
    )
    related = _alternatives(keys, domain.related)
    neighbours = ["", *keys, ""]
    terms: dict[str, Term] = {}
    for index, (token, key, term_type) in enumerate(zip(tokens, keys, types, strict=True)):
        number = NUMBER.fullmatch(key) if token.end - token.start <= 1 + key.startswith("v") else None
        is_number = bool(number) and not token.quantity
        term = Term(
            text=token.text,
            type=term_type,
            weight=WEIGHTS.get(term_type, 1),
            key=key.removeprefix("v").removesuffix(".0") if is_number else key if has_digit(key) else stem(key),
            pieces=tuple(title.pieces[token.start : token.end]),
            is_number=is_number,
            before=neighbours[index],
            after=neighbours[index + 2],
            sense=token.sense or (LEXICON.senses.get(key) if is_number else None),
            nouns=_nouns(title, token),
            quantity=token.quantity,
            synonyms=(*sorted(synonyms[index]), *_irregular_plural(key)),
            related=tuple(sorted(related[index])),
        )
        terms.setdefault(key, term)
    return tuple(terms.values())


def stem(word: str) -> str:
    """What a word's forms have in common.

    >>> stem("glasses"), stem("mochilas"), stem("batteries"), stem("tea")
    ('glass', 'mochil', 'batter', 'tea')
    """
    word = singular(word)
    for length in range(max(LONG_WORD, len(word) - 4), len(word)):
        if word[length:] in LEXICON.endings and not word.endswith("ss"):
            return word[:length]
    return word


def _nouns(title: Title, token: _Token) -> tuple[Noun, ...]:
    """None for a compound of which a part is unknown, since that part would go unasked."""
    nouns = tuple(noun for noun in title.nouns if noun.kinds and noun.start <= token.start and token.end <= noun.end)
    return () if len(nouns) == 1 and not nouns[0].is_whole else nouns


def _irregular_plural(word: str) -> list[str]:
    word = singular(word)
    return [f"{word[:-1]}ies"] if word.endswith("y") and len(word) > 2 else []


def _tokens(title: Title) -> Iterator[_Token]:
    sizes = {size.start: size for size in title.sizes}
    senses = {index: mark.sense for mark in title.marks for index in range(mark.start, mark.end)}
    phrases = senses | {index: noun for noun in title.nouns for index in range(noun.start, noun.end)}
    start = 0
    while start < len(title.pieces):
        if size := sizes.get(start):
            token = _Token(start, size.end, size.text, None, size.quantity)
        elif title.content and title.pieces[start] == str(title.content.pieces):  # "12 eggs", "6 x 400 g"
            end = start + 1 + (title.piece(start + 1) == "x")
            token = _Token(start, end, title.pieces[start], None, Quantity("count", int(title.pieces[start])))
        elif title.content and title.pieces[start] == "x":
            token = _Token(start, start + 1, "x", Sense(Role.FILLER, "x"))
        else:
            end = _end_of_syllables(title, start, phrases) or _end_of_code(title, start, sizes.keys())
            sense = senses.get(start) if senses.get(start) == senses.get(end - 1) else None
            token = _Token(start, end, title.excerpt(start, end), sense)
        yield token
        start = token.end


def _end_of_syllables(title: Title, start: int, phrases: Mapping[int, object]) -> int | None:
    """Without spaces, a word ends where a known one starts or ends."""
    if not _SYLLABLE.match(title.pieces[start]):
        return None
    end = start + 1
    while _SYLLABLE.match(title.piece(end)) and " " not in title.gaps[end] and phrases.get(end) == phrases.get(start):
        end += 1
    return end


def _end_of_code(title: Title, start: int, sizes: Iterable[int]) -> int:
    """A code such as "wh-1000xm5" stays whole; "noise-cancelling", "iphone15pro" and "8gb/256gb" come apart."""
    end = start + 1
    while title.piece(end) and title.gaps[end] in _WITHIN_CODE and not _SYLLABLE.match(title.pieces[end]):
        if title.gaps[end] == "/" and end in sizes:
            break
        end += 1
    first, *rest = title.pieces[start:end]
    if not rest or not has_digit("".join([first, *rest])):
        return start + 1
    is_name = first.isalpha() and len(first) >= LONG_WORD and len(rest) <= 2 and len(rest[0]) < LONG_CODE
    is_named_variant = len(rest) == 1 and first.isdigit() and (rest[0] in LEXICON.variants or len(rest[0]) >= LONG_WORD)
    return start + 1 if is_name or is_named_variant else end


def _type(title: Title, token: _Token, key: str) -> TermType:
    role = token.sense.role if token.sense else None
    if token.quantity:
        return TermType.SIZE
    if key == "0" or (key == "v" and title.piece(token.end)[:1].isdigit()):
        return TermType.FILLER
    if has_digit(key):
        if {title.piece(token.start - 1), title.pieces[token.start]} & LEXICON.standards or _PICTURE_FORMAT.fullmatch(
            key
        ):
            return TermType.STANDARD
        return TermType.PART_NUMBER if len(key) >= LONG_CODE and not NUMBER.fullmatch(key) else TermType.MODEL
    if role in _LINKS:
        return TermType.FILLER
    if title.is_denied(token.start, token.end, reach=DENIED_WORDS):
        return TermType.DENIED
    is_in_set_phrase = any(mark.start <= token.start < mark.end > mark.start + 1 for mark in title.marks)
    if role in (Role.SET_ASIDE, Role.CONDITION) or (token.start and key in LEXICON.variants and not is_in_set_phrase):
        return TermType.VARIANT
    return TermType.TRAIT if role in TRAITS and not _nouns(title, token) else TermType.WORD


def _alternatives(keys: list[str], groups: Iterable[Iterable[str]]) -> list[set[str]]:
    """For each word of the query, the phrases that can stand for it or for a phrase that it is part of."""
    stems = list(map(singular, keys))
    found: list[set[str]] = [set() for _ in keys]
    for group in groups:
        phrases = list(map(fold, group))
        for phrase in phrases:
            words = [singular(squeeze(word)) for word in re.split("[- ]", phrase)]
            for start in range(len(stems)):
                if stems[start : start + len(words)] == words:
                    for alternatives in found[start : start + len(words)]:
                        alternatives.update(singular(squeeze(other)) for other in phrases if other != phrase)
    return found
