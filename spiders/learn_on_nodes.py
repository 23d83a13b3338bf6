"""`shopbot learn --node`: shops are learned on nodes, and their descriptions are kept here."""

import asyncio
from collections.abc import Mapping

from scrapy import signals

from shopbot_scrapy.cluster.dispatch import QUEUE_SECONDS, Dispatcher
from shopbot_scrapy.cluster.messages import Answer
from shopbot_scrapy.cluster.node import nodes_named
from shopbot_scrapy.errors import StorageError, diagnose
from shopbot_scrapy.items import LearningReport
from shopbot_scrapy.spiders.learn import LearnSpider
from shopbot_scrapy.storage.access import ACCESS_ARGUMENTS
from shopbot_scrapy.storage.shop_state import save_shop_state
from shopbot_scrapy.ways.site import Site


class LearnOnNodesSpider(LearnSpider):
    name = "learn_on_nodes"
    parameters = (*LearnSpider.parameters, "nodes")

    def prepare(self, arguments: Mapping[str, str]) -> None:
        kept_here = ("nodes", "homes", *ACCESS_ARGUMENTS)
        passed_on = {name: value for name, value in arguments.items() if name not in kept_here}
        self.dispatcher = Dispatcher(
            settings=self.settings,
            store=self.store,
            listener=self.listener,
            nodes=nodes_named(arguments.get("nodes", "")),
            spider="learn_shard",
            report_type=LearningReport,
            arguments=lambda homes: passed_on | {"home": " ".join(homes.values())},
            accept=self._accept,
            longest_silence=self.settings.getfloat("SHOPBOT_LEARNING_SECONDS") + 2 * QUEUE_SECONDS,
        )
        super().prepare(arguments)
        self.crawler.signals.connect(self.dispatcher.close, signals.spider_closed)

    async def learn_all(self, sites: list[Site]) -> None:
        """Secrets never travel, so a shop with access settings is learned on this machine."""
        here = [site for site in sites if self.given_access is not None or self.fetcher.access.of(site.home)]
        homes = {site.name: site.home for site in sites if site not in here}
        await asyncio.gather(super().learn_all(here), self.dispatcher.dispatch(homes))
        for report in self.reports.values():
            if report.outcome is None:
                report.outcome, report.reason = "skipped", "no node was left to learn it"
                self.finish(report)

    def _accept(self, answer: Answer[LearningReport]) -> None:
        report = self.reports[answer.report.shop] = answer.report
        try:
            save_shop_state(self.store.shops, report.shop, answer.changes)
        except StorageError as error:
            report.outcome, report.reason = diagnose(error)
        if report.outcome == "ok":
            self.succeeded = True
            if self.batch:
                with self.store.bookkeeping("the batch's progress"):
                    self.batch.add(report.shop)
        self.finish(report)
