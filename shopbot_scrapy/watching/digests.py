"""A saved price list on a schedule. It is a watch, whose one alert says what has changed."""

import asyncio
import time
from functools import partial
from pathlib import Path
from urllib.parse import urlencode, urljoin

from shopbot_scrapy.crawling.fetcher import Fetcher
from shopbot_scrapy.crawling.signals import Listener
from shopbot_scrapy.errors import ShopbotError, WrongCallError
from shopbot_scrapy.lists.changes import HEADINGS, changes_since, undercut
from shopbot_scrapy.lists.list_search import ListSearch
from shopbot_scrapy.lists.price_list import PriceList, compare_prices, price_list
from shopbot_scrapy.lists.runs import current_list, record_run
from shopbot_scrapy.search.piping import Pipeline
from shopbot_scrapy.storage.lists import delete_list, load_list
from shopbot_scrapy.storage.outbox import CLAIM_SECONDS
from shopbot_scrapy.storage.store import Store
from shopbot_scrapy.storage.watch_records import Memory, Plan, Rule, Verdict
from shopbot_scrapy.storage.watches import Watch, add_watch, claim_watch, load_watches, remove_watch, settle_check
from shopbot_scrapy.text import counted, one_line
from shopbot_scrapy.watching.notifying import check_address

DAY_MINUTES = 1440


def schedule_list(folder: Path, name: str, minutes: int, notify: str, at: str | None = None) -> int:
    """The watch's number."""
    load_list(folder, name)
    check_address(notify.strip())
    at = at and at.strip().replace(".", ":").zfill(len("07:00"))
    try:
        plan = Plan({"list": name}, Rule("digest"), DAY_MINUTES if at else minutes, at or None)
    except ValueError as error:
        raise WrongCallError(f"cannot schedule that: {error}") from None
    return add_watch(folder, plan, notify.strip()).number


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
    try:
        saved = await asyncio.to_thread(current_list, folder, name)
        search = ListSearch(saved.products, saved.options, fetcher, store, Listener())
        findings = await compare_prices(search, pipeline)
        findings.caveats.extend(filter(None, [saved.problem]))
        if search.succeeded:
            await asyncio.to_thread(record_run, folder, name, findings)
        table = price_list(findings, search.decisions)
        answered = f"{sum(report.answered for report in table.shops)} of {counted(len(table.shops), 'shop')} answered"
        status = "; ".join(filter(None, [answered, saved.problem]))
    except ShopbotError as error:
        table, status = PriceList(None, [], [], []), one_line(str(error))
    finally:
        claims.cancel()
    link = urljoin(fetcher.settings["SHOPBOT_ADDRESS"], f"compare?{urlencode({'list': name})}")
    for watch in watches:
        await asyncio.to_thread(settle_check, folder, watch, started, status, partial(digest, table, link))


async def _keep_claiming(folder: Path, watches: list[Watch]) -> None:
    """A long list outlasts a claim, and another process would then start on it too."""
    while True:
        await asyncio.sleep(CLAIM_SECONDS / 2)
        for watch in watches:
            claim_watch(folder, watch, time.time(), early=True)


def digest(table: PriceList, link: str, memory: Memory) -> Verdict:
    """What is new comes first, with the link, since a service may cut the message short."""
    changes, seen = changes_since(memory.listings, table)
    parts = {heading: [one for one in changes if one.kind == kind] for kind, heading in HEADINGS.items()}
    counts = ", ".join(f"{heading.lower()}: {len(part)}" for heading, part in parts.items() if part)
    news = [f"{counts.capitalize()}. The whole table: {link}"]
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
    silent = [report.shop for report in table.shops if report.partial or not report.answered]
    news += [f"Prices are missing from {', '.join(silent)}."] if silent else []
    return Verdict(Memory(seen), news if changes else [])


def _part(heading: str, lines: list[str]) -> list[str]:
    return [f"{heading}:", *(f"- {one_line(line).strip()}" for line in lines)] if lines else []
