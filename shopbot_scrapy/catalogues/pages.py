"""Reads one page of a walk: a sitemap, a listing, a feed, a category or a product."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from urllib.parse import urldefrag

from scrapy.http import HtmlResponse, Response, TextResponse

from shopbot_scrapy.catalogues.roads import Roads
from shopbot_scrapy.crawling.large_pages import read_unblocking
from shopbot_scrapy.crawling.responses import NOT_FOUND, refuse_failure, within_limit
from shopbot_scrapy.crawling.visit import Visit
from shopbot_scrapy.errors import ShopError
from shopbot_scrapy.items import Offer
from shopbot_scrapy.reading.markup.syndication import feed_offers, is_feed, sitemap_in
from shopbot_scrapy.reading.pages.json_data import is_json
from shopbot_scrapy.reading.pages.page import absolute_url, tree_of
from shopbot_scrapy.reading.pages.walls import refuse_wall
from shopbot_scrapy.reading.products.product import read_if_product, read_with_variants
from shopbot_scrapy.reading.results.pagination import find_next_page
from shopbot_scrapy.reading.results.totals import stated_total
from shopbot_scrapy.shops.addresses import take_the_lists_price
from shopbot_scrapy.shops.catalogue_pages import Rank, following_page, ranked_links, request_for
from shopbot_scrapy.shops.product_pages import PRICE_FIELDS, ProductPage, complete
from shopbot_scrapy.shops.result_pages import whole_offers
from shopbot_scrapy.shops.variants import every_variant
from shopbot_scrapy.storage.catalogue_runs import Page, Road, State, Visited
from shopbot_scrapy.storage.descriptions import VendorDescription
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
            return Visited(page._replace(state="gone"))
        refuse_failure(response)
        if not self.roads.extent.is_related_to(response.url):
            return self.as_listed(page, "empty")
        if isinstance(response, HtmlResponse) and not is_json(response):
            return await self._read_html(page, within_limit(response))
        leads_to = await read_unblocking(response, lambda: self._pages_in_file(page, response))
        return Visited(page._replace(state="read" if leads_to else "empty"), leads_to=leads_to)

    def as_listed(self, page: Page, otherwise: State) -> Visited:
        """For a page that gave nothing."""
        offers = [offer for offer in page.listed if _is_settled(offer)]
        return Visited(page._replace(state="read" if offers else otherwise), offers)

    def product_pages(self, listed: Iterable[Offer], road: Road) -> list[Page]:
        """One for each product, with its variants."""
        by_page = defaultdict(list)
        for offer in listed:
            url = urldefrag(offer.url).url if offer.url else f"#{offer.product_title}"
            by_page[without_tokens(url.partition("?")[0] if offer.variant else url)].append(offer)
        return [Page(url, road, LISTED, offers) for url, offers in by_page.items()]

    def _needs_its_page(self, page: Page) -> bool:
        may_be_opened = self.is_priced and self.visit.site.is_related_to(page.url) and self.visit.may_follow(page.url)
        return may_be_opened and not (self.lists_only and all(map(_is_settled, page.listed)))

    def _pages_in_file(self, page: Page, response: Response) -> list[Page]:
        if sitemap := sitemap_in(response):
            if sitemap.is_index:
                return [Page(url, "sitemap", Rank.START) for url in sitemap.urls if self.visit.site.is_related_to(url)]
            return list(self._within_the_shop(((url, Rank.IN_SITEMAP) for url in sitemap.urls), "sitemap"))
        if not isinstance(response, TextResponse):
            return []
        if page.road == "listing" and self.roads.listing:
            listed = self.roads.listing[1].extract_variants(within_limit(response))
            following = [Page(following_page(page.url), "listing", Rank.START)] * self._is_new(listed)
            return [*self.product_pages(listed, "listing"), *following]
        return self.product_pages(feed_offers(response), "feed") if is_feed(response) else []

    async def _read_html(self, page: Page, response: TextResponse) -> Visited:
        product, variants = await read_unblocking(response, lambda: self._product_on(page, response))
        if not product:
            return await read_unblocking(response, lambda: self._read_list(page, response))
        if whole_offers(response, [product])[1]:
            raise ShopError("broken", "it broke off, perhaps within the price")
        own = ProductPage(product, variants=variants)
        offers = await every_variant(own, self.visit) if variants else [product]
        if self.shop.has_corrected_price:
            for offer in offers:
                await take_the_lists_price(offer, own, self.visit, self.shop)
        listed = [offer for offer in page.listed if own.offer_for(offer)]
        canonical = tree_of(response).find("head/link[@rel='canonical']")
        canonical_url = None if canonical is None else absolute_url(response.url, canonical.get("href", ""))
        return Visited(page._replace(state="read"), _joined(offers, listed), canonical_url=canonical_url)

    def _product_on(self, page: Page, response: TextResponse) -> tuple[Offer | None, list[Offer]]:
        """A page need not look like a product's if it is headed by the one that a list has named."""
        product, variants = read_if_product(response) if self.is_priced else (None, [])
        if product or not page.listed:
            return product, variants
        product, variants = read_with_variants(response)
        return (product, variants) if product and product.product_title == page.listed[0].product_title else (None, [])

    def _read_list(self, page: Page, response: TextResponse) -> Visited:
        found = (wrapper.extract(response, None) for wrapper in self.roads.wrappers)
        listed, is_cut = whole_offers(response, next(filter(None, found), []))
        if not listed:
            refuse_wall(response)
        if page.listed and response.url == page.url and (as_listed := self.as_listed(page, "empty")).offers:
            return as_listed
        next_page = self._next_page(response, listed) if listed else None
        links = [(next_page, Rank.MORE_OF_A_LIST)] if next_page else []
        if listed or page.rank != Rank.UNLIKELY:
            links += ranked_links(self.visit, self.visit.links_on(response), {offer.title for offer in listed})
        return Visited(
            page._replace(state="failed" if is_cut and listed else "empty"),
            leads_to=[*self.product_pages(listed, "links"), *self._within_the_shop(links, "links")],
            stated_count=(listed and stated_total(response, len(listed))) or 0,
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
                yield Page(without_tokens(url), road, rank)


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
