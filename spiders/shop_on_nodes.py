"""`shopbot shop --node`: a search whose shops are chosen and whose offers are ranked here, and asked for on nodes."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress

from scrapy import signals

from shopbot_scrapy.cluster.dispatch import QUEUE_SECONDS, Dispatcher
from shopbot_scrapy.cluster.messages import Answer
from shopbot_scrapy.cluster.node import nodes_named
from shopbot_scrapy.cluster.shards import Homes
from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.items import ShopReport
from shopbot_scrapy.shopping.addresses import is_address
from shopbot_scrapy.spiders.shop import ShopSpider
from shopbot_scrapy.storage.shop_state import save_shop_state

LEAST_SECONDS = 0.1


class ShopOnNodesSpider(ShopSpider):
    name = "shop_on_nodes"

    def prepare(self, arguments: Mapping[str, str]) -> None:
        self.arguments = dict(arguments)
        nodes = nodes_named(self.arguments.pop("nodes", ""))
        if is_address(arguments.get("q", "")):
            raise WrongCallError("a product's address cannot be searched for on nodes")
        super().prepare(self.arguments)
        self.dispatcher = Dispatcher(
            caller=self,
            nodes=nodes,
            spider="shop_shard",
            report_type=ShopReport,
            arguments=self._shard_arguments,
            accept=self._accept,
            longest_silence=self.search.seconds + QUEUE_SECONDS,
        )
        self.crawler.signals.connect(self.dispatcher.close, signals.spider_closed)

    async def run_search(self) -> None:
        await self.search.run(self._share_out)

    async def _share_out(self, waiting: list[ShopReport]) -> None:
        """Secrets never travel, so a shop with access settings is asked from this machine."""
        here = [report for report in waiting if report.home and self.access.of(report.home)]
        elsewhere = [report for report in waiting if report not in here]
        await asyncio.gather(self.search.ask_here(here), self._ask_on_nodes(elsewhere))

    async def _ask_on_nodes(self, waiting: list[ShopReport]) -> None:
        homes = {report.shop: self.search.selection.descriptions[report.shop].home for report in waiting}
        self.dispatcher.last_start = self.search.deadline
        with suppress(TimeoutError):
            # A job counts its time from its own start, and must be able to hand in what it has by then.
            async with asyncio.timeout_at(self.search.deadline + QUEUE_SECONDS):
                await self.dispatcher.dispatch(homes)
        is_late = asyncio.get_running_loop().time() >= self.search.deadline
        reason = (
            f"no node answered for it within {self.search.seconds:g} s" if is_late else "no node was left to ask it"
        )
        for shop in homes:
            self.search.cut_short(self.reports[shop], "skipped", reason)

    def _shard_arguments(self, homes: Homes) -> dict[str, str]:
        seconds_left = max(self.search.deadline - asyncio.get_running_loop().time(), LEAST_SECONDS)
        return self.arguments | {
            "domain": self.arguments.get("domain") or self.search.criteria.domain.name,
            "shops": ",".join(homes),
            "deadline": f"{seconds_left:.1f}",
            "report": "",
            "check": "0",
        }

    def _accept(self, answer: Answer[ShopReport]) -> None:
        report = answer.report
        with self.bookkeeping(f"what a node learned of {report.shop}"):
            save_shop_state(self.learned, report.shop, answer.changes)
        for offer in answer.offers:
            self.search.results_of(report.shop).add(offer)
        self.reports[report.shop] = report
        self.search.finish(report, report.outcome or "broken", report.reason)
