"""Learns a shop again when its description no longer fits, and then asks it anew."""

import asyncio
from dataclasses import replace

from shopbot_scrapy.crawling.fetcher import Fetcher
from shopbot_scrapy.crawling.signals import Listener
from shopbot_scrapy.crawling.visit import Visit
from shopbot_scrapy.errors import MisfitError, ShopbotError
from shopbot_scrapy.search.selection import Shop
from shopbot_scrapy.search.shopper import Shopper
from shopbot_scrapy.storage.store import Store

_REPAIRING = "it has changed, and a later search will finish learning it again"
_REPAIRED = "the shop had changed, and was learned again"
_KEPT = "its pages were not as learned; its file was kept, since learning it again gave no better one"


async def ask_or_repair(shopper: Shopper, listener: Listener) -> None:
    shop, notes = shopper.results.shop, shopper.results.report.notes
    try:
        await shopper.ask()
    except MisfitError as misfit:
        listener.progress(shop.name, "it has changed; learning it again")
        notes.append(_REPAIRING)  # it stays if the deadline cancels the repair
        try:
            is_replaced = await relearn(shop, misfit, shopper.fetcher, shopper.store)
        except ShopbotError:
            notes.remove(_REPAIRING)
            raise
        notes[-1] = _REPAIRED if is_replaced else _KEPT
        await replace(shopper).ask()


async def relearn(shop: Shop, misfit: MisfitError, fetcher: Fetcher, store: Store) -> bool:
    """The rest of the run uses what was learned. Returns whether that was better, and replaced the file."""
    # Imported late: a search seldom needs the learner.
    from shopbot_scrapy.learning.repair import repair

    with Visit.to(shop.description, fetcher) as visit:
        result = await repair(visit, store.shops, shop.name, shop.description, misfit)
    shop.description = result.description
    if is_better := result.standing == "better":
        with store.bookkeeping(f"the repair of {shop.name}"):
            await asyncio.to_thread(result.save, store.shops, shop.name)
    return is_better
