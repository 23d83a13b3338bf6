"""Which of the amounts on a card is the price: what anyone pays now for one unit."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice, pairwise
from typing import NamedTuple

from shopbot_scrapy.reading.cues import STRUCK_TAGS, element_cues, joins_a_range, role_after, role_before, unit_after
from shopbot_scrapy.reading.layout import Layout
from shopbot_scrapy.reading.money import Amount, DecimalMark, find_amounts, parse_number
from shopbot_scrapy.reading.page import Element, fragment_of

_NEVER_THE_PRICE = frozenset({"struck", "saving", "recent_low", "threshold", "shipping", "instalment"})
_WEIGHTS: dict[str | None, int] = {
    "price": 1,
    "current": 1,
    "announced": 1,
    "former": -2,
    "hidden": -6,
    "prose": -3,
    "other": -3,
    "conditional": -5,
    "recommended": -7,
    "unit": -8,
}
_DOUBTFUL = frozenset({"conditional", "recommended", "unit"})
_FORMER = frozenset({"struck", "former", "recommended"})
_TRUE_OF_A_WHOLE_BLOCK = frozenset({"price", "hidden"})
_SAID_IN_WORDS = frozenset({"unit", "recommended", "conditional", "lowest", *_NEVER_THE_PRICE}) - {"struck"}
_CONTEXT = 40
_PROSE = 50
_NEIGHBOUR_GAP = 20
_DEEPEST_DISCOUNT = 10
_MOST_AMOUNTS = 40
_MARKUP_LEVELS = 5
_DIGIT = re.compile(r"\d")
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
    def is_doubtful(self) -> bool:
        return not self.cues.isdisjoint(_DOUBTFUL)

    @property
    def is_lowest(self) -> bool:
        """Whether other variants cost more."""
        return self.range_end is not None or "lowest" in self.cues

    @property
    def may_be_price(self) -> bool:
        return self.value > 0 and _NEVER_THE_PRICE.isdisjoint(self.cues)


class Prices(NamedTuple):
    current: ShownAmount
    regular: ShownAmount | None = None
    per_unit: ShownAmount | None = None
    shipping: ShownAmount | None = None


def shown_amounts(
    blocks: Sequence[Element], record: Element, decimal_mark: DecimalMark | None, *, bare: bool = False, title: str = ""
) -> list[ShownAmount]:
    """The amounts in these parts of a record, each with its cues. `bare` admits numbers that have no currency sign."""
    layout = Layout(*blocks)
    shown = list(islice(_amounts_in(layout, decimal_mark, bare, title), _MOST_AMOUNTS))
    for amount in shown:
        _add_markup_cues(amount, shown, layout, record)
    if bare:
        shown = [amount for amount in shown if _is_money(amount, layout.text)]
    if len(shown) == 1 and shown[0].amount.end - shown[0].amount.start == len(layout.text.strip()):
        return shown
    return _read_in_context(shown, layout.text, decimal_mark)


def _amounts_in(layout: Layout, decimal_mark: DecimalMark | None, bare: bool, title: str) -> Iterator[ShownAmount]:
    for amount in find_amounts(layout.text, bare=bare) or _lone_number(layout.text):
        digit = _DIGIT.search(layout.text, amount.start)
        index = layout.piece_at(digit.start() if digit else amount.start)
        piece = layout.pieces[index]
        value = amount.value(decimal_mark)
        is_in_title = len(piece) > amount.end - amount.start and piece in title
        if value is not None and not is_in_title and (amount.sign or _BARE_PRICE.fullmatch(piece)):
            yield ShownAmount(value, amount, layout.owners[index], {"prose"} if len(piece) > _PROSE else set())


def _lone_number(text: str) -> list[Amount]:
    """A selector that points at nothing but a number means that number, sign or no sign."""
    return [] if any(map(str.isalpha, text)) or "%" in text else find_amounts(text.rstrip(), bare=True)[:1]


def _is_money(shown: ShownAmount, text: str) -> bool:
    amount = shown.amount
    if amount.sign or not (text[: amount.start].strip() or text[amount.end :].strip()):
        return True
    is_marked = "price" in shown.cues or _CENTS.search(amount.number)
    return bool(is_marked) and "%" not in text[amount.end : amount.end + 3]


def _add_markup_cues(shown: ShownAmount, all_shown: list[ShownAmount], layout: Layout, record: Element) -> None:
    """A block round several amounts, with a class such as "has-old-price", says nothing of which is which."""
    others = [other.amount.start for other in all_shown if other.value != shown.value]
    holder: Element | None = shown.element
    for _ in range(_MARKUP_LEVELS):
        if holder is None or holder is record:
            return
        cues = element_cues(holder)
        if others and not cues <= _TRUE_OF_A_WHOLE_BLOCK and holder.tag not in STRUCK_TAGS:
            start, end = layout.spans.get(holder, (0, len(layout.text)))
            if any(start <= other < end for other in others):
                cues &= _TRUE_OF_A_WHOLE_BLOCK
        shown.cues |= cues
        holder = holder.getparent()


def _read_in_context(shown: list[ShownAmount], text: str, decimal_mark: DecimalMark | None) -> list[ShownAmount]:
    """Adds what the words round each amount say, and joins the two ends of a range."""
    edges = [0, *(edge for item in shown for edge in (item.amount.start, item.amount.end)), len(text)]
    gaps = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    kept: list[ShownAmount] = []
    for item, (before, after) in zip(shown, pairwise(gaps), strict=True):
        previous = kept[-1] if kept else None
        if previous and previous.value < item.value and joins_a_range(before):
            previous.range_end = item.value
            continue
        labels_next = item is not shown[-1] and _is_label(after)
        _add_word_cues(item, before[-_CONTEXT:], "" if labels_next else after[:_CONTEXT])
        if previous and previous.value == item.value and before.isspace():  # a copy for screen readers
            item.cues |= previous.cues & _SAID_IN_WORDS
            previous.cues |= item.cues & _SAID_IN_WORDS
        elif text[item.amount.start].isdigit() and (match := _BARE_RANGE_START.search(before[-_CONTEXT:])):
            low = parse_number(match[1], decimal_mark)  # in "18 – 31 €" the sign serves both ends
            if low and low < item.value:
                item.value, item.range_end = low, item.value
        kept.append(item)
    return kept


def _is_label(gap: str) -> bool:
    """In "$12 Ex Tax: $10" the words between two amounts belong to the second."""
    is_set_with_next = gap.rstrip().endswith(":") or (
        gap.lstrip(" ")[:1] in "\t\n" and gap.rstrip(" ")[-1:] not in "\t\n"
    )
    return is_set_with_next and len(gap) <= _CONTEXT and role_after(gap) == role_before(gap)


def _add_word_cues(shown: ShownAmount, before: str, after: str) -> None:
    earlier_lines, _, line_before = before.rpartition("\n")
    line_after = after.partition("\n")[0]
    if line_before.strip():
        shown.cues.add(role_before(line_before))
    elif "\n" in earlier_lines and role_before(earlier_lines) == "conditional":
        shown.cues.add("conditional")
    if line_after.strip():
        shown.cues.add(role := role_after(line_after))
        shown.unit = unit_after(line_after) if role == "unit" else None
    if line_before.endswith(("-", "−")) and not line_before[-2:-1].isalnum():
        shown.cues.add("saving")


def price_in_text(text: str, decimal_mark: DecimalMark | None = None) -> Prices | None:
    """The price in a value from JSON, a feed or markup, which may hold HTML. It is read as a card is.

    >>> price_in_text("$20 Save $5").current.value, price_in_text("<del>30,00</del> 24,50").current.value
    (Decimal('20'), Decimal('24.50'))
    """
    block = fragment_of(f"<p class=price>{text}</p>")
    shown = shown_amounts([block], block, decimal_mark)
    return choose_price(
        shown if any(one.amount.sign for one in shown) else shown_amounts([block], block, decimal_mark, bare=True)
    )


def choose_price(shown: Sequence[ShownAmount]) -> Prices | None:
    """The likeliest amount, the first among equals. Of two equals side by side, the higher is the former price."""
    candidates = [amount for amount in shown if amount.may_be_price]
    if not candidates:
        return None
    if len(shown) == 1:
        return Prices(shown[0])
    best = max(amount.weight for amount in candidates)
    current, *equals = (amount for amount in candidates if amount.weight == best)
    formers = [amount for amount in shown if amount.cues & _FORMER and "unit" not in amount.cues]
    if "former" in current.cues and any("struck" in amount.cues and amount.value < current.value for amount in shown):
        return None  # reduced twice, to a price that is not shown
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
