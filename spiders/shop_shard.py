"""A node's share of `shopbot shop --node`."""

from collections.abc import Mapping

from shopbot_scrapy.cluster.worker import ShardWorker
from shopbot_scrapy.crawling.fetcher import Fetcher
from shopbot_scrapy.items import Offer
from shopbot_scrapy.search.asking import ask_shops
from shopbot_scrapy.search.results import Results, ShopResults
from shopbot_scrapy.spiders.shop import ShopSpider
from shopbot_scrapy.storage.store import Store


class ShopShardSpider(ShopSpider):
    name = "shop_shard"

    def prepare(self, arguments: Mapping[str, str]) -> None:
        self._found: dict[str, ShopResults] = {}
        self.worker = ShardWorker(self.crawler, self.store.shops, self.listener, self._offers_of)
        super().prepare(self.worker.shard.arguments)
        self.ask = self._ask

    async def _ask(self, shops: list[ShopResults], results: Results, fetcher: Fetcher, store: Store) -> None:
        self._found = results.shops
        await ask_shops(shops, results, fetcher, store)

    def _offers_of(self, shop: str) -> list[Offer]:
        """All of them, since the caller judges them together with the other nodes'."""
        return self._found[shop].offers if shop in self._found else []
