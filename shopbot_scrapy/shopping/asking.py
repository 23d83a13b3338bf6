"""Puts a question to a shop and reads the result pages. The learner tests candidates with these same steps."""

from collections.abc import AsyncGenerator
from dataclasses import dataclass

from scrapy.http import HtmlResponse, TextResponse

from shopbot_scrapy.crawling.visit import NOT_FOUND, Visit
from shopbot_scrapy.items import Offer
from shopbot_scrapy.reading.json_wrapper import JsonWrapper
from shopbot_scrapy.reading.pagination import find_next_page
from shopbot_scrapy.searching.links import is_safe_link
from shopbot_scrapy.searching.probes import mentions
from shopbot_scrapy.searching.way import Question
from shopbot_scrapy.searching.ways import BrowserSearch, LiveWay, PlainWay
from shopbot_scrapy.storage.descriptions import Reader

# Shops give these for a search that found nothing, a page past the last, and a search that has moved.
EMPTY_STATUSES = (*NOT_FOUND, 400, 405, 422)


@dataclass(frozen=True, slots=True)
class ResultPage:
    response: TextResponse
    offers: list[Offer]
    address: str
    """Where a person can see it."""


async def ask(visit: Visit, way: LiveWay, question: Question, page: int = 1) -> TextResponse:
    if isinstance(way, BrowserSearch):
        return (await _drawn_pages(visit, way, question))[0]
    session = await visit.fetch(way.session_page) if way.session_page else None
    return await visit.fetch(way.request(question, page, session), accept=EMPTY_STATUSES)


async def result_pages(
    visit: Visit, way: LiveWay, read: Reader, question: Question, limit: int
) -> AsyncGenerator[ResultPage, None]:
    """The first page whatever it holds, and then further ones for as long as they bring new offers."""
    seen: set[tuple[object, ...]] = set()

    def unseen(response: TextResponse) -> list[Offer]:
        offers = [offer for offer in read_offers(read, response, question.words) if identity(offer) not in seen]
        seen.update(map(identity, offers))
        return offers

    if isinstance(way, BrowserSearch):
        for response in await _drawn_pages(visit, way, question, limit, read):
            yield ResultPage(response, unseen(response), response.url)
        return
    response = await ask(visit, way, question)
    for number in range(1, limit + 1):
        page = ResultPage(response, unseen(response), way.address_for_people(question, response))
        yield page
        if number == limit or not (following := await _following(visit, way, question, page, number + 1)):
            return
        response = following


def read_offers(read: Reader, response: TextResponse, words: str) -> list[Offer]:
    """A result page's offers, or the one product to which the shop went straight."""
    if response.status in EMPTY_STATUSES:
        return []
    if isinstance(read, JsonWrapper):
        return read.extract(response, words) if response.text.lstrip().startswith(("{", "[")) else []
    offers = read.extract(response, words)
    may_have_moved = response.request is None or was_redirected(response)  # a drawn page does not say
    if (may_have_moved or not offers) and not read.is_failure_page(response):
        return _sole_product(response) or offers
    return offers


def was_redirected(response: TextResponse) -> bool:
    return response.request is not None and "redirect_urls" in response.request.meta


def count_mentioning(offers: list[Offer], words: str) -> int:
    return sum(mentions(f"{offer.title} {offer.text}", words) for offer in offers)


def identity(offer: Offer) -> tuple[object, ...]:
    return offer.url, offer.title, offer.price


def _sole_product(response: TextResponse) -> list[Offer]:
    from shopbot_scrapy.reading.product import is_product_page, read_product

    return [offer] if is_product_page(response) and (offer := read_product(response)) else []


async def _following(
    visit: Visit, way: PlainWay, question: Question, page: ResultPage, number: int
) -> TextResponse | None:
    if not page.offers:
        return None
    if way.paging:
        return await ask(visit, way, question, number) if len(page.offers) >= way.paging.page_size else None
    link = find_next_page(page.response) if isinstance(page.response, HtmlResponse) else None
    is_product = len(page.offers) == 1 and page.offers[0].url == page.response.url
    if link is None or is_product or not is_safe_link(link):
        return None
    return await visit.fetch(link, accept=EMPTY_STATUSES)


async def _drawn_pages(
    visit: Visit, way: BrowserSearch, question: Question, limit: int = 1, read: Reader | None = None
) -> list[TextResponse]:
    """All at once, since the tab's time limit must not run while the caller works."""
    from shopbot_scrapy.crawling.browser import open_tab

    async with open_tab(visit, way.address.address(question.words) if way.address else way.page) as tab:
        pages = [await tab.look() if way.address else (await tab.search(question.words)).page]
        before: list[tuple[object, ...]] = []
        while read and len(pages) < limit:
            shown = [identity(offer) for offer in read.extract(pages[-1], question.words)]
            if not shown or shown == before:
                break
            before = shown
            pages.append(await tab.show_more(pages[-1]))
        return pages
