"""Settles each record's price with evidence that one card does not hold: the other cards, and product pages.

The price reader judges a card alone. Here the amounts of all cards are grouped by their slot, the markup that they
stand in, and a slot that the evidence speaks against is passed over wherever a card has another.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean, median
from typing import NamedTuple

from shopbot_scrapy.induction.columns import Record, lineage
from shopbot_scrapy.induction.scoring import Clues, score
from shopbot_scrapy.induction.witnesses import LEAST_WITNESSES, bears_out
from shopbot_scrapy.reading.page import Element
from shopbot_scrapy.reading.prices import Prices, ShownAmount, choose_price

ICON_TAGS = ("img", "svg", "i")

_LEAST_REPEATS = 3
_MOSTLY = 0.8
_LARGEST_FRACTION = 0.45
_FRACTION_SPREAD = 0.05
_SERIAL_NUMBER = re.compile(r"\d{2,}")


class _Slot(NamedTuple):
    markup: tuple[str, ...]
    has_icon: bool
    order: int
    """Among the card's amounts in the same markup."""


class _Card:
    def __init__(self, record: Record, amounts: list[ShownAmount]) -> None:
        self.record = record
        self.amounts = amounts
        self.slots: dict[_Slot, ShownAmount] = {}
        """Of the amounts that could be the price."""
        seen: Counter[tuple[str, ...]] = Counter()
        for amount in amounts:
            if amount.may_be_price:
                markup = tuple(map(_markup, lineage(amount.element, record, 2)))
                has_icon = len(amounts) > 1 and _follows_icon(amount.element, record)
                self.slots[_Slot(markup, has_icon, seen[markup])] = amount
                seen[markup] += 1

    def price(self, passed_over: Sequence[_Slot] = ()) -> Prices | None:
        left_out = {id(self.slots[slot]) for slot in passed_over}
        return choose_price([amount for amount in self.amounts if id(amount) not in left_out])

    def rivals(self, slot: _Slot) -> dict[_Slot, ShownAmount]:
        """The other amounts that the reader finds as likely."""
        own = self.slots[slot]
        return {
            key: other for key, other in self.slots.items() if other.value != own.value and other.weight >= own.weight
        }


def settle_prices(shown: Mapping[Record, list[ShownAmount]]) -> dict[Record, Prices]:
    """The prices of the records that have one, from the amounts that each shows."""
    cards = [_Card(record, amounts) for record, amounts in shown.items()]
    clues = dict(_slot_clues(cards))
    scores = {slot: score("amount", clues[slot]) for slot in clues}
    fees = {slot for slot in clues if clues[slot]["same_everywhere"] and scores[slot] < 0}

    def price_of(card: _Card) -> Prices | None:
        best = max((scores[slot] for slot in card.slots), default=0)
        return card.price([slot for slot in card.slots if scores[slot] < best or slot in fees])

    settled = {card.record: found for card in cards if (found := price_of(card))}
    return settled or {card.record: found for card in cards if (found := card.price())}


def _slot_clues(cards: list[_Card]) -> Iterator[tuple[_Slot, Clues]]:
    holders: dict[_Slot, list[_Card]] = defaultdict(list)
    for card in cards:
        for slot in card.slots:
            holders[slot].append(card)
    listing = {slot.markup for card in cards for slot in card.slots if _lists_several(card, slot)}
    votes = _witness_votes(cards)
    for slot, holding in holders.items():
        amounts = [card.slots[slot] for card in holding]
        is_constant = len(amounts) >= _LEAST_REPEATS and len({amount.value for amount in amounts}) == 1
        clues = {
            "same_everywhere": is_constant and "price" not in amounts[0].cues,
            "lists_several": slot.markup in listing,
            "fixed_fraction": _is_fixed_fraction(slot, holding),
            "icon": slot.has_icon and fmean(_undercuts_plain_amount(card, slot) for card in holding) >= _MOSTLY,
            "witnesses": votes[slot, False] >= LEAST_WITNESSES and votes[slot, False] > votes[slot, True],
        }
        yield slot, clues


def _lists_several(card: _Card, slot: _Slot) -> bool:
    """As a card does with the prices of other editions."""
    if slot.order < _LEAST_REPEATS - 1:
        return False
    return len({amount.value for other, amount in card.slots.items() if other.markup == slot.markup}) >= _LEAST_REPEATS


def _is_fixed_fraction(slot: _Slot, cards: list[_Card]) -> bool:
    """An instalment or a bonus is about the same small part of the price in every card."""
    pairs = ((card.slots[slot], card.rivals(slot).values()) for card in cards)
    ratios = [float(own.value / min(rival.value for rival in rivals)) for own, rivals in pairs if rivals]
    if len(ratios) < _LEAST_REPEATS or (usual := median(ratios)) > _LARGEST_FRACTION:
        return False
    return sum(abs(ratio / usual - 1) <= _FRACTION_SPREAD for ratio in ratios) >= _MOSTLY * len(cards)


def _undercuts_plain_amount(card: _Card, slot: _Slot) -> bool:
    value = card.slots[slot].value
    return any(not other.has_icon and rival.value > value for other, rival in card.rivals(slot).items())


def _witness_votes(cards: list[_Card]) -> Counter[tuple[_Slot, bool]]:
    """How often each slot held the product page's price, and how often another slot of the card did instead."""
    votes: Counter[tuple[_Slot, bool]] = Counter()
    for card in cards:
        if witness := card.record.witness:
            verdicts = {slot: bears_out(witness, shown.value, shown.range_end) for slot, shown in card.slots.items()}
            if len(set(verdicts.values())) > 1:
                votes.update(verdicts.items())
    return votes


def _markup(element: Element) -> str:
    return f"{element.tag}.{_SERIAL_NUMBER.sub('', element.get('class', ''))}"


def _follows_icon(element: Element, record: Record) -> bool:
    """Whether an icon stands in the amount's element, or just before it."""
    if element is record.element:
        return False
    before = element.getprevious()
    if before is None or (before.tail or "").strip():
        return any(map(_is_icon, element))
    may_be_the_picture = before.tag == "img" and element.getparent() is record.element
    return any(map(_is_icon, element)) or (_is_icon(before) and not may_be_the_picture)


def _is_icon(element: Element) -> bool:
    return element.tag in ICON_TAGS and not (element.text or "").strip()
