"""Learns the lesser fields: a domain's attributes, the article number and the brand, and words that only look like stock."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from statistics import fmean

from shopbot_scrapy.domains.description import Attribute
from shopbot_scrapy.induction.columns import Cell, Place, Record, learn_selectors, lineage, text_places
from shopbot_scrapy.induction.hints import hints_of, markup_of
from shopbot_scrapy.reading.layout import Layout
from shopbot_scrapy.reading.page import Element, markup_words
from shopbot_scrapy.reading.stock import stock_from_text

_LONGEST_VALUE = 120
_LONGEST_CODE = 40
_LABEL_BY_LEVEL = (1.0, 0.7, 0.5)
_NAMED_FOR_ANOTHER = 0.4
_PER_EXTRA_PIECE = 0.9
_LEAST_EVIDENCE = 0.2
_SKU_ATTRIBUTES = ("data-sku", "data-product-sku", "data-product_sku")
_LEAST_RECORDS_FOR_NOISE = 4


def learn_attributes(titles: dict[Record, str], attributes: dict[str, Attribute]) -> dict[str, tuple[str, ...]]:
    """For each attribute, the short text whose markup bears one of its labels, or whose values fit its pattern."""
    evidence = _Evidence(titles, attributes)
    learned = {name: evidence.selectors(name) for name in attributes}
    return {name: selectors for name, selectors in learned.items() if selectors}


class _Evidence:
    def __init__(self, titles: dict[Record, str], attributes: dict[str, Attribute]) -> None:
        self._titles = titles
        self._labels = {
            name: re.compile("|".join((rf"\b{re.escape(name)}\b", *a.labels)), re.I) for name, a in attributes.items()
        }
        self._patterns = {name: re.compile(a.pattern, re.I) for name, a in attributes.items() if a.pattern}
        self._names_of = cache(self._named_by_markup)

    def selectors(self, name: str) -> tuple[str, ...]:
        def places(record: Record) -> Iterator[Place]:
            for place in text_places(record, _LONGEST_VALUE):
                if self._merit(name, Cell(record, place, record.text(place.element))):
                    yield place

        def judge(cells: list[Cell]) -> float:
            merit = fmean(self._merit(name, cell) for cell in cells)
            return merit if merit >= _LEAST_EVIDENCE else 0

        return learn_selectors(list(self._titles), places, judge, most=2)

    def _merit(self, name: str, cell: Cell) -> float:
        record, (element, suffix), value = cell
        if len(value) > _LONGEST_VALUE or self._titles[record] in value or not any(map(str.isalnum, value)):
            return 0
        line = [holder for holder in lineage(element, record) if holder is not record.element]
        merit = max(
            (w for w, holder in zip(_LABEL_BY_LEVEL, line, strict=False) if name in self._names_of(holder)), default=0
        )
        if (pattern := self._patterns.get(name)) and (match := pattern.search(value)):
            merit += 0.5 + 0.5 * len(match[0]) / len(value)
        if not suffix:
            merit *= _PER_EXTRA_PIECE ** (len(record.page.pieces(record.page.nodes[element])) - 1)
        inner = [element] if suffix else element.iter("*")
        return merit * (_NAMED_FOR_ANOTHER if any(self._names_of(part) - {name} for part in inner) else 1)

    def _named_by_markup(self, element: Element) -> set[str]:
        words = markup_words(markup_of(element))
        return {name for name, labels in self._labels.items() if labels.search(words)}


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
        return is_named and len(cell.value) <= _LONGEST_CODE and ":" not in cell.value

    return learn_selectors(records, places, lambda cells: fmean(map(is_fit, cells)) - 0.5, most=1)


def learn_stock_noise(records: Sequence[Record]) -> tuple[str, ...]:
    """Bad news that every record carries: a template that a style sheet hides until it is true."""
    if len(records) < _LEAST_RECORDS_FOR_NOISE:
        return ()
    shared = Counter(Layout(records[0].element, skip_hidden=True).pieces)
    for record in records[1:]:
        shared &= Counter(record.page.pieces(record.page.nodes[record.element]))
    return tuple(piece for piece in shared.elements() if stock_from_text(piece) in ("out_of_stock", "preorder"))
