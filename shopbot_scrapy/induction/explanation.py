"""Tells a person why an induction chose its list, and what its confidence rests on."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import NamedTuple

from shopbot_scrapy.domains.description import Domain
from shopbot_scrapy.induction.learner import Sample, run_induction
from shopbot_scrapy.induction.lists import CandidateList
from shopbot_scrapy.induction.scope import record_selector
from shopbot_scrapy.induction.scoring import contributions
from shopbot_scrapy.items import Offer
from shopbot_scrapy.reading.results.wrapper import Wrapper

_LISTS_SHOWN = 5
_CLUES_SHOWN = 5


class WeighedList(NamedTuple):
    selector: str
    records: int
    """On all sample pages together."""
    score: float
    clues: dict[str, float]
    """What the main clues add to the score, by their names in weights.toml."""


class Explanation(NamedTuple):
    wrapper: Wrapper
    lists: list[WeighedList]
    """The chosen list, then the best of those elsewhere on the pages."""
    confidence: dict[str, float]
    """What each clue adds to the log odds that the wrapper is right."""


def explain_induction(
    samples: Iterable[Sample],
    empty: Iterable[Sample] = (),
    domain: str | Domain = "general",
    *,
    witnesses: Mapping[str, Offer] | None = None,
) -> Explanation:
    """Takes what `induce` takes, and fails as it does."""
    wrapper, evidence, clues = run_induction(samples, empty, domain, witnesses)
    best, *others = evidence.lists
    shown = {wrapper.records: best}
    for other in others:
        if len(shown) < _LISTS_SHOWN and not any(map(other.overlaps, shown.values())):
            shown.setdefault(record_selector(other.lists, failures=()), other)
    lists = [_summary(selector, candidate) for selector, candidate in shown.items()]
    return Explanation(wrapper, lists, contributions("confidence", clues))


def _summary(selector: str, candidate: CandidateList) -> WeighedList:
    clues = dict(islice(contributions("list", candidate.clues).items(), _CLUES_SHOWN))
    return WeighedList(selector, sum(len(found.nodes) for found in candidate.lists), round(candidate.score, 2), clues)
