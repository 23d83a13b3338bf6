"""Learns where a record shows each of its domain's attributes, such as a book's author or a job's location."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

from shopbot_scrapy.domains.description import Attribute
from shopbot_scrapy.induction.columns import (
    TEXT_AFTER,
    Cell,
    Field,
    Place,
    Record,
    cell_in,
    is_value,
    learn_selectors,
    lineage,
    text_places,
)
from shopbot_scrapy.induction.hints import markup_of
from shopbot_scrapy.induction.postings import POSTING_CLUES, POSTING_MARKERS
from shopbot_scrapy.induction.scoring import Clues, mean_clues, score
from shopbot_scrapy.reading.pages.page import Element, markup_words

_LONGEST_VALUE = 120
_LABEL_BY_LEVEL = (1.0, 0.7, 0.5)
_LEAST_MATCHED = 0.25
_LEAST_EVIDENCE = 0.2
_JUDGED_RECORDS = 32  # only some values show a pattern or a place name

_Finding = tuple[str, float, Iterable[str]]
"""A clue, its strength, and the attributes that it speaks for."""


def learn_attributes(titles: dict[Record, str], attributes: dict[str, Attribute]) -> dict[str, tuple[str, ...]]:
    """For each attribute, the short text that bears one of its labels, or whose values fit its pattern."""
    if not attributes:
        return {}
    evidence = _Evidence(titles, attributes)
    learned = {name: evidence.selectors(name) for name in attributes}
    return {name: selectors for name, selectors in learned.items() if selectors}


class _Evidence:
    def __init__(self, titles: dict[Record, str], attributes: dict[str, Attribute]) -> None:
        self._titles = titles
        self._labels = {name: _any_of(rf"\b{re.escape(name)}\b", *item.labels) for name, item in attributes.items()}
        self._patterns = {
            name: re.compile(item.pattern, re.IGNORECASE) for name, item in attributes.items() if item.pattern
        }
        self._named_in = cache(self._names)
        named_by_markup = cache(lambda markup: self._named_in(markup_words(markup)))
        self._names_of = cache(lambda element: named_by_markup(markup_of(element)))
        self._fits = cache(self._fitting_patterns)
        self._cells = cache(self._short_cells)
        self._clues = cache(self._clues_by_name)

    def selectors(self, name: str) -> tuple[str, ...]:
        def places(record: Record) -> Iterator[Place]:
            return (cell.place for cell in self._cells(record) if name in self._clues(cell))

        def clues(cells: list[Cell]) -> Clues | None:
            means = mean_clues([self._clues(cell).get(name, {}) for cell in cells])
            return means if score("attribute", means) >= _LEAST_EVIDENCE else None

        field = Field("attribute", places, clues, POSTING_MARKERS.get(name), _JUDGED_RECORDS, one_per_record=True)
        return learn_selectors(list(self._titles), field)

    def _short_cells(self, record: Record) -> list[Cell]:
        return [cell for place in text_places(record, _LONGEST_VALUE) if (cell := cell_in(record, place))]

    def _clues_by_name(self, cell: Cell) -> dict[str, dict[str, float]]:
        """The clues of each attribute that something speaks for."""
        record, (element, suffix), value = cell
        is_control = any(holder.tag == "button" for holder in lineage(element, record)[:-1])
        if is_control or len(value) > _LONGEST_VALUE or self._titles[record] in value or not is_value(value):
            return {}
        clues: dict[str, dict[str, float]] = defaultdict(dict)
        for clue, strength, names in (*self._wording(cell), *self._labelling(cell)):
            for name in names:
                clues[name].setdefault(clue, strength)
        for name, found in clues.items():
            if not suffix:
                found["extra_pieces"] = len(record.page.pieces(record.page.nodes[element])) - 1
                found["holds_another"] = any(self._names_of(part) - {name} for part in element.iter("*"))
        return dict(clues)

    def _wording(self, cell: Cell) -> Iterator[_Finding]:
        """The clues in the cell itself."""
        record, (element, suffix), value = cell
        yield from self._fits(value)
        for name in POSTING_CLUES.keys() & self._labels.keys():
            for clue, strength in POSTING_CLUES[name](cell, self._titles[record]).items():
                yield clue, strength, (name,)
        gathered = () if suffix else tuple(self._gathered_in(element, record))
        yield from (("named", 1, gathered), ("gathers", 1, gathered))

    def _fitting_patterns(self, value: str) -> list[_Finding]:
        return [
            ("fits_pattern", (1 + len(match[0]) / len(value)) / 2, (name,))
            for name, pattern in self._patterns.items()
            if (match := pattern.search(value)) and len(match[0]) >= _LEAST_MATCHED * len(value)
        ]

    def _gathered_in(self, element: Element, record: Record) -> Iterator[str]:
        """The attributes that several parts of the element are named as, such as a suburb and its city."""
        texts: dict[str, set[str]] = defaultdict(set)
        for part in element.iterdescendants("*"):
            for name in self._names_of(part) if part in record.page.nodes and not len(part) else ():
                texts[name].add(record.text(part))
        letters = _letters(record.text(element))
        return (name for name, found in texts.items() if len(found - {""}) > 1 and sum(map(_letters, found)) == letters)

    def _labelling(self, cell: Cell) -> Iterator[_Finding]:
        """The clues in the cell's surroundings."""
        record, (element, suffix), value = cell
        label = element if suffix == TEXT_AFTER else element.getprevious()
        holders = [holder for holder in lineage(element, record) if holder is not record.element]
        holders = holders[1:] if suffix == TEXT_AFTER else holders
        for strength, holder in zip(_LABEL_BY_LEVEL, holders, strict=False):
            yield "named", strength, self._names_of(holder)
        if ":" in value:
            yield "written_label", 1, self._named_in(value.partition(":")[0])
        if label in record.page.nodes and label is not None and element is not record.element:
            words = record.text(label)
            if not words:
                yield "icon", 1, self._names_of(label) | self._named_in(label.get("alt", "") + label.get("title", ""))
            elif words.endswith(":") or label.tag in ("dt", "th"):
                yield "written_label", 1, self._named_in(words)
        for holder in holders[:2]:
            folders = holder.get("href", "").partition("?")[0].split("/")[:-1]
            yield "link_path", 1, self._named_in(markup_words(" ".join(folders)))

    def _names(self, words: str) -> frozenset[str]:
        return frozenset(name for name, labels in self._labels.items() if labels.search(words))


def _letters(text: str) -> int:
    return sum(map(str.isalnum, text))


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)
