"""Walks a whole shop by the cheapest road, and by the next only as far as that still brings products."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import aclosing, suppress

from shopbot_scrapy.catalogues.pages import PageReader
from shopbot_scrapy.crawling.concurrency import for_each
from shopbot_scrapy.errors import ShopbotError, ShopError
from shopbot_scrapy.items import Offer
from shopbot_scrapy.shops.catalogue_pages import MAX_FAILURES_IN_A_ROW, Rank, is_outage
from shopbot_scrapy.shops.normalising import normalise
from shopbot_scrapy.shops.result_pages import result_pages
from shopbot_scrapy.storage.catalogue_runs import CatalogueRun, Page, Visited
from shopbot_scrapy.ways.way import Question, ResultPage

_SPOT_CHECK_PAGES, _LEAST_PATIENCE, _MOST_PATIENCE = 20, 200, 1000
_PRODUCTS_ON_A_LIST = 20
_SAVED_EVERY_PAGES, _SAVED_EVERY_SECONDS = 100, 5
_MOST_RESULT_PAGES = 1000
_LAST = 9


class Walk:
    def __init__(self, name: str, reader: PageReader, run: CatalogueRun, before: CatalogueRun | None) -> None:
        self._name, self._reader, self._run, self._before = name, reader, run, before
        self._found = run.offer_counts()
        self._listed: set[int] = set()
        self._idle = 0
        self._failures: list[ShopError] = []

    async def offers(self) -> AsyncIterator[list[Offer]]:
        """Each once, and only after it has been saved. Raises ShopError if the shop goes down or turns ShopBot away."""
        roads = self._reader.roads
        home = [Page(roads.home, "links", Rank.GOODS)]
        if roads.listing:
            async for offers in self._drain([Page(roads.listing[0], "listing", Rank.START)], follows_links=False):
                yield offers
        if not self._found["listing"]:
            files = [Page(url, "sitemap", Rank.START) for url in roads.sitemaps]
            files += [Page(url, "feed", Rank.START) for url in roads.feeds]
            # Where lists can spare the products' pages, they go ahead of those, and the files only vouch for them.
            async for offers in self._drain([*files, *home * self._reader.lists_only], self._reader.lists_only):
                yield offers
        async for offers in self._drain(home):
            yield offers
        async for offers in self._by_search():
            yield offers
        # Only its own page can tell that a product has gone.
        for urls in self._before.pages_missed_by(self._run) if self._before else ():
            pages = [Page(url, "earlier", Rank.IN_SITEMAP) for url in urls if self._reader.may_open(url)]
            async for offers in self._drain(pages, follows_links=False):
                yield offers

    @property
    def _is_vouched_for(self) -> bool:
        return bool(self._found["listing"] or self._found["sitemap"]) and not self._found["links"]

    @property
    def _patience(self) -> int:
        """Linked pages in a row that may name no further product."""
        if self._is_vouched_for:
            return max(_SPOT_CHECK_PAGES, (self._found["sitemap"] - len(self._listed)) // _PRODUCTS_ON_A_LIST)
        return min(_LEAST_PATIENCE + self._found.total(), _MOST_PATIENCE)

    async def _drain(self, starts: list[Page], follows_links: bool = True) -> AsyncIterator[list[Offer]]:
        self._run.record(further=starts)
        while due := self._due(follows_links):
            visits: list[Visited] = []
            try:
                await self._visit_all(due, visits)
            finally:
                offers = self._save(visits)
            yield offers
            await self._stop_in_an_outage()

    def _due(self, follows_links: bool) -> list[Page]:
        patience = self._patience
        due = self._run.due(_SAVED_EVERY_PAGES, follows_links and self._idle < patience)
        alike = [page for page in due if page.rank == due[0].rank]
        return alike[: patience - self._idle] if alike and all(page.road == "links" for page in alike) else alike

    async def _visit_all(self, due: list[Page], visits: list[Visited]) -> None:
        save_at = time.monotonic() + _SAVED_EVERY_SECONDS

        async def visit(page: Page) -> None:
            if time.monotonic() < save_at and len(self._failures) < MAX_FAILURES_IN_A_ROW:
                visits.append(await self._visited(page))

        await for_each(due, visit, self._reader.visit.fetcher.settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN"))
        await asyncio.sleep(0)  # pages that need no request would otherwise keep Ctrl-C from being heard

    async def _visited(self, page: Page) -> Visited:
        try:
            visited = await self._reader.read(page)
        except (ShopbotError, ValueError) as error:
            if isinstance(error, ShopError) and error.outcome == "forbidden":
                return self._reader.as_listed(page, "forbidden")
            if page.state == "retry":
                return self._reader.as_listed(page, "failed")
            self._failures += [error] if isinstance(error, ShopError) and is_outage(error) else []
            return Visited(page._replace(state="retry", rank=page.rank if page.rank == Rank.START else _LAST))
        self._failures.clear()
        return visited

    def _save(self, visits: list[Visited]) -> list[Offer]:
        for offer in (offer for visit in visits for offer in visit.offers):
            offer.shop = self._name
            normalise(offer)
        offers = self._run.record(visits)
        new = set(map(id, offers))
        self._found.update(visit.page.road for visit in visits for offer in visit.offers if id(offer) in new)
        known = len(self._listed)
        if not self._found["listing"]:  # that is the shop's own data, but a sitemap lags, so lists are read to the end
            listed = (page.listed[0] for visit in visits for page in visit.leads_to if page.listed)
            self._listed.update(hash(offer.title) for offer in listed)
        is_news = offers or len(self._listed) > known
        self._idle = 0 if is_news else self._idle + sum(visit.page.road == "links" for visit in visits)
        return offers

    async def _stop_in_an_outage(self) -> None:
        """Some pages may be broken while the shop is up."""
        if len(self._failures) >= MAX_FAILURES_IN_A_ROW:
            if self._failures[-1].outcome == "blocked":
                raise self._failures[-1]
            await self._reader.visit.fetch(self._reader.roads.home)
            self._failures.clear()

    async def _by_search(self) -> AsyncIterator[list[Offer]]:
        """Many a search answers no words with all that it has, and some shops show their goods nowhere else."""
        reader, shop = self._reader, self._reader.shop
        if not (shop.read and shop.ask.is_live) or self._is_vouched_for:
            return
        pages = result_pages(reader.visit, shop.ask, shop.read, Question(""), _MOST_RESULT_PAGES)
        async with aclosing(pages):
            while page := await _next_if_any(pages):
                self._run.record(stated_count=page.total or 0)
                if page.total and self._found.total() >= page.total:
                    return
                async for offers in self._drain(reader.product_pages(page.offers, "search")):
                    yield offers


async def _next_if_any(pages: AsyncIterator[ResultPage]) -> ResultPage | None:
    with suppress(ShopbotError):
        return await anext(pages, None)
    return None
