"""The base of ShopBot's spiders.

Learning and shopping are conversations with a shop, in which each request depends on the answers so far. They are
written as coroutines over Scrapy's engine rather than as chains of callbacks.
"""

import asyncio
from collections.abc import AsyncIterator, Mapping, Sequence
from pathlib import Path
from typing import IO, Any, ClassVar, Self, cast

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.http import Request, Response

from shopbot_scrapy.addon import Addon
from shopbot_scrapy.crawling.access import AccessSettings
from shopbot_scrapy.crawling.fetcher import EngineFetcher
from shopbot_scrapy.crawling.replay import Replay
from shopbot_scrapy.crawling.scrapy_internals import scrape, until_closing
from shopbot_scrapy.crawling.setting_checks import refuse_other_handler, refuse_unworkable
from shopbot_scrapy.crawling.signals import Listener, offers_piped
from shopbot_scrapy.crawling.start import start_request
from shopbot_scrapy.errors import StorageError, WrongCallError
from shopbot_scrapy.items import Offer
from shopbot_scrapy.storage.files import learned_dir, write_output
from shopbot_scrapy.storage.store import Store
from shopbot_scrapy.text import counted

_END = object()


class BaseSpider(Spider):
    """Subclasses check their arguments in `prepare`, work in `run`, and set `succeeded`."""

    parameters: ClassVar[tuple[str, ...] | None] = ()
    """The arguments that it takes; None if `prepare` refuses unknown ones itself."""
    offer_pipelines: ClassVar[Mapping[type, int]] = {}
    is_streaming: ClassVar[bool] = False
    """Its feeds take each item as it comes, and `arrange` is not called."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__()
        settings = crawler.settings
        self.succeeded = False
        self.withholds_feeds = False
        """Its items are too few to replace a file."""
        self.listener = Listener(crawler.signals.send_catch_log)
        self.replay = Replay(crawler, self.name, self.listener) if settings.get("SHOPBOT_REPLAY") else None
        self.store = Store(learned_dir(settings.get("SHOPBOT_LEARNED_DIR")))
        self.fetcher = EngineFetcher(crawler, AccessSettings(self.store.shops))
        self._one_batch = asyncio.Lock()
        self._emitted: asyncio.Queue[Any] = asyncio.Queue()

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        refuse_unworkable(crawler.settings)
        crawler.settings.setdefault_in_component_priority_dict("ADDONS", Addon, 0)  # a user's own replace the project's
        # Scrapyd adds `_job` and the like.
        arguments = {name: str(value).strip() for name, value in kwargs.items() if not name.startswith("_")}
        if cls.parameters is not None and (unknown := sorted(arguments.keys() - {*cls.parameters})):
            raise WrongCallError(f"{cls.name} has no argument {unknown[0]!r}; it takes {', '.join(cls.parameters)}")
        spider = super().from_crawler(crawler, crawler)
        crawler.signals.connect(spider._report_unsaved, signals.engine_stopped)
        crawler.signals.connect(spider._report_cached, signals.spider_closed)
        spider.prepare(arguments)
        refuse_other_handler(crawler.settings, spider.fetcher.access)
        return spider

    @property
    def exit_status(self) -> int:
        has_failed = self.listener.has_lost_output or self.crawler.stats.get_value("spider_exceptions/count")
        return 0 if self.succeeded and not has_failed else 1

    def prepare(self, arguments: Mapping[str, str]) -> None:
        """Raise a ShopbotError to refuse the call before any request is sent."""

    async def run(self) -> None:
        """Cancelled when the crawl is stopped."""
        raise NotImplementedError

    def arrange(self, items: list[Any]) -> list[Any]:
        """The items that a feed should have, in its order."""
        return items

    async def start(self) -> AsyncIterator[Request]:
        yield start_request(self.parse)

    async def parse(self, response: Response, **_: Any) -> AsyncIterator[Any]:
        """Yields what `run` emits."""
        work = asyncio.create_task(self.run())
        work.add_done_callback(lambda _: self._emitted.put_nowait(_END))
        closing = asyncio.create_task(until_closing(self.crawler))
        closing.add_done_callback(lambda _: work.cancel())
        while (item := await self._emitted.get()) is not _END:
            yield item
        closing.cancel()
        if not work.cancelled():
            work.result()

    def emit(self, item: Any) -> None:
        self._emitted.put_nowait(item)

    async def pipe(self, offers: Sequence[Offer]) -> list[Offer]:
        """Yields the offers, and returns those that came through the item pipelines. A stop does not cut it short."""
        piping = asyncio.create_task(self._pipe(offers))
        try:
            return await asyncio.shield(piping)
        except asyncio.CancelledError:
            kept = await piping
            cast(asyncio.Task[None], asyncio.current_task()).cancel()  # at the caller's next wait
            return kept

    async def _pipe(self, offers: Sequence[Offer]) -> list[Offer]:
        async with self._one_batch:
            items = await scrape(self.crawler, offers)
            await self.crawler.signals.send_catch_log_async(offers_piped)
        return [item for item in items if isinstance(item, Offer)]

    def write_output(self, path: Path, content: bytes | IO[bytes], append: bool = False) -> None:
        try:
            write_output(path, content, append)
        except StorageError as error:
            self.listener.lose_output(str(error))

    def _report_unsaved(self) -> None:
        if unsaved := self.store.unsaved:
            self.listener.warn(f"not saved: {', '.join(unsaved)} ({next(iter(unsaved.values()))})")

    def _report_cached(self) -> None:
        if hits := self.crawler.stats.get_value("httpcache/hit"):
            self.listener.warn(f"{counted(hits, 'page')} came from Scrapy's HTTP cache, so prices may be out of date")
