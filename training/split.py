"""Splits the evaluation data into the part to tune on and a third that is held out.

    python training/split.py ../shared/data /tmp/split
    python ../shared/bin/score results --data /tmp/split/held-out

A case goes by a hash of its site, query or title, so new data moves no old case.
"""

import argparse
import json
import lzma
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import everyday

REQUIREMENTS = "relevance-requirements"
GROCERIES = "relevance-groceries"
"""Not a file of the data: its cases are drawn by everyday.py."""
SPLIT_FILES = (
    "results-2",
    "jobs-2",
    "products",
    "relevance",
    "relevance-everyday",
    GROCERIES,
    "quantities",
    REQUIREMENTS,
)
HELD_OUT_KINDS = ("washing machine", "monitor", "desktop computer", "blender")
"""Queries with requirements are held out by whole kinds of goods. These have a third of them."""
TUNING_FILES = ("results", "jobs", "forms", "pagination", "pairs")
"""Earlier releases were tuned on these, or they have a split of their own."""


def is_held_out(case: Mapping[str, Any]) -> bool:
    if "kind" in case:
        return case["kind"] in HELD_OUT_KINDS
    return zlib.crc32((case.get("site") or case.get("query") or case["title"]).encode()) % 3 == 0


def read_lines(data: Path, name: str) -> list[bytes]:
    if name == GROCERIES:
        return [f"{json.dumps(case, ensure_ascii=False)}\n".encode() for case in everyday.cases(data)]
    return lzma.decompress((data / f"{name}.jsonl.xz").read_bytes()).splitlines(keepends=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    for name in SPLIT_FILES + TUNING_FILES:
        parts: dict[str, list[bytes]] = {"tuning": [], "held-out": []}
        for line in read_lines(arguments.data, name):
            parts["held-out" if name in SPLIT_FILES and is_held_out(json.loads(line)) else "tuning"].append(line)
        for part, lines in parts.items():
            (arguments.out / part).mkdir(parents=True, exist_ok=True)
            (arguments.out / part / f"{name}.jsonl.xz").write_bytes(lzma.compress(b"".join(lines), preset=0))


if __name__ == "__main__":
    main()
