"""Learns a shop again in the middle of a search, once its description no longer fits (ShinA's Retrieve)."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from shopbot_scrapy.crawling.visit import Visit
from shopbot_scrapy.errors import MisfitError, ShopError, StorageError
from shopbot_scrapy.learning.context import LearningOptions
from shopbot_scrapy.learning.journal import JournalledVisit
from shopbot_scrapy.learning.learner import LearningResult, learn
from shopbot_scrapy.storage.descriptions import VendorDescription
from shopbot_scrapy.storage.journals import load_journal, save_journal
from shopbot_scrapy.storage.learned import LearnedShops
from shopbot_scrapy.storage.statistics import load_statistics, record_dispute, record_failed_repair

REST_SECONDS = 600
"""After a failed repair, searches do not put the shop through another for this long."""


async def repair(
    visit: Visit, shops: LearnedShops, name: str, old: VendorDescription, misfit: MisfitError
) -> LearningResult:
    """Saves nothing of the result. If it is cancelled, a later repair carries on where it stopped."""
    advice = f"it has changed ({misfit}), and could not be learned again; try `shopbot learn {old.home}`"
    if _failed_lately(shops, name):
        raise ShopError("broken", advice)
    # A first crawl of a whole catalogue takes longer than a person will wait for a search.
    options = LearningOptions(domain=shops.domain(old.domain), previous=old, may_crawl_catalogue=not old.ask.is_live)
    try:
        with _journalled(visit, shops.folder, name) as journalled:
            result = await learn(journalled, options, tried=[])
    except ShopError as error:
        if error.outcome != "broken":
            raise
        with suppress(StorageError):
            record_failed_repair(shops.folder, name)
        raise ShopError("broken", advice) from error
    if result.standing != "better" and result.description.prices_on_product_pages > old.prices_on_product_pages:
        with suppress(StorageError):  # its file stays, so nothing else tells the next search that this was tried
            await asyncio.to_thread(record_dispute, shops.folder, name)
    return result


@contextmanager
def _journalled(visit: Visit, folder: Path, name: str) -> Iterator[Visit]:
    journalled, unfinished = JournalledVisit(visit.fetcher, visit.site, visit.network, visit.obey_robots), []
    with suppress(StorageError):
        journalled.earlier = load_journal(folder, name)
    try:
        with journalled:
            yield journalled
    except asyncio.CancelledError:
        # The last answer may hold a one-time token, whose cookie will be gone by the time that it is used.
        unfinished = journalled.answers + journalled.earlier if journalled.earlier else journalled.answers[:-1]
        raise
    finally:
        with suppress(StorageError):
            save_journal(folder, name, unfinished)


def _failed_lately(shops: LearnedShops, name: str) -> bool:
    with suppress(StorageError, KeyError):
        return time.time() - (load_statistics(shops.folder)[name].repair_failed_at or 0) < REST_SECONDS
    return False
