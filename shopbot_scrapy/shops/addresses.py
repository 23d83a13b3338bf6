"""Reads the product at an address that a person gave, whether or not its shop has been learned."""

from contextlib import suppress
from urllib.parse import urljoin, urlsplit

from shopbot_scrapy.crawling.fetcher import Fetcher
from shopbot_scrapy.crawling.visit import Visit
from shopbot_scrapy.errors import ShopError, StorageError
from shopbot_scrapy.items import Offer, Product
from shopbot_scrapy.reading.products.variants import selected_among
from shopbot_scrapy.shops.directory import ShopDirectory
from shopbot_scrapy.shops.product_pages import PRICE_FIELDS, ProductPage, open_product_page, read_page
from shopbot_scrapy.shops.result_pages import read_offers
from shopbot_scrapy.shops.variants import offer_on
from shopbot_scrapy.storage.deliveries import Delivery, load_deliveries
from shopbot_scrapy.storage.descriptions import VendorDescription
from shopbot_scrapy.storage.store import Store
from shopbot_scrapy.ways.site import Site
from shopbot_scrapy.ways.way import Question


async def open_address(
    url: str, directory: ShopDirectory, fetcher: Fetcher, store: Store
) -> tuple[str, ProductPage | None]:
    """The shop's name, and the page; None if the shop says that it has none. Raises ShopError for other failures."""
    site = directory.shop_of(url)
    shop = store.shops.load(site.name) if site else None
    site = site or directory.named(Site(urljoin(url, "/")))
    with Visit.to(shop, fetcher) if shop else Visit(fetcher, site) as visit:
        page = await open_product_page(visit, url, may_be_gone=True)
        if page.is_gone:
            return site.name, None
        if not (page.product and (page.product.price or page.product.availability == "out_of_stock")):
            page = await _as_drawn(url, page, visit)
        product = await offer_at_address(page, None, visit, shop)
    if product:
        product.shop = site.name
        with suppress(StorageError):  # the caller reports a database that cannot be used
            load_deliveries(store.folder).get(site.name, Delivery()).apply_to(product)
    return site.name, page._replace(product=product)


async def offer_at_address(
    page: ProductPage, wanted: Product | None, visit: Visit, shop: VendorDescription | None
) -> Offer | None:
    """What a page offers that no list has led to."""
    if not page.product:
        return None
    selected = selected_among(page.variants, page.product.url or "")
    offer = await offer_on(page, selected or page.product, wanted, visit)
    if offer and shop and shop.has_corrected_price:
        await take_the_lists_price(offer, page, visit, shop)
    return offer


async def _as_drawn(url: str, page: ProductPage, visit: Visit) -> ProductPage:
    """A script may fetch the price."""
    if page.has_scripts:
        with suppress(ShopError):  # there may be no browser
            async with visit.open_tab(url) as tab:
                drawn = read_page(await tab.look())
            return drawn._replace(has_moved=page.has_moved) if drawn.product else page
    return page


async def take_the_lists_price(offer: Offer, page: ProductPage, visit: Visit, shop: VendorDescription) -> None:
    """A person's correction is a rule for the shop's lists, so the price is read there. Unknown beats wrong."""
    if not (shop.read and shop.ask.is_live):
        return
    listed = read_offers(shop.read, await shop.ask.ask(visit, Question(offer.product_title)), offer.product_title)
    own = next((one for one in listed if _path(one) == _path(offer) and page.offer_for(one)), None)
    if own and offer.variant and own.price in {variant.price for variant in page.variants}:
        return
    for name in PRICE_FIELDS:
        setattr(offer, name, getattr(own if own and not offer.variant else Offer(title=""), name))


def _path(offer: Offer) -> str:
    return urlsplit(offer.url or "").path
