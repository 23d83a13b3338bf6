"""Keeps a shop's file from before it was corrected, relearned or removed, so that a person can take that back."""

import time
from typing import TYPE_CHECKING, Literal

import msgspec
from msgspec.structs import replace

from shopbot_scrapy.errors import StorageError, WrongCallError
from shopbot_scrapy.storage.database import execute, tables_by_shop, transaction
from shopbot_scrapy.storage.files import read_file, write_atomically
from shopbot_scrapy.storage.learned import LearnedShops
from shopbot_scrapy.storage.watches import forget_prices

if TYPE_CHECKING:
    from shopbot_scrapy.storage.descriptions import VendorDescription

Change = Literal["correction", "relearning", "removal"]

REMOVED_DAYS = 30
"""For this long, a removed shop's settings and catalogue stay in the database, unused."""
_HISTORY_TABLES = {"prices", "listings", "former_listings"}
_KEEP = "REPLACE INTO before_changes VALUES (shop_id(?), ?, ?, ?, ?)"


def keep_for_undo(
    learned: LearnedShops, name: str, change: Change, before: "VendorDescription", after: "VendorDescription"
) -> None:
    """Making the same correction again leaves the description from before its first time."""
    if change == "relearning" or before.corrections != after.corrections:
        corrections = msgspec.json.encode(after.corrections)
        execute(learned.folder, _KEEP, [name, change, before.encode(), corrections, time.time()])
        if change == "correction":
            forget_prices(learned.folder, name)


def remove_shop(learned: LearnedShops, name: str) -> None:
    path = learned.path(learned.require(name))
    execute(learned.folder, _KEEP, [name, "removal", read_file(path), None, time.time()])
    try:
        path.unlink()
    except OSError as error:
        raise StorageError(f"cannot remove {path}: {error.strerror}") from None
    removed_shops(learned)


def removed_shops(learned: LearnedShops) -> list[str]:
    """Those that can be brought back, the latest first. The others are forgotten now."""
    query = "SELECT shop_name(shop), made_at FROM before_changes WHERE change = 'removal' ORDER BY made_at DESC"
    removed = {name: at for name, at in execute(learned.folder, query) if not learned.path(name).exists()}
    expired = [name for name, at in removed.items() if time.time() - at > REMOVED_DAYS * 24 * 3600]
    for name in expired:
        forget_shop(learned, name)
    return [name for name in removed if name not in expired]


def forget_shop(learned: LearnedShops, name: str) -> None:
    """All that the database has of a removed shop, but for the prices seen there."""
    with transaction(learned.folder) as database:
        database.execute("PRAGMA secure_delete = ON")
        for table in tables_by_shop(database) - _HISTORY_TABLES:
            database.execute(f"DELETE FROM {table} WHERE shop = shop_id(?)", [name])


def latest_change(learned: LearnedShops, name: str, present: "VendorDescription") -> Change | None:
    query = "SELECT change FROM before_changes WHERE shop = shop_id(?) AND corrections_after = ? ORDER BY made_at DESC"
    rows = execute(learned.folder, query, [name, msgspec.json.encode(present.corrections)])
    return rows[0]["change"] if rows else None


def undo(learned: LearnedShops, name: str) -> Change:
    """Takes back the latest change, and returns which that was."""
    from shopbot_scrapy.storage.descriptions import decode_description  # whose ways to ask import Scrapy

    present = None if name in removed_shops(learned) else learned.load(learned.require(name))
    if not (change := latest_change(learned, name, present) if present else "removal"):
        raise WrongCallError(f"{name} has no correction or relearning to undo")
    kept = "FROM before_changes WHERE shop = shop_id(?) AND change = ?"
    [(file,)] = execute(learned.folder, f"SELECT description {kept}", [name, change])
    if present:
        before = decode_description(file.decode())
        file = replace(before, obey_robots=before.obey_robots or present.obey_robots).encode()
    write_atomically(learned.path(name), file)
    execute(learned.folder, f"DELETE {kept}", [name, change])
    if change == "correction":
        forget_prices(learned.folder, name)
    return change
