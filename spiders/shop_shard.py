"""A node's share of `shopbot shop --node`."""

from collections.abc import Mapping

from shopbot_scrapy.cluster.worker import ShardWorker
from shopbot_scrapy.items import Offer
from shopbot_scrapy.spiders.shop import ShopSpider


class ShopShardSpider(ShopSpider):
    name = "shop_shard"

    def prepare(self, arguments: Mapping[str, str]) -> None:
        self.worker = ShardWorker(self)
        super().prepare(self.worker.shard.arguments)

    async def emit(self, item: Offer) -> None:
        """Offers that are dropped here go back too: the caller's price history wants them."""
        self.worker.offers[item.shop].append(item)
        await super().emit(item)
