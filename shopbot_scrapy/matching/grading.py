"""Turns the rules' objections and the model's estimates into exact, near and other."""

import math
import tomllib
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

import msgspec

from shopbot_scrapy.matching.clues import Clues
from shopbot_scrapy.matching.evidence import ELSEWHERE, PARTIAL
from shopbot_scrapy.matching.pool import Candidate, Pool
from shopbot_scrapy.matching.rules import Objection, Verdict, hit_for_number, is_plain_match, objection

MODEL_FILE = Path(__file__).with_name("relevance.toml")

SURE = 0.45  # a contest has exact offers only if its best is this likely
RUNNER_UP = 0.7  # the others must be this share as likely as the best
RELATED = 0.2  # an offer with none of the query's words is near from this likelihood on
OBJECTED = 0.3  # what an objection leaves of an estimate
LONGEST_REASON = 3  # terms


class Model(msgspec.Struct, frozen=True):
    """A logistic regression whose weights slide from those for a broad query to those for a specific one."""

    bias: tuple[float, float]
    weights: dict[str, tuple[float, float]]
    brands: frozenset[str]

    def estimates(self, clues: Iterable[tuple[Candidate, Clues]], specificity: float) -> dict[Candidate, float]:
        """How likely each offer is to be exact."""
        weights = {name: broad + (specific - broad) * specificity for name, (broad, specific) in self.weights.items()}
        bias = self.bias[0] + (self.bias[1] - self.bias[0]) * specificity
        return {
            candidate: 1 / (1 + math.exp(-bias - sum([weights[name] * value for name, value in row.items() if value])))
            for candidate, row in clues
        }


@cache
def shipped_model() -> Model:
    return msgspec.convert(tomllib.loads(MODEL_FILE.read_text(encoding="utf-8")), Model)


def grade(pool: Pool, estimates: Mapping[Candidate, float]) -> list[Verdict]:
    """A verdict for each of the pool's candidates."""
    objections = {each: objection(pool, each) for each in pool.candidates}
    likelihood = {each: estimates[each] * (OBJECTED if objections[each] else 1) for each in pool.candidates}
    exact: dict[Candidate, float] = {}
    for contest in pool.contests:
        eligible = [
            each for each in contest if not objections[each] and (each.coverage > PARTIAL or each.has_part_number)
        ]
        best = max(map(likelihood.__getitem__, eligible), default=0)
        exact |= {each: likelihood[each] for each in eligible if best >= SURE and likelihood[each] >= best * RUNNER_UP}
        exact |= {each: 1.0 for each in eligible if is_plain_match(pool, each)}
    near = {
        each for each in pool.candidates if _is_related(pool, each, objections[each], likelihood[each], bool(exact))
    }
    if near and not exact:  # they will stand in for the thing, so only the nearest will do
        best = max(map(likelihood.__getitem__, near))
        near = {
            each for each in near if likelihood[each] >= best * RUNNER_UP or _differs_in_one_way(each, objections[each])
        }
    verdicts = [
        Verdict("exact", exact[each])
        if each in exact
        else Verdict("near" if each in near else "other", likelihood[each], _reason(each, objections[each]))
        for each in pool.candidates
    ]
    if pool.query.is_number:
        return [hit_for_number(pool, each) or verdict for each, verdict in zip(pool.candidates, verdicts, strict=True)]
    return verdicts


def grade_by_coverage(pool: Pool) -> list[Verdict]:
    """For job postings and the like, of which the model, trained on goods, knows nothing."""
    verdicts = []
    for each in pool.candidates:
        objected = objection(pool, each)
        if objected or each.lacking:
            verdicts.append(
                Verdict("near" if each.coverage >= 0.5 else "other", each.coverage, _reason(each, objected))
            )
        else:
            verdicts.append(Verdict("exact", each.coverage))
    return verdicts


def _is_related(
    pool: Pool, candidate: Candidate, objected: Objection | None, likelihood: float, has_exact: bool
) -> bool:
    if objected and objected.match == "other":
        return False
    found = [term for term, finding in candidate.findings.items() if finding.quality >= ELSEWHERE]
    if found or not has_exact:
        return bool(found) or pool.is_in_another_script
    return likelihood >= RELATED and bool(pool.resemblance(candidate))


def _differs_in_one_way(candidate: Candidate, objected: Objection | None) -> bool:
    return objected is not None and not candidate.query.is_long and len(candidate.lacking) <= len(candidate.rivals) <= 1


def _reason(candidate: Candidate, objected: Objection | None) -> str:
    if objected:
        return objected.reason
    if candidate.lacking:
        return f"does not mention {', '.join([term.text for term in candidate.lacking[:LONGEST_REASON]])}"
    if noun := candidate.accessory or candidate.other_goods:
        return f"perhaps another kind of thing: {noun.text}"
    return "mentions it only in passing" if candidate.follows_preposition else "a looser match than the others"
