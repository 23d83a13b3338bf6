"""Runs spiders for a command, and turns ShopBot's errors into one line and an exit status.

Scrapy is imported only when it is about to run, since most of a short command's time would go on that.
"""

import asyncio
import atexit
import gc
import logging
import sys
from collections.abc import Coroutine, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

from shopbot_scrapy.arguments import given, named_values
from shopbot_scrapy.commands.lines import Listeners, say
from shopbot_scrapy.errors import ShopbotError, WrongCallError

if TYPE_CHECKING:
    from scrapy.crawler import AsyncCrawlerProcess, AsyncCrawlerRunner
    from scrapy.settings import Settings

    from shopbot_scrapy.crawling.spider import BaseSpider

_WINDING_UP_SECONDS = 0.5

T = TypeVar("T")


def tune_interpreter() -> None:
    """For a process that is ShopBot's own."""
    # Modules and offers live to the end, so searching them for garbage every 700 objects, and again on exit, is wasted.
    gc.set_threshold(50_000)
    gc.freeze()
    atexit.register(gc.freeze)
    # The event loop gives up the lock at every read, write and XPath, and would wait 5 ms to get it back.
    sys.setswitchinterval(0.0005)


def project_settings(changes: Mapping[str, str]) -> "Settings":
    from scrapy.settings import Settings

    from shopbot_scrapy.crawling.setting_checks import change_settings, refuse_unworkable

    settings = Settings()
    settings.setmodule("shopbot_scrapy.settings", priority="project")
    change_settings(settings, changes)
    refuse_unworkable(settings)
    return settings


def crawler_process(
    changes: list[str] | None, verbose: bool, record: Path | None = None, replay: Path | None = None
) -> "AsyncCrawlerProcess":
    from scrapy.crawler import AsyncCrawlerProcess

    options = given({"LOG_LEVEL": verbose and "DEBUG", "SHOPBOT_RECORD": record, "SHOPBOT_REPLAY": replay})
    return AsyncCrawlerProcess(project_settings(options | named_values(changes)))


async def crawl(
    runner: "AsyncCrawlerRunner", name: str, arguments: Mapping[str, str], listeners: Listeners
) -> "BaseSpider":
    """The spider, once it has finished or been stopped."""
    crawler = runner.create_crawler(name)
    # Scrapy makes a log record of each item, and only then asks whether the level wants it.
    logging.getLogger("scrapy.core.scraper").setLevel(crawler.settings["LOG_LEVEL"])
    for signal, listener in listeners.items():
        crawler.signals.connect(listener, signal)
    await runner.crawl(crawler, **arguments)
    return cast("BaseSpider", crawler.spider)


def run_to_end(process: "AsyncCrawlerProcess", work: Coroutine[Any, Any, T]) -> T:
    """Run Scrapy's event loop until the work is done. Ctrl-C stops the running spiders, which keep what they have."""
    from twisted.internet import reactor
    from twisted.internet.error import ReactorNotRunning

    def stop(_: object) -> None:
        with suppress(ReactorNotRunning):
            cast(Any, reactor).stop()

    _quieten_twisted()
    loop = asyncio.get_event_loop()
    task = loop.create_task(work)
    task.add_done_callback(stop)
    process.start(stop_after_crawl=False)
    if not task.done():  # after Ctrl-C, it has yet to hear that its spider has stopped
        loop.run_until_complete(asyncio.wait([task], timeout=_WINDING_UP_SECONDS))
    if not task.done():
        raise ShopbotError("interrupted")
    return task.result()


def _quieten_twisted() -> None:
    """It prints its errors beside Scrapy's log, and a traceback for a certificate that the shop's outcome reports."""
    from twisted.logger import globalLogBeginner

    globalLogBeginner.beginLoggingTo([], discardBuffer=True, redirectStandardIO=False)
    logging.getLogger("twisted").addFilter(lambda record: "while verifying certificate" not in record.getMessage())


def run_spider(
    process: "AsyncCrawlerProcess", name: str, arguments: Mapping[str, str], listeners: Listeners
) -> "BaseSpider":
    return run_to_end(process, crawl(process, name, arguments, listeners))


@contextmanager
def exit_on_error() -> Iterator[None]:
    try:
        yield
    except ShopbotError as error:
        say(f"shopbot: {error}")
        sys.exit(2 if isinstance(error, WrongCallError) else 1)
