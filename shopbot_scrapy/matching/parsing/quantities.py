"""Sizes and counts in a title, comparable across units: 2 TB is 2000GB."""

import math
import re
from collections.abc import Iterable, Mapping
from functools import cache
from typing import NamedTuple

from shopbot_scrapy.matching.lexicon import LEXICON, grouped
from shopbot_scrapy.matching.text import SYLLABIC, any_of, words_of
from shopbot_scrapy.vocabulary import words

ROUNDING = 0.012  # 55" is sold as 139 cm and as 140 cm
BINARY_THOUSAND = 1024


class Quantity(NamedTuple):
    dimension: str
    amount: float

    def equals(self, other: "Quantity") -> bool:
        return self.dimension == other.dimension and math.isclose(self.amount, other.amount, rel_tol=ROUNDING)


class Mention(NamedTuple):
    quantity: Quantity
    match: re.Match[str]


UNITS = {unit: Quantity(name, size) for name, units in LEXICON.units.items() for unit, size in units.items()}
_MEASURE_SOURCE = rf"""
    (?P<number> \d (?<![^\Wx{SYLLABIC}]\d) (?<!\d[.,]\d) \d* (?:[.,]\d+)? )  # no code's tail, though "2x8gb" will do
    [ ]?-?[ ]? (?!pack[ ]\d+[ ][a-z]{{4}})                                   # nor does "1900 pack 10 cans" count 1900
    (?!in[- ]?\d(?!\d)|in-[a-z]|(?:(?<!\d)to[ ]|to-?)\d+\b(?![ ]?[a-z]o\b)) # "2 in 1" has no inches
    (?P<unit> %s ) s?
    (?! [^\W{SYLLABIC}] | /s\b )                                            # "550 MB/s" is no capacity
    """


def _pattern_for(units: Iterable[str]) -> re.Pattern[str]:
    return re.compile(_MEASURE_SOURCE % any_of(units), re.VERBOSE)


_MEASURE = _pattern_for(UNITS)
_PACK_OF = re.compile(
    r"\b(?:(?:pack|box|set|case|lot|paquete|confezione) (?:of|de|da) |(?<=[lgt] )pack )(?P<number>\d{1,5})\b(?![.,]\d)"
)
_UNIT_FIRST = re.compile(r"(?<!\w)(?P<unit>kg|gr|lt|ml|cl)\.? ?(?P<number>\d+(?:[.,]\d+)?)$")  # as Italians write it
_IN_WORDS = {
    "half dozen": 6,
    "media docena": 6,
    "dozen": 12,
    "docena": 12,
    "douzaine": 12,
    "twin pack": 2,
    "doppelpack": 2,
}
_COUNT_IN_WORDS = re.compile(rf"\b(?:{'|'.join(_IN_WORDS)})\b")
_FRACTION = re.compile(r"(?<![\d/])([13])/$")
_KIT_OF = re.compile(r"(?<![\w.,])(\d)(?:x| x )$")  # "2x8GB" is sold as 16 GB, but a "Ventus 2X 8GB" has two fans
_GROUPED = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


def mentions(folded: str) -> list[Mention]:
    """Every quantity in a folded text."""
    found = [Mention(_measure(match), match) for match in _MEASURE.finditer(folded) if not _is_preposition(match)]
    if (pack := _PACK_OF.search(folded)) and not _MEASURE.match(folded, pack.start("number")):
        found.append(Mention(Quantity("count", float(pack["number"])), pack))
    if named := _COUNT_IN_WORDS.search(folded):
        found.append(Mention(Quantity("count", float(_IN_WORDS[named[0]])), named))
    if folded[-1:].isdigit() and (last := _UNIT_FIRST.search(folded)):
        found = [*(each for each in found if each.match.end() <= last.start()), Mention(_measure(last), last)]
    return found


def every_mention(folded: str) -> list[Mention]:
    """In the further units too, such as dB and hours, and without counts. In the order of the text."""
    units, pattern = _every_unit()
    found = (Mention(_measure(match, units), match) for match in pattern.finditer(folded) if not _is_preposition(match))
    return [one for one in found if one.quantity.dimension not in ("count", "seats", "doses")]


@cache
def _every_unit() -> tuple[dict[str, Quantity], re.Pattern[str]]:
    further = {unit: Quantity(name, size) for name, own in LEXICON.further_units.items() for unit, size in own.items()}
    units = UNITS | further
    units |= {word: units[unit] for unit, own in grouped(words("specs.units")).items() for word in own}
    return units, _pattern_for(units)


def plain_number(digits: str) -> float:
    """Three digits after a mark are thousands."""
    return float(re.sub("[.,]", "", digits) if _GROUPED.fullmatch(digits) else digits.replace(",", "."))


def _is_preposition(match: re.Match[str]) -> bool:
    """The "to" of "USB 3 to HDMI"."""
    text = match.string
    is_between_words = match[0].endswith((" to", "-to")) and text[match.end() + 1 :][:1].isalnum()
    return is_between_words and LEXICON.drives.isdisjoint(words_of(text))


def _measure(match: re.Match[str], units: Mapping[str, Quantity] = UNITS) -> Quantity:
    digits, unit = match["number"], units[match["unit"]]
    number = plain_number(digits) if unit.amount < 1000 else float(digits.replace(",", "."))  # 1.500 g, but 1.136 l
    if digits in ("2", "4") and (part := _FRACTION.search(match.string, 0, match.start())):
        number = int(part[1]) / number
    if unit.dimension == "data":
        if kit := _KIT_OF.search(match.string, 0, match.start()):
            number *= int(kit[1])
        if number % BINARY_THOUSAND == 0:
            number = number / BINARY_THOUSAND * 1000
    return Quantity(unit.dimension, number * unit.amount)
