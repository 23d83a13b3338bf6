"""The roads to a shop's products, as its home page shows them today."""

from typing import NamedTuple

from shopbot_scrapy.crawling.visit import Visit
from shopbot_scrapy.domains.description import Domain
from shopbot_scrapy.learning.catalogue import list_wrapper, sitemaps_of
from shopbot_scrapy.learning.discovery import Discovery
from shopbot_scrapy.reading.markup.head_links import language_of
from shopbot_scrapy.reading.markup.syndication import feed_links
from shopbot_scrapy.reading.results.json_wrapper import JsonWrapper
from shopbot_scrapy.reading.results.wrapper import Wrapper
from shopbot_scrapy.storage.descriptions import VendorDescription
from shopbot_scrapy.ways.platforms import listing_for_a_feed
from shopbot_scrapy.ways.site import Site


class Roads(NamedTuple):
    extent: Site
    home: str
    language: str
    listing: tuple[str, JsonWrapper] | None
    feeds: list[str]
    sitemaps: list[str]
    wrappers: list[Wrapper]
    """For category pages, of which the first that finds something counts."""


async def find_roads(visit: Visit, shop: VendorDescription, domain: Domain, lists_only: bool) -> Roads:
    """Category pages need not look like search results, so they may get a wrapper of their own."""
    discovery = Discovery(visit, domain)
    await discovery.open_home()
    home, wrappers = discovery.home, [shop.read] if isinstance(shop.read, Wrapper) else []
    if (lists_only or not wrappers) and (induced := await list_wrapper(discovery)):
        wrappers.append(induced)
    return Roads(
        discovery.extent,
        home.url,
        language_of(home),
        listing_for_a_feed(home),
        list(filter(visit.site.hosts, feed_links(home))),
        await sitemaps_of(discovery),
        wrappers,
    )
