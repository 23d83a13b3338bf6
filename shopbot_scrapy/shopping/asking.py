"""Reads a shop's answers to a question. The learner tests candidates with these same steps."""

from collections.abc import AsyncGenerator

from scrapy.http import TextResponse

from shopbot_scrapy.crawling.visit import Visit
from shopbot_scrapy.items import Offer
from shopbot_scrapy.reading.json_wrapper import JsonWrapper
from shopbot_scrapy.searching.probes import mentions
from shopbot_scrapy.searching.way import EMPTY_STATUSES, Question, Reader, ResultPage, Way, was_redirected


def result_pages(
    visit: Visit, way: Way, read: Reader, question: Question, limit: int
) -> AsyncGenerator[ResultPage, None]:
    """Each page with the offers that no earlier one had."""
    seen: set[tuple[object, ...]] = set()

    def read_new(response: TextResponse) -> list[Offer]:
        offers = [offer for offer in read_offers(read, response, question.words) if identity(offer) not in seen]
        seen.update(map(identity, offers))
        return offers

    return way.result_pages(visit, question, read_new, limit)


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


def count_mentioning(offers: list[Offer], words: str) -> int:
    return sum(mentions(f"{offer.title} {offer.text}", words) for offer in offers)


def identity(offer: Offer) -> tuple[object, ...]:
    return offer.url, offer.title, offer.price


def _sole_product(response: TextResponse) -> list[Offer]:
    from shopbot_scrapy.reading.product import is_product_page, read_product

    return [offer] if is_product_page(response) and (offer := read_product(response)) else []
