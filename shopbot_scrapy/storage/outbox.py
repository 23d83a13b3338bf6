"""The alerts that watches have raised. One is claimed by writing before it is sent, so two processes never send it."""

import json
import sqlite3
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from shopbot_scrapy.storage.database import execute, execute_many

RETRY_SECONDS = 60
"""Before the first retry. The wait then doubles, up to twice CLAIM_SECONDS."""
MOST_ATTEMPTS = 100
CLAIM_SECONDS = 600
"""After this long, the process that claimed a check or an alert is taken to have died."""
_NOT_TO_BE_SENT = 0
"""As `sent_at`, for a watch with no address, and for an alert that has been given up."""
# A time further ahead than any that ShopBot sets was written while the clock was wrong, and must not be waited for.
_IS_DUE = f"sent_at IS NULL AND due_at NOT BETWEEN :now + :early * {RETRY_SECONDS} + 1 AND :now + {2 * CLAIM_SECONDS}"


class Alert(Struct, frozen=True):
    id: int
    watch: int
    body: str
    raised_at: float | None
    """Earlier versions did not record it."""
    sent_at: float | None
    is_read: bool


class ClaimedAlert(NamedTuple):
    id: int
    body: str
    notify: str
    reached: frozenset[int]


def raise_alert(database: sqlite3.Connection, watch: int, body: str, now: float, has_address: bool) -> None:
    """In the transaction that saves its cause."""
    database.execute(
        "INSERT INTO alerts (watch, body, raised_at, sent_at) VALUES (?, ?, ?, ?)",
        [watch, body, now, None if has_address else _NOT_TO_BE_SENT],
    )


def readdress_alerts(database: sqlite3.Connection, watch: int, has_address: bool) -> None:
    """Those that wait for a retry are due at once, or are given up if the watch no longer has an address."""
    database.execute(
        "UPDATE alerts SET due_at = 0, attempts = 0, reached = '[]', sent_at = ? WHERE watch = ? AND sent_at IS NULL",
        [None if has_address else _NOT_TO_BE_SENT, watch],
    )


def load_alerts(folder: Path, watch: int | None = None, after: int = 0) -> list[Alert]:
    """The newest first: those of one watch or of all, whose numbers are above `after`."""
    query = "SELECT * FROM alerts WHERE watch = coalesce(?, watch) AND id > ? ORDER BY id DESC"
    return [
        Alert(row["id"], row["watch"], row["body"], row["raised_at"], row["sent_at"] or None, bool(row["is_read"]))
        for row in execute(folder, query, [watch, after])
    ]


def count_unread(folder: Path) -> int:
    return int(execute(folder, "SELECT count(*) FROM alerts WHERE NOT is_read")[0][0])


def mark_read(folder: Path, alerts: list[Alert]) -> None:
    execute_many(folder, "UPDATE alerts SET is_read = 1 WHERE id = ?", [[a.id] for a in alerts if not a.is_read])


def due_alerts(folder: Path, now: float, early: bool) -> list[tuple[int, str]]:
    """Their numbers and addresses, the oldest first. With `early`, also those that wait for a retry."""
    query = f"SELECT id, (SELECT notify FROM watches WHERE id = watch) FROM alerts WHERE {_IS_DUE} ORDER BY id"
    return [(number, notify) for number, notify in execute(folder, query, {"now": now, "early": early})]


def claim_alert(folder: Path, now: float, number: int, early: bool = False) -> ClaimedAlert | None:
    """If it is due."""
    claim = f"""
        UPDATE alerts SET due_at = :now + {CLAIM_SECONDS}
        WHERE id = :id AND {_IS_DUE}
        RETURNING id, body, (SELECT notify FROM watches WHERE watches.id = watch), reached
    """
    rows = execute(folder, claim, {"now": now, "id": number, "early": early})
    claimed = (ClaimedAlert(number, body, notify, frozenset(json.loads(reached))) for _, body, notify, reached in rows)
    return next(claimed, None)


def settle_alert(folder: Path, alert: ClaimedAlert, sent: bool, now: float) -> None:
    update = f"""
        UPDATE alerts SET
            sent_at = CASE
                WHEN :sent THEN :now WHEN attempts + 1 >= {MOST_ATTEMPTS} THEN {_NOT_TO_BE_SENT} ELSE sent_at
            END,
            due_at = :now + min({RETRY_SECONDS} << min(attempts, 8), {2 * CLAIM_SECONDS}),
            attempts = attempts + 1,
            reached = :reached
        WHERE id = :id
    """
    execute(folder, update, {"sent": sent, "now": now, "reached": json.dumps(sorted(alert.reached)), "id": alert.id})
