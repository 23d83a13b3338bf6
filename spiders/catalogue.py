"""`scrapy crawl catalogue -a shop=NAME -O feed.jsonl`: yields every product of a shop, one offer for each variant."""

import time
from collections.abc import Mapping, Sequence

from filelock import FileLock, Timeout
from scrapy import signals

from shopbot_scrapy.arguments import is_yes
from shopbot_scrapy.catalogues.catalogue import CatalogueJob, Options
from shopbot_scrapy.crawling.signals import shop_finished
from shopbot_scrapy.crawling.spider import BaseSpider
from shopbot_scrapy.errors import ShopError, StorageError, WrongCallError, diagnose
from shopbot_scrapy.items import Offer, ShopReport
from shopbot_scrapy.text import counted

_CARRIES_ON = "the next run carries on from here"
_SECONDS_BETWEEN_LINES = 60
_WITHOUT_CHANGE = {"zyte", "merchant"}


class CatalogueSpider(BaseSpider):
    name = "catalogue"
    parameters = ("shop", *Options._fields)
    is_streaming = True

    def prepare(self, arguments: Mapping[str, str]) -> None:
        if "shop" not in arguments:
            raise WrongCallError("name a learned shop, as in `-a shop=shop.example`")
        self._shop = self.store.shops.require(arguments["shop"])
        options = Options(*(is_yes(arguments, name) for name in Options._fields))
        formats = {feed.get("format") for feed in self.settings.getdict("FEEDS").values()}
        if options.changes and (unfit := sorted(formats & _WITHOUT_CHANGE)):
            raise WrongCallError(
                f"a {unfit[0]} feed cannot say that a product has gone; write changes in another format"
            )
        self._lock = FileLock(self.store.folder / f".{self._shop}.catalogue.lock", timeout=0)
        try:
            self._lock.acquire()
        except (Timeout, OSError) as error:
            cause = "another run is reading it" if isinstance(error, Timeout) else error.strerror
            raise StorageError(f"cannot read the catalogue of {self._shop}: {cause}") from None
        self._job = CatalogueJob(self._shop, options, self.store, self.fetcher, self._hand_out, self._show_progress)
        self._said_at = time.monotonic()
        self.crawler.signals.connect(self._keep_the_run, signals.engine_stopped)

    async def run(self) -> None:
        report = ShopReport(shop=self._shop, outcome="skipped", reason="stopped", notes=[_CARRIES_ON])
        try:
            report = await self._job.run()
        except Exception as error:
            report.outcome, report.reason = diagnose(error)
        finally:
            self.succeeded = report.outcome == "ok"
            self.withholds_feeds |= not self.succeeded
            report.notes += ["no feed file was changed"] * bool(self.withholds_feeds and self.settings["FEEDS"])
            self.listener.send(shop_finished, report=report)

    async def _hand_out(self, offers: Sequence[Offer]) -> None:
        await self.pipe(offers)
        if self.withholds_feeds:
            raise ShopError("skipped", "stopped, since the feed cannot be written")

    def _show_progress(self, offers: int) -> None:
        """And a lasting line now and then, for a log."""
        self.listener.progress(self._shop, activity := f"{counted(offers, 'offer')} so far")
        if time.monotonic() - self._said_at > _SECONDS_BETWEEN_LINES:
            self._said_at = time.monotonic()
            self.listener.warn(f"{self._shop}: {activity}")

    def _keep_the_run(self) -> None:
        """A change that no feed has told must still count as one next time."""
        stats = self.crawler.stats.get_stats()
        try:
            if self.exit_status == 0 and not any(name.startswith("feedexport/failed_count") for name in stats):
                self._job.keep()
        except StorageError as error:
            self.listener.lose_output(str(error))
        finally:
            self._lock.release()
