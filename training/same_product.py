"""Trains the same-product model, and writes it to shopbot_scrapy/matching/same_product.json.

    python training/same_product.py pairs.jsonl.xz

Each line of the file is a pair: `dataset`, `split`, `same`, and `left` and `right` with `title` and perhaps `brand`,
`model` and `price`. Only the `train` split is read; the threshold comes from cross-validation within it.
Needs scikit-learn, which ShopBot itself does not.
"""

import argparse
import json
import lzma
import math
from collections import Counter
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.metrics import f1_score
from sklearn.model_selection import KFold

from shopbot_scrapy.matching.features import features
from shopbot_scrapy.matching.identity import contradict, listing_profile, price_ratio
from shopbot_scrapy.matching.model import MODEL_FILE, Model, Split

Pair = dict[str, Any]

SEED = 0
FOLDS = 4
RARE = 3  # a word in no more titles than this is as rare as one never seen, and is not stored
LEARNING_RATE = 0.1
THRESHOLDS = np.arange(-1.2, 0.4, 0.1)  # log odds
DIGITS = 4


def training_pairs(path: Path) -> list[Pair]:
    with lzma.open(path, "rt", encoding="utf-8") as lines:
        return [pair for pair in map(json.loads, lines) if pair["split"] == "train"]


def word_rarities(pairs: list[Pair]) -> dict[str, float]:
    titles = {pair[side]["title"] for pair in pairs for side in ("left", "right")}
    counts = Counter(word for title in titles for word in listing_profile({"title": title}, {}).words)
    return {
        word: round(math.log(len(titles) / count) / math.log(len(titles) / RARE), 2)
        for word, count in sorted(counts.items())
        if count > RARE
    }


def as_on_a_result_page(pair: Pair) -> Pair:
    """Most shops show a title and a price and no more, so the model also learns from pairs cut down to those."""
    return pair | {side: {key: pair[side].get(key) for key in ("title", "price")} for side in ("left", "right")}


class Examples:
    """Pairs as the model sees them."""

    def __init__(self, pairs: list[Pair], rarities: dict[str, float]) -> None:
        sides = [(listing_profile(p["left"], rarities), listing_profile(p["right"], rarities)) for p in pairs]
        ratios = [price_ratio(pair["left"].get("price"), pair["right"].get("price")) for pair in pairs]
        self.rows = np.array([features(a, b, ratio) for (a, b), ratio in zip(sides, ratios, strict=True)], float)
        self.ruled_out = np.array([contradict(a, b, ratio) for (a, b), ratio in zip(sides, ratios, strict=True)])
        self.same = np.array([pair["same"] for pair in pairs])
        self.dataset = np.array([pair["dataset"] for pair in pairs])

    def f1_by_dataset(self, said_same: NDArray[np.bool_]) -> dict[str, float]:
        said_same = said_same & ~self.ruled_out
        members = {str(name): self.dataset == name for name in np.unique(self.dataset)}
        return {name: round(f1_score(self.same[rows], said_same[rows]), 3) for name, rows in members.items()}


def fit(full: Examples, cut: Examples, chosen: NDArray[np.intp]) -> GradientBoostingClassifier:
    changed = chosen[(full.rows[chosen] != cut.rows[chosen]).any(axis=1)]
    booster = GradientBoostingClassifier(
        init="zero",
        n_estimators=150,
        learning_rate=LEARNING_RATE,
        max_depth=6,
        max_features=0.2,
        min_samples_leaf=20,
        subsample=0.8,
        random_state=SEED,
    )
    return booster.fit(np.vstack([full.rows[chosen], cut.rows[changed]]), np.r_[full.same[chosen], cut.same[changed]])


def best_threshold(full: Examples, cut: Examples) -> float:
    odds = np.zeros(len(full.rows))
    for seen, held_out in KFold(FOLDS, shuffle=True, random_state=SEED).split(full.rows):
        odds[held_out] = fit(full, cut, seen).decision_function(full.rows[held_out])
    threshold = max(THRESHOLDS, key=lambda threshold: sum(full.f1_by_dataset(odds > threshold).values()))
    print(f"threshold {threshold:.1f}; cross-validated F1 {full.f1_by_dataset(odds > threshold)}")
    return round(float(threshold), DIGITS)


def exported(tree: Any, node: int = 0) -> Split | float:
    low, high = tree.children_left[node], tree.children_right[node]
    if low == high:
        return round(float(tree.value[node].item()) * LEARNING_RATE, DIGITS)
    threshold = round(float(tree.threshold[node]), DIGITS)
    return Split(int(tree.feature[node]), threshold, exported(tree, low), exported(tree, high))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pairs", type=Path)
    pairs = training_pairs(parser.parse_args().pairs)
    rarities = word_rarities(pairs)
    full, cut = Examples(pairs, rarities), Examples(list(map(as_on_a_result_page, pairs)), rarities)
    threshold = best_threshold(full, cut)
    trees = tuple(exported(stage.tree_) for (stage,) in fit(full, cut, np.arange(len(pairs))).estimators_)
    MODEL_FILE.write_bytes(msgspec.json.encode(Model(1, rarities, trees, threshold)) + b"\n")


if __name__ == "__main__":
    main()
