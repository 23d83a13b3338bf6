"""Fits the relevance model to labelled queries, and prints figures cross-validated by query.

Each line of a relevance file is a query with its labelled offers. Brand names come from the `train` pairs.
"""

import json
import lzma
import random
import statistics
import textwrap
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from shopbot_scrapy import parse_title
from shopbot_scrapy.domains.loader import load_domain
from shopbot_scrapy.items import Offer
from shopbot_scrapy.matching.clues import ClueReader, Clues
from shopbot_scrapy.matching.evidence import Listing
from shopbot_scrapy.matching.grading import grade
from shopbot_scrapy.matching.lexicon import LEXICON
from shopbot_scrapy.matching.model import Model
from shopbot_scrapy.matching.pool import Contender, Pool
from shopbot_scrapy.matching.query import Query
from shopbot_scrapy.matching.relevance_model import RelevanceModel
from shopbot_scrapy.matching.text import fold, words_of

Case = dict[str, Any]

LABELLED_FILES = ("relevance", "relevance-everyday", "relevance-groceries")
FOLDS = 5
SET_WEIGHTS = {"shops": 1.0, "named": 2.5, "esci": 1.5, "wands": 0.8, "everyday": 0.3, "groceries": 1.0}
VARIANT_WEIGHT = 0.3  # of a list made from a labelled one, beside the list itself
SHRINKAGE = 0.0005
COUPLING = 0.0004  # pulls a clue's two weights together
LEAST_SPREAD = 0.15  # a rare clue is shrunk as if it were this common

# A weight may only have the sign that its clue's name suggests, so that no data set's quirk can reverse it.
FAVOURABLE = {
    "best_score",
    "has_every_term",
    "has_part_number",
    "lead",
    "likeliest_product",
    "resembles_leaders",
    "same_kind",
    "same_product",
    "worded_like_leaders",
}
EITHER_WAY = {"a_food", "share_complete", "words_in_no_title"}


@dataclass
class Example:
    """One list, as the model sees it."""

    case: Case
    weight: float
    pool: Pool
    clues: dict[Contender, Clues]
    is_exact: dict[Contender, bool]

    @classmethod
    def of(cls, case: Case, weight: float, brands: frozenset[str], pair_model: Model | None) -> "Example":
        offers = case["offers"]
        listings = [
            Listing(Offer(title=offer["title"], shop=offer.get("shop", ""), position=position))
            for position, offer in enumerate(offers, 1)
        ]
        prices = [float(offer.get("price") or 0) or None for offer in offers]
        pool = Pool(Query.prepare(case["query"], load_domain()), listings, prices, brands)
        labels = {each: offer["label"] == "exact" for each, offer in zip(pool.candidates, offers, strict=True)}
        reader = ClueReader(pool, pair_model)
        return cls(case, weight, pool, {each: reader.clues(each) for each in pool.candidates}, labels)

    @property
    def fold(self) -> int:
        return zlib.crc32(self.case["query"].encode()) // 3 % FOLDS


def read(path: Path) -> list[Case]:
    with lzma.open(path, "rt", encoding="utf-8") as lines:
        return list(map(json.loads, lines))


def brand_names(pairs: list[Case]) -> frozenset[str]:
    """Words that lead at least three titles, or are stated as their brand, and are seldom used otherwise."""
    sides = [pair[side] for pair in pairs if pair["split"] == "train" for side in ("left", "right")]
    uses, leads = Counter[str](), Counter[str]()
    for title, brand in {(side["title"], side.get("brand") or "") for side in sides}:
        words = words_of(fold(title))
        uses.update(set(words))
        leads.update(set(words[:1] + words_of(fold(brand))[:1]).intersection(words))
    common = (word for word, count in leads.items() if count >= max(3, 0.7 * uses[word]))
    return frozenset(
        word
        for word in common
        if word.isalpha() and len(word) > 1 and word not in LEXICON.senses and not parse_title(word).nouns
    )


def variants(case: Case) -> Iterator[Case]:
    """The labelled lists are long and come from one shop, but a search also meets short lists and several shops."""
    offers = case["offers"]
    lot = random.Random(case["query"])
    kept = sorted(lot.sample(range(len(offers)), min(len(offers), lot.randint(1, 4))))
    yield case | {"offers": [offers[index] for index in kept]}
    if case["dataset"] == "named":
        yield case | {"offers": [*offers, {"title": case["query"], "label": "exact", "shop": "the query's own"}]}


def fit(examples: Sequence[Example], names: list[str], brands: frozenset[str]) -> RelevanceModel:
    rows = [(example, candidate, clues) for example in examples for candidate, clues in example.clues.items()]
    values = np.array([[clues.get(name, 0) for name in names] for _, _, clues in rows], float)
    labels = np.array([example.is_exact[candidate] for example, candidate, _ in rows])
    weights = np.array([example.weight / len(example.clues) for example, _, _ in rows])
    specificity = np.array([[example.pool.query.specificity] for example, _, _ in rows])
    means, spreads = values.mean(axis=0), np.maximum(values.std(axis=0), LEAST_SPREAD)
    scaled = np.c_[(values - means) / spreads, np.ones(len(rows))]
    signs = [(0, None) if name in FAVOURABLE else (None, None if name in EITHER_WAY else 0) for name in names]
    design = np.c_[scaled * (1 - specificity), scaled * specificity]
    result = minimize(
        loss,
        np.zeros(design.shape[1]),
        args=(design, labels, weights / weights.sum()),
        jac=True,
        bounds=[*signs, (None, None)] * 2,
    )
    fitted = result.x.reshape(2, -1)
    slopes = fitted[:, :-1] / spreads
    broad, specific = (fitted[:, -1] - slopes @ means).round(3).tolist()
    pairs = {name: (low + 0.0, high + 0.0) for name, (low, high) in zip(names, slopes.T.round(3).tolist(), strict=True)}
    return RelevanceModel((broad, specific), pairs, brands)


def loss(
    slopes: NDArray[np.float64], design: NDArray[np.float64], labels: NDArray[np.bool_], weights: NDArray[np.float64]
) -> tuple[float, NDArray[np.float64]]:
    """The penalised log loss, and its gradient."""
    odds = design @ slopes
    apart = np.subtract(*slopes.reshape(2, -1))
    value = -weights @ log_expit(np.where(labels, odds, -odds)) + SHRINKAGE * slopes @ slopes + COUPLING * apart @ apart
    gradient = design.T @ (weights * (expit(odds) - labels)) + 2 * SHRINKAGE * slopes
    return value, gradient + 2 * COUPLING * np.r_[apart, -apart]


def measure(example: Example, model: RelevanceModel) -> dict[str, float]:
    """A person sees the exact offers, or else the near ones. docs/internals/matching.md defines the figures."""
    estimate = model.estimator(example.pool.query.specificity)
    verdicts = grade(example.pool, lambda candidate: estimate(example.clues[candidate]))
    judged = [(offer, verdict.match) for offer, verdict in zip(example.case["offers"], verdicts, strict=True)]
    tier = "exact" if any(match == "exact" for _, match in judged) else "near"
    seen = [offer for offer, match in judged if match == tier]
    wanted = [match for offer, match in judged if offer["label"] == "exact"]
    junk = [match == "exact" for offer, match in judged if offer["label"] in ("complement", "irrelevant")]
    figures = {"junk": statistics.fmean(junk)} if junk else {}
    if not wanted:
        return figures | {"false_exact": tier == "exact"}
    first = sorted((offer for offer in seen if offer.get("price")), key=lambda offer: float(offer["price"]))[:1] or seen
    return figures | {
        "first_row": sum(offer["label"] == "exact" for offer in first) / (len(first) or 1),
        "f1": 2 * sum(offer["label"] == "exact" for offer in seen) / (len(seen) + len(wanted)),
        "found": 1 - wanted.count("other") / len(wanted),
        "nothing": not seen,
    }


def report(heading: str, judged: Sequence[tuple[Example, RelevanceModel]]) -> None:
    figures: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for example, model in judged:
        for name, value in measure(example, model).items():
            figures[example.case["dataset"]][name].append(value)
    for dataset, values in figures.items():
        print(heading, dataset, json.dumps({name: round(statistics.fmean(values[name]), 3) for name in sorted(values)}))


def as_toml(model: RelevanceModel) -> str:
    brands = textwrap.indent(textwrap.fill(json.dumps(sorted(model.brands), ensure_ascii=False)[1:-1], 116), "    ")
    return "\n".join(
        [
            "# Written by training/matching.py. Each pair is log odds: for a broad query, and for a specific one.",
            f"bias = {list(model.bias)}",
            f"brands = [\n{brands},\n]",
            "\n[weights]",
            *(f"{name} = {list(pair)}" for name, pair in model.weights.items()),
        ]
    )


def examples_from(folder: Path, brands: frozenset[str], unseen: Mapping[str, Model]) -> list[Example]:
    """`unseen` has, for a query that the same-product model was trained on, a model that was not."""
    cases = [case for name in LABELLED_FILES for case in read(folder / f"{name}.jsonl.xz")]
    sizes = Counter(case["dataset"] for case in cases)
    return [
        Example.of(case, SET_WEIGHTS[case["dataset"]] / sizes[case["dataset"]], brands, unseen.get(case["query"]))
        for case in cases
    ]


def train(folder: Path, unseen: Mapping[str, Model]) -> RelevanceModel:
    brands = brand_names(read(folder / "pairs.jsonl.xz"))
    labelled = examples_from(folder, brands, unseen)
    examples = labelled + [
        Example.of(case, each.weight * VARIANT_WEIGHT, brands, unseen.get(case["query"]))
        for each in labelled
        for case in variants(each.case)
    ]
    names = sorted({name for example in examples for clues in example.clues.values() for name in clues})
    models = [fit([each for each in examples if each.fold != fold], names, brands) for fold in range(FOLDS)]
    report("cross-validated", [(example, models[example.fold]) for example in labelled])
    return fit(examples, names, brands)
