"""The trained relevance model, stored as data by training/relevance.py."""

import math
import tomllib
from collections.abc import Callable
from functools import cache
from pathlib import Path

import msgspec

from shopbot_scrapy.matching.clues import Clues

MODEL_FILE = Path(__file__).with_name("relevance.toml")


class RelevanceModel(msgspec.Struct, frozen=True):
    """A logistic regression whose weights slide from those for a broad query to those for a specific one."""

    bias: tuple[float, float]
    weights: dict[str, tuple[float, float]]
    brands: frozenset[str]

    def estimator(self, specificity: float) -> Callable[[Clues], float]:
        """For one query, a function that says how likely an offer is to be exact."""
        weights = {name: broad + (specific - broad) * specificity for name, (broad, specific) in self.weights.items()}
        bias = self.bias[0] + (self.bias[1] - self.bias[0]) * specificity

        def estimate(clues: Clues) -> float:
            odds = bias + sum([weights[name] * value for name, value in clues.items() if value])
            return (1 + math.tanh(odds / 2)) / 2  # the logistic function, in a form that cannot overflow

        return estimate


@cache
def relevance_model() -> RelevanceModel:
    return msgspec.convert(tomllib.loads(MODEL_FILE.read_text(encoding="utf-8")), RelevanceModel)
