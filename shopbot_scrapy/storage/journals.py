"""The answers that an unfinished repair of a shop was given."""

import time
import zlib
from pathlib import Path
from typing import NamedTuple

import msgspec

from shopbot_scrapy.storage.database import transaction

KEPT_SECONDS = 24 * 3600


class Answer(NamedTuple):
    fingerprint: bytes
    url: str
    status: int
    headers: dict[bytes, list[bytes]]
    body: bytes
    redirect_urls: list[str]


def load_journal(folder: Path, shop: str) -> list[Answer]:
    with transaction(folder) as database:
        query = "SELECT answers FROM repair_journals WHERE shop = ? AND started_at > ?"
        row = database.execute(query, [shop, time.time() - KEPT_SECONDS]).fetchone()
    return msgspec.msgpack.decode(zlib.decompress(row["answers"]), type=list[Answer]) if row else []


def save_journal(folder: Path, shop: str, answers: list[Answer]) -> None:
    """With no answers, the journal is removed."""
    with transaction(folder) as database:
        database.execute(
            "DELETE FROM repair_journals WHERE started_at <= ? OR shop = ?",
            [time.time() - KEPT_SECONDS, None if answers else shop],
        )
        if answers:
            database.execute(
                "INSERT INTO repair_journals VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET answers = excluded.answers",
                [shop, time.time(), zlib.compress(msgspec.msgpack.encode(answers), level=1)],
            )
