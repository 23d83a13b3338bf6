"""Which of the amounts on a card is the price: what anyone pays now for one unit."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from shopbot_scrapy.reading.cues import markup_cues, role_after, role_before, unit_after
from shopbot_scrapy.reading.layout import Layout
from shopbot_scrapy.reading.money import Amount, DecimalMark, find_amounts, parse_number
from shopbot_scrapy.reading.page import Element, is_hidden

_NEVER_THE_PRICE = frozenset({"struck", "saving", "threshold", "shipping", "instalment"})
_WEIGHTS: dict[str | None, int] = {
    "price": 1,
    "current": 1,
    "former": -2,
    "hidden": -3,
    "prose": -3,
    "other": -3,
    "conditional": -5,
    "unit": -6,
}
_CONTEXT = 40
_PROSE = 50
_NEIGHBOUR_GAP = 20
_DEEPEST_DISCOUNT = 10
_MARKUP_LEVELS = 6
_DIGIT = re.compile(r"\d")
_RANGE_DASH = re.compile(r"\s*(?:[-–—~〜～]|to|bis|à|a|tot|до)\s*")
_BARE_RANGE_START = re.compile(r"(?<![\w.,])(\d[\d.,]*) ?[-–—~] ?$")
_BARE_PRICE = re.compile(r"(?:\D{0,12}[ :])?\d[\d.,' ]*[-–]?(?: ?[^\d%]{1,5})?")
_CENTS = re.compile(r"[.,]\d\d$")


@dataclass(slots=True)
class ShownAmount:
    value: Decimal
    amount: Amount
    element: Element
    cues: set[str | None]
    unit: str | None = None
    range_end: Decimal | None = None

    @property
    def weight(self) -> int:
        return sum(_WEIGHTS.get(cue, 0) for cue in self.cues)

    @property
    def may_be_price(self) -> bool:
        return self.value > 0 and _NEVER_THE_PRICE.isdisjoint(self.cues)


class Prices(NamedTuple):
    current: ShownAmount
    regular: ShownAmount | None
    per_unit: ShownAmount | None
    shipping: ShownAmount | None


def shown_amounts(
    blocks: Sequence[Element], record: Element, decimal_mark: DecimalMark | None, *, bare: bool = False, title: str = ""
) -> list[ShownAmount]:
    """The amounts in these parts of a record, each with its cues. `bare` admits numbers that have no currency sign."""
    layout = Layout(*blocks)
    amounts = find_amounts(layout.text, bare=bare) or _lone_number(layout.text)
    edges = [0, *(edge for amount in amounts for edge in (amount.start, amount.end)), len(layout.text)]
    gaps = [layout.text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    shown: list[ShownAmount] = []
    for amount, (before, after) in zip(amounts, pairwise(gaps), strict=True):
        digit = _DIGIT.search(layout.text, amount.start)
        index = layout.piece_at(digit.start() if digit else amount.start)
        piece, element = layout.pieces[index], layout.owners[index]
        value = amount.value(decimal_mark)
        if value is None or (piece in title and len(piece) > amount.end - amount.start):
            continue
        found = ShownAmount(value, amount, element, _markup_around(element, record))
        if not amount.sign and len(gaps) + len(before + after) > 3 and not _is_bare_price(found, piece, after):
            continue
        if shown and _continues_range(shown[-1], found, before):
            shown[-1].range_end = value
            continue
        _add_word_cues(found, piece, before, after)
        if (low := _BARE_RANGE_START.search(before[-_CONTEXT:])) and digit and digit.start() == amount.start:
            _start_range(found, parse_number(low[1], decimal_mark))
        shown.append(found)
    return shown


def _lone_number(text: str) -> list[Amount]:
    """A selector that points at nothing but a number means that number, sign or no sign."""
    return [] if any(map(str.isalpha, text)) or "%" in text else find_amounts(text.rstrip(), bare=True)[:1]


def _is_bare_price(shown: ShownAmount, piece: str, after: str) -> bool:
    is_marked = "price" in shown.cues or _CENTS.search(shown.amount.number)
    return bool(is_marked and _BARE_PRICE.fullmatch(piece) and not after.lstrip().startswith("%"))


def _continues_range(low: ShownAmount, high: ShownAmount, gap: str) -> bool:
    return (
        low.value < high.value and high.amount.start - low.amount.end == len(gap) and bool(_RANGE_DASH.fullmatch(gap))
    )


def _start_range(shown: ShownAmount, low: Decimal | None) -> None:
    """In "18 – 31 €" the sign serves both ends."""
    if low and low < shown.value:
        shown.value, shown.range_end = low, shown.value


def _markup_around(element: Element, record: Element) -> set[str | None]:
    cues: set[str | None] = set()
    for holder in _holders(element, record):
        get = holder.get
        tag = "del" if holder.tag == "s" else holder.tag
        cues |= markup_cues(f"{tag} {get('class', '')} {get('data-testid', '')} {get('itemprop', '')}")
        if "line-through" in get("style", ""):
            cues.add("struck")
        if is_hidden(holder):
            cues.add("hidden")
    return cues


def _holders(element: Element | None, record: Element) -> Iterator[Element]:
    for _ in range(_MARKUP_LEVELS):
        if element is None or element is record:
            return
        yield element
        element = element.getparent()


def _add_word_cues(shown: ShownAmount, piece: str, before: str, after: str) -> None:
    line_before = before[-_CONTEXT:].rpartition("\n")[2]
    line_after = after[:_CONTEXT].partition("\n")[0]
    if line_before.strip():
        shown.cues.add(role_before(line_before))
    elif role_before(before[-_CONTEXT:].rstrip().rpartition("\n")[2]) == "conditional":
        shown.cues.add("conditional")
    if line_after.strip():
        shown.cues.add(role := role_after(line_after))
        shown.unit = unit_after(line_after) if role == "unit" else None
    if line_before.endswith(("-", "−")) and not line_before[:-1].rstrip()[-1:].isalnum():
        shown.cues.add("saving")
    if len(piece) > _PROSE:
        shown.cues.add("prose")


def choose_price(shown: Sequence[ShownAmount]) -> Prices | None:
    """The likeliest amount, the first among equals. Of two equals side by side, the higher is the former price."""
    candidates = [amount for amount in shown if amount.may_be_price]
    if not candidates:
        return None
    best = max(amount.weight for amount in candidates)
    current, *equals = (amount for amount in candidates if amount.weight == best)
    formers = [
        amount for amount in shown if not amount.cues.isdisjoint(("struck", "former")) and "unit" not in amount.cues
    ]
    if rival := next((amount for amount in equals if amount.value != current.value), None):
        low, high = sorted((current, rival), key=lambda amount: amount.value)
        is_near = rival.amount.start - current.amount.end <= _NEIGHBOUR_GAP + current.amount.end - current.amount.start
        if is_near and high.value <= low.value * _DEEPEST_DISCOUNT:
            current, formers = low, [*formers, high]
    return Prices(
        current,
        regular=next((amount for amount in formers if amount.value > current.value), None),
        per_unit=next((amount for amount in shown if amount.unit and "struck" not in amount.cues), None),
        shipping=next((amount for amount in shown if "shipping" in amount.cues), None),
    )
