"""Runs a command as its own process would, but inside this one, which spares each test the import of Scrapy.

A reactor starts only once, so one is kept for the whole session, and a command runs its event loop for a while.
It has a thread of its own, since the tests that drive a browser keep another loop in the main one.
"""

import asyncio
import gc
import io
import logging
import os
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, redirect_stderr, redirect_stdout
from functools import cache
from subprocess import CompletedProcess
from threading import Thread
from unittest.mock import patch

from scrapy.cmdline import execute
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.utils.reactor import install_reactor

from shopbot_scrapy.commands.main import main
from shopbot_scrapy.storage import database

ENTRY_POINTS = {"shopbot_scrapy": main, "scrapy": execute}
PATIENCE_SECONDS = 240
_THREAD = ThreadPoolExecutor(1, "command")


def run_command(command, environment):
    """`command` is what would follow `python -m`."""
    return _THREAD.submit(_run, command, environment).result()


@cache
def _reactor():
    install_reactor("twisted.internet.asyncioreactor.AsyncioSelectorReactor")
    from twisted.internet import reactor

    reactor.getThreadPool().threadFactory = lambda **options: Thread(**options, daemon=True)
    reactor.startRunning(installSignalHandlers=False)
    return reactor


def _run(command, environment):
    reactor, loop = _reactor(), asyncio.get_event_loop()
    out, err = (io.TextIOWrapper(_Capture(), "utf-8", write_through=True) for _ in range(2))
    extra_paths = [path for path in environment.get("PYTHONPATH", "").split(os.pathsep) if path not in ("", *sys.path)]
    with ExitStack() as stack:
        for change in (
            patch.dict(os.environ, {"SCRAPY_SETTINGS_MODULE": "shopbot_scrapy.settings"} | environment, clear=True),
            patch.multiple(sys, argv=command, path=extra_paths + sys.path, stdin=io.StringIO()),
            patch.multiple(logging.root, handlers=[], level=logging.WARNING),
            patch.object(AsyncCrawlerProcess, "start", _run_until_stopped),
            patch.object(gc, "freeze", lambda: None),
            patch.object(reactor, "stop", loop.stop),
            patch.dict(database._found_locked_at, clear=True),
            redirect_stdout(out),
            redirect_stderr(err),
        ):
            stack.enter_context(change)
        status = _exit_status(ENTRY_POINTS[command[0]])
        texts = [stream.buffer.getvalue().decode() for stream in (out, err)]
        _end_what_is_left(loop, tuple(extra_paths))
    return CompletedProcess(command, status, *texts)


def _run_until_stopped(process, stop_after_crawl=True):
    """A command that hangs ends as if interrupted, and so fails its own test alone."""
    loop = asyncio.get_event_loop()
    if stop_after_crawl:
        loop.create_task(process.join()).add_done_callback(lambda _: loop.stop())
    timer = loop.call_later(PATIENCE_SECONDS, loop.stop)
    loop.run_forever()
    timer.cancel()


class _Capture(io.BytesIO):
    def close(self):
        """A feed on stdout closes it."""


def _exit_status(entry_point):
    try:
        entry_point()
    except SystemExit as ending:
        return ending.code or 0
    except Exception:
        traceback.print_exc()
        return 1
    return 0


def _end_what_is_left(loop, extra_paths):
    """As the end of a process would."""
    if tasks := asyncio.all_tasks(loop):
        for task in tasks:
            task.cancel()
        loop.run_until_complete(asyncio.wait(tasks, timeout=1))
    for name, module in list(sys.modules.items()) if extra_paths else ():
        if str(vars(module).get("__file__")).startswith(extra_paths):
            del sys.modules[name]
