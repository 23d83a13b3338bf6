"""The strategies that watch a search in a browser, in order to shop without one if at all possible."""

from collections.abc import Sequence

from shopbot_scrapy.errors import InductionError, ShopError, UnreadablePageError
from shopbot_scrapy.induction.json_learner import induce_json
from shopbot_scrapy.learning.study import Study
from shopbot_scrapy.learning.thinking import think
from shopbot_scrapy.searching.probes import NONSENSE, count_hits, mentions, shown_titles
from shopbot_scrapy.searching.sighting import SeenRoute, Sighting, seen_routes
from shopbot_scrapy.searching.template import SLOT
from shopbot_scrapy.searching.ways import BrowserSearch

MAX_SEARCHES = 4
WANTED_SIGHTINGS = 2
MAX_ROUTES = 3


async def by_demonstration(study: Study) -> None:
    if sighting := study.brief.demonstration:
        study.note_titles(sighting.page)
        await _stand_ins(study, BrowserSearch(study.visit.site.home), [sighting])


async def by_browser(study: Study) -> None:
    example = study.brief.example
    if not example and not study.survey.box_pages and not study.survey.home.xpath("//script | //*[@onclick]"):
        return
    study.brief.progress("searching in a browser")
    way = BrowserSearch(next(iter(study.survey.box_pages), study.survey.home.url), example)
    try:
        sightings = await _watch_searches(study, way)
    except (InductionError, ShopError, UnreadablePageError) as error:
        study.give_up("a browser", error)
    else:
        await _stand_ins(study, way, sightings)


async def _watch_searches(study: Study, way: BrowserSearch) -> list[Sighting]:
    """Each in a tab of its own, which shows what in the requests belongs to a session."""
    # Playwright takes a while to import, and most shops are learned without it.
    from shopbot_scrapy.crawling.browser import open_tab

    sightings: list[Sighting] = []
    asked: list[str] = []
    while len(sightings) < WANTED_SIGHTINGS and len(asked) < MAX_SEARCHES:
        async with open_tab(study.visit, way.page) as tab:
            before = await tab.look()
            study.note_titles(before)
            if (words := next((probe for probe in study.probes if probe not in asked), None)) is None:
                break
            asked.append(words)
            if way.address:
                await tab.page.goto(way.address.address(words), wait_until="commit")
            sighting = await (tab.sighting(words) if way.address else tab.search(words))
            if not sighting.was_sent and tab.relay.refusals:
                raise tab.relay.refusals[-1]
        if count_hits(sighting.page, words, before, NONSENSE[0]) or _shows_the_words(sighting):
            sightings.append(sighting)
            study.note_titles(sighting.page)
    if not sightings:
        raise InductionError(f"typing into its search box showed no results ({', '.join(asked)})")
    return sightings


def _shows_the_words(sighting: Sighting) -> bool:
    """For a page that listed these products before the search as well."""
    return sighting.was_sent and any(mentions(title, sighting.words) for title in shown_titles(sighting.page))


async def _stand_ins(study: Study, way: BrowserSearch, sightings: Sequence[Sighting]) -> None:
    """Cheapest first: the address that the browser went to, the requests of the page's script, the browser itself."""
    address = next(filter(None, (sighting.address for sighting in sightings)), None)
    if address and SLOT in address.url.partition("#")[0]:  # what follows a "#" never reaches the shop
        await study.attempt(address)
    for seen in seen_routes(sightings)[:MAX_ROUTES]:
        await _attempt_route(study, seen)
    if study.best is None:
        await study.attempt(BrowserSearch(way.page, address), patience=MAX_SEARCHES)


async def _attempt_route(study: Study, seen: SeenRoute) -> None:
    if study.is_satisfied:
        return
    read = None
    if seen.samples[0][1].text.lstrip().startswith(("{", "[")):
        try:
            read = await think(induce_json, seen.samples, study.brief.domain)
        except (InductionError, UnreadablePageError) as error:
            study.give_up(seen.route.describe(), error)
            return
    await study.attempt(seen.route, read, is_a_guess=True)
