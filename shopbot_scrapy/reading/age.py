"""How old a posting is, from "3 days ago", "gestern" or a date. The phrases and the months are Babel's CLDR data."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from functools import cache
from itertools import product
from typing import Literal

from babel.dates import format_date, format_timedelta, get_month_names

from shopbot_scrapy.vocabulary import LANGUAGES, Phrases, phrases

_Unit = Literal["minute", "hour", "day", "week", "month", "year"]
_Width = Literal["long", "short", "narrow"]

_HOUR = 1 / 24
_DAYS: dict[_Unit, float] = {"minute": _HOUR / 60, "hour": _HOUR, "day": 1, "week": 7, "month": 30, "year": 365}
_WIDTHS: tuple[_Width, ...] = ("long", "short", "narrow")
_COUNTS = (1, 2, 3, 5, 11, 21)  # between them they take every plural form
_NAMED_DAYS = {"age.today": 0, "age.yesterday": 1}

_NUMBER = re.compile(r"(?<!\d)\d{1,4}(?!\d)")
_OR_MORE = re.compile(rf"({_NUMBER.pattern})\+")
_BARE = re.compile(r"(\d{1,3})(h|d|w|mo)\+?")
_WORD = re.compile(r"[^\s\d.,:/()-]+")
_TIME = re.compile(r"\d\d?:\d\d(?::\d\d)?")
_YEAR_FIRST = re.compile(r"(?<!\d)(\d{4})\D{1,2}(\d\d?)\D{1,2}(\d\d?)(?!\d)")
_YEAR_LAST = re.compile(r"(?<!\d)(\d\d?)([./-]) ?(\d\d?)(?:\2 ?(\d{4}|\d\d))?(?!\d)")


def read_age(text: str, today: date) -> int | None:
    """The age in whole days, from the text of a date field.

    >>> [read_age(text, date(2026, 3, 10)) for text in ("vor 2 Tagen", "Posted yesterday", "3 mars", "Full time")]
    [2, 1, 7, None]
    """
    if (age := find_age(text)) is not None:
        return age
    if bare := _BARE.fullmatch(text):
        return int(int(bare[1]) * next(days for unit, days in _DAYS.items() if unit.startswith(bare[2])))
    if days := _uncounted_phrases().search(text):
        return int(float(days))
    if named := phrases(*_NAMED_DAYS).search(text):
        return _NAMED_DAYS[named]
    # A board's date may be a day ahead of ours.
    ages = [(today - day).days for day in _dates(_TIME.sub("", text), today.year) if day <= today + timedelta(1)]
    return max(min(ages), 0) if ages else None


def find_age(text: str) -> int | None:
    """The age in whole days from any text, in which only a phrase such as "3 days ago" is unmistakable."""
    found = _counted_phrases().findall(_OR_MORE.sub(lambda match: str(int(match[1]) + 1), text))
    if not found:
        return None
    phrase = max(found, key=len)
    number = _NUMBER.search(phrase)
    return int(float(found[phrase]) * (int(number[0]) if number else 1))


def _in_words(count: int, unit: _Unit, width: _Width, language: str) -> str:
    past = -timedelta(days=count * _DAYS[unit])
    return format_timedelta(past, unit, threshold=math.inf, add_direction=True, format=width, locale=language)


@cache
def _counted_phrases() -> Phrases:
    """Each is labelled with the days that it stands for, to be multiplied by its number if it has one."""
    labels: dict[str, str] = {}
    for language, unit, width, count in product(LANGUAGES, _DAYS, _WIDTHS, _COUNTS):
        phrase = _in_words(count, unit, width, language)
        if not phrase.startswith(("-", "−")):  # "-3 j" is "3 j" to the matcher
            days = _DAYS[unit] * (1 if _NUMBER.search(phrase) else count)  # Arabic has a word for "two days"
            labels.setdefault(_NUMBER.sub("{n}", phrase), str(days))
    return Phrases(labels.items())


@cache
def _uncounted_phrases() -> Phrases:
    """Those with a word for "one", as in "vor einer Woche"."""
    return Phrases(
        (_NUMBER.sub("...", _in_words(1, unit, "long", language)).removeprefix("..."), str(days))
        for language, (unit, days) in product(LANGUAGES, _DAYS.items())
    )


def _dates(text: str, this_year: int) -> Iterator[date]:
    """Every date that the text may mean: 03/04 is one in March and one in April, of this year or the last."""
    for year, month, day in _readings(text):
        for full_year in (this_year, this_year - 1) if year is None else (2000 + year % 100,):
            with suppress(ValueError):
                yield date(full_year, month, day)


def _readings(text: str) -> list[tuple[int | None, int, int]]:
    """Year, month and day."""
    if match := _YEAR_FIRST.search(text):
        return [(int(match[1]), int(match[2]), int(match[3]))]
    if name := max((word for word in _WORD.findall(text.casefold()) if word in _months()), key=len, default=None):
        numbers = _NUMBER.findall(text)
        year = next((int(number) for number in numbers if len(number) == 4), None)
        days = [int(number) for number in numbers if len(number) <= 2]
        return [(year, month, day) for month in _months()[name] for day in days[:1]]
    if match := _YEAR_LAST.search(text):
        first, second, year = int(match[1]), int(match[3]), int(match[4]) if match[4] else None
        return [(year, second, first)] + ([] if match[2] == "." else [(year, first, second)])
    return []


@cache
def _months() -> dict[str, set[int]]:
    """One name may be two months: "listopada" is October in Croatian and November in Polish."""
    months = defaultdict(set)
    for language in LANGUAGES:
        for number, abbreviation in get_month_names("abbreviated", locale=language).items():
            for text in (abbreviation, format_date(date(2000, number, 1), "long", locale=language)):
                months[max(_WORD.findall(text.casefold()), key=len, default="")].add(number)
    return {name: numbers for name, numbers in months.items() if len(numbers) <= 2}  # not the "month" of "month 3"
