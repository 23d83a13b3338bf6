"""What a person asked for beside the query: attributes, condition, stock, a price range, salary and age."""

import re
from collections.abc import Sequence

from shopbot_scrapy.items import Offer
from shopbot_scrapy.matching.criteria import SearchCriteria
from shopbot_scrapy.matching.evidence import EXACT, Listing
from shopbot_scrapy.matching.job_filters import salary_of, unmet_age, unmet_salary
from shopbot_scrapy.matching.text import fold
from shopbot_scrapy.money.rates import Rates
from shopbot_scrapy.money.totals import common_currency, comparison_currency, total_in

ISBN_BODY = slice(-10, -1)  # the nine digits that a book's ISBN-10 and ISBN-13 share
_ISBN = re.compile(r"(?:97[89])?\d{9}[\dx]")


def apply_filters(criteria: SearchCriteria, offers: Sequence[Offer], rates: Rates) -> None:
    """Sets aside the offers that fail a filter, and only those."""
    currency = limit_currency(criteria, offers, rates)
    for offer in offers:
        offer.set_aside = unmet_filter(criteria, Listing(offer), rates, currency)


def limit_currency(criteria: SearchCriteria, offers: Sequence[Offer], rates: Rates) -> str | None:
    """The one currency in which a limit is held for a whole list, whose offers have their `match`."""
    if criteria.currency:
        return criteria.currency
    if criteria.min_salary:
        return common_currency([salary.currency for salary in map(salary_of, offers) if salary], rates)
    has_price_limit = criteria.min_price is not None or criteria.max_price is not None
    return comparison_currency(None, offers, rates) if has_price_limit else None


def unmet_filter(criteria: SearchCriteria, listing: Listing, rates: Rates, currency: str | None) -> str | None:
    """Why the offer fails a filter, if it does. `currency` is the list's `limit_currency`."""
    for name, value in criteria.attributes.items():
        if not _has_attribute(criteria, listing, name):
            return f"{name} is not {value}"
    offer = listing.offer
    if criteria.in_stock and offer.availability in ("out_of_stock", "preorder"):
        return "not in stock"
    if criteria.min_salary and (reason := unmet_salary(criteria.min_salary, offer, rates, currency)):
        return reason
    if criteria.max_age is not None and (reason := unmet_age(criteria.max_age, offer)):
        return reason
    return _condition(criteria, listing) or _price(criteria, offer, rates, currency)


def _has_attribute(criteria: SearchCriteria, listing: Listing, name: str) -> bool:
    attribute, offer = criteria.domain.attributes[name], listing.offer
    stated = offer.attributes.get(name, "")
    if not attribute.pattern:
        source = Listing(Offer(title=f"{stated} | {offer.title}")) if stated else listing
        return source.has_all(criteria.attribute_terms[name])
    pattern = re.compile(attribute.pattern, re.IGNORECASE)
    if attribute.flag:
        return bool(pattern.search(f"{offer.title} | {stated}")) == (criteria.attributes[name] == "yes")
    record = f"{offer.title} | {offer.gtin or ''} | {stated or offer.text}"
    shown = fold(" | ".join(filter(None, [stated, *(value[0] for value in pattern.finditer(record))])))
    # A record that shows no such value may still have been found by it, as books are by their ISBN.
    if not shown or _is_same_book(criteria.attributes[name], shown):
        return True
    return Listing(Offer(title=shown)).has_all(criteria.attribute_terms[name], at_least=EXACT)


def _is_same_book(asked: str, shown: str) -> bool:
    asked, shown = (re.sub("[- ]", "", text.lower()) for text in (asked, shown))
    return bool(_ISBN.fullmatch(asked)) and asked[ISBN_BODY] in shown


def _condition(criteria: SearchCriteria, listing: Listing) -> str | None:
    if not criteria.domain.priced:
        return None
    condition = listing.title.condition
    if criteria.condition:
        return None if condition == criteria.condition else f"{condition}, not {criteria.condition}"
    return None if condition == "new" or criteria.query.title.condition != "new" else condition


def _price(criteria: SearchCriteria, offer: Offer, rates: Rates, currency: str | None) -> str | None:
    if criteria.min_price is None and criteria.max_price is None:
        return None
    if offer.price is None:
        return "no price to hold against the price range"
    total = total_in(currency, offer, rates)
    if total is None:
        return f"no rate from {offer.currency or 'its unknown currency'} to {currency}"
    if criteria.min_price is not None and total < criteria.min_price:
        return f"cheaper than {criteria.min_price} {currency or ''}".rstrip()
    if criteria.max_price is not None and total > criteria.max_price:
        return f"dearer than {criteria.max_price} {currency or ''}".rstrip()
    return None
