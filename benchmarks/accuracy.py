"""Runs the scorer on the evaluation data, and fails if a figure is worse than accuracy_floors.toml allows.

python benchmarks/accuracy.py ../shared
"""

import argparse
import json
import operator
import subprocess
import sys
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

FLOORS = Path(__file__).with_name("accuracy_floors.toml")
HOLDS = {"at_least": operator.ge, "at_most": operator.le}


def flattened(tree: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, float]]:
    for name, value in tree.items():
        if isinstance(value, Mapping):
            yield from flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def breaches(scores: Mapping[str, Any], floors: Mapping[str, Any]) -> Iterator[str]:
    figures = dict(flattened(scores))
    for bound, limits in floors.items():
        for name, limit in flattened(limits):
            if name not in figures or not HOLDS[bound](figures[name], limit):
                yield f"{name} is {figures.get(name, 'missing')}, and must be {bound.replace('_', ' ')} {limit}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder with bin/score and data/")
    scorer = parser.parse_args().shared / "bin" / "score"
    floors = tomllib.loads(FLOORS.read_text(encoding="utf-8"))
    sets = dict.fromkeys(name for limits in floors.values() for name in limits)
    lines = subprocess.run([sys.executable, scorer, *sets], check=True, stdout=subprocess.PIPE, text=True).stdout
    print(lines, end="")
    scores = {figures["set"]: figures for figures in map(json.loads, lines.splitlines())}
    sys.exit("\n".join(breaches(scores, floors)) or 0)


if __name__ == "__main__":
    main()
