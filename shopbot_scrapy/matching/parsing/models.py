"""The model names and part numbers in a title."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from shopbot_scrapy.matching.lexicon import LEXICON
from shopbot_scrapy.matching.parsing.nouns import Noun
from shopbot_scrapy.matching.parsing.quantities import mentions
from shopbot_scrapy.matching.parsing.wording import Mark, Wording
from shopbot_scrapy.matching.text import squeeze

SHORTEST_CODE = 4
LONG_CODE = 5  # characters; a code of this length is a part number
YEAR = re.compile(r"(?:19|20)\d\d")

_NOT_A_CODE = re.compile(r"(?:19|20)\d\d|v?\d+\.\d+|[\d.,]+(?:x[\d.,]+)+[a-z]{0,2}")  # a year, a version, dimensions
_CHUNK_WITH_DIGIT = re.compile(r"(?<!\S)(?=\S*\d)\S{4,}")
_BEFORE_A_NUMBER = frozenset({"v", "mark", "mk", "version"})
_AFTER_A_SERIES = _BEFORE_A_NUMBER | LEXICON.variants


class Model(NamedTuple):
    """A series, and what tells this member of it from the others: "S24 Ultra" is ("s", "24", {"ultra"})."""

    series: str
    number: str
    variants: frozenset[str]
    start: int
    end: int


def find_codes(wording: Wording) -> list[str]:
    """What may be a part number, without its punctuation: "wh1000xm5"."""
    return list(filter(None, map(_code, _CHUNK_WITH_DIGIT.findall(wording.text))))


def _code(chunk: str) -> str | None:
    code = squeeze(chunk).replace(".", "")
    is_measure = _NOT_A_CODE.fullmatch(chunk.strip("(),.")) or (code[:1].isdigit() and mentions(chunk))
    return code if len(code) >= SHORTEST_CODE and not is_measure else None


def find_models(wording: Wording, nouns: Sequence[Noun]) -> list[Model]:
    """Each word that a number or a variant's name follows. Years belong to a series of their own."""
    numerals = {start: sense.name for start, _, sense in wording.marks if sense.name.isdecimal()}
    phrases: list[Mark | Noun] = [*wording.marks, *nouns]
    in_phrases = {each.start for each in phrases if each.end > each.start + 1}  # "ultra wide", "mini PC"
    models, end = [], 0
    for at, piece in enumerate(wording.pieces):
        if not (piece[0].isdigit() or piece in _AFTER_A_SERIES or at in numerals) or at in wording.sized:
            continue
        if piece in ("4", "8") and wording.piece(at + 1) == "k" and not wording.is_glued(at):  # a format of pictures
            continue
        if YEAR.fullmatch(piece) and not wording.is_glued(at):
            models.append(Model("year", piece, frozenset(), at, at + 1))
        elif at > end and _may_be_series(wording, at - 1):
            model = _model_at(wording, at - 1, numerals, in_phrases)
            models += [model] if model.number or model.variants else []
            end = model.end
    return models


def _may_be_series(wording: Wording, at: int) -> bool:
    word = wording.pieces[at]
    is_small_word = (word in LEXICON.stop or word == "x") and not wording.is_glued(at + 1)
    return not (word[0].isdigit() or at in wording.sized or is_small_word)


def _model_at(wording: Wording, start: int, numerals: dict[int, str], in_phrases: set[int]) -> Model:
    number, variants, end = "", set(), start + 1
    while wording.piece(end) and end not in wording.sized and wording.gaps[end] in ("", " ", "-", " ("):
        piece = numerals.get(end, wording.pieces[end])
        is_variant = piece in LEXICON.variants and end not in in_phrases and wording.gaps[end + 1] != "-"
        is_suffix = len(piece) == 1 and wording.is_glued(end) and not wording.is_glued(end + 1)  # "Pixel 8a"
        if piece[0].isdigit() and not (number or YEAR.fullmatch(piece) or _is_factor(wording, end)):
            number = piece.rstrip("0").rstrip(".") if "." in piece else piece
        elif is_variant or end in numerals or (number and is_suffix):
            variants.add(piece)
        elif piece not in _BEFORE_A_NUMBER:
            break
        end += 1
    series = wording.pieces[start]
    return Model(
        series, number, frozenset(variants & {"plus"} if series in LEXICON.standards else variants), start, end
    )


def _is_factor(wording: Wording, at: int) -> bool:
    """As in "6 x 400 g" and "10 %"."""
    return (wording.piece(at + 1) == "x" and at + 2 in wording.sized) or wording.gaps[at + 1].lstrip().startswith("%")
