"""A search that starts from a product's address."""

from shopbot_scrapy.crawling.fetcher import Fetcher
from shopbot_scrapy.errors import ShopbotError
from shopbot_scrapy.items import Offer
from shopbot_scrapy.search.inquiry import Inquiry
from shopbot_scrapy.shops.addresses import open_address
from shopbot_scrapy.shops.directory import ShopDirectory
from shopbot_scrapy.storage.store import Store


async def inquiry_from_page(url: str, inquiry: Inquiry, fetcher: Fetcher, store: Store) -> Inquiry:
    return inquiry.for_page(await offer_at(url, fetcher, store))


async def offer_at(url: str, fetcher: Fetcher, store: Store) -> Offer:
    """Raises a ShopbotError if no product can be read there."""
    _, page = await open_address(url, ShopDirectory(store.shops), fetcher, store)
    if page is None:
        raise ShopbotError("the shop has no such page")
    if page.product is None:
        raise ShopbotError("it is not the page of one product")
    return page.product
