"""Does what each host asks of a crawler: robots.txt, Crawl-delay and Retry-After. No host waits for another."""

import asyncio
import time
from collections import defaultdict
from contextlib import suppress
from datetime import UTC
from email.utils import parsedate_to_datetime
from typing import Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.retry import get_retry_request
from scrapy.http import Response
from scrapy.utils.httpobj import urlparse_cached

from shopbot_scrapy.crawling import robots
from shopbot_scrapy.crawling.access import AccessSettings
from shopbot_scrapy.crawling.fetcher import UNPACED, EngineFetcher
from shopbot_scrapy.crawling.scrapy_internals import set_slot
from shopbot_scrapy.crawling.signals import robots_wanted
from shopbot_scrapy.crawling.visit import VISIT, Visit
from shopbot_scrapy.errors import ShopError, StorageError
from shopbot_scrapy.storage.files import learned_dir
from shopbot_scrapy.storage.hosts import Host, load_hosts, save_hosts
from shopbot_scrapy.storage.learned import LearnedShops
from shopbot_scrapy.text import duration
from shopbot_scrapy.ways.site import Site

LONGEST_WAIT_SECONDS = 10
LONGEST_PAUSE_SECONDS = 24 * 3600
RETRIES_AFTER_A_PAUSE = 2
_FIXED_DELAY = "autothrottle_dont_adjust_delay"


class PolitenessMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._obey_robots = crawler.settings.getbool("ROBOTSTXT_OBEY")
        self._folder = learned_dir(crawler.settings.get("SHOPBOT_LEARNED_DIR"))
        self._fetcher = EngineFetcher(crawler, AccessSettings(LearnedShops(self._folder)))
        """For the robots.txt that a request of a user's own spider needs."""
        self._hosts: dict[str, Host] = {}
        self._changed: dict[str, Host] = {}
        self._fetching: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._refusals: dict[str, ShopError] = {}
        self._checked: set[str] = set()
        with suppress(StorageError):  # only a cache; the spider reports a database that cannot be used
            self._hosts = load_hosts(self._folder)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = cls(crawler)
        crawler.signals.connect(middleware._robots_if_any, robots_wanted)
        crawler.signals.connect(middleware._save, signals.spider_closed)
        return middleware

    async def process_request(self, request: Request) -> None:
        host = self._host(request)
        await _sit_out_pause(host)
        # Scrapy's slots ignore the port, and a redirected request would keep its first host's.
        slot = urlparse_cached(request).netloc
        is_unpaced = bool(request.meta.get(robots.ROBOTS_REQUEST) or request.meta.get(UNPACED))
        request.meta["download_slot"] = self._unpaced(slot) if is_unpaced else slot
        request.meta[_FIXED_DELAY] = is_unpaced
        if request.meta.get(robots.ROBOTS_REQUEST):
            return
        visit = request.meta.get(VISIT) or Visit(self._fetcher, Site(request.url))
        if self._obey_robots and (visit.obey_robots or not visit.site.hosts(request.url)):
            rules = robots.parse_robots(await self._robots_of(request, visit))
            if not rules.can_fetch(request.url, robots.PRODUCT_TOKEN):
                raise ShopError("forbidden", f"robots.txt forbids {request.url}")
            if delay := rules.crawl_delay(robots.PRODUCT_TOKEN):
                self._slow_down(slot, delay)
                request.meta[_FIXED_DELAY] = True

    def process_response(self, request: Request, response: Response) -> Request | Response:
        if response.status not in (429, 503) or (seconds := retry_after(response)) is None:
            return response
        host = self._host(request)
        host.paused_until = max(host.paused_until, time.time() + min(seconds, LONGEST_PAUSE_SECONDS))
        self._changed[host.origin] = host
        if seconds > LONGEST_WAIT_SECONDS:
            raise ShopError("blocked" if response.status == 429 else "unreachable", _asks_for_pause(seconds))
        assert self._crawler.spider
        retry = get_retry_request(
            request, spider=self._crawler.spider, reason="Retry-After", max_retry_times=RETRIES_AFTER_A_PAUSE
        )
        return retry or response

    async def _robots_if_any(self, request: Request) -> str:
        with suppress(ShopError):
            return await self._robots_of(request, request.meta[VISIT])
        return ""

    async def _robots_of(self, request: Request, visit: Visit) -> str:
        """The robots.txt of the request's host, fetched at most once in a run."""
        host = self._host(request)
        if not robots.is_fresh(host):
            async with self._fetching[host.origin]:
                if host.origin not in self._checked:
                    try:
                        await robots.refresh_robots(host, visit)
                        self._changed[host.origin] = host
                    except ShopError as refusal:
                        if refusal.outcome == "forbidden":  # to this visit's address guard, not to every visit's
                            raise
                        self._refusals[host.origin] = refusal
                    self._checked.add(host.origin)
        if host.robots is None:
            raise self._refusals[host.origin]
        return host.robots

    def _host(self, request: Request) -> Host:
        parts = urlparse_cached(request)
        origin = f"{parts.scheme}://{parts.netloc}"
        if origin not in self._hosts:
            self._hosts[origin] = Host(origin)
        return self._hosts[origin]

    def _unpaced(self, slot: str) -> str:
        set_slot(self._crawler, f"{slot} unpaced", delay=0)
        return f"{slot} unpaced"

    def _slow_down(self, slot: str, delay: float) -> None:
        delay = max(delay, self._crawler.settings.getfloat("DOWNLOAD_DELAY"))
        set_slot(self._crawler, slot, delay=delay, concurrency=1, jitter=0)

    def _save(self) -> None:
        if self._changed:
            with suppress(StorageError):
                save_hosts(self._folder, self._changed.values(), forget_before=time.time() - robots.KEPT_SECONDS)


def retry_after(response: Response) -> float | None:
    """The seconds that the header asks for, whether it gives a number or a date."""
    value = (response.headers.get("Retry-After") or b"").decode("latin-1").strip()
    if value.isdecimal():
        return float(value)
    try:
        date = parsedate_to_datetime(value)
    except (ValueError, OverflowError):
        return None
    return max(0.0, date.replace(tzinfo=date.tzinfo or UTC).timestamp() - time.time())


async def _sit_out_pause(host: Host) -> None:
    while (seconds := host.paused_until - time.time()) > 0:
        if seconds > LONGEST_WAIT_SECONDS:
            raise ShopError("blocked", _asks_for_pause(seconds))
        await asyncio.sleep(seconds)


def _asks_for_pause(seconds: float) -> str:
    return f"it asks to be left alone for {duration(min(seconds, LONGEST_PAUSE_SECONDS))} (Retry-After)"
