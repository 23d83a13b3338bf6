"""One pace for each host across all the crawls of a process. Scrapy keeps a pace only within a crawl."""

import asyncio
from typing import Self
from weakref import WeakValueDictionary

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings

_AFTER_THE_CACHE = 950
_turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
"""By download slot. A request holds its turn for as long as the host's delay."""


def share_pace(settings: BaseSettings) -> None:
    """Among the crawls that are started with these settings from now on."""
    ours = {f"{__name__}.{SharedPaceMiddleware.__name__}": _AFTER_THE_CACHE}
    settings.set("DOWNLOADER_MIDDLEWARES", ours | settings.getdict("DOWNLOADER_MIDDLEWARES"), "cmdline")


class SharedPaceMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        downloader = self._crawler.engine.downloader
        slot = downloader.get_slot_key(request)
        usual = self._crawler.settings.getfloat("DOWNLOAD_DELAY")
        if delay := downloader.per_slot_settings.get(slot, {}).get("delay", usual):
            turn = _turns.setdefault(slot, asyncio.Lock())
            await turn.acquire()
            asyncio.get_running_loop().call_later(delay, turn.release)
