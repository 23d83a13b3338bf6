"""A salary in words, as numbers that can be compared."""

import re
from decimal import Decimal
from functools import cache
from typing import Literal, NamedTuple, get_args

from shopbot_scrapy.reading.terms.cues import joins_a_range
from shopbot_scrapy.reading.terms.money import Amount, currency_of, find_amounts, multiples, parse_number
from shopbot_scrapy.vocabulary import phrases

Period = Literal["hour", "day", "week", "month", "year"]

_PERIODS: dict[str | None, Period] = {f"periods.{period}": period for period in get_args(Period)}
_PERIOD_WORDS = phrases(*map(str, _PERIODS))
_SHORTEST_CLEAR_WORD = 5
_REACH = 30
_WORD_START = re.compile(r"/|\b\w")


class Salary(NamedTuple):
    low: Decimal
    high: Decimal
    """The same as `low` where the text gives one amount."""
    currency: str | None
    period: Period | None


def read_salary(text: str, usual_currency: str | None = None) -> Salary | None:
    """The first amount or range that has a currency sign; failing that, one that has a period, or is the whole text.

    >>> read_salary("PKR 80,000 - 85,000 per month")
    Salary(low=Decimal('80000'), high=Decimal('85000'), currency='PKR', period='month')
    """
    text = _multiplied(text)
    found = []
    for low, high in _ranges(text):
        values = sorted(filter(None, (low.value(), high.value())))
        sign, period = low.sign or high.sign, _period(text[: low.start], text[high.end :])
        if values and (sign or period or not text[: low.start].strip() + text[high.end :].strip()):
            found.append((sign is None, Salary(values[0], values[-1], currency_of(sign, usual_currency), period)))
    return min(found, key=lambda pair: pair[0])[1] if found else None


def _ranges(text: str) -> list[tuple[Amount, Amount]]:
    ranges: list[tuple[Amount, Amount]] = []
    for amount in find_amounts(text, bare=True):
        if ranges and joins_a_range(_after_period(text[ranges[-1][1].end : amount.start]), text[: ranges[-1][0].start]):
            ranges[-1] = (ranges[-1][0], amount)
        else:
            ranges.append((amount, amount))
    return ranges


def _after_period(gap: str) -> str:
    """Each end may have its own: "$80,000/yr - $95,000/yr"."""
    return _PERIOD_WORDS.rest_after(phrases("prices.per").rest_after(gap) or gap) or gap


def _period(before: str, after: str) -> Period | None:
    """Short words such as "an" or "ay" mean a period only after the amount itself, or after "per"."""
    clauses = (after[start.start() :] for start in _WORD_START.finditer(after[:_REACH]))
    for text in (*filter(None, map(phrases("prices.per").rest_after, clauses)), after):
        if key := _PERIOD_WORDS.match(text):
            return _PERIODS[key]
    clear = (
        key
        for word, key in _PERIOD_WORDS.findall(f"{after} {before}").items()
        if len(word) >= _SHORTEST_CLEAR_WORD or not word.isascii()
    )
    return _PERIODS.get(min(clear, default=None))


def _multiplied(text: str) -> str:
    """With "80-95k" written out as "80000-95000"."""
    factors, pattern = _multiples()

    def written_out(match: re.Match[str]) -> str:
        low, high = (parse_number(match[end] or "") for end in ("low", "high"))
        if high is None:
            return match[0]
        factor = factors[match["word"].lower()]
        start = f"{low * factor:.0f}-" if low and low <= high else match[0][: match.start("high") - match.start()]
        return f"{start}{high * factor:.0f}"

    return pattern.sub(written_out, text)


@cache
def _multiples() -> tuple[dict[str, int], re.Pattern[str]]:
    factors = multiples()
    number, word = r"\d[\d.,]{0,12}", "|".join(sorted(factors, key=len, reverse=True))
    source = rf"(?:(?P<low>{number}) ?[-–—~〜～] ?)?(?P<high>{number}) ?(?P<word>{word})(?![a-zà-žа-я])\.?"
    return factors, re.compile(source, re.IGNORECASE)
