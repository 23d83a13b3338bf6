"""Is this offer the thing that was asked for?"""

from typing import NamedTuple

from shopbot_scrapy.items import Offer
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
