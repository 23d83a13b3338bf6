"""Turns the rules' objections and the model's estimates into exact, near and other."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from heapq import nlargest

from shopbot_scrapy.matching.evidence import ELSEWHERE, PARTIAL
from shopbot_scrapy.matching.identity import likeness, price_ratio
from shopbot_scrapy.matching.pool import PART_PRICE, Contender, Pool
from shopbot_scrapy.matching.rules import (
    Objection,
    Verdict,
    hit_for_number,
    not_mentioned,
    objection,
    omission,
)
from shopbot_scrapy.matching.terms import NUMBERED

SURE = 0.5  # there are exact offers only if the best is this likely
RUNNER_UP, RUNNER_UP_WITH_NUMBERS = 0.55, 0.8  # the others must be this share as likely as the best
LEADER = 0.8  # and the cheapest this share
RELATED = 0.2  # an offer with none of the query's words is near from this likelihood on
OBJECTED = 0.3  # what an objection leaves of an estimate
LIKE_PRICE = 0.75  # of another shop's
MOST_COMPARED = 2  # offers on each side, in looking for one product at two shops


def grade(pool: Pool, estimate: Callable[[Contender], float]) -> list[Verdict]:
    """A verdict for each of the pool's candidates. `estimate` says how likely one is to be exact."""
    grading = _Grading(pool, estimate)
    verdicts = map(grading.verdict, pool.candidates)
    if pool.query.is_number:
        return [hit_for_number(pool, each) or verdict for each, verdict in zip(pool.candidates, verdicts, strict=True)]
    return list(verdicts)


def grade_by_coverage(pool: Pool) -> list[Verdict]:
    """For job postings and the like, of which the model, trained on goods, knows nothing."""
    objections = [objection(pool, each) for each in pool.candidates]
    return [
        Verdict("near" if each.coverage >= 0.5 else "other", each.coverage, _reason(each, objected))
        if objected or each.lacking
        else Verdict("exact", each.coverage)
        for each, objected in zip(pool.candidates, objections, strict=True)
    ]


class _Grading:
    def __init__(self, pool: Pool, estimate: Callable[[Contender], float]) -> None:
        self.pool, self.estimate = pool, cache(estimate)
        self.runner_up = RUNNER_UP_WITH_NUMBERS if pool.query.has_numbers else RUNNER_UP
        self.contradictions = {each: found for each in pool.candidates if (found := objection(pool, each))}
        omissions = {each: found for each in pool.candidates if each.lacking and (found := omission(pool, each))}
        self.objections = omissions | self.contradictions
        self.exact: dict[Contender, float] = {}
        for rivals in pool.shops.values() if pool.query.names_one_product else [pool.candidates]:
            self.exact |= self._winners(rivals)
        self.exact |= {each: self.exact[witness] * self.runner_up for each, witness in self._same_products()}
        self.near = self._near()

    def verdict(self, candidate: Contender) -> Verdict:
        if candidate in self.exact:
            return Verdict("exact", self.exact[candidate])
        objected = self.objections.get(candidate)
        relevance = OBJECTED * candidate.coverage if objected else self.estimate(candidate)
        return Verdict("near" if candidate in self.near else "other", relevance, _reason(candidate, objected))

    def likelihood(self, candidate: Contender) -> float:
        return self.estimate(candidate) * (OBJECTED if candidate in self.objections else 1)

    def _winners(self, rivals: list[Contender]) -> dict[Contender, float]:
        """The cheapest would lead the list, where a mistake costs the most, so it is held to a higher bar."""
        eligible = [each for each in rivals if each.coverage > PARTIAL or each.has_part_number]
        estimates = {each: self.estimate(each) for each in eligible if each not in self.objections}
        if (best := max(estimates.values(), default=0)) < SURE:
            return {}
        lowest = min(
            [each.price for each, value in estimates.items() if each.price and value >= best * LEADER], default=0
        )
        return {
            each: value
            for each, value in estimates.items()
            if value >= best * self.runner_up and (each.price or lowest) >= lowest
        }

    def _same_products(self) -> Iterator[tuple[Contender, Contender]]:
        """At each shop with no exact offer, the one that is another shop's exact offer in other words."""
        is_broad = len(self.pool.query.terms) <= 2 and not self.pool.query.names_model
        witnesses = [] if is_broad or len(self.pool.shops) == 1 else self._likeliest(self.exact)
        for offers in self.pool.shops.values() if witnesses else ():
            if self.exact.keys().isdisjoint(offers):
                chosen = self._likeliest(each for each in offers if each.covered and each not in self.contradictions)
                pairs = ((each, witness) for each in chosen for witness in witnesses)
                if twins := next((pair for pair in pairs if _is_same_product(*pair)), None):
                    yield twins

    def _likeliest(self, candidates: Iterable[Contender]) -> list[Contender]:
        return nlargest(
            MOST_COMPARED, candidates, key=lambda each: (self.likelihood(each), each.offer.title, -(each.price or 0))
        )

    def _near(self) -> set[Contender]:
        """With no exact offer the near ones stand in for the thing, and then only the nearest will do."""
        related = {each for each in self.pool.candidates if each not in self.exact and self._is_related(each)}
        if self.exact or not related:
            return related
        enough = self.runner_up * max([self.likelihood(each) for each in related])
        return {each for each in related if self.likelihood(each) >= enough or self._differs_in_one_way(each)}

    def _is_related(self, candidate: Contender) -> bool:
        if candidate in self.objections and self.objections[candidate].match == "other":
            return False
        if any(finding.quality >= ELSEWHERE for finding in candidate.findings.values()):
            return True
        if self.exact:
            return self.pool.is_worded_like_leaders(candidate) and self.estimate(candidate) >= RELATED
        return self.pool.is_in_another_script

    def _differs_in_one_way(self, candidate: Contender) -> bool:
        is_explained = candidate in self.contradictions and len(candidate.lacking) <= 1
        return is_explained and not self.pool.query.is_long


def _is_same_product(candidate: Contender, witness: Contender) -> bool:
    """A title that leaves out a size or number that was typed may sell a lesser one, unless its price says not."""
    omits_number = not candidate.query.is_long and any(term.type in NUMBERED for term in candidate.lacking)
    if candidate.price and witness.price:
        is_priced_alike = candidate.price / witness.price >= (LIKE_PRICE if omits_number else PART_PRICE)
    else:
        is_priced_alike = not omits_number
    return is_priced_alike and likeness(candidate.title, witness.title, price_ratio(candidate.price, witness.price)) > 0


def _reason(candidate: Contender, objected: Objection | None) -> str:
    if objected:
        return objected.reason
    if candidate.lacking:
        return not_mentioned(candidate.lacking)
    return "mentions it only in passing" if candidate.follows_preposition else "a looser match than the others"
