"""The base of ShopBot's spiders.

Learning and shopping are conversations with a shop, in which each request depends on the answers so far. They are
written as coroutines over Scrapy's engine rather than as chains of callbacks.
"""

import asyncio
import math
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar, Self, TypeVar

from scrapy import Spider
from scrapy.crawler import Crawler

from shopbot_scrapy.errors import ShopbotError, ShopError, StorageError, WrongCallError
from shopbot_scrapy.items import Outcome
from shopbot_scrapy.storage.descriptions import LearnedShops
from shopbot_scrapy.storage.files import learned_dir, write_output

T = TypeVar("T")

shop_progressed = object()
"""A signal with `shop` and `activity`, a few words on what is being done there."""
shop_finished = object()
"""A signal with `report`, sent once for each shop."""
warned = object()
"""A signal with `message`."""


class BaseSpider(Spider):
    """Subclasses check their arguments in `prepare`, work in `run`, and set `succeeded`."""

    parameters: ClassVar[tuple[str, ...] | None] = ()
    """The arguments that it takes; None if `prepare` refuses unknown ones itself."""

    def __init__(self) -> None:
        super().__init__()
        self.succeeded = False
        self.lost_output = False
        self.warnings: list[str] = []

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler)
        # Scrapyd adds `_job` and the like.
        arguments = {name: str(value).strip() for name, value in kwargs.items() if not name.startswith("_")}
        if cls.parameters is not None and (unknown := sorted(arguments.keys() - {*cls.parameters})):
            raise WrongCallError(f"{cls.name} has no argument {unknown[0]!r}; it takes {', '.join(cls.parameters)}")
        spider.prepare(arguments)
        return spider

    @property
    def learned(self) -> LearnedShops:
        return LearnedShops(learned_dir(self.settings.get("SHOPBOT_LEARNED_DIR")))

    @property
    def exit_status(self) -> int:
        return 0 if self.succeeded and not self.lost_output else 1

    def prepare(self, arguments: Mapping[str, str]) -> None:
        """Raise a ShopbotError to refuse the call before any request is sent."""

    async def run(self) -> None:
        """Cancelled when the crawl is stopped."""
        raise NotImplementedError

    def arrange(self, items: list[Any]) -> list[Any]:
        """All the items, in the order that a feed should have them."""
        return items

    async def start(self) -> AsyncIterator[Any]:
        await self.run()
        return
        yield

    async def emit(self, item: Any) -> None:
        """Send an item through the pipelines to the feeds."""
        scraper = self.crawler.engine.scraper
        try:
            await scraper.start_itemproc_async(item, response=None)
        finally:
            # A scraper that is closing waits for its items, but only a finished response makes it look again.
            if (slot := scraper.slot) and slot.closing and not slot.closing.called and slot.is_idle():
                slot.closing.callback(self)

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
    def bookkeeping(self) -> Iterator[None]:
        """For records that are worth keeping, but not worth a person's results."""
        try:
            yield
        except StorageError as error:
            self.warn(str(error))

    def diagnose(self, error: Exception) -> tuple[Outcome, str]:
        """One shop's failure as its outcome. Even a fault of ours must not stop the other shops."""
        if not isinstance(error, ShopbotError):
            self.logger.debug("Unexpected error", exc_info=error)
            return "broken", f"ShopBot failed on its pages ({error!r}); `-L DEBUG` shows where"
        return error.outcome if isinstance(error, ShopError) else "broken", str(error)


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


def number_argument(arguments: Mapping[str, str], name: str, default: float, most: float, whole: bool = False) -> float:
    text = arguments.get(name) or str(default)
    try:
        number = int(text) if whole else float(text)
    except ValueError:
        number = math.nan
    if not 0 < number <= most:
        raise WrongCallError(f"{name} must be a {'whole ' * whole}number above 0 and at most {most:g}, not {text!r}")
    return number
