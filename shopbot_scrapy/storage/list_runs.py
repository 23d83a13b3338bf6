"""The stored comparisons of price lists. Those of a saved list stay for as long as the list does."""

import json
import time
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.storage.database import execute, transaction

UNSAVED = ""
UNSAVED_RUNS_KEPT = 10


class StoredRun(NamedTuple):
    id: int
    list_name: str
    ran_at: float
    content: bytes
    names: dict[str, str]
    """From each shop's name then to its name now."""


def save_run(folder: Path, list_name: str, content: bytes, shops: Iterable[str]) -> int:
    with transaction(folder) as database:
        identities = json.dumps({shop: database.identities.of(shop) for shop in shops})
        row = [list_name, time.time(), identities, zlib.compress(content)]
        number = database.execute("INSERT INTO list_runs VALUES (NULL, ?, ?, ?, ?) RETURNING id", row).fetchone()[0]
        old = "SELECT id FROM list_runs WHERE list = ? ORDER BY id DESC LIMIT -1 OFFSET ?"
        database.execute(f"DELETE FROM list_runs WHERE id IN ({old})", [UNSAVED, UNSAVED_RUNS_KEPT])
        return int(number)


def run_times(folder: Path, list_name: str) -> dict[int, float]:
    """By number, the latest first."""
    rows = execute(folder, "SELECT id, ran_at FROM list_runs WHERE list = ? ORDER BY id DESC", [list_name])
    return {row["id"]: row["ran_at"] for row in rows}


def load_run(folder: Path, number: int) -> StoredRun:
    with transaction(folder) as database:
        if not (row := database.execute("SELECT * FROM list_runs WHERE id = ?", [str(number)]).fetchone()):
            raise WrongCallError(f"there is no run {number}")
        names = {name: database.identities.name_of(shop) for name, shop in json.loads(row["shops"]).items()}
    return StoredRun(number, row["list"], row["ran_at"], zlib.decompress(row["run"]), names)
