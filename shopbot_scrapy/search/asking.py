"""Asks all the shops at once. No shop's failure stops another, and what has come by the deadline is kept."""

import asyncio
import time
from contextlib import suppress

from shopbot_scrapy.crawling.concurrency import for_each
from shopbot_scrapy.crawling.fetcher import Fetcher
from shopbot_scrapy.errors import StorageError, diagnose
from shopbot_scrapy.items import Product
from shopbot_scrapy.search.decisions import Decisions
from shopbot_scrapy.search.lookup import Cell, ShopLookup
from shopbot_scrapy.search.repairing import ask_or_repair
from shopbot_scrapy.search.results import Results, ShopResults
from shopbot_scrapy.search.shopper import Shopper
from shopbot_scrapy.storage.lists import load_decisions
from shopbot_scrapy.storage.store import Store


async def ask_shops(shops: list[ShopResults], results: Results, fetcher: Fetcher, store: Store) -> None:
    inquiry, listener = results.inquiry, results.listener
    decisions = _decisions_in(store) if inquiry.pasted else Decisions([])

    async def ask(found: ShopResults) -> None:
        if inquiry.pasted:
            lookup = ShopLookup(found.shop, inquiry, decisions, fetcher, store, listener)
            _take(await lookup.find(Product.of(inquiry.pasted)), found)
        else:
            await ask_or_repair(Shopper(found, fetcher, store, results.deadline), listener)

    async def ask_in_time(found: ShopResults) -> None:
        if results.seconds_left <= 0:
            results.finish(found.shop.name, "skipped", f"the deadline of {inquiry.seconds:g} s came before its turn")
            return
        listener.progress(found.shop.name, "asking")
        started = time.monotonic()
        try:
            try:
                async with asyncio.timeout_at(results.deadline):
                    await ask(found)
            finally:
                found.report.seconds = round(time.monotonic() - started, 3)
        except TimeoutError:
            results.cut_short(found, "timeout", f"the deadline of {inquiry.seconds:g} s passed")
        except Exception as error:
            results.cut_short(found, *diagnose(error))
        else:
            results.finish_answered(found)

    await for_each(shops, ask_in_time, fetcher.settings.getint("CONCURRENT_REQUESTS"))


def _decisions_in(store: Store) -> Decisions:
    with suppress(StorageError):  # the search reports a database that cannot be used
        return Decisions(load_decisions(store.folder))
    return Decisions([])


def _take(cell: Cell, found: ShopResults) -> None:
    for offer in (*cell.offers, *cell.candidates):
        found.add(offer)
    found.report.partial = cell.status == "unsure" and not cell.candidates
    if cell.status in ("unsure", "confirmed"):
        found.report.notes.append(cell.reason)
