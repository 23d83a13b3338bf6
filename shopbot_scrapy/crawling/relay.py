"""Fetches the browser's requests through Scrapy, so that robots.txt, the rate and the address guard hold for them.

On Windows, Playwright runs on an event loop in another thread than Scrapy's. A relay works on Playwright's.
"""

import asyncio
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from html import escape
from typing import Any, TypeVar

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Request as BrowserRequest
from playwright.async_api import Route
from scrapy.http import Request, Response, TextResponse

from shopbot_scrapy.crawling.fetcher import UNPACED
from shopbot_scrapy.errors import ShopError
from shopbot_scrapy.reading.pages.json_data import is_json
from shopbot_scrapy.reading.pages.page import absolute_url
from shopbot_scrapy.ways.links import changes_state
from shopbot_scrapy.ways.parameters import without_context
from shopbot_scrapy.ways.site import Site

MAX_REQUESTS = 400
QUIET_SECONDS = 0.7
"""Longer than the pause that search boxes leave between the last key and their request."""
MAX_SETTLING_SECONDS = 10
_DATA = ("document", "xhr", "fetch")
_CODE = ("script", "stylesheet")
_LOOKS = ("image", "font")
_NOT_RELAYED = frozenset({"content-length", "content-encoding", "transfer-encoding", "accept-encoding", "host"})

T = TypeVar("T")


async def run_on(loop: asyncio.AbstractEventLoop, work: Coroutine[Any, Any, T]) -> T:
    """Cancelling the caller cancels the work."""
    if loop is asyncio.get_running_loop():
        return await work
    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, loop))


class Relay:
    def __init__(
        self, download: Callable[[Request], Coroutine[Any, Any, Response]], site: Site, for_a_person: bool
    ) -> None:
        self.download, self.for_a_person = download, for_a_person
        self.exchanges: list[TextResponse] = []
        """The pages and data that were fetched, in order, each with its request."""
        self.sources: list[TextResponse] = []
        """All that was fetched by GET, scripts included: where a request's keys may have come from."""
        self.refusals: list[ShopError] = []
        self.page_outcome: Response | ShopError | None = None
        """What the tab's latest navigation came to."""
        self.may_post_forms = for_a_person
        self._site = site
        self._scrapy_loop = asyncio.get_running_loop()
        self._wanted = _DATA + _CODE + (_LOOKS if for_a_person else ())
        self._relayed = 0
        self._in_flight = 0
        self._last_busy = 0.0

    async def handle(self, route: Route) -> None:
        self._in_flight += 1
        try:
            with suppress(PlaywrightError):  # the tab has closed, or the page no longer wants the answer
                if self._allows(route.request) and (response := await self._fetch(route.request)):
                    await _fulfil(route, response)
                else:
                    await route.abort("aborted")
        finally:
            self._in_flight -= 1
            if route.request.resource_type in self._wanted:
                self._last_busy = time.monotonic()

    @property
    def is_quiet(self) -> bool:
        return not self._in_flight and time.monotonic() - self._last_busy >= QUIET_SECONDS

    async def settle(self) -> bool:
        """Wait until the page has stopped asking for things. False if it has had long enough to, and has not."""
        self._last_busy = started = time.monotonic()
        while not self.is_quiet and time.monotonic() - started < MAX_SETTLING_SECONDS:
            await asyncio.sleep(0.05)
        return self.is_quiet

    def _allows(self, request: BrowserRequest) -> bool:
        kind = request.resource_type
        if kind not in self._wanted or self._relayed >= MAX_REQUESTS or request.method not in ("GET", "POST"):
            return False
        if kind == "document" and request.method == "POST" and not self.may_post_forms:
            return False
        return kind not in _DATA or not changes_state(without_context(request.url, bool(request.post_data_buffer)))

    async def _fetch(self, request: BrowserRequest) -> Response | None:
        self._relayed += 1
        kind = request.resource_type
        is_page = kind == "document" and request.frame.parent_frame is None
        headers = {name: value for name, value in (await request.all_headers()).items() if name not in _NOT_RELAYED}
        relayed = Request(
            request.url,
            method=request.method,
            headers=headers,
            body=request.post_data_buffer,
            meta={UNPACED: kind not in _DATA, "dont_merge_cookies": True, "dont_redirect": kind == "document"},
        )
        try:
            # A copy, since middlewares add headers that must not be learned.
            response = await run_on(self._scrapy_loop, self.download(relayed.copy()))
        except ShopError as refusal:
            if is_page:
                self.page_outcome = refusal
            if is_page or (kind in _DATA and self._site.hosts(request.url)):
                self.refusals.append(refusal)
            return None
        if is_page:
            self.page_outcome = response
        if kind in (*_DATA, "script") and isinstance(response, TextResponse):
            answer = response.replace(request=relayed)
            self.exchanges += [answer] * (kind in _DATA or is_json(answer))
            self.sources += [answer] * (request.method == "GET" and response.status == 200)
        return response


async def _fulfil(route: Route, response: Response) -> None:
    headers = {
        name.decode("latin-1").lower(): b"\n".join(values).decode("latin-1")
        for name, values in response.headers.items()
    }
    headers = {name: value for name, value in headers.items() if name not in _NOT_RELAYED}
    if not 300 <= response.status < 400:
        await route.fulfill(status=response.status, headers=headers, body=response.body)
    elif target := absolute_url(response.url, headers.pop("location", "")):
        # Chromium would follow a real redirect by itself, past the relay.
        onward = f'<meta http-equiv="refresh" content="0; url={escape(target)}">'
        await route.fulfill(headers=headers, content_type="text/html", body=onward)
    else:
        await route.abort("aborted")
