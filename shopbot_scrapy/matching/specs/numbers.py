"""Finds the numbers of a query that are requirements, each with its comparison and the name of what it measures."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from shopbot_scrapy.matching.parsing.quantities import Quantity, every_mention, plain_number
from shopbot_scrapy.matching.parsing.titles import parse_title
from shopbot_scrapy.matching.specs.measures import measures_in, name_at_end, name_at_start
from shopbot_scrapy.matching.specs.phrasing import comparison_by, pattern, ranges, trimmed

LARGEST_PLAIN_COUNT = 20
"""Of what a query asks for after "with", with no unit and no comparison."""
_BARE_NUMBER = re.compile(r"(?<![\w.,/])(?<![a-z]-)\d+(?:[.,]\d+)?(?![\w/]|[.,]\d)")
_NO_QUANTITY = Quantity("", 0)


@dataclass
class Number:
    """One in the query, with the text from there to the next."""

    said: str
    quantity: Quantity
    after: str = ""
    comparison: str = ""
    compared_by: str = ""
    upper: Quantity | None = None
    names: list[str] = field(default_factory=list)


def split_at_numbers(folded: str) -> tuple[str, list[Number]]:
    """The text before the first that is a requirement, and those that are. The others stay in the text."""
    numbers = _all_numbers(folded)
    numbers = _with_comparisons(numbers)
    for before, number in pairwise(numbers):
        _take_name_before(number, before, is_first=before is numbers[0])
        _take_name_after(number)
    lead, *kept = _without_plain_numbers(numbers)
    return lead.after, kept


def _all_numbers(text: str) -> list[Number]:
    """After one that only holds the text before them."""
    found = {one.match.span(): one.quantity for one in every_mention(text)}
    for bare in _BARE_NUMBER.finditer(text):
        if not any(start <= bare.start() < end for start, end in found):
            found[bare.span()] = Quantity("", plain_number(bare[0]))
    spans = [(0, 0), *sorted(found), (len(text), 0)]
    return [
        Number(text[start:end], found.get((start, end), _NO_QUANTITY), text[end:following])
        for (start, end), (following, _) in pairwise(spans)
    ]


def _with_comparisons(numbers: list[Number]) -> list[Number]:
    """The words before a number are settled first: "plus de" leads one, while "plus" alone follows one."""
    merged = numbers[:1]
    for number in numbers[1:]:
        last = merged[-1]
        if len(merged) > 1 and not last.upper and _makes_a_range(merged[-2], last, number):
            continue
        if found := pattern("before").search(last.after):
            number.comparison, number.compared_by = comparison_by("before", found[1]), found[1]
            last.after = last.after[: found.start()]
        merged.append(number)
    for number in merged[1:]:
        _take_comparison_after(number)
    return merged


def _makes_a_range(before: Number, low: Number, high: Number) -> bool:
    """Joins "between 12 and 15 inches", whose first number takes the second's unit."""
    with_unit = every_mention(low.said + high.said.lstrip("0123456789.,"))
    lower = with_unit[0].quantity if with_unit and not low.quantity.dimension else low.quantity
    if lower.dimension != high.quantity.dimension or lower.amount >= high.quantity.amount:
        return False
    for start, middle in ranges():
        opening = re.search(rf"(?<!\w){re.escape(start)} *$", before.after) if start else None
        is_opened = opening or (start and start == low.compared_by) or not (start or low.quantity.dimension)
        if low.after.strip() == middle and is_opened:
            before.after = before.after[: opening.start() if opening else None]
            low.said, low.quantity, low.upper = f"{low.said} and {high.said}", lower, high.quantity
            low.after, low.comparison, low.compared_by = high.after, "between", start
            return True
    return False


def _take_comparison_after(number: Number) -> None:
    if not number.comparison and (found := pattern("after").match(number.after)):
        number.comparison, number.compared_by = comparison_by("after", found[1]), found[1]
        number.after = number.after[found.end() :]


def _take_name_before(number: Number, before: Number, is_first: bool) -> None:
    """A comparison may name its measure too, as "no wider than" does."""
    if not (dimension := number.quantity.dimension):
        return
    text = pattern("link_at_end").sub("", before.after.rstrip(" :"))
    name = name_at_end(text, dimension)
    if name and (not is_first or _names_a_thing(text.removesuffix(name), text)):
        number.names, before.after = [name], text.removesuffix(name)
    else:
        number.names = sorted(measures_in(number.compared_by, dimension))


def _take_name_after(number: Number) -> None:
    """A name between two amounts is the first one's, unless that has another already."""
    dimension, text = number.quantity.dimension, pattern("link_at_start").sub("", number.after.lstrip(". "))
    name = name_at_start(text, dimension) if dimension else _counted(number, text)
    length = len(parse_title(name).pieces)
    starts_a_kind = dimension and any(noun.start < length < noun.end for noun in parse_title(text).nouns)
    if name and not starts_a_kind and all(measures_in(name) & measures_in(other) for other in number.names):
        number.names, number.after = [*number.names, name], text.removeprefix(name)
        _take_comparison_after(number)


def _names_a_thing(rest: str, whole: str) -> bool:
    """Without the name, as "laptop" does. In "barrette ram" and "hard disk", the name is part of the thing's own."""
    return bool(trimmed(rest)) and bool(parse_title(rest).head or not parse_title(whole).head)


def _counted(number: Number, text: str) -> str:
    """What a number with no unit counts: the words up to the end of its clause."""
    own = pattern("break").split(text, maxsplit=1)[0]
    trailing = None if number.comparison else pattern("after_at_end").search(own)
    own = own[: trailing.start() if trailing else None].strip()
    return own if trimmed(own) else ""


def _without_plain_numbers(numbers: list[Number]) -> list[Number]:
    """A number with no unit is a word like any other, unless it is compared or follows "with"."""
    kept = numbers[:1]
    for number in numbers[1:]:
        is_asked_for = (
            pattern("joining_at_end").search(kept[-1].after) and number.quantity.amount <= LARGEST_PLAIN_COUNT
        )
        if number.quantity.dimension or (number.names and (number.comparison or is_asked_for)):
            kept.append(number)
        else:
            kept[-1].after += " ".join(["", number.compared_by, number.said, *number.names, number.after])
    return kept
