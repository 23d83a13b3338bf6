"""A walk through a whole shop, on disk: so that its memory stays flat, it can resume, and the next can be compared."""

import hashlib
import sqlite3
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, NamedTuple, Self
from urllib.parse import urlsplit

import msgspec

from shopbot_scrapy.items import Offer
from shopbot_scrapy.storage.database import execute, transaction

Road = Literal["listing", "feed", "sitemap", "links", "search", "earlier", "carried"]
"""An `earlier` page is known only from the run before, and a `carried` offer was not seen again."""
State = Literal["due", "retry", "read", "empty", "gone", "forbidden", "failed"]

RESUME_SECONDS = 12 * 3600
"""Last night's prices do not belong in tonight's feed."""
_AT_A_TIME = 200
_COMPARED = "title price regular_price currency availability sku gtin mpn brand category specs attributes"
_IS_THE_SAME = """(
    SELECT digest FROM run_offers WHERE run = :other AND url = own.url
    UNION ALL SELECT digest FROM run_offers WHERE run = :other AND name = own.name
)"""
_IS_IN_DOUBT = "(road != 'carried' AND page IN (SELECT url FROM run_pages WHERE run = :other AND state = 'empty'))"
"""A notice of maintenance looks like one that a product has gone, so it is believed the second time."""


class Page(NamedTuple):
    url: str
    road: Road
    rank: int
    """Pages of lower rank are fetched first."""
    listed: Sequence[Offer] = ()
    state: State = "due"


class Visited(NamedTuple):
    page: Page
    """With its new state."""
    offers: Sequence[Offer] = ()
    leads_to: Sequence[Page] = ()
    stated_count: int = 0
    canonical_url: str | None = None


@dataclass(frozen=True)
class CatalogueRun:
    folder: Path
    id: int

    @classmethod
    def begin(cls, folder: Path, shop: str, lists_only: bool, may_resume: bool) -> Self:
        own, now = "shop = shop_id(?) AND lists_only = ? AND NOT is_finished", time.time()
        with transaction(folder) as database:
            stale_before = now - RESUME_SECONDS * may_resume
            # As when its feed failed at the very end.
            has_old_offers = "EXISTS (SELECT 1 FROM run_offers WHERE run = catalogue_runs.id AND road = 'carried')"
            database.execute(
                f"DELETE FROM catalogue_runs WHERE {own} AND (active_at <= ? OR {has_old_offers})",
                [shop, lists_only, stale_before],
            )
            database.execute(
                "INSERT OR IGNORE INTO catalogue_runs (shop, lists_only, active_at) VALUES (shop_id(?), ?, ?)",
                [shop, lists_only, now],
            )
            [(number,)] = database.execute(f"SELECT id FROM catalogue_runs WHERE {own}", [shop, lists_only])
        return cls(folder, number)

    @classmethod
    def last(cls, folder: Path, shop: str, lists_only: bool) -> Self | None:
        query = "SELECT id FROM catalogue_runs WHERE shop = shop_id(?) AND lists_only = ? AND is_finished"
        return next((cls(folder, number) for (number,) in execute(folder, query, [shop, lists_only])), None)

    def kept_open(self) -> AbstractContextManager[object]:
        """For a walk's many small transactions, since SQLite empties its log whenever the last connection closes."""
        return transaction(self.folder)

    def due(self, most: int, follows_links: bool) -> list[Page]:
        query = """
            SELECT url, road, rank, listed, state FROM run_pages INDEXED BY run_pages_due
            WHERE run = ? AND state IN ('due', 'retry') AND (? OR road != 'links') ORDER BY rank LIMIT ?
        """
        return [
            Page(url, road, rank, msgspec.json.decode(listed, type=list[Offer]) if listed else (), state)
            for url, road, rank, listed, state in execute(self.folder, query, [self.id, follows_links, most])
        ]

    def record(
        self, visits: Sequence[Visited] = (), further: Iterable[Page] = (), stated_count: int = 0
    ) -> list[Offer]:
        """Returns the offers that this run had not seen."""
        # A page that seemed to have no product gets another look once a list names one there.
        note_page = """
            INSERT INTO run_pages (run, url, road, rank, listed) VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
            SET rank = min(rank, excluded.rank), listed = excluded.listed, state = 'due'
            WHERE listed IS NULL AND state IN ('due', 'empty', 'forbidden')
                AND (excluded.listed IS NOT NULL OR (state = 'due' AND excluded.rank < rank))
        """
        note_offer = "INSERT OR IGNORE INTO run_offers VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
        with transaction(self.folder) as database:
            database.executemany(
                "UPDATE run_pages SET state = ?, rank = ? WHERE run = ? AND url = ?",
                ((page.state, page.rank, self.id, page.url) for page, *_ in visits),
            )
            for pages in (further, *(visit.leads_to for visit in visits)):
                rows = (
                    (self.id, *page[:3], msgspec.json.encode(page.listed) if page.listed else None)
                    for page in pages
                    if not self._has(database, page.url, page.listed)
                )
                database.executemany(note_page, list(rows))
            database.execute(
                "UPDATE catalogue_runs SET active_at = ?, stated_count = max(stated_count, ?) WHERE id = ?",
                [time.time(), max([stated_count, *(visit.stated_count for visit in visits)]), self.id],
            )
            return [
                offer
                for visit in visits
                if not self._has(database, visit.page.url, visit.offers)
                for offer in visit.offers
                if database.execute(note_offer, [self.id, *_row(visit, offer)]).rowcount
            ]

    def stated_count(self) -> int:
        return sum(row[0] for row in self._rows("SELECT stated_count FROM catalogue_runs WHERE id = :run"))

    def due_count(self) -> int:
        return sum(row[0] for row in self._rows("SELECT count(*) FROM run_pages WHERE run = :run AND state = 'due'"))

    def offer_counts(self) -> Counter[Road]:
        return Counter(
            dict(map(tuple, self._rows("SELECT road, count(*) FROM run_offers WHERE run = :run GROUP BY 1")))
        )

    def sample(self, size: int) -> list[Offer]:
        query = f"SELECT offer FROM run_offers WHERE run = :run AND url NOTNULL ORDER BY digest LIMIT {size}"
        return [_decoded(offer) for (offer,) in self._rows(query)]

    def offers(self) -> Iterator[list[Offer]]:
        """Some at a time, in the order in which they were read."""
        return self._batches("NULL", "TRUE", None)

    def new_or_changed(self, before: Self | None) -> Iterator[list[Offer]]:
        change = f"iif(EXISTS {_IS_THE_SAME}, 'changed', 'new')"
        return self._batches(change, f"digest NOT IN {_IS_THE_SAME}", before)

    def gone_in(self, later: Self) -> Iterator[list[Offer]]:
        return self._batches("'gone'", f"NOT EXISTS {_IS_THE_SAME}", later)

    def pages_missed_by(self, later: Self) -> Iterator[list[str]]:
        for rows in self._rows_in_batches("page", f"NOT EXISTS {_IS_THE_SAME}", later):
            yield [page for _, page in rows]

    def doubtful_pages(self, before: Self | None) -> list[str]:
        """Those that had a product last time, and now show none without saying that it has gone."""
        query = f"""
            SELECT DISTINCT page FROM run_offers AS own
            WHERE run = :run AND {_IS_IN_DOUBT} AND NOT EXISTS {_IS_THE_SAME}
        """
        return [page for (page,) in execute(self.folder, query, {"run": before and before.id, "other": self.id})]

    def forbidden_count(self, road: Road) -> int:
        """Of pages for which no list stands in."""
        query = "SELECT count(*) FROM run_pages WHERE run = ? AND road = ? AND state = 'forbidden' AND listed ISNULL"
        return int(execute(self.folder, query, [self.id, road])[0][0])

    def failed_pages(self) -> list[tuple[Road, str]]:
        rows = self._rows("SELECT road, url FROM run_pages WHERE run = :run AND state = 'failed'")
        return list(map(tuple, rows))

    def carry_over(self, before: Self, is_short: bool) -> None:
        """Keeps what could not be seen again, also in place of a list's sparer offer at the same price."""
        unread = "(SELECT url FROM run_pages WHERE run = :other AND state = 'failed')"
        unseen = f"(page IN {unread} OR {_IS_IN_DOUBT})"
        untried = "page NOT IN (SELECT url FROM run_pages WHERE run = :other AND state != 'forbidden')"
        values = {"run": before.id, "other": self.id, "is_short": is_short}
        with transaction(self.folder) as database:
            database.execute(
                f"""
                DELETE FROM run_offers WHERE run = :other
                    AND (url, price) IN (SELECT url, price FROM run_offers WHERE run = :run AND {unseen})
                """,
                values,
            )
            database.execute(
                f"""
                INSERT OR IGNORE INTO run_offers
                SELECT NULL, :other, 'carried', page, url, product, name, price, digest, offer FROM run_offers AS own
                WHERE run = :run AND NOT EXISTS {_IS_THE_SAME} AND ({unseen} OR :is_short AND {untried})
                """,
                values,
            )

    def finish(self, before: Self | None) -> None:
        with transaction(self.folder) as database:
            database.execute("DELETE FROM catalogue_runs WHERE id = ?", [before and before.id])
            database.execute("DELETE FROM run_pages WHERE run = ?", [self.id])
            database.execute("UPDATE catalogue_runs SET is_finished = TRUE WHERE id = ?", [self.id])

    def discard(self) -> None:
        execute(self.folder, "DELETE FROM catalogue_runs WHERE id = ?", [self.id])

    def _has(self, database: sqlite3.Connection, url: str, offers: Sequence[Offer]) -> bool:
        """Whether the product has been read there, or at that address with or without a category's path ahead."""
        if not offers:
            return False
        query = "SELECT page FROM run_offers WHERE run = ? AND product = ?"
        paths = (_path(page) for (page,) in database.execute(query, [self.id, offers[0].product_title]))
        own = _path(url)
        return any(path.endswith(own) or own.endswith(path) for path in paths)

    def _batches(self, change: str, condition: str, other: Self | None) -> Iterator[list[Offer]]:
        for rows in self._rows_in_batches(f"offer, {change}", condition, other):
            yield [replace(_decoded(offer), change=kind) for _, offer, kind in rows]

    def _rows_in_batches(self, columns: str, condition: str, other: Self | None) -> Iterator[list[sqlite3.Row]]:
        query = f"""
            SELECT id, {columns} FROM run_offers AS own
            WHERE run = :run AND id > :after AND {condition} ORDER BY id LIMIT {_AT_A_TIME}
        """
        values = {"run": self.id, "other": other and other.id, "after": 0}
        while rows := execute(self.folder, query, values):
            values["after"] = rows[-1]["id"]
            yield rows

    def _rows(self, query: str) -> list[sqlite3.Row]:
        return execute(self.folder, query, {"run": self.id})


def _row(visit: Visited, offer: Offer) -> tuple[object, ...]:
    """With no code, its name takes the end of its address, which a category's path ahead of it does not change."""
    address = visit.canonical_url or urlsplit(offer.url or "").path.rstrip("/").rpartition("/")[2]
    name = "\n".join([offer.title, offer.sku or offer.gtin or address, *offer.attributes.values()])
    picture = (offer.image or "").partition("?")[0]
    compared = msgspec.json.encode([picture, *(getattr(offer, field) for field in _COMPARED.split())])
    digest = hashlib.blake2b(compared, digest_size=8).digest()
    where = visit.page.road, visit.page.url, offer.url
    return *where, offer.product_title, name, str(offer.price), digest, msgspec.json.encode(offer)


def _path(url: str) -> str:
    return "/" + url.split("/", 3)[-1]


def _decoded(offer: bytes) -> Offer:
    return msgspec.json.decode(offer, type=Offer)
