"""Fits the same-product model to labelled pairs.

Each line of the file is a pair: `dataset`, `split`, `same`, and `left` and `right` with `title` and perhaps `brand`,
`model` and `price`. Only the `train` split is read; the threshold comes from cross-validation within it, by product.
"""

import json
import lzma
import math
import random
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import lightgbm
import msgspec
import numpy as np
from numpy.typing import NDArray

from shopbot_scrapy.matching.features import LONG_CODE_LENGTH, LONGEST_SHAPE, UNKNOWN, ListingPair, features, shape
from shopbot_scrapy.matching.identity import listed_title, price_ratio
from shopbot_scrapy.matching.model import Model, Split
from shopbot_scrapy.matching.profile import profile_of
from shopbot_scrapy.matching.text import has_digit

Pair = dict[str, Any]

SIDES = ("left", "right")
FOLDS = 5
RARE = 3  # a word in no more titles than this is as rare as one never seen, and is not stored
SMOOTHING = 3  # a word's own counts weigh as much as its shape's once it is in this many pairs
ABRIDGEMENTS = 2
CODES_DROPPED, WORDS_DROPPED = 0.5, 0.1
VIEW_WEIGHTS = (0.6, 0.4, *[0.2] * ABRIDGEMENTS)
THRESHOLDS = np.arange(-1.5, 0.5, 0.1)  # log odds
NEARBY = np.linspace(-0.3, 0.3, 7)
DIGITS = 3
THRESHOLD_STEPS = 100_000
TREES = 160
BOOSTING = {
    "objective": "binary",
    "boost_from_average": False,
    "learning_rate": 0.1,
    "num_leaves": 24,
    "feature_fraction": 0.2,
    "lambda_l2": 5,
    "max_bin": 63,
    "use_missing": False,
    "deterministic": True,
    "num_threads": 1,
    "verbose": -1,
}


class Example(NamedTuple):
    views: list[ListingPair]
    """The pair as it is given, and then as result pages might show it."""
    same: bool
    dataset: str
    folds: list[int]
    """Of its two products."""


def training_pairs(path: Path) -> list[Pair]:
    with lzma.open(path, "rt", encoding="utf-8") as lines:
        return [pair for pair in map(json.loads, lines) if pair["split"] == "train"]


def word_rarities(pairs: list[Pair]) -> dict[str, float]:
    titles = {pair[side]["title"] for pair in pairs for side in SIDES}
    counts = Counter(word for title in titles for word in profile_of(listed_title({"title": title}), {}).words)
    return {
        word: round(math.log(len(titles) / count) / math.log(len(titles) / RARE), 2)
        for word, count in sorted(counts.items())
        if count > RARE
    }


def folds_by_title(pairs: list[Pair]) -> dict[str, int]:
    """All the titles of one product fall in one fold."""
    products = {pair[side]["title"]: {pair[side]["title"]} for pair in pairs for side in SIDES}
    for pair in pairs:
        if pair["same"]:
            titles = products[pair["left"]["title"]] | products[pair["right"]["title"]]
            products.update(dict.fromkeys(titles, titles))
    return {title: zlib.crc32(min(titles).encode()) % FOLDS for title, titles in products.items()}


def abridged(title: str, lot: random.Random) -> str:
    """As a terser shop might write it: perhaps without its part number, and short of a word or two."""
    kept = [
        word
        for word in title.split()
        if lot.random() > (CODES_DROPPED if len(word) >= LONG_CODE_LENGTH and has_digit(word) else WORDS_DROPPED)
    ]
    return " ".join(kept) or title


def views_of(pair: Pair, rarities: Mapping[str, float], lot: random.Random) -> list[ListingPair]:
    """Most shops show less than the training pairs do: a title and a price, and no more."""
    listings = [pair[side] for side in SIDES]
    ratio = price_ratio(*(listing.get("price") for listing in listings))
    views = [(listings, ratio), ([{"title": listing["title"]} for listing in listings], ratio)]
    views += [([{"title": abridged(each["title"], lot)} for each in listings], UNKNOWN) for _ in range(ABRIDGEMENTS)]
    return [ListingPair(*(profile_of(listed_title(each), rarities) for each in view), ratio) for view, ratio in views]


def examples_of(pairs: list[Pair], rarities: Mapping[str, float]) -> list[Example]:
    folds, lot = folds_by_title(pairs), random.Random(0)
    return [
        Example(views_of(pair, rarities, lot), pair["same"], pair["dataset"], [folds[pair[s]["title"]] for s in SIDES])
        for pair in pairs
    ]


def omission_costs(examples: Iterable[Example], rarities: Mapping[str, float]) -> dict[str, float]:
    """For each common word and each shape, minus the log of how often only one title of a product has it."""
    used: Counter[str] = Counter()
    omitted: Counter[str] = Counter()
    for pair in (example.views[0] for example in examples if example.same):
        for counts, words in ((used, pair.short.words | pair.long.words), (omitted, pair.only_short + pair.only_long)):
            counts.update([*map(shape, words), *(word for word in words if word in rarities)])
    shapes = [shape(sign * length) for sign in "0a" for length in range(1, LONGEST_SHAPE + 1)]
    shares = {each: omitted[each] / used[each] for each in shapes}
    for word in sorted(used.keys() - shapes):
        shares[word] = (omitted[word] + SMOOTHING * shares[shape(word)]) / (used[word] + SMOOTHING)
    return {word: round(-math.log(share), 2) for word, share in shares.items()}


def without(fold: int, examples: Iterable[Example]) -> list[Example]:
    return [example for example in examples if fold not in example.folds]


def fit(examples: Sequence[Example], rarities: dict[str, float]) -> Model:
    """A pair's omission costs are learned from other products, as they will be when the model is used."""
    costs = [omission_costs(without(fold, examples), rarities) for fold in range(FOLDS)]
    sizes = Counter(example.dataset for example in examples)
    rows, labels, weights = [], [], []
    for example in examples:
        for view, weight in zip(example.views, VIEW_WEIGHTS, strict=True):
            row = features(view, costs[example.folds[0]])
            rows.append(list(row.values()))
            labels.append(example.same)
            weights.append(weight * max(sizes.values()) / sizes[example.dataset])
    booster = lightgbm.train(BOOSTING, lightgbm.Dataset(np.array(rows, float), labels, weight=weights), TREES)
    trees = tuple(exported(tree["tree_structure"]) for tree in booster.dump_model()["tree_info"])
    return Model(2, rarities, omission_costs(examples, rarities), tuple(row), trees, threshold=0)


def exported(node: Mapping[str, Any]) -> Split | float:
    if "leaf_value" in node:
        return round(float(node["leaf_value"]), DIGITS)
    low, high = exported(node["left_child"]), exported(node["right_child"])
    # Rounded down: LightGBM parts -1 from 0 at -1e-35, which must stay below zero.
    return Split(node["split_feature"], math.floor(node["threshold"] * THRESHOLD_STEPS) / THRESHOLD_STEPS, low, high)


def cross_validated_odds(examples: Sequence[Example], models: Sequence[Model]) -> NDArray[np.float64]:
    """Each pair is scored by a model that has seen no listing of its left product."""
    scored = [(models[example.folds[0]], example.views[0]) for example in examples]
    return np.array(
        [-math.inf if pair.is_ruled_out else m.margin(features(pair, m.omission_costs)) for m, pair in scored]
    )


def best_threshold(examples: Sequence[Example], odds: NDArray[np.float64]) -> float:
    same, datasets = np.array([each.same for each in examples]), np.array([each.dataset for each in examples])

    def f1_by_dataset(threshold: float) -> dict[str, float]:
        said, members = odds > threshold, {str(name): datasets == name for name in np.unique(datasets)}
        return {
            name: round(float(2 * (said & same)[rows].sum() / (said[rows].sum() + same[rows].sum())), DIGITS)
            for name, rows in members.items()
        }

    def f1_around(threshold: float) -> float:
        """The curve is flat and noisy at its top, so its very highest point is a matter of chance."""
        return sum(sum(f1_by_dataset(threshold + step).values()) for step in NEARBY)

    threshold = round(float(max(THRESHOLDS, key=f1_around)), 1)
    print(f"threshold {threshold}; cross-validated F1 {f1_by_dataset(threshold)}")
    return threshold


def train(pairs: list[Pair]) -> tuple[Model, dict[str, Model]]:
    """The model to ship; and for each title of the pairs, one that has seen no listing of its product."""
    rarities = word_rarities(pairs)
    examples = examples_of(pairs, rarities)
    by_fold = [fit(without(fold, examples), rarities) for fold in range(FOLDS)]
    threshold = best_threshold(examples, cross_validated_odds(examples, by_fold))
    whole, *by_fold = (
        msgspec.structs.replace(each, threshold=threshold) for each in [fit(examples, rarities), *by_fold]
    )
    return whole, {title: by_fold[fold] for title, fold in folds_by_title(pairs).items()}
