"""Turns a way that works into the one to store: as few requests as will do, and a way to further pages."""

from collections import Counter
from contextlib import suppress

from scrapy.http import HtmlResponse

from shopbot_scrapy.crawling.visit import Visit
from shopbot_scrapy.errors import ShopError, UnreadablePageError
from shopbot_scrapy.items import Offer
from shopbot_scrapy.learning.trial import Sample
from shopbot_scrapy.reading.pagination import find_next_page
from shopbot_scrapy.searching.probes import telling_words
from shopbot_scrapy.searching.way import Question, Reader, Way
from shopbot_scrapy.shopping.asking import read_offers

_LEAST_FULL_PAGE = 8
_LEAST_REPEATED_SIZE = 3


async def simplest(visit: Visit, way: Way, read: Reader, samples: list[Sample]) -> Way:
    """The cheapest form of the way that still works for a visitor with no cookies, as a shopper is."""
    check = samples[-1]
    for variant in way.cheaper_variants([(one.words, one.response) for one in samples], visit.site.home):
        visit.forget_cookies()
        if _titles(await _offers(visit, variant, read, check)) & _titles(check.offers):
            return variant
    return way


async def with_paging(visit: Visit, way: Way, read: Reader, samples: list[Sample]) -> Way:
    """If a page is full but links to no next one, find the parameter that gives new results."""
    if not any(way.paged_variants(page_size=1)):
        return way
    samples = list(samples)
    for words in _broad_queries(samples):
        if any(map(_links_onward, samples)) or _looks_full(samples):
            break
        with suppress(ShopError, UnreadablePageError):
            response = await way.ask(visit, Question(words))
            samples.append(Sample(words, response, read_offers(read, response, words)))
    fullest = max(samples, key=lambda sample: len(sample.offers))
    if any(map(_links_onward, samples)) or not (_looks_full(samples) or len(fullest.offers) >= _LEAST_FULL_PAGE):
        return way
    for variant in way.paged_variants(len(fullest.offers)):
        second = _titles(await _offers(visit, variant, read, fullest, page=2))
        if len(second - _titles(fullest.offers)) > len(second) / 2:
            return variant
    return way


def _broad_queries(samples: list[Sample]) -> list[str]:
    """The commonest word not yet asked for, and the commonest letter."""
    titles = [offer.title for sample in samples for offer in sample.offers]
    asked = {sample.words for sample in samples}
    words = [word for word in telling_words(dict.fromkeys(titles, True)) if word not in asked]
    letters = Counter(letter for title in titles for letter in set(title.lower()) if letter.isalpha())
    return words[:1] + sorted(letters, key=lambda letter: (-letters[letter], letter))[:1]


def _links_onward(sample: Sample) -> bool:
    return (
        len(sample.offers) > 1 and isinstance(sample.response, HtmlResponse) and bool(find_next_page(sample.response))
    )


def _looks_full(samples: list[Sample]) -> bool:
    """Different queries that stop at the same count have met the page's size."""
    sizes = [len(sample.offers) for sample in samples]
    return max(sizes) >= _LEAST_REPEATED_SIZE and sizes.count(max(sizes)) > 1 + (max(sizes) < _LEAST_FULL_PAGE)


async def _offers(visit: Visit, way: Way, read: Reader, sample: Sample, page: int = 1) -> list[Offer]:
    """What the way finds for the sample's words. Most variants change nothing, and their pages need no reading."""
    try:
        response = await way.ask(visit, Question(sample.words), page)
        return sample.offers if response.body == sample.response.body else read_offers(read, response, sample.words)
    except (ShopError, UnreadablePageError):
        return []


def _titles(offers: list[Offer]) -> set[str]:
    return {offer.title for offer in offers}
