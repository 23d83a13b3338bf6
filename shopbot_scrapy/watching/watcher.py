"""Adds, changes and checks watches, for the terminal, the page and the API alike."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import cast

from msgspec.structs import replace
from scrapy.crawler import AsyncCrawlerRunner

from shopbot_scrapy.crawling.concurrency import for_each
from shopbot_scrapy.crawling.shared_pace import share_pace
from shopbot_scrapy.errors import ShopbotError, WrongCallError
from shopbot_scrapy.storage.rates import own_currency
from shopbot_scrapy.storage.store import Store
from shopbot_scrapy.storage.watch_records import Plan
from shopbot_scrapy.storage.watches import Added, add_watch, change_watch, load_address, load_watch
from shopbot_scrapy.watching.checks import LANES, due_in_lane, inquiry_for
from shopbot_scrapy.watching.notifying import Sender, check_address, send
from shopbot_scrapy.watching.plans import plan_from
from shopbot_scrapy.watching.spider import WatchSpider, watches_checked
from shopbot_scrapy.ways.site import is_address

TICK_SECONDS = 5


class Watcher:
    """Takes values as they were typed."""

    def __init__(self, runner: AsyncCrawlerRunner, folder: Path) -> None:
        share_pace(runner.settings)  # its crawls run beside each other, and beside a visitor's
        self.runner = runner
        self._folder = folder
        self._sender = Sender(folder)
        self._one_crawl: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._changed = asyncio.Event()

    def add(self, search: Mapping[str, str], rule: Mapping[str, str], minutes: int, notify: str) -> Added:
        plan = self._plan(search, rule, minutes)
        check_address(notify.strip())
        self._check_search(plan)
        self._changed.set()
        return add_watch(self._folder, plan, notify.strip())

    def change(
        self,
        number: int,
        search: Mapping[str, str] | None = None,
        rule: Mapping[str, str] | None = None,
        minutes: int | None = None,
        notify: str | None = None,
        paused: bool | None = None,
    ) -> None:
        """What is None stays as it is, and so do the search's other arguments; an empty one is taken out."""
        watch = load_watch(self._folder, number)
        old = watch.plan
        typed_rule = {"kind": old.rule.kind, "amount": str(old.rule.amount), "currency": old.rule.currency}
        plan = self._plan(
            {**old.search, **(search or {})},
            {**typed_rule, **(rule or {})},
            old.minutes if minutes is None else minutes,
        )
        if minutes in (None, old.minutes):
            plan = replace(plan, at=old.at)
        notify = notify and notify.strip()
        check_address(notify or "")
        if plan.search != old.search:
            self._check_search(plan)
        change_watch(self._folder, number, plan, notify, watch.paused if paused is None else paused)
        self._changed.set()

    def send_test(self, number: int) -> None:
        watch, address = load_watch(self._folder, number), load_address(self._folder, number)
        if not address:
            raise WrongCallError(f"watch {number} has no notification address to test")
        if not send(address, f"This is a test. Alerts for {watch.plan.words} ({watch.plan.rule}) will come here."):
            raise ShopbotError(f"the test message could not be sent by {watch.service}; check the address")

    async def check(self, early: bool = False, patience: float | None = None) -> int:
        """Check the watches that are due, or all if `early`, and send their alerts. Returns how many sends failed.

        `patience` is how many seconds to wait for slow services once the checks are done.
        """
        failures = self._sender.failures
        await self._sender.start_sending(early)
        await for_each(LANES, partial(self._crawl, early=early), len(LANES))
        await self._sender.wait(patience)
        return self._sender.failures - failures

    async def keep_checking(self) -> None:
        await asyncio.gather(
            _keep_doing(partial(self._crawl, "offers"), self._changed),
            _keep_doing(partial(self._crawl, "lists")),
            _keep_doing(self._sender.start_sending),
        )

    async def _crawl(self, lane: str, early: bool = False) -> None:
        async with self._one_crawl[lane]:
            if await asyncio.to_thread(due_in_lane, self._folder, lane, early):
                crawler = self.runner.create_crawler(WatchSpider)
                crawler.signals.connect(self._sender.start_sending, watches_checked)
                await self.runner.crawl(crawler, lane=lane, early="yes" if early else "")
                if failure := cast(WatchSpider, crawler.spider).failure:
                    raise failure

    def _plan(self, search: Mapping[str, str], rule: Mapping[str, str], minutes: int) -> Plan:
        """A limit with no currency is in a product page's own, or else in the person's."""
        if not (rule.get("currency", "").strip() or is_address(search.get("q", ""))):
            rule = {**rule, "currency": own_currency(self._folder) or ""}
        return plan_from(search, rule, minutes)

    def _check_search(self, plan: Plan) -> None:
        if not plan.page and plan.rule.kind != "digest":
            inquiry_for(plan, Store(self._folder))


async def _keep_doing(work: Callable[[], Awaitable[None]], wanted: asyncio.Event | None = None) -> None:
    """Every few seconds, and at once when it is `wanted`."""
    wanted = wanted or asyncio.Event()
    while True:
        wanted.clear()
        try:
            await work()
        except Exception as error:  # nobody is there to start the schedule again
            logging.getLogger(__name__).error("Watches were not checked, or their alerts not sent: %r", error)
        with suppress(TimeoutError):
            await asyncio.wait_for(wanted.wait(), TICK_SECONDS)
