"""A saved price list on a schedule. It is a watch, whose one alert says what has changed."""

import asyncio
import re
import time
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from urllib.parse import urlencode, urljoin

from shopbot_scrapy.crawling.fetcher import Fetcher
from shopbot_scrapy.crawling.signals import Listener
from shopbot_scrapy.errors import ShopbotError, WrongCallError
from shopbot_scrapy.lists.changes import HEADINGS, changes_since, undercut
from shopbot_scrapy.lists.list_search import ListSearch
from shopbot_scrapy.lists.price_list import PriceList, compare_prices, price_list
from shopbot_scrapy.lists.runs import current_list, latest_table, record_run
from shopbot_scrapy.search.piping import Pipeline
from shopbot_scrapy.storage.lists import delete_list, load_list
from shopbot_scrapy.storage.outbox import CLAIM_SECONDS
from shopbot_scrapy.storage.store import Store
from shopbot_scrapy.storage.watch_records import DEFAULT_MINUTES, Memory, Plan, Rule, Seen, Verdict
from shopbot_scrapy.storage.watches import (
    Added,
    Watch,
    add_watch,
    change_watch,
    claim_watch,
    load_watches,
    remove_watch,
    settle_check,
)
from shopbot_scrapy.text import counted, one_line
from shopbot_scrapy.watching.notifying import check_address

DAY_MINUTES = 1440
_FAILED = "failed "
"""Starts the keys under which a watch remembers the failures that it has told of."""


def schedule_list(folder: Path, name: str, minutes: int | None, notify: str, at: str | None = None) -> Added:
    """A list that has a schedule keeps it, with what is given changed."""
    load_list(folder, name)
    check_address(notify := notify.strip())
    old = next(iter(schedules_of(folder, name)), None)
    if old and minutes is None and not at:
        minutes, at = old.plan.minutes, old.plan.at
    minutes = DAY_MINUTES if at else DEFAULT_MINUTES if minutes is None else minutes
    try:
        plan = Plan({"list": name}, Rule("digest"), minutes, _time_of_day(at) if at else None)
    except ValueError as error:
        raise WrongCallError(f"cannot schedule that: {error}") from None
    if not old:
        return add_watch(folder, plan, notify)
    change_watch(folder, old.id, plan, notify or None, paused=False)
    return Added(old.id, old)


def _time_of_day(typed: str) -> str:
    """
    >>> [_time_of_day(typed) for typed in ("7", "7.30", "7pm", "12:15 AM", "19h30")]
    ['07:00', '07:30', '19:00', '00:15', '19:30']
    """
    if found := re.fullmatch(r"([0-9]{1,2})(?:[:.h]([0-5][0-9])|h)? ?(?:([ap])\.?m\.?)?", typed.strip().lower()):
        hour, minute, half = int(found[1]), found[2] or "00", found[3]
        if hour in (range(1, 13) if half else range(24)):
            return f"{hour % 12 + 12 * (half == 'p') if half else hour:02}:{minute}"
    raise ValueError(f"write the time of day as 07:00 or 7pm, not {typed!r}")


def schedules_of(folder: Path, name: str) -> list[Watch]:
    return [watch for watch in load_watches(folder) if watch.plan.search.get("list") == name]


def remove_list(folder: Path, name: str) -> None:
    for watch in schedules_of(folder, name):
        remove_watch(folder, watch.id)
    delete_list(folder, name)


async def check_list(watches: list[Watch], started: float, fetcher: Fetcher, store: Store, pipeline: Pipeline) -> None:
    """For watches of one list, which have been claimed."""
    folder, name = store.folder, watches[0].plan.search["list"]
    claims = asyncio.create_task(_keep_claiming(folder, watches))
    latest = None
    try:
        latest = await asyncio.to_thread(latest_table, folder, name)
        saved = await asyncio.to_thread(current_list, folder, name)
        search = ListSearch(saved.products, saved.options, fetcher, store, Listener())
        findings = await compare_prices(search, pipeline)
        findings.caveats.extend(filter(None, [saved.problem]))
        if search.succeeded:
            await asyncio.to_thread(record_run, folder, name, findings)
        table = price_list(findings, search.decisions)
        answered = f"{sum(report.answered for report in table.shops)} of {counted(len(table.shops), 'shop')} answered"
        status, failures = "; ".join(filter(None, [answered, saved.problem])), _failures(table)
    except ShopbotError as error:
        table, status = PriceList(None, [], [], []), one_line(str(error))
        failures = {f"{_FAILED}run": f"The list was not compared: {status}."}
    finally:
        claims.cancel()
    link = urljoin(fetcher.settings["SHOPBOT_ADDRESS"], f"compare?{urlencode({'list': name})}")
    judge = partial(digest, table, link, failures, latest.seen if latest else {})
    for watch in watches:
        await asyncio.to_thread(settle_check, folder, watch, started, status, judge)


def _failures(table: PriceList) -> dict[str, str]:
    failed = (report for report in table.shops if report.partial or not report.answered)
    return {
        f"{_FAILED}{report.home} {report.answered}": one_line(
            f"{'Some prices' if report.answered else 'Prices'} are missing from {report.shop}: {report.reason}."
        )
        for report in failed
    }


async def _keep_claiming(folder: Path, watches: list[Watch]) -> None:
    """A long list outlasts a claim, and another process would then start on it too."""
    while True:
        await asyncio.sleep(CLAIM_SECONDS / 2)
        for watch in watches:
            claim_watch(folder, watch, time.time(), early=True)


def digest(
    table: PriceList, link: str, failures: Mapping[str, str], stored: Mapping[str, Seen], memory: Memory
) -> Verdict:
    """What is new comes first, with the link, since a service may cut the message short.

    A watch that has seen nothing yet starts from what the `stored` runs have. A failure is news when it begins.
    """
    before = {key: one for key, one in memory.listings.items() if not key.startswith(_FAILED)}
    changes, seen = changes_since(before or stored, table)
    parts = {heading: [one for one in changes if one.kind == kind] for kind, heading in HEADINGS.items()}
    counts = ", ".join(f"{heading.lower()}: {len(part)}" for heading, part in parts.items() if part)
    news = [f"{counts.capitalize() or 'The table is incomplete'}. The whole table: {link}", *failures.values()]
    for heading, part in parts.items():
        news += _part(heading, [f"{change} {change.url or ''}" for change in part])
    new = {(change.reference, change.shop) for change in parts[HEADINGS["undercut"]]}
    standing = [
        f"{row.title} at {shop}: {undercut(row, cell)} {cell.url or ''}"
        for row in sorted(table.rows, key=lambda row: -(row.gap_percent or 0))
        for shop, cell in row.shops.items()
        if row.is_undercut_by(cell) and (row.reference, shop) not in new
    ]
    news += _part("Still undercutting you", standing)
    has_news = changes or failures.keys() - memory.listings.keys()
    return Verdict(Memory(seen | dict.fromkeys(failures, Seen())), news if has_news else [])


def _part(heading: str, lines: list[str]) -> list[str]:
    return [f"{heading}:", *(f"- {one_line(line).strip()}" for line in lines)] if lines else []
