"""Holds the first rows of a list against their product pages, which are a second witness to price and stock."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime

from shopbot_scrapy.crawling.fetcher import Fetcher
from shopbot_scrapy.crawling.signals import checks_started, offer_checked
from shopbot_scrapy.errors import diagnose
from shopbot_scrapy.items import Offer, Outcome
from shopbot_scrapy.search.results import STORED_NOTE, Results
from shopbot_scrapy.shops.product_pages import ANOTHER_PRODUCT, ProductPage, complete, has_own_page, open_product_page

CHECK_SECONDS = 10
"""A slow product page holds the answer up for no longer than this."""
SPARE_PAGES = 7
"""Opened for rows that move up when those above them turn out dearer or sold out."""
DISAGREEMENTS_FOR_DOUBT = 2
_OUTAGES = ("unreachable", "timeout", "blocked")
_PRICE_FIELDS = ("price", "regular_price", "price_from", "max_price", "unit_price", "unit")


class Checker:
    def __init__(self, results: Results, fetcher: Fetcher) -> None:
        self.verdicts: defaultdict[str, list[bool]] = defaultdict(list)
        """For each shop, whether each page bore out the list's price."""
        self._results, self._fetcher, self._rows = results, fetcher, results.inquiry.checks
        self._stored = {name for name, found in results.shops.items() if not found.shop.description.ask.is_live}
        self._outages: dict[str, tuple[Outcome, str]] = {}
        self._reached: set[str] = set()
        self._budget = self._rows + SPARE_PAGES
        self._pages: dict[str, ProductPage] = {}
        self._tried: dict[int, Offer] = {}

    def due(self, ranked: list[Offer]) -> list[Offer]:
        """The first rows that have not been tried, within the budget."""
        shown = [offer for offer in ranked if not offer.set_aside]
        # An unsure shop's offer is ranked below the others until it is checked, so it has to be looked for there.
        held_back = [offer for offer in shown if offer.unsure and not offer.checked and _would_lead(offer, shown[0])]
        # Nothing else in the search would show that a catalogue's shop is down.
        unheard = self._stored - {offer.shop for offer in self._tried.values()}
        best_stored = {offer.shop: offer for offer in reversed(shown) if offer.shop in unheard}
        rows = {id(offer): offer for offer in (*held_back[: self._rows], *shown[: self._rows], *best_stored.values())}
        due = [offer for key, offer in rows.items() if key not in self._tried and not offer.checked]
        return due[: max(0, self._budget)]

    async def check(self, offers: Sequence[Offer]) -> None:
        self._results.listener.send(checks_started)
        self._budget -= sum(offer.url not in self._pages for offer in offers)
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
        self._tried[id(offer)] = offer
        product = page.offer_for(offer)
        listed_price, corrections = offer.price, correct(offer, product) if product else []
        if product:
            found.shop.delivery.apply_to(offer)
            found.changes += 1
        elif page.product:
            offer.notes.append(ANOTHER_PRODUCT)
        # A stored catalogue is expected to lag.
        if offer.checked and product and product.price and listed_price and offer.shop not in self._stored:
            self._note_verdict(offer.shop, offer.price == listed_price)
        self._fetcher.count(f"checks/{'corrected' if corrections else 'confirmed' if offer.checked else 'unread'}")
        self._results.listener.send(offer_checked, offer=offer, corrections=corrections)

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
                    self._pages[offer.url] = await open_product_page(visit, offer.url)
                except Exception as error:
                    outcome, reason = diagnose(error)
                    offer.notes.append(f"its page could not be checked: {reason}")
                    if outcome in _OUTAGES and offer.shop not in self._reached:
                        self._outages[offer.shop] = outcome, reason
                    return ProductPage(None)
                self._reached.add(offer.shop)
                self._outages.pop(offer.shop, None)
        return self._pages[offer.url]


def correct(offer: Offer, product: Offer) -> list[str]:
    """Bring a listed offer into line with its own page. Returns what changed, which its notes then say as well."""
    is_sold_out = product.availability == "out_of_stock"
    has_same_currency = len({offer.currency, product.currency} - {None}) < 2
    corrections = []
    if is_sold_out != (offer.availability == "out_of_stock") and product.availability != "unknown":
        corrections.append("its page says that it is " + ("sold out" if is_sold_out else "not sold out"))
    if product.availability != "unknown":
        offer.availability = product.availability
    if product.price is None or not has_same_currency or _is_a_variant_above(offer, product):
        offer.checked = is_sold_out
    else:
        if offer.price is None or not product.confirms_price(offer.price):
            if offer.price is not None:
                corrections.append(f"its page says {product.price}, and the list said {offer.price}")
            for name in _PRICE_FIELDS:
                setattr(offer, name, getattr(product, name))
        if product.shipping is not None:
            offer.shipping = product.shipping
        complete(offer, product, apart_from=_PRICE_FIELDS)
        offer.notes = [note for note in offer.notes if not note.startswith(STORED_NOTE)]
        offer.checked, offer.seen_at = True, datetime.now(UTC).isoformat(timespec="seconds")
    offer.notes = list(dict.fromkeys([*offer.notes, *product.notes, *corrections]))
    return corrections


def _is_a_variant_above(listed: Offer, product: Offer) -> bool:
    """The page opens on one variant, which says nothing of the list's lowest price."""
    if not listed.price_from or product.price_from or listed.price is None or product.price is None:
        return False
    return listed.price < product.price <= (listed.max_price or product.price)


def _would_lead(offer: Offer, leader: Offer) -> bool:
    if offer.match != leader.match or offer.availability == "out_of_stock" or offer.total is None:
        return False
    return leader.total is None or offer.total < leader.total
