"""Whether an offer that lacks part of the query is another product, or the same one in another shop's words."""

from shopbot_scrapy.matching.evidence import Evidence
from shopbot_scrapy.matching.lexicon import ACCESSORY_NOUNS, LEXICON
from shopbot_scrapy.matching.query import Query
from shopbot_scrapy.matching.terms import Kind, Term
from shopbot_scrapy.matching.text import singular

ENOUGH = 0.6  # of the query's weight
ENOUGH_WITH_OPENING = 0.3
NAME_LENGTH = 3  # the terms with which a long query names its product, before it goes on to describe it
LONG_QUERY = 5  # terms


def shortfall(query: Query, evidence: Evidence) -> str | None:
    """Why the offer falls short of the query, if it does."""
    if not evidence.lacking:
        return None
    return _contradiction(query, evidence) or _omission(query, evidence)


def _contradiction(query: Query, evidence: Evidence) -> str | None:
    """A part number outweighs a short number, and what the query itself says is no rival."""
    for term, _, _, rival in evidence.findings:
        is_outweighed = evidence.part_numbers and term.kind is Kind.MODEL and not term.is_part_number
        if rival and not is_outweighed and not query.asked.issuperset(rival.split()):
            return f"another {term.aspect}: {rival}"
    return None


def _omission(query: Query, evidence: Evidence) -> str | None:
    """What the offer lacks, if that is more than shops differ by in naming one product."""
    lacking = evidence.lacking
    is_enough = _names_the_product(query, evidence) or (
        evidence.share >= ENOUGH and not any(_is_essential(term, query, evidence) for term in lacking)
    )
    if is_enough and not _lacks_the_accessory(query, evidence):
        return None
    return f"does not mention {', '.join([term.text for term in lacking])}"


def _lacks_the_accessory(query: Query, evidence: Evidence) -> bool:
    """The phone has every word of a query for its case but one. A part number leaves the noun to the shop."""
    if not any(term.kind is Kind.WORD and _is_accessory(term.text) for term in evidence.lacking):
        return False
    if any(map(_is_accessory, evidence.listing.words)):
        return not evidence.part_numbers and len(query.terms) < LONG_QUERY
    return query.asked.isdisjoint(LEXICON.includes) and _is_accessory(query.plain_words[-1].text)


def _names_the_product(query: Query, evidence: Evidence) -> bool:
    """By its part number, by the start of a long query, or by a short title that says little else."""
    if not evidence.score or any(term.kind is Kind.VARIANT for term in evidence.lacking):
        return False
    words = evidence.listing.words
    found = [finding.quality > 0 for finding in evidence.findings if finding.term.kind is not Kind.FILLER]
    if len(found) >= LONG_QUERY and sum(found) >= NAME_LENGTH:
        has_opening = all(found[:NAME_LENGTH]) and evidence.share >= ENOUGH_WITH_OPENING
        is_contained = len(found) - sum(found) > 1 and len(_unasked(words, query)) < sum(found)
        if has_opening or is_contained:
            return True
    says_only_less = found[:2] == [True, True] and not _unasked(words[1:], query)  # the first word may be a maker's
    return says_only_less or bool(evidence.part_numbers)


def _unasked(words: list[str], query: Query) -> list[str]:
    return [word for word in words if word not in query.asked and word not in LEXICON.filler]


def _is_essential(term: Term, query: Query, evidence: Evidence) -> bool:
    """Whether an offer that has most of the query is still another thing for lack of this term."""
    found = [finding.term.kind for finding in evidence.findings if finding.quality]
    if term.kind is Kind.WORD and term is query.terms[0]:
        # A title that leaves out the maker starts with the product's name; another maker's starts with that maker.
        is_named_model = Kind.MODEL in found and Kind.WORD in found
        return not is_named_model and (bool(evidence.listing.offer.brand) or not evidence.leads_title)
    if len(found) - found.count(Kind.FILLER) >= LONG_QUERY - 1:
        return term.kind is Kind.VARIANT
    if term.kind is Kind.WORD:
        return term is query.plain_words[-1] and Kind.MODEL not in found and Kind.VARIANT not in found
    return term.kind in (Kind.MODEL, Kind.VARIANT, Kind.STANDARD)


def _is_accessory(word: str) -> bool:
    return singular(word) in ACCESSORY_NOUNS
