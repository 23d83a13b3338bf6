"""Reads a watch's plan as a person typed it."""

from collections.abc import Mapping
from decimal import Decimal, InvalidOperation

import msgspec
from babel.numbers import is_currency

from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.storage.watch_records import Plan, Rule
from shopbot_scrapy.ways.site import is_address, web_address


def plan_from(search: Mapping[str, str], rule: Mapping[str, str], minutes: int) -> Plan:
    """Takes the values as they were typed."""
    search = {name: " ".join(value.split()) for name, value in search.items() if value.strip()}
    if "list" in search and (others := sorted(search.keys() - {"list"})):
        raise WrongCallError(f"a saved list's watch takes no {others[0]}; save the list again to change it")
    if is_address(search.get("q", "")):
        if filters := sorted(search.keys() - {"q", "domain"}):
            raise WrongCallError(f"a watch on one product page takes no {filters[0]}")
        search = {"q": web_address(search["q"])}
    try:
        return Plan(search, _rule(rule), minutes)
    except (ValueError, msgspec.ValidationError) as error:
        raise WrongCallError(f"cannot watch that: {error}") from None


def _rule(typed: Mapping[str, str]) -> Rule:
    """A form sends the fields that its kind of rule has no use for, too."""
    kind = typed.get("kind")
    amount = _amount(typed.get("amount", "")) if kind in ("below", "drop", "rise") else Decimal(0)
    currency = typed.get("currency", "").strip().upper() if kind == "below" else ""
    if currency and not is_currency(currency):
        raise ValueError(f"{currency!r} is not a currency's three-letter code, such as EUR")
    return msgspec.convert({**typed, "amount": amount, "currency": currency}, Rule)


def _amount(typed: str) -> Decimal:
    """A comma before three digits is refused: 1,200 means different amounts to different people."""
    whole, comma, cents = typed.strip().removesuffix("%").partition(",")
    try:
        return Decimal(f"{whole}.{cents}" if 0 < len(cents) < 3 else f"{whole}{comma}{cents}" or "0")
    except InvalidOperation:
        raise WrongCallError(f"write the amount as a plain number such as 19.50, not {typed!r}") from None
