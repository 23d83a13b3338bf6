"""Finds the list of results on the sample pages.

Elements that the same tags lead to, and that share a class or another mark, are a candidate list. Each member earns
a worth between 0 and 1 for looking like a record, and the list with the most evidence over all pages wins.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace
from string import digits
from typing import NamedTuple

from shopbot_scrapy.induction.hints import OTHER_GOODS, hints_in
from shopbot_scrapy.induction.outline import Node, Outline
from shopbot_scrapy.induction.paths import marks_of

# What is left of a member's worth when it lacks something, or stands in the wrong place.
_NO_NAME = 0.2
_NO_PRICE = 0.25
_NO_LINK = 0.3
_NO_HEADING = 0.85
_ON_OTHER_PAGES = 0.1
_REGIONS = {"frame": 0.3, "side": 0.4, "hidden": 0.4}
_UNDER_OTHER_GOODS = 0.4
_AT_PAGE_END = 0.7
_LONE_AND_PADDED = 0.15
_LEAST_DENSITY = 0.5

# What raises a list's score. Size counts less and less, so that a long menu cannot outweigh a few real hits.
_QUERY_BONUS = 3.0
_NAMED_BONUS = 1.08
_OUTER_BONUS = 1.002
_USUAL_DEPTH = 50
_SIZE_EXPONENT = 0.6
_FULL_LIST = 30
_SIZE_EXPONENT_PAST_FULL = 0.08

# What can be a record. Lengths are in characters.
_SHORTEST_RECORD = 3
_LONGEST_RECORD = 6000
_NAME = re.compile(r"(?:[^\W\d][\W\d]{0,9}){4}")
_PADDING_ALLOWED = 3
_AS_COMPLETE = 0.85
_LEAST_WORTH = 0.02

# What makes records one list.
_BLOCK_LEVELS = 4
_SURELY_A_LIST = 7
_ALIKE = 0.45
_KIN = 0.5
_ADJOINING_GAP = 3

_Kind = tuple[int, str]


class Expectation(NamedTuple):
    """What a whole record shows. Without a price, it takes more text to tell one from a menu entry."""

    priced: bool
    pieces: int
    characters: int
    most_links: int
    without_image: float
    price_reach: int = 0
    """How many characters after the element its price may stand."""


GOODS = Expectation(priced=True, pieces=2, characters=10, most_links=5, without_image=0.5)
POSTINGS = Expectation(priced=False, pieces=5, characters=100, most_links=12, without_image=0.9)
HEADS = Expectation(priced=True, pieces=1, characters=5, most_links=2, without_image=1, price_reach=300)


class Member(NamedTuple):
    node: Node
    worth: float
    identity: str
    query_share: float
    is_padded: bool
    """Whether a smaller element within it makes as complete a record."""


class _Core(NamedTuple):
    completeness: float
    length: int
    region_factor: float


@dataclass(frozen=True)
class ResultList:
    page: Outline
    nodes: list[Node]
    score: float


def find_lists(pages: Sequence[Outline], failures: Sequence[Outline], expected: Expectation) -> list[ResultList]:
    """The best list on each page that has the winning kind of list, best first."""
    frame = _frame_texts(pages, failures)
    by_kind: dict[_Kind, list[ResultList]] = defaultdict(list)
    members = {page: list(_members(page, frame, expected))[::-1] for page in pages}
    for page in pages:
        for kind, found in _lists_on(page, members[page]):
            by_kind[kind].append(found)
    best = sorted(max(by_kind.values(), key=_total, default=[]), key=lambda found: -found.score)
    if all(map(_is_menu, best)):
        return []
    if are_single(best):
        return [replace(found, nodes=[_whole_card(found.nodes[0])]) for found in best]
    return [replace(found, nodes=_with_neighbours(found, members[found.page])) for found in best]


def are_single(lists: Sequence[ResultList]) -> bool:
    return all(len(found.nodes) == 1 for found in lists)


def _is_menu(found: ResultList) -> bool:
    """On a page with no results, the best list is some part of the frame."""
    page = found.page
    return all(
        "frame" in node.regions and not page.has_price(node) and not page.query_share(page.text(node))
        for node in found.nodes
    )


def _lists_on(page: Outline, members: list[Member]) -> Iterator[tuple[_Kind, ResultList]]:
    """The best run of each kind of element."""
    kinds: dict[_Kind, list[Member]] = defaultdict(list)
    for member in members:
        for mark in ("", *sorted(marks_of(member.node.element))):
            kinds[member.node.tag_path, mark].append(member)
    best_runs: dict[tuple[Node, ...], ResultList] = {}
    for kind, alike in kinds.items():
        nodes = tuple(member.node for member in alike)
        if nodes not in best_runs:
            runs = [_of_one_shape(run, page) for run in _runs(alike, page)]
            lists = (ResultList(page, [member.node for member in run], _score(run, page)) for run in runs)
            best_runs[nodes] = max(lists, key=lambda found: found.score)
        yield kind, best_runs[nodes]


def _of_one_shape(run: list[Member], page: Outline) -> list[Member]:
    """A few siblings may be no list at all, but the parts of a page: only those built like the best one stay."""
    if not 1 < len(run) <= _SURELY_A_LIST:
        return run
    model = page.shape(max(run, key=lambda member: member.worth).node)
    return [member for member in run if _likeness(model, page.shape(member.node)) >= _ALIKE]


def _likeness(left: Set[object], right: Set[object]) -> float:
    return len(left & right) / (len(left | right) or 1)


def _with_neighbours(found: ResultList, members: list[Member]) -> list[Node]:
    """The list, and the like elements that adjoin it at another depth: a sponsored record, or a second block."""
    nodes = list(found.nodes)
    model = nodes[len(nodes) // 2]
    kin = [member.node for member in members if _is_kin(member.node, model)]
    for node in kin:
        if _adjoins(nodes[-1], node, found.page):
            nodes.append(node)
    for node in reversed(kin):
        if _adjoins(node, nodes[0], found.page):
            nodes.insert(0, node)
    return nodes


def _is_kin(node: Node, model: Node) -> bool:
    is_placed_alike = node.element.tag == model.element.tag and node.regions == model.regions
    return is_placed_alike and _likeness(_classes(node), _classes(model)) > _KIN


def _adjoins(left: Node, right: Node, page: Outline) -> bool:
    is_close = left.last < right.first and right.start - left.end <= _ADJOINING_GAP
    return is_close and not page.has_heading(left.last + 1, right.first - 1)


def _classes(node: Node) -> set[str]:
    """Those that stay the same along a list, unlike "odd", "last" and the number in "row-2"."""
    return {name.rstrip(digits) for name in node.element.get("class", "").split() if "state" not in hints_in(name)}


def _total(lists: list[ResultList]) -> float:
    """Among lists that hold the same records, that of the outer elements shows the most."""
    return sum(found.score for found in lists) / _OUTER_BONUS ** min(lists[0].nodes[0].depth, _USUAL_DEPTH)


def _whole_card(core: Node) -> Node:
    """A single hit has no neighbours to show where it ends, so it reaches as far as the markup names a record."""
    card, node = core, core.parent
    while node and core.depth - node.depth <= _BLOCK_LEVELS:
        if node.end - node.start > _PADDING_ALLOWED * (core.end - core.start):
            break
        if "record" in node.hints and (node.element.tag == "li" or "record" not in card.hints):
            card = node
        node = node.parent
    return card


def _frame_texts(pages: Sequence[Outline], failures: Sequence[Outline]) -> set[str]:
    """The texts that do not depend on the query: the header and tail of the ShopBot paper."""
    frame = {piece for page in failures for piece in page.layout.pieces}
    if len({page.query or page.response.url for page in pages}) > 1:
        frame |= set.intersection(*(set(page.layout.pieces) for page in pages))
    return frame


def _members(page: Outline, frame: set[str], expected: Expectation) -> Iterator[Member]:
    """Every element that could be a record, children before their parents."""
    cores: dict[Node | None, _Core] = {}
    for node in reversed(page.nodes.values()):
        length = node.end - node.start
        is_compound = node.last > node.first or node.element.tag in ("a", "li", "dt")
        if not is_compound or not _SHORTEST_RECORD < length <= _LONGEST_RECORD or node.depth <= 1:
            continue
        pieces, links = page.pieces(node), set(page.links(node))
        text = " ".join(pieces)
        query_share = page.query_share(text) if page.query_words else 0
        completeness = _completeness(node, page, pieces, expected) * (1 if links else _NO_LINK)
        if query_share < 1 and frame.issuperset(pieces):
            completeness *= _ON_OTHER_PAGES
        if completeness * _NAMED_BONUS < _LEAST_WORTH:  # most of a page is menus, which end here
            continue

        inner = cores.get(node)
        is_padded = inner is not None and inner.completeness >= completeness * _AS_COMPLETE
        core = inner if inner and is_padded else _Core(completeness, length, _region_factor(node))
        cores[node.parent] = max(core, cores.get(node.parent, core))

        worth = completeness * _standing(node, page) * min(1, expected.most_links / (len(links) or 1))
        worth *= min(core.region_factor, _region_factor(node))
        worth *= min(1, max(_LEAST_DENSITY, _PADDING_ALLOWED * core.length / length))
        if worth >= _LEAST_WORTH:
            yield Member(node, worth, max(links, default="") + text, query_share, is_padded)


def _completeness(node: Node, page: Outline, pieces: list[str], expected: Expectation) -> float:
    return (
        (1 if _NAME.search(page.layout.text, node.start, node.end) else _NO_NAME)
        * min(1, len(pieces) / expected.pieces)
        * min(1, (node.end - node.start) / expected.characters)
        * (_NO_PRICE if expected.priced and not page.has_price(node, expected.price_reach) else 1)
        * (1 if page.has_image(node) else expected.without_image)
    )


def _standing(node: Node, page: Outline) -> float:
    """What the element's own markup adds to its worth, or takes away."""
    named = _NAMED_BONUS if "record" in node.hints else _REGIONS["frame"] if "frame" in node.hints else 1
    return named * (1 if page.has_heading(node.first, node.last) else _NO_HEADING)


def _region_factor(node: Node) -> float:
    return min((_REGIONS[region] for region in node.regions), default=1)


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
    classes, others = _classes(left), _classes(right)
    return classes == others or bool(classes & others)


def _score(run: list[Member], page: Outline) -> float:
    worths = {member.identity: member.worth for member in run}
    quality = sum(worths.values()) / len(run)
    size = min(len(run), _FULL_LIST) ** _SIZE_EXPONENT * max(1, len(run) / _FULL_LIST) ** _SIZE_EXPONENT_PAST_FULL
    on_topic = 1 + _QUERY_BONUS * sum(member.query_share for member in run) / len(run)
    first = run[0].node
    place = _AT_PAGE_END ** (first.start / len(page.layout.text))
    if OTHER_GOODS.search(page.heading_over(first)):
        place *= _UNDER_OTHER_GOODS
    return float(quality * size * on_topic * place * (_LONE_AND_PADDED if len(run) == 1 and run[0].is_padded else 1))
