"""Reads the product at an address that a person gave, whether or not its shop has been learned."""

import re
from typing import TYPE_CHECKING
from urllib.parse import urljoin

from shopbot_scrapy.crawling.spider import BaseSpider
from shopbot_scrapy.crawling.visit import NOT_FOUND, Visit
from shopbot_scrapy.searching.site import Site
from shopbot_scrapy.searching.way import was_redirected
from shopbot_scrapy.shopping.directory import ShopDirectory

if TYPE_CHECKING:
    from shopbot_scrapy.shopping.product_pages import ProductPage

_ADDRESS = re.compile(r"[\"'<]?(https?://|www\.|([\w-]+\.)+[a-z]{2,}(:\d+)?/|[\w.]+:\d{2,5}/)\S+", re.IGNORECASE)


def is_address(typed: str) -> bool:
    """Whether a query is a web address rather than words.

    >>> [is_address(typed) for typed in ("https://shop.example/1", "shop.example/kettle", "node.js", "1.5/2 l")]
    [True, True, False, False]
    """
    return bool(_ADDRESS.fullmatch(typed.strip()))


async def open_address(spider: BaseSpider, directory: ShopDirectory, url: str) -> "tuple[str, ProductPage | None]":
    """The shop's name, and the page; None if the shop says that it has none. Raises ShopError for other failures."""
    # Imported late: every search asks `is_address`, and its first requests should not wait for this reader.
    from shopbot_scrapy.reading.product import read_product
    from shopbot_scrapy.shopping.product_pages import ProductPage

    if site := directory.shop_of(url):
        known = spider.learned.load(site.name)
        visit = Visit(spider.crawler, site, known.network, known.obey_robots)
    else:
        visit = Visit(spider.crawler, site := directory.named(Site(urljoin(url, "/"))))
    with visit:
        response = await visit.fetch(url, accept=NOT_FOUND)
    if response.status in NOT_FOUND:
        return site.name, None
    if product := read_product(response):
        product.shop = site.name
    return site.name, ProductPage(product, was_redirected(response))
