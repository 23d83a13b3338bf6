"""Keeps a shop from sending the crawler to an address more private than its own."""

from collections.abc import Awaitable, Callable
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address
from typing import Any, Self, cast
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.utils.defer import maybe_deferred_to_future
from scrapy.utils.httpobj import urlparse_cached
from twisted.internet.error import DNSLookupError

from shopbot_scrapy.crawling.visit import VISIT, Visit
from shopbot_scrapy.errors import ShopError
from shopbot_scrapy.storage.descriptions import Network

_NAT64 = IPv6Network("64:ff9b::/96")


async def _resolve_as_the_downloader_will(host: str) -> str:
    """Scrapy's resolver caches the answer, so the connection goes to the very address that was checked."""
    from twisted.internet import reactor

    return cast(str, await maybe_deferred_to_future(cast(Any, reactor).resolve(host)))


class AddressGuardMiddleware:
    """Sees every request that leaves, so redirects, robots.txt and the browser's requests are all checked."""

    def __init__(self, resolve: Callable[[str], Awaitable[str]] = _resolve_as_the_downloader_will) -> None:
        self._resolve = resolve

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if crawler.settings.get("SHOPBOT_REPLAY"):  # which connects to nothing, and must work without DNS
            raise NotConfigured
        return cls()

    async def process_request(self, request: Request) -> None:
        visit: Visit | None = request.meta.get(VISIT)
        if visit is None:  # typed by a person into `scrapy shell` or `scrapy fetch`
            return
        access = visit.access_for(request.url)
        proxied = bool(request.meta.get("proxy") or (access and access.proxy))
        if visit.network is None:
            visit.network = await self._network(urlsplit(visit.site.home).hostname or "", proxied)
        host = urlparse_cached(request).hostname or ""
        network = await self._network(host, proxied)
        if network not in ("public", visit.network):
            raise ShopError("forbidden", f"it leads to {host}, a {network} address")

    async def _network(self, host: str, proxied: bool) -> Network:
        try:
            return network_of(host)
        except ValueError:
            pass
        try:
            return network_of(await self._resolve(host))
        except (DNSLookupError, UnicodeError):
            if proxied:  # only the proxy can look names up
                return "public"
            raise ShopError("unreachable", f"the host name {host} is unknown") from None


@lru_cache(maxsize=4096)
def network_of(address: str) -> Network:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        ip = _carried_ipv4(ip) or ip
    if ip.is_link_local or ip.is_multicast:  # cloud machines keep their credentials at a link-local address
        raise ShopError("forbidden", f"it leads to {address}, which is no shop's address")
    if ip.is_loopback or ip.is_unspecified:
        return "loopback"
    return "public" if ip.is_global else "private"


def _carried_ipv4(ip: IPv6Address) -> IPv4Address | None:
    return IPv4Address(ip.packed[-4:]) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour
