"""Searches a shop's stored catalogue, refreshing it first if it is stale."""

import asyncio
import time
from pathlib import Path

from shopbot_scrapy.crawling.visit import Visit
from shopbot_scrapy.errors import MisfitError, ShopError
from shopbot_scrapy.searching.ways import Catalogue
from shopbot_scrapy.shopping.stocktaking import Walk
from shopbot_scrapy.storage.catalogue import Stocktake, load_stocktake, save_stocktake
from shopbot_scrapy.storage.descriptions import Reader
from shopbot_scrapy.text import duration


async def current_stocktake(
    visit: Visit, catalogue: Catalogue, read: Reader | None, folder: Path, shop: str, priced: bool, seconds: float
) -> Stocktake:
    """A refresh takes at most `seconds`; the next search carries on with whatever is still stale."""
    settings = visit.crawler.settings
    stale_before = time.time() - settings.getfloat("SHOPBOT_CATALOGUE_HOURS") * 3600
    stocktake = await asyncio.to_thread(load_stocktake, folder, shop)
    if stocktake.oldest is not None and stocktake.oldest >= stale_before:
        return stocktake
    had_offers = {page.url for page in stocktake.pages.values() if page.offers}
    budget = settings.getint("SHOPBOT_CATALOGUE_PAGES")
    walk = Walk(visit, catalogue, read, stocktake, priced)
    await walk.run(pages=budget, seconds=seconds, stale_before=stale_before)
    if not stocktake.fresh:
        raise ShopError("timeout", "its catalogue is stale, and none of its pages came in time")
    if not any(page.offers for page in stocktake.pages.values()) or (
        had_offers & stocktake.fresh.keys() and not any(stocktake.fresh.values())
    ):
        raise MisfitError("its pages no longer show products where they did")
    await asyncio.to_thread(save_stocktake, folder, shop, stocktake)
    return stocktake


def describe_stocktake(stocktake: Stocktake) -> str:
    age = duration(max(0, time.time() - (stocktake.oldest or time.time())))
    return f"from a {'partial' if stocktake.is_partial else 'complete'} catalogue that is {age} old"
