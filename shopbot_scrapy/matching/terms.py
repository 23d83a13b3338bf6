"""Cuts a query into terms, each of which knows the ways in which a title may spell it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from shopbot_scrapy.domains.description import Domain
from shopbot_scrapy.matching.lexicon import LEXICON
from shopbot_scrapy.matching.quantities import Quantity, mentions
from shopbot_scrapy.matching.spellings import (
    LONG_CODE,
    NUMBER,
    RUN,
    Spelling,
    code_spelling,
    number_spelling,
    phrase_pattern,
    size_spelling,
    word_spelling,
)
from shopbot_scrapy.matching.text import UNSPACED, any_phrase, fold, has_digit, singular, words_of

_CHUNK = re.compile(rf"[{UNSPACED}]+|[^\W_{UNSPACED}]+(?:[-/.,][^\W_{UNSPACED}]+)*")
_NAME_AND_NUMBER = re.compile(r"([a-z]{5,})-?(\d{1,4})([a-z]{3,})?")
_PICTURE_FORMAT = re.compile(r"\d[kd]|\d+0p")


class Kind(Enum):
    WORD = auto()
    FILLER = auto()
    TRAIT = auto()  # a colour, a platform: titles often leave it out, but must not name another
    VARIANT = auto()  # "ultra", "upgrade": without it, the product is another one
    MODEL = auto()
    STANDARD = auto()  # "USB 3.0", "4K": a number that many products share
    SIZE = auto()


WEIGHTS = {Kind.FILLER: 0.15, Kind.TRAIT: 0.5, Kind.MODEL: 1.5}  # the other kinds weigh 1
_SIGNATURES = {
    phrase for table in (LEXICON.set_aside, LEXICON.conditions) for phrases in table.values() for phrase in phrases
}
_FAMILIES = {word: name for name, words in LEXICON.families.items() for word in words}


@dataclass(frozen=True, slots=True)
class Term:
    text: str
    kind: Kind
    weight: float
    exact: re.Pattern[str]
    """The term in any spacing, number or language, or a synonym."""
    loose: re.Pattern[str] | None
    """A lesser match: part of a longer code or compound, or a related phrase."""
    rival: re.Pattern[str] | None
    """What a title would say in its place if it sold another model, colour or edition."""
    aspect: str
    """What a rival differs in."""
    quantity: Quantity | None
    is_part_number: bool


class _Token(NamedTuple):
    text: str
    quantity: Quantity | None = None


def terms_of(text: str, domain: Domain) -> tuple[Term, ...]:
    """The terms of a query, in order and each once. Stop words are dropped unless there is nothing else."""
    tokens = list(_tokens(fold(re.sub(r"(?<=\d) \+$", "+", text))))
    texts = [token.text for token in tokens]
    synonyms = _alternatives(texts, (*LEXICON.synonyms, *domain.synonyms, *(e.values() for e in domain.glossary)))
    related = _alternatives(texts, domain.related)
    padded = ["", *texts, ""]
    terms = [
        _term(token, padded[index], padded[index + 2], synonyms[index], related[index])
        for index, token in enumerate(tokens)
    ]
    firsts = [term for index, term in enumerate(terms) if term.text not in texts[:index]]
    return tuple([term for term in firsts if term.text not in LEXICON.stop] or firsts)


def _tokens(folded: str) -> Iterator[_Token]:
    position = 0
    for quantity, match in sorted(mentions(folded), key=lambda mention: mention.match.start()):
        ends_a_code = re.search(r"\w-$", folded[: match.start()])
        if match.start() >= position and not ends_a_code:
            yield from _plain_tokens(folded[position : match.start()])
            yield _Token(match[0], quantity)
            position = match.end()
    yield from _plain_tokens(folded[position:])


def _plain_tokens(folded: str) -> Iterator[_Token]:
    """A code such as "wh-1000xm5" stays whole; "noise-cancelling" and "iphone15pro" come apart."""
    for chunk in _CHUNK.findall(folded):
        if glued := _NAME_AND_NUMBER.fullmatch(chunk):
            yield from map(_Token, filter(None, glued.groups()))
        else:
            yield from map(_Token, [chunk] if has_digit(chunk) else words_of(chunk))


def _alternatives(texts: list[str], groups: Iterable[Iterable[str]]) -> list[set[str]]:
    """For each word of the query, the phrases that can stand for it or for a phrase that it is part of."""
    stems = [singular(text) for text in texts]
    found: list[set[str]] = [set() for _ in texts]
    for group in groups:
        phrases = {fold(phrase) for phrase in group}
        for phrase in phrases:
            words = [singular(word) for word in words_of(phrase)]
            for start in range(len(stems)):
                if stems[start : start + len(words)] == words:
                    for alternatives in found[start : start + len(words)]:
                        alternatives |= phrases - {phrase}
    return found


def _term(token: _Token, before: str, after: str, synonyms: set[str], related: set[str]) -> Term:
    text, kind = token.text, _kind(token, before, after)
    exact, loose, rival = _spelling(token, before, after)
    exact = "|".join([exact, *map(phrase_pattern, sorted(synonyms))])
    loose = "|".join(filter(None, [loose, *map(phrase_pattern, sorted(related))]))
    if family := _FAMILIES.get(text):
        rival = any_phrase(LEXICON.families[family] - synonyms - {text})
    return Term(
        text=text,
        kind=kind,
        weight=WEIGHTS.get(kind, 1),
        exact=re.compile(exact),
        loose=re.compile(loose) if loose else None,
        rival=re.compile(rival) if rival else None,
        aspect="size" if token.quantity else family or "model",
        quantity=token.quantity,
        is_part_number=kind is Kind.MODEL and len(text) >= LONG_CODE and not NUMBER.fullmatch(text),
    )


def _spelling(token: _Token, before: str, after: str) -> Spelling:
    if token.quantity:
        return size_spelling(token.text)
    spell = (
        number_spelling if NUMBER.fullmatch(token.text) else code_spelling if has_digit(token.text) else word_spelling
    )
    return spell(token.text, before, after)


def _kind(token: _Token, before: str, after: str) -> Kind:
    text = token.text
    if token.quantity:
        return Kind.SIZE
    if has_digit(text):
        is_standard = {before, RUN.findall(text)[0]} & LEXICON.standards or _PICTURE_FORMAT.fullmatch(text)
        return Kind.STANDARD if is_standard else Kind.MODEL
    if {f"{before} {text}", f"{text} {after}"}.intersection(LEXICON.packaging):
        return Kind.FILLER
    if text in _SIGNATURES or (before and text in LEXICON.variants):
        return Kind.VARIANT
    if text in _FAMILIES:
        return Kind.TRAIT
    return Kind.FILLER if text in LEXICON.filler else Kind.WORD
