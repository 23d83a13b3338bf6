"""Acts on a shop whose product pages keep showing other prices than its list."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from shopbot_scrapy.crawling.concurrency import for_each
from shopbot_scrapy.crawling.fetcher import Fetcher
from shopbot_scrapy.errors import MisfitError, ShopbotError
from shopbot_scrapy.items import ShopReport
from shopbot_scrapy.search.repairing import relearn
from shopbot_scrapy.search.results import Results, ShopResults
from shopbot_scrapy.search.shopper import Shopper
from shopbot_scrapy.storage.statistics import ShopStatistics, load_statistics, record_disagreements, record_dispute
from shopbot_scrapy.storage.store import Store

DISAGREEMENTS_FOR_A_REPAIR = 3
_STATISTICS = "the shops' statistics"


async def settle_disputes(verdicts: Mapping[str, list[bool]], results: Results, fetcher: Fetcher, store: Store) -> bool:
    """Learns such shops again, and asks them anew if that gave a better description. Returns whether there were any."""

    async def settle(name: str) -> None:
        shop, notes = results.shops[name].shop, results.reports[name].notes
        notes.append("its product pages keep showing other prices than its list")
        with suppress(ShopbotError):
            if await relearn(shop, MisfitError("its product pages show other prices than its list"), fetcher, store):
                anew = ShopResults(shop, results.inquiry, ShopReport(shop=name))
                await Shopper(anew, fetcher, store, results.deadline).ask()
                results.shops[name] = anew
                notes[-1] += ", so it was learned again"
        with store.bookkeeping(_STATISTICS):
            record_dispute(store.folder, name)

    disputed: list[str] = []
    if verdicts and not results.inquiry.pasted:
        with store.bookkeeping(_STATISTICS):
            disputed = await asyncio.to_thread(_count_disagreements, store.folder, verdicts)
        await results.in_time(for_each(disputed, settle, len(disputed)))
    return bool(disputed)


def _count_disagreements(folder: Path, verdicts: Mapping[str, list[bool]]) -> list[str]:
    """Carry each shop's count on from earlier searches, and name the shops that are due for a repair."""
    known, counts, disputed = load_statistics(folder), {}, []
    for shop, agreements in verdicts.items():
        record = known.get(shop, ShopStatistics(shop))
        # A wrapper may misread only some cards, so one page that agrees does not clear the others.
        count = record.disagreements + agreements.count(False) if False in agreements else 0
        if count >= DISAGREEMENTS_FOR_A_REPAIR and not record.was_disputed_lately:
            disputed.append(shop)
        if count != record.disagreements:
            counts[shop] = count
    if counts:
        record_disagreements(folder, counts)
    return disputed
