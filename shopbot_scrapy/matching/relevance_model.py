"""The trained relevance model, stored as data by training/relevance.py."""

import math
import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import msgspec

from shopbot_scrapy.matching.clues import Clues
from shopbot_scrapy.matching.pool import Candidate

MODEL_FILE = Path(__file__).with_name("relevance.toml")


class RelevanceModel(msgspec.Struct, frozen=True):
    """A logistic regression whose weights slide from those for a broad query to those for a specific one."""

    bias: tuple[float, float]
    weights: dict[str, tuple[float, float]]
    brands: frozenset[str]

    def estimates(self, clues: Iterable[tuple[Candidate, Clues]], specificity: float) -> dict[Candidate, float]:
        """How likely each offer is to be exact."""
        weights = {name: broad + (specific - broad) * specificity for name, (broad, specific) in self.weights.items()}
        bias = self.bias[0] + (self.bias[1] - self.bias[0]) * specificity
        odds = {
            each: bias + sum([weights[name] * value for name, value in row.items() if value]) for each, row in clues
        }
        return {each: (1 + math.tanh(value / 2)) / 2 for each, value in odds.items()}  # the logistic, without overflow


@cache
def relevance_model() -> RelevanceModel:
    return msgspec.convert(tomllib.loads(MODEL_FILE.read_text(encoding="utf-8")), RelevanceModel)
