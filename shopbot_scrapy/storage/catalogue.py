"""The products of shops that cannot be searched, kept in a full-text index."""

import re
import time
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import astuple, dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import msgspec

from shopbot_scrapy.items import Offer
from shopbot_scrapy.storage.database import execute, transaction

MAX_HITS = 500
LEAST_SHARE_LEFT = 0.5
"""A catalogue that shrinks below this share at once has more likely met a fault than lost its products."""
GRACE_SECONDS = 7 * 24 * 3600
"""Products that may have been lost to a fault are dropped once they have not been seen for this long."""
_TRIGRAM = 3


@dataclass(slots=True)
class CataloguePage:
    url: str
    rank: int
    """Pages of lower rank are fetched first."""
    fetched_at: float | None = None
    missed: bool = False
    """It may hold products that could not be read."""
    offers: int = 0


@dataclass(slots=True)
class CatalogueSnapshot:
    """The pages known at a shop, and the offers on those that have been fetched since it was loaded."""

    pages: dict[str, CataloguePage] = field(default_factory=dict)
    fresh: dict[str, list[Offer]] = field(default_factory=dict)

    @property
    def oldest(self) -> float | None:
        return min((page.fetched_at for page in self.pages.values() if page.fetched_at and page.offers), default=None)

    @property
    def size(self) -> int:
        return sum(page.offers for page in self.pages.values())

    @property
    def is_partial(self) -> bool:
        return any(page.missed or page.fetched_at is None for page in self.pages.values())


class Hits(NamedTuple):
    offers: list[Offer]
    total: int
    """Above MAX_HITS, some are left out."""


def load_snapshot(folder: Path, shop: str) -> CatalogueSnapshot:
    query = "SELECT url, rank, fetched_at, missed, offers FROM catalogue_pages WHERE shop = shop_id(?)"
    return CatalogueSnapshot({row["url"]: CataloguePage(*row) for row in execute(folder, query, [shop])})


def save_snapshot(folder: Path, shop: str, snapshot: CatalogueSnapshot) -> None:
    """Replace the offers of the pages fetched anew, and drop those of pages that are no longer known."""
    unchanged = msgspec.json.encode(list(snapshot.pages.keys() - snapshot.fresh.keys())).decode()
    with transaction(folder) as database:
        database.execute("DELETE FROM catalogue_pages WHERE shop = shop_id(?)", [shop])
        database.executemany(
            "INSERT INTO catalogue_pages VALUES (shop_id(?), ?, ?, ?, ?, ?)",
            [(shop, *astuple(page)) for page in snapshot.pages.values()],
        )
        database.execute(
            "DELETE FROM catalogue_offers WHERE shop = shop_id(?) AND page NOT IN (SELECT value FROM json_each(?))",
            [shop, unchanged],
        )
        database.executemany("INSERT INTO catalogue_offers VALUES (?, shop_id(?), ?, ?)", _rows(shop, snapshot.fresh))


def save_refreshed(folder: Path, shop: str, snapshot: CatalogueSnapshot) -> None:
    """Save it, but keep the products that a list may have lost to a fault, each with its own age.

    That is so if the list broke off; or if it has lost most of them, and either only repeats other pages or has done so
    along with most of the catalogue.
    """
    stored, before = _stored_offers(folder, shop), load_snapshot(folder, shop).pages
    now = {url: offers for url, offers in stored.items() if url in snapshot.pages} | snapshot.fresh
    shown_on = Counter(title for offers in now.values() for title in {offer.title for offer in offers})
    lists = {url: offers for url, offers in stored.items() if len(offers) > 1 and snapshot.fresh.get(url)}
    lost = {url: [offer for offer in offers if offer.title not in shown_on] for url, offers in lists.items()}
    is_sudden = sum(map(len, lost.values())) > sum(map(len, stored.values())) * (1 - LEAST_SHARE_LEFT)
    for url, offers in lost.items():
        page, fresh = snapshot.pages[url], snapshot.fresh[url]
        has_lost_most = len(offers) > len(lists[url]) * (1 - LEAST_SHARE_LEFT)
        only_repeats = all(shown_on[offer.title] > 1 for offer in fresh)
        kept = [offer for offer in offers if time.time() - _seen_at(offer) < GRACE_SECONDS]
        # A page that keeps products takes its date from them, below. One that was only missed has the clock's.
        were_kept = before[url].missed and before[url].fetched_at in list(map(_seen_at, lists[url]))
        if kept and (page.missed or ((has_lost_most or were_kept) and (only_repeats or is_sudden))):
            fresh += kept
            page.offers, page.missed, page.fetched_at = len(fresh), True, min(map(_seen_at, kept))
    save_snapshot(folder, shop, snapshot)


def _stored_offers(folder: Path, shop: str) -> dict[str, list[Offer]]:
    by_page = defaultdict(list)
    for page, offer in execute(folder, "SELECT page, offer FROM catalogue_offers WHERE shop = shop_id(?)", [shop]):
        by_page[page].append(msgspec.json.decode(offer, type=Offer))
    return by_page


def _seen_at(offer: Offer) -> float:
    return datetime.fromisoformat(offer.seen_at).timestamp() if offer.seen_at else 0


def save_relearned(folder: Path, shop: str, snapshot: CatalogueSnapshot) -> None:
    """Save a catalogue that was read from scratch. If it fell short, the old one's other pages stay beside it."""
    old = load_snapshot(folder, shop)
    if snapshot.is_partial or snapshot.size < old.size * LEAST_SHARE_LEFT:
        for url, page in old.pages.items():
            if page.offers and not snapshot.fresh.get(url):
                snapshot.pages[url] = replace(page, missed=True)
                snapshot.fresh.pop(url, None)
    save_refreshed(folder, shop, snapshot)


def search_catalogue(folder: Path, shop: str, words: str) -> Hits:
    """The offers that have all the words. A product that several pages list comes once, as it was last seen."""
    found, values = _matching(shop, words)
    rows = execute(
        folder, f"SELECT offer, count(*) OVER () {found} ORDER BY length(words) LIMIT ?", [*values, MAX_HITS]
    )
    offers = [msgspec.json.decode(offer, type=Offer) for offer, _ in rows]
    offers.sort(key=lambda offer: offer.seen_at or "")
    latest = {offer.url or offer.title: offer for offer in offers}
    return Hits(list({(one.title, one.price): one for one in latest.values()}.values()), rows[0][1] if rows else 0)


def lacks_barcodes(folder: Path, shop: str) -> bool:
    without = "json_extract(CAST(offer AS TEXT), '$.gtin') IS NULL"
    return bool(
        execute(folder, f"SELECT 1 FROM catalogue_offers WHERE shop = shop_id(?) AND {without} LIMIT 1", [shop])
    )


def _matching(shop: str, words: str) -> tuple[str, list[str]]:
    terms = re.findall(r"\w+", _folded(words))
    # The index cannot look up fewer than three letters.
    indexed = " ".join(f'"{term}"' for term in terms if len(term) >= _TRIGRAM)
    conditions = [
        "shop = shop_id(?)",
        *(["instr(words, ?)"] * len(terms) or ["FALSE"]),
        *(["words MATCH ?"] if indexed else []),
    ]
    return f"FROM catalogue_offers WHERE {' AND '.join(conditions)}", [shop, *terms, *filter(None, [indexed])]


def _rows(shop: str, offers_by_page: Mapping[str, list[Offer]]) -> Iterable[tuple[str, str, str, bytes]]:
    for page, offers in offers_by_page.items():
        for offer in offers:
            words = " ".join(
                filter(None, (offer.title, offer.brand, offer.sku, offer.gtin, offer.mpn, *offer.attributes.values()))
            )
            yield _folded(words), shop, page, msgspec.json.encode(offer)


def _folded(text: str) -> str:
    return "".join(
        letter for letter in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(letter)
    )
