"""A Scrapy add-on that notes how long the event loop is kept from its downloads."""

import asyncio
import json
from pathlib import Path
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler

TICK_SECONDS = 0.02


class Stalls:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._delays: list[float] = []

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        stalls = cls(Path(crawler.settings["STALLS_FILE"]))
        crawler.signals.connect(stalls._wait, signals.spider_opened)
        crawler.signals.connect(stalls._save, signals.spider_closed)
        return stalls

    def _wait(self) -> None:
        loop = asyncio.get_running_loop()
        loop.call_later(TICK_SECONDS, self._tick, loop.time() + TICK_SECONDS)

    def _tick(self, due: float) -> None:
        self._delays.append(asyncio.get_running_loop().time() - due)
        self._wait()

    def _save(self) -> None:
        self._path.write_text(json.dumps(self._delays))
