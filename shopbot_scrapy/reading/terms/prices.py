"""The one price reader: which of the amounts on a card is what anyone pays now for one unit.

Lists, product pages, JSON, feeds and markup all choose by `choose_price`.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from shopbot_scrapy.items import Offer
from shopbot_scrapy.reading.pages.layout import Layout
from shopbot_scrapy.reading.pages.page import INLINE_TAGS, Element, fragment_of
from shopbot_scrapy.reading.terms.amounts import ShownAmount, amounts_in
from shopbot_scrapy.reading.terms.cues import says_something
from shopbot_scrapy.reading.terms.money import DecimalMark

__all__ = ["Prices", "ShownAmount", "choose_price", "price_in_text", "shown_amounts"]

_FORMER = frozenset({"struck", "former", "recommended"})
_KNOWN_WORDS = frozenset({"announced", "lowest", "free_shipping"})
_NEIGHBOUR_GAP = 20
_DEEPEST_DISCOUNT = 10
_LONGEST_CONDITION = 60
_LEAST_EDITIONS = 3
_CAVEATS = {
    "members": "this price needs a membership, a card or a code",
    "multi_buy": "this price is for buying several",
    "net": "this price is without tax",
}


class Prices(NamedTuple):
    current: ShownAmount
    regular: ShownAmount | None = None
    per_unit: ShownAmount | None = None
    shipping: ShownAmount | None = None

    def add_to(self, offer: Offer) -> None:
        """All but the currency, which depends on the page."""
        current = self.current
        offer.price, offer.max_price, offer.price_from = current.value, current.range_end, current.is_lowest
        if self.regular:
            offer.regular_price = self.regular.value
        if self.per_unit:
            offer.unit_price, offer.unit = self.per_unit.value, self.per_unit.unit
        if self.shipping:
            offer.shipping = self.shipping.value
        if current.is_doubtful:
            offer.notes += [caveat for role, caveat in _CAVEATS.items() if role in current.cues]


def shown_amounts(
    blocks: Sequence[Element], record: Element, decimal_mark: DecimalMark | None, *, bare: bool = False, title: str = ""
) -> list[ShownAmount]:
    """The amounts in these parts of a record, each with its cues. `bare` admits numbers that have no currency sign."""
    return amounts_in(Layout(*blocks), record, decimal_mark, bare=bare, title=title)


def price_in_text(text: str, decimal_mark: DecimalMark | None = None) -> Prices | None:
    """The price in a value from JSON, a feed or markup, which may hold HTML. It is read as a card is.

    >>> price_in_text("$20 Save $5").current.value, price_in_text("<del>30,00</del> 24,50").current.value
    (Decimal('20'), Decimal('24.50'))
    """
    block = fragment_of(f"<p class=price>{text}</p>")
    shown = shown_amounts([block], block, decimal_mark)
    has_signs = any(one.amount.sign for one in shown)
    return choose_price(shown if has_signs else shown_amounts([block], block, decimal_mark, bare=True))


def choose_price(shown: Sequence[ShownAmount]) -> Prices | None:
    """The likeliest amount, the first among equals. Of two side by side, the plainer wins, or else the lower."""
    candidates = [amount for amount in shown if amount.may_be_price]
    if not candidates:
        return None
    if len(shown) == 1:
        return Prices(shown[0])
    candidates = _without_editions(candidates)
    best = max(candidates, key=lambda amount: amount.weight)
    current = next((amount for amount in candidates if _is_plainer(amount, best)), best)
    formers = [amount for amount in shown if amount.cues & _FORMER and "unit" not in amount.cues]
    if "former" in current.cues and any("struck" in amount.cues and amount.value < current.value for amount in shown):
        return None  # reduced twice, to a price that is not shown
    if rival := next((amount for amount in candidates if _is_before_or_after_a_cut(current, amount)), None):
        low, high = sorted((current, rival), key=lambda amount: amount.value)
        # Words that only the lower has are more likely its condition, as in "£3 with MyShop", than news of a sale.
        current, formers = (high, formers) if _is_plainer(high, low) else (low, [*formers, high])
    regular = next((amount for amount in formers if amount.value > current.value), None)
    if regular and "members" in current.cues and "recommended" not in regular.cues:
        current, regular = regular, None
    if current.cues & _FORMER and any("members" in amount.cues for amount in shown):
        current = replace(current, cues=current.cues - {"struck", "former"})  # it is former only to members
    return Prices(
        current,
        regular,
        per_unit=next((amount for amount in shown if amount.unit and "struck" not in amount.cues), None),
        shipping=next((one for one in shown if "shipping" in one.cues and not one.cues & {"struck", "hidden"}), None),
    )


def _without_editions(candidates: list[ShownAmount]) -> list[ShownAmount]:
    """Three or more like rows list other editions, if an amount that is as likely stands apart from them."""
    if len(candidates) <= _LEAST_EDITIONS:
        return candidates
    best = max(candidates, key=lambda amount: amount.weight)
    rest = [amount for amount in candidates if amount is not best and not _are_rows_of_a_table(best, amount)]
    has_own = any(one.weight == best.weight and "price" in one.cues and not one.remark.strip() for one in rest)
    return rest if has_own and len(candidates) - len(rest) >= _LEAST_EDITIONS else candidates


def _is_plainer(amount: ShownAmount, other: ShownAmount) -> bool:
    """Of two equals. A condition has to be shown, if only by unknown words or an icon; a price needs none."""
    if amount.weight != other.weight or amount.value == other.value:
        return False
    is_neighbour = _gap(amount, other) <= _LONGEST_CONDITION and amount.value * _DEEPEST_DISCOUNT >= other.value
    if not is_neighbour and (amount.value < other.value or not says_something(other.remark)):
        return False
    plain, marked = _words_of(amount, other), _words_of(other, amount)
    return plain < marked or (plain == marked and other.is_set_apart > amount.is_set_apart)


def _words_of(amount: ShownAmount, other: ShownAmount) -> frozenset[str]:
    """Those in its run of text, or that lead up to it. A badge of its own may as well announce a sale."""
    parent = amount.element.getparent()
    if parent is None or parent in (other.element, *other.element.iterancestors()) or amount.cues & _KNOWN_WORDS:
        return says_something(amount.remark)
    return says_something(amount.remark) or says_something(parent.text or "")


def _gap(one: ShownAmount, other: ShownAmount) -> int:
    return max(one.amount.start - other.amount.end, other.amount.start - one.amount.end)


def _is_before_or_after_a_cut(best: ShownAmount, other: ShownAmount) -> bool:
    """Whether the two are one product's old and new price, though their cues do not say so."""
    if other.value == best.value or "multi_buy" in best.cues:
        return False
    is_mislabelled = other.value < best.value and other.cues - best.cues - {None, "price"} == {"former"}
    if other.weight != best.weight and not (is_mislabelled and best.cues.isdisjoint(("current", "announced"))):
        return False
    first, second = sorted((best.amount, other.amount), key=lambda amount: amount.start)
    low, high = sorted((best.value, other.value))
    is_near = second.start - first.end <= _NEIGHBOUR_GAP + first.end - first.start
    return is_near and high <= low * _DEEPEST_DISCOUNT and not _are_rows_of_a_table(best, other)


def _are_rows_of_a_table(first: ShownAmount, second: ShownAmount) -> bool:
    """Amounts on lines of their own, with the very same classes, are those of variants: neither looks struck out."""
    is_styled = is_apart = False
    lineages = ((amount.element, *amount.element.iterancestors()) for amount in (first, second))
    for one, other in zip(*lineages, strict=False):
        if one is other:
            break
        if one.tag != other.tag or any(one.get(name) != other.get(name) for name in ("class", "style")):
            return False
        is_styled |= bool(one.get("class")) or one.tag == "tr"
        is_apart |= one.tag not in INLINE_TAGS
    return is_styled and is_apart
