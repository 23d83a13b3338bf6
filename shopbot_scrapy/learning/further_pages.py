"""Learns how to reach a search's further pages, cheapest evidence first; or else how many results it stops at."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace as replace_fields
from functools import partial

from msgspec.structs import replace
from scrapy.http import TextResponse

from shopbot_scrapy.errors import InductionError, ShopError, UnreadablePageError
from shopbot_scrapy.learning.browsing import reader_for
from shopbot_scrapy.learning.context import LearningContext
from shopbot_scrapy.learning.probing import Probing
from shopbot_scrapy.learning.trial import GOOD_SCORE, Sample, Trial, try_way
from shopbot_scrapy.reading.pages.fragments import is_fragment
from shopbot_scrapy.shops.completeness import LEAST_FULL_PAGE
from shopbot_scrapy.shops.result_pages import read_page
from shopbot_scrapy.ways.buttons import more_buttons
from shopbot_scrapy.ways.capture import SearchCapture, SeenRoute, request_of, seen_routes
from shopbot_scrapy.ways.paging import Paging, has_cursor, names_page_size
from shopbot_scrapy.ways.probes import mentions
from shopbot_scrapy.ways.request_way import RequestWay
from shopbot_scrapy.ways.way import Question, ResultPage


async def find_paging(context: LearningContext, probing: Probing) -> Trial | None:
    """Changes `probing.way`. Gives a trial if the further pages come by a route that can take the way's place."""
    sample = max(probing.samples, key=lambda one: (probing.says_there_is_more(one), len(one.offers)))
    way, page = probing.way, probing.page(sample)
    is_sure = probing.says_there_is_more(sample)
    is_cut_short = page.total is None and _is_cut_short(probing, sample)
    may_be_full = page.total is None and page.size >= (way.paging.page_size if way.paging else LEAST_FULL_PAGE)
    if not (is_sure or is_cut_short or may_be_full):
        if page.total is not None and way.paging is None:
            # No query filled a page. With a total to go by, a search can tell if the page's number does nothing.
            probing.way = next(way.counting_variants(page.size, by_page_only=True), way)
        return None
    # A platform's cap is documented. One from an earlier learning may have come of a passing fault.
    has_known_cap = way.cap and context.options.previous is None
    guesses = () if has_cursor(sample.response) or has_known_cap else way.guessed_variants(page.size)
    if await _take_first_that_pages(probing, [way, *way.counting_variants(page.size), *guesses], sample):
        return None
    is_scripted = is_sure or is_fragment(sample.response) or context.drawn_pages or more_buttons(sample.response)
    if is_scripted and not (has_known_cap or probing.is_refused) and (seen := await _watch(context, probing, sample)):
        pagings = list(_explanations(probing, *seen))
        if await _take_first_that_pages(probing, (replace(way, paging=paging) for paging in pagings), sample):
            return None
        if not way.paging and (route := await _route_for_more(context, *seen, page.size)):
            return route
        is_cut_short = is_cut_short or bool(pagings)
    if is_cut_short and way.paging is None and not probing.links_onward(sample):
        probing.way = replace(way, cap=page.size)
    return None


def _is_cut_short(probing: Probing, sample: Sample) -> bool:
    """Whether the request names this size; or several queries stop at it, and one leaves out what another found."""
    if names_page_size(probing.sent(sample), len(sample.offers)):
        return True
    full = [one for one in probing.samples if len(one.offers) == len(sample.offers)]
    titles = {offer.title for one in probing.samples for offer in one.offers}
    left_out = (mentions(title, one.words) for one in full for title in titles - {offer.title for offer in one.offers})
    return len(full) > 1 and len(sample.offers) > 1 and any(left_out)


async def _take_first_that_pages(probing: Probing, variants: Iterable[RequestWay], sample: Sample) -> bool:
    for variant in variants:
        if (second := await probing.second_page(variant, sample)) and _goes_on(second.first, second):
            probing.way = replace(variant, cap=None)
            return True
    return False


def _goes_on(first: ResultPage, second: ResultPage) -> bool:
    """Whether it is mostly new, or the first page with more added. Links alone may differ by tracking parameters."""
    has_grown = second.size > first.size and second.seen == second.size
    has_new_titles = bool({offer.title for offer in second.offers} - {offer.title for offer in first.offers})
    return (has_grown or 2 * len(second.offers) > second.size) and (has_new_titles or second.size < first.size)


async def _watch(
    context: LearningContext, probing: Probing, sample: Sample
) -> tuple[SearchCapture, SearchCapture] | None:
    context.options.progress("watching how it loads more results")
    return await probing.watch(sample, context.discovery.box_page, lambda tab, shown: tab.show_more(shown))


def _explanations(probing: Probing, before: SearchCapture, after: SearchCapture) -> Iterator[Paging]:
    """A rule for each request that brought new offers."""
    read = partial(read_page, probing.way, probing.read, Question(before.words))
    if first := max(_with_offers(before.exchanges, read), key=lambda page: page.size, default=None):
        for second in _with_offers(after.exchanges, partial(read, previous=first)):
            request = probing.way.with_own_keys(request_of(second.response))
            yield from filter(None, [Paging.from_example(first, request, before.words)])


def _with_offers(answers: Sequence[TextResponse], read: Callable[[TextResponse], ResultPage]) -> Iterator[ResultPage]:
    for answer in answers:
        with suppress(UnreadablePageError):
            if (page := read(answer)).offers:
                yield page


async def _route_for_more(
    context: LearningContext, before: SearchCapture, after: SearchCapture, page_size: int
) -> Trial | None:
    """Where the first page is HTML and the rest come as JSON, that route can give the first page as well."""
    for seen in seen_routes([replace_fields(after, exchanges=after.exchanges[len(before.exchanges) :])])[:1]:
        if route := seen.route.from_first_page(page_size):
            try:
                answer = await route.ask(context.visit, Question(after.words))
                read = await reader_for(SeenRoute(route, [(after.words, answer, after.page)]), context.options.domain)
                trial = await try_way(context.visit, context.options.domain, route, read, context.probes)
            except (InductionError, ShopError, UnreadablePageError) as error:
                context.give_up(route.describe(), error, is_a_guess=True)
            else:
                return trial if trial.score >= GOOD_SCORE else None
    return None
