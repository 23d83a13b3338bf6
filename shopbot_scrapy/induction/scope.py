"""Writes the selector that finds the records of a list, and nothing else on the page."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

from shopbot_scrapy.induction.hints import hints_in, hints_of
from shopbot_scrapy.induction.lists import ResultList
from shopbot_scrapy.induction.outline import Node, Outline
from shopbot_scrapy.induction.paths import (
    HASHED,
    POSITIONAL,
    TAG_ONLY,
    Path,
    numbered,
    steps_to,
    tag_of,
    tests_of,
    whole_class,
)
from shopbot_scrapy.induction.scoring import score
from shopbot_scrapy.reading.pages.page import Element
from shopbot_scrapy.reading.pages.selectors import select

_STEPS_TRIED = 4
_SCOPE_LEVELS = 8
_SHARED = 0.7
_MOST_TRIED = 80


class _Target(NamedTuple):
    """What a selector should find on one page."""

    page: Outline
    records: list[Node]
    container: Node | None


class _CostedPath(NamedTuple):
    cost: float
    xpath: str
    layer: int


def record_selector(lists: Sequence[ResultList], failures: Sequence[Outline]) -> str:
    """The cheapest selector, counting both its frailty and what it gets wrong on the samples."""
    layers = _layers([_Target(found.page, found.nodes, _container(found.nodes)) for found in lists])
    is_unique = cache(lambda step: len(select(f"/descendant::{step}[position() < 3]", lists[0].page.root)) == 1)
    candidates = sorted(
        _CostedPath(path.cost + _cost(inner_layer=layer), path.xpath, layer)
        for layer, targets in enumerate(layers)
        for path in _paths(targets, is_unique)
    )
    best = Path(float("inf"), "")
    for cost, xpath, layer in [*candidates[:_MOST_TRIED], _by_position(layers[0][0])]:
        if cost < best.cost:
            cost += _mistakes(xpath, layers[layer], layers[0], best.cost - cost)
        if cost < best.cost:
            cost += _cost(on_failure_page=any(page.nodes_at(xpath) for page in failures))
            best = min(best, Path(cost, xpath))
    return best.xpath


def _cost(**clues: float) -> float:
    """On the scale of the costs in paths.py."""
    return -score("scope", clues)


def _container(nodes: list[Node]) -> Node | None:
    container = nodes[0].parent
    while container and not container.holds(nodes[-1]):
        container = container.parent
    return container


def _layers(targets: list[_Target]) -> list[list[_Target]]:
    """The records, and the elements that wrap them one to one, outermost first. Any of these could be the record."""
    layers = [targets]
    while any(len(target.records) > 1 for target in targets):
        parents = [[node.parent for node in target.records if node.parent] for target in layers[0]]
        if any(len(set(nodes)) < len(target.records) for nodes, target in zip(parents, targets, strict=True)):
            break
        layers.insert(0, [target._replace(records=nodes) for nodes, target in zip(parents, targets, strict=True)])
    return layers


def _paths(targets: list[_Target], is_unique: Callable[[str], bool]) -> Iterator[Path]:
    elements = [node.element for target in targets for node in target.records]
    model = targets[0].records[len(targets[0].records) // 2].element
    steps = _shared_steps(elements, tag_of(model))
    yield from (Path(step.cost + _cost(unscoped=1), f"//{step.xpath}") for step in steps)

    between = ""
    for level, ancestor in enumerate(islice(model.iterancestors(), _SCOPE_LEVELS)):
        for anchor in steps_to(ancestor):
            cost = anchor.cost + _cost(
                distance=level,
                not_a_list_name="list" not in hints_of(ancestor),
                ambiguous=anchor.cost >= HASHED or not is_unique(anchor.xpath),
                names_this_page=_names_this_page(anchor, ancestor, targets[0].page),
            )
            yield from (Path(cost + step.cost, f"//{anchor.xpath}//{step.xpath}") for step in steps)
            cost += _cost(child_steps=1, distance=level)
            for step in (*steps, Path(TAG_ONLY, tag_of(model))):
                yield Path(cost + step.cost, f"//{anchor.xpath}/{between}{step.xpath}")
        between = f"{tag_of(ancestor)}/{between}"


def _names_this_page(anchor: Path, element: Element, page: Outline) -> bool:
    """The body's classes, and any name that repeats the query, will differ on the next page."""
    return element.tag in ("html", "body") or page.query_share(anchor.xpath.partition("'")[2]) > 0


def _shared_steps(elements: list[Element], tag: str) -> list[Path]:
    counts = Counter(test for element in elements for test in set(tests_of(element)))
    shared = sorted(
        Path(
            test.cost + 1 - count / len(elements) + _cost(not_a_record_name="record" not in hints_in(test.xpath)),
            test.xpath,
        )
        for test, count in counts.items()
        if count >= _SHARED * len(elements)
    )
    steps = [Path(test.cost, tag + test.xpath) for test in shared[:_STEPS_TRIED]]
    return steps + [whole_class(step) for step in steps if "[contains(@class" in step.xpath]


def _by_position(target: _Target) -> _CostedPath:
    """The last resort, for a page whose markup names nothing."""
    steps = []
    node: Node | None = target.records[0]
    while node:
        is_round_list = target.container and node.holds(target.container)
        steps.append(numbered(node.element) if is_round_list else tag_of(node.element))
        node = node.parent
    return _CostedPath(3 * POSITIONAL, "/" + "/".join(reversed(steps)), layer=0)


def _mistakes(xpath: str, targets: list[_Target], outermost: list[_Target], enough: float) -> float:
    """The cost of the records that the selector misses and the other elements that it finds, up to `enough`."""
    total = sum(len(target.records) for target in targets)
    cost = 0.0
    for (page, records, container), outer in zip(targets, outermost, strict=True):
        found, cards = set(page.nodes_at(xpath)), set(outer.records)
        strays = found.difference(records)
        tiles = [node for node in strays if _is_other_tile(node, cards, found, container)]
        banners = sum(not (page.has_price(tile) and page.links(tile)) for tile in tiles)
        missed = len(records) - len(found) + len(strays)
        cost += _cost(mistakes=missed + len(strays) - len(tiles), banners=banners) / total
        if cost >= enough:
            break
    return cost


def _is_other_tile(node: Node, cards: set[Node], found: set[Node], container: Node | None) -> bool:
    """Whether the element stands in the list beside the records, as a banner or an odd record does."""
    ancestor = node.parent
    while ancestor and ancestor not in cards and (ancestor is container or ancestor not in found):
        if ancestor is container:
            return not any(node.holds(card) for card in cards)
        ancestor = ancestor.parent
    return False
