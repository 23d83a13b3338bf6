"""Cuts a query into terms, each of which knows the ways in which a title may spell it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from shopbot_scrapy.domains.description import Domain
from shopbot_scrapy.matching.lexicon import LEXICON
from shopbot_scrapy.matching.quantities import Quantity, mentions
from shopbot_scrapy.matching.text import UNSPACED, fold, singular, words_of

PART_NUMBER_LENGTH = 5
LONG_WORD = 5  # from this length on, a word may be inflected or end a compound and still be itself

# These come after a pattern's first character has matched, or stand alone, so they are kept short.
_ALPHABETS = "a-zα-ωа-я"
_WORD_START, _WORD_END = f"(?<![{_ALPHABETS}])", f"(?![{_ALPHABETS}])"
_NUMBER_START, _NUMBER_END = r"(?<!\d)(?<!\d[.,])", r"(?![.,]?\d)"
_GAP = r"[-/. ]{0,3}"
_SMALL_MEASURE = r"(?![- ]?(?:[gtm]b|w|mp|pack|pk|users?|%)(?![a-z]))"
_CHUNK = re.compile(rf"[{UNSPACED}]+|[^\W_{UNSPACED}]+(?:[-/.,][^\W_{UNSPACED}]+)*")
_NAME_AND_NUMBER = re.compile(r"([a-z]{5,})-?(\d{1,4})([a-z]{3,})?")
_NUMBER = re.compile(r"v?(\d+(?:[.,]\d+)?)")
_RUN = re.compile(r"\d+|[^\W\d_]+")
_YEAR = re.compile(r"(?:19|20)\d\d")


class Kind(Enum):
    WORD = auto()
    FILLER = auto()
    TRAIT = auto()  # a colour, a platform: titles often leave it out, but must not name another
    VARIANT = auto()  # "ultra", "upgrade": without it, the product is another one
    MODEL = auto()
    SIZE = auto()


WEIGHTS = {Kind.WORD: 1, Kind.FILLER: 0.15, Kind.TRAIT: 0.5, Kind.VARIANT: 1, Kind.MODEL: 1.5, Kind.SIZE: 1}
_VARIANTS = LEXICON.variants | {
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
    """The terms of a query, in order. Stop words are dropped unless there is nothing else."""
    tokens = list(_tokens(fold(re.sub(r"\s\+\s*$", "+", text))))
    texts = [token.text for token in tokens]
    synonyms = _alternatives(texts, (*LEXICON.synonyms, *domain.synonyms, *(e.values() for e in domain.glossary)))
    related = _alternatives(texts, domain.related)
    padded = ["", *texts, ""]
    terms = [
        _term(token, padded[index], padded[index + 2], synonyms[index], related[index])
        for index, token in enumerate(tokens)
    ]
    return tuple([term for term in terms if term.text not in LEXICON.stop] or terms)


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
            yield from map(_Token, [chunk] if _has_digit(chunk) else words_of(chunk))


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
    text, kind = token.text, _kind(token, before)
    if token.quantity:
        spelling = _size_spelling(text)
    elif number := _NUMBER.fullmatch(text) if len(text) < PART_NUMBER_LENGTH or "." in text else None:
        spelling = _number_spelling(text, number[1], before, after)
    elif _has_digit(text):
        spelling = _code_spelling(text, before, after)
    else:
        spelling = _word_spelling(text, before, after, synonyms)
    exact = "|".join([spelling.exact, *map(_phrase_pattern, sorted(synonyms))])
    loose = "|".join(filter(None, [spelling.loose, *map(_phrase_pattern, sorted(related))]))
    return Term(
        text=text,
        kind=kind,
        weight=WEIGHTS[kind],
        exact=re.compile(exact),
        loose=re.compile(loose) if loose else None,
        rival=re.compile(spelling.rival) if spelling.rival else None,
        aspect="size" if token.quantity else _FAMILIES.get(text, "model"),
        quantity=token.quantity,
        is_part_number=kind is Kind.MODEL and len(text) >= PART_NUMBER_LENGTH and not re.fullmatch(r"\d+\.\d", text),
    )


def _kind(token: _Token, before: str) -> Kind:
    text = token.text
    if token.quantity:
        return Kind.SIZE
    if _has_digit(text):
        is_standard = {before, _RUN.findall(text)[0]} & LEXICON.standards or re.fullmatch(r"\d[kd]|\d+0p", text)
        return Kind.SIZE if is_standard else Kind.MODEL
    if text in _VARIANTS or text == "professional":
        return Kind.VARIANT
    if text in _FAMILIES:
        return Kind.TRAIT
    return Kind.FILLER if text in LEXICON.filler else Kind.WORD


class _Spelling(NamedTuple):
    exact: str
    loose: str = ""
    rival: str = ""


def _word_spelling(word: str, before: str, after: str, synonyms: set[str]) -> _Spelling:
    if re.match(f"[{UNSPACED}]", word):
        return _Spelling(" ?".join(word))
    body = _inflected(word)
    exact = _edge(_WORD_START, "(?<={})", before) + body + _edge(_WORD_END, "(?={})", after)
    others = LEXICON.families[_FAMILIES[word]] - synonyms - {word} if word in _FAMILIES else ()
    return _Spelling(
        exact,
        loose=body + _WORD_END if len(word) >= LONG_WORD else "",
        rival=rf"\b(?:{'|'.join(sorted(others))})\b" if others else "",
    )


def _number_spelling(text: str, number: str, before: str, after: str) -> _Spelling:
    """8 is also "v8" and "8.0", but neither 8.5, 18 nor "8 GB"; 2007 is also "07"."""
    number = re.sub(r"\.0$", "", number)
    body = re.sub("[.,]", "[.,]", number) + r"(?:\.0)?" + _NUMBER_END
    end = _edge(_WORD_END, "(?={})", after)
    if _YEAR.fullmatch(number):
        exact = rf"{_NUMBER_START}{body}{end}|(?<![\w.,/-]){number[2:]}(?![\w.,/-])" if number[2] == "0" else ""
        return _Spelling(exact or _NUMBER_START + body + end, _NUMBER_START + body, rf"\b(?!{number}){_YEAR.pattern}\b")
    is_small = float(number.replace(",", ".")) < 100
    start = _edge(rf"{_WORD_START}|(?<=\bv)", "(?<={})", before) if is_small else ""
    lead = "v" if text.startswith("v") else rf"{before}[- ]?v?" if before.isalpha() else ""
    digits = rf"\d{{1,{len(number) + 1}}}(?:\.\d)?" if is_small else rf"\d{{{len(number)}}}"
    return _Spelling(
        _NUMBER_START + start + body + end + (_SMALL_MEASURE if is_small else ""),
        loose=_NUMBER_START + body,
        rival=rf"\b{lead}(?!{body}){digits}{_NUMBER_END}{_SMALL_MEASURE}" if lead else "",
    )


def _code_spelling(code: str, before: str, after: str) -> _Spelling:
    """ "WH-1000XM5" in any spacing. The start of a longer code is a lesser match, and other digits are a rival."""
    runs = _RUN.findall(code)
    characters = "".join(runs)
    is_long = len(characters) >= PART_NUMBER_LENGTH
    body = _GAP.join(characters if is_long else runs)
    start = r"(?<!\d)" if code[0].isdigit() else _edge(_WORD_START, "(?<={})", before)
    whole_number = r"(?!\d)" if code[-1].isdigit() else ""
    shape = _GAP.join(rf"\d{{1,{len(run) + 1}}}" if run.isdigit() else run for run in runs)
    return _Spelling(
        start + body + whole_number + _edge(_WORD_END, "(?={})", after),
        loose=body if len(characters) > PART_NUMBER_LENGTH else start + body + whole_number,
        rival=rf"{start}(?!{body}){shape}" if len(runs) > 1 else "",
    )


def _size_spelling(text: str) -> _Spelling:
    """As typed; other units are compared by amount. The bare number, as in "QE55Q60" for 55", is a lesser match."""
    number = re.findall(r"\d+(?:[.,]\d+)?", text)[0]
    typed = "[- ]?".join(map(re.escape, re.findall(r"[\d.,]+|[^\d\s-]+", text)))
    return _Spelling(_NUMBER_START + typed + _WORD_END, loose=_NUMBER_START + re.escape(number) + _NUMBER_END)


def _phrase_pattern(phrase: str) -> str:
    words = words_of(phrase)
    if len(phrase) < LONG_WORD or _has_digit(phrase):
        return rf"(?<![\w.]){'[- ]?'.join(words)}s?(?!\w|[.,]\d)"
    return _WORD_START + "[- ]?".join(map(_inflected, words)) + _WORD_END


def _inflected(word: str) -> str:
    """The word in the singular or plural, whole or split in two ("boom box")."""
    stem = singular(word)
    if len(stem) < 3:
        return stem
    endings = {"y": "(?:ys?|ies?)", "f": "(?:fs?|ves)"}
    ending = endings.get(stem[-1], stem[-1] + ("(?:e?[sn]|e|in)?" if len(stem) >= LONG_WORD else "(?:e?s)?"))
    return "[- ]?".join([*stem[:-1], ending])


def _edge(boundary: str, touching: str, neighbour: str) -> str:
    """A word's edge, which a title may also glue to the query's next word ("boombox", "4070ti")."""
    return f"(?:{boundary}|{touching.format(re.escape(neighbour))})" if neighbour else f"(?:{boundary})"


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))
