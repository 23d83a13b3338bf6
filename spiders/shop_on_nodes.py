"""`shopbot shop --node`: a search whose shops are chosen and whose offers are ranked here, and asked for on nodes."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress

from scrapy import signals

from shopbot_scrapy.cluster.dispatch import QUEUE_SECONDS, Dispatcher
from shopbot_scrapy.cluster.messages import Answer
from shopbot_scrapy.cluster.node import nodes_named
from shopbot_scrapy.cluster.shards import Homes
from shopbot_scrapy.crawling.fetcher import Fetcher
from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.items import ShopReport
from shopbot_scrapy.search.asking import ask_shops
from shopbot_scrapy.search.results import Results, ShopResults
from shopbot_scrapy.spiders.shop import ShopSpider
from shopbot_scrapy.storage.shop_state import save_shop_state
from shopbot_scrapy.storage.store import Store
from shopbot_scrapy.ways.site import is_address

LEAST_SECONDS = 0.1


class ShopOnNodesSpider(ShopSpider):
    name = "shop_on_nodes"

    def prepare(self, arguments: Mapping[str, str]) -> None:
        self.arguments = dict(arguments)
        nodes = nodes_named(self.arguments.pop("nodes", ""))
        if is_address(arguments.get("q", "")):
            raise WrongCallError("a product's address cannot be searched for on nodes")
        super().prepare(self.arguments)
        self.ask = self._share_out
        self.dispatcher = Dispatcher(
            settings=self.settings,
            store=self.store,
            listener=self.listener,
            nodes=nodes,
            spider="shop_shard",
            report_type=ShopReport,
            arguments=self._shard_arguments,
            accept=self._accept,
            longest_silence=self.inquiry.seconds + QUEUE_SECONDS,
        )
        self.crawler.signals.connect(self.dispatcher.close, signals.spider_closed)

    async def _share_out(self, shops: list[ShopResults], results: Results, fetcher: Fetcher, store: Store) -> None:
        """Secrets never travel, so a shop with access settings is asked from this machine."""
        self._results = results
        here = [found for found in shops if fetcher.access.of(found.shop.description.home)]
        elsewhere = [found for found in shops if found not in here]
        await asyncio.gather(ask_shops(here, results, fetcher, store), self._ask_on_nodes(elsewhere))

    async def _ask_on_nodes(self, shops: list[ShopResults]) -> None:
        self.dispatcher.last_start = self._results.deadline
        with suppress(TimeoutError):
            # A job counts its time from its own start, and must be able to hand in what it has by then.
            async with asyncio.timeout_at(self._results.deadline + QUEUE_SECONDS):
                await self.dispatcher.dispatch({found.shop.name: found.shop.description.home for found in shops})
        late = f"no node answered for it within {self.inquiry.seconds:g} s"
        for found in shops:
            self._results.cut_short(
                found, "skipped", "no node was left to ask it" if self._results.seconds_left > 0 else late
            )

    def _shard_arguments(self, homes: Homes) -> dict[str, str]:
        return self.arguments | {
            "domain": self.arguments.get("domain") or self.inquiry.criteria.domain.name,
            "shops": ",".join(homes),
            "deadline": f"{max(self._results.seconds_left, LEAST_SECONDS):.1f}",
            "report": "",
            "check": "0",
        }

    def _accept(self, answer: Answer[ShopReport]) -> None:
        report, found = answer.report, self._results.shops[answer.report.shop]
        with self.store.bookkeeping(f"what a node learned of {report.shop}"):
            save_shop_state(self.store.shops, report.shop, answer.changes)
        for offer in answer.offers:
            found.add(offer)
        found.report = self._results.reports[report.shop] = report
        self._results.finish(report.shop, report.outcome or "broken", report.reason)
