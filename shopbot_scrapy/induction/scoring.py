"""The one scorer. Each decision names its clues, and weights.toml says what each clue is worth."""

import tomllib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import tanh
from pathlib import Path

Clues = Mapping[str, float]
"""How strongly each named clue holds for one candidate."""

WEIGHTS_FILE = Path(__file__).with_name("weights.toml")
WEIGHTS: dict[str, dict[str, float]] = {
    decision: {name: clue["weight"] for name, clue in clues.items()}
    for decision, clues in tomllib.loads(WEIGHTS_FILE.read_text(encoding="utf-8")).items()
}


def score(decision: str, clues: Clues) -> float:
    """The weighted sum of the clues. The candidate with the highest wins the decision."""
    weights = WEIGHTS[decision]
    return sum([weights[name] * strength for name, strength in clues.items() if strength])


def probability(decision: str, clues: Clues) -> float:
    """For a decision between yes and no, whose score is the log odds of yes."""
    return (1 + tanh(score(decision, clues) / 2)) / 2


def contributions(decision: str, clues: Clues) -> dict[str, float]:
    """What each clue adds to the score, the largest effect first."""
    effects = {name: round(score(decision, {name: strength}), 2) for name, strength in clues.items()}
    return {name: effects[name] for name in sorted(effects, key=lambda name: -abs(effects[name])) if effects[name]}


def mean_clues(parts: Sequence[Clues]) -> dict[str, float]:
    """The clues of a whole, from those of its parts.

    >>> mean_clues([{"heading": 1, "hidden": 0}, {"heading": 0, "hidden": 0}])
    {'heading': 0.5}
    """
    totals: dict[str, float] = defaultdict(float)
    for clues in parts:
        for name, strength in clues.items():
            if strength:
                totals[name] += strength
    return {name: total / len(parts) for name, total in totals.items()}
