"""What the list adds to the comparison of two products: whether a doubtful difference holds, and what is missing."""

from typing import Literal, NamedTuple

from shopbot_scrapy.gtin import read_gtin
from shopbot_scrapy.items import Match
from shopbot_scrapy.matching.aspects import Certainty
from shopbot_scrapy.matching.parsing.quantities import UNITS
from shopbot_scrapy.matching.pool import Contender, Pool
from shopbot_scrapy.matching.terms import Term, TermType
from shopbot_scrapy.matching.variants import open_options

LONGEST_REASON = 3  # terms
BRIEF_QUERY = 3  # terms
FEW_HITS = 5  # a longer list for a number that no title shows is padding
ANOTHER_VARIANT = "its price may be that of another variant"
HIT = 0.6  # the relevance of a lone hit


class Verdict(NamedTuple):
    match: Match
    relevance: float
    reason: str | None = None


class Objection(NamedTuple):
    match: Literal["near", "other"]
    """The best that the offer can be."""
    reason: str


def objection(pool: Pool, candidate: Contender) -> Objection | None:
    if found := candidate.difference:
        if found.certainty >= (Certainty.POSSIBLE if pool.complete else Certainty.SURE):
            return Objection(found.match, found.reason)
        if found.certainty is Certainty.LIKELY:
            return Objection("near", f"perhaps {found.reason}")
    if candidate.offer.price_from and (options := open_options(pool.query, candidate.listing)):
        return Objection("near", f"{ANOTHER_VARIANT} than {options[0].text}")
    if pool.query.is_long:
        return None
    for term, word in pool.intrusions(candidate).items():
        if term.type is TermType.MODEL and word not in UNITS:
            return Objection("near", f"another model: {word} {term.text}")
    if (pool.asks_for_one_product or candidate.ends_on_a_name) and pool.is_oddly_cheap(candidate):
        return Objection("near", "far cheaper than the others, and perhaps made for it")
    if pool.may_sell_an_unknown(candidate):
        return Objection("near", "priced or packed unlike the others, and perhaps something else")
    return None


def omission(pool: Pool, candidate: Contender) -> Objection | None:
    """In a query of up to three terms each one counts. In one of four, a plain word may be left to the model."""
    query = pool.query
    if query.is_long or candidate.has_part_number:
        return None
    is_a_kind_in_a_size = query.title.has_clear_head and query.title.sizes and not query.names_model
    needed = [
        term
        for term in candidate.lacking
        if len(query.terms) <= BRIEF_QUERY
        or term.type in (TermType.MODEL, TermType.PART_NUMBER, TermType.VARIANT)
        or (is_a_kind_in_a_size and any(term not in other.lacking for other in pool.candidates))
        or (pool.complete and (query.has_numbers or term in pool.brands or term.type is not TermType.WORD))
    ]
    return Objection("near", not_mentioned(needed)) if needed else None


def not_mentioned(terms: list[Term]) -> str:
    return f"does not mention {', '.join([term.text for term in terms[:LONGEST_REASON]])}"


def hit_for_number(pool: Pool, candidate: Contender) -> Verdict | None:
    """For a query that is a GTIN or a part number: shops find products by numbers that their lists do not show."""
    query, offer = pool.query, candidate.offer
    if query.barcode and read_gtin(offer.gtin):
        is_same = read_gtin(offer.gtin) == query.barcode
        return Verdict("exact", 1.0) if is_same else Verdict("other", 0.0, f"another GTIN: {offer.gtin}")
    hits = pool.shops[offer.shop]
    if not candidate.lacking or candidate.difference or len(hits) > FEW_HITS or not all(hit.lacking for hit in hits):
        return None
    if offer.price_from:
        return Verdict("near", HIT / len(hits), ANOTHER_VARIANT)
    if pool.has_complete_twin(candidate) or (query.barcode and len(hits) == 1 and not pool.complete):
        return Verdict("exact", HIT)
    return Verdict("near", HIT / len(hits), f"found by the shop, but does not show {query.terms[0].text}")
