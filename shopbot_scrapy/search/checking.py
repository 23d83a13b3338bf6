"""Holds the first rows of a list against their product pages, which are a second witness to price and stock."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from shopbot_scrapy.crawling.fetcher import Fetcher
from shopbot_scrapy.crawling.signals import checks_started, offer_checked
from shopbot_scrapy.errors import diagnose
from shopbot_scrapy.items import Offer, Outcome, Product
from shopbot_scrapy.matching.evidence import Listing
from shopbot_scrapy.matching.plausibility import DEAD_LINK
from shopbot_scrapy.matching.query import Query
from shopbot_scrapy.matching.variants import may_hide_the_variant, open_options
from shopbot_scrapy.search.correcting import correct
from shopbot_scrapy.search.results import Results
from shopbot_scrapy.shops.product_pages import ProductPage, has_own_page, open_product_page
from shopbot_scrapy.shops.variants import offer_on

CHECK_SECONDS = 10
"""A slow product page holds the answer up for no longer than this."""
SPARE_PAGES = 7
"""Opened for rows that move up when those above them turn out dearer or sold out."""
MOST_VARIANT_PAGES, VARIANT_PAGES_AT_A_SHOP = 20, 3
PAGES_AT_ONCE = 4
"""Of offers that leave a requirement open. Each round may show that the dearer ones need no look."""
DISAGREEMENTS_FOR_DOUBT = 2
DEAD_LINKS_FOR_DOUBT = 3
BROKEN_LINKS = "its page could not be checked: none of this shop's links works"
_OUTAGES = ("unreachable", "timeout", "blocked")


class Checker:
    def __init__(self, results: Results, fetcher: Fetcher) -> None:
        self.verdicts: defaultdict[str, list[bool]] = defaultdict(list)
        """For each shop, whether each page bore out the list's price."""
        self._results, self._fetcher, self._rows = results, fetcher, results.inquiry.checks
        self._stored = {name for name, found in results.shops.items() if not found.shop.description.ask.is_live}
        self._outages: dict[str, tuple[Outcome, str]] = {}
        self._reached: set[str] = set()
        self._budget = self._rows + results.inquiry.side_by_side + SPARE_PAGES
        self._for_specs = fetcher.settings.getint("SHOPBOT_PRODUCT_PAGES")
        self._pages: dict[str, ProductPage] = {}
        self._tried: dict[int, Offer] = {}
        self._opened_for_variants: Counter[str] = Counter()
        self._links: defaultdict[str, list[bool]] = defaultdict(list)

    def due(self, ranked: list[Offer]) -> list[Offer]:
        """The first rows that have not been tried. They are taken off the budget."""
        shown = [offer for offer in ranked if not offer.set_aside]
        # An unsure shop's offer is ranked below the others until it is checked, so it has to be looked for there.
        held_back = [offer for offer in shown if offer.unsure and not offer.checked and _would_lead(offer, shown[0])]
        # Nothing else in the search would show that a catalogue's shop is down.
        unheard = self._stored - {offer.shop for offer in self._tried.values()}
        best_stored = {offer.shop: offer for offer in reversed(shown) if offer.shop in unheard}
        compared = best_of_each_product(shown)[: self._results.inquiry.side_by_side]
        rows = {
            id(offer): offer
            for offer in (*held_back[: self._rows], *shown[: self._rows], *compared, *best_stored.values())
        }
        due = [offer for key, offer in rows.items() if key not in self._tried and not offer.checked]
        due = due[: max(0, self._budget)]
        self._budget -= sum(offer.url not in self._pages for offer in due)
        further = {id(offer): offer for offer in (*self._hiding_variants(ranked, shown), *self._silent(shown))}
        return due + [offer for key, offer in further.items() if key not in rows]

    def _silent(self, shown: list[Offer]) -> list[Offer]:
        """Those that do not say whether they meet a requirement, and would be among the first rows if they did."""
        exact = [offer.total for offer in shown if offer.match == "exact" and offer.total and _is_on_sale(offer)]
        is_by_price = not self._results.inquiry.criteria.requirements.wish and len(exact) >= self._rows > 0
        untried = (one for one in shown if one.unknown and _is_on_sale(one) and id(one) not in self._tried)
        silent = [
            one for one in untried if not (one.checked or (is_by_price and (one.total or 0) > exact[self._rows - 1]))
        ]
        due = sorted(silent, key=lambda offer: (offer.total is None, offer.total or 0))[
            : min(PAGES_AT_ONCE, self._for_specs)
        ]
        self._for_specs -= len(due)
        return due

    def _hiding_variants(self, ranked: list[Offer], shown: list[Offer]) -> Iterator[Offer]:
        """Listings further down that may have what is asked for among their variants."""
        leader = next((offer for offer in shown if offer.match == "exact"), None)
        for offer in ranked:
            if self._opened_for_variants.total() >= MOST_VARIANT_PAGES or self._results.inquiry.pasted:
                return
            is_due = id(offer) not in self._tried and self._opened_for_variants[offer.shop] < VARIANT_PAGES_AT_A_SHOP
            may_lead = offer.price_from or not (leader and leader.total and offer.total) or offer.total <= leader.total
            if is_due and may_lead and _leaves_open(self._results.shops[offer.shop].criteria.query, offer):
                self._opened_for_variants[offer.shop] += 1
                yield offer

    async def check(self, offers: Sequence[Offer]) -> None:
        self._results.listener.send(checks_started)
        await asyncio.gather(*map(self._check, offers))

    def report_outages(self) -> None:
        """Of the shops whose offers come from a catalogue, and none of whose pages could be had."""
        for shop in self._stored & self._outages.keys():
            if (report := self._results.reports[shop]).answered:
                (report.outcome, report.reason), report.partial = self._outages[shop], True
                warning = f"{shop}: {report.outcome}: {report.reason}; its offers are from a stored catalogue"
                self._results.listener.warn(warning)

    async def _check(self, offer: Offer) -> None:
        page, found = await self._page_of(offer), self._results.shops[offer.shop]
        listed_price, pasted = offer.price, self._results.inquiry.pasted
        with found.visit(self._fetcher) as visit:
            wanted = Product.of(pasted) if pasted else found.criteria.product
            product = await offer_on(page, offer, wanted, visit, found.criteria.admits)
        self._tried[id(offer)] = offer
        corrections = correct(offer, product, page, found.shop.description)
        if product:
            found.shop.delivery.apply_to(offer)
        self._note_links(offer.shop, page)
        found.changes += 1
        # A stored catalogue is expected to lag.
        is_witness = product and product.price and not product.variant and offer.shop not in self._stored
        if offer.checked and is_witness and listed_price:
            self._note_verdict(offer.shop, offer.price == listed_price)
        self._fetcher.count(f"checks/{'corrected' if corrections else 'confirmed' if offer.checked else 'unread'}")
        self._results.listener.send(offer_checked, offer=offer, corrections=corrections)

    def _note_links(self, shop: str, page: ProductPage) -> None:
        """Where no link works, it is the links that are misread, and the offers are no worse than the unchecked."""
        self._links[shop].append(page.is_gone)
        if len(self._links[shop]) >= DEAD_LINKS_FOR_DOUBT and all(self._links[shop]):
            for offer in self._results.shops[shop].offers:
                offer.notes = [BROKEN_LINKS if note == DEAD_LINK else note for note in offer.notes]

    def _note_verdict(self, shop: str, agrees: bool) -> None:
        self.verdicts[shop].append(agrees)
        if self.verdicts[shop].count(False) == DISAGREEMENTS_FOR_DOUBT:
            for offer in self._results.shops[shop].offers:
                offer.unsure = True

    async def _page_of(self, offer: Offer) -> ProductPage:
        with self._results.shops[offer.shop].visit(self._fetcher) as visit:
            if not offer.url or not has_own_page(visit, offer):
                return ProductPage(None)
            if offer.url not in self._pages:
                try:
                    self._pages[offer.url] = await open_product_page(visit, offer.url, may_be_gone=True)
                except Exception as error:
                    outcome, reason = diagnose(error)
                    offer.notes.append(f"its page could not be checked: {reason}")
                    if outcome in _OUTAGES and offer.shop not in self._reached:
                        self._outages[offer.shop] = outcome, reason
                    return ProductPage(None)
                self._reached.add(offer.shop)
                self._outages.pop(offer.shop, None)
        return self._pages[offer.url]


def best_of_each_product(ranked: Sequence[Offer]) -> list[Offer]:
    firsts: dict[int, Offer] = {}
    for offer in ranked:
        firsts.setdefault(offer.product or id(offer), offer)
    return [offer for offer in firsts.values() if not offer.set_aside]


def _is_on_sale(offer: Offer) -> bool:
    return offer.availability != "out_of_stock"


def _would_lead(offer: Offer, leader: Offer) -> bool:
    if offer.match != leader.match or offer.availability == "out_of_stock" or offer.total is None:
        return False
    return leader.total is None or offer.total < leader.total


def _leaves_open(query: Query, offer: Offer) -> bool:
    is_in_doubt = offer.match != "exact" or (query.is_long and open_options(query, Listing(offer)))
    return bool(is_in_doubt) and may_hide_the_variant(query, offer)
