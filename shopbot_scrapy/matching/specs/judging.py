"""A search's verdicts where the query has requirements. The thing itself is judged as in any search."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import get_args

from shopbot_scrapy.items import Offer
from shopbot_scrapy.matching.criteria import SearchCriteria
from shopbot_scrapy.matching.evidence import ELSEWHERE, EXACT, Listing, find_in
from shopbot_scrapy.matching.rules import Verdict, not_mentioned
from shopbot_scrapy.matching.specs.meeting import Examiner, Finding, Outcome
from shopbot_scrapy.matching.specs.values import wished_values
from shopbot_scrapy.matching.terms import Term, terms_of
from shopbot_scrapy.matching.text import fold, has_digit


def with_requirements(
    criteria: SearchCriteria, listings: Sequence[Listing], judge: Callable[[SearchCriteria], list[Verdict]]
) -> list[Verdict]:
    """Also fills in each offer's `requirements` and `unknown`."""
    examiner = Examiner(criteria.requirements, [listing.offer for listing in listings], criteria.domain)
    first, *others = criteria.text.split()
    kept = (word for word in others if fold(word) not in examiner.naming_words)
    criteria = replace(criteria, text=" ".join([first, *kept]))
    verdicts, query = judge(criteria), criteria.query
    terms = () if criteria.corrected_text else query.terms
    in_titles = {term for term in terms if term is query.head or any(_in_a_title(one, term) for one in listings)}
    fitting = [listing.offer for listing, verdict in zip(listings, verdicts, strict=True) if verdict.match != "other"]
    wished = _wish_findings(criteria, fitting)
    examined = []
    for listing, verdict in zip(listings, verdicts, strict=True):
        offer, lacking = listing.offer, [term for term in terms if not _has(listing, term)]
        findings = [] if verdict.match == "other" else [*examiner.findings(offer), *wished.get(id(offer), ())]
        failed, unknown, met = ([one.remark for one in findings if one.outcome == kind] for kind in get_args(Outcome))
        doubts = [not_mentioned(lacking)] * bool(lacking) + unknown
        is_the_thing = verdict.match == "exact" or (lacking and verdict.reason == not_mentioned(lacking))
        # Each word of such a query counts. One that no title has may yet stand on a page.
        may_fit = is_the_thing and not failed and in_titles.isdisjoint(lacking)
        offer.requirements, offer.unknown = met, doubts if may_fit else []
        if failed:
            verdict = Verdict("other", verdict.relevance, failed[0])
        elif is_the_thing and doubts:
            verdict = Verdict("near", verdict.relevance, "; ".join(doubts))
        examined.append(verdict)
    return examined


def _wish_findings(criteria: SearchCriteria, offers: Sequence[Offer]) -> dict[int, list[Finding]]:
    """Until the offers give a measure for it, the wish is only a word that a title may have."""
    if not (wish := criteria.requirements.wish):
        return {}
    if order := wished_values(wish, offers):
        unknown = Finding("unknown", f"does not say its {order.measure}")
        stated = {key: Finding("meets", f"{order.measure} {value.said}") for key, value in order.values.items()}
        return {id(offer): [stated.get(id(offer), unknown)] for offer in offers}
    terms = terms_of(wish.word, criteria.domain)
    unknown = Finding("unknown", f"does not say that it is {wish.word}")
    return {id(offer): [unknown] for offer in offers if not Listing(offer).has_all(terms)}


def _has(listing: Listing, term: Term) -> bool:
    return listing.find(term).quality >= (EXACT if has_digit(term.text) else ELSEWHERE)


def _in_a_title(listing: Listing, term: Term) -> bool:
    return find_in(listing.title, term).quality == EXACT
