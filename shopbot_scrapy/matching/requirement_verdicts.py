"""A search's verdicts where the query has requirements. The thing itself is judged as in any search."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import get_args

from shopbot_scrapy.items import Offer
from shopbot_scrapy.matching.criteria import SearchCriteria
from shopbot_scrapy.matching.evidence import ELSEWHERE, EXACT, Listing
from shopbot_scrapy.matching.relevance_model import relevance_model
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
    verdicts, query = _on_the_thing(criteria, judge), criteria.query
    terms = () if criteria.corrected_text else query.terms
    fitting = [listing.offer for listing, verdict in zip(listings, verdicts, strict=True) if verdict.match != "other"]
    wished, brands = _wish_findings(criteria, fitting), relevance_model().brands
    in_every_title = {term for term in terms if term is query.head or term.text in brands}
    examined = []
    for listing, verdict in zip(listings, verdicts, strict=True):
        offer, implied = listing.offer, query.head if verdict.match == "exact" else None
        lacking = [term for term in terms if term is not implied and not _has(listing, term)]
        findings = [] if verdict.match == "other" else [*examiner.findings(offer), *wished.get(id(offer), ())]
        may_be_on_its_page = not lacking or (not offer.specs and in_every_title.isdisjoint(lacking))
        examined.append(_examined(offer, verdict, findings, lacking, may_be_on_its_page))
    return examined


def _on_the_thing(criteria: SearchCriteria, judge: Callable[[SearchCriteria], list[Verdict]]) -> list[Verdict]:
    """A title may leave out its kind, and be known by its amounts: "View 27 inch 144 Hz" is a monitor."""
    verdicts = judge(criteria)
    if not (amounts := criteria.requirements.exact_amounts):
        return verdicts
    with_amounts = judge(replace(criteria, text=" ".join([criteria.text, *amounts])))
    return [whole if whole.match == "exact" else own for own, whole in zip(verdicts, with_amounts, strict=True)]


def _examined(
    offer: Offer, verdict: Verdict, findings: list[Finding], lacking: list[Term], may_be_on_its_page: bool
) -> Verdict:
    """Each word of such a query counts."""
    failed, differing, unknown, met = (
        [one.remark for one in findings if one.outcome == kind] for kind in get_args(Outcome)
    )
    doubts = [not_mentioned(lacking)] * bool(lacking) + unknown
    is_the_thing = verdict.match == "exact" or (lacking and verdict.reason == not_mentioned(lacking))
    offer.requirements = met
    offer.unknown = doubts if is_the_thing and may_be_on_its_page and not (failed or differing) else []
    if failed:
        return Verdict("other", verdict.relevance, failed[0])
    if is_the_thing and (differing or doubts):
        return Verdict("near", verdict.relevance, "; ".join(differing or doubts))
    return verdict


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
