import datetime
from decimal import Decimal

import pytest

from shopbot_scrapy.domains.loader import load_domain
from shopbot_scrapy.items import Offer
from shopbot_scrapy.matching.criteria import SearchCriteria
from shopbot_scrapy.matching.evidence import Listing
from shopbot_scrapy.matching.filters import limit_currency, unmet_filter
from shopbot_scrapy.money.rates import Rates, RateTable

RATES = Rates(lambda: RateTable(datetime.date(2026, 1, 2), {"EUR": Decimal(1), "USD": Decimal(2)}))


def reasons(offers, domain, **arguments):
    criteria = SearchCriteria.from_arguments(load_domain(domain), {"q": offers[0].title} | arguments)
    currency = limit_currency(criteria, offers, RATES)
    return [unmet_filter(criteria, Listing(offer), RATES, currency) for offer in offers]


def mug(price, currency):
    return Offer(title="Mug", price=Decimal(price), currency=currency)


def posting(text="", **attributes):
    return Offer(title="Baker", text=text, attributes=attributes, seen_at="2026-03-10T08:00:00+00:00")


def test_a_price_limit_is_held_in_one_currency():
    offers = [mug(15, "USD"), mug(25, "USD"), mug(15, "EUR"), mug(15, "AED")]
    assert reasons(offers, "general", max_price="20") == [None, *["dearer than 20 USD"] * 2, "no rate from AED to USD"]


def test_a_price_limit_in_a_currency_without_a_rate():
    offers = [mug(15, "AED"), mug(15, "USD")]
    assert reasons(offers, "general", max_price="20", currency="AED") == [None, "no rate from USD to AED"]


@pytest.mark.parametrize(
    ("offer", "reason"),
    [
        (posting(salary="€25 per hour"), None),
        (posting(salary="€24 per hour"), "pays less than 52000 EUR per year"),
        (posting(salary="€200 a day"), None),
        (posting(salary="€1,000 per week"), None),
        (posting(salary="3.500 - 4.500 € pro Monat"), None),
        (posting(salary="USD 100,000 a year"), "pays less than 52000 EUR per year"),
        (posting(salary="€45k - €55k"), None),
        (posting(salary="€30"), "states no period, and perhaps pays less than 52000 EUR per year"),
        (posting("Baker €30 per hour", salary="€30"), None),
        (posting("Baker, nights, €60,000 per year"), None),
        (posting("Baker at a €90,000 start-up"), "states no salary"),
        (posting(salary="Competitive"), "states no salary"),
        (posting(salary="PKR 80,000 - 85,000 per month"), "no rate from PKR to EUR"),
    ],
)
def test_lowest_salary(offer, reason):
    assert reasons([offer], "jobs", min_salary="52000", currency="EUR") == [reason]


def test_a_lowest_salary_is_in_the_commonest_currency():
    offers = [posting(salary=f"{pay} per month") for pay in ("USD 3000", "USD 2000", "EUR 2000")]
    assert reasons(offers, "jobs", min_salary="3000/month") == [None, "pays less than 3000 USD per month", None]


def test_highest_age():
    offers = [posting(date="2026-03-03"), posting(date="2026-03-02"), posting("Baker vor 2 Tagen"), posting()]
    assert reasons(offers, "jobs", max_age="7") == [None, "older than 7 days", None, "states no date"]
