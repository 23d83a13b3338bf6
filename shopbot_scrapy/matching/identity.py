"""Are these two listings the same product?"""

from collections.abc import Mapping
from typing import Any

from shopbot_scrapy.matching.quantities import mentions
from shopbot_scrapy.matching.text import fold, words_of


def same_product(a: Mapping[str, Any], b: Mapping[str, Any]) -> bool:
    return signature(a["title"]) == signature(b["title"])


def signature(title: str) -> frozenset[object]:
    folded = fold(title)
    sizes = mentions(folded)
    for _, match in sizes:
        folded = folded.replace(match[0], " ")
    return frozenset([*words_of(folded), *(size.quantity for size in sizes)])
