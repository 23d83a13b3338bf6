"""The price history of the listings that a person asks for by words, by address or by shop."""

from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

from msgspec import Struct

from shopbot_scrapy.items import Offer
from shopbot_scrapy.matching.text import fold, words_of
from shopbot_scrapy.storage.database import execute
from shopbot_scrapy.storage.history import DAY_SECONDS, load_history
from shopbot_scrapy.storage.listing_keys import marks_of
from shopbot_scrapy.ways.site import is_address, web_address

# Prices that an earlier ShopBot stored have no title until their listing is next seen.
_LISTINGS = """
    SELECT listing, shop_name(shop) AS shop, title, url FROM listings
    UNION ALL SELECT former, shop_name(shop), '', NULL FROM former_listings WHERE listing IS NULL
    ORDER BY title, shop
"""


class PastPrice(Struct, frozen=True):
    seen_at: datetime
    shop: str
    title: str | None
    price: Decimal
    currency: str | None
    url: str | None
    listing: str
    sold_out: bool = False


def past_prices(folder: Path, query: str = "", shop: str | None = None, days: int | None = None) -> list[PastPrice]:
    """Listing by listing, the oldest first. `query` is words that a title must all have, or a page's address."""
    listings = [row for row in execute(folder, _LISTINGS) if shop in (None, row["shop"])]
    asked = [row["listing"] for row in listings if _fits(query, row["title"], row["url"])]
    since = int(datetime.now(UTC).timestamp()) - days * DAY_SECONDS if days else 0
    return [
        PastPrice(
            datetime.fromtimestamp(int(one.seen_at), UTC),
            one.shop,
            one.title,
            one.price,
            one.currency or None,
            one.url,
            one.listing,
            one.sold_out,
        )
        for one in load_history(folder, asked, since)
    ]


def _fits(query: str, title: str, url: str | None) -> bool:
    if not is_address(query):
        return all(word in fold(title) for word in words_of(fold(query)))
    asked, known = marks_of([Offer(title=title, url=web_address(query)), Offer(title=title, url=url)])
    return asked.path == known.path
