"""Whether something can be bought, from what the page says in its own language."""

from shopbot_scrapy.items import Availability
from shopbot_scrapy.reading.page import squeeze, word_lists
from shopbot_scrapy.reading.phrases import Phrases

_STATES: tuple[Availability, ...] = ("out_of_stock", "preorder", "in_stock")
_WORDS = word_lists("stock")
_PHRASES = {state: Phrases(_WORDS[state]) for state in _STATES}


def stock_from_text(text: str) -> Availability:
    """The state that the text names; the worst one if it names several.

    >>> stock_from_text("Nicht auf Lager"), stock_from_text("3 in stock"), stock_from_text("Stockholm mug")
    ('out_of_stock', 'in_stock', 'unknown')
    """
    text = squeeze(text)
    return next((state for state, phrases in _PHRASES.items() if phrases.found_in(text)), "unknown")
