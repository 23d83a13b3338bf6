"""The crawl in which the watches that are due are checked."""

from collections.abc import Mapping
from functools import partial

from shopbot_scrapy.crawling.spider import BaseSpider
from shopbot_scrapy.errors import StorageError
from shopbot_scrapy.pipelines.history import HistoryPipeline
from shopbot_scrapy.watching.checks import Round

watches_checked = object()
"""A signal that a check has been saved, perhaps with alerts."""


class WatchSpider(BaseSpider):
    name = "watch"
    parameters = ("lane", "early")
    offer_pipelines = {HistoryPipeline: 250}

    def prepare(self, arguments: Mapping[str, str]) -> None:
        self.failure: StorageError | None = None
        self._lane, self._early = arguments.get("lane", ""), bool(arguments.get("early"))

    async def run(self) -> None:
        checked = partial(self.crawler.signals.send_catch_log_async, watches_checked)
        try:
            await Round(self.fetcher, self.store, self.pipe, self._early).check_due(self._lane, checked)
        except StorageError as error:
            self.failure = error
