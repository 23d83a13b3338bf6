"""A product page's specifications, as the shop wrote them."""

import re
from collections.abc import Iterator
from itertools import groupby, islice

from shopbot_scrapy.reading.pages.page import Element, text_of
from shopbot_scrapy.reading.products.outline import PageOutline
from shopbot_scrapy.reading.terms.money import find_amounts

MOST_SPECS = 150
_LONGEST_NAME, _LONGEST_VALUE = 60, 300
_MOST_WORDS_IN_A_NAME = 7
_LEAST_ROWS = 3
"""Of name and value in plain elements, before they count as a table."""
_NAME_AND_VALUE = re.compile(r"^[-•*·\s]*([^:：\n]{2,60}?)\s?[:：]\s+(\S.*)$", re.MULTILINE)
_MARKS = " :：\u200e\u200f"

_Pairs = Iterator[tuple[str, str]]


def shown_specs(page: PageOutline) -> dict[str, str]:
    """Those in a tab that is closed count too. A name that comes twice keeps its first value."""
    specs: dict[str, str] = {}
    for name, value in (*_in_elements(page), *_in_lines(page)):
        name, value = name.strip(_MARKS), value.strip(_MARKS)
        if _is_a_spec(name, value):
            specs.setdefault(name, value)
    return dict(islice(specs.items(), MOST_SPECS))


def _in_elements(page: PageOutline) -> _Pairs:
    for element in page.layout.spans:
        if element.tag == "tr" and _is_own(page, element):
            yield from _in_row(element)
        elif element.tag == "dt" and _is_own(page, element):
            values = next(groupby(element.itersiblings(), key=lambda node: node.tag == "dd"), (False, ()))
            yield text_of(element), ", ".join(map(text_of, values[1])) if values[0] else ""
        elif element.tag in ("ul", "div") and len(element) >= _LEAST_ROWS and _is_a_grid(page, element):
            yield from ((text_of(row[0]), text_of(row[1])) for row in element)


def _in_row(row: Element) -> _Pairs:
    """A row may hold two pairs. One that compares several products is not read."""
    cells = [cell for cell in row if cell.tag in ("td", "th")]
    tags = [cell.tag for cell in cells]
    is_pairs = tags in (["th", "td"], ["td", "td"], ["th", "td", "th", "td"])
    if is_pairs and next(row.iter("table", "input", "select", "button"), None) is None:
        yield from ((text_of(name), text_of(value)) for name, value in zip(cells[::2], cells[1::2], strict=True))


def _is_a_grid(page: PageOutline, element: Element) -> bool:
    is_of_pairs = all(len(row) == 2 and row.tag == element[0].tag and not (row.text or "").strip() for row in element)
    return (
        is_of_pairs and next(element.iter("a", "img", "input", "button", "dt"), None) is None and _is_own(page, element)
    )


def _in_lines(page: PageOutline) -> _Pairs:
    for line in _NAME_AND_VALUE.finditer(page.layout.text):
        if _is_own(page, page.layout.owners[page.layout.piece_at(line.start(2))]):
            yield line[1], line[2]


def _is_own(page: PageOutline, element: Element) -> bool:
    return page.is_own(element) and page.distance(element) >= 0 and element is not page.heading


def _is_a_spec(name: str, value: str) -> bool:
    """Not a sentence, nor a price."""
    is_short = (
        len(name) <= _LONGEST_NAME and len(name.split()) <= _MOST_WORDS_IN_A_NAME and len(value) <= _LONGEST_VALUE
    )
    return is_short and bool(value) and any(map(str.isalpha, name)) and not find_amounts(f"{name} {value}")
