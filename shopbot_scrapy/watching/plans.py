"""What a watch looks at, when it fires, and how often it is checked."""

from collections.abc import Mapping
from decimal import Decimal, InvalidOperation

import msgspec
from babel.numbers import is_currency
from msgspec import Struct

from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.searching.site import web_address
from shopbot_scrapy.shopping.addresses import is_address
from shopbot_scrapy.watching.rules import Rule

DEFAULT_MINUTES, MIN_MINUTES, MAX_MINUTES = 360, 5, 525_600


class Plan(Struct, frozen=True):
    search: dict[str, str]
    """The shop spider's arguments, or only `q`, with a product page's address, or only a saved `list`."""
    rule: Rule
    minutes: int = DEFAULT_MINUTES

    def __post_init__(self) -> None:
        if not MIN_MINUTES <= self.minutes <= MAX_MINUTES:
            raise ValueError(f"checks must be from {MIN_MINUTES} minutes to a year apart")
        if (self.rule.kind == "digest") != ("list" in self.search):
            raise ValueError("a digest is the rule of a saved list, and of nothing else")
        if self.rule.kind == "below" and not (self.rule.currency or self.page):
            raise ValueError("name the price's currency, such as EUR")

    @property
    def words(self) -> str:
        return self.search.get("q") or " ".join(self.search.values())

    @property
    def page(self) -> str | None:
        return self.search["q"] if is_address(self.search.get("q", "")) else None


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
