"""Saves a run's traffic in the folder that SHOPBOT_RECORD names."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Request, Response
from scrapy.utils.httpobj import urlparse_cached

from shopbot_scrapy.crawling.access import without_secrets
from shopbot_scrapy.crawling.replay import exchange_for, is_traffic
from shopbot_scrapy.crawling.signals import Listener, shop_progressed
from shopbot_scrapy.crawling.spider import BaseSpider
from shopbot_scrapy.crawling.visit import VISIT
from shopbot_scrapy.errors import StorageError
from shopbot_scrapy.storage.files import write_atomically
from shopbot_scrapy.storage.hosts import Host, load_hosts, save_hosts
from shopbot_scrapy.storage.learned import LearnedShops
from shopbot_scrapy.storage.recordings import Exchange, RecordedRun, Traffic
from shopbot_scrapy.storage.shop_state import load_shop_state, own_files, save_shop_state

_EXCHANGE = "shopbot_exchange"


class RecordingMiddleware:
    """It keeps no request header and no cookie's value. Access settings are added further down, and never seen."""

    def __init__(self, run: RecordedRun, learned: LearnedShops, listener: Listener) -> None:
        self._run, self._learned, self._listener = run, learned, listener
        self._traffic = Traffic(recorded_at=time.time())
        self._shops: set[str] = set()
        self._origins: set[str] = set()
        self._hosts: dict[str, Host] = {}
        with suppress(StorageError):  # the run then fetches each robots.txt, and so records it
            self._hosts = load_hosts(learned.folder)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not (crawler.settings.get("SHOPBOT_RECORD") and isinstance(spider := crawler.spider, BaseSpider)):
            raise NotConfigured
        run = RecordedRun.begin(Path(crawler.settings["SHOPBOT_RECORD"]).expanduser(), spider.name)
        middleware = cls(run, spider.store.shops, spider.listener)
        crawler.signals.connect(middleware._save_shop, shop_progressed)
        crawler.signals.connect(middleware._save_traffic, signals.spider_closed)
        return middleware

    def process_request(self, request: Request) -> None:
        if not is_traffic(request):
            return
        earlier: Exchange | None = request.meta.get(_EXCHANGE)
        if earlier and earlier.failure:  # this is its retry, which a replay has no need of
            self._traffic.exchanges = [other for other in self._traffic.exchanges if other is not earlier]
        exchange = request.meta[_EXCHANGE] = exchange_for(request)
        exchange.failure = "timeout", "it had not answered when the recorded run ended"
        self._traffic.exchanges.append(exchange)
        request.headers["Accept-Encoding"] = "identity"  # so that the saved pages can be read and edited

    def process_response(self, request: Request, response: Response) -> Response:
        if exchange := self._awaited(request):
            exchange.status, exchange.failure = response.status, None
            exchange.headers = {
                name.decode("latin-1"): [_without_secret(name, value).decode("latin-1") for value in values]
                for name, values in response.headers.items()
            }
            access = request.meta[VISIT].access_for(request.url)
            body = without_secrets(access, request.url, response.body) if access else response.body
            with self._saving():
                exchange.page = self._run.save_page(body, exchange.headers.get("Content-Type", [""])[0])
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if (exchange := self._awaited(request)) and not request.meta[VISIT].is_over:
            exchange.failure = request.meta[VISIT].diagnose(exception)

    def _awaited(self, request: Request) -> Exchange | None:
        """None for a request that never got this far, such as one that robots.txt forbids."""
        self._origins.add("{0.scheme}://{0.netloc}".format(urlparse_cached(request)))
        exchange: Exchange | None = request.meta.get(_EXCHANGE)
        return exchange if exchange and exchange.failure else None

    def _save_shop(self, shop: str) -> None:
        """At the first word of it, before the run can have changed it."""
        if shop not in self._shops:
            self._shops.add(shop)
            with self._saving():
                save_shop_state(self._run.learned, shop, load_shop_state(self._learned, shop))

    def _save_traffic(self) -> None:
        hosts = [replace(host, paused_until=0) for origin, host in self._hosts.items() if origin in self._origins]
        with self._saving():
            save_hosts(self._run.learned.folder, hosts, forget_before=0)
            for name, content in own_files(self._learned).items():
                write_atomically(self._run.learned.folder / name, content)
            self._run.save_traffic(self._traffic)
            self._listener.warn(f"recorded in {self._run.folder}")

    @contextmanager
    def _saving(self) -> Iterator[None]:
        """A recording that cannot be written fails the run, but does not cost it its results."""
        try:
            yield
        except StorageError as error:
            if not self._listener.has_lost_output:
                self._listener.lose_output(f"the recording is incomplete: {error}")


def _without_secret(name: bytes, value: bytes) -> bytes:
    return value.partition(b"=")[0] + b"=recorded; Path=/" if name == b"Set-Cookie" else value
