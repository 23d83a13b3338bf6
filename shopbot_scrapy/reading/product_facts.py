"""What a product page says in words: its codes, its brand, and whether it is in stock."""

import re
from functools import lru_cache
from itertools import chain, islice, zip_longest
from typing import NamedTuple
from urllib.parse import urlsplit

from shopbot_scrapy.items import Availability
from shopbot_scrapy.reading.page import Element
from shopbot_scrapy.reading.product_page import Piece, ProductPage, is_marked
from shopbot_scrapy.reading.stock import stock_from_text
from shopbot_scrapy.vocabulary import phrases

_LONGEST_LINE = 80
_LONGEST_NOTICE = 25
_STOCK_REACH = range(-600, 1500)
_NEARBY_LEVELS = 5
_PUNCTUATION = " :：#.-\u200e\u200f"
_CODE = re.compile(r"(?=[\w./-]*\d)[A-Za-z0-9][A-Za-z0-9_./-]+[A-Za-z0-9]")
_LONG_NUMBER = re.compile(r"(?:\d[./-]?){7,}")
_CLAUSE_MARK = re.compile(r"[|•·,(]")
_PUNCTUATED = re.compile(r"[\W_]+")
_VALUES = {
    "sku": re.compile(rf"{_CODE.pattern}|[A-Za-z]+ \d+$|[A-Za-z]+(?:[_-][A-Za-z]+)+$|[A-Z]{{4,}}$"),
    "mpn": re.compile(rf"(?:[A-Z]+ )?{_CODE.pattern}$"),
    "gtin": re.compile(r"\d{8}(?:\d{4,6})?\b|97[89][\d-]{10,14}\b"),
    "brand": re.compile(r"\w[^:：]{1,40}$"),
}


class ShownStock(NamedTuple):
    state: Availability
    is_convincing: bool
    """Enough to overrule what the page declares."""


def shown_sku(page: ProductPage, url: str) -> str | None:
    """A code that is labelled or marked as one. Best is one that the address repeats, which needs no label."""
    codes = [piece for piece in page.pieces if _CODE.fullmatch(piece.text)]
    stated = [*_labelled_values(page, "sku", "sku"), *(text for text, owner in codes if is_marked(owner, "sku"))]
    numbers = [text for text, _ in codes if _LONG_NUMBER.fullmatch(text)]
    address = _PUNCTUATED.sub("", urlsplit(url).path.lower())
    repeated = (code for code in (*stated, *numbers) if _PUNCTUATED.sub("", code.lower()) in address)
    return next(chain(repeated, stated), None)


def labelled_value(page: ProductPage, fact: str, *, shaped_like: str | None = None) -> str | None:
    """The value after a label such as "EAN" or "Brand:", in the same run of text or the next."""
    return next(iter(_labelled_values(page, fact, shaped_like or fact)), None)


def _labelled_values(page: ProductPage, fact: str, shape: str) -> list[str]:
    """Those that are shown come first."""
    pieces = [piece for piece in page.pieces if piece.text.strip(_PUNCTUATION)]
    found = []
    for piece, following in zip_longest(pieces, pieces[1:]):
        if len(piece.text) <= _LONGEST_LINE and (rest := _after_label(piece.text, fact)) is not None:
            text = rest.strip(_PUNCTUATION) or (following.text.strip(_PUNCTUATION) if following else "")
            is_prose = fact == "brand" and rest.strip() and ":" not in rest
            if not is_prose and (value := _VALUES[shape].match(text)):
                found.append(Piece(value[0], piece.owner))
    return [piece.text for piece in sorted(found, key=lambda piece: not page.is_shown(piece.owner))]


@lru_cache(maxsize=2**12)
def _after_label(text: str, fact: str) -> str | None:
    """What follows the fact's label, which starts the text or one of its clauses."""
    starts = (0, *(mark.end() for mark in _CLAUSE_MARK.finditer(text)))
    rests = (phrases(f"product.{fact}").rest_after(text[start:]) for start in starts)
    return next((rest for rest in rests if rest is not None), None)


def shown_stock(page: ProductPage) -> ShownStock:
    """The first statement by the heading. Where the product can be bought, bad news may be about one size only."""
    can_buy = any(_is_enabled(button) and page.is_shown(button) for button in page.buy_buttons)
    for text, owner in page.pieces:
        if len(text) > _LONGEST_LINE or page.distance(owner) not in _STOCK_REACH or page.holds_heading(owner):
            continue
        state = stock_from_text(text)
        if state == "unknown" or not page.is_shown(owner):
            continue
        if state == "in_stock":
            return ShownStock(state, can_buy)
        nearby = list(islice(page.branch(owner), _NEARBY_LEVELS))
        if any(is_marked(node, "variant") for node in nearby):
            continue
        is_stock_line = ":" in text or any(is_marked(node, "stock") for node in nearby)
        if not can_buy:
            return ShownStock(state, is_stock_line or len(text) <= _LONGEST_NOTICE)
        if is_stock_line and owner.tag != "button":
            return ShownStock(state, False)
    return ShownStock("unknown", False)


def _is_enabled(button: Element) -> bool:
    return button.get("disabled") is None and "disabled" not in button.get("class", "").split()
