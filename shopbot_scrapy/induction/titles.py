"""Learns where a record keeps its title."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, partial
from heapq import nlargest
from math import log, log1p
from statistics import fmean

from shopbot_scrapy.induction.columns import (
    TEXT_AFTER,
    Cell,
    Column,
    Field,
    Place,
    Record,
    cell_in,
    lineage,
    rankings,
    text_places,
    variety,
)
from shopbot_scrapy.induction.hints import HEADING_TAGS, hints_in, hints_of
from shopbot_scrapy.induction.scoring import Clues, mean_clues, score
from shopbot_scrapy.induction.witnesses import LEAST_WITNESSES, overlap, words_in
from shopbot_scrapy.reading.pages.page import INLINE_TAGS, Element, is_hidden
from shopbot_scrapy.reading.terms.money import find_amounts

_LONGEST = 300
_PLACES_TRIED = 8
_MOST_SELECTORS = 3
_USUAL_LENGTH = range(8, 161)
_ROUND_LINK = 0.8
_FULL_LENGTH = 40
_CODE = re.compile(r"(?=\S*\d)[A-Z\d#./_-]+")


def learn_title(records: Sequence[Record], *, priced: bool) -> tuple[tuple[str, ...], list[Column]]:
    """The selectors, and the ranked columns that the first was chosen from.

    A tile that lacks both the usual title and the usual price is an advertisement, and earns no selector.
    """
    with_price = [record for record in records if priced and record.page.has_price(record.node)]
    goods, most = (with_price, _MOST_SELECTORS) if 2 * len(with_price) >= len(records) else (records, 1)
    ranked = list(rankings(goods, _title_field(priced=priced), most))
    return tuple(columns[0].selector for columns in ranked), ranked[0] if ranked else []


def _title_field(*, priced: bool) -> Field:
    clues_of = cache(partial(_cell_clues, pictures_show_goods=priced))

    def places(record: Record) -> list[Place]:
        cells = (cell for place in _places(record) if (cell := cell_in(record, place)) and _has_words(cell))
        best = nlargest(_PLACES_TRIED, cells, key=lambda cell: score("title", clues_of(cell)))
        return [cell.place for cell in best]

    def clues(cells: list[Cell]) -> Clues | None:
        return mean_clues(list(map(clues_of, cells))) | _column_clues(cells) if any(map(_has_words, cells)) else None

    return Field("title", places, clues)


def _column_clues(cells: list[Cell]) -> dict[str, float]:
    # The editions of one product share a title, so values that repeat the query need not differ.
    on_topic = min(1, 2 * fmean(cell.record.page.query_share(cell.value) for cell in cells))
    witnessed = [_likeness(cell.value, cell.record.witness.title) for cell in cells if cell.record.witness]
    return {
        "repeats": -log(max(variety(cells), on_topic)),
        "witnesses": sum(witnessed) / len(witnessed) if sum(map(bool, witnessed)) >= LEAST_WITNESSES else 0,
    }


def _has_words(cell: Cell) -> bool:
    return any(map(str.isalpha, cell.value))


def _places(record: Record) -> Iterator[Place]:
    yield from text_places(record, _LONGEST)
    yield from (
        place for place in record.labels if place.element.tag in ("a", "img") or place.element is record.element
    )


def _cell_clues(cell: Cell, *, pictures_show_goods: bool) -> Clues:
    """Where nothing is sold, a record's picture is a logo, and its label names no title."""
    record, (element, suffix), value = cell
    page, node = record.page, record.page.nodes[element]
    labels = [
        label
        for place, label in record.labels.items()
        if place != cell.place and (pictures_show_goods or place.element.tag != "img")
    ]
    line = lineage(element, record)[suffix == TEXT_AFTER :]
    near = [hints_of(holder) for holder in line[:2] if holder is not record.element] or [frozenset()]
    is_attribute = suffix.startswith("/@")
    within = [] if suffix else [(part, record.text(part)) for part in element.iterdescendants() if part in page.nodes]
    within = [(part, text) for part, text in within if text]
    return {
        "heading": not is_attribute and any(holder.tag in HEADING_TAGS for holder in line[:3]),
        "named_title": not is_attribute and any("title" in hints for hints in (*near, _term_hints(element))),
        "named_otherwise": "not_title" in near[0] or ("not_title" in near[-1] and "title" not in near[0]) / 2,
        "in_link": any(holder.tag == "a" for holder in line) or (not suffix and bool(page.links(node))) * _ROUND_LINK,
        "in_lesser_link": _is_in_lesser_link(line, record),
        "like_a_label": max((_likeness(value, label) for label in labels), default=0) ** 2,
        "like_the_address": max((_likeness(value, slug) for slug in record.slugs), default=0),
        "declared": _likeness(value, page.declared_title(record.node) or ""),
        "query": page.query_share(value),
        "length": min(1, len(value) / _FULL_LENGTH),
        "odd_length": len(value) not in _USUAL_LENGTH,
        "code": bool(_CODE.fullmatch(value)),
        "price": any(not amount.in_cents for amount in find_amounts(value)),
        "several_lines": log1p(len({text for part, text in within if part.tag not in INLINE_TAGS} - {value})),
        "attribute": is_attribute,
        "loose_text": "text()" in suffix,
        "broken_line": element.find("br") is not None and (1 if suffix else 1 / 2),
        "more_than_the_link": any(part.tag == "a" and len(value) < 2 * len(text) for part, text in within),
        "badge_within": any(_is_badge(part) for part, _ in within),
        "hidden": any(map(is_hidden, line[:-1])),
    }


def _is_in_lesser_link(line: list[Element], record: Record) -> bool:
    """As an author or a seller is, when the record links to the product more often."""
    links = record.page.links(record.node)
    own = next((holder.get("href", "").partition("#")[0] for holder in line if holder.tag == "a"), None)
    return own is not None and links.count(own) < max(map(links.count, links), default=0)


def _term_hints(element: Element) -> frozenset[str]:
    """What the `dt` before a `dd` calls it."""
    term = element.getprevious()
    hints = hints_in(term.text or "") if term is not None and term.tag == "dt" else frozenset()
    return frozenset() if "not_title" in hints else hints


def _is_badge(element: Element) -> bool:
    hints = hints_of(element)
    return is_hidden(element) or (bool(hints & {"not_title", "icon", "state"}) and not hints & {"brand", "title"})


def _likeness(text: str, other: str) -> float:
    return overlap(words_in(text), words_in(other))
