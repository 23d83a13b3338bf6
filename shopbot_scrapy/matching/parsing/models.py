"""The model names and part numbers in a title."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from shopbot_scrapy.matching.lexicon import LEXICON
from shopbot_scrapy.matching.parsing.nouns import Noun
from shopbot_scrapy.matching.parsing.quantities import mentions
from shopbot_scrapy.matching.parsing.wording import Wording
from shopbot_scrapy.matching.text import squeeze

SHORTEST_CODE = 4
LONG_CODE = 5  # characters; a code of this length is a part number
YEAR = re.compile(r"(?:19|20)\d\d")

_NOT_A_CODE = re.compile(r"(?:19|20)\d\d|v?\d+\.\d+|[\d.,]+(?:x[\d.,]+)+[a-z]{0,2}")  # a year, a version, dimensions
_CHUNK_WITH_DIGIT = re.compile(r"(?<!\S)(?=\S*\d)\S{4,}")
_BEFORE_A_NUMBER = frozenset({"v", "mark", "mk", "version"})


class Model(NamedTuple):
    """A series, and what tells this member of it from the others: "S24 Ultra" is ("s", "24", {"ultra"})."""

    series: str
    number: str
    variants: frozenset[str]
    start: int
    end: int


def find_codes(wording: Wording) -> list[str]:
    """What may be a part number, without its punctuation: "wh1000xm5"."""
    chunks = (chunk.strip("(),.") for chunk in _CHUNK_WITH_DIGIT.findall(wording.text))
    codes = (
        chunk for chunk in chunks if not (_NOT_A_CODE.fullmatch(chunk) or (chunk[:1].isdigit() and mentions(chunk)))
    )
    return [code for code in (squeeze(code).replace(".", "") for code in codes) if len(code) >= SHORTEST_CODE]


def find_models(wording: Wording, nouns: Sequence[Noun]) -> list[Model]:
    """Each word that a number or a variant's name follows. Years belong to a series of their own."""
    pieces, models = wording.pieces, []
    numerals = {mark.start: mark.sense.name for mark in wording.marks if mark.sense.name.isdecimal()}
    in_phrases = {mark.start for mark in wording.marks if mark.end > mark.start + 1} - numerals.keys()
    in_phrases |= {noun.start for noun in nouns if noun.end > noun.start + 1}
    end = 0
    for start, series in enumerate(pieces):
        if YEAR.fullmatch(series) and start not in wording.sized and not wording.is_glued(start):
            models.append(Model("year", series, frozenset(), start, start + 1))
        if start < end or start in wording.sized or series[0].isdigit():
            continue
        number, variants, end = "", set(), start + 1
        while end < len(pieces) and end not in wording.sized and wording.gaps[end] in ("", " ", "-", " ("):
            piece = numerals.get(end, pieces[end])
            if piece[0].isdigit() and not number and not YEAR.fullmatch(piece):
                if (
                    wording.piece(end + 1) == "x"
                    and end + 2 in wording.sized
                    or wording.gaps[end + 1].lstrip().startswith("%")
                ):
                    break
                number = piece.rstrip("0").rstrip(".") if "." in piece else piece
            elif (
                end in numerals
                or (piece in LEXICON.variants and end not in in_phrases and wording.gaps[end + 1] != "-")
                or (number and _is_suffix(wording, end))
            ):
                variants.add(piece)
            elif piece not in _BEFORE_A_NUMBER:
                break
            end += 1
        if (number or variants) and (wording.is_glued(start + 1) or series not in (*LEXICON.stop, "x")):
            models.append(Model(series, number, frozenset(() if series in LEXICON.standards else variants), start, end))
    return models


def _is_suffix(wording: Wording, at: int) -> bool:
    """The "a" of "Pixel 8a"."""
    return wording.is_glued(at) and len(wording.pieces[at]) == 1 and not wording.is_glued(at + 1)
