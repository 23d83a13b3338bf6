"""A node's share of `shopbot learn --node`."""

from collections.abc import Mapping

from shopbot_scrapy.cluster.worker import ShardWorker
from shopbot_scrapy.spiders.learn import LearnSpider


class LearnShardSpider(LearnSpider):
    name = "learn_shard"

    def prepare(self, arguments: Mapping[str, str]) -> None:
        self.worker = ShardWorker(self.crawler, self.store.shops, self.listener)
        super().prepare(self.worker.shard.arguments)
