"""Saved product lists, a person's word on matches, and how far a comparison has come."""

import time
from collections.abc import Iterable
from pathlib import Path

import msgspec
from msgspec.structs import astuple, replace

from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.items import Product
from shopbot_scrapy.storage.database import Database, execute, execute_many, transaction
from shopbot_scrapy.storage.identities import with_shops

LONGEST_NAME = 100
RESUME_SECONDS = 6 * 3600
"""An interrupted comparison's prices are too old to use after this long."""


class Source(msgspec.Struct, frozen=True):
    """A file that a list follows, and how to read it."""

    path: str
    columns: dict[str, str] = {}
    sheet: str | None = None
    encoding: str | None = None


class SavedList(msgspec.Struct, frozen=True):
    products: list[Product]
    options: dict[str, str] = {}
    """Further arguments of the compare spider."""
    notes: list[str] = []
    """How its file was understood."""
    source: Source | None = None
    problem: str | None = None
    """Why its source could not be read just now."""

    @property
    def arguments(self) -> dict[str, str]:
        return self.options | {"products": msgspec.json.encode(self.products).decode()}


class Decision(msgspec.Struct, frozen=True):
    product: str
    shop: str
    url: str
    is_confirmed: bool


def check_name(name: str) -> None:
    if not (name.strip() and name.isprintable() and len(name) <= LONGEST_NAME and "/" not in name):
        raise WrongCallError(f"a list's name has 1 to {LONGEST_NAME} characters, and no slash")


def save_list(folder: Path, name: str, saved: SavedList) -> None:
    check_name(name)
    with transaction(folder) as database:
        database.execute("REPLACE INTO saved_lists VALUES (?, ?)", [name, encode_list(database, saved)])


def load_lists(folder: Path) -> dict[str, SavedList]:
    with transaction(folder) as database:
        rows = database.execute("SELECT name, list FROM saved_lists ORDER BY name")
        return {name: decode_list(database, content) for name, content in rows}


def load_list(folder: Path, name: str) -> SavedList:
    with transaction(folder) as database:
        if not (row := database.execute("SELECT list FROM saved_lists WHERE name = ?", [name]).fetchone()):
            raise WrongCallError(f"no list named {name!r} has been saved")
        return decode_list(database, row["list"])


def encode_list(database: Database, saved: SavedList) -> bytes:
    return msgspec.json.encode(replace(saved, options=with_shops(saved.options, database.identities.of), problem=None))


def decode_list(database: Database, content: bytes) -> SavedList:
    saved = msgspec.json.decode(content, type=SavedList)
    return replace(saved, options=with_shops(saved.options, database.identities.name_of))


def delete_list(folder: Path, name: str) -> None:
    with transaction(folder) as database:
        if not database.execute("DELETE FROM saved_lists WHERE name = ? RETURNING name", [name]).fetchall():
            raise WrongCallError(f"no list named {name!r} has been saved")
        database.execute("DELETE FROM list_runs WHERE list = ?", [name])


def load_decisions(folder: Path) -> list[Decision]:
    rows = execute(folder, "SELECT product, shop_name(shop), url, is_confirmed FROM match_decisions")
    return [Decision(product, shop, url, bool(is_confirmed)) for product, shop, url, is_confirmed in rows]


def replace_decisions(folder: Path, old: Iterable[Decision], new: Iterable[Decision]) -> None:
    with transaction(folder) as database:
        database.executemany(
            "DELETE FROM match_decisions WHERE product = ? AND shop = shop_id(?) AND url = ? AND is_confirmed = ?",
            map(astuple, old),
        )
        database.executemany("REPLACE INTO match_decisions VALUES (?, shop_id(?), ?, ?)", map(astuple, new))
        database.execute("DELETE FROM list_progress")  # its cells were found under the old decisions


class Checkpoint:
    """The cells of one comparison, each by its product's place in the list and its shop."""

    def __init__(self, folder: Path, run: str) -> None:
        self._folder, self._run = folder, run

    def load(self) -> dict[tuple[int, str], bytes]:
        with transaction(self._folder) as database:
            database.execute("DELETE FROM list_progress WHERE found_at < ?", [time.time() - RESUME_SECONDS])
            rows = database.execute("SELECT place, shop_name(shop), cell FROM list_progress WHERE run = ?", [self._run])
            return {(place, shop): cell for place, shop, cell in rows}

    def add(self, cells: dict[tuple[int, str], bytes]) -> None:
        rows = [(self._run, place, shop, cell, time.time()) for (place, shop), cell in cells.items()]
        execute_many(self._folder, "REPLACE INTO list_progress VALUES (?, ?, shop_id(?), ?, ?)", rows)

    def clear(self) -> None:
        execute(self._folder, "DELETE FROM list_progress WHERE run = ?", [self._run])
