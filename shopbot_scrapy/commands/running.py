"""Runs spiders for a command, and turns ShopBot's errors into one line and an exit status."""

import asyncio
import logging
import sys
from collections.abc import Callable, Coroutine, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, TypeVar, cast

from scrapy.crawler import AsyncCrawlerProcess, AsyncCrawlerRunner
from twisted.internet.error import ReactorNotRunning
from twisted.logger import globalLogBeginner

from shopbot_scrapy.commands.lines import say
from shopbot_scrapy.crawling.spider import BaseSpider
from shopbot_scrapy.errors import ShopbotError, WrongCallError

_WINDING_UP_SECONDS = 0.5

T = TypeVar("T")
Listeners = Mapping[object, Callable[..., object]]
"""From a signal to its handler."""


async def crawl(
    runner: AsyncCrawlerRunner, name: str, arguments: Mapping[str, str], listeners: Listeners
) -> BaseSpider:
    """The spider, once it has finished or been stopped."""
    crawler = runner.create_crawler(name)
    for signal, listener in listeners.items():
        crawler.signals.connect(listener, signal)
    await runner.crawl(crawler, **arguments)
    return cast(BaseSpider, crawler.spider)


def run_to_end(process: AsyncCrawlerProcess, work: Coroutine[Any, Any, T]) -> T:
    """Run Scrapy's event loop until the work is done. Ctrl-C stops the running spiders, which keep what they have."""
    from twisted.internet import reactor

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
    globalLogBeginner.beginLoggingTo([], discardBuffer=True, redirectStandardIO=False)
    logging.getLogger("twisted").addFilter(lambda record: "while verifying certificate" not in record.getMessage())


def run_spider(
    process: AsyncCrawlerProcess, name: str, arguments: Mapping[str, str], listeners: Listeners
) -> BaseSpider:
    return run_to_end(process, crawl(process, name, arguments, listeners))


@contextmanager
def exit_on_error() -> Iterator[None]:
    try:
        yield
    except ShopbotError as error:
        say(f"shopbot: {error}")
        sys.exit(2 if isinstance(error, WrongCallError) else 1)
