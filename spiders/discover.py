"""`scrapy crawl discover -a home=URL`: the ways to search a shop, best first, without trying them."""

from collections.abc import Mapping

from shopbot_scrapy.crawling.spider import BaseSpider
from shopbot_scrapy.crawling.visit import Visit
from shopbot_scrapy.errors import ShopbotError, WrongCallError, diagnose
from shopbot_scrapy.items import SearchCandidate
from shopbot_scrapy.learning.discovery import Candidate, Discovery
from shopbot_scrapy.text import counted
from shopbot_scrapy.ways.site import Site


class DiscoverSpider(BaseSpider):
    name = "discover"
    parameters = ("home", "domain")

    def prepare(self, arguments: Mapping[str, str]) -> None:
        if not arguments.get("home"):
            raise WrongCallError("name the shop with -a home=URL")
        self.site = Site.at(arguments["home"])
        self.domain = self.store.shops.domain(arguments.get("domain") or "general")

    async def run(self) -> None:
        with Visit(self.fetcher, self.site) as visit:
            discovery = Discovery(visit, self.domain)
            try:
                await discovery.discover()
                await discovery.read_opensearch()
            except ShopbotError as error:
                self.listener.warn("{}: {}: {}".format(self.site.name, *diagnose(error)))
                return
        for candidate in discovery.candidates:
            self.listener.warn(f"{candidate.score:.2f} {candidate.way.describe()}")
            self.emit(_item(candidate))
        self.succeeded = bool(discovery.candidates)
        self.listener.warn(
            f"{counted(len(discovery.candidates), 'candidate')} on {counted(len(discovery.pages), 'page')}"
        )


def _item(candidate: Candidate) -> SearchCandidate:
    method, action, field, _ = candidate.way.endpoint
    return SearchCandidate(
        page=candidate.page, kind=candidate.kind, method=method, action=action, query_field=field, score=candidate.score
    )
