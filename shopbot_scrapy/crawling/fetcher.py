"""The way to fetch that every job is given."""

import asyncio
import logging
from typing import Literal

from scrapy.crawler import Crawler
from scrapy.http import Request, Response
from scrapy.settings import BaseSettings

from shopbot_scrapy.crawling.access import AccessSettings
from shopbot_scrapy.crawling.signals import robots_wanted

UNPACED = "shopbot_unpaced"
"""In a request's meta: it is part of a page that has had its turn, such as the page's script."""
MAX_TABS = 3

logger = logging.getLogger(__name__)


class Fetcher:
    """One run's. Its `settings` hold the budgets of pages and time."""

    def __init__(self, settings: BaseSettings, access: AccessSettings) -> None:
        self.settings, self.access = settings, access
        self.free_tabs = asyncio.Semaphore(MAX_TABS)
        self.heard_at: dict[str, float] = {}
        """When each home page last showed that its shop was up."""

    async def download(self, request: Request) -> Response:
        """Whatever is answered, after redirects."""
        raise NotImplementedError

    async def robots_of(self, request: Request) -> str:
        """The robots.txt of the request's host."""
        return ""

    def count(self, event: str) -> None:
        """For Scrapy's stats."""

    def reject(self, kind: Literal["offer", "link", "candidate"], reason: str, what: str) -> None:
        """Accounts for what is passed over. `reason` is one of a few fixed words, since it names the counter."""
        self.count(f"rejected/{kind}/{reason}")
        logger.debug("Rejected %s (%s): %r", kind, reason, what)


class EngineFetcher(Fetcher):
    """Through Scrapy's downloader and its middlewares."""

    def __init__(self, crawler: Crawler, access: AccessSettings) -> None:
        super().__init__(crawler.settings, access)
        self._crawler = crawler

    async def download(self, request: Request) -> Response:
        return await self._crawler.engine.download_async(request)

    async def robots_of(self, request: Request) -> str:
        answers = await self._crawler.signals.send_catch_log_async(robots_wanted, request=request)
        return "".join(text for _, text in answers if isinstance(text, str))

    def count(self, event: str) -> None:
        self._crawler.stats.inc_value(f"shopbot/{event}")
