"""What the spiders yield."""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

Availability = Literal["in_stock", "out_of_stock", "preorder", "unknown"]
Condition = Literal["new", "used", "refurbished"]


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
    unit_price: Decimal | None = None
    unit: str | None = None
    availability: Availability = "unknown"
    condition: Condition | None = None
    sku: str | None = None
    gtin: str | None = None
    mpn: str | None = None
    brand: str | None = None
    image: str | None = None
    attributes: dict[str, str] = field(default_factory=dict)
    text: str = ""
    notes: list[str] = field(default_factory=list)
    search_url: str | None = None
    seen_at: str | None = None

    # Judged against what the person asked for.
    relevance: float | None = None
    set_aside: str | None = None
    total: Decimal | None = None
    total_currency: str | None = None
    suspect: str | None = None
    product: int | None = None
