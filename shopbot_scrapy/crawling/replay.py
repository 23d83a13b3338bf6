"""Answers a run's requests from the recording that SHOPBOT_REPLAY names. Nothing reaches the network."""

import shutil
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self, cast
from urllib.parse import urlsplit

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Headers, Request, Response
from scrapy.responsetypes import responsetypes

from shopbot_scrapy.crawling.guard import network_of
from shopbot_scrapy.crawling.signals import Listener
from shopbot_scrapy.crawling.visit import VISIT, Visit
from shopbot_scrapy.errors import ShopError, StorageError, WrongCallError
from shopbot_scrapy.items import LearningReport
from shopbot_scrapy.storage.descriptions import Network
from shopbot_scrapy.storage.files import learned_dir
from shopbot_scrapy.storage.learned import LearnedShops
from shopbot_scrapy.storage.recordings import Exchange, answers_in, finished_runs


def is_traffic(request: Request) -> bool:
    """The request that opens a browser tab fetches nothing: the tab's own requests come one by one."""
    return VISIT in request.meta and not request.meta.get("playwright")


def exchange_for(request: Request) -> Exchange:
    body = request.body
    if boundary := (request.headers.get("Content-Type") or b"").partition(b"boundary=")[2]:
        body = body.replace(boundary, b"boundary")  # it is random
    return Exchange(method=request.method, url=request.url, body=body.decode(errors="backslashreplace"))


class Replay:
    """Moves a run into a copy of the recorded state, so that it starts as the recorded one did and changes nothing."""

    def __init__(self, crawler: Crawler, spider: str, listener: Listener) -> None:
        settings = crawler.settings
        runs = finished_runs(Path(settings["SHOPBOT_REPLAY"]).expanduser(), spider)
        self._answers = answers_in(runs)
        self._listener, self._persons_own = listener, LearnedShops(learned_dir(settings.get("SHOPBOT_LEARNED_DIR")))
        self._copy = TemporaryDirectory(prefix="shopbot-replay-")
        try:
            if runs[-1].learned.folder.exists():  # git keeps no empty folder
                shutil.copytree(runs[-1].learned.folder, self._copy.name, dirs_exist_ok=True)
        except OSError as error:
            raise WrongCallError(f"cannot replay {runs[-1].folder}: {error}") from None
        hours_since = (time.time() - runs[-1].load_traffic().recorded_at) / 3600
        changes = {
            "SHOPBOT_LEARNED_DIR": self._copy.name,
            # A catalogue that was fresh then is fresh now.
            "SHOPBOT_CATALOGUE_HOURS": settings.getfloat("SHOPBOT_CATALOGUE_HOURS") + hours_since,
            "HTTPCACHE_ENABLED": False,
        }
        settings.setdict(changes, "cmdline")
        crawler.signals.connect(self._keep_learned_shop, signals.item_scraped)
        crawler.signals.connect(self._copy.cleanup, signals.engine_stopped)

    def answer(self, request: Request) -> Response:
        """A request that is sent more often than it was gets its last answer again."""
        if (key := exchange_for(request).key) not in self._answers:
            raise ShopError("unreachable", f"{request.url} is not in the recording")
        run, exchanges = self._answers[key]
        exchange = exchanges.pop(0) if len(exchanges) > 1 else exchanges[0]
        if exchange.failure:
            raise ShopError(*exchange.failure)
        body = run.load_page(exchange.page) if exchange.page else b""
        headers = Headers(exchange.headers, encoding="latin-1")
        kind = responsetypes.from_args(headers=headers, url=request.url, body=body)
        return kind(request.url, exchange.status or 200, headers, body, flags=["replayed"])

    def _keep_learned_shop(self, item: object) -> None:
        """What is learned from a recording never replaces what was learned from the shop."""
        if not (isinstance(item, LearningReport) and item.outcome == "ok"):
            return
        if self._persons_own.path(item.shop).exists():
            self._listener.warn(f"{item.shop}: this was a replay, so its present file was kept")
            return
        try:
            self._persons_own.save(item.shop, LearnedShops(Path(self._copy.name)).load(item.shop))
        except StorageError as error:
            self._listener.lose_output(str(error))


class ReplayMiddleware:
    def __init__(self, replay: Replay) -> None:
        self._replay = replay

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not (replay := getattr(crawler.spider, "replay", None)):
            raise NotConfigured
        return cls(replay)

    def process_request(self, request: Request) -> Response | None:
        if request.meta.get("playwright"):
            return None
        if visit := cast(Visit | None, request.meta.get(VISIT)):
            visit.network = visit.network or _network_by_name(urlsplit(visit.site.home).hostname or "")
        return self._replay.answer(request)


def _network_by_name(host: str) -> Network:
    try:
        return network_of(host)
    except ValueError:
        return "loopback" if host == "localhost" else "public"
