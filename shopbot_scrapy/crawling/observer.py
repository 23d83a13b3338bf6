"""Watches a person search once in a browser (ShinA's ObserveUser)."""

import asyncio
from contextlib import suppress

from shopbot_scrapy.crawling.browser import Tab, on_browser_loop
from shopbot_scrapy.crawling.visit import Visit
from shopbot_scrapy.errors import ShopError
from shopbot_scrapy.ways.capture import SearchCapture

PATIENCE_SECONDS = 300
IDLE_SECONDS = 3
"""For results that come as one types, the search is over once the keys have rested this long."""

# Only boxes for plain words are heard: never a password or an e-mail address.
_LISTENER = """
window.shopbotIsListening = true;
for (const kind of ["input", "keydown"]) addEventListener(kind, event => {
    const box = event.composedPath()[0];
    if (box.tagName === "INPUT" && ["text", "search"].includes(box.type) && (kind === "input" || event.key === "Enter"))
        shopbotHeard(box.value, kind === "keydown");
}, true);
"""


async def observe_search(visit: Visit) -> SearchCapture:
    async with visit.open_tab(visit.site.home, for_a_person=True) as tab:
        return await _first_search(tab)


@on_browser_loop
async def _first_search(tab: Tab) -> SearchCapture:
    words, entered, stirred = "", False, asyncio.Event()

    def heard(text: object, pressed_enter: object) -> None:
        nonlocal words, entered
        words, entered = " ".join(str(text).split()) or words, bool(pressed_enter)
        stirred.set()

    await tab.page.context.expose_function("shopbotHeard", heard)
    await tab.page.context.add_init_script(_LISTENER)
    await tab.look()
    await tab.page.evaluate(_LISTENER)
    tab.page.on("close", lambda _: stirred.set())
    give_up_at = asyncio.get_running_loop().time() + PATIENCE_SECONDS
    while not tab.page.is_closed() and asyncio.get_running_loop().time() < give_up_at:
        stirred.clear()
        if words and entered:
            return await tab.capture(words)
        with suppress(TimeoutError):
            await asyncio.wait_for(stirred.wait(), IDLE_SECONDS)
        if words and not stirred.is_set():
            capture = await tab.capture(words)
            if capture.was_sent and not stirred.is_set():
                return capture
    raise ShopError("skipped", "no search was made in the browser")
