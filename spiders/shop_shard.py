"""A node's share of `shopbot shop --node`."""

from collections.abc import Mapping

from shopbot_scrapy.cluster.outpost import Outpost
from shopbot_scrapy.items import Offer
from shopbot_scrapy.spiders.shop import ShopSpider


class ShopShardSpider(ShopSpider):
    name = "shop_shard"

    def prepare(self, arguments: Mapping[str, str]) -> None:
        self.outpost = Outpost(self)
        super().prepare(self.outpost.shard.arguments)

    async def emit(self, item: Offer) -> None:
        """Offers that are dropped here go back too: the caller's price history wants them."""
        self.outpost.offers[item.shop].append(item)
        await super().emit(item)
