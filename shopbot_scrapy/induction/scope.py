"""Writes the selector that finds the records of a list, and nothing else on the page."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from shopbot_scrapy.induction.hints import hints_of
from shopbot_scrapy.induction.lists import ResultList
from shopbot_scrapy.induction.outline import Node, Outline
from shopbot_scrapy.induction.paths import (
    HASHED,
    PLAIN,
    POSITIONAL,
    TAG_ONLY,
    Path,
    numbered,
    steps_to,
    tag_of,
    tests_of,
    whole_class,
)
from shopbot_scrapy.reading.page import Element
from shopbot_scrapy.reading.selectors import select

_STEPS_TRIED = 5
_SCOPE_LEVELS = 8
_SHARED = 0.7
_COST_OF_A_MISS = 100
_COST_ON_FAILURE_PAGE = 3
_AMBIGUOUS_SCOPE = 0.8
_UNSCOPED = 1.6
_PER_LEVEL = 0.15
_NOT_A_LIST_NAME = 0.5


class _Target(NamedTuple):
    page: Outline
    wanted: set[Node]
    container: Node | None


def record_selector(lists: Sequence[ResultList], failures: Sequence[Outline]) -> str:
    """The cheapest selector, counting both its frailty and what it gets wrong on the samples."""
    targets = [_target(found) for found in lists] + [_Target(page, set(), None) for page in failures]
    best = Path(float("inf"), "")
    for path in sorted(_candidates(lists)):
        if path.cost >= best.cost:
            break
        best = min(best, Path(path.cost + _mistakes(path.xpath, targets, best.cost - path.cost), path.xpath))
    return best.xpath


def _target(found: ResultList) -> _Target:
    nodes = found.nodes
    container = nodes[0].parent
    while container and not container.holds(nodes[-1]):
        container = container.parent
    return _Target(found.page, set(nodes), container)


def _candidates(lists: Sequence[ResultList]) -> Iterator[Path]:
    nodes = [node for found in lists for node in found.nodes]
    tag = tag_of(nodes[0].element)
    counts = Counter(test for node in nodes for test in set(tests_of(node.element)))
    shared = sorted(test for test, count in counts.items() if count >= _SHARED * len(nodes))
    steps = [Path(test.cost, tag + test.xpath) for test in shared[:_STEPS_TRIED]]
    steps += [whole_class(step) for step in steps if "@class" in step.xpath]
    yield from (Path(step.cost + _UNSCOPED, f"//{step.xpath}") for step in steps)

    between = ""
    for level, ancestor in enumerate(nodes[0].element.iterancestors()):
        if level < _SCOPE_LEVELS:
            for anchor in steps_to(ancestor):
                cost = (
                    anchor.cost
                    + (0 if _is_unique(anchor, ancestor, lists[0].page) else _AMBIGUOUS_SCOPE)
                    + _PER_LEVEL * level
                    + (0 if "list" in hints_of(ancestor) else _NOT_A_LIST_NAME)
                )
                yield from (Path(cost + step.cost, f"//{anchor.xpath}//{step.xpath}") for step in steps)
                for step in (*steps, Path(TAG_ONLY, tag)):
                    yield Path(
                        cost + step.cost + PLAIN / 2 + _PER_LEVEL * level, f"//{anchor.xpath}/{between}{step.xpath}"
                    )
        between = f"{tag_of(ancestor)}/{between}"
    yield Path(2 * POSITIONAL, f"/{between}{tag}")
    yield Path(3 * POSITIONAL, _by_position(nodes[0], _target(lists[0]).container))


def _is_unique(anchor: Path, ancestor: Element, page: Outline) -> bool:
    return anchor.cost < HASHED and select(f"(/descendant::{anchor.xpath})[position() < 3]", page.root) == [ancestor]


def _by_position(node: Node | None, container: Node | None) -> str:
    steps = []
    while node:
        steps.append(numbered(node.element) if container and node.holds(container) else tag_of(node.element))
        node = node.parent
    return "/" + "/".join(reversed(steps))


def _mistakes(xpath: str, targets: Sequence[_Target], enough: float) -> float:
    wanted_in_all = sum(len(target.wanted) for target in targets)
    cost = 0.0
    for page, wanted, container in targets:
        found = set(page.nodes_at(xpath))
        if not wanted:
            cost += _COST_ON_FAILURE_PAGE * bool(found)
            continue
        strays = [node for node in found - wanted if not _is_wrapped_record(node, found, wanted, container)]
        cost += _COST_OF_A_MISS * (len(wanted - found) + len(strays)) / wanted_in_all
        if cost >= enough:
            break
    return cost


def _is_wrapped_record(node: Node, found: set[Node], wanted: set[Node], container: Node | None) -> bool:
    """A record in the list's own container but at another depth, as a sponsored one often is."""
    if not container or node is container or not container.holds(node) or node.regions != next(iter(wanted)).regions:
        return False
    ancestor = node.parent
    while ancestor and ancestor is not container:
        if ancestor in found or ancestor in wanted:
            return False
        ancestor = ancestor.parent
    return True
