"""Starts spiders for visitors, and keeps the latest ones to be watched, stopped and downloaded."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from secrets import token_urlsafe
from typing import Annotated, Any

from fastapi import Depends, Request
from scrapy import signals
from scrapy.crawler import AsyncCrawlerRunner, Crawler

from shopbot_scrapy.crawling.signals import checks_started, offer_checked, shop_finished, shop_progressed
from shopbot_scrapy.errors import ShopbotError, WrongCallError
from shopbot_scrapy.matching.grouping import group_offers
from shopbot_scrapy.storage.files import learned_dir
from shopbot_scrapy.storage.history import listings_of
from shopbot_scrapy.storage.learned import LearnedShops
from shopbot_scrapy.storage.undo import remove_shop
from shopbot_scrapy.watching.watcher import Watcher
from shopbot_scrapy.web.arguments import check_arguments
from shopbot_scrapy.web.pictures import Pictures

MAX_RUNNING, MAX_KEPT = 4, 20
FRAME_SECONDS = 0.05


class BusyError(ShopbotError):
    """Too many spiders are running."""


class CrawlJob:
    """One run of a spider."""

    def __init__(self, runner: AsyncCrawlerRunner, crawler: Crawler, arguments: Mapping[str, str], owner: str) -> None:
        self.id, self.owner = token_urlsafe(12), owner
        self.crawler = crawler
        self.arguments = arguments
        self.activities: dict[str, str] = {}
        self.opened = asyncio.Event()
        self.has_been_shown = False
        """A page has had its last frame."""
        self.unanswered: list[str] = []
        """The shops that were still being asked when it was stopped."""
        self._changes = 0
        crawler.signals.connect(self.opened.set, signals.spider_opened)
        crawler.signals.connect(self._on_progress, shop_progressed)
        for signal in (signals.item_scraped, signals.response_received, shop_finished, checks_started, offer_checked):
            crawler.signals.connect(self._on_change, signal)
        self.task = runner.crawl(crawler, **arguments)
        self.task.add_done_callback(lambda _: self.opened.set())

    @property
    def spider(self) -> Any:
        return self.crawler.spider

    @property
    def is_learning(self) -> bool:
        return self.crawler.spidercls.name in ("learn", "teach")

    async def stop(self) -> None:
        if self.spider.name == "shop" and not self.task.done():
            self.unanswered = [shop for shop, report in self.spider.answer.reports.items() if report.outcome is None]
        await self.crawler.stop_async()

    async def listings(self) -> dict[int, list[str]]:
        """From the `id` of each offer shown to its key in the history, and those of its twins that a filter hid."""
        answer = self.spider.answer
        with self.spider.store.bookkeeping("the price history"):
            keys = await asyncio.to_thread(listings_of, self.spider.store.folder, answer.ranked)
            listings = {id(offer): [key] for offer, key in zip(answer.ranked, keys, strict=True)}
            exact = [offer for offer in answer.ranked if offer.match == "exact"]
            for group in await asyncio.to_thread(group_offers, exact) if any(one.set_aside for one in exact) else ():
                hidden = [listings[id(offer)][0] for offer in group if offer.set_aside]
                for offer in group:
                    listings[id(offer)] = [listings[id(offer)][0], *hidden]
            return listings
        return {}

    async def frames(self) -> AsyncIterator[bool]:
        """Yields whether it is done, each time that there is something new to show."""
        shown, pause, clock = None, FRAME_SECONDS, asyncio.get_running_loop().time
        while not self.task.done():
            if shown != self._changes:
                shown, started = self._changes, clock()
                yield False
                pause = max(FRAME_SECONDS, clock() - started)  # a long list must leave the spider time to work
            await asyncio.wait([self.task], timeout=pause)
        yield True

    def _on_change(self) -> None:
        self._changes += 1

    def _on_progress(self, shop: str, activity: str) -> None:
        self.activities[shop] = activity
        self._on_change()


class CrawlService:
    def __init__(self, runner: AsyncCrawlerRunner) -> None:
        self.learned = LearnedShops(learned_dir(runner.settings.get("SHOPBOT_LEARNED_DIR")))
        self.watcher = Watcher(runner, self.learned.folder)
        self.pictures = Pictures(runner)
        self._runner = runner
        self._jobs: dict[str, CrawlJob] = {}

    async def start(self, spider: str, arguments: Mapping[str, str], owner: str = "") -> CrawlJob:
        """With a visitor's arguments."""
        check_arguments(self.learned, spider, arguments)
        return await self.launch(spider, arguments, owner)

    async def search_kept_as(self, key: str, arguments: Mapping[str, str]) -> CrawlJob:
        """A page may stay open for longer than its search is kept, and then has it run again."""
        return await self.start("shop", arguments) if arguments and key not in self._jobs else self.job(key)

    async def launch(self, spider: str, arguments: Mapping[str, str], owner: str = "") -> CrawlJob:
        """With arguments that the server has chosen. It replaces what its `owner`, a tab or a list, had running."""
        while owner and (replaced := self.running_for(owner)):
            await replaced.opened.wait()
            await replaced.stop()
            await asyncio.wait([replaced.task])
        finished = [job.id for job in self._jobs.values() if job.task.done()]
        if len(self._jobs) - len(finished) >= MAX_RUNNING:
            raise BusyError(f"{MAX_RUNNING} searches are running already; try again when one has ended")
        for old in finished[:-MAX_KEPT]:
            del self._jobs[old]
        job = CrawlJob(self._runner, self._runner.create_crawler(spider), arguments, owner)
        self._jobs[job.id] = job
        await job.opened.wait()
        if job.task.done() and (refusal := job.task.exception()):
            del self._jobs[job.id]
            raise refusal
        return job

    def rehearse(self, spider: str, arguments: Mapping[str, str]) -> None:
        """Raises what the spider would for these arguments, and starts nothing."""
        crawler = self._runner.create_crawler(spider)
        crawler.spidercls.from_crawler(crawler, **arguments)

    def running_for(self, owner: str) -> CrawlJob | None:
        return next((job for job in list(self._jobs.values()) if job.owner == owner and not job.task.done()), None)

    def learning_jobs(self) -> list[CrawlJob]:
        """Those that are running, or whose end no page has shown."""
        return [job for job in list(self._jobs.values()) if job.is_learning and not job.has_been_shown]

    async def remove_shop(self, name: str) -> None:
        """Learning that is under way ends first, or it would bring the shop back."""
        for job in self.learning_jobs():
            if job.spider and name in map(self.learned.present_name, job.spider.reports):
                job.has_been_shown = True
                await job.stop()
                await asyncio.wait([job.task])
        remove_shop(self.learned, name)

    def job(self, key: str) -> CrawlJob:
        if key not in self._jobs:
            raise WrongCallError("that search is no longer kept; run it again")
        return self._jobs[key]


async def _service(request: Request) -> CrawlService:
    service: CrawlService = request.app.state.service
    return service


Service = Annotated[CrawlService, Depends(_service)]
