"""Creates watches and checks them, with the same spider as any other search."""

import asyncio
import logging
import time
from collections.abc import Mapping
from pathlib import Path
from typing import cast

import msgspec
from scrapy.crawler import AsyncCrawlerRunner

from shopbot_scrapy.alerting.rules import Verdict, review
from shopbot_scrapy.errors import ShopbotError, StorageError, WrongCallError
from shopbot_scrapy.spiders.shop import ShopSpider
from shopbot_scrapy.storage.history import listing_of
from shopbot_scrapy.storage.watches import Plan, Watch, add_watch, claim_watch, load_watches, settle_check
from shopbot_scrapy.text import counted
from shopbot_scrapy.watching.notifying import check_address, send_alerts

TICK_SECONDS = 20


class Watcher:
    def __init__(self, runner: AsyncCrawlerRunner, folder: Path) -> None:
        self._runner = runner
        self._folder = folder

    def add(self, search: Mapping[str, str], rule: Mapping[str, str], minutes: int, notify: str) -> int:
        """Takes the values as they were typed, and returns the watch's number."""
        typed = {name: value.strip() for name, value in rule.items() if value.strip()}
        typed["currency"] = typed.get("currency", "").upper()
        try:
            plan = msgspec.convert({"search": dict(search), "rule": typed, "minutes": minutes}, Plan)
        except msgspec.ValidationError as error:
            raise WrongCallError(f"cannot watch that: {error}") from None
        check_address(notify.strip())
        ShopSpider.from_crawler(self._runner.create_crawler(ShopSpider), **_arguments(plan))  # refuses a wrong search
        return add_watch(self._folder, plan, notify.strip())

    async def check(self, early: bool = False) -> None:
        """Run the watches that are due, or all if `early`, and send what they found."""
        for watch in await asyncio.to_thread(load_watches, self._folder):
            if await asyncio.to_thread(claim_watch, self._folder, watch, time.time(), early):
                await self._check(watch)
        await asyncio.to_thread(send_alerts, self._folder)

    async def keep_checking(self) -> None:
        while True:
            await asyncio.sleep(TICK_SECONDS)
            try:
                await self.check()
            except StorageError as error:
                logging.getLogger(__name__).error("Watches were not checked: %s", error)

    async def _check(self, watch: Watch) -> None:
        started, crawler = time.time(), self._runner.create_crawler(ShopSpider)
        try:
            await self._runner.crawl(crawler, **_arguments(watch.plan))
        except ShopbotError as error:
            await asyncio.to_thread(
                settle_check, self._folder, watch, started, str(error), lambda memory: Verdict(memory, [])
            )
            return
        search = cast(ShopSpider, crawler.spider)
        # Of offers that cannot be told apart, the best ranked stands for all.
        offers = {listing_of(offer): offer for offer in reversed(search.arrange(search.offers))}
        reports = list(search.reports.values())
        status = f"{sum(report.answered for report in reports)} of {counted(len(reports), 'shop')} answered"
        await asyncio.to_thread(
            settle_check,
            self._folder,
            watch,
            started,
            f"{status} on {time.strftime('%d %b at %H:%M')}",
            lambda memory: review(watch.plan.rule, memory, offers, reports),
        )


def _arguments(plan: Plan) -> dict[str, str]:
    return plan.search | {"match": "all"} | ({"currency": plan.rule.currency} if plan.rule.kind == "below" else {})
