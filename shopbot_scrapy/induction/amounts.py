"""Settles each record's price with evidence that one card does not hold: the other cards, and product pages.

The price reader judges a card alone. Here the amounts of all cards are grouped by their slot, the markup that they
stand in, and a slot that the evidence speaks against is passed over wherever a card has another.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from statistics import median
from typing import NamedTuple

from shopbot_scrapy.induction.columns import Record, lineage
from shopbot_scrapy.induction.scoring import Clues, score
from shopbot_scrapy.induction.witnesses import LEAST_WITNESSES, attribute_prices
from shopbot_scrapy.reading.pages.page import Element
from shopbot_scrapy.reading.terms.prices import Prices, ShownAmount, choose_price

_LEAST_REPEATS = 3
_SOMETIMES = 0.15
_MOSTLY = 0.8
_LARGEST_FRACTION = 0.45
_FRACTION_SPREAD = 0.05
_SHORTEST_CONDITION = 5
_LONGEST_CONDITION = 80
_SERIAL_NUMBER = re.compile(r"(?<=[-_])[A-Za-z]{0,4}\d{3,}\w*|\d{4,}")

_Style = tuple[tuple[str | None, ...], ...]
"""The tags, classes and inline styles from an amount up to its record."""


class _Slot(NamedTuple):
    markup: tuple[str, ...]
    is_set_apart: bool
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
                self.slots[_Slot(markup, amount.is_set_apart, seen[markup])] = amount
                seen[markup] += 1

    def price(self, passed_over: Sequence[_Slot] = ()) -> Prices | None:
        left_out = {id(self.slots[slot]) for slot in passed_over}
        return choose_price([amount for amount in self.amounts if id(amount) not in left_out])

    def listing_markups(self) -> list[tuple[str, ...]]:
        """Those that hold several prices, as of other editions."""
        counts = Counter(markup for markup, _ in {(slot.markup, amount.value) for slot, amount in self.slots.items()})
        return [markup for markup, count in counts.items() if count >= _LEAST_REPEATS]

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
    listing = Counter(markup for card in cards for markup in card.listing_markups())
    contested = [card for card in cards if len({amount.value for amount in card.slots.values()}) > 1]
    against_witnesses = _outvoted(map(_witness_verdicts, contested))
    against_data = _outvoted(map(_data_verdicts, contested))
    sole = [(card, slot) for card in cards if card not in contested for slot in card.slots]
    sole_slots, sole_styles = {slot for _, slot in sole}, Counter(_style(card, slot) for card, slot in sole)
    for slot, holding in holders.items():
        amounts = [card.slots[slot] for card in holding]
        is_constant = len(amounts) >= _LEAST_REPEATS and len({amount.value for amount in amounts}) == 1
        clues = {
            "same_everywhere": is_constant and "price" not in amounts[0].cues,
            "lists_several": listing[slot.markup] >= _SOMETIMES * len(cards),
            "fixed_fraction": _is_fixed_fraction(slot, holding),
            "qualified": slot not in sole_slots and _mostly_undercuts(slot, holding, partial(_has_fewer_words, slot)),
            "beside_usual_price": _mostly_undercuts(slot, holding, partial(_is_usual, sole_styles, slot)),
            "declared": slot in against_data,
            "witnesses": slot in against_witnesses,
        }
        yield slot, clues


def _is_fixed_fraction(slot: _Slot, cards: list[_Card]) -> bool:
    """An instalment or a bonus is about the same small part of the price in every card."""
    pairs = ((card.slots[slot], card.rivals(slot).values()) for card in cards)
    ratios = [float(own.value / min(rival.value for rival in rivals)) for own, rivals in pairs if rivals]
    if len(ratios) < _LEAST_REPEATS or (usual := median(ratios)) > _LARGEST_FRACTION:
        return False
    return sum(abs(ratio / usual - 1) <= _FRACTION_SPREAD for ratio in ratios) >= _MOSTLY * len(cards)


def _mostly_undercuts(slot: _Slot, cards: list[_Card], counts: Callable[[_Card, _Slot], bool]) -> bool:
    """Whether, in most of its cards, the slot is lower than a rival that `counts`. The reader takes that for a sale."""
    undercut = sum(
        any(rival.value > card.slots[slot].value and counts(card, other) for other, rival in card.rivals(slot).items())
        for card in cards
    )
    return undercut >= max(_MOSTLY * len(cards), LEAST_WITNESSES)


def _has_fewer_words(slot: _Slot, card: _Card, other: _Slot) -> bool:
    """A condition has to be put in words, though the reader may not know them; a price needs none."""
    return _letters_beside(card, slot) >= _SHORTEST_CONDITION and not _letters_beside(card, other)


def _letters_beside(card: _Card, slot: _Slot) -> int:
    """In the amount's element, or in its parent if that holds no other amount."""
    own, letters = card.slots[slot], 0
    others = {
        holder for other in card.amounts if other.value != own.value for holder in lineage(other.element, card.record)
    }
    for holder in lineage(own.element, card.record, 2):
        if holder in others or len(text := card.record.text(holder)) > _LONGEST_CONDITION:
            break
        letters = sum(map(str.isalpha, text.replace(own.amount.sign or "", "")))
    return letters


def _is_usual(sole_styles: Counter[_Style], slot: _Slot, card: _Card, other: _Slot) -> bool:
    """An amount that is styled just like other cards' only price is not struck out, so it is no former price."""
    is_styled_apart = card.slots[other].element.get("class") not in (None, card.slots[slot].element.get("class"))
    return is_styled_apart and sole_styles[_style(card, other)] >= LEAST_WITNESSES


def _style(card: _Card, slot: _Slot) -> _Style:
    return tuple(
        (holder.tag, holder.get("class"), holder.get("style"))
        for holder in lineage(card.slots[slot].element, card.record)
    )


def _outvoted(verdicts: Iterable[dict[_Slot, bool]]) -> set[_Slot]:
    """The slots that were wrong where another of the card's was right: twice or more, and more often than not."""
    votes = Counter(vote for card in verdicts if len(set(card.values())) > 1 for vote in card.items())
    return {slot for slot, _ in votes if votes[slot, False] >= max(LEAST_WITNESSES, votes[slot, True] + 1)}


def _witness_verdicts(card: _Card) -> dict[_Slot, bool]:
    witness = card.record.witness
    return (
        {slot: witness.confirms_price(one.value, one.range_end) for slot, one in card.slots.items()} if witness else {}
    )


def _data_verdicts(card: _Card) -> dict[_Slot, bool]:
    """Data that gives a former price has no say. JSON-LD often does so, and is doubted even if the card is unclear."""
    record, prices = card.record, card.price()
    stated = [amount for amount in card.slots.values() if amount.value in record.declared_prices]
    is_marked_former = any(amount.cues & {"former", "recommended"} for amount in stated)
    looks_former = prices is not None and prices.regular in stated and not attribute_prices(record.parts)
    return {} if is_marked_former or looks_former else {slot: one in stated for slot, one in card.slots.items()}


def _markup(element: Element) -> str:
    return f"{element.tag}.{_SERIAL_NUMBER.sub('', element.get('class', ''))}"
