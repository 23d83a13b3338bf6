"""Reads the files in which a shop lists itself: sitemaps, and product feeds in Google's RSS and Atom format."""

import re
from typing import NamedTuple

from scrapy import Selector
from scrapy.http import Response, TextResponse
from scrapy.utils.gz import gunzip, gzip_magic_number
from scrapy.utils.sitemap import Sitemap

from shopbot_scrapy.gtin import read_gtin
from shopbot_scrapy.items import Offer
from shopbot_scrapy.reading.markup.offers import stock_from_term
from shopbot_scrapy.reading.markup.values import is_current
from shopbot_scrapy.reading.pages.page import absolute_url, squeeze
from shopbot_scrapy.reading.terms.money import currency_of
from shopbot_scrapy.reading.terms.prices import price_in_text

MAX_SITEMAP_BYTES = 50 * 2**20
"""The protocol's limit."""
_LIST_OF_ADDRESSES = re.compile(rb"(?:\xef\xbb\xbf)?\s*https?://\S+\s*?(?:\n|$)")


class SitemapEntries(NamedTuple):
    urls: list[str]
    is_index: bool
    is_cut: bool = False


def sitemap_in(response: Response) -> SitemapEntries | None:
    """In XML or as plain text. Raises ValueError if it unpacks to more than the limit."""
    body = gunzip(response.body, max_size=MAX_SITEMAP_BYTES) if gzip_magic_number(response) else response.body
    opening = body[:2048]
    if b"<urlset" in opening or b"<sitemapindex" in opening:
        sitemap = Sitemap(body)
        urls = [entry["loc"] for entry in sitemap]
        is_cut = bool(urls) and f"</{sitemap.type}>".encode() not in body[-2048:]
        return SitemapEntries(urls, sitemap.type == "sitemapindex", is_cut)
    if _LIST_OF_ADDRESSES.match(opening):
        return SitemapEntries(body.decode("utf-8-sig", errors="replace").split(), False)
    return None


def feed_links(home: TextResponse) -> list[str]:
    hrefs = home.xpath("//link[@rel='alternate'][contains(@type, 'rss') or contains(@type, 'atom')]/@href").getall()
    return [url for href in hrefs if (url := absolute_url(home.url, href))]


def is_feed(response: TextResponse) -> bool:
    opening = response.body[:2048]
    return b"<rss" in opening or b"<feed" in opening


def feed_offers(response: TextResponse) -> list[Offer]:
    """The entries that have a price. A blog's feed has none."""
    document = Selector(text=response.text, type="xml")
    document.remove_namespaces()
    return [offer for entry in document.xpath("//item | //entry") if (offer := _offer(entry, response.url))]


def _offer(entry: Selector, base_url: str) -> Offer | None:
    def field(path: str) -> str:
        return squeeze(entry.xpath(f"string({path})").get(""))

    regular = price_in_text(field("price"), ".")
    start, _, end = map(str.strip, field("sale_price_effective_date").partition("/"))
    sale = price_in_text(field("sale_price"), ".") if is_current(start, end) else None
    prices = sale or regular
    if not prices or not field("title"):
        return None
    return Offer(
        title=field("title"),
        url=absolute_url(base_url, field("link") or field("link/@href")),
        price=prices.current.value,
        currency=currency_of(prices.current.amount.sign),
        regular_price=regular.current.value if regular and sale else None,
        availability=stock_from_term(field("availability")),
        gtin=read_gtin(field("gtin")),
        mpn=field("mpn") or None,
        brand=field("brand") or None,
        image=absolute_url(base_url, field("image_link")),
        text=f"{field('title')} {field('sale_price' if sale else 'price')}",
    )
