"""The download handler for http and https: Scrapy's own, with access settings, cancelling and a browser on demand."""

import asyncio
from contextlib import suppress
from typing import TYPE_CHECKING

from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadFailedError, IgnoreRequest
from scrapy.http import Request, Response

from shopbot_scrapy.crawling.access import download_with
from shopbot_scrapy.crawling.visit import VISIT, Visit

if TYPE_CHECKING:
    from shopbot_scrapy.crawling.chromium import Chromium


class DownloadHandler(HTTP11DownloadHandler):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._chromium: Chromium | None = None

    async def download_request(self, request: Request) -> Response:
        visit: Visit | None = request.meta.get(VISIT)
        transfer = asyncio.current_task()
        if visit is None or transfer is None:
            return await super().download_request(request)
        if visit.is_over:  # it was still queued when the visit ended
            raise IgnoreRequest
        visit.transfers.add(transfer)
        try:
            if request.meta.get("playwright"):
                return await self._browser().open(request)
            if access := visit.access_for(request.url):
                return await download_with(access, request, self._send)
            return await self._send(request)
        finally:
            visit.transfers.discard(transfer)

    async def _send(self, request: Request) -> Response:
        """The shop may have closed any of the connections that are kept open. Twisted sends only a GET again."""
        kept_open = self.crawler.settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")
        for _ in range(kept_open if request.method == "POST" else 0):
            with suppress(DownloadFailedError):
                return await super().download_request(request)
            if (transfer := asyncio.current_task()) and transfer.cancelling():  # which Twisted reports as a failure
                raise asyncio.CancelledError
        return await super().download_request(request)

    async def close(self) -> None:
        await super().close()
        if self._chromium:
            await self._chromium.close()

    def _browser(self) -> "Chromium":
        # Imported here so that a run which needs no browser pays nothing for it.
        from shopbot_scrapy.crawling.chromium import Chromium

        self._chromium = self._chromium or Chromium(self.crawler)
        return self._chromium
