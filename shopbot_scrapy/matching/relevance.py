"""Is this offer the thing that was asked for?"""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from shopbot_scrapy.domains.loader import load_domain
from shopbot_scrapy.items import Match, Offer
from shopbot_scrapy.matching.criteria import SearchCriteria
from shopbot_scrapy.matching.evidence import Evidence, Listing
from shopbot_scrapy.matching.filters import unmet_filter
from shopbot_scrapy.matching.lookalikes import lookalike
from shopbot_scrapy.matching.query import Query
from shopbot_scrapy.matching.rates import BUNDLED_RATES, Rates
from shopbot_scrapy.matching.shortfall import shortfall

DOUBT = 0.6  # the score's factor for what may be an accessory, an upgrade or the like


class Verdict(NamedTuple):
    score: float
    """From 0 to 1, where 1 says that the title has every term of the query."""
    set_aside: str | None = None
    """Why the offer is not what was asked for."""


def judge_offers(query: str, offers: Sequence[Mapping[str, Any]]) -> list[Match]:
    """Says of each offer, in a shop's own order, whether it is "exact", "near" or "other"."""
    records = [
        Offer(title=offer["title"], price=Decimal(offer["price"]) if offer.get("price") else None) for offer in offers
    ]
    judge_list(SearchCriteria(text=query, domain=load_domain()), records)
    return [record.match or "other" for record in records]


def judge_list(criteria: SearchCriteria, offers: Sequence[Offer], rates: Rates | None = None) -> None:
    """Fills in each offer's `match`, `match_reason`, `relevance` and `set_aside`."""
    listings = list(map(Listing, offers))
    verdicts = [_against_query(criteria.query, each) if criteria.query.terms else Verdict(1) for each in listings]
    best = max((score for score, reason in verdicts if not reason), default=1)
    for offer, (score, reason) in zip(offers, verdicts, strict=True):
        is_exact = not reason and score >= best - 0.08
        offer.match = "exact" if is_exact else "near" if score and reason != "an accessory" else "other"
        offer.match_reason = None if is_exact else reason or "a looser match"
        offer.relevance = judge(criteria, offer, rates).score
    shows_near = criteria.match == "near" or all(offer.match != "exact" for offer in offers)
    for offer, listing in zip(offers, listings, strict=True):
        is_shown = offer.match == "exact" or (shows_near and offer.match == "near")
        offer.set_aside = unmet_filter(criteria, listing, rates or BUNDLED_RATES) if is_shown else offer.match_reason
        if criteria.profile_terms and not offer.relevance:
            offer.match, offer.match_reason, offer.set_aside = "other", *["nothing of the profile"] * 2


def judge(criteria: SearchCriteria, offer: Offer, rates: Rates | None = None) -> Verdict:
    """Holds an offer against the query and the filters. `rates` serve a price range in another currency."""
    listing = Listing(offer)
    score, reason = _against_query(criteria.query, listing) if criteria.query.terms else (1.0, None)
    if criteria.profile_terms:
        fit = Evidence(criteria.profile_terms, listing).score
        score = (score + fit) / 2 if criteria.query.terms else fit
        reason = reason or (None if score else "nothing of the profile")
    return Verdict(round(score, 3), reason or unmet_filter(criteria, listing, rates or BUNDLED_RATES))


def _against_query(query: Query, listing: Listing) -> Verdict:
    evidence = Evidence(query.terms, listing)
    if query.is_barcode and evidence.lacking and not listing.offer.gtin:
        return Verdict(DOUBT)  # shops find products by barcodes that they do not show
    if reason := shortfall(query, evidence):
        return Verdict(evidence.score, reason)
    if other := lookalike(query, evidence):
        return Verdict(evidence.score * DOUBT, other.reason if other.is_certain else None)
    return Verdict(evidence.score)
