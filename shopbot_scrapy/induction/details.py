"""Learns the lesser fields: the article number, the brand, and false news of stock."""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean

from shopbot_scrapy.induction.columns import Cell, Field, Place, Record, is_value, learn_selectors
from shopbot_scrapy.induction.hints import hints_of
from shopbot_scrapy.induction.scoring import Clues
from shopbot_scrapy.reading.pages.layout import Layout
from shopbot_scrapy.reading.pages.selectors import bare_value
from shopbot_scrapy.reading.terms.stock import stock_from_text

_LONGEST_CODE = 40
_SKU_ATTRIBUTES = ("data-sku", "data-product-sku", "data-product_sku")
_LEAST_RECORDS_FOR_NOISE = 4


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
        return is_named and len(value) <= _LONGEST_CODE and is_value(value) and (hint != "sku" or " " not in value)

    def clues(cells: list[Cell]) -> Clues | None:
        share = fmean(map(is_fit, cells))
        return {"named": share} if share > 1 / 2 else None

    return learn_selectors(records, Field("attribute", places, clues), most=1)


def learn_stock_noise(records: Sequence[Record]) -> tuple[str, ...]:
    """Bad news that every record carries: a template that a style sheet hides until it is true."""
    if len(records) < _LEAST_RECORDS_FOR_NOISE:
        return ()
    shared = Counter(Layout(records[0].element, skip_hidden=True).pieces)
    for record in records[1:]:
        shared &= Counter(record.page.pieces(record.node))
    return tuple(piece for piece in shared.elements() if stock_from_text(piece) in ("out_of_stock", "preorder"))
