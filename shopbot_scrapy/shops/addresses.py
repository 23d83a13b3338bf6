"""Reads the product at an address that a person gave, whether or not its shop has been learned."""

from contextlib import suppress
from urllib.parse import urljoin

from shopbot_scrapy.crawling.fetcher import Fetcher
from shopbot_scrapy.crawling.responses import NOT_FOUND
from shopbot_scrapy.crawling.visit import Visit
from shopbot_scrapy.errors import StorageError
from shopbot_scrapy.reading.products.product import read_product
from shopbot_scrapy.shops.directory import ShopDirectory
from shopbot_scrapy.shops.normalising import normalise
from shopbot_scrapy.shops.product_pages import ProductPage
from shopbot_scrapy.storage.deliveries import Delivery, load_deliveries
from shopbot_scrapy.storage.store import Store
from shopbot_scrapy.ways.site import Site
from shopbot_scrapy.ways.way import was_redirected


async def open_address(
    url: str, directory: ShopDirectory, fetcher: Fetcher, store: Store
) -> tuple[str, ProductPage | None]:
    """The shop's name, and the page; None if the shop says that it has none. Raises ShopError for other failures."""
    if site := directory.shop_of(url):
        visit = Visit.to(store.shops.load(site.name), fetcher)
    else:
        visit = Visit(fetcher, site := directory.named(Site(urljoin(url, "/"))))
    with visit:
        response = await visit.fetch(url, accept=NOT_FOUND)
    if response.status in NOT_FOUND:
        return site.name, None
    if product := read_product(response):
        product.shop = site.name
        normalise(product)
        with suppress(StorageError):  # the caller reports a database that cannot be used
            load_deliveries(store.folder).get(site.name, Delivery()).apply_to(product)
    return site.name, ProductPage(product, was_redirected(response))
