"""robots.txt by RFC 9309, which differs from Scrapy's reading in how it treats a file that cannot be had."""

import time
from functools import lru_cache

from protego import Protego
from scrapy import Request

from shopbot_scrapy.crawling.visit import Visit
from shopbot_scrapy.errors import ShopError
from shopbot_scrapy.storage.hosts import Host

ROBOTS_REQUEST = "shopbot_robots_request"
PRODUCT_TOKEN = "ShopBot"
FRESH_SECONDS = 24 * 3600
KEPT_SECONDS = 30 * 24 * 3600
_PARSED_BYTES = 512 * 1024

parse_robots = lru_cache(maxsize=1024)(Protego.parse)


def is_fresh(host: Host) -> bool:
    return host.robots is not None and 0 <= time.time() - host.robots_fetched_at < FRESH_SECONDS


async def refresh_robots(host: Host, visit: Visit) -> None:
    """Fetch the host's file. If it is unreachable an older copy serves, and with none nothing may be fetched."""
    try:
        host.robots, host.robots_fetched_at = await _download(host.origin, visit), time.time()
    except ShopError:
        if host.robots is None:
            raise


async def _download(origin: str, visit: Visit) -> str:
    meta = {ROBOTS_REQUEST: True, "dont_merge_cookies": True}
    response = await visit.download(Request(f"{origin}/robots.txt", meta=meta))
    if response.status == 429:
        raise ShopError("blocked", "it asks for fewer requests (HTTP 429)")
    if response.status >= 500:
        raise ShopError("unreachable", f"its robots.txt answers HTTP {response.status}, so nothing may be fetched")
    return response.body[:_PARSED_BYTES].decode("utf-8-sig", "replace") if response.status < 300 else ""
