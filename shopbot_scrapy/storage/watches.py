"""The stored watches. A check is claimed by writing, so two processes never make the same one."""

import sqlite3
from collections.abc import Callable
from datetime import datetime, time, timedelta
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple, Self

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.items import Availability
from shopbot_scrapy.storage.database import Database, execute, transaction
from shopbot_scrapy.storage.outbox import CLAIM_SECONDS, raise_alert, readdress_alerts
from shopbot_scrapy.storage.watch_records import Memory, Plan, Verdict

LEEWAY_SECONDS = 30
"""A watch is due a little early, or an hourly cron job would often find an hourly watch not quite due."""

# A day may have 25 hours. A time further ahead than any that ShopBot sets was written while the clock was wrong.
_WATCH_IS_DUE = f"""
    NOT paused AND (:early OR due_at <= :now OR checked_at > :now + {LEEWAY_SECONDS}
        OR due_at > :now + {LEEWAY_SECONDS} + 3600 * (json_extract(CAST(plan AS TEXT), '$.at') IS NOT NULL)
            + max({CLAIM_SECONDS}, 60 * json_extract(CAST(plan AS TEXT), '$.minutes')))
"""
_WATCHES = """
    SELECT *, (SELECT count(*) FROM alerts WHERE watch = watches.id AND sent_at IS NULL) AS unsent FROM watches
"""

Judge = Callable[[Memory], Verdict]


class BestOffer(Struct, frozen=True):
    listing: str
    shop: str
    title: str
    url: str | None
    price: Decimal | None
    currency: str | None
    availability: Availability
    seen_at: float
    variant: str | None = None
    sku: str | None = None
    gtin: str | None = None

    def with_shops(self, change: Callable[[str], str]) -> Self:
        return replace(self, shop=change(self.shop))


class Watch(Struct, frozen=True):
    """Safe to show: of the notification address it has only the scheme, as `service`. Times are Unix times."""

    id: int
    plan: Plan
    service: str
    status: str
    unsent: int
    paused: bool
    checked_at: float | None
    next_check: float | None
    """None while it is paused."""
    best: BestOffer | None
    """Of the last check that any shop answered."""


class Added(NamedTuple):
    number: int
    twin: Watch | None = None
    """The watch that was there already."""


def add_watch(folder: Path, plan: Plan, notify: str) -> Added:
    """One that is there already, with the same address, is not added again."""
    with transaction(folder) as database:
        database.execute("BEGIN IMMEDIATE")
        for row in database.execute(f"{_WATCHES} WHERE notify = ?", [notify]):
            if (twin := _watch(database, row)).plan == plan:
                return Added(twin.id, twin)
        added = database.execute(
            "INSERT INTO watches (plan, notify, due_at) VALUES (?, ?, ?) RETURNING id",
            [_stored(database, plan), notify, _next_check(plan, datetime.now().timestamp()) if plan.at else 0],
        )
        return Added(added.fetchone()["id"])


def load_watches(folder: Path) -> list[Watch]:
    with transaction(folder) as database:
        return [_watch(database, row) for row in database.execute(f"{_WATCHES} ORDER BY id")]


def load_watch(folder: Path, number: int) -> Watch:
    with transaction(folder) as database:
        return _watch(database, _row(database, number))


def load_address(folder: Path, number: int) -> str:
    with transaction(folder) as database:
        return str(_row(database, number)["notify"])


def load_memories(folder: Path, watches: list[Watch]) -> dict[int, Memory]:
    """Of those that have not been removed meanwhile."""
    query = "SELECT id, memory FROM watches WHERE id = ?"
    with transaction(folder) as database:
        return {row["id"]: _memory(database, row) for watch in watches for row in database.execute(query, [watch.id])}


def change_watch(folder: Path, number: int, plan: Plan, notify: str | None, paused: bool) -> None:
    """With `notify` None it keeps its address. Alerts that wait to be sent go to the new one."""
    with transaction(folder) as database:
        database.execute("BEGIN IMMEDIATE")
        row = dict(stored := _row(database, number))
        old, memory = _watch(database, stored).plan, _memory(database, stored)
        if plan.search != old.search:
            memory, row["best"], row["status"] = Memory(), None, "not checked yet"
        elif plan.rule != old.rule and (plan.rule.kind == "below" or plan.rule.kind != old.rule.kind):
            memory = replace(memory, listings={key: replace(seen, price=None) for key, seen in memory.listings.items()})
        if replace(plan, minutes=old.minutes, at=old.at) != old:
            row["due_at"] = 0
        elif plan != old:
            row["due_at"] = _next_check(plan, datetime.now().timestamp() if plan.at else row["checked_at"])
        row |= {"plan": _stored(database, plan), "memory": _stored(database, memory), "paused": paused}
        database.execute(
            """
            UPDATE watches SET plan = :plan, memory = :memory, paused = :paused, best = :best, status = :status,
                due_at = :due_at, notify = coalesce(:address, notify)
            WHERE id = :id
            """,
            row | {"address": notify},
        )
        if notify is not None:
            readdress_alerts(database, number, has_address=bool(notify))


def remove_watch(folder: Path, number: int) -> None:
    with transaction(folder) as database:
        database.execute("DELETE FROM watches WHERE id = ?", [_row(database, number)["id"]])


def forget_prices(folder: Path, shop: str) -> None:
    """For when the shop's prices come to be read otherwise, which is no drop or rise."""
    with transaction(folder) as database:
        database.execute("BEGIN IMMEDIATE")
        for row in database.execute(_WATCHES).fetchall():
            memory = _memory(database, row)
            own = {key: replace(seen, price=None) for key, seen in memory.listings.items() if seen.shop == shop}
            changed = _stored(database, replace(memory, listings=memory.listings | own))
            database.execute("UPDATE watches SET memory = ? WHERE id = ?", [changed, row["id"]])


def due_watches(folder: Path, now: float, early: bool) -> list[Watch]:
    """With `early`, all that are not paused."""
    with transaction(folder) as database:
        rows = database.execute(f"{_WATCHES} WHERE {_WATCH_IS_DUE} ORDER BY due_at, id", {"now": now, "early": early})
        return [_watch(database, row) for row in rows]


def claim_watch(folder: Path, watch: Watch, now: float, early: bool) -> bool:
    claim = f"""
        UPDATE watches SET due_at = :now + {CLAIM_SECONDS}, checked_at = min(checked_at, :now)
        WHERE id = :id AND {_WATCH_IS_DUE} RETURNING id
    """
    return bool(execute(folder, claim, {"id": watch.id, "now": now, "early": early}))


def settle_check(
    folder: Path, watch: Watch, started: float, status: str, judge: Judge, best: BestOffer | None = None
) -> None:
    """Save what was seen and the alert for it together. A check that a later one or an edit overtook is dropped."""
    with transaction(folder) as database:
        database.execute("BEGIN IMMEDIATE")
        row = database.execute(f"{_WATCHES} WHERE id = ? AND checked_at <= ?", [watch.id, started]).fetchone()
        if row is None or replace(plan := _watch(database, row).plan, minutes=watch.plan.minutes) != watch.plan:
            return
        memory, news = judge(_memory(database, row))
        seen = [_stored(database, memory), best and _stored(database, best)]
        database.execute(
            "UPDATE watches SET checked_at = ?, due_at = ?, status = ?, memory = ?, best = ? WHERE id = ?",
            [started, _next_check(plan, started), status, *seen, watch.id],
        )
        if news:
            body = "\n".join([f"{plan.words}: {plan.rule}", *news])
            raise_alert(database, watch.id, body, started, has_address=bool(row["notify"]))


def _row(database: Database, number: int) -> sqlite3.Row:
    # As text, since SQLite takes no integer of more than 64 bits.
    row: sqlite3.Row | None = database.execute(f"{_WATCHES} WHERE id = ?", [str(number)]).fetchone()
    if row is None:
        raise WrongCallError(f"there is no watch {number}")
    return row


def _watch(database: Database, row: sqlite3.Row) -> Watch:
    named, best = database.identities.name_of, msgspec.json.decode(row["best"] or "null", type=BestOffer | None)
    return Watch(
        id=row["id"],
        plan=msgspec.json.decode(row["plan"], type=Plan).with_shops(named),
        service=row["notify"].partition(":")[0],
        status=row["status"],
        unsent=row["unsent"],
        paused=bool(row["paused"]),
        checked_at=row["checked_at"] or None,
        next_check=None if row["paused"] else row["due_at"],
        best=best and best.with_shops(named),
    )


def _memory(database: Database, row: sqlite3.Row) -> Memory:
    return msgspec.json.decode(row["memory"], type=Memory).with_shops(database.identities.name_of)


def _stored(database: Database, record: Plan | Memory | BestOffer) -> bytes:
    return msgspec.json.encode(record.with_shops(database.identities.of))


def _next_check(plan: Plan, checked_at: float) -> float:
    if not plan.at:
        return checked_at + plan.minutes * 60 - LEEWAY_SECONDS
    checked = datetime.fromtimestamp(checked_at)
    today = datetime.combine(checked, time.fromisoformat(plan.at))
    return (today if today > checked else today + timedelta(days=1)).timestamp()
