"""A browser tab at a shop, and what a person would do in it: find the box, type, and ask for more."""

import asyncio
import re
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar
from uuid import uuid4

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Locator, Page
from playwright.async_api import TimeoutError as PlaywrightTimeoutError
from scrapy.http import HtmlResponse, Request, Response, TextResponse

from shopbot_scrapy.crawling.fetcher import UNPACED, Fetcher
from shopbot_scrapy.crawling.relay import Relay, run_on
from shopbot_scrapy.crawling.responses import NOT_FOUND, refuse_failure
from shopbot_scrapy.errors import ShopError
from shopbot_scrapy.reading.pages.page import Element, text_of, tree_of
from shopbot_scrapy.reading.results.pagination import find_next_page
from shopbot_scrapy.ways.buttons import more_buttons, option_named, search_openers, search_submitter
from shopbot_scrapy.ways.capture import SearchCapture
from shopbot_scrapy.ways.detection import find_search_forms
from shopbot_scrapy.ways.sorting import price_control

_ACTION_MILLISECONDS = 15_000
_LOOKS = 3
_CLOSING_SECONDS = 5
_DECIMAL = re.compile(r"\d[\d.,]*")
_CHOOSE = """control => {
    if (control.localName != "option") return control.click();
    control.selected = true;
    for (const name of ["input", "change"]) control.closest("select").dispatchEvent(new Event(name, {bubbles: true}));
}"""

P = ParamSpec("P")
T = TypeVar("T")


def on_browser_loop(
    act: Callable[Concatenate["Tab", P], Coroutine[Any, Any, T]],
) -> Callable[Concatenate["Tab", P], Coroutine[Any, Any, T]]:
    """For whatever uses a tab's page, which on Windows belongs to an event loop in another thread than Scrapy's."""

    @wraps(act)
    async def acting(tab: "Tab", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await run_on(tab.loop, act(tab, *args, **kwargs))

    return acting


class Tab:
    def __init__(self, page: Page, relay: Relay) -> None:
        """Called on the page's loop."""
        self.page = page
        self.relay = relay
        self.loop = asyncio.get_running_loop()

    @on_browser_loop
    async def go_to(self, url: str) -> None:
        await self.page.goto(url, wait_until="commit")

    @on_browser_loop
    async def close(self) -> None:
        await self.page.context.close()

    @on_browser_loop
    async def look(self) -> HtmlResponse:
        """The page as it is shown once it has settled."""
        content = await self._settled_content()  # before the address, which may change meanwhile
        if isinstance(self.relay.page_outcome, ShopError):
            raise self.relay.page_outcome
        if isinstance(self.relay.page_outcome, Response) and self.relay.page_outcome.status not in NOT_FOUND:
            refuse_failure(self.relay.page_outcome)
        return HtmlResponse(self.page.url, body=content.encode(errors="replace"), encoding="utf-8")

    @on_browser_loop
    async def search(self, words: str) -> SearchCapture:
        field = await self._search_box()
        box = self._locate(field)
        await box.evaluate("box => { box.disabled = box.readOnly = false; box.focus() }")
        await box.fill(words[:-1], force=True)
        self.relay.exchanges.clear()
        self.relay.may_post_forms = True
        # Real keys for the end, since some boxes listen for nothing else.
        await self.page.keyboard.press("End")
        await self.page.keyboard.type(words[-1])
        await self.page.keyboard.press("Enter")
        capture = await self.capture(words)
        if not capture.was_sent and (button := search_submitter(field)) is not None and await self._click(button):
            capture = await self.capture(words)
        self.relay.may_post_forms = False
        return capture

    async def results_for(self, words: str) -> TextResponse:
        return (await self.search(words)).page

    @on_browser_loop
    async def capture(self, words: str) -> SearchCapture:
        return SearchCapture(words, await self.look(), tuple(self.relay.exchanges), tuple(self.relay.sources))

    @on_browser_loop
    async def show_more(self, shown: TextResponse) -> HtmlResponse:
        """The page after "load more", the next link, or else a scroll to the end."""
        if (button := await self._first_visible(more_buttons(shown))) is not None:
            await self._click(button)
        elif next_page := find_next_page(shown):
            await self.go_to(next_page)
        else:
            await self.page.evaluate("scrollTo(0, document.documentElement.scrollHeight)")
        return await self.look()

    @on_browser_loop
    async def sort_by_price(self, shown: TextResponse) -> HtmlResponse:
        """By events, since the control is often in a menu that is closed."""
        if (control := price_control(shown)) is not None:
            await self._locate(control).evaluate(_CHOOSE)
        return await self.look()

    @on_browser_loop
    async def choose(self, labels: list[str]) -> HtmlResponse | None:
        """The page with these options chosen. None if it lacks one, or neither asks its shop nor changes a number."""
        shown = before = await self.look()
        exchanges, is_default = len(self.relay.exchanges), True
        for label in labels:
            if (control := option_named(shown, label)) is None:
                return None
            is_default &= await self._locate(control).evaluate("each => !!(each.selected ?? each.control?.checked)")
            await self._locate(control).evaluate(_CHOOSE)
            shown = await self.look()
        old, new = (set(_DECIMAL.findall(text_of(tree_of(page)))) for page in (before, shown))
        return shown if is_default or len(self.relay.exchanges) > exchanges or new != old else None

    async def _settled_content(self) -> str:
        """On a busy machine a page may only seem quiet, and go on to navigate or to fetch while it is read."""
        for _ in range(_LOOKS - 1):
            was_quiet = await self.relay.settle()
            with suppress(PlaywrightError):
                content = await self.page.content()
                if self.relay.is_quiet or not was_quiet:
                    return content
        await self.relay.settle()
        return await self.page.content()

    async def _search_box(self) -> Element:
        """The box, opened first if it only shows after a click."""
        shown = await self.look()
        openers = search_openers(shown)
        while (field := await self._first_visible([box.field for box in find_search_forms(shown)])) is None:
            if not openers:
                raise ShopError("broken", "no search box appears in a browser")
            if await self._click(openers.pop(0)):
                shown = await self.look()
        return field

    async def _first_visible(self, elements: list[Element]) -> Element | None:
        for element in elements:
            if await self._locate(element).is_visible():
                return element
        return None

    async def _click(self, element: Element) -> bool:
        target = self._locate(element)
        # Not Playwright's is_visible, which wants a size: an icon has none, since no picture or font is loaded.
        if not await target.evaluate_all("found => found[0]?.checkVisibility({visibilityProperty: true})"):
            return False
        # As an event, so that a banner lying over the page neither takes the click nor has to be agreed to.
        await target.dispatch_event("click")
        return True

    def _locate(self, element: Element) -> Locator:
        """By its place among the elements of its name, which survives the parsers' differing repairs of a page."""
        namesakes = element.getroottree().iter(element.tag)
        inert = ("template", "noscript")
        place = [other for other in namesakes if next(other.iterancestors(*inert), None) is None or other is element]
        return self.page.locator(f"xpath=(//*[local-name()='{element.tag}'])[{place.index(element) + 1}]")


@asynccontextmanager
async def open_tab(fetcher: Fetcher, relay: Relay, url: str) -> AsyncIterator[Tab]:
    """A tab with cookies of its own. Unless a person is at it, all that is done in it shares one time limit."""
    seconds = None if relay.for_a_person else fetcher.settings.getfloat("SHOPBOT_BROWSER_SECONDS")
    tabs: list[Tab] = []

    async def take_over(page: Page, _: Request) -> None:
        tabs.append(Tab(page, relay))
        page.set_default_timeout(_ACTION_MILLISECONDS)
        page.set_default_navigation_timeout(0)
        await page.unroute_all()
        await page.context.route("**", relay.handle)

    async with fetcher.free_tabs:
        try:
            async with asyncio.timeout(seconds):
                meta = _page_meta(fetcher.settings["USER_AGENT"]) | {"playwright_page_init_callback": take_over}
                await relay.download(Request(url, meta=meta))
                yield tabs[0]
        except TimeoutError:
            raise ShopError("timeout", f"its page did not finish in a browser within {seconds:g} s") from None
        except (PlaywrightError, ShopError) as error:
            if isinstance(relay.page_outcome, ShopError):
                raise relay.page_outcome from None
            if isinstance(error, ShopError):
                raise
            reason = f"the browser failed on its page: {error.message.splitlines()[0]}"
            raise ShopError("timeout" if isinstance(error, PlaywrightTimeoutError) else "broken", reason) from error
        finally:
            for tab in tabs:
                with suppress(PlaywrightError, TimeoutError):
                    await asyncio.wait_for(tab.close(), _CLOSING_SECONDS)


def _page_meta(user_agent: str) -> dict[str, object]:
    """This request only opens the tab. The page itself is fetched by the relay, and has its turn there."""
    context = {
        "user_agent": user_agent,
        "service_workers": "block",
        "accept_downloads": False,
    }
    return {
        "playwright": True,
        "playwright_include_page": True,
        "playwright_context": uuid4().hex,
        "playwright_context_kwargs": context,
        "playwright_page_goto_kwargs": {"wait_until": "commit"},
        "dont_redirect": True,
        "dont_retry": True,
        "dont_cache": True,
        UNPACED: True,
    }
