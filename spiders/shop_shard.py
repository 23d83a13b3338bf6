"""A node's share of `shopbot shop --node`."""

from collections.abc import Mapping

from shopbot_scrapy.cluster.outpost import Outpost
from shopbot_scrapy.spiders.shop import ShopSpider


class ShopShardSpider(ShopSpider):
    name = "shop_shard"

    def prepare(self, arguments: Mapping[str, str]) -> None:
        self.outpost = Outpost(self)
        super().prepare(self.outpost.shard.arguments)
