"""Reads a large page in a thread, so that it holds up neither the other shops nor the deadline."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread
from typing import TypeVar

from scrapy.http import Response

LARGE_BYTES = 2**20

T = TypeVar("T")


async def read_unblocking(response: Response, read: Callable[[], T]) -> T:
    """If the caller is cancelled, `read` may still run to its end, so it must change nothing."""
    if len(response.body) < LARGE_BYTES:
        return read()
    outcome: Future[T] = Future()
    outcome.set_running_or_notify_cancel()

    def work() -> None:
        try:
            outcome.set_result(read())
        except Exception as error:
            outcome.set_exception(error)

    # Not an executor's thread, which the process would wait for before it ends.
    Thread(target=work, daemon=True).start()
    return await asyncio.wrap_future(outcome)
