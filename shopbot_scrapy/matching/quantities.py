"""Sizes and counts in a title, comparable across units: 2 TB is 2000GB."""

import math
import re
from typing import NamedTuple

from shopbot_scrapy.matching.lexicon import LEXICON
from shopbot_scrapy.matching.text import SYLLABIC, words_of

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
_MEASURE = re.compile(
    rf"""
    (?P<number> \d (?<![^\Wx{SYLLABIC}]\d) (?<!\d[.,]\d) \d* (?:[.,]\d+)? )  # no code's tail, though "2x8gb" will do
    [ ]?-?[ ]? (?!in[- ]?\d|to[- ]?\d+\b(?![ ]?[a-z]o\b))                   # "2 in 1" has no inches
    (?P<unit> {"|".join(map(re.escape, sorted(UNITS, key=len, reverse=True)))} ) s?
    (?! [^\W{SYLLABIC}] | /s\b )                                            # "550 MB/s" is no capacity
    """,
    re.VERBOSE,
)
_PACK_OF = re.compile(r"\b(?:pack|box|set|case|lot|paquete) (?:of|de) (?P<number>\d{1,5})\b")
_MULTIPACK = re.compile(r"\b(\d{1,3}) ?x ?\d[\d.,]* ?(?:[mc]?l|k?g|oz)\b")
_KIT_OF = re.compile(r"(?<![\w.,])(\d)(?:x| x )$")  # "2x8GB" is sold as 16 GB, but a "Ventus 2X 8GB" has two fans
_GROUPED = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


def mentions(folded: str) -> list[Mention]:
    """Every quantity in a folded text."""
    found = [Mention(_measure(match), match) for match in _MEASURE.finditer(folded) if not _is_preposition(match)]
    if (" of " in folded or " de " in folded) and (pack := _PACK_OF.search(folded)):
        found.append(Mention(Quantity("count", float(pack["number"])), pack))
    return found


def pack_size(folded: str) -> int | None:
    """How many items a title sells at once: "6-pack", "box of 6" and "6 x 330 ml" all give 6."""
    if multipack := _MULTIPACK.search(folded):
        return int(multipack[1])
    counts = {quantity.amount for quantity, _ in mentions(folded) if quantity.dimension == "count"}
    return int(count) if len(counts) == 1 and (count := counts.pop()).is_integer() else None


def _is_preposition(match: re.Match[str]) -> bool:
    """The "to" of "USB 3 to HDMI"."""
    text = match.string
    is_between_words = match[0].endswith((" to", "-to")) and text[match.end() + 1 :][:1].isalnum()
    return is_between_words and LEXICON.drives.isdisjoint(words_of(text))


def _measure(match: re.Match[str]) -> Quantity:
    digits, unit = match["number"], UNITS[match["unit"]]
    number = float(re.sub("[.,]", "", digits) if _GROUPED.fullmatch(digits) else digits.replace(",", "."))
    if unit.dimension == "data":
        if kit := _KIT_OF.search(match.string, 0, match.start()):
            number *= int(kit[1])
        if number % BINARY_THOUSAND == 0:
            number = number / BINARY_THOUSAND * 1000
    return Quantity(unit.dimension, number * unit.amount)
