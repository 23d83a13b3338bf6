from decimal import Decimal

import pytest

from shopbot_scrapy.reading.salary import read_salary


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("PKR 80,000 - 85,000 per month", (80000, 85000, "PKR", "month")),
        ("£12.50 an hour", (Decimal("12.50"), Decimal("12.50"), "GBP", "hour")),
        ("£45k to £52.5k per annum + 25 days of holiday", (45000, 52500, "GBP", "year")),
        ("45-55 k€ par an", (45000, 55000, "EUR", "year")),
        ("45.000 bis 55.000 € brutto pro Jahr", (45000, 55000, "EUR", "year")),
        ("2 500 € brut / mois", (2500, 2500, "EUR", "month")),
        ("₹3,00,000 - ₹6,00,000 a year", (300000, 600000, "INR", "year")),
        ("₹80K - ₹1L", (80000, 100000, "INR", None)),
        ("от 100 000 до 150 000 ₽ за месяц", (100000, 150000, "RUB", "month")),
        ("年収400万円～600万円", (4000000, 6000000, "JPY", "year")),
        ("Monthly salary: 3 000 zł", (3000, 3000, "PLN", "month")),
        ("80 000 – 95 000 Kč/měsíc", (80000, 95000, "CZK", "month")),
        ("£80,000/yr - £95,000/yr", (80000, 95000, "GBP", "year")),
        ("2 posts, $90,000", (90000, 90000, None, None)),
        ("60000 - 70000", (60000, 70000, None, None)),
    ],
)
def test_a_salary_keeps_both_ends_its_currency_and_its_period(text, expected):
    assert read_salary(text) == expected


def test_the_boards_currency_settles_an_ambiguous_sign():
    assert read_salary("$25/hr", "CAD") == (25, 25, "CAD", "hour")


@pytest.mark.parametrize("text", ["", "Competitive", "Posted 3 days ago", "Grade 7"])
def test_what_is_no_salary(text):
    assert read_salary(text) is None
