"""Watches and their outbox. Work is claimed by writing, so two processes never do the same piece."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct

from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.storage.database import transaction
from shopbot_scrapy.watching.rules import Memory, Rule, Verdict

DEFAULT_MINUTES, MIN_MINUTES, MAX_MINUTES = 360, 5, 525_600
RETRY_SECONDS = 60
CLAIM_SECONDS = 600
"""After this long, the process that claimed a check or an alert is taken to have died."""
LEEWAY_SECONDS = 30
"""A watch is due a little early, or an hourly cron job would often find an hourly watch not quite due."""

Judge = Callable[[Memory], Verdict]


class Plan(Struct, frozen=True):
    search: dict[str, str]
    """The shop spider's arguments."""
    rule: Rule
    minutes: int = DEFAULT_MINUTES

    def __post_init__(self) -> None:
        if not MIN_MINUTES <= self.minutes <= MAX_MINUTES:
            raise ValueError(f"checks must be from {MIN_MINUTES} minutes to a year apart")

    @property
    def words(self) -> str:
        return self.search.get("q") or " ".join(self.search.values())


class Watch(Struct, frozen=True):
    """Safe to show: of the notification address it has only the scheme."""

    id: int
    plan: Plan
    service: str
    status: str
    unsent: int


class Alert(NamedTuple):
    id: int
    body: str
    notify: str


def add_watch(folder: Path, plan: Plan, notify: str) -> int:
    with transaction(folder) as database:
        added = database.execute(
            "INSERT INTO watches (plan, notify) VALUES (?, ?) RETURNING id", [msgspec.json.encode(plan), notify]
        )
        return int(added.fetchone()["id"])


def load_watches(folder: Path) -> list[Watch]:
    with transaction(folder) as database:
        rows = database.execute(
            """
            SELECT id, plan, notify, status,
                (SELECT count(*) FROM alerts WHERE watch = watches.id AND sent_at IS NULL)
            FROM watches ORDER BY id
            """
        )
        return [
            Watch(number, msgspec.json.decode(plan, type=Plan), notify.partition(":")[0], status, unsent)
            for number, plan, notify, status, unsent in rows
        ]


def remove_watch(folder: Path, number: int) -> None:
    with transaction(folder) as database:
        if not database.execute("DELETE FROM watches WHERE id = ?", [str(number)]).rowcount:
            raise WrongCallError(f"there is no watch {number}")


def claim_watch(folder: Path, watch: Watch, now: float, early: bool) -> bool:
    with transaction(folder) as database:
        claim = "UPDATE watches SET due_at = ? WHERE id = ? AND (due_at <= ? OR ?)"
        return bool(database.execute(claim, [now + CLAIM_SECONDS, watch.id, now, early]).rowcount)


def settle_check(folder: Path, watch: Watch, started: float, status: str, judge: Judge) -> None:
    """Save what was seen and the alert for it together. A check that a later one has overtaken is dropped."""
    due_at = started + watch.plan.minutes * 60 - LEEWAY_SECONDS
    with transaction(folder) as database:
        row = database.execute(
            """
            UPDATE watches SET checked_at = ?, due_at = ?, status = ? WHERE id = ? AND checked_at <= ?
            RETURNING memory
            """,
            [started, due_at, status, watch.id, started],
        ).fetchone()
        if row is None:
            return
        memory, news = judge(msgspec.json.decode(row["memory"], type=Memory))
        database.execute("UPDATE watches SET memory = ? WHERE id = ?", [msgspec.json.encode(memory), watch.id])
        if news:
            body = "\n".join([f"{watch.plan.words}: {watch.plan.rule}", *news])
            database.execute("INSERT INTO alerts (watch, body) VALUES (?, ?)", [watch.id, body])


def claim_alert(folder: Path, now: float) -> Alert | None:
    with transaction(folder) as database:
        row = database.execute(
            """
            UPDATE alerts SET due_at = ? WHERE id = (SELECT min(id) FROM alerts WHERE sent_at IS NULL AND due_at <= ?)
            RETURNING id, body, (SELECT notify FROM watches WHERE watches.id = watch)
            """,
            [now + CLAIM_SECONDS, now],
        ).fetchone()
        return Alert(*row) if row else None


def settle_alert(folder: Path, alert: Alert, sent: bool, now: float) -> None:
    with transaction(folder) as database:
        database.execute(
            "UPDATE alerts SET sent_at = ?, due_at = ? WHERE id = ?",
            [now if sent else None, now + RETRY_SECONDS, alert.id],
        )
