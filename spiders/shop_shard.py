"""A node's share of `shopbot shop --node`."""

from collections.abc import Mapping

from shopbot_scrapy.cluster.worker import ShardWorker
from shopbot_scrapy.spiders.shop import ShopSpider


class ShopShardSpider(ShopSpider):
    name = "shop_shard"

    def prepare(self, arguments: Mapping[str, str]) -> None:
        # All of a shop's offers go back, since the caller judges them together with the other nodes'.
        self.worker = ShardWorker(self, offers_of=lambda shop: self.search.results_of(shop).offers)
        super().prepare(self.worker.shard.arguments)
