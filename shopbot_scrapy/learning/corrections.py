"""Applies a person's corrections to a wrapper, whenever it is learned."""

from shopbot_scrapy.errors import InductionError
from shopbot_scrapy.induction.correction import correct, keep_field
from shopbot_scrapy.learning.context import LearningContext
from shopbot_scrapy.reading.wrapper import Wrapper
from shopbot_scrapy.searching.way import Question, Reader, Way
from shopbot_scrapy.storage.descriptions import Correction


async def corrected(context: LearningContext, way: Way, read: Reader | None, correction: Correction) -> Wrapper:
    """Raises InductionError if the page bears it out neither by its value nor by the rule that it once gave."""
    if not way.is_live or not isinstance(read, Wrapper):
        raise InductionError("only a shop with HTML search results can be corrected by example; edit its file instead")
    page = await way.ask(context.visit, Question(correction.query))
    old = context.options.previous.read if context.options.previous else None
    try:
        return correct(read, page, correction.query, correction.field, correction.value)
    except InductionError:
        # The example's price may have moved since, while the place that it pointed to is still right.
        if correction is context.options.correction or not isinstance(old, Wrapper):
            raise
        return keep_field(old, read, correction.field, page, correction.query)
