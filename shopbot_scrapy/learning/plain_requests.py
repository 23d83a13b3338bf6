"""The strategies that need nothing but plain requests."""

from shopbot_scrapy.learning.study import Study
from shopbot_scrapy.learning.trial import PATIENCE
from shopbot_scrapy.reading.json_wrapper import JsonWrapper
from shopbot_scrapy.searching.platforms import platform_routes
from shopbot_scrapy.searching.way import RequestWay

MAX_CANDIDATES = 6
_PATIENCE_WITH_A_GUESS = 3


async def by_example(study: Study) -> None:
    if study.brief.example:
        await study.attempt(study.brief.example)


async def by_previous_way(study: Study) -> None:
    """It may have been taught, or found with a browser. Often only the look of the results has changed."""
    previous = study.brief.previous
    if previous and isinstance(previous.ask, RequestWay) and previous.domain == study.brief.domain.name:
        read = previous.read if isinstance(previous.read, JsonWrapper) else None
        await study.attempt(previous.ask, read, _PATIENCE_WITH_A_GUESS, is_a_guess=True)


async def by_candidates(study: Study) -> None:
    """Forms and declared addresses, then the obvious requests behind a scripted box."""
    for candidate in study.survey.candidates[:MAX_CANDIDATES]:
        is_a_guess = candidate.kind == "guess"
        await study.attempt(candidate.way, None, _PATIENCE_WITH_A_GUESS if is_a_guess else PATIENCE, is_a_guess)


async def by_opensearch(study: Study) -> None:
    await study.survey.read_opensearch()
    for candidate in study.survey.candidates:
        if candidate.kind == "OpenSearch":
            await study.attempt(candidate.way)


async def by_platform(study: Study) -> None:
    for route, read in platform_routes(study.survey.home):
        await study.attempt(route, read, is_a_guess=True)
