"""Applies a person's corrections to a wrapper, whenever it is learned."""

from functools import singledispatch

from shopbot_scrapy.errors import InductionError
from shopbot_scrapy.induction.correction import correct, keep_field
from shopbot_scrapy.learning.context import LearningContext
from shopbot_scrapy.reading.results.wrapper import Wrapper
from shopbot_scrapy.storage.descriptions import Correction
from shopbot_scrapy.ways.way import Question, Reader, Way

_ONLY_HTML = "only a shop with HTML search results can be corrected by example; edit its file instead"


@singledispatch
async def corrected(read: Reader | None, context: LearningContext, way: Way, correction: Correction) -> Reader:
    """Raises InductionError if the page bears it out neither by its value nor by the rule that it once gave."""
    raise InductionError(_ONLY_HTML)


@corrected.register
async def _(read: Wrapper, context: LearningContext, way: Way, correction: Correction) -> Reader:
    if not way.is_live:
        raise InductionError(_ONLY_HTML)
    page = await way.ask(context.visit, Question(correction.query))
    old = context.options.previous.read if context.options.previous else None
    try:
        return correct(read, page, correction.query, correction.field, correction.value)
    except InductionError:
        # The example's price may have moved since, while the place that it pointed to is still right.
        if correction is context.options.correction or not isinstance(old, Wrapper):
            raise
        return keep_field(old, read, correction.field, page, correction.query)
