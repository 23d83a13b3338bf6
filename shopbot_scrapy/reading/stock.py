"""Whether something can be bought, from what the page says in its own language."""

from functools import lru_cache

from shopbot_scrapy.items import Availability
from shopbot_scrapy.reading.page import word_lists
from shopbot_scrapy.reading.phrases import Phrases

_STATES: tuple[Availability, ...] = ("out_of_stock", "preorder", "in_stock")
_WORDS = word_lists("stock")
_STATE_OF = {phrase: state for state in _STATES for phrase in _WORDS[state]}
_PHRASES = Phrases(_STATE_OF)


def stock_from_text(text: str) -> Availability:
    """The state that the text names; the worst one if it names several.

    >>> stock_from_text("Nicht auf Lager"), stock_from_text("3 in stock"), stock_from_text("Stockholm mug")
    ('out_of_stock', 'in_stock', 'unknown')
    """
    return _state_in(text.encode(errors="replace").translate(None, b"0123456789"))


@lru_cache(maxsize=2**10)
def _state_in(wording: bytes) -> Availability:
    """Without their digits, most cards of a list say the same thing."""
    return min(map(_STATE_OF.__getitem__, _PHRASES.found_in(wording.decode())), key=_STATES.index, default="unknown")
