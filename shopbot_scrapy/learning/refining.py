"""Turns a way that works into the one to store: its fewest requests, its total, further pages and order by price."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace as replace_fields
from itertools import islice
from typing import cast
from urllib.parse import urlsplit

from msgspec.structs import replace

from shopbot_scrapy.learning.context import LearningContext
from shopbot_scrapy.learning.further_pages import find_paging
from shopbot_scrapy.learning.probing import Probing
from shopbot_scrapy.learning.trial import Sample, Trial
from shopbot_scrapy.shops.result_pages import count_mentioning
from shopbot_scrapy.ways.capture import SearchCapture
from shopbot_scrapy.ways.counts import find_total
from shopbot_scrapy.ways.probes import NONSENSE, telling_words
from shopbot_scrapy.ways.request_way import RequestWay
from shopbot_scrapy.ways.sorting import Parameters, is_cheapest_first, order_between, price_control, price_orders
from shopbot_scrapy.ways.way import Question

_ORDERS_TO_TRY = 3
_NEARLY_FULL = 0.7
_LEAST_SHARE_OF_MENTIONS = 0.3


async def refined(context: LearningContext, trial: Trial) -> Trial:
    if not trial.way.is_cheap or trial.read is None:
        return trial
    context.options.progress("checking its further pages")
    probing = Probing(context.visit, cast(RequestWay, trial.way), trial.read, list(trial.samples))
    await _simplify(probing)
    await _find_total(probing)
    if route := await find_paging(context, probing):
        return await refined(context, route)
    await _find_price_order(context, probing)
    return replace_fields(trial, way=probing.way)


async def _simplify(probing: Probing) -> None:
    """Take the cheapest form of the way that still works for a visitor with no cookies, as a shopper is."""
    check = probing.samples[-1]
    answers = [(one.words, one.response) for one in probing.samples]
    for variant in probing.way.cheaper_variants(answers, probing.visit.site.home):
        probing.visit.forget_cookies()
        # With its key page it would get over a refusal, and then draw one at every search.
        sample = await probing.sample(replace(variant, key_page=None), check.words)
        probing.is_refused = False  # a refusal here only shows that the cookies are needed
        if sample and {offer.title for offer in sample.offers} & {offer.title for offer in check.offers}:
            probing.way = variant
            return


async def _find_total(probing: Probing) -> None:
    """Broad queries are added until one has further results, since only that shows the total and paging for sure."""
    _locate_total(probing)
    for words in _broad_queries(probing.samples):
        if probing.way.paging or any(map(probing.says_there_is_more, probing.samples)):
            break
        if (sample := await probing.sample(probing.way, words)) and sample.offers:
            probing.samples.append(sample)
            _locate_total(probing)
    if probing.way.total == "stated" and await _counts_something_else(probing):
        probing.way = replace(probing.way, total="unknown")


def _locate_total(probing: Probing) -> None:
    total = find_total([(sample.response, len(sample.offers)) for sample in probing.samples])
    probing.way = replace(probing.way, total=total or "stated")


def _broad_queries(samples: list[Sample]) -> list[str]:
    """The commonest word not yet asked for, and the commonest letter."""
    titles = [offer.title for sample in samples for offer in sample.offers]
    asked = {sample.words for sample in samples}
    words = [word for word in telling_words(dict.fromkeys(titles, True)) if word not in asked]
    letters = Counter(letter for title in titles for letter in set(title.lower()) if letter.isalpha())
    return words[:1] + sorted(letters, key=lambda letter: (-letters[letter], letter))[:1]


async def _counts_something_else(probing: Probing) -> bool:
    """Whether the number in the page's text takes in articles, or is the size of the whole shop."""
    fullest = max(len(sample.offers) for sample in probing.samples)
    pages = [probing.page(sample) for sample in probing.samples if not probing.links_onward(sample)]
    if not (short := [page for page in pages if page.total and page.total > page.size]):
        return False
    if any(page.size < _NEARLY_FULL * fullest for page in short):
        return True
    failure = await probing.sample(probing.way, NONSENSE[0])
    return failure is not None and probing.way.total_in(failure.response, short[0].size) == short[0].total


async def _find_price_order(context: LearningContext, probing: Probing) -> None:
    """The test query must be one whose prices can be seen to rise, and do not already."""
    telling = (
        sample
        for sample in probing.samples
        if not is_cheapest_first(sample.offers)
        and is_cheapest_first(sorted(sample.offers, key=lambda offer: offer.price or 0))
    )
    if not (sample := max(telling, key=lambda sample: len(sample.offers), default=None)):
        return
    orders = price_orders([sample.response, *context.drawn_pages], probing.sent(sample).text)
    known, probing.way = probing.way.price_order, replace(probing.way, price_order={})
    if await _take_first_that_sorts(probing, [known, *orders], sample):
        return
    has_long_lists = probing.way.paging or probing.way.cap or any(map(probing.says_there_is_more, probing.samples))
    if has_long_lists and any(price_control(page) is not None for page in context.drawn_pages):
        context.options.progress("watching how it sorts by price")
        seen = await probing.watch(sample, context.discovery.box_page, lambda tab, shown: tab.sort_by_price(shown))
        await _take_first_that_sorts(probing, _orders_seen(probing, *seen) if seen else (), sample)


def _orders_seen(probing: Probing, before: SearchCapture, after: SearchCapture) -> Iterator[Parameters]:
    own = probing.way.request(Question(before.words))
    for answer in after.exchanges[len(before.exchanges) :]:
        if answer.request and urlsplit(answer.request.url).path == urlsplit(own.url).path:
            yield order_between(own, answer.request, before.words)


async def _take_first_that_sorts(probing: Probing, orders: Iterable[Parameters], sample: Sample) -> bool:
    for order in islice(filter(None, orders), _ORDERS_TO_TRY):
        way = replace(probing.way, price_order=order)
        found = await probing.sample(way.cheapest_first() or way, sample.words)
        if found and is_cheapest_first(found.offers) and _is_the_same_search(found, sample):
            probing.way = way
            return True
    return False


def _is_the_same_search(found: Sample, sample: Sample) -> bool:
    """And neither a filter, nor the whole shop in order of price."""
    mentioning, before = (count_mentioning(one.offers, sample.words) for one in (found, sample))
    return len(found.offers) >= _NEARLY_FULL * len(sample.offers) and mentioning >= _LEAST_SHARE_OF_MENTIONS * before
