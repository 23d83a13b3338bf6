"""Finds the elements of a page that could be records, each with the clues for and against it."""

import re
from collections.abc import Iterator, Sequence
from math import log
from typing import NamedTuple

from shopbot_scrapy.induction.outline import LEAF_RECORD_TAGS, Node, Outline
from shopbot_scrapy.induction.scoring import Clues, score

_SHORTEST = 3
_LONGEST = 6000
_NAME = re.compile(r"(?:[^\W\d][\W\d]{0,9}){4}")
_LEAST_SCORE = -3.9
_AS_COMPLETE = 0.16
_MOST_PADDING = 2
PADDING_ALLOWED = 3
"""How many times longer than its essentials a record's text may be."""


class Expectation(NamedTuple):
    """What a whole record shows. Without a price, it takes more text to tell one from a menu entry."""

    priced: bool
    pieces: int
    characters: int
    most_links: int
    pictured: float
    """How far a picture is expected, from 0 to 1."""
    price_reach: int = 0
    """How many characters after the element its price may stand."""


GOODS = Expectation(priced=True, pieces=2, characters=10, most_links=5, pictured=1)
POSTINGS = Expectation(priced=False, pieces=5, characters=100, most_links=12, pictured=0.15)
HEADS = Expectation(priced=True, pieces=1, characters=5, most_links=2, pictured=0, price_reach=300)


class Member(NamedTuple):
    node: Node
    clues: Clues
    score: float
    identity: str
    query_share: float
    core: Node
    """The smallest element within it that makes as complete a record; often itself."""


class _Core(NamedTuple):
    completeness: float
    node: Node
    links: set[str]
    has_rival: bool = False
    """Whether another as complete stands beside it, with other links."""


def frame_texts(pages: Sequence[Outline], failures: Sequence[Outline]) -> set[str]:
    """The texts that do not depend on the query: the header and tail of the ShopBot paper."""
    frame = {piece for page in failures for piece in page.layout.pieces}
    if len({page.query or page.response.url for page in pages}) > 1:
        frame |= set.intersection(*(set(page.layout.pieces) for page in pages))
    return frame


def find_members(page: Outline, frame: set[str], expected: Expectation) -> list[Member]:
    """In document order."""
    return list(_innermost_first(page, frame, expected))[::-1]


def _innermost_first(page: Outline, frame: set[str], expected: Expectation) -> Iterator[Member]:
    cores: dict[Node | None, _Core] = {}
    for node in reversed(page.nodes.values()):
        is_compound = node.last > node.first or node.element.tag in LEAF_RECORD_TAGS
        if not is_compound or not _SHORTEST < node.length <= _LONGEST or node.depth <= 1:
            continue
        pieces = page.pieces(node)
        if len(pieces) == 1 and "frame" in node.regions:  # a menu entry, as most of a page's elements are
            continue
        text, links = " ".join(pieces), set(page.links(node))
        query_share = page.query_share(text) if page.query_words else 0
        clues = _content_clues(node, page, len(pieces), expected)
        clues["no_link"] = not links
        clues["on_other_pages"] = query_share < 1 and frame.issuperset(pieces)
        completeness = score("list", clues)
        if completeness < _LEAST_SCORE:
            continue

        inner = cores.get(node)
        core = (
            inner if inner and inner.completeness >= completeness - _AS_COMPLETE else _Core(completeness, node, links)
        )
        cores[node.parent] = _better(core, cores.get(node.parent))

        standing = _standing_clues(node, page, core.node, len(links) / expected.most_links)
        standing["holds_several"] = core.has_rival
        if (total := completeness + score("list", standing)) >= _LEAST_SCORE:
            yield Member(node, clues | standing, total, max(links, default="") + text, query_share, core.node)


def _better(core: _Core, other: _Core | None) -> _Core:
    if other is None:
        return core
    best = max(core, other, key=lambda one: (one.completeness, one.node.length))
    are_rivals = abs(core.completeness - other.completeness) <= _AS_COMPLETE and core.links.isdisjoint(other.links)
    return best._replace(has_rival=True) if are_rivals and core.links and other.links else best


def _content_clues(node: Node, page: Outline, pieces: int, expected: Expectation) -> dict[str, float]:
    return {
        "no_name": not _NAME.search(page.layout.text, node.start, node.end),
        "little_text": _excess(expected.pieces / pieces) + _excess(expected.characters / node.length),
        "no_price": expected.priced and not page.has_price(node, expected.price_reach),
        "no_picture": 0 if page.has_image(node) else expected.pictured,
    }


def _standing_clues(node: Node, page: Outline, core: Node, link_ratio: float) -> dict[str, float]:
    regions = node.regions | core.regions
    in_frame = "frame" in regions or ("frame" in node.hints and "record" not in node.hints)
    return {
        "named_record": "record" in node.hints,
        "no_heading": not page.has_heading(node.first, node.last),
        "in_frame": in_frame,
        "in_side_list": "side" in regions and not in_frame,
        "hidden": "hidden" in regions and len(regions) == 1,
        "many_links": _excess(link_ratio),
        "padding": _excess(min(_MOST_PADDING, node.length / (PADDING_ALLOWED * core.length))),
    }


def _excess(ratio: float) -> float:
    return log(ratio) if ratio > 1 else 0
