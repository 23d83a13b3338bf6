"""The feed-forward net with which an agent estimates a link from the keywords near it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from operator import mul
from random import Random
from typing import Self

HIDDEN_UNITS = 3
LEARNING_RATE = 0.05
WEIGHT_NOISE = 0.2


@dataclass(slots=True)
class Net:
    """One hidden layer of tanh units, and a linear output."""

    hidden: list[list[float]]
    output: list[float]
    bias: float = 0.0

    @classmethod
    def naive(cls, inputs: int, random: Random) -> Self:
        """A net that expects about as much of a link as the share of the keywords that are near it."""
        hidden = [[_jittered(1 / inputs, random) for _ in range(inputs)] for _ in range(HIDDEN_UNITS)]
        return cls(hidden, [_jittered(1 / HIDDEN_UNITS, random) for _ in range(HIDDEN_UNITS)])

    def estimate(self, cue: Sequence[float]) -> float:
        return self.bias + _dot(self.output, self._activations(cue))

    def learn(self, cue: Sequence[float], outcome: float) -> None:
        """One step of back-propagation."""
        step = LEARNING_RATE * (outcome - self.estimate(cue))
        for unit, activation in enumerate(self._activations(cue)):
            blame = step * self.output[unit] * (1 - activation**2)
            self.hidden[unit] = [weight + blame * near for weight, near in zip(self.hidden[unit], cue, strict=True)]
            self.output[unit] += step * activation
        self.bias += step

    def mutated(self, random: Random) -> "Net":
        hidden = [[_jittered(weight, random) for weight in unit] for unit in self.hidden]
        return Net(hidden, [_jittered(weight, random) for weight in self.output], self.bias)

    def set_input(self, index: int, weight: float) -> None:
        """Give one input this weight in every unit. An index past the last adds an input."""
        for unit in self.hidden:
            unit[index : index + 1] = [weight]

    def _activations(self, cue: Sequence[float]) -> list[float]:
        return [math.tanh(_dot(unit, cue)) for unit in self.hidden]


def _dot(weights: Sequence[float], values: Sequence[float]) -> float:
    return float(sum(map(mul, weights, values)))


def _jittered(weight: float, random: Random) -> float:
    return weight * random.uniform(1 - WEIGHT_NOISE, 1 + WEIGHT_NOISE)
