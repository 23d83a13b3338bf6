"""One search, from the choice of shops to its record (Figure 7 of the ShopBot paper)."""

import asyncio
import math
from collections.abc import Awaitable, Callable, Sequence

from shopbot_scrapy.crawling.fetcher import Fetcher
from shopbot_scrapy.crawling.signals import Listener, search_started
from shopbot_scrapy.items import Offer
from shopbot_scrapy.search.answer import Answer
from shopbot_scrapy.search.asking import ask_shops
from shopbot_scrapy.search.checking import CHECK_SECONDS, Checker
from shopbot_scrapy.search.disputes import settle_disputes
from shopbot_scrapy.search.inquiry import Inquiry
from shopbot_scrapy.search.piping import Pipeline, piped, unpiped
from shopbot_scrapy.search.results import Results, ShopResults
from shopbot_scrapy.storage.statistics import record_searches
from shopbot_scrapy.storage.store import Store

Ask = Callable[[list[ShopResults], Results, Fetcher, Store], Awaitable[None]]

_SHARE_OF_TIME_BEFORE_CHECKS = 0.7


async def search(
    inquiry: Inquiry,
    fetcher: Fetcher,
    store: Store,
    *,
    listener: Listener | None = None,
    pipeline: Pipeline = unpiped,
    ask: Ask = ask_shops,
    also_check: Callable[[Sequence[Offer]], Sequence[Offer]] | None = None,
) -> Answer:
    """If it is cancelled, what has arrived is still ranked and recorded, and the listener's `so_far` gives that.

    `ask` may have the shops asked elsewhere. `also_check` picks offers to check, wherever they rank.
    """
    results = Results(inquiry, listener or Listener())
    results.listener.send(search_started, so_far=results.so_far)
    shops = results.choose_shops(fetcher.settings.getint("SHOPBOT_ASK_ALL_UP_TO"))
    checker = Checker(results, fetcher)
    asking = asyncio.ensure_future(ask(shops, results, fetcher, store))  # each offer is normalised as it arrives
    try:
        await asyncio.wait([asking], timeout=inquiry.seconds * _SHARE_OF_TIME_BEFORE_CHECKS)
        if not asking.done():  # a slow shop would leave no time for it
            await _check_first_rows(results, checker)
        await asking
        await _check_first_rows(results, checker)
        if await settle_disputes(checker.verdicts, results, fetcher, store):
            await _check_first_rows(results, checker)
        if also_check and inquiry.checks:
            await results.in_time(checker.check(await asyncio.to_thread(also_check, results.judge_and_rank())))
        checker.report_outages()
    finally:
        asking.cancel()
        results.stop_asking()
        answer = results.conclude(await piped(results.judge_and_rank(), inquiry, pipeline))
        _record(answer, store)
    return answer


async def _check_first_rows(results: Results, checker: Checker) -> None:
    """Until each of the first rows has been tried, however the corrections reorder them."""

    async def check() -> None:
        while due := checker.due(results.judge_and_rank()):
            await checker.check(due)

    if results.inquiry.checks or results.inquiry.side_by_side:
        await results.in_time(check(), math.inf if results.inquiry.criteria.requirements else CHECK_SECONDS)


def _record(answer: Answer, store: Store) -> None:
    """The prices have been recorded by the history pipeline."""
    with store.bookkeeping("the shops' statistics"):
        record_searches(store.folder, answer.reports.values())
        answer.inquiry.selection.remember(answer.ranked)
