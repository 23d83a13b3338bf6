"""One shop's part in one search (Figure 7 of the ShopBot paper)."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import aclosing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

from shopbot_scrapy.crawling.spider import for_each
from shopbot_scrapy.crawling.visit import Visit
from shopbot_scrapy.errors import ShopError, UnreadablePageError
from shopbot_scrapy.items import Offer, ShopReport
from shopbot_scrapy.matching.criteria import SearchCriteria
from shopbot_scrapy.matching.queries import fallback_queries
from shopbot_scrapy.matching.relevance import judge
from shopbot_scrapy.searching.catalogue import Catalogue
from shopbot_scrapy.searching.way import Question, Way
from shopbot_scrapy.shopping.asking import result_pages
from shopbot_scrapy.shopping.fit import check_fit
from shopbot_scrapy.storage.catalogue import search_catalogue
from shopbot_scrapy.storage.descriptions import VendorDescription
from shopbot_scrapy.text import counted

_SHARE_OF_TIME_FOR_A_REFRESH = 0.6


@dataclass
class Shopper:
    visit: Visit
    description: VendorDescription
    criteria: SearchCriteria
    report: ShopReport
    deliver: Callable[[Offer], Awaitable[None]]
    """Judges the offer on its way, and fills in its `set_aside`."""
    folder: Path
    pages: int
    deadline: float
    """By the event loop's clock."""
    priced: bool
    """Whether the shop's trade has prices."""
    found_a_fit: bool = False
    has_answered: bool = False

    async def shop(self) -> None:
        """Raises MisfitError, before any offer is delivered, if the description no longer fits."""
        way = self.description.ask
        try:
            await (self._search_shop(way) if way.is_live else self._search_catalogue(cast(Catalogue, way)))
        except (ShopError, UnreadablePageError) as error:
            if not self.report.offers + self.report.set_aside:
                raise
            self._falls_short(f"further results are missing: {error}")

    def _questions(self) -> Iterator[Question]:
        """The person's own, and then broader ones for as long as nothing has fitted."""
        criteria = self.criteria
        values = {
            name: value for name, value in criteria.attributes.items() if not criteria.domain.attributes[name].flag
        }
        yield Question(criteria.text if values and not criteria.profile else criteria.words, values)
        if not self.found_a_fit:
            for words in fallback_queries(criteria, self.description.language):
                yield Question(words)
                if self.found_a_fit:
                    self.report.notes.append(f"asked for {words!r} instead")
                    return

    async def _search_shop(self, way: Way) -> None:
        description = self.description
        assert description.read
        shows_prices = self.priced and not description.prices_on_product_pages
        budget = self.visit.crawler.settings.getint("SHOPBOT_PRODUCT_PAGES")
        for question in self._questions():
            unpriced = []
            async with aclosing(result_pages(self.visit, way, description.read, question, self.pages)) as pages:
                async for page in pages:
                    if not self.has_answered:
                        known = description.known_queries
                        await check_fit(self.visit, way, description.read, known, page, question.words, shows_prices)
                        self.has_answered, self.report.search_url = True, page.address
                    for offer in page.offers:
                        offer.search_url, offer.url = page.address, offer.url or page.address
                        if offer.price is None and description.prices_on_product_pages:
                            unpriced.append(offer)
                        else:
                            await self._hand_over(offer)
            if unpriced:
                budget -= await self._fetch_prices(unpriced, budget)

    async def _fetch_prices(self, offers: list[Offer], budget: int) -> int:
        """Open the most relevant offers' pages, within the budget. Returns how many were opened."""
        from shopbot_scrapy.shopping.product_pages import completed

        async def complete(offer: Offer) -> None:
            try:
                product = await completed(self.visit, offer)
            except (ShopError, UnreadablePageError) as error:
                product = offer
                self._falls_short(f"some prices are missing: {error}")
            if product:
                await self._hand_over(product)

        # Price, stock and condition are not known yet, so they cannot rule an offer out.
        criteria = replace(self.criteria, min_price=None, max_price=None, in_stock=False, condition=None)
        verdicts = {id(offer): judge(criteria, offer) for offer in offers}
        offers.sort(key=lambda offer: (verdicts[id(offer)].set_aside is not None, -verdicts[id(offer)].score))
        wanted = len(offers) if criteria.keep_all else sum(verdict.set_aside is None for verdict in verdicts.values())
        opened = min(wanted, budget)
        if wanted > opened:
            self._falls_short(f"{counted(wanted - opened, 'offer')} past the budget of product pages have no price")
        for offer in offers[opened:]:
            await self._hand_over(offer)
        await for_each(offers[:opened], complete, self.visit.crawler.settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN"))
        return opened

    async def _search_catalogue(self, catalogue: Catalogue) -> None:
        from shopbot_scrapy.shopping.catalogue import current_snapshot, describe_snapshot

        seconds = (self.deadline - asyncio.get_running_loop().time()) * _SHARE_OF_TIME_FOR_A_REFRESH
        shop, read = self.report.shop, self.description.read
        snapshot = await current_snapshot(self.visit, catalogue, read, self.folder, shop, self.priced, seconds)
        self.report.notes.append(describe_snapshot(snapshot))
        self.report.partial = snapshot.is_partial
        for question in self._questions():
            for offer in await asyncio.to_thread(search_catalogue, self.folder, shop, question.words):
                await self._hand_over(offer)

    async def _hand_over(self, offer: Offer) -> None:
        offer.shop = self.report.shop
        await self.deliver(offer)
        self.found_a_fit |= offer.relevance is not None and offer.set_aside is None

    def _falls_short(self, note: str) -> None:
        if not self.report.partial:
            self.report.partial = True
            self.report.notes.append(note)
