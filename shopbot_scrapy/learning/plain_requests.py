"""The strategies that need nothing but plain requests."""

from shopbot_scrapy.learning.context import LearningContext
from shopbot_scrapy.learning.trial import PATIENCE
from shopbot_scrapy.reading.json_wrapper import JsonWrapper
from shopbot_scrapy.searching.ways import WAYS

MAX_CANDIDATES = 6
_PATIENCE_WITH_A_GUESS = 3


async def by_example(context: LearningContext) -> None:
    if context.options.example:
        await context.attempt(context.options.example)


async def by_previous_way(context: LearningContext) -> None:
    """It may have been taught, or found with a browser. Often only the look of the results has changed."""
    previous = context.options.previous
    if previous and previous.ask.is_cheap and previous.domain == context.options.domain.name:
        read = previous.read if isinstance(previous.read, JsonWrapper) else None
        await context.attempt(previous.ask, read, _PATIENCE_WITH_A_GUESS, is_a_guess=True)


async def by_candidates(context: LearningContext) -> None:
    """Forms and declared addresses, then the obvious requests behind a scripted box."""
    for candidate in context.discovery.candidates[:MAX_CANDIDATES]:
        is_a_guess = candidate.kind == "guess"
        await context.attempt(candidate.way, None, _PATIENCE_WITH_A_GUESS if is_a_guess else PATIENCE, is_a_guess)


async def by_opensearch(context: LearningContext) -> None:
    await context.discovery.read_opensearch()
    for candidate in context.discovery.candidates:
        if candidate.kind == "OpenSearch":
            await context.attempt(candidate.way)


async def by_proposals(context: LearningContext) -> None:
    """What each kind of way makes of the home page, such as a platform's public route."""
    for kind in WAYS:
        for way, read in kind.proposals(context.discovery.home):
            await context.attempt(way, read, is_a_guess=True)
