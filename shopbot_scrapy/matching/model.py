"""The trained same-product model: boosted trees, which `make train` stores as data."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Literal, final

import msgspec

MODEL_FILE = Path(__file__).with_name("same_product.json")
SURE = 2.5  # log odds from the threshold, which the remaining trees next to never undo


@final
class Split(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A tree's node. Its leaves are log odds."""

    feature: int
    threshold: float
    low: "Split | float"
    high: "Split | float"


class Model(msgspec.Struct, frozen=True, eq=False):
    version: Literal[2]
    rarities: dict[str, float]
    omission_costs: dict[str, float]
    features: tuple[str, ...]
    """Their names, to which the trees refer by position."""
    trees: tuple[Split | float, ...]
    threshold: float

    def margin(self, features: Mapping[str, float]) -> float:
        """Above zero for one product."""
        values = [features[name] for name in self.features]
        total = -self.threshold
        for node in self.trees:
            while type(node) is Split:  # far quicker than isinstance
                node = node.low if values[node.feature] <= node.threshold else node.high
            total += node
            if not -SURE < total < SURE:
                break
        return total


@cache
def shipped_model() -> Model:
    return msgspec.json.decode(MODEL_FILE.read_bytes(), type=Model)
