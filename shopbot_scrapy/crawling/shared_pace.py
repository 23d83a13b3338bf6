"""One pace for each host across all the crawls of a process. Scrapy keeps a pace only within a crawl."""

import asyncio
from typing import Self
from weakref import WeakValueDictionary

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings

from shopbot_scrapy.crawling.scrapy_internals import slot_of

_AFTER_THE_CACHE = 950
_turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
"""By download slot. A request holds its turn for as long as the host's delay."""


def share_pace(settings: BaseSettings) -> None:
    """Among the crawls that are started with these settings from now on."""
    settings.setdefault_in_component_priority_dict("DOWNLOADER_MIDDLEWARES", SharedPaceMiddleware, _AFTER_THE_CACHE)


class SharedPaceMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        slot, delay = slot_of(self._crawler, request)
        if delay:
            turn = _turns.setdefault(slot, asyncio.Lock())
            await turn.acquire()
            asyncio.get_running_loop().call_later(delay, turn.release)
