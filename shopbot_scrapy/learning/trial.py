"""Tries one way to ask with test queries, and estimates how well shopping would go (sections 3.3.2 to 3.3.4)."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from statistics import fmean

from scrapy.http import TextResponse

from shopbot_scrapy.crawling.visit import Visit
from shopbot_scrapy.domains.description import Domain
from shopbot_scrapy.errors import InductionError, ShopError
from shopbot_scrapy.induction.learner import induce
from shopbot_scrapy.items import Offer
from shopbot_scrapy.learning.executor import run_off_loop
from shopbot_scrapy.reading.pages.walls import refuse_wall
from shopbot_scrapy.reading.products.product import is_product_page
from shopbot_scrapy.shops.product_pages import complete, has_own_page, open_product_page
from shopbot_scrapy.shops.result_pages import count_mentioning, read_offers
from shopbot_scrapy.ways.probes import NONSENSE, count_hits, shown_titles, telling_words
from shopbot_scrapy.ways.way import EMPTY_STATUSES, Question, Reader, Way, was_redirected

GOOD_SCORE = 0.75
WANTED_SAMPLES = 4
MAX_PROBES = 10
PATIENCE = 6
"""Test queries that may all find nothing before a way is given up."""
_PRODUCT_PAGES_TO_TRY = 3
_WORTH_OF_PRICES_BEHIND_LINKS = 0.25

Pages = list[tuple[str, TextResponse]]
"""Each with the words that were asked."""


@dataclass(frozen=True, slots=True)
class Sample:
    words: str
    response: TextResponse
    offers: list[Offer]


@dataclass(frozen=True)
class Trial:
    way: Way
    read: Reader | None
    score: float
    samples: list[Sample]
    prices_on_product_pages: bool = False
    induced_from: tuple[Pages, Pages] | None = None
    """The result pages and the failure pages, where the reader was induced from them."""

    @property
    def offers(self) -> list[Offer]:
        return [offer for sample in self.samples for offer in sample.offers]

    def reread(self, read: Reader) -> "Trial":
        samples = [replace(one, offers=read_offers(read, one.response, one.words)) for one in self.samples]
        return replace(self, read=read, samples=[sample for sample in samples if sample.offers] or samples)


async def try_way(
    visit: Visit, domain: Domain, way: Way, read: Reader | None, probes: Sequence[str], patience: int = PATIENCE
) -> Trial:
    """With no `read`, a wrapper is induced. Raises InductionError or ShopError with the reason that it fails."""
    failures = [(NONSENSE[0], await _nonsense_page(visit, way, NONSENSE[0]))]
    pages = await _successful_pages(visit, way, read, probes, failures[0][1], patience)
    induced_from = None
    if read is None:
        failures.append((NONSENSE[1], await _nonsense_page(visit, way, NONSENSE[1])))
        lists = [(words, page) for words, page in pages if not _is_sole_hit(page)] or pages
        read = await run_off_loop(induce, lists, empty=failures, domain=domain)
        induced_from = lists, failures
    samples = [Sample(words, page, read_offers(read, page, words)) for words, page in pages]
    offers = [offer for sample in samples for offer in sample.offers]
    relevance = fmean(_answers(sample.offers, sample.words) for sample in samples)
    if relevance < 0.5:
        raise InductionError("the records on its result pages do not mention what was asked")
    priced = fmean(offer.price is not None for offer in offers) if domain.priced else 1.0
    behind_links = priced < 0.5 and await _has_prices_behind_links(visit, samples)
    if not priced and not behind_links:
        raise InductionError("neither its results nor the pages that they link to show prices")
    pads = any(read_offers(read, page, nonsense) for nonsense, page in failures)
    score = (
        relevance
        * (0.6 + 0.4 * (_WORTH_OF_PRICES_BEHIND_LINKS if behind_links else priced))
        * (0.9 + 0.1 * fmean(offer.url is not None for offer in offers))
        * (0.8 + 0.2 * read.confidence)
        * (0.7 if pads else 1.0)
    )
    return Trial(
        way, read, round(score, 3), [sample for sample in samples if sample.offers], behind_links, induced_from
    )


async def _nonsense_page(visit: Visit, way: Way, nonsense: str) -> TextResponse:
    page = await way.ask(visit, Question(nonsense))
    if nonsense not in page.text and page.status not in EMPTY_STATUSES:
        refuse_wall(page)
    return page


async def _successful_pages(
    visit: Visit, way: Way, read: Reader | None, probes: Sequence[str], failure: TextResponse, patience: int
) -> Pages:
    """Pages that differ from the failure page by mentioning the query. The first one suggests further queries."""
    waiting = list(probes)
    asked: list[str] = []
    pages: Pages = []
    page, lists = failure, 0
    while waiting and len(asked) < (MAX_PROBES if pages else patience):
        asked.append(words := waiting.pop(0))
        page = await way.ask(visit, Question(words))
        if page.status in EMPTY_STATUSES or not _is_success(page, words, read, failure):
            continue
        if not pages:
            titles = {offer.title: True for offer in read_offers(read, page, words)} if read else shown_titles(page)
            waiting[1:1] = [word for word in telling_words(titles) if word not in asked + waiting[:1]][:2]
            waiting = list(dict.fromkeys(waiting))
        pages.append((words, page))
        lists += not _is_sole_hit(page)
        if lists == WANTED_SAMPLES:
            break
    if not pages:
        if page.status in EMPTY_STATUSES:
            raise InductionError(f"it answers HTTP {page.status}")
        refuse_wall(page)
        raise InductionError(f"no test query found anything ({', '.join(asked)})")
    return pages


def _is_success(page: TextResponse, words: str, read: Reader | None, failure: TextResponse) -> bool:
    if read:
        return _answers(read_offers(read, page, words), words)
    return count_hits(page, words, failure, NONSENSE[0]) > 0


def _is_sole_hit(page: TextResponse) -> bool:
    return was_redirected(page) and is_product_page(page)


def _answers(offers: list[Offer], words: str) -> bool:
    return count_mentioning(offers, words) > 0


async def _has_prices_behind_links(visit: Visit, samples: list[Sample]) -> bool:
    """Completes the offers that it tries, so that the person is shown prices."""
    offers = [sample.offers[place] for place in range(2) for sample in samples if place < len(sample.offers)]
    unpriced = [offer for offer in offers if offer.price is None and has_own_page(visit, offer)]
    for offer in unpriced[:_PRODUCT_PAGES_TO_TRY]:
        with suppress(ShopError):
            if product := (await open_product_page(visit, str(offer.url))).offer_for(offer):
                complete(offer, product)
    return any(offer.price is not None for offer in unpriced)
