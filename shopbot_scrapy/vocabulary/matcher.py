"""Looks for any of many phrases in a text, in time that hardly grows with their number.

A phrase matches whole words, whatever their case and the punctuation between them; in a script without spaces it
matches anywhere. One of five letters or more also matches without its accents, as it is spelled in an address.

    *     any letters, at the start or end of a word: "recommend*"; on its own, any word
    {n}   a number: "any {n} for"
    ...   up to four words, or none: "back ... soon"
    ^     the start of the text: "^search"
    $     its end: "^more$"
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import islice
from typing import NamedTuple

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # Thai, kana, Han, Hangul
_LETTER = rf"[^\W\d_\u0900-\u097f{_UNSPACED}]"
_WORD = rf"{_LETTER}+|[\u0900-\u0963]+"  # Devanagari's vowel signs are no letters to `re`
_OTHER = rf"\d+(?:[.,]\d+)*|[/+%&#×~〜～{_UNSPACED}]"
_TOKEN = re.compile(f"{_WORD}|{_OTHER}")
_ASCII_TOKEN = re.compile(r"[a-z]+|\d+(?:[.,]\d+)*|[/+%&#~]")
_PHRASE_TOKEN = re.compile(rf"\{{n\}}|\.\.\.|[$^]|\*?(?:{_WORD})\*?|\*|{_OTHER}")
_WILDCARDS = {"*": r"\S+ ", "{n}": r"\d\S* ", "...": r"(?:\S+ ){0,4}?", "^": r"(?<=^ )", "$": "$"}
_ACCENT = re.compile("[\u0300-\u036f]")
_STRUCK_LETTERS = str.maketrans("łøđ", "lod")
_SHORTEST_UNACCENTED = 5


class _Phrase(NamedTuple):
    tokens: tuple[str, ...]
    label: str
    rank: int


_Entry = tuple[str, _Phrase]


class Phrases:
    """Phrases, each with a label. A method gives the label of the longest that it finds; of equals, the first given.

    >>> stock = Phrases([("in stock", "yes"), ("not ... in stock", "no"), ("épuisé*", "no")])
    >>> stock.search("Not yet in stock!"), stock.fullmatch("EPUISEE"), stock.search("Stockholm")
    ('no', 'no', None)
    """

    def __init__(self, labelled: Iterable[tuple[str, str]]) -> None:
        self._labelled = labelled

    def search(self, text: str) -> str | None:
        """Anywhere in the text."""
        return _label(self._found(text, "", ""))

    def match(self, text: str) -> str | None:
        """At its start."""
        return _label(self._found(text, "^", ""))

    def match_end(self, text: str) -> str | None:
        return _label(self._found(text, "", "$"))

    def fullmatch(self, text: str) -> str | None:
        return _label(self._found(text, "^", "$"))

    def findall(self, text: str) -> dict[str, str]:
        """Each stretch of words that is a phrase, with its label."""
        return {found.strip(): phrase.label for found, phrase in self._found(text, "", "")}

    def rest_after(self, text: str) -> str | None:
        """What follows the phrase that the text starts with; None if it starts with none."""
        length = max((len(found.split()) for found, _ in self._found(text, "^", "")), default=0)
        last = next(islice(_TOKEN.finditer(text), length - 1, None), None) if length else None
        return text[last.end() :] if last else None

    def _found(self, text: str, start: str, end: str) -> Iterator[tuple[str, _Phrase]]:
        tokens = _ASCII_TOKEN.findall(text.lower()) if text.isascii() else _TOKEN.findall(_folded(text))
        by_word, by_stem = self._index
        entries = [entry for word in by_word.keys() & tokens for entry in by_word[word]] + by_stem
        line = f" {' '.join(tokens)} " if entries else ""
        for needle, phrase in entries:
            if needle in line and (found := _pattern(phrase.tokens, start, end).search(line)):
                yield found[0], phrase

    @cached_property
    def _index(self) -> tuple[dict[str, list[_Entry]], list[_Entry]]:
        """Phrases by their longest whole word, and those that have none; each with text that any match must hold."""
        by_word: dict[str, list[_Entry]] = defaultdict(list)
        by_stem: list[_Entry] = []
        for rank, (written, label) in enumerate(self._labelled):
            for spelling in _spellings(written):
                phrase = _Phrase(tuple(_PHRASE_TOKEN.findall(spelling)), label, rank)
                literal = [token for token in phrase.tokens if token not in _WILDCARDS]
                whole = [token for token in literal if "*" not in token]
                if len(whole) == len(phrase.tokens):
                    needle = f" {' '.join(whole)} "
                else:
                    needle = f" {max(literal, key=len)} ".removeprefix(" *").removesuffix("* ")
                (by_word[max(whole, key=len)] if whole else by_stem).append((needle, phrase))
        return by_word, by_stem


def _label(found: Iterable[tuple[str, _Phrase]]) -> str | None:
    ranked = [(-len(text), phrase.rank, phrase.label) for text, phrase in found]
    return min(ranked)[2] if ranked else None


def _folded(text: str) -> str:
    """Turkish capitals do not tell which i they are."""
    return text.casefold().replace("i\u0307", "i").replace("ı", "i")


def _spellings(phrase: str) -> set[str]:
    if phrase.isascii():
        return {phrase.lower()}
    folded = _folded(phrase)
    if len(folded.strip("*^")) < _SHORTEST_UNACCENTED:
        return {folded}
    unaccented = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", folded)))
    return {folded, unaccented.translate(_STRUCK_LETTERS)}


@cache
def _pattern(tokens: tuple[str, ...], start: str, end: str) -> re.Pattern[str]:
    """Compiled only once a text holds the phrase's words, which most phrases never see."""
    body = "".join(_WILDCARDS.get(token) or re.escape(token).replace(r"\*", r"\S*") + " " for token in tokens)
    return re.compile(f"{start} {body}{end}")
