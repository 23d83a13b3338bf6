"""The strategies that need nothing but plain requests."""

from contextlib import suppress
from urllib.parse import urlsplit

from scrapy.http import Request

from shopbot_scrapy.errors import ShopError, UnreadablePageError
from shopbot_scrapy.learning.context import LearningContext
from shopbot_scrapy.learning.trial import PATIENCE
from shopbot_scrapy.ways.platforms import locale_prefix, platform_routes
from shopbot_scrapy.ways.request_way import RequestWay

MAX_CANDIDATES = 6
_PATIENCE_WITH_A_GUESS = 3


async def by_example(context: LearningContext) -> None:
    if context.options.example:
        await context.attempt(context.options.example)


async def by_previous_way(context: LearningContext) -> None:
    """It may have been taught, or found with a browser. Often only the look of the results has changed."""
    previous = context.options.previous
    if previous and previous.ask.is_cheap and previous.domain == context.options.domain.name:
        # A reader that was checked against a drawn page cannot be induced from plain answers, so it is tried too.
        for read in (None, previous.read):
            if context.best is None:
                await context.attempt(previous.ask, read, _PATIENCE_WITH_A_GUESS, is_a_guess=True)


async def by_candidates(context: LearningContext) -> None:
    """Forms and declared addresses, then the obvious requests behind a scripted box."""
    for candidate in context.discovery.candidates[:MAX_CANDIDATES]:
        is_a_guess = candidate.kind == "guess"
        await _attempt_in_market(context, candidate.way.found_on(candidate.page), is_a_guess)


async def by_opensearch(context: LearningContext) -> None:
    await context.discovery.read_opensearch()
    for candidate in context.discovery.candidates:
        if candidate.kind == "OpenSearch":
            await _attempt_in_market(context, candidate.way, is_a_guess=False)


async def by_platform_routes(context: LearningContext) -> None:
    for way, read in platform_routes(context.discovery.home):
        await context.attempt(way, read, is_a_guess=True)


async def _attempt_in_market(context: LearningContext, way: RequestWay, is_a_guess: bool) -> None:
    """A theme may send every market's search to `/search`, which answers with the default market's prices."""
    if context.is_satisfied:
        return
    way = await _without_passing_values(context, way)
    prefix, target = locale_prefix(context.discovery.home.url), urlsplit(way.endpoint.url)
    if prefix and context.visit.site.hosts(way.endpoint.url) and not locale_prefix(way.endpoint.url):
        best, in_market = context.best, way.at(target._replace(path=prefix + target.path).geturl())
        await context.attempt(in_market, None, _PATIENCE_WITH_A_GUESS, is_a_guess=True)
        if context.best is not best:
            return
    await context.attempt(way, None, _PATIENCE_WITH_A_GUESS if is_a_guess else PATIENCE, is_a_guess)


async def _without_passing_values(context: LearningContext, way: RequestWay) -> RequestWay:
    """A value that a second visitor is not given is a token, whatever it is called."""
    if way.key_page:
        context.visit.forget_cookies()
        with suppress(ShopError, UnreadablePageError):
            return way.updated(await context.visit.fetch(Request(way.key_page, meta={"dont_cache": True})))
    return way
