"""Which values in a JSON record are its price, its regular price and its currency, and in what units."""

from collections import Counter
from collections.abc import Callable, Iterator
from decimal import Decimal
from itertools import combinations
from typing import NamedTuple

from shopbot_scrapy.errors import InductionError
from shopbot_scrapy.induction.json_table import Column, Table
from shopbot_scrapy.reading.results.json_wrapper import MAX_MINOR_DIGITS, Money, money_in, text_in
from shopbot_scrapy.reading.terms.money import DecimalMark, currency_of, find_amounts, learn_decimal_mark

AGREEMENT = 0.7

_USUAL_MINOR_DIGITS = (0, 2, 3, 4, 6)
_CENT = Decimal("0.01")
_LEAST_IN_MINOR_UNITS = 100
_LONGEST_PRICE = 40


class Pricing(NamedTuple):
    column: Column
    scale: Column | int
    decimal_mark: DecimalMark | None

    def amounts(self, choose: Callable[..., Money | None] = min) -> list[Decimal | None]:
        digits = self.scale.values if isinstance(self.scale, Column) else [self.scale] * len(self.column.values)
        found = (money_in(value, self.decimal_mark, choose) for value in self.column.values)
        return [money.amount.scaleb(-(n or 0)) if money else None for money, n in zip(found, digits, strict=True)]


def find_pricing(table: Table) -> Pricing:
    """The reading that gives the prices on the page; where it showed none, the one that the names suggest."""
    if not any(card and card.price for card in table.cards):
        return _by_name(table)
    options = [Pricing(column, scale, _mark(column)) for column in _amount_columns(table) for scale in _scales(table)]
    best = max(options, key=lambda option: (agreement(table, option), _name_rank(option.column)), default=None)
    if best is None or agreement(table, best) < AGREEMENT:
        raise InductionError("no value in the JSON records gives the prices that the page showed")
    return best


def agreement(table: Table, pricing: Pricing) -> float:
    """The share of the shown prices that this reading gives."""
    pairs = [(amount, card.price) for amount, card in table.beside_cards(pricing.amounts()) if card.price]
    return sum(amount is not None and abs(amount - price) < _CENT for amount, price in pairs) / (len(pairs) or 1)


def _by_name(table: Table) -> Pricing:
    named = (column for column in _amount_columns(table) if column.suggests("price") and _texts(column))
    column = max((column for column in named if not column.suggests("not_price")), key=_name_rank, default=None)
    if column is None:
        raise InductionError("the JSON records have no prices")
    pricing = Pricing(column, _scales(table)[0], _mark(column))
    if isinstance(pricing.scale, Column):
        return pricing
    if column.suggests("minor_units"):
        return pricing._replace(scale=2)
    if all(text.isdecimal() and int(text) >= _LEAST_IN_MINOR_UNITS for text in _texts(column)):
        raise InductionError("the JSON's prices may be in cents, and no rendered page shows whether they are")
    return pricing


def _amount_columns(table: Table) -> Iterator[Column]:
    """Besides the table's own, each reduced price that only some records have, backed by the usual price.

    Likewise two that stand in for each other, such as a single price and the start of a range.
    """
    columns = [column for column in table.columns if _holds_amounts(column)]
    yield from columns
    named = [column for column in columns if column.suggests("price") and column.is_single]
    for reduced in (column for column in named if column.suggests("reduced")):
        for usual in (column for column in named if not column.suggests("reduced")):
            pairs = [list(pair) for pair in zip(reduced.values, usual.values, strict=True)]
            yield Column(f"[{reduced.path}, {usual.path}]", pairs)
    for one, other in combinations((column for column in named if any(column.values)), 2):
        both = list(zip(one.values, other.values, strict=True))
        if all((first is None) != (second is None) for first, second in both):
            yield Column(f"{one.path} || {other.path}", [second if first is None else first for first, second in both])


def _texts(column: Column) -> list[str]:
    flat = (item for value in column.values for item in (value if isinstance(value, list) else [value]))
    return [text for item in flat if (text := str(item) if isinstance(item, float) else text_in(item))]


def _holds_amounts(column: Column) -> bool:
    """A column that is empty in the samples may fill when something goes on sale."""
    if not (texts := _texts(column)):
        return column.suggests("price") and not any(column.values)
    return all(len(text) <= _LONGEST_PRICE and (text[0].isdigit() or find_amounts(text)) for text in texts)


def _mark(column: Column) -> DecimalMark | None:
    return learn_decimal_mark(amount.number for text in _texts(column) for amount in find_amounts(text, bare=True))


def _scales(table: Table) -> list[Column | int]:
    stated = [
        column
        for column in table.named("exponent")
        if all(v in (None, *range(MAX_MINOR_DIGITS + 1)) for v in column.values)
    ]
    return [*stated, *_USUAL_MINOR_DIGITS]


def _name_rank(column: Column) -> tuple[bool, bool, float, bool, bool, bool]:
    """Samples with no sale show the same amount under several names. A sale's price may be gone tomorrow."""
    filled = sum(money_in(value) is not None for value in column.values) / len(column.values)
    is_former = column.suggests("former") and not column.suggests("reduced")
    return (
        column.suggests("price"),
        not (is_former or column.suggests("not_price")),
        filled,
        not column.is_one_of_many,
        column.suggests("reduced"),
        column.path.startswith("[") == column.suggests("sale"),
    )


def find_regular_price(table: Table, pricing: Pricing) -> str | None:
    """A higher amount that the page showed beside the price, or that is named as the former price."""
    prices = pricing.amounts()

    def merit(column: Column) -> tuple[int, bool]:
        amounts = pricing._replace(column=column).amounts()
        higher = [
            amount if amount and price and amount > price else None
            for amount, price in zip(amounts, prices, strict=True)
        ]
        shown = sum(amount in card.amounts for amount, card in table.beside_cards(higher))
        return shown, column.suggests("former") or f", {column.path}]" in pricing.column.path

    rivals = (
        c for c in table.named("price") if _holds_amounts(c) and not c.suggests("not_price") and c != pricing.column
    )
    best = max(rivals, key=merit, default=None)
    return best.path if best and any(merit(best)) else None


def find_max_price(table: Table, pricing: Pricing) -> str | None:
    """The top of a range: a list of variants' prices that starts at the price, or an amount named as the highest."""
    prices = pricing.amounts()
    any_shown = any(card and card.is_range for card in table.cards)

    def merit(column: Column) -> tuple[float, bool, int] | None:
        reading = pricing._replace(column=column)
        ends = list(zip(prices, reading.amounts(), reading.amounts(max), strict=True))
        known = [(price, low, top) for price, low, top in ends if price and low and top]
        is_named = column.suggests("highest") or (not column.is_single and column.suggests("variants"))
        starts_there = sum(low == price for price, low, _ in known) > AGREEMENT * len(known) and not column.is_single
        if not (starts_there or column.suggests("highest")) or any(top < price for price, _, top in known):
            return None
        ranges = [bool(price and top and top > price) for price, _, top in ends]
        checks = [is_range == card.is_range for is_range, card in table.beside_cards(ranges)]
        agreed = sum(checks) / len(checks) if any_shown else 1.0
        if agreed < AGREEMENT or not (is_named or (any_shown and any(ranges))):
            return None
        return agreed, is_named, _shared_words(column, pricing.column)

    is_former = pricing.column.suggests("former") and not pricing.column.suggests("reduced")
    rivals = (c for c in table.named("price") if _holds_amounts(c) and (is_former or not c.suggests("former")))
    merits = {column.path: found for column in rivals if (found := merit(column))}
    return max(merits, key=merits.__getitem__, default=None)


def _shared_words(column: Column, other: Column) -> int:
    ours, theirs = set(column.words.split()), set(other.words.split())
    return len(ours & theirs) - len(ours - theirs)


def find_currency(table: Table, pricing: Pricing) -> str | None:
    """The column of currency codes nearest the price, unless the page's signs rule its codes out."""
    signs = Counter(card.sign for card in table.cards if card and card.sign)

    def fits(column: Column) -> bool:
        codes = {currency_of(text.upper()) for text in _texts(column)}
        return (
            bool(codes)
            and None not in codes
            and all(currency_of(sign, code) == code for sign in signs for code in codes)
        )

    best = max(filter(fits, table.named("currency")), key=lambda c: _shared_words(c, pricing.column), default=None)
    return best.path if best else None
