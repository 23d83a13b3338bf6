"""Reads one page of a walk: a sitemap, a listing, a feed, a category or a product."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from urllib.parse import urldefrag

from scrapy.http import HtmlResponse, Response, TextResponse
from w3lib.url import safe_url_string

from shopbot_scrapy.catalogues.roads import Roads
from shopbot_scrapy.crawling.large_pages import read_unblocking
from shopbot_scrapy.crawling.responses import NOT_FOUND, refuse_failure, within_limit
from shopbot_scrapy.crawling.visit import Visit
from shopbot_scrapy.errors import ShopError
from shopbot_scrapy.items import Offer
from shopbot_scrapy.reading.markup.head_links import canonical_url, translation_of
from shopbot_scrapy.reading.markup.syndication import feed_offers, is_feed, sitemap_in
from shopbot_scrapy.reading.pages.json_data import is_json
from shopbot_scrapy.reading.pages.walls import refuse_wall
from shopbot_scrapy.reading.products.product import read_if_product
from shopbot_scrapy.reading.results.pagination import find_next_page
from shopbot_scrapy.reading.results.totals import stated_total
from shopbot_scrapy.shops.addresses import take_the_lists_price
from shopbot_scrapy.shops.catalogue_pages import Rank, following_page, ranked_links, request_for
from shopbot_scrapy.shops.product_pages import PRICE_FIELDS, ProductPage, complete
from shopbot_scrapy.shops.result_pages import whole_offers
from shopbot_scrapy.shops.variants import every_variant
from shopbot_scrapy.storage.catalogue_runs import Page, Road, State, Visited
from shopbot_scrapy.storage.descriptions import VendorDescription
from shopbot_scrapy.ways.site import without_tracking
from shopbot_scrapy.ways.tokens import without_tokens

LISTED = -1
"""The rank of a product that a list has named. It goes first, so that offers flow while the lists are read."""
_PAST_THE_END = 400
_LEAST_FULL_PAGE = 8


@dataclass
class PageReader:
    visit: Visit
    shop: VendorDescription
    roads: Roads
    is_priced: bool
    lists_only: bool
    _lists_seen: set[int] = field(default_factory=set)

    async def read(self, page: Page) -> Visited:
        if page.listed and not self._needs_its_page(page):
            return Visited(page._replace(state="read"), page.listed)
        response = await self.visit.download(request_for(page.url, page.rank))
        if response.status in NOT_FOUND or (response.status == _PAST_THE_END and page.road == "listing"):
            is_missed = self._is_a_further_file(page) and page.road == "sitemap"
            return Visited(page._replace(state="failed" if is_missed else "gone"))
        refuse_failure(response)
        if not self.roads.extent.is_related_to(response.url):
            return self.as_listed(page, "gone")
        if isinstance(response, HtmlResponse) and not is_json(response) and page.rank != Rank.START:
            return await self._read_html(page, within_limit(response))
        return await read_unblocking(response, lambda: self._read_file(page, response))

    def as_listed(self, page: Page, state: State) -> Visited:
        """For a page that gave nothing."""
        return Visited(page._replace(state=state), [offer for offer in page.listed if _is_settled(offer)])

    def product_pages(self, listed: Iterable[Offer], road: Road) -> list[Page]:
        """One for each product, with its variants."""
        by_page = defaultdict(list)
        for offer in listed:
            url = urldefrag(offer.url).url if offer.url else f"#{offer.product_title}"
            by_page[_plain(url.partition("?")[0] if offer.variant else url)].append(offer)
        return [Page(url, road, LISTED, offers) for url, offers in by_page.items()]

    def may_open(self, url: str) -> bool:
        return self.is_priced and self.visit.site.is_related_to(url) and self.visit.may_follow(url)

    def _needs_its_page(self, page: Page) -> bool:
        return self.may_open(page.url) and not (self.lists_only and all(map(_is_settled, page.listed)))

    def _is_a_further_file(self, page: Page) -> bool:
        """The first of each road is a guess. One that another has named must be there."""
        first = (*self.roads.sitemaps, *self.roads.feeds, self.roads.listing and self.roads.listing[0])
        return page.rank == Rank.START and page.url not in first

    def _read_file(self, page: Page, response: Response) -> Visited:
        if sitemap := sitemap_in(response):
            parts = [Page(url, "sitemap", Rank.START) for url in sitemap.urls if sitemap.is_index]
            entries = ((url, Rank.IN_SITEMAP) for url in sitemap.urls if not sitemap.is_index)
            pages = [part for part in parts if self.visit.site.is_related_to(part.url)]
            state: State = "failed" if sitemap.is_cut else "read"
            return Visited(page._replace(state=state), leads_to=[*pages, *self._within_the_shop(entries, "sitemap")])
        if isinstance(response, TextResponse):
            if page.road == "listing" and self.roads.listing and is_json(response):
                listed = self.roads.listing[1].extract_variants(within_limit(response))
                following = [Page(following_page(page.url), "listing", Rank.START)] * self._is_new(listed)
                return Visited(page._replace(state="read"), (), [*self.product_pages(listed, "listing"), *following])
            if is_feed(response):
                return Visited(page._replace(state="read"), (), self.product_pages(feed_offers(response), "feed"))
        if self._is_a_further_file(page):
            raise ShopError("broken", "another page came in its place")
        return self.as_listed(page, "empty")

    async def _read_html(self, page: Page, response: TextResponse) -> Visited:
        translation = translation_of(response, self.roads.language)
        if translation and (instead := list(self._within_the_shop([(translation, Rank.IN_SITEMAP)], page.road))):
            return Visited(page._replace(state="gone"), leads_to=instead)
        product, variants = await read_unblocking(response, lambda: self._product_on(page, response))
        if not product:
            return await read_unblocking(response, lambda: self._read_list(page, response))
        if whole_offers(response, [product])[1]:
            raise ShopError("broken", "it broke off, perhaps within the price")
        own = ProductPage(product, variants=variants)
        offers = await every_variant(own, self.visit) if variants else [product]
        if page.road == "earlier" and all(offer.availability == "out_of_stock" for offer in offers):
            return Visited(page._replace(state="gone"))  # many shops keep the page of what they no longer sell
        if self.shop.has_corrected_price:
            for offer in offers:
                await take_the_lists_price(offer, own, self.visit, self.shop)
        listed = [offer for offer in page.listed if own.offer_for(offer)]
        return Visited(page._replace(state="read"), _joined(offers, listed), canonical_url=canonical_url(response))

    def _product_on(self, page: Page, response: TextResponse) -> tuple[Offer | None, list[Offer]]:
        if not self.is_priced or page.rank == Rank.MORE_OF_A_LIST:
            return None, []
        return read_if_product(response, page.listed[0].product_title if page.listed else None)

    def _read_list(self, page: Page, response: TextResponse) -> Visited:
        found = (wrapper.extract(response, None) for wrapper in self.roads.wrappers)
        listed, is_cut = whole_offers(response, next(filter(None, found), []))
        if not listed:
            refuse_wall(response)
        has_moved = response.url != safe_url_string(page.url)
        if page.listed and not has_moved and (as_listed := self.as_listed(page, "empty")).offers:
            return as_listed
        next_page = self._next_page(response, listed) if listed else None
        links = [(next_page, Rank.MORE_OF_A_LIST)] if next_page else []
        goes_on = listed and page.rank == Rank.MORE_OF_A_LIST  # its count and other links are those of the first page
        if not goes_on and (listed or page.rank != Rank.UNLIKELY):
            links += ranked_links(self.visit, self.visit.links_on(response), {offer.title for offer in listed})
        return Visited(
            page._replace(state="failed" if is_cut and listed else "gone" if has_moved else "empty"),
            leads_to=[*self.product_pages(listed, "links"), *self._within_the_shop(links, "links")],
            stated_count=(not goes_on and listed and stated_total(response, len(listed))) or 0,
        )

    def _next_page(self, response: TextResponse, listed: list[Offer]) -> str | None:
        """A pager may work by script, so a list that looks full is asked for one more page."""
        may_go_on = self._is_new(listed) and len(listed) >= _LEAST_FULL_PAGE
        return find_next_page(response) or (following_page(response.url) if may_go_on else None)

    def _is_new(self, listed: list[Offer]) -> bool:
        """A shop may ignore a page's number, or answer any high one with its last page."""
        before = len(self._lists_seen)
        self._lists_seen.add(hash(tuple(offer.title for offer in listed)))
        return bool(listed) and len(self._lists_seen) > before

    def _within_the_shop(self, links: Iterable[tuple[str, Rank]], road: Road) -> Iterator[Page]:
        for url, rank in links:
            if self.visit.may_follow(url) and self.roads.extent.holds(url):
                yield Page(_plain(url), road, rank)


def _plain(url: str) -> str:
    return without_tracking(without_tokens(url)) if "?" in url or ";" in url else url


def _is_settled(listed: Offer) -> bool:
    return listed.price is not None or listed.availability == "out_of_stock"


def _joined(on_page: list[Offer], listed: Sequence[Offer]) -> list[Offer]:
    """A listing may know the variants that a page draws by script, and a card the price."""
    if len(on_page) > 1 or on_page[0].variant or not listed:
        return on_page
    [product] = on_page
    if listed[0].variant:
        for variant in listed:
            complete(variant, product, apart_from=(*PRICE_FIELDS, "sku", "gtin", "mpn"))
        return list(listed)
    complete(product, listed[0], apart_from=("search_url", *PRICE_FIELDS * (product.price is not None)))
    return on_page
