"""Fits induction's weights, and writes them to shopbot_scrapy/induction/weights.toml.

    python training/split.py ../shared/data /tmp/split
    python training/induction_weights.py choices /tmp/split/tuning --recordings ../shared/data/recordings
    python training/induction_weights.py confidence /tmp/split/tuning --recordings ../shared/data/recordings

`choices` fits the weights that choose the list, the title and the link, by conditional logit. `confidence` fits the
probability of reading a shop right, by logistic regression; run it last, since it describes the other weights' errors.
Each weight is drawn towards its prior, by a strength that cross-validation over sites chooses. `report` fits nothing.
Needs scipy, which ShopBot itself does not.
"""

import argparse
import re
import tomllib
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
from induction_trials import WELL_READ, Scorer, Trial, recorded_sites, sample_of, saved_sites, trials_of
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

from shopbot_scrapy.errors import InductionError
from shopbot_scrapy.induction.columns import Column, Record, rank_columns
from shopbot_scrapy.induction.learner import Induction, run_induction
from shopbot_scrapy.induction.links import link_field
from shopbot_scrapy.induction.lists import CandidateList
from shopbot_scrapy.induction.outline import Node, Outline
from shopbot_scrapy.induction.scoring import WEIGHTS_FILE, Clues, score
from shopbot_scrapy.reading.pages.page import absolute_url

Vector = NDArray[np.float64]

FOLDS = 5
STRENGTHS = (100, 30, 10, 3, 1, 0.3)
SHARPNESS = {"list": 4, "title": 6, "link": 6, "confidence": 1}
"""Turns a decision's scores into log odds."""
AS_GOOD = 0.03
FAILURE_WEIGHT = 2
"""The readers were tuned on these sites, so trials fail less than half as often as new shops did before that."""
CONFIDENCE_BANDS = (0, 0.5, 0.8, 0.9, 0.95, 1.01)


class Option(NamedTuple):
    clues: Clues
    offset: float
    """The part of its score that is not being fitted."""
    quality: float


class Choice(NamedTuple):
    """The options of one decision in one trial."""

    site: str
    options: list[Option]


class Labels:
    """Grades a trial's candidates by its sample's labelled records."""

    def __init__(self, trial: Trial, scorer: Scorer) -> None:
        self._records, self._scorer = trial.sample["records"], scorer
        self._by_link: dict[str, int | None] = {}

    def _number(self, link: str, page: Outline) -> int | None:
        if link not in self._by_link:
            url = absolute_url(page.base_url, link)
            fitting = (n for n, label in enumerate(self._records) if url and self._scorer.same_link(url, label["url"]))
            self._by_link[link] = next(fitting, None)
        return self._by_link[link]

    def number_of(self, node: Node, page: Outline) -> int | None:
        """Of the labelled record that the element links to, unless it links to a good part of the list."""
        numbers = {self._number(link, page) for link in page.links(node)} - {None}
        return min(numbers) if 0 < len(numbers) <= max(1, len(self._records) // 4) else None

    def of_list(self, candidate: CandidateList) -> float:
        ((page, nodes),) = candidate.lists
        numbers = ((node, self.number_of(node, page)) for node in nodes)
        whole = {
            n
            for node, n in numbers
            if n is not None
            and re.search(r"[^\W\d]{2}", page.text(node))
            and (page.has_price(node) or not self._records[n].get("price"))
        }
        unlinked = min(sum(not label["url"] for label in self._records), sum(not page.links(node) for node in nodes))
        return 2 * (len(whole) + unlinked) / (len(nodes) + len(self._records))

    def of_column(self, column: Column, field: str, records: Sequence[Record]) -> float:
        """Its gaps cost a little, since a further selector may fill them."""
        verdicts = []
        for record, _, value in column.cells:
            if (n := self.number_of(record.node, record.page)) is not None:
                is_title = field == "title" and self._scorer.same_text(value, self._records[n]["title"])
                verdicts.append(is_title or (field == "link" and self._number(value, record.page) == n))
        return fmean(verdicts or [0]) * (len(column.cells) / len(records)) ** 0.25


def choices_in(trial: Trial, induction: Induction, scorer: Scorer) -> Iterator[tuple[str, list[Option]]]:
    labels, (lists, _, titles, _) = Labels(trial, scorer), induction.evidence
    yield "list", [Option(candidate.clues, 0, labels.of_list(candidate)) for candidate in lists]
    titled = {cell.record: cell.value for cell in titles[0].cells}
    links = rank_columns(list(titled), link_field(titled))
    for field, columns in (("title", titles), ("link", links)):
        fullest = max((column.cells for column in columns), key=len, default=[])
        yield (
            field,
            [Option(c.clues, c.score - score(field, c.clues), labels.of_column(c, field, fullest)) for c in columns],
        )


class Model:
    """The chance of choosing an option grows with the exponential of its score."""

    def __init__(self, decision: str, choices: list[Choice]) -> None:
        priors = tomllib.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))[decision]
        self.names, self.prior = list(priors), np.array([clue["prior"] for clue in priors.values()])
        self.folds = np.array([zlib.crc32(choice.site.encode()) // 3 % FOLDS for choice in choices])
        shape = len(choices), max(len(choice.options) for choice in choices)
        self.clues, self.offsets = np.zeros((*shape, len(priors))), np.full(shape, -np.inf)
        quality = np.zeros(shape)
        for row, choice in enumerate(choices):
            for place, option in enumerate(choice.options):
                self.clues[row, place] = [option.clues.get(name, 0) for name in self.names]
                self.offsets[row, place], quality[row, place] = option.offset, option.quality
        self.clues *= SHARPNESS[decision]
        self.offsets *= SHARPNESS[decision]
        self.is_right = quality >= quality.max(axis=1, keepdims=True) - AS_GOOD

    def fit(self, rows: NDArray[np.bool_], strength: float) -> Vector:
        """No weight may change its sign, so that each clue means what its name says."""
        clues, offsets, is_right = self.clues[rows], self.offsets[rows], self.is_right[rows]
        stiffness = strength / np.maximum(np.abs(self.prior), 0.5) ** 2

        def loss(weights: Vector) -> tuple[float, Vector]:
            scores = clues @ weights + offsets
            right = np.where(is_right, scores, -np.inf)
            surprise = (logsumexp(scores, axis=1) - logsumexp(right, axis=1)).sum()
            slope = np.einsum("ij,ijk->k", softmax(scores, axis=1) - softmax(right, axis=1), clues)
            shift = weights - self.prior
            return surprise + (stiffness * shift**2).sum() / 2, slope + stiffness * shift

        bounds = [(prior / 4, None) if prior > 0 else (None, prior / 4) for prior in self.prior]
        return minimize(loss, self.prior, jac=True, bounds=bounds).x

    def chances(self, weights: Vector) -> Vector:
        return softmax(self.clues @ weights + self.offsets, axis=1)

    def out_of_fold(self, strength: float) -> Vector:
        chances = np.zeros(self.offsets.shape)
        for fold in range(FOLDS):
            chances[self.folds == fold] = self.chances(self.fit(self.folds != fold, strength))[self.folds == fold]
        return chances

    def log_loss(self, chances: Vector) -> float:
        return -np.log((chances * self.is_right).sum(axis=1)).mean()

    def summary(self, chances: Vector) -> str:
        accuracy = np.take_along_axis(self.is_right, chances.argmax(axis=1)[:, None], axis=1).mean()
        return f"{accuracy:.3f} right, log loss {self.log_loss(chances):.3f}"


def fit_decision(decision: str, choices: list[Choice]) -> Vector:
    """Writes the weights, and returns each option's chance out of fold."""
    model = Model(decision, choices)
    tried = {strength: model.out_of_fold(strength) for strength in STRENGTHS}
    strength = min(tried, key=lambda strength: model.log_loss(tried[strength]))
    print(f"{decision}, {len(choices)} choices. Priors: {model.summary(model.chances(model.prior))}.", end=" ")
    print(f"Out of fold at strength {strength}: {model.summary(tried[strength])}.")
    write_weights(decision, dict(zip(model.names, model.fit(model.folds >= 0, strength), strict=True)))
    return tried[strength]


def write_weights(decision: str, weights: dict[str, float]) -> None:
    """In place, so that the file's comments stay."""
    before, heading, rest = WEIGHTS_FILE.read_text(encoding="utf-8").partition(f"\n[{decision}]\n")
    for name, weight in weights.items():
        rest = re.sub(rf"(?m)^({name} = .*weight = )[-\d.]+", rf"\g<1>{weight:.2f}", rest, count=1)
    WEIGHTS_FILE.write_text(before + heading + rest, encoding="utf-8")


def print_calibration(confidences: Sequence[float], are_right: Sequence[bool]) -> None:
    for low, high in pairwise(CONFIDENCE_BANDS):
        if band := [pair for pair in zip(confidences, are_right, strict=True) if low <= pair[0] < high]:
            said, right = map(fmean, zip(*band, strict=True))
            print(f"confidence {low} to {min(high, 1)}: {len(band)} trials, mean {said:.2f}, right {right:.2f}")


class Outcome(NamedTuple):
    site: str
    protocol: str
    f1: float
    confidence: float = 0
    clues: Clues = {}
    choices: dict[str, list[Option]] = {}


def run_trial(trial: Trial, scorer: Scorer) -> Outcome:
    try:
        induction = run_induction([sample_of(trial.sample)], (), trial.domain, None)
    except InductionError:
        return Outcome(trial.site, trial.protocol, 0)
    wrapper = induction.wrapper
    choices = {} if wrapper.run_on else dict(choices_in(trial, induction, scorer))
    f1 = scorer.f1(wrapper, trial.test)
    return Outcome(trial.site, trial.protocol, f1, wrapper.confidence, induction.clues, choices)


def fit_choices(outcomes: list[Outcome]) -> None:
    """Only trials in which some option is right can teach."""
    for decision in ("list", "title", "link"):
        choices = [Choice(outcome.site, outcome.choices.get(decision, [])) for outcome in outcomes]
        fit_decision(decision, [c for c in choices if any(option.quality >= 0.8 for option in c.options)])


def fit_confidence(outcomes: list[Outcome]) -> None:
    """As a choice between "right", which has the clues, and "wrong", which has none."""
    outcomes = [one for one in outcomes if one.clues for _ in range(1 if one.f1 >= WELL_READ else FAILURE_WEIGHT)]
    are_right = [outcome.f1 >= WELL_READ for outcome in outcomes]
    choices = [
        Choice(outcome.site, [Option(outcome.clues, 0, is_right), Option({}, 0, not is_right)])
        for outcome, is_right in zip(outcomes, are_right, strict=True)
    ]
    print_calibration(fit_decision("confidence", choices)[:, 0], are_right)


def report(outcomes: list[Outcome]) -> None:
    by_protocol = defaultdict(list)
    for outcome in outcomes:
        by_protocol[outcome.protocol].append(outcome.f1)
    for protocol, scores in by_protocol.items():
        print(f"{protocol}: {len(scores)} sites, mean F1 {fmean(scores):.3f}")
    print_calibration([outcome.confidence for outcome in outcomes], [outcome.f1 >= WELL_READ for outcome in outcomes])


def main() -> None:
    tasks = {"choices": fit_choices, "confidence": fit_confidence, "report": report}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("task", choices=tasks)
    parser.add_argument("data", type=Path, help="a folder of labelled result pages")
    parser.add_argument("--recordings", type=Path, help="a folder of recorded shops")
    parser.add_argument("--scorer", type=Path, default=Path("../shared/bin/score"))
    arguments = parser.parse_args()
    scorer = Scorer(arguments.scorer)
    sites = [*saved_sites(arguments.data), *(recorded_sites(arguments.recordings) if arguments.recordings else ())]
    tasks[arguments.task]([run_trial(trial, scorer) for site in sites for trial in trials_of(site, scorer)])


if __name__ == "__main__":
    main()
