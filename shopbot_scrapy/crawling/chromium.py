"""Starts Chromium through scrapy-playwright, with no network of its own."""

import asyncio
import os
import shutil
from pathlib import Path
from typing import ClassVar

from playwright.async_api import Browser
from playwright.async_api import Error as PlaywrightError
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.http import Request, Response
from scrapy.settings import Settings
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler
from scrapy_playwright.provider import PlaywrightBrowserProvider

from shopbot_scrapy.crawling.scrapy_internals import detached
from shopbot_scrapy.errors import ShopError

_COMMANDS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
# Every request is relayed through Scrapy. Whatever would go round the relay finds no host.
_CLOSED_NETWORK = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
)
HOW_TO_GET_IT = (
    "it needs JavaScript, and no Chromium was found: install your system's chromium package, "
    "run `playwright install chromium`, or set SHOPBOT_CHROMIUM to a browser's path"
)


class _Provider(PlaywrightBrowserProvider):
    async def launch_browser(self) -> Browser:
        assert self.browser_type
        options = self.config.launch_options
        options["executable_path"] = options["executable_path"] or self.browser_type.executable_path
        if not Path(options["executable_path"]).is_file():
            raise ShopError("broken", HOW_TO_GET_IT)
        try:
            return await super().launch_browser()
        except PlaywrightError as error:
            raise ShopError("broken", f"Chromium did not start: {error.message.splitlines()[0]}") from error


class Chromium:
    """scrapy-playwright's handler, built when the first page needs a browser.

    The handler starts on the signal that the engine has started, which is past by then. So it is given a copy of the
    crawler with signals of its own, and hears it there.
    """

    _thread_keeper: ClassVar[ScrapyPlaywrightDownloadHandler | None] = None
    """Never started or closed. On Windows the last handler to close stops Playwright's thread, which cannot restart."""

    def __init__(self, crawler: Crawler) -> None:
        own = detached(crawler, _browser_settings(crawler.settings))
        self._handler = ScrapyPlaywrightDownloadHandler.from_crawler(own)
        if self._handler.config.use_threaded_loop and Chromium._thread_keeper is None:
            Chromium._thread_keeper = ScrapyPlaywrightDownloadHandler.from_crawler(detached(crawler, own.settings))
        self._handler.config.target_closed_max_retries = 0
        self._started = asyncio.ensure_future(own.signals.send_catch_log_async(signals.engine_started))

    async def open(self, request: Request) -> Response:
        await asyncio.shield(self._started)
        # Shielded, since Playwright's thread would go on, and fail to hand its result to a cancelled future.
        response: Response = await asyncio.shield(self._handler.download_request(request))
        return response

    async def close(self) -> None:
        await self._started
        await self._handler.close()


def _browser_settings(settings: Settings) -> Settings:
    named = settings.get("SHOPBOT_CHROMIUM") or os.environ.get("SHOPBOT_CHROMIUM")
    found = (shutil.which(named) or named) if named else next(filter(None, map(shutil.which, _COMMANDS)), None)
    options = settings.getdict("PLAYWRIGHT_LAUNCH_OPTIONS")
    if (path := options.get("executable_path", found)) and not Path(path).is_file():
        raise ShopError("broken", HOW_TO_GET_IT)  # before Playwright's own process is started for nothing
    launch_options = {
        "executable_path": found,
        "chromium_sandbox": not (hasattr(os, "geteuid") and os.geteuid() == 0),  # it cannot start as root
        "handle_sigint": False,
        **options,
        "args": [*_CLOSED_NETWORK, *options.get("args", ())],
    }
    return Settings({**settings, "PLAYWRIGHT_LAUNCH_OPTIONS": launch_options, "PLAYWRIGHT_BROWSER_PROVIDER": _Provider})
