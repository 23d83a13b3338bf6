"""Learns a shop again in the middle of a search, once its description no longer fits (ShinA's Retrieve)."""

import asyncio
import time
from contextlib import suppress

from shopbot_scrapy.crawling.visit import Visit
from shopbot_scrapy.errors import MisfitError, ShopError, StorageError
from shopbot_scrapy.learning.context import LearningOptions
from shopbot_scrapy.learning.learner import learn
from shopbot_scrapy.storage.descriptions import LearnedShops, VendorDescription
from shopbot_scrapy.storage.statistics import load_statistics, record_failed_repair

REST_SECONDS = 600
"""After a failed repair, searches do not put the shop through another for this long."""


async def repair(
    visit: Visit, shops: LearnedShops, name: str, old: VendorDescription, misfit: MisfitError
) -> VendorDescription:
    """The new description, which replaces the old one only once it has passed its test queries."""
    advice = f"it has changed ({misfit}), and could not be learned again; try `shopbot learn {old.home}`"
    if _failed_lately(shops, name):
        raise ShopError("broken", advice)
    # A first walk through a whole catalogue takes longer than a person will wait for a search.
    options = LearningOptions(domain=shops.domain(old.domain), previous=old, may_crawl_catalogue=not old.ask.is_live)
    try:
        result = await learn(visit, options, tried=[])
    except ShopError as error:
        if error.outcome != "broken":
            raise
        with suppress(StorageError):
            record_failed_repair(shops.folder, name)
        raise ShopError("broken", advice) from error
    await asyncio.to_thread(result.save, shops, name)
    return result.description


def _failed_lately(shops: LearnedShops, name: str) -> bool:
    with suppress(StorageError, KeyError):
        return time.time() - (load_statistics(shops.folder)[name].repair_failed_at or 0) < REST_SECONDS
    return False
