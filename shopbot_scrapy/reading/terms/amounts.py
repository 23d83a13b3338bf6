"""The amounts in a part of a page, each with the cues that its markup and the words beside it give."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice, pairwise

from shopbot_scrapy.reading.pages.layout import Layout
from shopbot_scrapy.reading.pages.page import Element
from shopbot_scrapy.reading.terms.cues import (
    CONDITIONS,
    STRUCK_TAGS,
    column_cues,
    condition_in,
    element_cues,
    icon_before,
    icon_cues,
    is_all_label,
    joins_a_range,
    role_after,
    role_before,
    role_in,
    says_something,
    unit_after,
    unit_before,
)
from shopbot_scrapy.reading.terms.money import Amount, DecimalMark, find_amounts, parse_number

_NEVER_THE_PRICE = frozenset({"struck", "saving", "recent_low", "threshold", "shipping", "instalment"})
_DOUBTFUL = CONDITIONS | {"recommended", "unit"}
_WEIGHTS: dict[str | None, int] = {
    "price": 1,
    "current": 1,
    "announced": 1,
    "selected": 1,
    "former": -2,
    "prose": -3,
    "other": -3,
    **dict.fromkeys(CONDITIONS, -5),
    "hidden": -6,
    "recommended": -7,
    "unit": -8,
}
_TRUE_OF_A_WHOLE_BLOCK = frozenset({"price", "hidden"})
_SAID_IN_WORDS = (_NEVER_THE_PRICE | _DOUBTFUL | {"lowest"}) - {"struck"}
_ONLY_IN_THE_SAME_RUN = frozenset({"saving", "threshold", "shipping"})
_OF_THE_HIGHER = frozenset({"former", "recommended"})
_CONTEXT = 48
_LABEL_WORDS = 5
_PROSE = 50
_MOST_AMOUNTS = 40
_MARKUP_LEVELS = 5
_DIGIT = re.compile(r"\d")
_BARE_RANGE_START = re.compile(
    r"(?P<before>[^\t\n]*?)(?<![\w.,])(?P<number>\d[\d.,]*(?: \d{3}[\d.,]*)*)(?P<gap>[^\d\n]{1,12})$"
)
_BARE_RANGE_END = re.compile(r"(?P<gap>[^\d\n]{1,12})(?P<number>\d[\d.,]*)(?=[\t\n]|$)")
_BARE_PRICE = re.compile(
    r"""(?:\D{0,12}[ :])? (?:[-–][.,])? \d[\d.,' ]* [-–]? (?:[ ]?[^\d%]{1,5})?
      | [\d.,]+[.,]\d\d \D{1,10} [\d.,]+[.,]\d\d \)?    # a range, or a price and a saving
    """,
    re.VERBOSE,
)
_WHOLE_LINE = re.compile(rf"(?<=\n)[^\n]{{2,{_CONTEXT}}}(?=\n)")
_CENTS = re.compile(r"[.,]\d\d$")


@dataclass(slots=True)
class ShownAmount:
    value: Decimal
    amount: Amount
    element: Element
    cues: set[str | None]
    unit: str | None = None
    range_end: Decimal | None = None
    remark: str = ""
    """Words in its own run of text that gave it no role."""
    is_set_apart: bool = False
    """By an icon or by brackets."""

    @property
    def weight(self) -> float:
        return sum(_WEIGHTS.get(cue, 0) for cue in self.cues) - self.amount.in_cents / 2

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


def amounts_in(
    layout: Layout, record: Element, decimal_mark: DecimalMark | None, *, bare: bool = False, title: str = ""
) -> list[ShownAmount]:
    shown = list(islice(_found(layout, decimal_mark, bare, title), _MOST_AMOUNTS))
    for amount in shown:
        _add_markup_cues(amount, shown, layout, record)
    if bare:
        shown = [amount for amount in shown if _is_money(amount, layout.text)]
    if not shown or (len(shown) == 1 and shown[0].amount.end - shown[0].amount.start == len(layout.text.strip())):
        return shown
    # A title may end in a word such as "delivery" or "members".
    text = layout.text.replace(title, "\n" * len(title), 1) if title in layout.pieces else layout.text
    shown = _with_ranges_joined(shown, text, decimal_mark)
    _add_word_cues(shown, f"{text}\n", layout)
    return [one for one in shown if not (one.amount.in_cents and says_something(one.remark))]  # "60p video"


def _found(layout: Layout, decimal_mark: DecimalMark | None, bare: bool, title: str) -> Iterator[ShownAmount]:
    text = layout.text
    for amount in find_amounts(text, bare=bare) or _lone_number(text):
        digit = _DIGIT.search(text, amount.start)
        index = layout.piece_at(digit.start() if digit else amount.start)
        piece = layout.pieces[index]
        value = amount.value(decimal_mark)
        is_in_title = len(piece) > amount.end - amount.start and piece in title
        if value is not None and not is_in_title and (amount.sign or _BARE_PRICE.fullmatch(piece)):
            cues: set[str | None] = {"prose"} if len(piece) > _PROSE else set()
            yield ShownAmount(value, amount, layout.owners[index], cues)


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
    if others and (icon := icon_before(shown.element, record)) is not None:
        shown.cues |= icon_cues(icon)
        shown.is_set_apart = True
    holder: Element | None = shown.element
    for _ in range(_MARKUP_LEVELS):
        if holder is None or holder is record:
            return
        if cues := element_cues(holder):
            if others and not cues <= _TRUE_OF_A_WHOLE_BLOCK and holder.tag not in STRUCK_TAGS:
                start, end = layout.spans.get(holder, (0, len(layout.text)))
                if any(start <= other < end for other in others):
                    cues &= _TRUE_OF_A_WHOLE_BLOCK
            shown.cues |= cues
        if others and holder.tag == "td":
            shown.cues |= column_cues(holder)
        holder = holder.getparent()


def _with_ranges_joined(shown: list[ShownAmount], text: str, decimal_mark: DecimalMark | None) -> list[ShownAmount]:
    """A range is one amount, which has the value of its low end."""
    kept: list[ShownAmount] = []
    for item, limit in zip(shown, [*(one.amount.start for one in shown[1:]), len(text)], strict=True):
        start, end = item.amount.start, item.amount.end
        previous = kept[-1] if kept else None
        edge = previous.amount.end if previous else 0
        if previous and previous.value < item.value and _are_joined(previous.amount, item.amount, text):
            previous.range_end = item.value
            previous.amount = previous.amount._replace(end=end, sign=previous.amount.sign or item.amount.sign)
            continue
        if text[start].isdigit():
            _take_bare_start(item, text[max(edge, start - _CONTEXT) : start], decimal_mark)
        elif (match := _BARE_RANGE_END.match(text, end, limit)) and joins_a_range(match["gap"]):
            high = parse_number(match["number"], decimal_mark)
            if high and high > item.value and "\t" not in match["gap"]:
                item.range_end, item.amount = high, item.amount._replace(end=match.end())
        kept.append(item)
    return kept


def _are_joined(low: Amount, high: Amount, text: str) -> bool:
    gap = text[low.end : high.start]
    return 0 < len(gap.strip()) < _CONTEXT and joins_a_range(gap, text[max(0, low.start - _CONTEXT) : low.start])


def _take_bare_start(item: ShownAmount, before: str, decimal_mark: DecimalMark | None) -> None:
    """In "18 – 31 €" the sign serves both ends. In "Set of 2 – 31 €" it does not."""
    match = _BARE_RANGE_START.search(before) if _DIGIT.search(before) else None
    if not match or not joins_a_range(match["gap"], match["before"]):
        return
    has_cents = [bool(_CENTS.search(number)) for number in (match["number"], item.amount.number)]
    lead = match["before"].strip()
    is_led_in = (
        not lead
        or lead.endswith(":")
        or role_before(lead)
        or len(match["gap"].strip()) > 1
        or not joins_a_range(match["gap"])
    )
    low = parse_number(match["number"], decimal_mark)
    if low and low < item.value and (has_cents[0] or (is_led_in and not has_cents[1])):
        item.value, item.range_end = low, item.value
        item.amount = item.amount._replace(start=item.amount.start - len(before) + match.start("number"))


def _add_word_cues(shown: list[ShownAmount], text: str, layout: Layout) -> None:
    labels: list[tuple[int, str]] = []
    for left, right in zip([None, *shown], [*shown, None], strict=True):
        start, end = left.amount.end if left else 0, right.amount.start if right else len(text)
        gap = text[start:end]
        if not gap.strip():
            continue
        after, before = _shares(gap, left, right, layout) if left and right else (gap, gap)
        if left:
            _read_after(left, after.partition("\n")[0][:_CONTEXT], text, is_alone=len(shown) == 1)
        if right:
            _read_before(right, before.rpartition("\n")[2][-_CONTEXT:])
        if gap.count("\n") > 1:
            labels += ((line.start(), line[0]) for line in _WHOLE_LINE.finditer(text, start, end + 1))
    for position, line in labels:
        _read_label(line, position, shown, layout)
    for earlier, later in pairwise(shown):
        gap = text[earlier.amount.end : later.amount.start]
        if earlier.value == later.value and (gap.isspace() or "\n" not in gap):  # a copy for screen readers
            shared = (earlier.cues | later.cues) & (_SAID_IN_WORDS if gap.isspace() else {"members"})
            earlier.cues |= shared
            later.cues |= shared


def _shares(gap: str, left: ShownAmount, right: ShownAmount, layout: Layout) -> tuple[str, str]:
    """The part of the text between two amounts that may describe the first, and that which may describe the second.

    Words in an element with only one of them are its own. Others could describe either: the 10 in "$12 Ex Tax: $10"
    and in "$10 for members $12". A colon or a bracket settles that; failing those, which amount is the lower.
    """
    if "\n" in gap:
        return gap, gap
    start = left.amount.end
    after = gap[: max(0, _own_span(right, left.amount.start, layout)[0] - start)]
    before = gap[max(0, _own_span(left, right.amount.start, layout)[1] - start) :]
    role = role_after(after) or condition_in(after)
    if role is None and after == before and right.value < left.value:
        return "", before
    if role is None or role not in (role_before(before), condition_in(before)):
        return after, before
    if (mark := gap.rstrip()[-1]) in ":：()":
        is_of_right = mark != ")"
    else:
        is_of_right = (right.value > left.value) == (role in _OF_THE_HIGHER)
    return ("", before) if is_of_right else (after, "")


def _own_span(shown: ShownAmount, elsewhere: int, layout: Layout) -> tuple[int, int]:
    """The stretch of text in the largest element that holds the amount, and not that other position."""
    span = shown.amount.start, shown.amount.end
    holder: Element | None = shown.element
    while holder is not None and (wider := layout.spans.get(holder)) and not wider[0] <= elsewhere < wider[1]:
        span, holder = (min(span[0], wider[0]), max(span[1], wider[1])), holder.getparent()
    return span


def _read_after(shown: ShownAmount, after: str, text: str, *, is_alone: bool) -> None:
    if not after.strip():
        return
    role = role_after(after)
    is_added = text[max(0, shown.amount.start - 3) : shown.amount.start].rstrip().endswith("+")
    is_apart = after.lstrip(" ").startswith("\t") or (is_alone and role == "shipping" and not is_all_label(after))
    if role in _ONLY_IN_THE_SAME_RUN and is_apart and not is_added:
        role = None  # a notice beside the price: "Delivery tomorrow"
    if role == "free_shipping" and "lowest" in shown.cues and not is_apart:
        shown.cues.add("other")  # "from £50 free delivery"
    shown.cues.add(role := role_in(after, role))
    shown.remark += "" if role else after.partition("\t")[0]
    if role == "unit":
        shown.unit = unit_after(after)


def _read_before(shown: ShownAmount, before: str) -> None:
    if not before.strip():
        return
    role = role_in(before, role_before(before))
    if unit := unit_before(before):
        role, shown.unit = "unit", unit
    if before.endswith(("-", "−")) and not before[-2:-1].isalnum():
        role = "saving"
    elif role is None and before.strip() == "+":
        role = "other"
    shown.cues.add(role)
    shown.is_set_apart |= before.rstrip().endswith("(")
    shown.remark += "" if role else before.rpartition("\t")[2] + " "


def _read_label(line: str, position: int, shown: list[ShownAmount], layout: Layout) -> None:
    """A line with no amount, such as "Members' price", describes one in the same block, or else the lower beside it."""
    condition, leading = condition_in(line), role_before(line)
    if (not condition and leading not in (*CONDITIONS, "shipping")) or len(line.split()) > _LABEL_WORDS:
        return
    payable = [amount for amount in shown if amount.cues.isdisjoint(("struck", *_OF_THE_HIGHER))]
    index = sum(amount.amount.start < position for amount in payable)
    beside = payable[max(0, index - 1) if condition else index : index + 1]
    if not beside:
        return
    owner = layout.owners[layout.piece_at(position)]
    spans = (layout.spans.get(holder, (0, 0)) for holder in (owner, *owner.iterancestors()))
    nearest = ([amount for amount in beside if start <= amount.amount.start < end] for start, end in spans)
    target = min(next(filter(None, nearest), beside), key=lambda amount: amount.value)
    dearer = [amount for amount in shown if amount.value > target.value and "recommended" not in amount.cues]
    if _is_label_of(condition or leading, dearer, position) or (leading in CONDITIONS and not condition):
        target.cues.add(condition or leading)


def _is_label_of(role: str | None, dearer: list[ShownAmount], position: int) -> bool:
    """Such a line may be a mere notice, unless the card also has the dearer amount that it implies."""
    if role == "shipping":
        return any(amount.may_be_price and amount.amount.start < position for amount in dearer)
    return any(role == "members" or (amount.may_be_price and "former" not in amount.cues) for amount in dearer)
