"""The answers that an unfinished repair of a shop was given."""

import time
import zlib
from pathlib import Path
from typing import NamedTuple

import msgspec

from shopbot_scrapy.storage.database import execute, transaction

KEPT_SECONDS = 24 * 3600


class Answer(NamedTuple):
    fingerprint: bytes
    url: str
    status: int
    headers: dict[bytes, list[bytes]]
    body: bytes
    redirect_urls: list[str]


def load_journal(folder: Path, shop: str) -> list[Answer]:
    query = "SELECT answers FROM repair_journals WHERE shop = shop_id(?) AND started_at > ?"
    rows = execute(folder, query, [shop, time.time() - KEPT_SECONDS])
    return msgspec.msgpack.decode(zlib.decompress(rows[0]["answers"]), type=list[Answer]) if rows else []


def save_journal(folder: Path, shop: str, answers: list[Answer]) -> None:
    """With no answers, the journal is removed."""
    with transaction(folder) as database:
        database.execute(
            "DELETE FROM repair_journals WHERE started_at <= ? OR shop = shop_id(?)",
            [time.time() - KEPT_SECONDS, None if answers else shop],
        )
        if answers:
            database.execute(
                "INSERT INTO repair_journals VALUES (shop_id(?1), ?2, ?3) ON CONFLICT DO UPDATE SET answers = ?3",
                [shop, time.time(), zlib.compress(msgspec.msgpack.encode(answers), level=1)],
            )
