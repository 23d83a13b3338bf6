"""A search that starts from a product's address: reads that product, finds it at the shops, and says what is saved."""

import asyncio
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from msgspec import Struct

from shopbot_scrapy.comparison.decisions import Decisions
from shopbot_scrapy.comparison.lookup import ShopLookup
from shopbot_scrapy.comparison.search import AskAll, Search
from shopbot_scrapy.crawling.spider import BaseSpider, for_each
from shopbot_scrapy.errors import ShopbotError, StorageError
from shopbot_scrapy.items import Offer, ShopReport
from shopbot_scrapy.matching.acceptance import title_of
from shopbot_scrapy.matching.criteria import SearchCriteria
from shopbot_scrapy.matching.ranking import rank
from shopbot_scrapy.matching.rates import Rates
from shopbot_scrapy.matching.relevance import judge_list
from shopbot_scrapy.matching.totals import shipping_due, total_in
from shopbot_scrapy.reading.product_list import Product, normal_gtin
from shopbot_scrapy.searching.site import web_address
from shopbot_scrapy.shopping.addresses import open_address
from shopbot_scrapy.shopping.directory import ShopDirectory
from shopbot_scrapy.shopping.results import Results, ShopResults
from shopbot_scrapy.shopping.selection import ShopSelection
from shopbot_scrapy.storage.deliveries import Delivery
from shopbot_scrapy.storage.lists import load_decisions
from shopbot_scrapy.text import money


class Saving(Struct, frozen=True):
    offer: Offer
    """As the pasted page has it."""
    amount: Decimal | None
    """In that page's currency, with the delivery that is known; 0 if no shop is cheaper, None if none compares."""
    shop: str | None
    remark: str


class _Total(NamedTuple):
    total: Decimal
    shop: str
    lacks_delivery: bool


class _MatchedResults(Results):
    """Offers that were matched by identifiers or titles, which a judgement of the query's words must not overturn."""

    def __init__(self, criteria: SearchCriteria, rates: Rates, deliveries: Mapping[str, Delivery]) -> None:
        super().__init__(criteria, rates, deliveries)
        self.doubts: dict[int, str | None] = {}
        """For each offer, by its id, why it may not be the product."""

    def ranked(self) -> list[Offer]:
        offers = [offer for shop in self.shops.values() for offer in shop.offers if id(offer) in self.doubts]
        for offer in offers:
            self._deliveries.get(offer.shop, Delivery()).apply_to(offer)
        judge_list(replace(self._criteria, text=""), offers, self._rates)  # for the filters
        shows_near = self._criteria.match == "near" or all(self.doubts.values())
        for offer in offers:
            if doubt := self.doubts[id(offer)]:
                offer.match, offer.match_reason = "near", doubt
                offer.set_aside = offer.set_aside or (None if shows_near else doubt)
        return rank(offers, self._criteria, self._rates)


class AddressSearch(Search):
    def __init__(
        self, spider: BaseSpider, arguments: Mapping[str, str], selection: ShopSelection | None = None
    ) -> None:
        super().__init__(spider, {"pages": "1", **arguments, "q": "that page"}, selection)
        self._url = web_address(arguments["q"])
        self._pasted: Offer | None = None

    @property
    def saving(self) -> Saving | None:
        """None until the page has been read."""
        return _saving(self._pasted, self.results.ranked(), self.rates) if self._pasted else None

    async def run(self, ask_all: AskAll | None = None) -> None:
        try:
            pasted = self._pasted = await self._read_page()
        except ShopbotError as error:
            self._spider.warn(f"cannot read {self._url}: {error}")
            self.reports.clear()
            return
        product = Product(
            name=pasted.title,
            brand=pasted.brand,
            gtin=normal_gtin(pasted.gtin or ""),
            mpn=pasted.mpn,
            price=pasted.price,
            currency=pasted.currency,
        )
        self.criteria = replace(
            self.criteria, text=title_of(product), currency=self.criteria.currency or pasted.currency
        )
        results = self.results = _MatchedResults(self.criteria, self.rates, self.selection.deliveries)
        decisions = Decisions([])
        with suppress(StorageError):  # the search reports a database that cannot be used
            decisions = Decisions(load_decisions(self._learned.folder))
        self.selection.deliveries.get(pasted.shop, Delivery()).apply_to(pasted)

        async def ask_shops(waiting: list[ShopReport]) -> None:
            at_once = self._spider.settings.getint("CONCURRENT_REQUESTS")
            await for_each(waiting, lambda report: self._look_up(report, product, decisions, results), at_once)

        await super().run(ask_shops)

    async def _read_page(self) -> Offer:
        _, page = await open_address(self._spider, ShopDirectory(self._learned), self._url)
        if page is None:
            raise ShopbotError("the shop has no such page")
        if page.product is None:
            raise ShopbotError("it is not the page of one product")
        return page.product

    async def _look_up(
        self, report: ShopReport, product: Product, decisions: Decisions, results: _MatchedResults
    ) -> None:
        self._spider.progress(report.shop, "asking")
        lookup, started = ShopLookup(self._spider, self, report.shop, decisions), time.monotonic()
        found = results.shops[report.shop] = ShopResults(report.shop, self.criteria, self.rates)
        try:
            async with asyncio.timeout_at(self.deadline):
                cell = await lookup.find(product)
        except TimeoutError:
            self.finish(report, "timeout", f"the deadline of {self.seconds:g} s passed")
        except Exception as error:
            self.finish(report, *self._spider.diagnose(error))
        else:
            for offer in (*cell.offers, *cell.candidates):
                results.doubts[id(offer)] = offer.match_reason
                found.add(offer)
            report.seconds = round(time.monotonic() - started, 3)
            report.partial = cell.status == "unsure" and not cell.candidates
            self.finish(
                report,
                "ok" if found.offers else "no_results",
                f"unsure: {cell.reason}" if cell.status == "unsure" else cell.reason,
            )


def _saving(pasted: Offer, ranked: list[Offer], rates: Rates) -> Saving:
    currency, is_sold_out = pasted.currency, pasted.availability == "out_of_stock"
    own = total_in(currency, pasted, rates)
    price = f"at {money(own, currency)}{' with delivery' * (own != pasted.price)}" if own else "with no price"
    start = f"Your page has {pasted.title} {price}{', sold out' * is_sold_out}."
    sure, near = (_cheapest(ranked, match, currency, rates) for match in ("exact", "near"))
    amount, shop = None, None
    if sure is None:
        remark = "No shop surely has it at a price that can be compared."
    elif own is None or is_sold_out:
        shop, remark = sure.shop, f"It is {money(sure.total, currency)} at {sure.shop}."
    elif sure.total >= own:
        amount, remark = Decimal(0), "No shop has it for less."
    else:
        amount, shop = own - sure.total, sure.shop
        unknown = ", less its delivery, which is unknown" * (sure.lacks_delivery and shipping_due(pasted) is not None)
        remark = f"You save {money(amount, currency)} ({amount / own:.0%}) at {shop}{unknown}."
    if near and sure and near.total < min(sure.total, own or sure.total):
        remark += f" An offer at {near.shop}, for {money(near.total, currency)}, may be the same product."
    return Saving(pasted, amount, shop, f"{start} {remark}")


def _cheapest(ranked: list[Offer], match: str, currency: str | None, rates: Rates) -> _Total | None:
    """Of those that can be bought, and that no filter has set aside."""
    totals = (
        _Total(total, offer.shop, shipping_due(offer) is None)
        for offer in ranked
        if offer.match == match and offer.set_aside in (None, offer.match_reason)
        if not offer.suspect and offer.availability != "out_of_stock"
        if (total := total_in(currency, offer, rates)) is not None
    )
    return min(totals, default=None)
