"""The listings that searches have seen, each under a key that outlasts its title and its link."""

import json
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence

from shopbot_scrapy.items import Offer
from shopbot_scrapy.storage.database import Database
from shopbot_scrapy.storage.listing_keys import Marks, digest, former_keys, listing_of, marks_of, recognise, updated

_SHARING_A_MARK = " UNION ALL ".join(
    f"SELECT rowid FROM listings WHERE shop = shop_id(:shop) AND {mark} != '' "
    f"AND {mark} IN (SELECT value FROM json_each(:{mark}))"
    for mark in ("path", "name", "sku")
)
_CANDIDATES = f"SELECT listing, {', '.join(Marks._fields)} FROM listings WHERE rowid IN ({_SHARING_A_MARK})"


def find_listings(database: Database, offers: Sequence[Offer]) -> dict[int, str]:
    """From the place of each offer that is known to its key. Nothing is noted."""
    keys: dict[int, str] = {}
    for shop, places in _by_shop(offers):
        marks = marks_of([offers[place] for place in places])
        found = recognise(marks, _candidates(database, shop, marks))
        keys |= {places[index]: listing for index, listing in found.items()}
    return keys


def record_listings(database: Database, offers: Sequence[Offer]) -> list[str]:
    """Each offer's key. Give all of one search's offers at once, and once: they are told apart from each other."""
    keys: dict[int, str] = {}
    for shop, places in _by_shop(offers):
        keys |= dict(zip(places, _record(database, shop, [offers[place] for place in places]), strict=True))
    return [keys[place] for place in range(len(offers))]


def joined_keys(database: Database, key: str) -> list[str]:
    """The listing's present key, and then its former ones, given any of them."""
    joined = database.execute("SELECT listing FROM former_listings WHERE former = ?", [key]).fetchone()
    listing = (joined and joined["listing"]) or key
    others = database.execute("SELECT former FROM former_listings WHERE listing = ? AND former != listing", [listing])
    return [listing, *(former for (former,) in others)]


def _by_shop(offers: Sequence[Offer]) -> Iterator[tuple[str, list[int]]]:
    places = defaultdict(list)
    for place, offer in enumerate(offers):
        places[offer.shop].append(place)
    return iter(places.items())


def _candidates(database: Database, shop: str, seen: Sequence[Marks]) -> dict[str, Marks]:
    clues = {
        "path": [path for marks in seen for path in {marks.path, marks.link}],
        "name": [marks.name for marks in seen],
        "sku": [marks.sku for marks in seen],
    }
    rows = database.execute(_CANDIDATES, {"shop": shop} | {name: json.dumps(clues[name]) for name in clues})
    return {listing: Marks._make(marks) for listing, *marks in rows}


def _record(database: Database, shop: str, offers: Sequence[Offer]) -> Iterator[str]:
    seen = marks_of(offers)
    known = _candidates(database, shop, seen)
    found = recognise(seen, known)
    identity = database.identities.of(shop)
    hashed = database.execute("SELECT hashed_shop FROM former_listings WHERE shop = ? LIMIT 1", [identity]).fetchone()
    for place, offer in enumerate(offers):
        listing = found.get(place)
        marks = updated(known[listing], seen[place]) if listing else seen[place]
        if not listing or marks != known[listing]:
            former = _unjoined(database, former_keys(offer, hashed[0])) if hashed else []
            listing = listing or _unused_key(database, former[0] if former else listing_of(offer), former)
            row = (listing, identity, offer.title, offer.url, *marks)
            database.execute(f"REPLACE INTO listings VALUES ({', '.join('?' * len(row))})", row)
            for key in former:
                database.execute("UPDATE former_listings SET listing = ? WHERE former = ?", [listing, key])
        yield listing


def _unjoined(database: Database, keys: Sequence[str]) -> list[str]:
    query = "SELECT 1 FROM former_listings WHERE former = ? AND listing IS NULL"
    return [key for key in keys if database.execute(query, [key]).fetchone()]


def _unused_key(database: Database, key: str, own: Container[str]) -> str:
    query = "SELECT 1 FROM listings WHERE listing = ?1 UNION ALL SELECT 1 FROM former_listings WHERE former = ?1"
    while key not in own and database.execute(query, [key]).fetchone():
        key = digest(key)
    return key
