"""Clues for a job posting's salary, location and company, for boards whose markup names none of them."""

from collections.abc import Callable
from functools import cache, lru_cache

from babel.core import Locale, get_global

from shopbot_scrapy.induction.columns import Cell
from shopbot_scrapy.induction.scoring import Clues
from shopbot_scrapy.induction.witnesses import words_in
from shopbot_scrapy.reading.salary import read_salary
from shopbot_scrapy.reading.terms.money import find_amounts
from shopbot_scrapy.vocabulary import LANGUAGES
from shopbot_scrapy.vocabulary.matcher import Phrases

_LONGEST_NAME = 60
_WORDS_PER_PLACE = 4


def _salary_clues(cell: Cell, title: str) -> Clues:
    """An element round the amount must win over the amount alone, if it adds the currency, an end or the period."""
    salary = _currency_sign(cell.value) and read_salary(cell.value)
    return {"salary_parts": 1 + (salary.high > salary.low) + bool(salary.period)} if salary else {}


def _currency_sign(text: str) -> str | None:
    return next((amount.sign for amount in find_amounts(text)), None)


def _location_clues(cell: Cell, title: str) -> Clues:
    language = cell.record.page.root.get("lang", "")[:2].lower()
    return {"place_name": 1} if _is_a_place(cell.value, language if language in LANGUAGES else "en") else {}


@lru_cache(maxsize=2**10)
def _is_a_place(text: str, language: str) -> bool:
    return _WORDS_PER_PLACE * len(_places(language).findall(text)) >= len(words_in(text))


def _company_clues(cell: Cell, title: str) -> Clues:
    record, _, value = cell
    words, text = words_in(value), record.text(record.element)
    if len(value) > _LONGEST_NAME or not value[0].isalpha() or _location_clues(cell, title):
        return {}
    logos = (words_in(label) for place, label in record.labels.items() if place.element.tag == "img")
    clues = {
        "like_the_logo": any(words <= logo and not words_in(title) <= logo for logo in logos),
        "beside_title": f"{title} {value}" in text or f"{value} {title}" in text,
    }
    return clues if any(clues.values()) else {}


POSTING_CLUES: dict[str, Callable[[Cell, str], Clues]] = {
    "salary": _salary_clues,
    "location": _location_clues,
    "company": _company_clues,
}
"""By the attribute's name. Each takes a cell and its record's title."""
POSTING_MARKERS = {"salary": _currency_sign}


@cache
def _places(language: str) -> Phrases:
    """The countries and time zones' cities in Unicode CLDR. They are few, but a board lists many jobs in them."""
    english, local = Locale("en"), Locale.parse(language)
    names = {*english.territories.values(), *local.territories.values()}
    names |= {zone.rpartition("/")[2] for zone in get_global("zone_territories")}
    names |= {zone["city"] for zone in local.time_zones.values() if "city" in zone}
    return Phrases((name, "place") for name in names)
