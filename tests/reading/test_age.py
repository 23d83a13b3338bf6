from datetime import date, timedelta

import pytest
from babel.dates import format_date, format_timedelta

from shopbot_scrapy.reading.age import find_age, read_age
from shopbot_scrapy.vocabulary import LANGUAGES

TODAY = date(2026, 3, 10)
AGES = {
    "3 days ago": 3,
    "Posted 23d ago": 23,
    "Posted 2mo ago": 60,
    "30+ days ago": 31,
    "< 1 hour ago": 0,
    "48 hours ago": 2,
    "a month ago": 30,
    "18d": 18,
    "Just posted": 0,
    "vor 2 Tagen": 2,
    "vor einer Woche": 7,
    "Gestern, 14:05": 1,
    "il y a 28 jours": 28,
    "3日前": 3,
    "2026-03-04T09:30:00Z": 6,
    "04.03.2026": 6,
    "03.04.25": 341,
    "23-02-2026": 15,
    "03/04/2026": 6,
    "Mar 4": 6,
    "28 December": 72,
    "mar. 3 février 2026": 35,
    "2026-03-11": 0,
    "2026-04-30": None,
    "31.02.2026": None,
    "five days ago": None,
    "3 days a week": None,
    "Full time": None,
    "": None,
}


@pytest.mark.parametrize(("text", "days"), AGES.items())
def test_a_date_field(text, days):
    assert read_age(text, TODAY) == days


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_language(language):
    for days in (1, 2, 4, 14, 90):
        assert read_age(format_timedelta(timedelta(-days), add_direction=True, locale=language), TODAY) == days


@pytest.mark.parametrize("language", sorted(set(LANGUAGES) - {"vi"}))  # Vietnamese months have no names
def test_a_date_in_words(language):
    assert read_age(format_date(date(2026, 2, 17), "long", locale=language), TODAY) == 21


def test_other_spans_of_time_in_a_record_are_no_age():
    record = "Baker, 3 years of experience, 4 days a week. Apply today, start 01.02.2026."
    assert find_age(record) is None
    assert find_age(f"{record} 5 days ago") == 5
