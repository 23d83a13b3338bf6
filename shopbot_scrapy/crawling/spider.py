"""The base of ShopBot's spiders.

Learning and shopping are conversations with a shop, in which each request depends on the answers so far. They are
written as coroutines over Scrapy's engine rather than as chains of callbacks.
"""

import asyncio
import math
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Self, TypeVar

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.http import Request, Response
from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object

from shopbot_scrapy import settings as project
from shopbot_scrapy.crawling.access import AccessSettings
from shopbot_scrapy.crawling.replay import Replay
from shopbot_scrapy.crawling.setting_checks import refuse_other_handler, refuse_unworkable
from shopbot_scrapy.crawling.start import start_request
from shopbot_scrapy.errors import ShopbotError, ShopError, StorageError, WrongCallError
from shopbot_scrapy.items import Outcome
from shopbot_scrapy.storage.descriptions import LearnedShops
from shopbot_scrapy.storage.files import learned_dir, write_output
from shopbot_scrapy.text import counted

T = TypeVar("T")

shop_progressed = object()
"""A signal with `shop` and `activity`, a few words on what is being done there."""
shop_finished = object()
"""A signal with `report`, sent once for each shop."""
warned = object()
"""A signal with `message`."""
checks_started = object()
"""A signal that the list is in, and that its first rows are being held against their product pages."""
offer_checked = object()
"""A signal with `offer`, and `corrections`: a few words on each thing that its product page changed."""

_END = object()
_CLOSING_POLL_SECONDS = 0.05


class BaseSpider(Spider):
    """Subclasses check their arguments in `prepare`, work in `run`, and set `succeeded`."""

    parameters: ClassVar[tuple[str, ...] | None] = ()
    """The arguments that it takes; None if `prepare` refuses unknown ones itself."""
    pipelines: ClassVar[Mapping[str, int]] = {}

    def __init__(self) -> None:
        super().__init__()
        self.succeeded = False
        self.lost_output = False
        self.replay: Replay | None = None
        self.warnings: list[str] = []
        self._unsaved: dict[str, str] = {}
        self._emitted: asyncio.Queue[Any] = asyncio.Queue()

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler)
        refuse_unworkable(crawler.settings)
        _add_components(crawler.settings, cls.pipelines)
        crawler.signals.connect(spider._report_unsaved, signals.engine_stopped)
        crawler.signals.connect(spider._report_cached, signals.spider_closed)
        # Scrapyd adds `_job` and the like.
        arguments = {name: str(value).strip() for name, value in kwargs.items() if not name.startswith("_")}
        if cls.parameters is not None and (unknown := sorted(arguments.keys() - {*cls.parameters})):
            raise WrongCallError(f"{cls.name} has no argument {unknown[0]!r}; it takes {', '.join(cls.parameters)}")
        spider.replay = Replay(spider) if crawler.settings.get("SHOPBOT_REPLAY") else None
        spider.prepare(arguments)
        refuse_other_handler(crawler.settings, spider.access)
        return spider

    @property
    def learned(self) -> LearnedShops:
        return LearnedShops(learned_dir(self.settings.get("SHOPBOT_LEARNED_DIR")))

    @cached_property
    def access(self) -> AccessSettings:
        return AccessSettings(self.learned)

    @property
    def exit_status(self) -> int:
        has_failed = self.lost_output or self.crawler.stats.get_value("spider_exceptions/count")
        return 0 if self.succeeded and not has_failed else 1

    def prepare(self, arguments: Mapping[str, str]) -> None:
        """Raise a ShopbotError to refuse the call before any request is sent."""

    async def run(self) -> None:
        """Cancelled when the crawl is stopped."""
        raise NotImplementedError

    def arrange(self, items: list[Any]) -> list[Any]:
        """All the items, in the order that a feed should have them."""
        return items

    async def start(self) -> AsyncIterator[Request]:
        yield start_request(self.parse)

    async def parse(self, response: Response, **_: Any) -> AsyncIterator[Any]:
        """Yields what `run` emits."""
        work = asyncio.create_task(self.run())
        work.add_done_callback(lambda _: self._emitted.put_nowait(_END))
        stopper = asyncio.create_task(self._cancel_when_closing(work))
        while (item := await self._emitted.get()) is not _END:
            yield item
        stopper.cancel()
        if not work.cancelled():
            work.result()

    async def _cancel_when_closing(self, work: asyncio.Task[None]) -> None:
        """Scrapy signals a closing only once every callback has ended, but it stops taking requests at once."""
        engine = self.crawler.engine
        while engine.running and (not engine.needs_backout() or engine.downloader.needs_backout()):
            await asyncio.sleep(_CLOSING_POLL_SECONDS)
        work.cancel()

    def emit(self, item: Any) -> None:
        self._emitted.put_nowait(item)

    def progress(self, shop: str, activity: str) -> None:
        self.crawler.signals.send_catch_log(shop_progressed, shop=shop, activity=activity)

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)
            self.crawler.signals.send_catch_log(warned, message=message)

    def write_output(self, path: Path, content: bytes, append: bool = False) -> None:
        """Results that cannot be written fail the run."""
        try:
            write_output(path, content, append)
        except StorageError as error:
            self.lost_output = True
            self.warn(str(error))

    @contextmanager
    def bookkeeping(self, what: str) -> Iterator[None]:
        """For records that are worth keeping, but not worth a person's results."""
        try:
            yield
        except StorageError as error:
            self._unsaved.setdefault(what, str(error))

    def _report_unsaved(self) -> None:
        if self._unsaved:
            self.warn(f"not saved: {', '.join(self._unsaved)} ({next(iter(self._unsaved.values()))})")

    def _report_cached(self) -> None:
        if hits := self.crawler.stats.get_value("httpcache/hit"):
            self.warn(f"{counted(hits, 'page')} came from Scrapy's HTTP cache, so prices may be out of date")

    def diagnose(self, error: Exception) -> tuple[Outcome, str]:
        """One shop's failure as its outcome. Even a fault of ours must not stop the other shops."""
        if not isinstance(error, ShopbotError):
            self.logger.debug("Unexpected error", exc_info=error)
            return "broken", f"ShopBot failed on its pages ({error!r}); `-L DEBUG` shows where"
        return error.outcome if isinstance(error, ShopError) else "broken", str(error)


def _add_components(settings: BaseSettings, pipelines: Mapping[str, int]) -> None:
    """A user's components add to ours. One of ours that they name keeps their order, or their None."""

    def add(name: str, ours: Mapping[str, object]) -> None:
        settings.set(name, {**ours, **settings.getdict(name)}, "cmdline")

    for name, ours in (("DOWNLOADER_MIDDLEWARES", project.DOWNLOADER_MIDDLEWARES), ("ITEM_PIPELINES", pipelines)):
        named = set(map(load_object, settings.getdict(name)))
        add(name, {path: order for path, order in ours.items() if load_object(path) not in named})
    for name in ("DOWNLOAD_HANDLERS", "FEED_STORAGES", "FEED_EXPORTERS"):
        add(name, getattr(project, name))
    # Or large responses to a user's own requests would make the engine back out, which is read as a closing.
    settings.set("SCRAPER_SLOT_MAX_ACTIVE_SIZE", sys.maxsize, "spider")


async def for_each(things: Iterable[T], work: Callable[[T], Awaitable[None]], at_once: int) -> None:
    """Do the work concurrently, starting on the next thing as soon as one is done."""
    waiting = list(things)[::-1]

    async def worker() -> None:
        while waiting:
            await work(waiting.pop())

    try:
        async with asyncio.TaskGroup() as workers:
            for _ in range(min(at_once, len(waiting))):
                workers.create_task(worker())
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None


def number_argument(
    arguments: Mapping[str, str], name: str, default: float, most: float, whole: bool = False, zero: bool = False
) -> float:
    text = arguments.get(name) or str(default)
    try:
        number = int(text) if whole else float(text)
    except ValueError:
        number = math.nan
    if not (0 < number <= most or (zero and number == 0)):
        span = f"from 0 to {most:g}" if zero else f"above 0 and at most {most:g}"
        raise WrongCallError(f"{name} must be a {'whole ' * whole}number {span}, not {text!r}")
    return number
