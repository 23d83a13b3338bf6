"""Keeps text from shops harmless where it is shown, and words counts for people."""

import re
from decimal import Decimal

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "＝", "＋", "－", "＠")


def one_line(text: str) -> str:
    """Without the control characters that could steer a terminal or turn the text's direction."""
    return text if text.isprintable() else " ".join(_CONTROLS.sub(" ", text).split())


def spreadsheet_cell(text: str) -> str:
    """Marked as text if a spreadsheet would take it for a formula."""
    return f"'{text}" if text.lstrip(" ").startswith(_FORMULA_STARTS) else text


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def money(amount: Decimal | None, currency: str | None) -> str:
    """With at least two decimals, and all that it has.

    >>> money(Decimal("1200.5"), "EUR")
    '1,200.50 EUR'
    """
    if amount is None:
        return "no price"
    digits = max(2, -int(amount.normalize().as_tuple().exponent))
    return f"{amount:,.{digits}f} {currency or ''}".rstrip()


def stars(rating: float | None, reviews: int | None) -> str | None:
    return (f"{rating:g} of 5" + (f" ({counted(reviews, 'review')})" if reviews else "")) if rating else None


def duration(seconds: float) -> str:
    """In the largest unit that fits: "3 hours"."""
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= length:
            return counted(int(seconds // length), unit)
    return counted(round(seconds), "second")
