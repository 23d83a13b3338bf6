"""Learns where a record keeps its title."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache, partial
from heapq import nlargest
from statistics import fmean
from urllib.parse import unquote

from shopbot_scrapy.induction.columns import (
    TEXT_AFTER,
    Cell,
    Place,
    Record,
    cell_in,
    learn_selectors,
    lineage,
    text_places,
    variety,
)
from shopbot_scrapy.induction.hints import HEADING_TAGS, hints_in, hints_of
from shopbot_scrapy.reading.money import find_amounts
from shopbot_scrapy.reading.page import INLINE_TAGS, Element, is_hidden

_LONGEST = 300
_PLACES_TRIED = 8
_USUAL_LENGTH = range(8, 161)
_ROUND_LINK = 0.8
_FULL_LENGTH = 40
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_]+")
_WEIGHTS = {
    "base": 1.0,
    "heading": 1.5,
    "named title": 1.5,
    "named otherwise": -2.0,
    "in link": 1.0,
    "like a label": 2.5,
    "like the address": 1.5,
    "query": 1.5,
    "length": 1.0,
    "odd length": -0.7,
    "price": -3.0,
    "several lines": -2.0,
    "attribute": -1.5,
    "loose text": -0.5,
    "broken line": -1.0,
    "hidden": -1.0,
    "more than the link": -1.2,
    "badge within": -2.0,
}


def learn_title(records: Sequence[Record], *, priced: bool) -> tuple[str, ...]:
    """A tile that lacks both the usual title and the usual price is an advertisement, and earns no selector."""
    merit_of = cache(partial(_merit, pictures_show_goods=priced))

    def places(record: Record) -> list[Place]:
        cells = (cell for place in _places(record) if (cell := cell_in(record, place)) and _has_words(cell))
        return [cell.place for cell in nlargest(_PLACES_TRIED, cells, key=merit_of)]

    def judge(cells: list[Cell]) -> float:
        # The editions of one product share a title, so values that repeat the query need not differ.
        on_topic = min(1, 2 * fmean(cell.record.page.query_share(cell.value) for cell in cells))
        return (
            max(0.01, fmean(map(merit_of, cells))) * max(variety(cells), on_topic) if any(map(_has_words, cells)) else 0
        )

    with_price = [record for record in records if priced and record.page.has_price(record.page.nodes[record.element])]
    if 2 * len(with_price) >= len(records):
        return learn_selectors(with_price, places, judge)
    return learn_selectors(records, places, judge, most=1)


def _has_words(cell: Cell) -> bool:
    return any(map(str.isalpha, cell.value))


def _places(record: Record) -> Iterator[Place]:
    yield from text_places(record, _LONGEST)
    yield from (
        place for place in record.labels if place.element.tag in ("a", "img") or place.element is record.element
    )


def _merit(cell: Cell, *, pictures_show_goods: bool) -> float:
    """Where nothing is sold, a record's picture is a logo, and its label names no title."""
    labels = [
        _words(label)
        for place, label in cell.record.labels.items()
        if place != cell.place and (pictures_show_goods or place.element.tag != "img")
    ]
    return sum(_WEIGHTS[name] * strength for name, strength in _evidence(cell, labels).items())


def _evidence(cell: Cell, labels: list[frozenset[str]]) -> dict[str, float]:
    record, (element, suffix), value = cell
    page, node = record.page, record.page.nodes[element]
    line = lineage(element, record)[suffix == TEXT_AFTER :]
    near = [hints_of(holder) for holder in line[:2] if holder is not record.element] or [frozenset()]
    words = _words(value)
    is_attribute = suffix.startswith("/@")
    slugs = {_slug_words(link) for link in page.links(page.nodes[record.element])}
    within = [] if suffix else [(part, record.text(part)) for part in element.iterdescendants() if part in page.nodes]
    within = [(part, text) for part, text in within if text]
    return {
        "base": 1,
        "heading": not is_attribute and any(holder.tag in HEADING_TAGS for holder in line[:3]),
        "named title": not is_attribute and any("title" in hints for hints in (*near, _term_hints(element))),
        "named otherwise": "not_title" in near[0] or ("not_title" in near[-1] and "title" not in near[0]) / 2,
        "in link": any(holder.tag == "a" for holder in line) or (not suffix and bool(page.links(node))) * _ROUND_LINK,
        "like a label": max((_overlap(words, label) for label in labels), default=0) ** 2,
        "like the address": max((_overlap(words, slug) for slug in slugs), default=0),
        "query": page.query_share(value),
        "length": min(1, len(value) / _FULL_LENGTH),
        "odd length": len(value) not in _USUAL_LENGTH,
        "price": bool(find_amounts(value)),
        "several lines": any(part.tag not in INLINE_TAGS and text != value for part, text in within),
        "attribute": is_attribute,
        "loose text": "text()" in suffix,
        "broken line": element.find("br") is not None and (1 if suffix else 1 / 2),
        "more than the link": any(part.tag == "a" and len(value) < 2 * len(text) for part, text in within),
        "badge within": any(_is_badge(part) for part, _ in within),
        "hidden": any(map(is_hidden, line[:-1])),
    }


def _term_hints(element: Element) -> frozenset[str]:
    """What the `dt` before a `dd` calls it."""
    term = element.getprevious()
    hints = hints_in(term.text or "") if term is not None and term.tag == "dt" else frozenset()
    return frozenset() if "not_title" in hints else hints


def _is_badge(element: Element) -> bool:
    hints = hints_of(element)
    return is_hidden(element) or (bool(hints & {"not_title", "icon", "state"}) and not hints & {"brand", "title"})


@lru_cache(maxsize=2**10)
def _words(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text.casefold()))


@lru_cache(maxsize=2**10)
def _slug_words(link: str) -> frozenset[str]:
    return _words(max(unquote(link.partition("?")[0]).split("/"), key=len))


def _overlap(words: frozenset[str], others: frozenset[str]) -> float:
    return 2 * len(words & others) / (len(words) + len(others) or 1)
