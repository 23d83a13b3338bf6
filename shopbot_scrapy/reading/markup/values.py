"""Amounts, currencies and conditions in schema.org nodes."""

import re
from datetime import UTC, datetime
from decimal import Decimal

from shopbot_scrapy.reading.markup.nodes import Node, ShownText, children_of, term, text_at, values_of
from shopbot_scrapy.reading.terms.money import parse_number
from shopbot_scrapy.reading.terms.prices import price_in_text

_NOT_FOR_EVERYONE = ("validForMemberTier", "billingDuration", "billingIncrement")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_ONE_NUMBER = re.compile(r"[\d.,]+")
_CURRENCY_CODE = re.compile(r"[A-Z]{3}")
_PART_PAYMENTS = frozenset({"installment", "downpayment", "subscription"})


def is_for_everyone(terms: Node) -> bool:
    """False for an offer, a price or a delivery that needs a membership, a subscription or more than one unit."""
    quantities = (*children_of(terms, "eligibleQuantity"), *children_of(terms, "numItems"))
    least = (amount_at(quantity, "minValue", "value") or 1 for quantity in quantities)
    if (
        any(values_of(terms, name) for name in _NOT_FOR_EVERYONE)
        or term(text_at(terms, "priceComponentType")) in _PART_PAYMENTS
    ):
        return False
    return all(count <= 1 for count in least)


def is_current(start: str | None, end: str | None) -> bool:
    """Whether now lies between two ISO dates or times. One that is missing or unreadable sets no limit."""
    now = datetime.now(UTC)
    return (_moment(start, "T00:00") or now) <= now <= (_moment(end, "T23:59:59") or now)


def _moment(text: str | None, time_of_day: str) -> datetime | None:
    try:
        moment = datetime.fromisoformat(f"{text}{time_of_day}" if _DATE.fullmatch(text or "") else text or "")
    except ValueError:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def amount_at(node: Node, *names: str) -> Decimal | None:
    """The first of these properties that is above zero; else zero, if one says so."""
    zero = None
    for name in names:
        for value in values_of(node, name):
            if amount := None if isinstance(value, dict | list) else _amount(value):
                return amount
            zero = zero if amount is None else amount
    return zero


def _amount(value: object) -> Decimal | None:
    if _ONE_NUMBER.fullmatch(str(value)):
        return parse_number(str(value), None if isinstance(value, ShownText) else ".")
    return prices.current.value if (prices := price_in_text(str(value))) else None


def currency_at(node: Node, name: str) -> str | None:
    code = (text_at(node, name) or "").upper()
    return code if _CURRENCY_CODE.fullmatch(code) else None
