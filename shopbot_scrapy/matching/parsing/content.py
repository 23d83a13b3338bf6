"""How much a pack holds: "6 x 400 g" is 2.4 kg."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Literal, NamedTuple

from shopbot_scrapy.matching.parsing.kinds import Flag
from shopbot_scrapy.matching.parsing.nouns import Noun
from shopbot_scrapy.matching.parsing.quantities import Quantity
from shopbot_scrapy.matching.parsing.wording import Size, Wording

Unit = Literal["kg", "l", "m", "item"]

UNITS: dict[str, Unit] = {"mass": "kg", "volume": "l", "length": "m", "count": "item", "doses": "item"}
SHORTEST_ROLL = 2000  # mm; a shorter length is the thing's size
LARGEST_SERVING = 60  # g; "24 g protein" is not the pack
COUNT_REACH = 4  # pieces from a number to what it counts: "12 large free range eggs"
MOST_PACKS, MOST_PIECES = 200, 1000

_OF_EACH = ("x", "of", "de", "da", "a", "je")
_TIMES_BEFORE = re.compile(r"(?<![\w.,])(\d{1,3}) ?[x*] ?$")
_TIMES_AFTER = re.compile(r"\.? ?[x*] ?(\d{1,3})(?![\d.,]*\d| ?[a-z]?[mgl]\b)")
_RANGE_OR_LIMIT = re.compile(r"(?:\d ?- ?|[+<>])$")
_PER_UNIT = re.compile(r"(?:\d\d ?/|[€£$] ?/|\bper|\bpro|\bje) ?$")
_NUTRIENT = re.compile(r" (?:of |de |di )?(?:protein|eiweiss|fibre|fiber|carb|fat\b|sugar\b|per\b)")
_AND = re.compile(r" ?\+ ?")


class Content(NamedTuple):
    quantity: Decimal
    unit: Unit
    pieces: int | None = None
    """How many tins, bottles or sheets the pack has, if the title says."""

    def amounts_to(self, quantity: Quantity) -> bool:
        """As "2 x 1 kg" does to 2 kg, and to 2 pieces."""
        if quantity.dimension == "count":
            return self.pieces == quantity.amount
        return UNITS.get(quantity.dimension) == self.unit and quantity.equals(
            quantity._replace(amount=float(self.quantity) * 1000)
        )

    def __str__(self) -> str:
        if self.unit == "item":
            return f"{self.quantity} pieces" if self.quantity != 1 else "1 piece"
        small = {"kg": "g", "l": "ml"}.get(self.unit) if self.quantity < 1 else None
        return f"{(self.quantity * (1000 if small else 1)).normalize():f} {small or self.unit}"


class _Count(NamedTuple):
    end: int
    number: int
    is_of_packs: bool
    """It is written as "pack of 6", so a weight beside it is that of each."""


def find_content(wording: Wording, nouns: Sequence[Noun], is_bulk: bool) -> Content | None:
    """A weight or volume goes before a count. For goods that are not `is_bulk` it is a size: a 1.7 l kettle."""
    measures = [size for size in wording.sizes if _is_content(wording, size)]
    for size in reversed(measures):
        if (times := _times(wording, size)) and (is_bulk or size.quantity.dimension != "length"):
            return _content(size, times, times)
    count = next(_counts(wording, nouns), None)
    if measures and is_bulk:
        size = _whole(wording, max(measures, key=_preference), measures)
        times = count.number if count and _is_of_each(wording, size, count) else 1
        return _content(size, times, count.number if count else None)
    washes = [size.quantity.amount for size in wording.sizes if size.quantity.dimension == "doses"]
    number = count.number if count else int(washes[0]) if washes else 0
    return Content(Decimal(number), "item", number) if number else None


def _content(size: Size, times: int, count: int | None) -> Content:
    quantity = Decimal(f"{size.quantity.amount * times / 1000:.6f}".rstrip("0").rstrip("."))
    return Content(quantity, UNITS[size.quantity.dimension], count)


def _whole(wording: Wording, size: Size, measures: Sequence[Size]) -> Size:
    """With the amount that it is added to, as in "15 kg + 3 kg free" and "1 lb 2 oz"."""
    for first in measures:
        is_sum = _AND.fullmatch(wording.gaps[size.start]) or ("lb" in first.text and "oz" in size.text)
        if first.end == size.start and is_sum and first.quantity.dimension == size.quantity.dimension:
            return size._replace(quantity=size.quantity._replace(amount=first.quantity.amount + size.quantity.amount))
    return size


def _preference(size: Size) -> tuple[bool, bool, int]:
    """A weight or volume to a length, metric units to others, and a later one to one within the name."""
    return size.quantity.dimension != "length", not re.search("oz|lb|p", size.text), size.start


def _is_content(wording: Wording, size: Size) -> bool:
    """Not the "4-9 kg" of nappies, nor the "100 g" of "£1.20 per 100 g", nor the "500 mg" in each tablet."""
    dimension, amount = size.quantity
    before = wording.text[: size.offset]
    if amount < 1 or size.text.endswith("mg") or _PER_UNIT.search(before):
        return False
    if amount < LARGEST_SERVING and _NUTRIENT.match(wording.text, size.offset + len(size.text)):
        return False
    if dimension == "length":
        return amount >= SHORTEST_ROLL
    return dimension in ("mass", "volume") and not (_RANGE_OR_LIMIT.search(before) and "kg" in size.text)


def _times(wording: Wording, size: Size, after: bool = True) -> int | None:
    if size.quantity.dimension == "length" and sum(each.quantity.dimension == "length" for each in wording.sizes) > 1:
        return None
    before = _TIMES_BEFORE.search(wording.text, 0, size.offset)
    times = before or (after and _TIMES_AFTER.match(wording.text, size.offset + len(size.text)))
    return int(times[1]) if times and 0 < int(times[1]) <= MOST_PACKS else None


def _counts(wording: Wording, nouns: Sequence[Noun]) -> Iterator[_Count]:
    """The surest first: "6 pack", then "20 bags" and "8 x 150 sheets", then "12 large eggs"."""
    for size in reversed(wording.sizes):
        dimension, amount = size.quantity
        if dimension == "count" and amount.is_integer() and amount:
            is_of_packs = not size.text[0].isdigit() or wording.piece(size.start - 1) == "pack"
            yield _Count(size.end, int(amount) * (_times(wording, size, after=False) or 1), is_of_packs)
    for noun in reversed(nouns):
        if noun.has(Flag.BULK, Flag.COUNTED) and (at := _number_ahead(wording, noun)) is not None:
            is_multiplied = wording.piece(at - 1) == "x" and wording.piece(at - 2).isdecimal()
            # The 30 of "SPF 30 tarro" counts nothing.
            may_be_plural = not noun.words[-1].endswith(("a", "o", "e")) or wording.piece(noun.end) in _OF_EACH
            if is_multiplied or (may_be_plural and (at == 0 or wording.gaps[at].endswith((" ", "(")))):
                number = int(wording.pieces[at]) * (int(wording.pieces[at - 2]) if is_multiplied else 1)
                yield _Count(noun.end, number, wording.piece(at - 1) == "pack")


def _number_ahead(wording: Wording, noun: Noun) -> int | None:
    """Where the number stands that may count it."""
    reach = COUNT_REACH if noun.words[-1].endswith("s") and noun.is_bulk else 1
    for at in reversed(range(max(noun.start - reach, 0), noun.start)):
        number = wording.pieces[at]
        if number[0].isdigit() or wording.breaks_before(at + 1):
            is_bare = number.isdecimal() and at not in wording.sized and wording.gaps[at + 1] == " "
            return at if is_bare and 1 < int(number) < MOST_PIECES else None
    return None


def _is_of_each(wording: Wording, size: Size, count: _Count) -> bool:
    """Shops give the volume of one bottle, but the weight of a whole packet of biscuits."""
    is_linked = size.start == count.end + 1 and wording.pieces[count.end] in _OF_EACH
    return count.is_of_packs or is_linked or size.quantity.dimension == "volume"
