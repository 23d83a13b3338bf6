"""The prices that searches have seen, each in the shop's own currency."""

from collections.abc import Iterable
from decimal import Decimal
from hashlib import blake2b
from pathlib import Path

from msgspec import Struct

from shopbot_scrapy.items import Offer
from shopbot_scrapy.storage.database import transaction

DAY_SECONDS = 86400
# Hops from day to day along the primary key, which spares every search the upkeep of a second index.
_PRICES_OF_LISTING = """
    WITH RECURSIVE days (day) AS (
        SELECT min(day) FROM prices
        UNION ALL
        SELECT (SELECT min(day) FROM prices WHERE day > days.day) FROM days WHERE day IS NOT NULL
    )
    SELECT * FROM prices WHERE day IN days AND listing = ? ORDER BY seen_at
"""


class PricePoint(Struct, frozen=True):
    listing: str
    shop: str
    seen_at: float
    price: Decimal
    currency: str


def listing_of(offer: Offer) -> str:
    """Names an offer from one search to the next. Shops put the search into a link's query, so that is left out."""
    identity = (offer.shop, (offer.url or "").partition("?")[0], offer.title, offer.sku, offer.condition)
    return blake2b(ascii(identity).encode(), digest_size=8).hexdigest()


def record_prices(folder: Path, offers: Iterable[Offer], now: float) -> None:
    rows = [
        (listing_of(offer), int(now // DAY_SECONDS), str(offer.price), offer.currency or "", now, offer.shop)
        for offer in offers
        if offer.price is not None
    ]
    with transaction(folder) as database:
        database.executemany("INSERT OR REPLACE INTO prices VALUES (?, ?, ?, ?, ?, ?)", rows)


def load_history(folder: Path, listings: Iterable[str]) -> list[PricePoint]:
    """Listing by listing, the oldest price first."""
    with transaction(folder) as database:
        return [
            PricePoint(listing, row["shop"], row["seen_at"], Decimal(row["price"]), row["currency"])
            for listing in dict.fromkeys(listings)
            for row in database.execute(_PRICES_OF_LISTING, [listing])
        ]
