"""The strategies that watch a search in a browser, in order to shop without one if at all possible."""

from collections.abc import Sequence
from contextlib import suppress

from scrapy.http import HtmlResponse

from shopbot_scrapy.domains.description import Domain
from shopbot_scrapy.errors import InductionError, ShopError, UnreadablePageError
from shopbot_scrapy.induction.json_learner import induce_json
from shopbot_scrapy.induction.learner import induce
from shopbot_scrapy.learning.context import LearningContext
from shopbot_scrapy.learning.executor import run_off_loop
from shopbot_scrapy.reading.pages.fragments import markup_of
from shopbot_scrapy.reading.pages.json_data import is_json
from shopbot_scrapy.reading.pages.page import text_of, tree_of
from shopbot_scrapy.ways.browser_search import BrowserSearch
from shopbot_scrapy.ways.capture import SearchCapture, SeenRoute, seen_routes
from shopbot_scrapy.ways.probes import NONSENSE, count_hits, mentions, shown_titles
from shopbot_scrapy.ways.template import SLOT, UrlTemplate
from shopbot_scrapy.ways.way import Reader

MAX_SEARCHES = 4
WANTED_CAPTURES = 2
MAX_ROUTES = 3


async def by_demonstration(context: LearningContext) -> None:
    if capture := context.options.demonstration:
        context.note_titles(capture.page)
        await _stand_ins(context, BrowserSearch(context.visit.site.home), [capture])


async def by_browser(context: LearningContext) -> None:
    example = context.options.example
    if not example and not context.discovery.box_pages and not context.discovery.home.xpath("//script | //*[@onclick]"):
        return
    context.options.progress("searching in a browser")
    way = BrowserSearch(context.discovery.box_page, example)
    try:
        captures = await _watch_searches(context, way)
    except (InductionError, ShopError, UnreadablePageError) as error:
        context.give_up("a browser", error)
    else:
        await _stand_ins(context, way, captures)


async def _watch_searches(context: LearningContext, way: BrowserSearch) -> list[SearchCapture]:
    """Each in a tab of its own, which shows what in the requests belongs to a session."""
    captures: list[SearchCapture] = []
    asked: list[str] = []
    while len(captures) < WANTED_CAPTURES and len(asked) < MAX_SEARCHES:
        async with context.visit.open_tab(way.page) as tab:
            before = await tab.look()
            context.note_titles(before)
            if (words := next((probe for probe in context.probes if probe not in asked), None)) is None:
                break
            asked.append(words)
            if way.address:
                await tab.go_to(way.address.address(words))
            capture = await (tab.capture(words) if way.address else tab.search(words))
            if not capture.was_sent and tab.relay.refusals:
                raise tab.relay.refusals[-1]
        if count_hits(capture.page, words, before, NONSENSE[0]) or _shows_the_words(capture):
            captures.append(capture)
            context.note_titles(capture.page)
    if not captures:
        raise InductionError(f"typing into its search box showed no results ({', '.join(asked)})")
    return captures


def _shows_the_words(capture: SearchCapture) -> bool:
    """For a page that listed these products before the search as well."""
    return capture.was_sent and any(mentions(title, capture.words) for title in shown_titles(capture.page))


async def _stand_ins(context: LearningContext, way: BrowserSearch, captures: Sequence[SearchCapture]) -> None:
    """Cheapest first: the address that the browser went to, the requests of the page's script, the browser itself."""
    context.drawn_pages += [capture.page for capture in captures]
    address = next(filter(None, (capture.address for capture in captures)), None)
    if address and SLOT in address.url.partition("#")[0]:  # what follows a "#" never reaches the shop
        if any(map(_may_list_them_undrawn, captures)):
            await context.attempt(address)
        await _attempt_embedded(context, address, captures)
    for seen in seen_routes(captures)[:MAX_ROUTES]:
        await _attempt_route(context, seen)
    if context.best is None:
        await context.attempt(BrowserSearch(way.page, address), patience=MAX_SEARCHES)


def _may_list_them_undrawn(capture: SearchCapture) -> bool:
    """A page that lacks the words until its script has run is not worth a trial."""
    document = capture.document
    return not isinstance(document, HtmlResponse) or mentions(text_of(tree_of(document)), capture.words)


async def _attempt_embedded(context: LearningContext, address: UrlTemplate, captures: Sequence[SearchCapture]) -> None:
    """For a page that draws its results from JSON in its own source."""
    samples = [(capture.words, capture.document, capture.page) for capture in captures if capture.document]
    if samples and not context.is_satisfied:
        with suppress(InductionError, UnreadablePageError):
            read = await run_off_loop(induce_json, samples, context.options.domain)
            await context.attempt(address, read, is_a_guess=True)


async def _attempt_route(context: LearningContext, seen: SeenRoute) -> None:
    if context.is_satisfied:
        return
    try:
        read = await reader_for(seen, context.options.domain)
    except (InductionError, UnreadablePageError) as error:
        context.give_up(seen.route.describe(), error)
    else:
        await context.attempt(seen.route, read, is_a_guess=True)


async def reader_for(seen: SeenRoute, domain: Domain) -> Reader | None:
    """For JSON: from its records, or else from the markup that it holds. None leaves a page to the trial."""
    if not is_json(seen.samples[0][1]):
        return None
    try:
        return await run_off_loop(induce_json, seen.samples, domain)
    except InductionError:
        if not (pages := [(words, page) for words, answer, _ in seen.samples if (page := markup_of(answer))]):
            raise
        return await run_off_loop(induce, pages, domain=domain)
