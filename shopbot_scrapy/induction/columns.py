"""A column is what one selector finds in every record. Each field is learned by choosing the best columns for it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property, partial
from itertools import chain, islice
from math import log
from typing import NamedTuple, TypeVar
from urllib.parse import unquote

from lxml import etree

from shopbot_scrapy.induction.outline import Node, Outline
from shopbot_scrapy.induction.paths import PLAIN, Path, paths_to
from shopbot_scrapy.induction.scoring import Clues, score
from shopbot_scrapy.induction.witnesses import attribute_prices
from shopbot_scrapy.items import Offer
from shopbot_scrapy.reading.pages.page import Element, squeeze
from shopbot_scrapy.reading.pages.selectors import Match, first_text, literal, select
from shopbot_scrapy.reading.results.record import with_followers

_Item = TypeVar("_Item")

TEXT_AFTER = "/following-sibling::text()[1]"

_LABEL_ATTRIBUTES = ("title", "alt", "aria-label")
_SEED_RECORDS = 4
_JUDGED_RECORDS = 12
_MOST_ELEMENTS = 300
_AMBIGUITY = 1.5


@dataclass(eq=False)
class Record:
    page: Outline
    element: Element
    _selected: dict[str, list[Match]] = field(default_factory=dict, init=False, repr=False)

    @property
    def node(self) -> Node:
        return self.page.nodes[self.element]

    @cached_property
    def witness(self) -> Offer | None:
        return self.page.witness_of(self.node)

    @cached_property
    def parts(self) -> list[Element]:
        """The record's element and those within it, scripts and the like aside."""
        return [element for element in self.element.iter("*") if element in self.page.nodes][:_MOST_ELEMENTS]

    @cached_property
    def labels(self) -> dict["Place", str]:
        """The texts that attributes hold, such as a picture's `alt`."""
        found = ((part, name, part.get(name)) for part in self.parts for name in _LABEL_ATTRIBUTES)
        return {Place(part, f"/@{name}"): label for part, name, label in found if label}

    @cached_property
    def declared_prices(self) -> set[Decimal]:
        """What its attributes, or else the page's structured data, say that it costs."""
        return attribute_prices(self.parts) or set(filter(None, [self.page.declared_price(self.node)]))

    @cached_property
    def slugs(self) -> list[str]:
        """The longest step of each link's path, where shops spell out the product's name."""
        return [max(unquote(link.partition("?")[0]).split("/"), key=len) for link in set(self.page.links(self.node))]

    @property
    def names(self) -> list[str]:
        """What else may name the product."""
        declared = self.page.declared_title(self.node) or ""
        return [*self.labels.values(), *self.slugs, declared, self.witness.title if self.witness else ""]

    def select(self, path: str) -> list[Match]:
        """Fields try many of the same paths."""
        if path not in self._selected:
            self._selected[path] = select(path, self.element)
        return self._selected[path]

    def text(self, element: Element) -> str:
        return self.page.text(self.page.nodes[element])


def records_on(page: Outline, selector: str, *, run_on: bool) -> list[Record]:
    elements = [node.element for node in page.nodes_at(selector)]
    if run_on:
        root = etree.Element("div")
        root.extend(elements := with_followers(elements))
        page = Outline(page.query, page.response, page.witnesses, root)
    return [Record(page, element) for element in elements]


class Place(NamedTuple):
    """Where a value stands: an element's whole text, or with a `suffix` such as "/@title", a part of the element."""

    element: Element
    suffix: str = ""


class Cell(NamedTuple):
    record: Record
    place: Place
    value: str


class Column(NamedTuple):
    path: str
    suffix: str
    cells: list[Cell]
    clues: Clues
    score: float

    @property
    def selector(self) -> str:
        return self.path + self.suffix


class Field(NamedTuple):
    """How to learn one field."""

    decision: str
    """Its section of weights.toml."""
    places: Callable[[Record], Iterable[Place]]
    clues: Callable[[list[Cell]], Clues | None]
    """Those of a column's filled cells; None rules the column out."""
    marker: Callable[[str], str | None] | None = None
    """Gives the part of a value, such as a currency sign, that tells it from its neighbours in a row of tags."""
    judged: int = _JUDGED_RECORDS
    """How many records to judge a column on."""
    one_per_record: bool = False
    """Whether a path must meet the value first. A title's may meet a badge, which is learned later."""


def learn_selectors(records: Sequence[Record], field: Field, most: int = 3) -> tuple[str, ...]:
    return tuple(ranking[0].selector for ranking in rankings(records, field, most))


def rankings(records: Sequence[Record], field: Field, most: int) -> Iterator[list[Column]]:
    """The ranked columns; then those for the records that the best one leaves empty, and so on."""
    for _ in range(most):
        if not records or not (columns := rank_columns(records, field)):
            return
        yield columns
        path, suffix = columns[0].path, columns[0].suffix
        records = [record for record in records if not _first_cell(suffix, record, record.select(path))]


def rank_columns(records: Sequence[Record], field: Field) -> list[Column]:
    """Best first. Of the selectors that find the same places, only the sturdiest is kept."""
    judged = some_of(records, field.judged)
    columns = []
    for places, (cost, path, cells) in _distinct_columns(judged, field).items():
        if (clues := field.clues(cells)) is not None:
            reach = {"gaps": log(len(judged) / len(cells)), "frailty": cost}
            total = score(field.decision, clues) + score("column", reach)
            columns.append(Column(path, places[0].suffix, cells, clues, total))
    return sorted(columns, key=lambda column: -column.score)


def _distinct_columns(
    records: Sequence[Record], field: Field
) -> dict[tuple[Place, ...], tuple[float, str, list[Cell]]]:
    """The columns that the paths to likely places give, each with its cheapest path."""
    found: dict[tuple[Place, ...], tuple[float, str, list[Cell]]] = {}
    tried: set[str] = set()
    settled: set[Place] = set()
    for seed, place in _seeds(records, field):
        for cost, path in () if place in settled else _paths(seed, place, field):
            if path + place.suffix in tried or (field.one_per_record and not _leads_to(place, seed, path)):
                continue
            tried.add(path + place.suffix)
            matches = [record.select(path) for record in records]
            cells = list(filter(None, map(partial(_first_cell, place.suffix), records, matches)))
            places, most = tuple([cell.place for cell in cells]), max(map(len, matches))
            cost += _AMBIGUITY * (most > 1)
            if cells and (places not in found or cost < found[places][0]):
                found[places] = cost, path, cells
            if (
                len(cells) == len(records) and most == 1 and not field.marker
            ):  # no frailer path to these places can do better
                settled.update(places)
                break
    return found


def _leads_to(place: Place, record: Record, path: str) -> bool:
    """A path that meets another value first is not worth running over the other records."""
    cell = _first_cell(place.suffix, record, record.select(path))
    return cell is not None and cell.place == place


def _paths(record: Record, place: Place, field: Field) -> list[Path]:
    paths = sorted(paths_to(place.element, record.element))
    marker = field.marker and not place.suffix and field.marker(record.text(place.element))
    if not marker or place.element is record.element:
        return paths
    return [Path(cost + PLAIN, f"{xpath}[contains(., {literal(marker)})]") for cost, xpath in paths] + paths


def _seeds(records: Sequence[Record], field: Field) -> Iterator[tuple[Record, Place]]:
    """The likely places in a few records that have any."""
    ordered = dict.fromkeys([*spread(records, _SEED_RECORDS), *records])
    found = ([(record, place) for place in field.places(record)] for record in ordered)
    return chain.from_iterable(islice(filter(None, found), _SEED_RECORDS))


def _first_cell(suffix: str, record: Record, matches: list[Match]) -> Cell | None:
    """The first value among the elements that a path found, as the wrapper will read it."""
    shown = (match for match in matches if not isinstance(match, str) and match in record.page.nodes)
    return next(filter(None, (cell_in(record, Place(element, suffix)) for element in shown)), None)


def cell_in(record: Record, place: Place) -> Cell | None:
    element, suffix = place
    if suffix.startswith("/@"):
        value: str | None = squeeze(element.get(suffix.removeprefix("/@"), ""))
    else:
        value = first_text((f".{suffix}",), element) if suffix else record.text(element)
    return Cell(record, place, value) if value else None


def spread(items: Sequence[_Item], most: int) -> Sequence[_Item]:
    """At most so many items, from all over the sequence."""
    if len(items) <= most:
        return items
    return [items[index * (len(items) - 1) // (most - 1)] for index in range(most)]


def some_of(records: Sequence[Record], most: int) -> list[Record]:
    """A spread of the records, and all those whose product pages were read."""
    return list(dict.fromkeys([*spread(records, most), *(record for record in records if record.witness)]))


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


def is_value(text: str) -> bool:
    """As against a label or a separator."""
    return any(map(str.isalnum, text)) and not text.endswith(":")


def variety(cells: Sequence[Cell]) -> float:
    """1 when the values all differ, near 0 when they are all the same."""
    return len({cell.value for cell in cells}) / len(cells)
