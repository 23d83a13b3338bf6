"""Whether something can be bought, from what the page says in its own language."""

from functools import lru_cache

from shopbot_scrapy.items import Availability
from shopbot_scrapy.vocabulary import phrases

_WORST_FIRST: dict[str, Availability] = {
    "stock.out_of_stock": "out_of_stock",
    "stock.coming_back": "out_of_stock",
    "stock.preorder": "preorder",
    "stock.in_stock": "in_stock",
}
_PHRASES = phrases(*_WORST_FIRST)


def stock_from_text(text: str) -> Availability:
    """The state that the text names; the worst one if it names several.

    >>> stock_from_text("Nicht auf Lager"), stock_from_text("3 in stock"), stock_from_text("Stockholm mug")
    ('out_of_stock', 'in_stock', 'unknown')
    """
    return _state_in(text.encode(errors="replace").translate(None, b"0123456789"))


@lru_cache(maxsize=2**10)
def _state_in(wording: bytes) -> Availability:
    """Without their digits, most cards of a list say the same thing."""
    found = _PHRASES.findall(wording.decode()).values()
    return next((state for key, state in _WORST_FIRST.items() if key in found), "unknown")
