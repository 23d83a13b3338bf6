"""Amounts as people write them, put as titles do: "half a litre" is 0.5 litre."""

import re
import unicodedata
from fractions import Fraction
from functools import cache

from shopbot_scrapy.matching.parsing.quantities import mentions, plain_number
from shopbot_scrapy.matching.text import any_of, fold
from shopbot_scrapy.vocabulary import words


def in_decimals(text: str) -> str:
    """Only before a weight or a volume, so "half fat milk" and "1/2 inch drill" stay as they are.

    >>> [in_decimals(text) for text in ("1 1/2 kg flour", "ein halbes Pfund Quark", "half fat milk")]
    ['1.5 kg flour', '0.25 kg Quark', 'half fat milk']
    """
    return _amount().sub(_rewritten, text)


@cache
def meanings(key: str) -> dict[str, str]:
    """Of a list whose entries are such as "6: six, half a dozen", by phrase."""
    entries = (entry.partition(": ") for entry in words(f"lists.{key}"))
    return {phrase: meaning for meaning, _, phrases in entries for phrase in phrases.split(", ")}


def _rewritten(found: re.Match[str]) -> str:
    size, _, unit = meanings("measures").get(found["unit"].lower(), f"1 {found['unit']}").partition(" ")
    parts = [part.lower() for part in found.group("alone", "whole", "part", "after") if part]
    is_plain = unit == found["unit"] and parts == [found["whole"]]
    if is_plain or not any(one.quantity.dimension in ("mass", "volume") for one in mentions(fold(f"1 {unit}"))):
        return found[0]
    digits = f"{sum(map(_value, parts)) * float(size):.4f}"
    # Three decimals would be read as thousands.
    return f"{digits.rstrip('0').rstrip('.') if digits.endswith('00') else digits} {unit}"


def _value(text: str) -> float:
    if number := meanings("fractions").get(text) or meanings("numbers").get(text):
        return float(number)
    if "/" in text:
        return float(Fraction(text))
    return unicodedata.numeric(text) if len(text) == 1 else plain_number(text)


@cache
def _amount() -> re.Pattern[str]:
    added = any_of(phrase for phrase, number in meanings("fractions").items() if number.startswith("+"))
    alone = any_of(phrase for phrase, number in meanings("fractions").items() if not number.startswith("+"))
    fraction = "[¼-¾⅐-⅞]|(?<![0-9])[1-7]/[2-8]"
    whole = rf"[0-9]{{1,6}}(?:[.,][0-9]+)?|{any_of(meanings('numbers'))}"
    return re.compile(
        rf"(?<![\w/.,])(?:(?P<alone>{fraction}|{alone})|(?P<whole>{whole})(?:[ -]?(?P<part>{fraction}|{added}))?)"
        rf"(?:[ -]|(?<![a-z]))(?P<unit>{any_of(meanings('measures'))}|[a-z]+)\b(?: (?P<after>{added})\b)?",
        re.IGNORECASE,
    )
