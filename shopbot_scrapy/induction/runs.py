"""Tells which like elements form one list: where a run of them ends, and what adjoins it."""

from collections.abc import Iterator, Sequence, Set
from functools import lru_cache
from string import digits

from shopbot_scrapy.induction.hints import hints_in
from shopbot_scrapy.induction.members import PADDING_ALLOWED, Member
from shopbot_scrapy.induction.outline import Node, Outline

_BLOCK_LEVELS = 4
_SURELY_A_LIST = 7
_ALIKE = 0.45
_KIN = 0.5
_ADJOINING_GAP = 3


def runs_of(members: Sequence[Member], page: Outline) -> Iterator[list[Member]]:
    """The members, cut wherever a new section of the page starts. Rows of one grid stay together."""
    run = [members[0]]
    for member in members[1:]:
        if _starts_section(run[-1].node, member.node, page):
            yield _of_one_shape(run, page)
            run = []
        run.append(member)
    yield _of_one_shape(run, page)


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
        if _classes(left) != _classes(right) and _classes(left).isdisjoint(_classes(right)):
            return True
    return True


def _of_one_shape(run: list[Member], page: Outline) -> list[Member]:
    """A few siblings may be no list at all, but the parts of a page: only those built like the best one stay."""
    if not 1 < len(run) <= _SURELY_A_LIST:
        return run
    model = page.shape(max(run, key=lambda member: member.score).node)
    return [member for member in run if _likeness(model, page.shape(member.node)) >= _ALIKE]


def with_neighbours(run: Sequence[Node], members: Sequence[Member], page: Outline) -> list[Node]:
    """The run, and the like elements that adjoin it at another depth: a sponsored record, or a second block."""
    nodes = list(run)
    model = nodes[len(nodes) // 2]
    kin = [member.node for member in members if _is_kin(member.node, model)]
    for node in kin:
        if _adjoins(nodes[-1], node, page):
            nodes.append(node)
    for node in reversed(kin):
        if _adjoins(node, nodes[0], page):
            nodes.insert(0, node)
    return nodes


def whole_card(core: Node) -> Node:
    """A single hit has no neighbours to show where it ends, so it reaches as far as the markup names a record."""
    card, node = core, core.parent
    while node and core.depth - node.depth <= _BLOCK_LEVELS:
        if node.end - node.start > PADDING_ALLOWED * (core.end - core.start):
            break
        if "record" in node.hints and (node.element.tag == "li" or "record" not in card.hints):
            card = node
        node = node.parent
    return card


def _is_kin(node: Node, model: Node) -> bool:
    is_placed_alike = node.element.tag == model.element.tag and node.regions == model.regions
    return is_placed_alike and _likeness(_classes(node), _classes(model)) > _KIN


def _adjoins(left: Node, right: Node, page: Outline) -> bool:
    is_close = left.last < right.first and right.start - left.end <= _ADJOINING_GAP
    return is_close and not page.has_heading(left.last + 1, right.first - 1)


def _likeness(left: Set[object], right: Set[object]) -> float:
    return len(left & right) / (len(left | right) or 1)


def _classes(node: Node) -> frozenset[str]:
    return _lasting_classes(node.element.get("class", ""))


@lru_cache(maxsize=2**12)
def _lasting_classes(classes: str) -> frozenset[str]:
    """Those that stay the same along a list, unlike "odd", "last" and the number in "row-2"."""
    return frozenset(name.rstrip(digits) for name in classes.split() if "state" not in hints_in(name))
