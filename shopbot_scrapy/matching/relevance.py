"""Is this offer the thing that was asked for?"""

from typing import NamedTuple

from shopbot_scrapy.items import Offer
from shopbot_scrapy.matching.evidence import Finding, Listing
from shopbot_scrapy.matching.filters import unmet_filter
from shopbot_scrapy.matching.lexicon import LEXICON
from shopbot_scrapy.matching.lookalikes import lookalike
from shopbot_scrapy.matching.query import Query
from shopbot_scrapy.matching.rates import BUNDLED_RATES, Rates
from shopbot_scrapy.matching.terms import Kind
from shopbot_scrapy.matching.wish import Wish

ENOUGH = 0.6  # of the query's weight
ENOUGH_WITH_PART_NUMBER = 0.3
LONG_QUERY = 4  # terms found, past which the one that is lacking may be a shop's own wording
DOUBT = 0.6  # the score's factor for what may be an accessory, an upgrade or the like


class Verdict(NamedTuple):
    score: float
    """From 0 to 1, where 1 says that the title has every term of the query."""
    set_aside: str | None = None
    """Why the offer is not what was asked for."""


def judge(wish: Wish, offer: Offer, rates: Rates | None = None) -> Verdict:
    """Holds an offer against the query and the filters. `rates` serve a price range in another currency."""
    listing = Listing(offer)
    score, reason = _against_query(wish, listing) if wish.query.terms else (1.0, None)
    if terms := wish.profile_terms:
        fit = _score([listing.find(term) for term in terms]) / sum(term.weight for term in terms)
        score = (score + fit) / 2 if wish.query.terms else fit
        reason = reason or (None if score else "nothing of the profile")
    return Verdict(round(score, 3), reason or unmet_filter(wish, listing, rates or BUNDLED_RATES))


def _against_query(wish: Wish, listing: Listing) -> tuple[float, str | None]:
    query, domain = wish.query, wish.domain
    findings = [listing.find(term) for term in query.terms]
    score = _score(findings) / query.weight
    if reason := _shortfall(query, listing, findings):
        return score, reason
    if other := lookalike(query, listing, findings, accessories=domain.priced and domain.accessories):
        return score * DOUBT, other.reason if other.is_certain else None
    return score, None


def _score(findings: list[Finding]) -> float:
    return sum([finding.quality * finding.term.weight for finding in findings])


def _shortfall(query: Query, listing: Listing, findings: list[Finding]) -> str | None:
    """What the offer lacks, if that is more than shops differ by in naming one product."""
    lacking = [finding for finding in findings if not finding.quality]
    if not lacking:
        return None
    has_part_number = any(finding.quality and finding.term.is_part_number for finding in findings)
    for term, _, _, rival in lacking:
        if rival:
            return f"another {term.aspect}: {rival}"
    share = 1 - sum(finding.term.weight for finding in lacking) / query.weight
    if has_part_number:
        is_enough = share >= ENOUGH_WITH_PART_NUMBER
    else:
        is_enough = share >= ENOUGH and not any(_is_essential(f, query, listing, findings) for f in lacking)
    return None if is_enough else f"does not mention {', '.join(finding.term.text for finding in lacking)}"


def _is_essential(lacking: Finding, query: Query, listing: Listing, findings: list[Finding]) -> bool:
    term = lacking.term
    if term.kind is Kind.VARIANT:
        return True
    if sum(finding.quality > 0 and finding.term.kind is not Kind.FILLER for finding in findings) >= LONG_QUERY:
        return False
    if term.kind is not Kind.WORD:
        return term.kind is Kind.MODEL or (term.kind is Kind.SIZE and not term.quantity)
    if term is query.terms[0]:
        # A title that leaves the maker out starts with the product's name; another maker's starts with that maker.
        return bool(listing.offer.brand) or not any(f.match and f.match.start() == 0 for f in findings)
    is_accessory = term.text in LEXICON.accessories or term.text in LEXICON.parts
    return is_accessory or (term is query.plain_words[-1] and not query.names_model)
