"""One stay at one shop: its requests share cookies and limits, and every failure comes back as a ShopError."""

import asyncio
import re
from collections.abc import Iterator
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, Self
from uuid import uuid4

from scrapy import exceptions
from scrapy.http import Request, Response, TextResponse

from shopbot_scrapy.crawling.fetcher import Fetcher
from shopbot_scrapy.crawling.responses import refuse_failure, within_limit
from shopbot_scrapy.errors import ShopError
from shopbot_scrapy.items import Outcome
from shopbot_scrapy.storage.access import Access
from shopbot_scrapy.storage.descriptions import Network, VendorDescription
from shopbot_scrapy.ways.links import Link, is_safe_link, safe_links
from shopbot_scrapy.ways.site import Site

if TYPE_CHECKING:
    from shopbot_scrapy.crawling.browser import Tab

VISIT = "shopbot_visit"
"""The key in a request's meta under which middlewares find its Visit."""
_FAILED_CONNECTIONS = {
    "wrong version number|record layer failure|packet length too long": "it does not speak https",
    "SSL|Verification": "its certificate or secure connection is not valid",
}


@dataclass(eq=False)
class Visit:
    """As a context manager, it ends any downloads that are still running when it is left."""

    fetcher: Fetcher
    site: Site
    network: Network | None = None
    """The most private kind of address that it may reach. None takes it from the home page's, which a person chose."""
    obey_robots: bool = True
    requests: int = 0
    is_over: bool = False
    cookie_jar: str = field(default_factory=lambda: uuid4().hex)
    transfers: set[asyncio.Task[Any]] = field(default_factory=set)

    @classmethod
    def to(cls, shop: VendorDescription, fetcher: Fetcher) -> Self:
        return cls(fetcher, Site(shop.home), shop.network, shop.obey_robots)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.is_over = True
        for transfer in self.transfers:
            transfer.cancel()

    def forget_cookies(self) -> None:
        self.cookie_jar = uuid4().hex

    def access_for(self, url: str) -> Access | None:
        return self.fetcher.access.for_request(self.site, url)

    async def robots_of(self, url: str) -> str:
        """Empty if the host's robots.txt cannot be had."""
        return await self.fetcher.robots_of(Request(url, meta={VISIT: self}))

    def may_follow(self, url: str) -> bool:
        if not (is_safe := is_safe_link(url)):
            self.fetcher.reject("link", "unsafe", url)
        return is_safe

    def links_on(self, page: TextResponse) -> Iterator[Link]:
        return safe_links(page, partial(self.fetcher.reject, "link", "unsafe"))

    def open_tab(self, url: str, for_a_person: bool = False) -> AbstractAsyncContextManager["Tab"]:
        # Playwright takes a while to import, and most shops do without it.
        from shopbot_scrapy.crawling.browser import open_tab
        from shopbot_scrapy.crawling.relay import Relay

        return open_tab(self.fetcher, Relay(self.download, self.site, for_a_person), url)

    async def fetch(self, request: Request | str, accept: tuple[int, ...] = ()) -> TextResponse:
        """A page that was answered with success, or with one of the statuses in `accept`."""
        response = await self.download(request)
        if response.status not in accept:
            refuse_failure(response)
        if not isinstance(response, TextResponse):
            raise ShopError("broken", "it answered with a file, not a page")
        return within_limit(response)

    async def download(self, request: Request | str) -> Response:
        """Whatever is answered, after redirects."""
        try:
            if isinstance(request, str):
                request = Request(request)
            request.meta.update({VISIT: self, "cookiejar": self.cookie_jar})
            self.requests += 1
            return await self.fetcher.download(request)
        except ShopError:
            raise
        except Exception as error:
            # Twisted reports a cancelled download as an error of its own.
            if (task := asyncio.current_task()) and task.cancelling():
                raise asyncio.CancelledError from None
            raise ShopError(*self.diagnose(error)) from error

    def diagnose(self, error: Exception) -> tuple[Outcome, str]:
        settings = self.fetcher.settings
        match error:
            case ShopError():
                return error.outcome, str(error)
            case exceptions.DownloadTimeoutError():
                return "timeout", f"it did not answer within {settings.getfloat('DOWNLOAD_TIMEOUT'):g} s"
            case exceptions.CannotResolveHostError():
                return "unreachable", "its host name is unknown"
            case exceptions.DownloadConnectionRefusedError():
                return "unreachable", "it refuses connections"
            case exceptions.IgnoreRequest() if "redirections" in str(error):
                return "broken", "it redirects without end"
            case exceptions.IgnoreRequest() if "not in cache" in str(error):
                return "unreachable", "its page is not in the HTTP cache, and HTTPCACHE_IGNORE_MISSING is set"
            case exceptions.DownloadCancelledError() | exceptions.IgnoreRequest():
                return "broken", f"its page is larger than {settings.getint('DOWNLOAD_MAXSIZE') / 2**20:g} MB"
            case exceptions.DownloadFailedError() | exceptions.ResponseDataLossError():
                known = (cause for signs, cause in _FAILED_CONNECTIONS.items() if re.search(signs, str(error)))
                return "unreachable", next(known, "it dropped the connection")
        return "broken", f"its answer could not be fetched: {error}"
