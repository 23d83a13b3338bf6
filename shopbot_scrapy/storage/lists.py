"""Saved product lists, a person's word on matches, and how far a comparison has come."""

import sqlite3
import time
from collections.abc import Iterable
from pathlib import Path

import msgspec
from msgspec.structs import astuple

from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.items import Product
from shopbot_scrapy.storage.database import execute, execute_many, transaction

LONGEST_NAME = 100
RESUME_SECONDS = 6 * 3600
"""An interrupted comparison's prices are too old to use after this long."""


class SavedList(msgspec.Struct, frozen=True):
    products: list[Product]
    options: dict[str, str] = {}
    """Further arguments of the compare spider."""
    notes: list[str] = []
    """How its file was understood."""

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
    execute(folder, "REPLACE INTO saved_lists VALUES (?, ?)", [name, msgspec.json.encode(saved)])


def load_lists(folder: Path) -> dict[str, SavedList]:
    rows = execute(folder, "SELECT name, list FROM saved_lists ORDER BY name")
    return {name: msgspec.json.decode(saved, type=SavedList) for name, saved in rows}


def load_list(folder: Path, name: str) -> SavedList:
    if not (rows := execute(folder, "SELECT list FROM saved_lists WHERE name = ?", [name])):
        raise WrongCallError(f"no list named {name!r} has been saved")
    return msgspec.json.decode(rows[0]["list"], type=SavedList)


def delete_list(folder: Path, name: str) -> None:
    if not execute(folder, "DELETE FROM saved_lists WHERE name = ? RETURNING name", [name]):
        raise WrongCallError(f"no list named {name!r} has been saved")


def rename_shop(database: sqlite3.Connection, old: str, new: str) -> None:
    """In the caller's transaction."""
    for name, content in database.execute("SELECT name, list FROM saved_lists").fetchall():
        saved = msgspec.json.decode(content, type=SavedList)
        if shops := saved.options.get("shops"):
            saved.options["shops"] = ",".join(new if shop.strip() == old else shop for shop in shops.split(","))
            database.execute("UPDATE saved_lists SET list = ? WHERE name = ?", [msgspec.json.encode(saved), name])


def load_decisions(folder: Path) -> list[Decision]:
    rows = execute(folder, "SELECT product, shop, url, is_confirmed FROM match_decisions")
    return [Decision(product, shop, url, bool(is_confirmed)) for product, shop, url, is_confirmed in rows]


def replace_decisions(folder: Path, old: Iterable[Decision], new: Iterable[Decision]) -> None:
    with transaction(folder) as database:
        database.executemany(
            "DELETE FROM match_decisions WHERE product = ? AND shop = ? AND url = ? AND is_confirmed = ?",
            map(astuple, old),
        )
        database.executemany("REPLACE INTO match_decisions VALUES (?, ?, ?, ?)", map(astuple, new))
        database.execute("DELETE FROM list_progress")  # its cells were found under the old decisions


class Checkpoint:
    """The cells of one comparison, each by its product's place in the list and its shop."""

    def __init__(self, folder: Path, run: str) -> None:
        self._folder, self._run = folder, run

    def load(self) -> dict[tuple[int, str], bytes]:
        with transaction(self._folder) as database:
            database.execute("DELETE FROM list_progress WHERE found_at < ?", [time.time() - RESUME_SECONDS])
            rows = database.execute("SELECT place, shop, cell FROM list_progress WHERE run = ?", [self._run])
            return {(place, shop): cell for place, shop, cell in rows}

    def add(self, cells: dict[tuple[int, str], bytes]) -> None:
        rows = [(self._run, place, shop, cell, time.time()) for (place, shop), cell in cells.items()]
        execute_many(self._folder, "REPLACE INTO list_progress VALUES (?, ?, ?, ?, ?)", rows)

    def clear(self) -> None:
        execute(self._folder, "DELETE FROM list_progress WHERE run = ?", [self._run])
