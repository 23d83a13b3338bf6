"""One shop's part in one search: its result pages or its stored catalogue, for the query and for broader ones."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import aclosing, suppress
from dataclasses import dataclass, replace
from itertools import count
from typing import cast

from msgspec.structs import replace as replace_fields

from shopbot_scrapy.crawling.concurrency import for_each
from shopbot_scrapy.crawling.fetcher import Fetcher
from shopbot_scrapy.errors import ShopError, StorageError, UnreadablePageError
from shopbot_scrapy.items import Offer, Product
from shopbot_scrapy.matching.acceptance import likest
from shopbot_scrapy.matching.queries import fallback_queries
from shopbot_scrapy.matching.relevance import judge_list
from shopbot_scrapy.matching.variants import one_of_each_product
from shopbot_scrapy.search.results import ShopResults
from shopbot_scrapy.shops.completeness import missing_note, why_incomplete
from shopbot_scrapy.shops.fit import check_empty, check_fit, is_surely_empty
from shopbot_scrapy.shops.product_pages import ANOTHER_PRODUCT, complete, has_own_page, open_product_page
from shopbot_scrapy.shops.result_pages import result_pages
from shopbot_scrapy.shops.variants import offer_on
from shopbot_scrapy.storage.statistics import load_statistics
from shopbot_scrapy.storage.store import Store
from shopbot_scrapy.text import counted
from shopbot_scrapy.ways.catalogue import Catalogue
from shopbot_scrapy.ways.sorting import is_cheapest_first
from shopbot_scrapy.ways.way import Question, Reader, ResultPage, Way

_SHARE_OF_TIME_FOR_A_REFRESH = 0.6
_LIKE_A_PAGE = 20
_PRICES_MISSING = "some prices are missing"


@dataclass
class Shopper:
    results: ShopResults
    fetcher: Fetcher
    store: Store
    deadline: float
    """By the event loop's clock."""
    may_rephrase: bool = True
    """Whether to try other queries when the person's own finds nothing exact."""
    product: Product | None = None
    """The one that is looked for, where the query is only a part of its name."""
    wants_one_product: bool = False
    """Rather than the cheapest of a kind."""
    on_page: Callable[[ResultPage], None] = lambda page: None
    """Is shown each result page, before that is trusted."""

    def __post_init__(self) -> None:
        self.visit, self.report = self.results.visit(self.fetcher), self.results.report
        self.description, self.priced = self.results.shop.description, self.results.shop.is_priced
        self._wanted = self.product or self.results.criteria.product
        self._has_answered = False
        self._positions = count(1)
        self._unpriced: list[Offer] = []
        self._listed: list[Offer] = []
        """The offers of the list that was read last, in its order."""

    async def ask(self) -> None:
        """Raises MisfitError, before any offer is added to `results`, if the description no longer fits."""
        way = self.description.ask
        try:
            with self.visit:
                await (self._search_shop() if way.is_live else self._search_catalogue(cast(Catalogue, way)))
        except (ShopError, UnreadablePageError) as error:
            if not self.results.offers or not way.is_live:
                raise
            self._falls_short(f"further results are missing: {error}")

    def _questions(self) -> Iterator[Question]:
        """The person's own, and then broader ones for as long as nothing is exact."""
        criteria = self.results.criteria
        attributes = criteria.domain.attributes
        values = {name: value for name, value in criteria.attributes.items() if not attributes[name].flag}
        yield Question(criteria.text if values and not criteria.profile else criteria.words, values)
        if criteria.requirements and self.report.partial and criteria.requirements.helpful_words != criteria.words:
            yield Question(criteria.requirements.helpful_words)
        if not self.may_rephrase or (best := self.results.best_match()) == "exact":
            return
        for words in fallback_queries(criteria, self.description.language):
            yield Question(words)
            before, best = best, self.results.best_match()
            if best not in (before, "other"):
                self.report.notes.append(f"asked for {words!r} instead")
            if best == "exact":
                return

    async def _search_shop(self) -> None:
        budget = self.fetcher.settings.getint("SHOPBOT_PRODUCT_PAGES")
        for question in self._questions():
            await self._ask(question)
            unpriced, self._unpriced = self._unpriced, []
            if unpriced:
                budget -= await self._fetch_prices(unpriced, budget)

    async def _ask(self, question: Question) -> None:
        """In the shop's own order, and by price as well if that leaves results unread."""
        last, reason = await self._read_list(self.description.ask, question, is_own_order=True)
        if self._may_be_a_fault(last, question):
            last, reason = await self._read_list(self.description.ask, question, is_own_order=True)
            if self._may_be_a_fault(last, question):
                await check_empty(self.visit, self.description.ask, last, question.words)
        if reason is None:
            return
        seen = last.seen
        if last.offers and (by_price := self.description.ask.cheapest_first()):
            with suppress(ShopError, UnreadablePageError):
                cheapest, _ = await self._read_list(by_price, question, is_own_order=False)
                seen += len(cheapest.known - last.known)
                if rising := next(filter(is_cheapest_first, (self._listed, cheapest.first.offers)), None):
                    reason += f"; its {len(rising)} cheapest are among them"
        if last.total is None or seen < last.total or seen == last.seen:
            self._falls_short(missing_note(reason, seen, last.total))

    def _may_be_a_fault(self, last: ResultPage, question: Question) -> bool:
        return not last.seen and not is_surely_empty(cast(Reader, self.description.read), last, question.words)

    async def _read_list(self, way: Way, question: Question, is_own_order: bool) -> tuple[ResultPage, str | None]:
        """The last page that came, and the reason that results are missing, if any are."""
        read, last, self._listed = cast(Reader, self.description.read), None, []
        try:
            async with aclosing(result_pages(self.visit, way, read, question, self.results.inquiry.pages)) as pages:
                async for page in pages:
                    self.on_page(page)
                    if not self._has_answered:
                        await self._check_first_answer(page.renewed or way, read, page, question)
                    self._take(last := page, is_own_order)
        except (ShopError, UnreadablePageError) as error:
            if last is None:
                raise
            # No offers, like any last page that went wrong: the shop is not asked for more.
            return replace(last, offers=[]), f"page {last.number + 1} failed: {error}"
        except asyncio.CancelledError:
            if last and last.offers and is_own_order:
                self._falls_short(missing_note("the search ended", last.seen, last.total))
            raise
        assert last
        return last, why_incomplete(way, read, question, last, self.results.inquiry.pages)

    async def _check_first_answer(self, way: Way, read: Reader, page: ResultPage, question: Question) -> None:
        shows_prices = self.priced and not self.description.prices_on_product_pages
        if shows_prices and _lacks_prices(page) and await asyncio.to_thread(self._was_repaired_in_vain):
            self.report.notes.append("its list has no prices, so they are from its product pages")
            shows_prices = False
        await check_fit(self.visit, way, read, self.description.known_queries, page, question.words, shows_prices)
        self._has_answered, self.report.search_url = True, page.address
        if page.renewed:
            self.description = replace_fields(self.description, ask=page.renewed)
            with suppress(StorageError):  # the next search then looks the key up again
                await asyncio.to_thread(self.store.shops.save, self.report.shop, self.description)

    def _was_repaired_in_vain(self) -> bool:
        """Whether its prices have had it learned again within the last day."""
        with suppress(StorageError, KeyError):
            return load_statistics(self.store.folder)[self.report.shop].was_disputed_lately
        return False

    def _take(self, page: ResultPage, is_own_order: bool) -> None:
        self._listed += page.offers
        opens_pages = self.description.prices_on_product_pages or (self.priced and _lacks_prices(page))
        for offer in page.offers:
            offer.search_url, offer.url = page.address, offer.url or page.address
            offer.position = next(self._positions) if is_own_order else None
            if offer.price is None and opens_pages:
                self._unpriced.append(offer)
            else:
                self._add(offer)

    async def _fetch_prices(self, offers: list[Offer], budget: int) -> int:
        """Open the most relevant offers' pages, within the budget. Returns how many were opened."""
        # Price, stock and condition are not known yet, so they cannot rule an offer out.
        criteria = replace(self.results.criteria, min_price=None, max_price=None, in_stock=False, condition=None)
        judge_list(criteria, offers)
        offers.sort(key=lambda offer: (offer.set_aside is not None, -(offer.relevance or 0)))
        wanted = len(offers) if criteria.keep_all else sum(offer.set_aside is None for offer in offers)
        opened = min(wanted, budget)
        if wanted > opened:
            self._falls_short(f"{counted(wanted - opened, 'offer')} past the budget of product pages have no price")
        for offer in offers[opened:]:
            self._add(offer)
        at_once = self.fetcher.settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")
        await for_each(offers[:opened], self._add_with_price, at_once)
        return opened

    async def _add_with_price(self, offer: Offer) -> None:
        try:
            page = await open_product_page(self.visit, str(offer.url)) if has_own_page(self.visit, offer) else None
        except (ShopError, UnreadablePageError) as error:
            if not any(note.startswith(_PRICES_MISSING) for note in self.report.notes):
                self._falls_short(f"{_PRICES_MISSING}: {error}")
            page = None
        if page and not page.product and self.description.prices_on_product_pages:
            self.fetcher.reject("offer", "no_product", offer.title)
            return
        if page and (product := await offer_on(page, offer, self._wanted, self.visit, self.results.criteria.admits)):
            complete(offer, product)
            offer.checked = offer.price is not None
        elif page and page.product:
            offer.notes.append(ANOTHER_PRODUCT)
        self._add(offer)

    async def _search_catalogue(self, catalogue: Catalogue) -> None:
        from shopbot_scrapy.search.catalogue import StoredCatalogue

        stored = StoredCatalogue(self.visit, catalogue, self.description.read, self.store, self.report, self.priced)
        await stored.refresh((self.deadline - asyncio.get_running_loop().time()) * _SHARE_OF_TIME_FOR_A_REFRESH)
        for question in self._questions():
            found = one_of_each_product(await stored.search(question.words), self._wanted, self.results.criteria.admits)
            for offer in likest(self._wanted, found, _LIKE_A_PAGE) if self.wants_one_product else found:
                self._add(offer)
        if stored.failure:
            raise stored.failure

    def _add(self, offer: Offer) -> None:
        offer.unsure = self.description.is_unsure
        if not self.results.add(offer):
            self.fetcher.reject("offer", "duplicate", offer.title)

    def _falls_short(self, note: str) -> None:
        self.report.partial = True
        if note not in self.report.notes:
            self.report.notes.append(note)


def _lacks_prices(page: ResultPage) -> bool:
    """Sold-out goods, which shops put last, often have none."""
    is_on_sale = any(offer.availability != "out_of_stock" for offer in page.offers)
    return is_on_sale and all(offer.price is None for offer in page.offers)
