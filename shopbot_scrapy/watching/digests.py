"""A saved price list on a schedule. It is a watch, whose one alert says who moved and who undercuts."""

import asyncio
import time
from collections.abc import Iterator
from decimal import Decimal
from functools import partial
from pathlib import Path

from shopbot_scrapy.crawling.fetcher import Fetcher
from shopbot_scrapy.crawling.signals import Listener
from shopbot_scrapy.errors import ShopbotError, WrongCallError
from shopbot_scrapy.items import Offer
from shopbot_scrapy.lists.list_search import ListSearch
from shopbot_scrapy.lists.price_list import PriceList, PriceRow, compare_prices
from shopbot_scrapy.search.piping import Pipeline
from shopbot_scrapy.storage.lists import delete_list, load_list
from shopbot_scrapy.storage.outbox import CLAIM_SECONDS
from shopbot_scrapy.storage.store import Store
from shopbot_scrapy.storage.watch_records import Memory, Plan, Rule, Seen, Verdict
from shopbot_scrapy.storage.watches import Watch, add_watch, claim_watch, load_watches, remove_watch, settle_check
from shopbot_scrapy.text import counted, money, one_line
from shopbot_scrapy.watching.notifying import check_address

MOST_LINES = 40
"""In each part of a digest."""


def schedule_list(folder: Path, name: str, minutes: int, notify: str) -> int:
    """The watch's number."""
    load_list(folder, name)
    check_address(notify.strip())
    try:
        return add_watch(folder, Plan({"list": name}, Rule("digest"), minutes), notify.strip()).number
    except ValueError as error:
        raise WrongCallError(f"cannot schedule that: {error}") from None


def schedules_of(folder: Path, name: str) -> list[Watch]:
    return [watch for watch in load_watches(folder) if watch.plan.search.get("list") == name]


def remove_list(folder: Path, name: str) -> None:
    for watch in schedules_of(folder, name):
        remove_watch(folder, watch.id)
    delete_list(folder, name)


async def check_list(watches: list[Watch], started: float, fetcher: Fetcher, store: Store, pipeline: Pipeline) -> None:
    """For watches of one list, which have been claimed."""
    folder = store.folder
    claims = asyncio.create_task(_keep_claiming(folder, watches))
    try:
        saved = await asyncio.to_thread(load_list, folder, watches[0].plan.search["list"])
        table = await compare_prices(ListSearch(saved.products, saved.options, fetcher, store, Listener()), pipeline)
        status = f"{sum(report.answered for report in table.shops)} of {counted(len(table.shops), 'shop')} answered"
    except ShopbotError as error:
        table, status = PriceList(None, [], [], []), one_line(str(error))
    finally:
        claims.cancel()
    for watch in watches:
        await asyncio.to_thread(settle_check, folder, watch, started, status, partial(digest, table))


async def _keep_claiming(folder: Path, watches: list[Watch]) -> None:
    """A long list outlasts a claim, and another process would then start on it too."""
    while True:
        await asyncio.sleep(CLAIM_SECONDS / 2)
        for watch in watches:
            claim_watch(folder, watch, time.time(), early=True)


def digest(table: PriceList, memory: Memory) -> Verdict:
    """There is news if a price has moved in its shop's own currency, or a shop has begun to undercut."""
    seen, moved, undercuts, has_begun = dict(memory.listings), [], [], False
    for key, row, offer, price in _offers(table):
        before, undercut_key = seen.get(key), f"undercut {key}"
        seen[key] = now = (
            Seen(availability="out_of_stock") if _is_sold_out(offer) else Seen(offer.price, offer.currency)
        )
        if before and before != now and len({before.currency, now.currency} - {None}) < 2:
            moved.append(f"{row.name} at {offer.shop}: {_state(now)}, was {_state(before)} {offer.url or ''}")
        if price is not None and row.own_price is not None and price < row.own_price:
            has_begun |= undercut_key not in seen
            seen[undercut_key] = now
            against = f"{money(price, row.currency)} against your {money(row.own_price, None)}"
            undercuts.append((price / row.own_price, f"{row.name} at {offer.shop}: {against} {offer.url or ''}"))
        else:
            seen.pop(undercut_key, None)
    news = [*_part("Moved", moved), *_part("Undercutting you", [line for _, line in sorted(undercuts)])]
    silent = [report.shop for report in table.shops if report.partial or not report.answered]
    news += [f"Prices are missing from {', '.join(silent)}."] if silent else []
    return Verdict(Memory(seen), news if moved or has_begun else [])


def _offers(table: PriceList) -> Iterator[tuple[str, PriceRow, Offer, Decimal | None]]:
    """Each under a key that outlasts its shop's name. An empty cell is no change."""
    for row in table.rows:
        for report in table.shops:
            cell = row.shops[report.shop]
            if cell.offer and (cell.offer.price is not None or _is_sold_out(cell.offer)):
                yield f"{report.home} {row.reference}", row, cell.offer, cell.price


def _is_sold_out(offer: Offer) -> bool:
    return offer.availability == "out_of_stock"


def _state(seen: Seen) -> str:
    return "sold out" if seen.availability == "out_of_stock" else money(seen.price, seen.currency)


def _part(heading: str, lines: list[str]) -> list[str]:
    more = [f"and {len(lines) - MOST_LINES} more"] if len(lines) > MOST_LINES else []
    return [f"{heading}:", *(f"- {one_line(line).strip()}" for line in (*lines[:MOST_LINES], *more))] if lines else []
