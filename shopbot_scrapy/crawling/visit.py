"""One stay at one shop: requests go through Scrapy's engine, and every failure comes back as a ShopError."""

import asyncio
from collections.abc import Iterator
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, Self
from uuid import uuid4

from scrapy import exceptions
from scrapy.crawler import Crawler
from scrapy.http import Request, Response, TextResponse

from shopbot_scrapy.crawling.access import AccessSettings
from shopbot_scrapy.crawling.rejections import reject
from shopbot_scrapy.errors import ShopError
from shopbot_scrapy.items import Outcome
from shopbot_scrapy.searching.links import Link, is_safe_link, safe_links
from shopbot_scrapy.searching.site import Site
from shopbot_scrapy.storage.access import Access
from shopbot_scrapy.storage.descriptions import Network

if TYPE_CHECKING:
    from shopbot_scrapy.crawling.browser import Tab

VISIT = "shopbot_visit"
"""The key in a request's meta under which middlewares find its Visit."""
CUT_OFF = "cut_off"
"""The flag of a response that is only the start of its page."""
MAX_NODES = 100_000
"""Tags of a page, or objects of a JSON answer. Reading more would hold up the other shops."""
NOT_FOUND = (404, 410)
_REFUSALS = {
    401: "it asks for a password",
    403: "it refuses ShopBot",
    429: "it asks for fewer requests",
    451: "it is barred here",
}


@dataclass(eq=False)
class Visit:
    """As a context manager, it ends any downloads that are still running when it is left."""

    crawler: Crawler
    site: Site
    network: Network | None = None
    """The most private kind of address that it may reach. None takes it from the home page's, which a person chose."""
    obey_robots: bool = True
    requests: int = 0
    is_over: bool = False
    cookie_jar: str = field(default_factory=lambda: uuid4().hex)
    transfers: set[asyncio.Task[Any]] = field(default_factory=set)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.is_over = True
        for transfer in self.transfers:
            transfer.cancel()

    def forget_cookies(self) -> None:
        self.cookie_jar = uuid4().hex

    def access_for(self, url: str) -> Access | None:
        settings: AccessSettings | None = getattr(self.crawler.spider, "access", None)  # a user's own spider has none
        return settings.for_request(self.site, url) if settings else None

    def may_follow(self, url: str) -> bool:
        if not (is_safe := is_safe_link(url)):
            reject(self.crawler, "link", "unsafe", url)
        return is_safe

    def links_on(self, page: TextResponse) -> Iterator[Link]:
        return safe_links(page, partial(reject, self.crawler, "link", "unsafe"))

    def open_tab(self, url: str) -> AbstractAsyncContextManager["Tab"]:
        # Playwright takes a while to import, and most shops do without it.
        from shopbot_scrapy.crawling.browser import open_tab

        return open_tab(self, url)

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
            return await self.crawler.engine.download_async(request)
        except ShopError:
            raise
        except Exception as error:
            # Twisted reports a cancelled download as an error of its own.
            if (task := asyncio.current_task()) and task.cancelling():
                raise asyncio.CancelledError from None
            raise ShopError(*self.diagnose(error)) from error

    def diagnose(self, error: Exception) -> tuple[Outcome, str]:
        settings = self.crawler.settings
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
            case exceptions.DownloadFailedError() if any(word in str(error) for word in ("SSL", "Verification")):
                return "unreachable", "its certificate or secure connection is not valid"
            case exceptions.DownloadFailedError() | exceptions.ResponseDataLossError():
                return "unreachable", "it dropped the connection"
        return "broken", f"its answer could not be fetched: {error}"


def within_limit(response: TextResponse) -> TextResponse:
    """The start of a long page, flagged as such. Raises ShopError for JSON, which cannot be read in part."""
    body = response.body
    if len(body) <= MAX_NODES:
        return response
    if body.lstrip()[:1] in (b"{", b"["):
        if body.count(b"{") > MAX_NODES:
            raise ShopError("broken", f"its answer has more than {MAX_NODES:,} objects")
    elif body.count(b"<") > MAX_NODES:
        rest = body.split(b"<", MAX_NODES)[-1]
        return response.replace(body=body[: -len(rest) - 1], flags=[*response.flags, CUT_OFF])
    return response


def refuse_failure(response: Response) -> None:
    status = response.status
    if status in _REFUSALS:
        raise ShopError("blocked", f"{_REFUSALS[status]} (HTTP {status})")
    if status >= 500:
        raise ShopError("unreachable", f"it is out of order (HTTP {status})")
    if status >= 300:
        raise ShopError("broken", f"{response.url} answered HTTP {status}")
