"""The prices that searches have seen, each in the shop's own currency."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from pathlib import Path

from msgspec import Struct

from shopbot_scrapy.items import Offer
from shopbot_scrapy.storage.database import transaction
from shopbot_scrapy.storage.listing_keys import listing_of
from shopbot_scrapy.storage.listings import find_listings, joined_keys, record_listings

DAY_SECONDS = 86400
# Hops from day to day along the primary key, which spares every search the upkeep of a second index.
_PRICES_OF_LISTING = """
    WITH RECURSIVE days (day) AS (
        SELECT min(day) FROM prices WHERE day >= :since / 86400
        UNION ALL
        SELECT (SELECT min(day) FROM prices WHERE day > days.day) FROM days WHERE day IS NOT NULL
    )
    SELECT seen_at, price, currency, shop_name(shop), sold_out FROM prices
    WHERE day IN days AND listing = :listing AND seen_at >= :since
"""
_RECORD_A_CHANGE = """
    INSERT OR IGNORE INTO prices SELECT ?1, ?2, ?3, ?4, ?5, shop_id(?6), ?7 WHERE (?3, ?4, ?7) IS NOT (
        SELECT price, currency, sold_out FROM prices WHERE day = ?2 AND listing = ?1 ORDER BY seen_at DESC LIMIT 1
    )
"""


class PricePoint(Struct, frozen=True):
    listing: str
    shop: str
    seen_at: float
    price: Decimal
    currency: str
    title: str | None = None
    """The listing's latest. Unknown for one that only an earlier ShopBot has seen."""
    url: str | None = None
    sold_out: bool = False


def record_prices(folder: Path, offers: Sequence[Offer], now: float) -> list[str]:
    """Note what one search saw. Returns each offer's listing."""
    with transaction(folder) as database:
        database.execute("BEGIN IMMEDIATE")  # or two searches could each give a new listing a key of its own
        listings = record_listings(database, offers)
        day = int(now // DAY_SECONDS)
        rows = [
            (listing, day, str(one.price), one.currency or "", now, one.shop, one.availability == "out_of_stock")
            for listing, one in zip(listings, offers, strict=True)
            if one.price is not None
        ]
        database.executemany(_RECORD_A_CHANGE, rows)
    return listings


def listings_of(folder: Path, offers: Sequence[Offer]) -> list[str]:
    """The listing of each of a search's offers, without noting that they were seen."""
    with transaction(folder) as database:
        known = find_listings(database, offers)
    return [known.get(place) or listing_of(offer) for place, offer in enumerate(offers)]


def load_history(folder: Path, listings: Iterable[str], since: int = 0) -> list[PricePoint]:
    """Listing by listing, the oldest price first. A listing's former keys give its whole history too."""
    points, loaded = [], set()
    with transaction(folder) as database:
        for asked in listings:
            keys = joined_keys(database, asked)
            if keys[0] in loaded:
                continue
            loaded.add(keys[0])
            named = database.execute("SELECT title, url FROM listings WHERE listing = ?", keys[:1]).fetchone()
            title, url = named or (None, None)
            found = (database.execute(_PRICES_OF_LISTING, {"listing": key, "since": since}) for key in keys)
            points += [
                PricePoint(asked, shop, seen_at, Decimal(price), currency, title, url, bool(sold_out))
                for seen_at, price, currency, shop, sold_out in sorted(tuple(row) for rows in found for row in rows)
            ]
    return points
