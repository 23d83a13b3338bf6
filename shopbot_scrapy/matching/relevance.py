"""Which of these offers are the thing that was asked for?"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal, InvalidOperation
from typing import Any

from shopbot_scrapy.domains.loader import load_domain
from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.items import Match, Offer
from shopbot_scrapy.matching.clues import ClueReader
from shopbot_scrapy.matching.criteria import MAX_QUERY_LENGTH, SearchCriteria
from shopbot_scrapy.matching.evidence import ELSEWHERE, Listing
from shopbot_scrapy.matching.filters import limit_currency, unmet_filter
from shopbot_scrapy.matching.grading import grade, grade_by_coverage
from shopbot_scrapy.matching.kind_differences import kinship_of
from shopbot_scrapy.matching.parsing.kinds import Kinship
from shopbot_scrapy.matching.pool import Pool
from shopbot_scrapy.matching.query import Query
from shopbot_scrapy.matching.relevance_model import relevance_model
from shopbot_scrapy.matching.requirement_verdicts import with_requirements
from shopbot_scrapy.matching.rules import Verdict
from shopbot_scrapy.matching.terms import Term, TermType
from shopbot_scrapy.matching.text import as_typed
from shopbot_scrapy.money.rates import BUNDLED_RATES, Rates
from shopbot_scrapy.money.totals import common_currency

TEXT_FIELDS = ("shop", "url", "currency", "brand", "category", "sku", "mpn", "gtin", "condition", "text")


def judge_offers(query: str, offers: Sequence[Mapping[str, Any]]) -> list[Match]:
    """Says of each offer whether it is "exact", "near" or "other", as a search would.

    The offers are in the shop's own order. Each has a `title`, and may have a `price`, `specs` and any of TEXT_FIELDS.

    >>> titles = ["Nova S3 2000 GB", "Nova S3 1TB", "Case for Nova S3"]
    >>> judge_offers("nova s3 2tb", [{"title": title} for title in titles])
    ['exact', 'near', 'other']
    """
    criteria = SearchCriteria.from_arguments(load_domain(), {"q": query[:MAX_QUERY_LENGTH]})
    records = [_as_offer(offer, position) for position, offer in enumerate(offers, 1)]
    judge_list(criteria, records)
    return [record.match or "other" for record in records]


def judge_list(criteria: SearchCriteria, offers: Sequence[Offer], rates: Rates | None = None) -> None:
    """Fills in each offer's `match`, `match_reason`, `relevance` and `set_aside`.

    The offers may come from many shops. The outcome depends neither on their order nor on earlier calls.
    """
    rates = rates or BUNDLED_RATES
    listings = list(map(Listing, offers))

    def by_words(asked: SearchCriteria) -> list[Verdict]:
        return _verdicts(_as_meant(asked, listings), listings, rates)

    verdicts = with_requirements(criteria, listings, by_words) if criteria.requirements else by_words(criteria)
    if criteria.profile_terms:
        verdicts = [_with_profile(criteria, *judged) for judged in zip(listings, verdicts, strict=True)]
    # Decided ahead of exclusions and filters: when those leave no exact offer, near ones do not take its place.
    shows_near = criteria.match == "near" or all(verdict.match != "exact" for verdict in verdicts)
    for listing, verdict in zip(listings, verdicts, strict=True):
        match, relevance, reason = _excluded(criteria, listing) or verdict
        offer = listing.offer
        offer.match, offer.relevance = match, round(relevance, 3)
        offer.match_reason = reason if not reason or offer.title.isascii() else as_typed(reason, offer.title.lower())
    currency = limit_currency(criteria, offers, rates)
    for offer, listing in zip(offers, listings, strict=True):
        is_shown = offer.match == "exact" or (offer.match == "near" and (shows_near or offer.unknown))
        offer.set_aside = unmet_filter(criteria, listing, rates, currency) if is_shown else offer.match_reason


def _as_meant(criteria: SearchCriteria, listings: Sequence[Listing]) -> Query:
    """ "ketle" means kettles if no title has that word, and some sell them."""
    words = [term.text for term in criteria.query.terms if term.type is TermType.WORD]
    is_found = all(any(word in each.title.pieces for each in listings) for word in words)
    if is_found or not criteria.corrected_text:
        return criteria.query
    meant = replace(criteria, text=criteria.corrected_text).query
    slips = set(criteria.query.title.pieces).difference(meant.title.pieces)
    is_sold = any(kinship_of(meant.title, each.title) is Kinship.SAME for each in listings)
    return meant if is_sold and all(slips.isdisjoint(each.title.pieces) for each in listings) else criteria.query


def answers_to_title(title: str, other: str) -> bool:
    """Whether a search for one title, with no word of it taken for a requirement, would call the other exact."""
    query = Query.prepare(title[:MAX_QUERY_LENGTH], load_domain())
    return verdicts_on(query, [Offer(title=other, position=1)], BUNDLED_RATES)[0].match == "exact"


def verdicts_on(query: Query, offers: Sequence[Offer], rates: Rates) -> list[Verdict]:
    """A search's judgement, for a list's own query. It changes no offer."""
    return _verdicts(query, list(map(Listing, offers)), rates)


def _verdicts(query: Query, listings: Sequence[Listing], rates: Rates) -> list[Verdict]:
    if not (query.terms and listings):
        return [Verdict("exact", 1.0)] * len(listings)
    model = relevance_model()
    pool = Pool(query, listings, _comparable_prices([each.offer for each in listings], rates), model.brands)
    if not query.is_priced:
        return grade_by_coverage(pool)
    reader, estimate = ClueReader(pool), model.estimator(query.specificity)
    return grade(pool, lambda candidate: estimate(reader.clues(candidate)))


def _comparable_prices(offers: Sequence[Offer], rates: Rates) -> list[float | None]:
    currency = common_currency([offer.currency for offer in offers if offer.price], rates)
    converted = [offer.price and rates.convert(offer.price, offer.currency, currency) for offer in offers]
    return [float(price) if price and price > 0 else None for price in converted]


def _with_profile(criteria: SearchCriteria, listing: Listing, verdict: Verdict) -> Verdict:
    fit = _coverage(criteria.profile_terms, listing)
    if criteria.query.terms:
        return verdict._replace(relevance=(verdict.relevance + fit) / 2)
    return Verdict("exact", fit) if fit else Verdict("other", fit, "nothing of the profile")


def _coverage(terms: Sequence[Term], listing: Listing) -> float:
    telling = [term for term in terms if term.type is not TermType.FILLER]
    found = [(term.weight, listing.find(term).quality) for term in telling]
    return sum([weight * quality for weight, quality in found if quality >= ELSEWHERE]) / sum(
        [t.weight for t in telling]
    )


def _excluded(criteria: SearchCriteria, listing: Listing) -> Verdict | None:
    phrase = criteria.exclusion_in(listing)
    return Verdict("other", 0.0, f"has the excluded {phrase!r}") if phrase else None


def _as_offer(fields: Mapping[str, Any], position: int) -> Offer:
    if not isinstance(fields.get("title"), str):
        raise WrongCallError(f"offer {position} has no title")
    try:
        price = None if fields.get("price") in (None, "") else Decimal(str(fields["price"]))
    except InvalidOperation:
        raise WrongCallError(f"offer {position}: {fields['price']!r} is no plain price such as 19.99") from None
    texts: dict[str, Any] = {name: str(fields[name]) for name in TEXT_FIELDS if fields.get(name)}
    if not isinstance(specs := fields.get("specs") or {}, Mapping):
        raise WrongCallError(f"offer {position}: its specs must map names to values")
    texts["specs"] = {str(name): str(value) for name, value in specs.items()}
    return Offer(
        title=fields["title"], price=price if price and price.is_finite() else None, position=position, **texts
    )
