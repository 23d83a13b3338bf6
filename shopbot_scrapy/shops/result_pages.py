"""Reads a shop's answers to a question. The learner tests candidates with these same steps."""

import re
from collections.abc import AsyncGenerator
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urlsplit

from scrapy.http import HtmlResponse, TextResponse

from shopbot_scrapy.crawling.large_pages import read_unblocking
from shopbot_scrapy.crawling.responses import CUT_OFF
from shopbot_scrapy.errors import UnreadablePageError
from shopbot_scrapy.items import Offer
from shopbot_scrapy.reading.pages.fragments import breaks_off, in_place_of_list, is_fragment, markup_of
from shopbot_scrapy.reading.pages.json_data import NotJsonError, is_json, json_of, outer_values
from shopbot_scrapy.ways.paging import linked_request
from shopbot_scrapy.ways.platforms import locale_prefix
from shopbot_scrapy.ways.probes import mentions
from shopbot_scrapy.ways.way import EMPTY_STATUSES, Client, Question, Reader, ResultPage, Way, was_redirected

MAX_OFFERS_A_PAGE = 1000
"""Judging more would hold up the other shops."""
_GAPS = re.compile(rb'"(?:timed_out|_shards|partialResults)"')
_GAP_KEYS = re.compile(r"\b(?:timed_out|_shards\.failed|partialResults)$")


def result_pages(
    client: Client, way: Way, read: Reader, question: Question, limit: int
) -> AsyncGenerator[ResultPage, None]:
    def read_with_links(response: TextResponse, previous: ResultPage | None) -> ResultPage:
        page = read_page(way, read, question, response, previous)
        if page.offers:
            linked_request(response)  # it is kept, and on a large page it takes as long to find as the offers
        return page

    return way.result_pages(
        client, question, lambda page, previous: read_unblocking(page, lambda: read_with_links(page, previous)), limit
    )


def read_page(
    way: Way, read: Reader, question: Question, response: TextResponse, previous: ResultPage | None = None
) -> ResultPage:
    """One answer, given the page before it. It keeps no state, so a spider's callback can call it too."""
    if previous is None:
        return first_page(way, question, response, read_offers(read, response, question.words))
    listed, is_cut = _usable_offers(response, _later_offers(read, response, previous.first, question.words))
    new = [offer for offer in listed if identity(offer) not in previous.known]
    identities = frozenset(map(identity, listed))
    # A list that grows in place shows its earlier results again.
    seen = len(listed) if previous.known <= identities else previous.seen + len(new)
    return ResultPage(
        response=response,
        offers=new,
        address=previous.address if is_fragment(response) else way.address_for_people(question, response),
        size=len(listed),
        seen=seen,
        total=previous.total if (previous.total or 0) >= seen else None,
        known=previous.known | identities,
        is_cut=is_cut or previous.is_cut,
        number=previous.number + 1,
        previous=replace(previous, previous=None),
        start=previous.first,
    )


def first_page(way: Way, question: Question, response: TextResponse, offers: list[Offer]) -> ResultPage:
    listed, is_cut = _usable_offers(response, offers)
    total = way.total_in(response, len(listed)) if listed else None
    return ResultPage(
        response=response,
        offers=listed,
        address=way.address_for_people(question, response),
        size=len(listed),
        seen=len(listed),
        total=total if (total or 0) >= len(listed) else None,
        known=frozenset(map(identity, listed)),
        is_cut=is_cut,
    )


def read_offers(read: Reader, response: TextResponse, words: str) -> list[Offer]:
    """A result page's offers, or the one product to which the shop went straight."""
    if response.status in EMPTY_STATUSES or was_sent_home(response):
        return []
    if is_json(response):
        # A reader of HTML takes the markup that the JSON holds; a reader of JSON refuses that, and takes the rest.
        with suppress(NotJsonError):
            return read.extract(markup_of(response) or HtmlResponse(response.url), words)
        return read.extract(response, words)
    try:
        offers = read.extract(response, words)
    except NotJsonError:
        return []
    may_have_moved = response.request is None or was_redirected(response)  # a drawn page does not say
    if (may_have_moved or not offers) and not read.is_failure_page(response):
        return _sole_product(response) or offers
    return offers


def count_mentioning(offers: list[Offer], words: str) -> int:
    return sum(mentions(f"{offer.title} {offer.text}", words) for offer in offers)


def identity(offer: Offer) -> tuple[object, ...]:
    return offer.url, offer.title, offer.price


def was_sent_home(response: TextResponse) -> bool:
    """Whether a search was redirected to the home page, whose products are no results."""
    if not (response.request and was_redirected(response)):
        return False
    asked, reached = urlsplit(response.request.meta["redirect_urls"][0]), urlsplit(response.url)
    is_home = not reached.query and reached.path.rstrip("/") in ("", locale_prefix(response.url))
    return is_home and asked.path != reached.path


def whole_offers(response: TextResponse, offers: list[Offer]) -> tuple[list[Offer], bool]:
    """Where a page breaks off, the last offer may lack part of its price. The others, and whether it does."""
    if CUT_OFF in response.flags or breaks_off(response, offers[-1].title if offers else ""):
        return offers if _is_followed_by_another(response, offers) else offers[:-1], True
    return offers, False


def _usable_offers(response: TextResponse, offers: list[Offer]) -> tuple[list[Offer], bool]:
    """And whether the page had more."""
    whole, is_cut = whole_offers(response, offers)
    return whole[:MAX_OFFERS_A_PAGE], is_cut or len(whole) > MAX_OFFERS_A_PAGE or _admits_gaps(response)


def _admits_gaps(response: TextResponse) -> bool:
    """Elasticsearch and Solr answer with success, and with what they had found when they gave up."""
    if not is_json(response) or not _GAPS.search(response.body):
        return False
    values = outer_values(json_of(response))
    return any(value not in (0, False, None) and _GAP_KEYS.search(path) for path, value in values)


def _is_followed_by_another(response: TextResponse, offers: list[Offer]) -> bool:
    """Whether the last offer's record is whole, because a repeat of an earlier one starts after it."""
    _, title, rest = response.text.rpartition(f">{offers[-1].title}<") if offers else ("", "", "")
    return bool(title) and any(f">{offer.title}<" in rest for offer in offers[:MAX_OFFERS_A_PAGE])


def _later_offers(read: Reader, response: TextResponse, first: ResultPage, words: str) -> list[Offer]:
    """A fragment is read in the place of the first page's list, since the wrapper may need the page round it."""
    if response.status in EMPTY_STATUSES:
        return []
    if is_fragment(response) and not is_fragment(first.response) and (fragment := markup_of(response)):
        pages = in_place_of_list(fragment, first.response, first.offers)
        readings = (read.extract(page, words) for page in pages)
        new = (offers for offers in readings if not first.known.issuperset(map(identity, offers)))
        return next(new, None) or read.extract(fragment, words)
    with suppress(UnreadablePageError):
        return read_offers(read, response, words)
    return []


def _sole_product(response: TextResponse) -> list[Offer]:
    from shopbot_scrapy.reading.products.product import is_product_page, read_product

    if not (is_product_page(response) and (offer := read_product(response))):
        return []
    offer.checked = offer.price is not None  # this is the page that a check would open
    return [offer]
