"""Creates watches and checks them, with the same spider as any other search."""

import asyncio
import logging
import time
from collections.abc import Mapping
from decimal import Decimal, InvalidOperation
from functools import partial
from pathlib import Path
from typing import cast

import msgspec
from scrapy.crawler import AsyncCrawlerRunner

from shopbot_scrapy.errors import ShopbotError, WrongCallError
from shopbot_scrapy.spiders.shop import ShopSpider
from shopbot_scrapy.storage.history import listing_of
from shopbot_scrapy.text import counted
from shopbot_scrapy.watching.notifying import check_address, send_alerts
from shopbot_scrapy.watching.rules import Rule, Verdict, review
from shopbot_scrapy.watching.store import Judge, Plan, Watch, add_watch, claim_watch, load_watches, settle_check

TICK_SECONDS = 5


class Watcher:
    def __init__(self, runner: AsyncCrawlerRunner, folder: Path) -> None:
        self._runner = runner
        self._folder = folder

    def add(self, search: Mapping[str, str], rule: Mapping[str, str], minutes: int, notify: str) -> int:
        """Takes the values as they were typed, and returns the watch's number."""
        plan = _plan(search, rule, minutes)
        check_address(notify.strip())
        ShopSpider.from_crawler(self._runner.create_crawler(ShopSpider), **_arguments(plan))  # refuses a wrong search
        return add_watch(self._folder, plan, notify.strip())

    async def check(self, early: bool = False) -> int:
        """Run the watches that are due, or all if `early`, and send what they found. Returns how many sends failed."""
        for watch in await asyncio.to_thread(load_watches, self._folder):
            if await asyncio.to_thread(claim_watch, self._folder, watch, time.time(), early):
                await self._check(watch)
        return await asyncio.to_thread(send_alerts, self._folder, early)

    async def keep_checking(self) -> None:
        while True:
            try:
                await self.check()
            except Exception as error:  # nobody is there to start the schedule again
                logging.getLogger(__name__).error("Watches were not checked: %r", error)
            await asyncio.sleep(TICK_SECONDS)

    async def _check(self, watch: Watch) -> None:
        started = time.time()
        status, judge = await self._search(watch.plan)
        await asyncio.to_thread(settle_check, self._folder, watch, started, status, judge)

    async def _search(self, plan: Plan) -> tuple[str, Judge]:
        crawler = self._runner.create_crawler(ShopSpider)
        try:
            await self._runner.crawl(crawler, **_arguments(plan))
        except ShopbotError as error:
            return str(error), lambda memory: Verdict(memory, [])
        search = cast(ShopSpider, crawler.spider)
        # Of offers that cannot be told apart, the best ranked stands for all.
        offers = {listing_of(offer): offer for offer in reversed(search.offers)}
        asked = [report for report in search.reports.values() if report.outcome != "skipped"]
        answered = f"{sum(report.answered for report in asked)} of {counted(len(asked), 'shop')} answered"
        return f"{answered} on {time.strftime('%d %b at %H:%M')}", partial(
            review, plan.rule, offers=offers, reports=asked
        )


def _plan(search: Mapping[str, str], rule: Mapping[str, str], minutes: int) -> Plan:
    typed = rule.get("amount", "").strip().removesuffix("%") or "0"
    try:
        amount = Decimal(typed)
    except InvalidOperation:
        raise WrongCallError(f"write the amount as a plain number such as 19.50, not {typed!r}") from None
    tidied = {**rule, "amount": amount, "currency": rule.get("currency", "").strip().upper()}
    try:
        return Plan(dict(search), msgspec.convert(tidied, Rule), minutes)
    except (ValueError, msgspec.ValidationError) as error:
        raise WrongCallError(f"cannot watch that: {error}") from None


def _arguments(plan: Plan) -> dict[str, str]:
    return plan.search | {"match": "all"} | ({"currency": plan.rule.currency} if plan.rule.kind == "below" else {})
