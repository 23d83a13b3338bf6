"""Shopping lists with their latest plans, and the products that a person has picked for their lines."""

import time
from pathlib import Path
from typing import NamedTuple

import msgspec

from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.storage.database import execute, transaction
from shopbot_scrapy.storage.lists import Decision, SavedList, check_name, decode_list, encode_list

LATEST = ""
"""In place of a name: the list that the page last planned."""


class SavedBasket(NamedTuple):
    listed: SavedList
    plan: bytes | None
    planned_at: float | None


def save_basket(folder: Path, name: str, listed: SavedList, plan: object = None) -> None:
    if name != LATEST:
        check_name(name)
    with transaction(folder) as database:
        planned = [msgspec.json.encode(plan), time.time()] if plan else [None, None]
        database.execute("REPLACE INTO baskets VALUES (?, ?, ?, ?)", [name, encode_list(database, listed), *planned])


def load_baskets(folder: Path) -> dict[str, SavedBasket]:
    with transaction(folder) as database:
        rows = database.execute("SELECT * FROM baskets ORDER BY name")
        return {name: SavedBasket(decode_list(database, listed), *planned) for name, listed, *planned in rows}


def load_basket(folder: Path, name: str) -> SavedBasket:
    if not (saved := load_baskets(folder).get(name)):
        raise WrongCallError(f"no shopping list named {name!r} has been saved")
    return saved


def delete_basket(folder: Path, name: str) -> None:
    load_basket(folder, name)
    execute(folder, "DELETE FROM baskets WHERE name = ?", [name])


def load_choices(folder: Path) -> list[Decision]:
    rows = execute(folder, "SELECT line, shop_name(shop), url FROM line_choices")
    return [Decision(line, shop, url, True) for line, shop, url in rows]


def save_choice(folder: Path, line: str, shop: str, url: str | None) -> None:
    """With no `url`, ShopBot chooses again."""
    with transaction(folder) as database:
        database.execute("DELETE FROM line_choices WHERE line = ?", [line])
        if url:
            database.execute("INSERT INTO line_choices VALUES (?, shop_id(?), ?)", [line, shop, url])
        database.execute("DELETE FROM list_progress")  # its cells were found under the old choice
