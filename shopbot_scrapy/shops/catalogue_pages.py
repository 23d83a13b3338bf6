"""What every walk through a shop makes of a page: its products, and where to go next."""

import re
from collections.abc import Container, Iterable, Iterator
from enum import IntEnum

from scrapy.http import Request
from w3lib.url import add_or_replace_parameter, url_query_parameter

from shopbot_scrapy.crawling.visit import Visit
from shopbot_scrapy.errors import ShopError
from shopbot_scrapy.reading.markup.syndication import MAX_SITEMAP_BYTES
from shopbot_scrapy.ways.links import Link, rearranges

_SITEMAP_ADDRESS = re.compile(r"sitemap|\.(?:xml|txt|gz)(?:\?|$)", re.IGNORECASE)
MAX_FAILURES_IN_A_ROW = 8


class Rank(IntEnum):
    """Lists come before single products, since one request then brings many offers."""

    START = 0
    MORE_OF_A_LIST = 1
    GOODS = 2
    OTHER = 3
    IN_SITEMAP = 4
    UNLIKELY = 5


def is_outage(error: Exception) -> bool:
    """Whether it is the shop that failed, and not just one page."""
    return isinstance(error, ShopError) and error.outcome in ("blocked", "timeout", "unreachable")


def is_sitemap(url: str, rank: int) -> bool:
    return rank in (Rank.START, Rank.OTHER) and bool(_SITEMAP_ADDRESS.search(url))


def request_for(url: str, rank: int) -> Request:
    limit = {"download_maxsize": MAX_SITEMAP_BYTES, "download_warnsize": 0} if is_sitemap(url, rank) else {}
    return Request(url, meta=limit)


def following_page(url: str) -> str:
    """A guess, where no link leads on."""
    return add_or_replace_parameter(url, "page", str(int(url_query_parameter(url, "page") or 1) + 1))


def ranked_links(
    visit: Visit, links: Iterable[Link], listed: Container[str], is_on_product: bool = False
) -> Iterator[tuple[str, Rank]]:
    """Those worth following. `listed` has the titles of the products that need no further link."""
    for link in links:
        if rearranges(link.url):
            visit.fetcher.reject("link", "rearranges", link.url)
        elif link.text not in listed and not link.is_frame:
            likely = Rank.GOODS if link.is_about("goods") and not is_on_product else Rank.OTHER
            yield link.url, Rank.UNLIKELY if link.is_about("no_goods") else likely
