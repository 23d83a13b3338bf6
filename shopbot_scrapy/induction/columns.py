"""A column is what one selector finds in every record. Each field is learned by choosing the best columns for it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple, TypeVar

from lxml import etree

from shopbot_scrapy.induction.outline import Outline
from shopbot_scrapy.induction.paths import paths_to
from shopbot_scrapy.reading.page import Element
from shopbot_scrapy.reading.record import with_followers
from shopbot_scrapy.reading.selectors import first_text, select

_Item = TypeVar("_Item")

TEXT_AFTER = "/following-sibling::text()[1]"

_LABEL_ATTRIBUTES = ("title", "alt", "aria-label")
_SEED_RECORDS = 4
_JUDGED_RECORDS = 16
_MOST_ELEMENTS = 300
_FRAILTY = 0.025
_AMBIGUITY = 1.5


@dataclass(eq=False)
class Record:
    page: Outline
    element: Element

    @cached_property
    def parts(self) -> list[Element]:
        """The record's element and those within it, scripts and the like aside."""
        return [element for element in self.element.iter("*") if element in self.page.nodes][:_MOST_ELEMENTS]

    @cached_property
    def labels(self) -> dict["Place", str]:
        """The texts that attributes hold, such as a picture's `alt`."""
        found = ((part, name, part.get(name)) for part in self.parts for name in _LABEL_ATTRIBUTES)
        return {Place(part, f"/@{name}"): label for part, name, label in found if label}

    def text(self, element: Element) -> str:
        return self.page.text(self.page.nodes[element])


def records_on(page: Outline, selector: str, *, run_on: bool) -> list[Record]:
    elements = [node.element for node in page.nodes_at(selector)]
    if run_on:
        root = etree.Element("div")
        root.extend(elements := with_followers(elements))
        page = Outline(page.query, page.response, root)
    return [Record(page, element) for element in elements]


class Place(NamedTuple):
    """Where a value stands: an element's whole text, or with a `suffix` such as "/@title", a part of the element."""

    element: Element
    suffix: str = ""


class Cell(NamedTuple):
    record: Record
    place: Place
    value: str


Places = Callable[[Record], Iterable[Place]]
Judge = Callable[[list[Cell]], float]
"""The merit of a column's filled cells; zero or less rules the column out."""


def learn_selectors(records: Sequence[Record], places: Places, judge: Judge, most: int = 3) -> tuple[str, ...]:
    """The best selector, then the best for the records that it leaves empty, and so on."""
    selectors: list[str] = []
    while records and len(selectors) < most:
        best = _best_column(records, places, judge)
        if best is None:
            break
        path, suffix = best
        selectors.append(path + suffix)
        records = [record for record in records if not cell_at(path, suffix, record)]
    return tuple(selectors)


def _best_column(records: Sequence[Record], places: Places, judge: Judge) -> tuple[str, str] | None:
    judged = spread(records, _JUDGED_RECORDS)
    best, best_merit = None, 0.0
    merits: dict[tuple[Place, ...], float] = {}
    for (path, suffix), cost in _candidates(judged, places).items():
        cells = [cell for record in judged if (cell := cell_at(path, suffix, record))]
        key = tuple(cell.place for cell in cells)
        if key not in merits:
            merits[key] = judge(cells) * len(cells) / len(judged) if cells else 0
        if (merit := merits[key] * (1 - _FRAILTY * cost)) > best_merit:
            best, best_merit = (path, suffix), merit
    return best


def _candidates(records: Sequence[Record], places: Places) -> dict[tuple[str, str], float]:
    """The cost of each path and suffix that leads to a likely place in one of a few records."""
    found = ((record, list(places(record))) for record in dict.fromkeys([*spread(records, _SEED_RECORDS), *records]))
    costs: dict[tuple[str, str], float] = {}
    for record, likely in islice((seed for seed in found if seed[1]), _SEED_RECORDS):
        for element, suffix in likely:
            for cost, path in paths_to(element, record.element):
                if (path, suffix) not in costs:
                    costs[path, suffix] = cost + _AMBIGUITY * (len(select(path, record.element)) > 1)
    return costs


def cell_at(path: str, suffix: str, record: Record) -> Cell | None:
    """The first value that `path + suffix` finds in the record, with the element that it stands in."""
    for element in select(path, record.element):
        if (
            not isinstance(element, str)
            and element in record.page.nodes
            and (cell := cell_in(record, Place(element, suffix)))
        ):
            return cell
    return None


def cell_in(record: Record, place: Place) -> Cell | None:
    element, suffix = place
    value = first_text((f".{suffix}",), element) if suffix else record.text(element)
    return Cell(record, place, value) if value else None


def spread(items: Sequence[_Item], most: int) -> Sequence[_Item]:
    """At most so many items, from all over the sequence."""
    if len(items) <= most:
        return items
    return [items[index * (len(items) - 1) // (most - 1)] for index in range(most)]


def text_places(record: Record, longest: int) -> Iterator[Place]:
    """Every element with a short text, and the loose text beside child elements."""
    for element in record.parts:
        node = record.page.nodes[element]
        has_own_text = bool((element.text or "").strip()) or any((child.tail or "").strip() for child in element)
        if 0 < node.end - node.start <= longest and (has_own_text or element.tag != "div" or len(element) > 1):
            yield Place(element)
        if has_own_text and len(element) and len(record.page.pieces(node)) > 1:
            yield Place(element, "/text()")
        if element is not record.element and (element.tail or "").strip():
            yield Place(element, TEXT_AFTER)


def lineage(element: Element, record: Record, levels: int | None = None) -> list[Element]:
    """The element and its nearest ancestors, as far as the record."""
    line = [element]
    while line[-1] is not record.element and len(line) != levels and (parent := line[-1].getparent()) is not None:
        line.append(parent)
    return line


def variety(cells: Sequence[Cell]) -> float:
    """1 when the values all differ, near 0 when they are all the same."""
    return len({cell.value for cell in cells}) / len(cells)
