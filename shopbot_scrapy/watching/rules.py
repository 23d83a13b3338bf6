"""Which changes deserve an alert. A shop's silence is never a change, and neither is an exchange rate's move."""

from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Literal, NamedTuple

from msgspec import Struct

from shopbot_scrapy.items import Availability, Offer, ShopReport
from shopbot_scrapy.text import one_line

Kind = Literal["below", "drop", "rise", "back_in_stock", "new"]


class Rule(Struct, frozen=True, forbid_unknown_fields=True):
    kind: Kind
    amount: Decimal = Decimal(0)
    """A price for `below`; a percentage for `drop` and `rise`."""
    currency: str = ""

    def __post_init__(self) -> None:
        if self.kind in ("below", "drop", "rise") and not (self.amount.is_finite() and self.amount > 0):
            raise ValueError("the amount must be a number above 0")
        if self.kind == "drop" and self.amount >= 100:
            raise ValueError("a price cannot drop by 100% or more")
        if self.kind == "below" and not self.currency:
            raise ValueError("name the price's currency, such as EUR")

    def __str__(self) -> str:
        return {
            "below": f"below {self.amount} {self.currency}",
            "drop": f"a drop of {self.amount}%",
            "rise": f"a rise of {self.amount}%",
            "back_in_stock": "back in stock",
            "new": "a new result",
        }[self.kind]


class Seen(Struct, frozen=True):
    price: Decimal | None = None
    """What the next price is compared with, in the shop's own currency."""
    currency: str | None = None
    availability: Availability = "unknown"


class Memory(Struct, frozen=True):
    listings: dict[str, Seen] = {}
    shops: frozenset[str] = frozenset()
    """Those that have once answered in full. Only there can a result be called new."""


class Verdict(NamedTuple):
    memory: Memory
    news: list[str]


def review(rule: Rule, memory: Memory, offers: Mapping[str, Offer], reports: Iterable[ShopReport]) -> Verdict:
    """`offers` are by listing, and include those set aside: one that a filter lets in later is not new."""
    listings, news = dict(memory.listings), []
    for listing, offer in offers.items():
        if offer.suspect or (offer.unsure and not offer.checked and offer.price is not None):
            listings.setdefault(listing, Seen())
            continue
        before = listings.get(listing, Seen())
        is_new = listing not in listings and offer.shop in memory.shops
        change = _change(rule, before, offer, is_new)
        listings[listing] = _remembered(rule, before, offer, changed=bool(change))
        if change and offer.match == "exact" and not offer.set_aside:
            news.append(one_line(f"{offer.title} at {offer.shop}: {change} {offer.url or ''}").strip())
    answered = {report.shop for report in reports if report.answered and not report.partial}
    return Verdict(Memory(listings, memory.shops | answered), news)


def _change(rule: Rule, before: Seen, offer: Offer, is_new: bool) -> str | None:
    if rule.kind == "new":
        return "new" if is_new else None
    if rule.kind == "back_in_stock":
        return "back in stock" if (before.availability, offer.availability) == ("out_of_stock", "in_stock") else None
    if offer.price is None or offer.availability == "out_of_stock":
        return None
    now = f"{offer.price} {offer.currency or ''}".strip()
    if not before.price:
        return now if rule.kind == "below" and _is_below(rule, offer) else None
    if before.currency != offer.currency:
        return None
    percent = (offer.price - before.price) / before.price * 100
    met = {
        "below": percent < 0 and _is_below(rule, offer),
        "drop": -percent >= rule.amount,
        "rise": percent >= rule.amount,
    }
    return f"{now}, was {before.price}" if met[rule.kind] else None


def _is_below(rule: Rule, offer: Offer) -> bool:
    return offer.total is not None and offer.total_currency == rule.currency and offer.total < rule.amount


def _remembered(rule: Rule, before: Seen, offer: Offer, changed: bool) -> Seen:
    availability = before.availability if offer.availability == "unknown" else offer.availability
    if offer.price is None or offer.availability == "out_of_stock":
        return Seen(before.price, before.currency, availability)
    price = offer.price
    if before.price and before.currency == offer.currency and not changed and rule.kind in ("drop", "rise"):
        # Measured from the peak, or the trough, so that small steps add up.
        price = max(price, before.price) if rule.kind == "drop" else min(price, before.price)
    return Seen(price, offer.currency, availability)
