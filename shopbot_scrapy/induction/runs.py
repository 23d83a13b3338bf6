"""Tells which like elements form one list: where a run of them ends, and what adjoins it."""

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property, lru_cache
from operator import attrgetter
from statistics import median_high
from string import digits

from shopbot_scrapy.induction.hints import hints_in
from shopbot_scrapy.induction.members import PADDING_ALLOWED, Member
from shopbot_scrapy.induction.outline import Node, Outline

_BLOCK_LEVELS = 4
_SURELY_A_LIST = 7
_ALIKE = 0.45
_KIN = 0.5
_ADJOINING_GAP = 3
_STRAY_MARGIN = 1
_SIBLING_MARGIN = 2.5
_ORDER = attrgetter("first")


@dataclass(eq=False)
class Run:
    """Like elements that follow one another on a page."""

    page: Outline
    members: list[Member]
    others: Mapping[int, list[Member]]
    """All the members on its page, by their `tag_path`."""

    @cached_property
    def typical(self) -> list[Member]:
        """Without the banners and fillers that stand among the records, and should not speak against them."""
        return [member for member in self.members if member.score >= self._usual_score - _STRAY_MARGIN]

    @cached_property
    def _usual_score(self) -> float:
        return median_high([member.score for member in self.members])

    @cached_property
    def tiles(self) -> list[Node]:
        """The members' outermost wrappings, with their siblings that could be records too: those sold out, say."""
        own = _outermost([member.node for member in self.members])
        if len(own) == 1:
            return own
        parents, least = {node.parent for node in own}, self._usual_score - _SIBLING_MARGIN
        level = self.others.get(own[0].tag_path, ())
        siblings = {other.node for other in level if other.node.parent in parents and other.score >= least}
        model = self.page.shape(own[len(own) // 2]) if siblings.difference(own) else set()
        alike = (node for node in siblings.difference(own) if _likeness(model, self.page.shape(node)) >= _ALIKE)
        return sorted([*own, *alike], key=_ORDER)

    @cached_property
    def records(self) -> list[Node]:
        """The members, and the like elements that adjoin the typical ones."""
        others = sorted((member.node for level in self.others.values() for member in level), key=_ORDER)
        nodes = _with_neighbours([member.node for member in self.typical], others, self.page)
        strays = {member.node for member in self.members}.difference(nodes)
        return sorted([*nodes, *(node for node in strays if not any(map(node.holds, nodes)))], key=_ORDER)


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


def _with_neighbours(run: Sequence[Node], others: Sequence[Node], page: Outline) -> list[Node]:
    """The run, and the like elements that adjoin it at another depth: a sponsored record, or a second block."""
    nodes = list(run)
    model = nodes[len(nodes) // 2]
    kin = [node for node in others if _is_kin(node, model)]
    for node in kin:
        if _adjoins(nodes[-1], node, page):
            nodes.append(node)
    for node in reversed(kin):
        if _adjoins(node, nodes[0], page):
            nodes.insert(0, node)
    return nodes


def _outermost(nodes: list[Node]) -> list[Node]:
    """The widest elements that wrap these one to one. A single element has none to tell by."""
    while len(parents := list(dict.fromkeys(node.parent for node in nodes if node.parent))) == len(nodes) > 1:
        nodes = parents
    return nodes


def whole_card(core: Node) -> Node:
    """A single hit has no neighbours to show where it ends, so it reaches as far as the markup names a record."""
    card, node = core, core.parent
    while node and core.depth - node.depth <= _BLOCK_LEVELS:
        if node.length > PADDING_ALLOWED * core.length or node.element.tag in ("ul", "ol"):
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
