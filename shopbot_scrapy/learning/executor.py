"""Runs induction beside the event loop, so that other shops' downloads go on meanwhile."""

import asyncio
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from multiprocessing.reduction import ForkingPickler
from typing import Any, ParamSpec, TypeVar

from scrapy.http import HtmlResponse, JsonResponse, TextResponse, XmlResponse

P = ParamSpec("P")
T = TypeVar("T")

SHOPS_WORTH_A_PROCESS = 16
"""A process takes about as long to start as this many shops take to induce."""
MAX_PROCESSES = 8

# One thread: more would only take the interpreter's lock from the event loop more often.
_THREAD = ThreadPoolExecutor(max_workers=1, thread_name_prefix="induction")
_executor: ContextVar[Executor] = ContextVar("executor", default=_THREAD)


async def run_off_loop(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    return await asyncio.get_running_loop().run_in_executor(_executor.get(), partial(work, *args, **kwargs))


@contextmanager
def process_pool_for(shops: int) -> Iterator[None]:
    """Within the block, `run_off_loop` uses other processes if there are enough shops to pay for them."""
    processes = min(shops // SHOPS_WORTH_A_PROCESS, os.cpu_count() or 1, MAX_PROCESSES)
    if processes < 2:
        yield
        return
    for kind in (TextResponse, HtmlResponse, JsonResponse, XmlResponse):
        ForkingPickler.register(kind, _without_its_crawl)
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), initializer=_serve_the_parent)
    token = _executor.set(pool)
    try:
        yield
    finally:
        _executor.reset(token)
        pool.shutdown(wait=False, cancel_futures=True)


def _serve_the_parent() -> None:
    """Leave Ctrl-C to it, yield the processor to its downloads, and end with it even if it is killed."""

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(5)
    threading.Thread(target=end_with_parent, daemon=True).start()


def _without_its_crawl(page: TextResponse) -> tuple[Any, ...]:
    """A response's request leads to the whole crawler, which cannot be sent to another process."""
    return partial(type(page), encoding=page.encoding), (page.url, page.status, dict(page.headers), page.body)
