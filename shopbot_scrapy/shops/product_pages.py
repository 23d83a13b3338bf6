"""Opens the page behind a result, and says whether it is that result's own."""

import re
from collections.abc import Container, Sequence
from dataclasses import fields, replace
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from scrapy.http import TextResponse

from shopbot_scrapy.crawling.large_pages import read_unblocking
from shopbot_scrapy.crawling.responses import CUT_OFF, NOT_FOUND
from shopbot_scrapy.crawling.visit import Visit
from shopbot_scrapy.errors import ShopError
from shopbot_scrapy.items import Offer
from shopbot_scrapy.matching.relevance import answers_to_title
from shopbot_scrapy.matching.text import fold, words_of
from shopbot_scrapy.reading.pages.fragments import breaks_off
from shopbot_scrapy.reading.results.record import ELLIPSES
from shopbot_scrapy.shops.normalising import normalise

ANOTHER_PRODUCT = "its link leads to another product"
PRICE_FIELDS = ("price", "regular_price", "price_from", "max_price", "unit_price", "unit")
_OF_A_VARIANT = ["title", "variant", "url", "sku", "gtin", "mpn"]
_UNKNOWN: tuple[object, ...] = (None, "", "unknown", False, {}, [])


class ProductPage(NamedTuple):
    product: Offer | None
    """None if it is no product's page: searches find articles too."""
    has_moved: bool = False
    """The link was redirected to an address that names something else."""
    variants: Sequence[Offer] = ()
    is_gone: bool = False
    has_scripts: bool = False

    def offer_for(self, listed: Offer) -> Offer | None:
        """What the page offers, if that is the listed product, or the listed one is among its variants."""
        if not (product := self.product):
            return None
        alike = (replace(product, title=product.product_title), product, *self.variants)
        return product if any(_is_same(listed, each, self.has_moved) for each in alike) else None


def has_own_page(visit: Visit, offer: Offer) -> bool:
    return bool(offer.url and offer.url != offer.search_url and visit.may_follow(offer.url))


async def open_product_page(visit: Visit, url: str, may_be_gone: bool = False) -> ProductPage:
    response = await visit.fetch(url, accept=NOT_FOUND if may_be_gone else ())
    if response.status in NOT_FOUND:
        return ProductPage(None, is_gone=True)
    link = urlsplit(url)
    name = f"{link.path.rstrip('/').rpartition('/')[2]} {link.query}"
    if link.fragment and "#" not in response.url:
        response = response.replace(url=f"{response.url}#{link.fragment}")
    page = await read_unblocking(response, lambda: read_page(response))
    if page.product and CUT_OFF not in response.flags and breaks_off(response, page.product.product_title):
        raise ShopError("broken", "it broke off, perhaps within the price")
    return page._replace(has_moved=not _address_words(name) <= _address_words(response.url))


def read_page(response: TextResponse) -> ProductPage:
    # Imported late, so that a search's first requests do not wait for this reader.
    from shopbot_scrapy.reading.products.product import read_with_variants

    product, variants = read_with_variants(response)
    for offer in filter(None, (product, *variants)):
        normalise(offer)
    return ProductPage(product, variants=variants, has_scripts=b"<script" in response.body)


def complete(offer: Offer, product: Offer, apart_from: Container[str] = ()) -> None:
    """Fill in what the list left out. A variant takes the listing's place."""
    missing = [field.name for field in fields(Offer) if getattr(offer, field.name) in _UNKNOWN]
    missing += ["title"] * offer.title.endswith(ELLIPSES) + _OF_A_VARIANT * bool(product.variant)
    for name in missing:
        if name not in apart_from:
            setattr(offer, name, getattr(product, name))


def _is_same(listed: Offer, product: Offer, has_moved: bool) -> bool:
    """A list and a page may word a title differently. After a redirect, that is more likely another product."""
    if listed.gtin and product.gtin:
        return listed.gtin == product.gtin
    if listed.sku and listed.sku == product.sku:
        return True
    listed_words, page_words = _words(listed.title), set(_words(product.title))
    if listed.title.endswith(ELLIPSES):
        return page_words.issuperset(listed_words[:-1])
    adds_nothing = page_words.issubset(_words(f"{listed.title} {listed.text} {product.brand or ''}"))
    if has_moved:
        return adds_nothing and page_words.issuperset(listed_words)
    if page_words.isdisjoint(listed_words):
        return False
    return adds_nothing or answers_to_title(listed.title, product.title)


def _words(text: str) -> list[str]:
    return words_of(fold(text))


def _address_words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", unquote(text).lower()))
