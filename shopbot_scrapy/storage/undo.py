"""Keeps a shop's description from before its latest correction, so that a person can take that back."""

import msgspec
from msgspec.structs import replace

from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.storage.database import execute
from shopbot_scrapy.storage.descriptions import VendorDescription, decode_description
from shopbot_scrapy.storage.learned import LearnedShops
from shopbot_scrapy.storage.watches import forget_prices


def keep_for_undo(learned: LearnedShops, name: str, before: VendorDescription, after: VendorDescription) -> None:
    """Making the same correction again leaves the description from before its first time."""
    if before.corrections != after.corrections:
        row = [name, before.encode(), msgspec.json.encode(after.corrections)]
        execute(learned.folder, "REPLACE INTO before_corrections VALUES (?, ?, ?)", row)
        forget_prices(learned.folder, name)


def before_correction(learned: LearnedShops, name: str, present: VendorDescription) -> VendorDescription | None:
    """None if the latest correction has been undone, or the shop has been forgotten since."""
    if not present.corrections:
        return None
    query = "SELECT description FROM before_corrections WHERE shop = ? AND corrections_after = ?"
    rows = execute(learned.folder, query, [name, msgspec.json.encode(present.corrections)])
    return decode_description(rows[0]["description"].decode()) if rows else None


def undo_correction(learned: LearnedShops, name: str) -> None:
    present = learned.load(learned.require(name))
    if (before := before_correction(learned, name, present)) is None:
        raise WrongCallError(f"{name} has no correction to undo")
    learned.save(name, replace(before, domain=present.domain, obey_robots=present.obey_robots))
    forget_prices(learned.folder, name)
