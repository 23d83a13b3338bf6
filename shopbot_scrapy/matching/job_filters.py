"""Holds a posting against a lowest salary and a highest age."""

from datetime import UTC, datetime

from shopbot_scrapy.items import Offer
from shopbot_scrapy.matching.criteria import MinSalary
from shopbot_scrapy.money.rates import Rates
from shopbot_scrapy.reading.age import find_age, read_age
from shopbot_scrapy.reading.salary import Salary, read_salary
from shopbot_scrapy.text import counted

PER_YEAR = {"hour": 52 * 40, "day": 52 * 5, "week": 52, "month": 12, "year": 1}  # full time


def salary_of(offer: Offer, usual_currency: str | None = None) -> Salary | None:
    """An amount outside the salary field counts only if it has a currency and a period, as a bonus has not."""
    usual_currency = offer.currency or usual_currency
    stated = read_salary(offer.attributes.get("salary", ""), usual_currency)
    if stated and stated.period:
        return stated
    in_text = read_salary(offer.text, usual_currency)
    if not (in_text and in_text.period):
        return stated
    if stated:
        return in_text if in_text.high == stated.high else stated
    return in_text if in_text.currency else None


def unmet_salary(least: MinSalary, offer: Offer, rates: Rates, currency: str | None) -> str | None:
    """A range passes if its top does. An amount without a period passes if it would as a year's pay."""
    salary = salary_of(offer, currency)
    if salary is None:
        return "states no salary"
    top = rates.convert(salary.high, salary.currency, currency)
    if top is None:
        return f"no rate from {salary.currency or 'its unknown currency'} to {currency}"
    if top * PER_YEAR[salary.period or "year"] >= least.amount * PER_YEAR[least.period]:
        return None
    shortfall = " ".join(filter(None, [f"pays less than {least.amount}", currency, f"per {least.period}"]))
    return shortfall if salary.period else f"states no period, and perhaps {shortfall}"


def unmet_age(most_days: int, offer: Offer) -> str | None:
    seen = datetime.fromisoformat(offer.seen_at) if offer.seen_at else datetime.now(UTC)
    age = read_age(offer.attributes.get("date", ""), seen.date())
    if age is None:
        age = find_age(offer.text)
    if age is None:
        return "states no date"
    return f"older than {counted(most_days, 'day')}" if age > most_days else None
