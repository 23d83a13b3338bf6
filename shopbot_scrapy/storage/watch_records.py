"""What is stored of a watch: what it looks at, when it fires, and what it has seen."""

import re
from collections.abc import Callable
from decimal import Decimal
from typing import Literal, NamedTuple, Self

from msgspec import Struct
from msgspec.structs import replace

from shopbot_scrapy.items import Availability
from shopbot_scrapy.storage.identities import with_shops
from shopbot_scrapy.ways.site import is_address

DEFAULT_MINUTES, MIN_MINUTES, MAX_MINUTES = 360, 5, 525_600

Kind = Literal["below", "drop", "rise", "back_in_stock", "new", "digest"]


class Rule(Struct, frozen=True, forbid_unknown_fields=True):
    kind: Kind
    amount: Decimal = Decimal(0)
    """A price for `below`; a percentage for `drop` and `rise`."""
    currency: str = ""
    """Of `below`. For one product page it may be empty, and is then the page's own."""

    def __post_init__(self) -> None:
        if self.kind in ("below", "drop", "rise") and not (self.amount.is_finite() and self.amount > 0):
            raise ValueError("the amount must be a number above 0")
        if self.kind == "drop" and self.amount >= 100:
            raise ValueError("a price cannot drop by 100% or more")

    def __str__(self) -> str:
        return {
            "below": f"below {self.amount} {self.currency}".strip(),
            "drop": f"a drop of {self.amount}%",
            "rise": f"a rise of {self.amount}%",
            "back_in_stock": "back in stock",
            "new": "a new result",
            "digest": "who moved and who undercuts",
        }[self.kind]


class Plan(Struct, frozen=True):
    search: dict[str, str]
    """The shop spider's arguments, or only `q`, with a product page's address, or only a saved `list`."""
    rule: Rule
    minutes: int = DEFAULT_MINUTES
    at: str | None = None
    """A time of day, such as "07:00", by this machine's clock. It then stands in for `minutes`."""

    def __post_init__(self) -> None:
        if self.at and not re.fullmatch(r"([01]\d|2[0-3]):[0-5]\d", self.at):
            raise ValueError(f"write the time of day as 07:00, not {self.at!r}")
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

    def with_shops(self, change: Callable[[str], str]) -> Self:
        return replace(self, search=with_shops(self.search, change))


class Seen(Struct, frozen=True, omit_defaults=True):
    price: Decimal | None = None
    """What the next price is compared with, in the shop's own currency."""
    currency: str | None = None
    availability: Availability = "unknown"
    sold_out_on_page: bool = False
    """Its product page took part in saying so, and only that page can say otherwise."""
    shop: str | None = None
    variant: str | None = None
    """The one that had the price."""
    words: frozenset[str] = frozenset()
    """Of its card while it was sold out."""


class Memory(Struct, frozen=True, omit_defaults=True):
    listings: dict[str, Seen] = {}
    shops: frozenset[str] = frozenset()
    """Those that have once answered in full, so that any result not seen before is new."""
    depths: dict[str, int] = {}
    """For the other shops, how far down their lists have been read."""
    shops_with_former_keys: frozenset[str] = frozenset()
    """Those not heard from since the upgrade from keys that a new title or link would change."""

    def with_shops(self, change: Callable[[str], str]) -> Self:
        return type(self)(
            {key: replace(seen, shop=seen.shop and change(seen.shop)) for key, seen in self.listings.items()},
            frozenset(map(change, self.shops)),
            {change(shop): depth for shop, depth in self.depths.items()},
            frozenset(map(change, self.shops_with_former_keys)),
        )


class Verdict(NamedTuple):
    memory: Memory
    news: list[str]
    """A line for each offer, in the order that they were given."""
