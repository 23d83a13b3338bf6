"""Searches a shop's stored catalogue, refreshing it first if it is stale."""

import asyncio
import time
from pathlib import Path

from shopbot_scrapy.crawling.visit import Visit
from shopbot_scrapy.errors import MisfitError, ShopError
from shopbot_scrapy.searching.catalogue import Catalogue
from shopbot_scrapy.searching.way import Reader
from shopbot_scrapy.shopping.catalogue_crawl import CatalogueCrawl
from shopbot_scrapy.storage.catalogue import CatalogueSnapshot, load_snapshot, save_snapshot
from shopbot_scrapy.text import duration


async def current_snapshot(
    visit: Visit, catalogue: Catalogue, read: Reader | None, folder: Path, shop: str, priced: bool, seconds: float
) -> CatalogueSnapshot:
    """A refresh takes at most `seconds`; the next search carries on with whatever is still stale."""
    settings = visit.crawler.settings
    stale_before = time.time() - settings.getfloat("SHOPBOT_CATALOGUE_HOURS") * 3600
    snapshot = await asyncio.to_thread(load_snapshot, folder, shop)
    if snapshot.oldest is not None and snapshot.oldest >= stale_before:
        return snapshot
    had_offers = {page.url for page in snapshot.pages.values() if page.offers}
    budget = settings.getint("SHOPBOT_CATALOGUE_PAGES")
    walk = CatalogueCrawl(visit, catalogue, read, snapshot, priced)
    await walk.run(pages=budget, seconds=seconds, stale_before=stale_before)
    if not snapshot.fresh:
        raise ShopError("timeout", "its catalogue is stale, and none of its pages came in time")
    if not any(page.offers for page in snapshot.pages.values()) or (
        had_offers & snapshot.fresh.keys() and not any(snapshot.fresh.values())
    ):
        raise MisfitError("its pages no longer show products where they did")
    await asyncio.to_thread(save_snapshot, folder, shop, snapshot)
    return snapshot


def describe_snapshot(snapshot: CatalogueSnapshot) -> str:
    age = duration(max(0, time.time() - (snapshot.oldest or time.time())))
    return f"from a {'partial' if snapshot.is_partial else 'complete'} catalogue that is {age} old"
