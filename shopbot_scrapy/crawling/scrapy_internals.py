"""What reaches into Scrapy's engine by ways that it does not document. pyproject.toml caps its version for this."""

import asyncio
from collections.abc import Sequence
from copy import copy
from typing import Any

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.http import Request, Response
from scrapy.settings import Settings
from scrapy.signalmanager import SignalManager
from scrapy.utils.defer import maybe_deferred_to_future

_CLOSING_POLL_SECONDS = 0.05


def set_slot(crawler: Crawler, slot: str, **settings: float) -> None:
    """As an entry of DOWNLOAD_SLOTS would, which has to be known before the crawl starts."""
    downloader = crawler.engine.downloader
    downloader.per_slot_settings[slot] = settings
    if slot in downloader.slots:
        downloader.slots[slot].delay = settings["delay"]


def slot_of(crawler: Crawler, request: Request) -> tuple[str, float]:
    """Its name and its delay."""
    downloader = crawler.engine.downloader
    slot = downloader.get_slot_key(request)
    return slot, downloader.per_slot_settings.get(slot, {}).get("delay", crawler.settings.getfloat("DOWNLOAD_DELAY"))


async def until_closing(crawler: Crawler) -> None:
    """Scrapy signals a closing only once every callback has ended, but it stops taking requests at once."""
    engine = crawler.engine
    while engine.running and (not engine.needs_backout() or engine.downloader.needs_backout()):
        await asyncio.sleep(_CLOSING_POLL_SECONDS)


async def scrape(crawler: Crawler, items: Sequence[object]) -> list[Any]:
    """What the spider middlewares and item pipelines make of the items. No signal says when a callback's are done."""

    def callback(response: Response) -> Sequence[object]:
        return items

    request = Request("about:blank", callback)
    ours, scraped = Response(request.url, request=request), []

    def note(item: object, response: Response | None) -> None:
        if response is ours:
            scraped.append(item)

    crawler.signals.connect(note, signals.item_scraped)
    try:
        await maybe_deferred_to_future(crawler.engine.scraper.enqueue_scrape(ours, request))
    finally:
        crawler.signals.disconnect(note, signals.item_scraped)
    return scraped


def detached(crawler: Crawler, settings: Settings) -> Crawler:
    """A copy with signals and settings of its own, for a component that is built after the engine has started."""
    own = copy(crawler)
    own.signals, own.settings = SignalManager(own), settings
    return own
