"""Walks the permitted pages of a shop that cannot be searched, and notes every product on them."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice
from typing import NamedTuple

from scrapy.http import HtmlResponse, Response, TextResponse

from shopbot_scrapy.crawling.large_pages import read_unblocking
from shopbot_scrapy.crawling.responses import NOT_FOUND, refuse_failure, within_limit
from shopbot_scrapy.crawling.visit import Visit
from shopbot_scrapy.errors import ShopbotError, ShopError
from shopbot_scrapy.items import Offer
from shopbot_scrapy.reading.markup.syndication import feed_offers, is_feed, sitemap_in
from shopbot_scrapy.reading.pages.json_data import is_json
from shopbot_scrapy.reading.pages.walls import refuse_wall
from shopbot_scrapy.reading.products.product import read_if_product
from shopbot_scrapy.reading.results.json_wrapper import JsonWrapper
from shopbot_scrapy.reading.results.pagination import find_next_page
from shopbot_scrapy.shops.catalogue_pages import (
    MAX_FAILURES_IN_A_ROW,
    Rank,
    following_page,
    is_outage,
    is_sitemap,
    ranked_links,
    request_for,
)
from shopbot_scrapy.shops.result_pages import whole_offers
from shopbot_scrapy.storage.catalogue import GRACE_SECONDS, LEAST_SHARE_LEFT, CataloguePage, CatalogueSnapshot
from shopbot_scrapy.ways.catalogue import Catalogue
from shopbot_scrapy.ways.links import Link
from shopbot_scrapy.ways.site import Site
from shopbot_scrapy.ways.tokens import without_tokens
from shopbot_scrapy.ways.way import Reader

MAX_KNOWN_PAGES = 20_000
AT_ONCE = 4


class _Contents(NamedTuple):
    offers: list[Offer]
    is_product: bool
    is_cut: bool
    next_page: str | None
    links: list[Link]


class CatalogueCrawl:
    """Updates a CatalogueSnapshot. What it has not reached stays marked, so that a later walk carries on."""

    def __init__(
        self, visit: Visit, catalogue: Catalogue, read: Reader | None, snapshot: CatalogueSnapshot, priced: bool
    ) -> None:
        self._visit = visit
        self._extent = Site(catalogue.within) if catalogue.within else visit.site
        self._read = read
        self._snapshot = snapshot
        self._priced = priced
        self._listed: set[str] = set()
        self._asked: set[str] = set()
        self._linked: set[str] = set()
        self._next_pages: set[str] = set()
        self._cut: set[str] = set()
        self.emptied: dict[str, bool] = {}
        """The pages that had products and now show none, each with whether it said so plainly."""
        self._missed_before = {page.url for page in snapshot.pages.values() if page.missed}
        self._failures: list[Exception] = []
        for url in catalogue.starts:
            snapshot.pages.setdefault(url, CataloguePage(url, Rank.START))

    async def run(
        self,
        *,
        pages: int,
        seconds: float,
        stale_before: float = 0,
        progress: Callable[[str], None] = lambda _: None,
    ) -> None:
        """Raises ShopError if the shop is down, or turns ShopBot away, before anything has been read."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while len(self._failures) < MAX_FAILURES_IN_A_ROW and (due := self._due(stale_before, pages)):
                    self._asked.update(page.url for page in due)
                    await asyncio.gather(*map(self._crawl_page, due))
                    progress(f"reading its catalogue: page {len(self._asked)}")
        if self._failures and not any(self._snapshot.fresh.values()):
            raise self._failures[0]
        self._settle_losses()
        for url in self._listed:
            if url in self._snapshot.pages and self._snapshot.pages[url].fetched_at is None:
                del self._snapshot.pages[url]

    def _due(self, stale_before: float, budget: int) -> list[CataloguePage]:
        due = [
            page
            for page in self._snapshot.pages.values()
            if page.url not in self._asked
            and (page.url not in self._listed if page.fetched_at is None else page.fetched_at < stale_before)
        ]
        due.sort(key=lambda page: (not page.offers, page.rank))
        return due[: min(AT_ONCE, budget - len(self._asked))]

    async def _crawl_page(self, page: CataloguePage) -> None:
        try:
            response = await self._visit.download(request_for(page.url, page.rank))
            if response.status not in NOT_FOUND:
                refuse_failure(response)
            offers = [] if response.status in NOT_FOUND else await self._offers_on(response, page)
        except (ShopbotError, ValueError) as error:
            is_forbidden = isinstance(error, ShopError) and error.outcome == "forbidden"
            page.missed = (
                page.rank == Rank.MORE_OF_A_LIST
                or page.offers > 0
                or (is_sitemap(page.url, page.rank) and not is_forbidden)
            )
            if is_outage(error):
                self._failures.append(error)
            elif page.offers:
                self.emptied[page.url] = False
            else:
                page.fetched_at = time.time()
            return
        self._failures.clear()
        # An error page that answers 200 looks like any other page without products.
        is_plainly_empty = response.status in NOT_FOUND or not isinstance(response, HtmlResponse)
        if page.offers and not offers:
            self.emptied[page.url] = is_plainly_empty
        else:
            self._record(page, offers)
            page.missed = page.url in self._cut or (not offers and page.url in self._next_pages)

    def _record(self, page: CataloguePage, offers: list[Offer]) -> None:
        page.fetched_at, page.offers, page.missed = time.time(), len(offers), False
        for offer in offers:
            offer.search_url, offer.seen_at = page.url, datetime.now(UTC).isoformat(timespec="seconds")
        self._snapshot.fresh[page.url] = offers

    def _settle_losses(self) -> None:
        """A page that shows no more products keeps the old ones, unless it is plain that they have gone."""
        pages = [self._snapshot.pages[url] for url in self.emptied]
        is_sudden = sum(page.offers for page in pages) > self._snapshot.size * (1 - LEAST_SHARE_LEFT)
        # A page that is still linked has not gone, and one that failed may be what links to the others.
        has_failed = any(page.missed for page in self._snapshot.pages.values() if page.url not in self.emptied)
        is_in_doubt = is_sudden or has_failed or not all(self.emptied.values()) or self._linked & self.emptied.keys()
        for page in pages:
            has_lasted = time.time() - (page.fetched_at or 0) > GRACE_SECONDS and page.url in self._missed_before
            if has_lasted or not is_in_doubt:
                self._record(page, [])
            else:
                page.missed = True

    async def _offers_on(self, response: Response, page: CataloguePage) -> list[Offer]:
        if sitemap := await read_unblocking(response, lambda: sitemap_in(response)):
            for url in sitemap.urls:
                self._add(url, Rank.OTHER if sitemap.is_index else Rank.IN_SITEMAP, anywhere=sitemap.is_index)
            return []
        if not isinstance(response, TextResponse) or not self._extent.is_related_to(response.url):
            return []
        if is_json(response):
            read, answer = self._read, within_limit(response)
            offers = (
                await read_unblocking(answer, lambda: read.extract_variants(answer))
                if isinstance(read, JsonWrapper)
                else []
            )
            if offers:
                self._add(following_page(page.url), Rank.MORE_OF_A_LIST)
        elif is_feed(response):
            offers = await read_unblocking(response, lambda: feed_offers(response))  # a whole shop, so it is not cut
        elif isinstance(response, HtmlResponse):
            return await self._offers_on_html(within_limit(response), page)
        else:
            return []
        self._note_listed(offers)
        return offers

    def _contents_of(self, response: TextResponse) -> _Contents:
        product, variants = read_if_product(response)
        offers = [product] if product else self._read.extract(response, None) if self._read else []
        offers, is_cut = whole_offers(response, offers)
        if offers and variants and all(variant.price or variant.availability == "out_of_stock" for variant in variants):
            offers = variants
        offers = [offer for offer in offers if offer.price is not None or product or not self._priced]
        next_page = find_next_page(response) if offers and not product else None
        links = list(islice(self._visit.links_on(response), MAX_KNOWN_PAGES))
        return _Contents(offers, bool(product), is_cut, next_page, links)

    async def _offers_on_html(self, response: TextResponse, page: CataloguePage) -> list[Offer]:
        offers, product, is_cut, next_page, links = await read_unblocking(response, lambda: self._contents_of(response))
        if is_cut and (offers or page.offers):
            self._cut.add(page.url)
        self._note_listed(offers)
        if not offers and page.rank != Rank.UNLIKELY and (page.offers or page.rank == Rank.START):
            refuse_wall(response)
        if next_page:
            self._next_pages.add(without_tokens(next_page))
            self._add(next_page, Rank.MORE_OF_A_LIST)
        if offers or page.rank != Rank.UNLIKELY:
            for url, rank in ranked_links(self._visit, links, self._listed, product):
                self._add(url, rank)
        return offers

    def _note_listed(self, offers: list[Offer]) -> None:
        """A product that a list has shown needs no visit, however it is linked, unless its variants differ."""
        settled = (offer for offer in offers if not offer.price_from)
        self._listed.update(name for offer in settled for name in (offer.url, offer.title, offer.product_title) if name)

    def _add(self, url: str, rank: Rank, anywhere: bool = False) -> None:
        pages, site = self._snapshot.pages, self._extent
        if len(pages) >= MAX_KNOWN_PAGES or not ((anywhere and url.endswith(".gz")) or self._visit.may_follow(url)):
            return
        url = without_tokens(url)
        if not (site.hosts(url) if anywhere else site.holds(url)):
            self._visit.fetcher.reject("link", "off_site", url)
        elif url not in self._listed:
            page = pages.setdefault(url, CataloguePage(url, rank))
            page.rank = min(page.rank, rank)
            # The page after the last of a JSON listing is a guess, not a link.
            if rank != Rank.MORE_OF_A_LIST or url in self._next_pages:
                self._linked.add(url)
