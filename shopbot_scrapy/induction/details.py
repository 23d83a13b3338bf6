"""Learns the lesser fields: a domain's attributes, the article number, the brand, and false news of stock."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from statistics import fmean

from shopbot_scrapy.domains.description import Attribute
from shopbot_scrapy.induction.columns import (
    TEXT_AFTER,
    Cell,
    Place,
    Record,
    cell_in,
    learn_selectors,
    lineage,
    text_places,
)
from shopbot_scrapy.induction.hints import hints_of, markup_of
from shopbot_scrapy.reading.layout import Layout
from shopbot_scrapy.reading.page import markup_words
from shopbot_scrapy.reading.selectors import bare_value
from shopbot_scrapy.reading.stock import stock_from_text

_LONGEST_VALUE = 120
_LONGEST_CODE = 40
_LABEL_BY_LEVEL = (1.0, 0.7, 0.5)
_WRITTEN_LABEL = 1.0
_NEARBY_LABEL = 0.6
_LEAST_MATCHED = 0.25
_NAMED_FOR_ANOTHER = 0.4
_PER_EXTRA_PIECE = 0.9
_LEAST_EVIDENCE = 0.2
_SKU_ATTRIBUTES = ("data-sku", "data-product-sku", "data-product_sku")
_LEAST_RECORDS_FOR_NOISE = 4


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
        self._patterns = {name: _any_of(item.pattern) for name, item in attributes.items() if item.pattern}
        self._named_in = cache(self._names)
        self._names_of = cache(lambda element: self._named_in(markup_words(markup_of(element))))
        self._cells = cache(self._short_cells)
        self._merits = cache(self._merit_by_name)

    def selectors(self, name: str) -> tuple[str, ...]:
        def places(record: Record) -> Iterator[Place]:
            return (cell.place for cell in self._cells(record) if self._merits(cell)[name])

        def judge(cells: list[Cell]) -> float:
            merit = fmean(self._merits(cell)[name] for cell in cells)
            return merit if merit >= _LEAST_EVIDENCE else 0

        return learn_selectors(list(self._titles), places, judge, most=2)

    def _short_cells(self, record: Record) -> list[Cell]:
        return [cell for place in text_places(record, _LONGEST_VALUE) if (cell := cell_in(record, place))]

    def _merit_by_name(self, cell: Cell) -> dict[str, float]:
        record, (element, suffix), value = cell
        merits = dict.fromkeys(self._labels, 0.0)
        is_control = any(holder.tag == "button" for holder in lineage(element, record)[:-1])
        if is_control or len(value) > _LONGEST_VALUE or self._titles[record] in value or not _is_value(value):
            return merits
        for weight, names in self._labelling(cell):
            merits |= {name: max(weight, merits[name]) for name in names}
        for name, pattern in self._patterns.items():
            if (match := pattern.search(value)) and len(match[0]) >= _LEAST_MATCHED * len(value):
                merits[name] += (1 + len(match[0]) / len(value)) / 2
        pieces = 1 if suffix else len(record.page.pieces(record.page.nodes[element]))
        inner = frozenset().union(*map(self._names_of, [] if suffix else element.iter("*")))
        return {
            name: merit * _PER_EXTRA_PIECE ** (pieces - 1) * (_NAMED_FOR_ANOTHER if inner - {name} else 1)
            for name, merit in merits.items()
        }

    def _labelling(self, cell: Cell) -> Iterator[tuple[float, frozenset[str]]]:
        """The attributes that the cell's surroundings name, with how far each source is to be trusted."""
        record, (element, suffix), value = cell
        label = element if suffix == TEXT_AFTER else element.getprevious()
        holders = [holder for holder in lineage(element, record) if holder is not record.element]
        holders = holders[1:] if suffix == TEXT_AFTER else holders
        yield from zip(_LABEL_BY_LEVEL, map(self._names_of, holders), strict=False)
        if ":" in value:
            yield _WRITTEN_LABEL, self._named_in(value.partition(":")[0])
        if label in record.page.nodes and label is not None and element is not record.element:
            words = record.text(label)
            if not words:  # an icon
                yield (
                    _NEARBY_LABEL,
                    self._names_of(label) | self._named_in(label.get("alt", "") + label.get("title", "")),
                )
            elif words.endswith(":") or label.tag in ("dt", "th"):
                yield _WRITTEN_LABEL, self._named_in(words)
        for holder in holders[:2]:
            yield (
                _NEARBY_LABEL,
                self._named_in(markup_words(" ".join(holder.get("href", "").partition("?")[0].split("/")[:-1]))),
            )

    def _names(self, words: str) -> frozenset[str]:
        return frozenset(name for name, labels in self._labels.items() if labels.search(words))


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


def _is_value(text: str) -> bool:
    return any(map(str.isalnum, text)) and not text.endswith(":")


def learn_hinted(records: Sequence[Record], hint: str) -> tuple[str, ...]:
    """The short text whose markup calls it this: "sku" or "brand"."""

    def places(record: Record) -> Iterator[Place]:
        for element in record.parts:
            if hint == "sku":
                yield from (Place(element, f"/@{name}") for name in _SKU_ATTRIBUTES if element.get(name))
            if element is not record.element and hint in hints_of(element):
                yield Place(element, "/@content" if element.get("content") else "")

    def is_fit(cell: Cell) -> bool:
        is_named = bool(cell.place.suffix) or hint in hints_of(cell.place.element)
        value = bare_value(cell.value) or ""
        return is_named and len(value) <= _LONGEST_CODE and _is_value(value) and (hint != "sku" or " " not in value)

    return learn_selectors(records, places, lambda cells: fmean(map(is_fit, cells)) - 0.5, most=1)


def learn_stock_noise(records: Sequence[Record]) -> tuple[str, ...]:
    """Bad news that every record carries: a template that a style sheet hides until it is true."""
    if len(records) < _LEAST_RECORDS_FOR_NOISE:
        return ()
    shared = Counter(Layout(records[0].element, skip_hidden=True).pieces)
    for record in records[1:]:
        shared &= Counter(record.page.pieces(record.page.nodes[record.element]))
    return tuple(piece for piece in shared.elements() if stock_from_text(piece) in ("out_of_stock", "preorder"))
