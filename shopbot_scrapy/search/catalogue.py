"""Searches a shop's stored catalogue, refreshing it first if it is stale."""

import asyncio
import time
from dataclasses import dataclass
from datetime import UTC, datetime

from scrapy import Request

from shopbot_scrapy.crawling.visit import Visit
from shopbot_scrapy.errors import MisfitError, ShopbotError, ShopError
from shopbot_scrapy.gtin import read_gtin
from shopbot_scrapy.items import Offer, ShopReport
from shopbot_scrapy.reading.pages.walls import refuse_wall
from shopbot_scrapy.search.results import STORED_NOTE
from shopbot_scrapy.shops.catalogue_crawl import CatalogueCrawl
from shopbot_scrapy.shops.catalogue_pages import is_outage
from shopbot_scrapy.shops.explanation import describe_snapshot, has_only_home
from shopbot_scrapy.storage.catalogue import (
    MAX_HITS,
    CatalogueSnapshot,
    lacks_barcodes,
    load_snapshot,
    save_refreshed,
    search_catalogue,
)
from shopbot_scrapy.storage.store import Store
from shopbot_scrapy.text import duration
from shopbot_scrapy.ways.catalogue import Catalogue
from shopbot_scrapy.ways.way import Reader

_UP_FOR_SECONDS = 300


@dataclass
class StoredCatalogue:
    visit: Visit
    way: Catalogue
    read: Reader | None
    store: Store
    report: ShopReport
    priced: bool
    failure: ShopError | None = None
    """Why it could not be refreshed, or that the shop is down. Its offers are still worth showing, with their age."""

    async def refresh(self, seconds: float) -> None:
        """If it is stale, and for at most that long; the next search carries on with whatever is left."""
        stale_before = time.time() - self.visit.fetcher.settings.getfloat("SHOPBOT_CATALOGUE_HOURS") * 3600
        known = self.store.fresh_catalogues
        snapshot = known.get(self.report.shop) or await asyncio.to_thread(
            load_snapshot, self.store.folder, self.report.shop
        )
        is_stale = snapshot.oldest is None or snapshot.oldest < stale_before
        try:
            await (self._crawl(snapshot, seconds, stale_before) if is_stale else self._check_it_is_up(seconds))
        except ShopError as error:
            self.failure = error
        if not is_stale:
            known[self.report.shop] = snapshot
        else:
            known.pop(self.report.shop, None)
            snapshot = await asyncio.to_thread(load_snapshot, self.store.folder, self.report.shop)
        self.report.notes.append(describe_snapshot(snapshot, self.visit.site.home))
        self.report.partial = snapshot.is_partial or has_only_home(snapshot, self.visit.site.home)

    async def search(self, words: str) -> list[Offer]:
        offers, total = await asyncio.to_thread(search_catalogue, self.store.folder, self.report.shop, words)
        if total > MAX_HITS:
            self.report.partial = True
            self.report.notes.append(f"{len(offers)} of about {total} results: a catalogue gives {MAX_HITS} at most")
        if (
            not offers
            and read_gtin(words)
            and await asyncio.to_thread(lacks_barcodes, self.store.folder, self.report.shop)
        ):
            self.report.partial = True
            self.report.notes.append("its catalogue lacks barcodes, so ShopBot cannot tell whether it has this one")
        for offer in offers:
            if offer.seen_at:
                age = datetime.now(UTC) - datetime.fromisoformat(offer.seen_at)
                offer.notes.append(f"{STORED_NOTE} {duration(max(0, age.total_seconds()))} old")
        return offers

    async def _check_it_is_up(self, seconds: float) -> None:
        """Nothing else in a search would show that it is down. The searches of a price list share one request."""
        heard_at, home = self.visit.fetcher.heard_at, self.visit.site.home
        if time.time() - heard_at.get(home, 0) < _UP_FOR_SECONDS:
            return
        try:
            async with asyncio.timeout(seconds):
                refuse_wall(await self.visit.fetch(Request(home, meta={"dont_cache": True})))
        except TimeoutError:
            raise ShopError("timeout", "its home page did not come in time") from None
        except ShopbotError as error:
            if is_outage(error):
                raise
        heard_at[home] = time.time()

    async def _crawl(self, snapshot: CatalogueSnapshot, seconds: float, stale_before: float) -> None:
        sound = {page.url for page in snapshot.pages.values() if not page.missed}
        crawl = CatalogueCrawl(self.visit, self.way, self.read, snapshot, self.priced)
        budget = self.visit.fetcher.settings.getint("SHOPBOT_CATALOGUE_PAGES")
        await crawl.run(pages=budget, seconds=seconds, stale_before=stale_before)
        if not (snapshot.fresh or crawl.emptied):
            raise ShopError("timeout", "its catalogue is stale, and none of its pages came in time")
        if not snapshot.size or (sound & crawl.emptied.keys() and not any(snapshot.fresh.values())):
            raise MisfitError("its pages no longer show products where they did")
        with self.store.bookkeeping(f"the catalogue of {self.report.shop}"):
            await asyncio.to_thread(save_refreshed, self.store.folder, self.report.shop, snapshot)
