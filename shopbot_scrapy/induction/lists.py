"""Finds the list of results on the sample pages.

Elements that the same tags lead to, and that share a class or another mark, are a candidate list. Each member earns
a worth between 0 and 1 for looking like a record, and the list with the most evidence over all pages wins.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from shopbot_scrapy.induction.hints import hints_of
from shopbot_scrapy.induction.outline import Node, Outline
from shopbot_scrapy.induction.paths import POSITIONAL, tests_of

# What is left of a member's worth when it lacks something, or stands in the wrong place.
_NO_PRICE = 0.25
_NO_LINK = 0.3
_NO_IMAGE = 0.5
_NO_IMAGE_UNPRICED = 0.9
_NO_HEADING = 0.85
_ON_OTHER_PAGES = 0.1
_REPEATED = 0.1
_REGIONS = {"frame": 0.3, "side": 0.4, "hidden": 0.4}

_QUERY_BONUS = 3.0
_NAMED_BONUS = 1.08
_SIZE_EXPONENT = 0.6
_LONGEST_RECORD = 6000
_USUAL_LINKS = 5
_USUAL_LINKS_UNPRICED = 12
_FULL_NAME = 12
_FULL_PIECES = {True: 2, False: 5}
_FULL_TEXT = {True: 20, False: 100}
_BLOCK_LEVELS = 4
_LEAST_WORTH = 0.004


class Member(NamedTuple):
    node: Node
    worth: float
    identity: str
    query_share: float


@dataclass(frozen=True)
class ResultList:
    page: Outline
    members: list[Member]
    score: float


def find_lists(pages: Sequence[Outline], failures: Sequence[Outline], *, priced: bool) -> list[ResultList]:
    """The best list on each page that has the winning kind of list, best first."""
    frame = _frame_texts(pages, failures)
    by_kind: dict[tuple[int, str], list[ResultList]] = defaultdict(list)
    for page in pages:
        for kind, members in _kinds(page, frame, priced).items():
            runs = (ResultList(page, run, _score(run)) for run in _runs(members, page))
            by_kind[kind].append(max(runs, key=lambda run: run.score))
    best = max(by_kind.values(), key=_total, default=[])
    return sorted(best, key=lambda found: -found.score)


def _total(lists: list[ResultList]) -> float:
    """Among lists that hold the same records, the outer elements show the most; round a single hit, they show too much."""
    depth = lists[0].members[0].node.depth
    is_repeated = any(len(found.members) > 1 for found in lists)
    return sum(found.score for found in lists) * 1.002 ** (-depth if is_repeated else depth)


def _frame_texts(pages: Sequence[Outline], failures: Sequence[Outline]) -> set[str]:
    """The texts that do not depend on the query: the header and tail of the ShopBot paper."""
    frame = {piece for page in failures for piece in page.layout.pieces}
    if len({page.query or page.response.url for page in pages}) > 1:
        frame |= set.intersection(*(set(page.layout.pieces) for page in pages))
    return frame


def _kinds(page: Outline, frame: set[str], priced: bool) -> dict[tuple[int, str], list[Member]]:
    kinds: dict[tuple[int, str], list[Member]] = defaultdict(list)
    for node in page.nodes.values():
        is_compound = node.last > node.first or node.element.tag in ("a", "li")
        if is_compound and 0 < node.end - node.start <= _LONGEST_RECORD and node.depth > 1:
            member = _member(node, page, frame, priced)
            if member.worth >= _LEAST_WORTH:
                for mark in {"", *(test.xpath for test in tests_of(node.element) if test.cost < POSITIONAL)}:
                    kinds[node.tag_path, mark].append(member)
    return kinds


def _member(node: Node, page: Outline, frame: set[str], priced: bool) -> Member:
    pieces, links = page.pieces(node), page.links(node)
    text = " ".join(pieces)
    query_share = page.query_share(text)
    has_price = priced and page.has_price(node)
    letters = sum(map(str.isalpha, text[: _FULL_NAME * 8]))
    worth = (
        min(1, letters / _FULL_NAME)
        * min(1, len(pieces) / _FULL_PIECES[priced])
        * min(1, len(text) / _FULL_TEXT[priced])
    )
    worth *= 1 if has_price or not priced else _NO_PRICE
    worth *= min(1, (_USUAL_LINKS if priced else _USUAL_LINKS_UNPRICED) / len(set(links))) if links else _NO_LINK
    worth *= 1 if page.has_image(node) else _NO_IMAGE if priced else _NO_IMAGE_UNPRICED
    worth *= 1 if page.has_heading(node.first, node.last) else _NO_HEADING
    worth *= _ON_OTHER_PAGES if frame.issuperset(pieces) and query_share < 1 else 1
    worth *= _NAMED_BONUS if "record" in hints_of(node.element) else 1
    for region in node.regions:
        worth *= _REGIONS[region]
    return Member(node, worth, min(links, key=lambda link: -len(link)) + text if links else text, query_share)


def _runs(members: list[Member], page: Outline) -> Iterator[list[Member]]:
    """The members, cut wherever a new section of the page starts. Rows of one grid stay together."""
    run = [members[0]]
    for member in members[1:]:
        if _starts_section(run[-1].node, member.node, page):
            yield run
            run = []
        run.append(member)
    yield run


def _starts_section(previous: Node, node: Node, page: Outline) -> bool:
    if previous.parent is node.parent:
        return False
    if previous.regions != node.regions:
        return True
    left, right = previous, node
    for _ in range(_BLOCK_LEVELS):
        if not left.parent or not right.parent or left.parent is right.parent:
            return page.has_heading(previous.last + 1, node.first - 1)
        left, right = left.parent, right.parent
        if not _are_alike(left, right):
            return True
    return True


def _are_alike(left: Node, right: Node) -> bool:
    classes, others = (set(node.element.get("class", "").split()) for node in (left, right))
    return classes == others or bool(classes & others)


def _score(run: list[Member]) -> float:
    seen: Counter[str] = Counter()
    total = 0.0
    for member in run:
        total += member.worth * (_REPEATED if seen[member.identity] else 1)
        seen[member.identity] += 1
    quality = total / len(run)
    on_topic = fmean(member.query_share for member in run)
    return float(len(run) ** _SIZE_EXPONENT * quality * (1 + _QUERY_BONUS * on_topic))
