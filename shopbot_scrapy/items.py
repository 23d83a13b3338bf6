"""The records that all packages share: what the spiders yield, and a product on a person's list."""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal, Self

from msgspec import Struct

Availability = Literal["in_stock", "out_of_stock", "preorder", "unknown"]
Condition = Literal["new", "used", "refurbished"]
Match = Literal["exact", "near", "other"]
Outcome = Literal["ok", "no_results", "forbidden", "blocked", "timeout", "unreachable", "broken", "skipped"]

OPTION_SEPARATOR = " / "


@dataclass(slots=True, kw_only=True)
class Offer:
    """One product at one shop, or one posting on a job board. Whatever the page does not say is None."""

    # Read from the page.
    shop: str = ""
    title: str
    url: str | None = None
    price: Decimal | None = None
    currency: str | None = None
    regular_price: Decimal | None = None
    price_from: bool = False
    max_price: Decimal | None = None
    shipping: Decimal | None = None
    free_shipping_from: Decimal | None = None
    """The value of an order from which delivery is free."""
    unit_price: Decimal | None = None
    unit: str | None = None
    availability: Availability = "unknown"
    condition: Condition | None = None
    sku: str | None = None
    gtin: str | None = None
    mpn: str | None = None
    brand: str | None = None
    category: str | None = None
    image: str | None = None
    attributes: dict[str, str] = field(default_factory=dict)
    text: str = ""
    notes: list[str] = field(default_factory=list)
    search_url: str | None = None
    position: int | None = None
    """Its place in the shop's own list, from 1."""
    seen_at: str | None = None
    checked: bool = False
    """Its product page bore out the price."""
    unsure: bool = False
    """ShopBot doubts that it reads this shop's lists rightly."""

    # Judged against what the person asked for.
    match: Match | None = None
    match_reason: str | None = None
    """Why it is not exact."""
    relevance: float | None = None
    set_aside: str | None = None
    total: Decimal | None = None
    total_currency: str | None = None
    suspect: str | None = None
    product: int | None = None
    variant: str | None = None
    """Its options, as in "2TB / Black". If it was asked for, the title ends with them."""
    specs: dict[str, str] = field(default_factory=dict)
    """From its page, in the shop's own words."""
    rating: float | None = None
    """Out of 5, as its page declares."""
    reviews: int | None = None
    requirements: list[str] = field(default_factory=list)
    """For each of the query's requirements, this offer's value."""
    unknown: list[str] = field(default_factory=list)
    """The requirements of which it says nothing, if only they keep it from being exact."""
    change: Literal["new", "changed", "gone"] | None = None
    """Since the last run, in a catalogue's feed of changes."""

    @property
    def product_title(self) -> str:
        """Without the variant."""
        return self.title.removesuffix(f", {self.variant}") if self.variant else self.title

    @property
    def full_title(self) -> str:
        return f"{self.product_title}, {self.variant}" if self.variant else self.title

    @property
    def duplicate_key(self) -> tuple[object, ...]:
        """Equal for one offer that is seen twice. Shops put the search, or its place, into a link's query string."""
        return self.shop, (self.url or "").partition("?")[0], self.title, self.price, *self.attributes.values()

    def confirms_price(self, low: Decimal, high: Decimal | None = None) -> bool:
        """Whether this product page has a list's price. Either may give a range, and the other a variant within it.

        >>> Offer(title="Lantern", price=Decimal(25)).confirms_price(Decimal(18), Decimal(31))
        True
        """
        return self.price is not None and low <= (self.max_price or self.price) and self.price <= (high or low)


class Product(Struct, frozen=True, kw_only=True):
    """It has at least one of a name, a GTIN and a part number."""

    row: int = 0
    """Its line in the person's file."""
    name: str = ""
    brand: str | None = None
    gtin: str | None = None
    mpn: str | None = None
    sku: str | None = None
    """The person's own reference, which no other shop knows."""
    price: Decimal | None = None
    currency: str | None = None
    cost: Decimal | None = None
    """What the person pays for it."""

    # Of a shopping list's line.
    quantity: int = 1
    count_of: Literal["packs", "pieces", "containers", "either"] = "either"
    """What `quantity` counts. A pack may hold several pieces, or several containers such as tins."""
    amount: Decimal | None = None
    unit: Literal["kg", "l", "m", "item"] | None = None
    typed: str | None = None
    doubt: str | None = None
    """Why it cannot be read."""

    @classmethod
    def of(cls, offer: Offer) -> Self:
        return cls(
            **{name: getattr(offer, name) for name in ("brand", "gtin", "mpn", "price", "currency")},
            name=offer.full_title,
        )

    @property
    def label(self) -> str:
        return self.name or " ".join(filter(None, [self.brand, self.mpn or self.gtin]))


@dataclass(slots=True, kw_only=True)
class ShopReport:
    """How one shop took part in a search. `outcome` is None while it is being asked."""

    shop: str
    home: str | None = None
    outcome: Outcome | None = None
    reason: str = ""
    offers: int = 0
    set_aside: int = 0
    partial: bool = False
    """It answered, but some of its results could not be had."""
    seconds: float = 0.0
    search_url: str | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def answered(self) -> bool:
        return self.outcome in ("ok", "no_results")


@dataclass(slots=True, kw_only=True)
class LearningReport:
    """How learning one shop went. `tried` has a line for each way to ask that was given up."""

    shop: str
    home: str
    outcome: Outcome | None = None
    reason: str = ""
    score: float | None = None
    confidence: float | None = None
    """The chance that its lists are read rightly."""
    trust: str = ""
    """The confidence in words."""
    how_to_correct: str | None = None
    known_as: str | None = None
    """The learned shop that the address turned out to be a page of."""
    requests: int = 0
    tried: list[str] = field(default_factory=list)
    samples: list[Offer] = field(default_factory=list)


@dataclass(slots=True, kw_only=True)
class SearchCandidate:
    """A way to search a shop that has been found, and not yet tried."""

    page: str
    kind: str
    method: str
    action: str
    query_field: str | None
    score: float
