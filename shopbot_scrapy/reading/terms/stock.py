"""Whether something can be bought, from what the page says in its own language."""

import re
from functools import lru_cache

from shopbot_scrapy.items import Availability
from shopbot_scrapy.reading.terms.money import find_amounts
from shopbot_scrapy.vocabulary import phrases

_WORST_FIRST: dict[str, Availability] = {
    "stock.out_of_stock": "out_of_stock",
    "stock.coming_back": "out_of_stock",
    "stock.preorder": "preorder",
    "stock.in_stock": "in_stock",
    "stock.again": "in_stock",
    "stock.running_low": "in_stock",
}
_NOTICES = phrases(*_WORST_FIRST, "shipping.free", "shipping.charge", "prices.members")
_COUNT_OF_NONE = re.compile(r"0(?<![\d.,]0)(?![\d.,%])")  # a literal start makes the search quick
_CLAUSE_END = re.compile(r"[\n,;!|(–—]| - ")
_TELLS_WHEN = re.compile(r"\d|:$")
_REACH = 24


def stock_from_text(text: str) -> Availability:
    """The state that the text names; the worst one if it names several.

    >>> stock_from_text("Nicht auf Lager"), stock_from_text("3 in stock"), stock_from_text("Stockholm mug")
    ('out_of_stock', 'in_stock', 'unknown')
    """
    if not (found := notices_in(text)):
        return "unknown"
    state: Availability = next((state for key, state in _WORST_FIRST.items() if key in found), "unknown")
    return "out_of_stock" if state == "in_stock" and (_counts_none(text) or is_coming_back(text)) else state


def is_coming_back(text: str) -> bool:
    """By its words, or because "back in stock" shares a clause with a date or a wait. A line feed ends a clause."""
    found = notices_in(text)
    dated = filter(_TELLS_WHEN.search, _CLAUSE_END.split(text) if "stock.again" in found else ())
    return "stock.coming_back" in found or any(
        "stock.again" in notices_in(part) for part in dated if not find_amounts(part)
    )


@lru_cache(maxsize=2**10)
def notices_in(text: str) -> frozenset[str]:
    """The vocabulary's keys for stock, delivery and members that the text holds. One pass over a card serves all."""
    return _notices_in(text.encode(errors="replace").translate(None, b"0123456789"))


@lru_cache(maxsize=2**10)
def _notices_in(wording: bytes) -> frozenset[str]:
    """Without their digits, most cards of a list say the same thing."""
    found = _NOTICES.findall(wording.decode())
    low = [stretch for stretch, key in found.items() if key == "stock.running_low"]
    return frozenset(key for stretch, key in found.items() if not any(stretch in one != stretch for one in low))


def _counts_none(text: str) -> bool:
    """As in "0 in stock" and "In stock: 0". A lone 0 before a capital is something else, such as a count of reviews."""
    for zero in _COUNT_OF_NONE.finditer(text):
        before = text[max(0, zero.start() - _REACH) : zero.start()].rstrip()
        after = text[zero.end() : zero.end() + _REACH].lstrip()
        in_stock = phrases("stock.in_stock")
        if in_stock.match_end(before) if before.endswith(":") else after[:1].islower() and in_stock.match(after):
            return True
    return False
