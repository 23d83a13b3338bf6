"""A person's list of products: a spreadsheet with a header, or plain text with a product on each line."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.items import Product
from shopbot_scrapy.lists.files.header import FIELDS, Header, find_header, likely_headers
from shopbot_scrapy.lists.files.lines import named, read_line
from shopbot_scrapy.lists.files.rows import RowReader
from shopbot_scrapy.lists.files.tables import (
    Sheet,
    Table,
    decoded,
    is_workbook,
    sheets_of,
    splittings_of,
    text_in,
)
from shopbot_scrapy.text import counted

MAX_PRODUCTS, MAX_MEGABYTES = 10_000, 20
_ROWS_SEARCHED = 10
_BULLET = re.compile(r"^(?:[-*•☐] |[0-9]{1,2}[.)] )?(?:\[ ?\] )?")
_COLUMN_BREAK = re.compile(r"[\t;|]|,(?! )(?!(?<=[0-9],)[0-9])")

T = TypeVar("T")


class ProductList(Struct, frozen=True):
    products: list[Product]
    summary: str
    """How the file was understood."""
    warnings: list[str] = []

    @property
    def lacks_prices(self) -> bool:
        return self.summary.endswith("no price column")


class Layout(Struct, frozen=True):
    """What a person can choose from, where a file leaves that open."""

    sheets: list[str]
    titles: list[str]


def read_product_list(
    content: bytes,
    *,
    detail: str = "price",
    columns: Mapping[str, str] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> ProductList:
    """`detail` is read beside what names a product: "price" or "quantity". `columns` names headers, by field.

    >>> [kettle] = read_product_list("Stock\\n\\nArtikel;EAN;Preis\\nKessel;12345678905;1.249,90 €".encode()).products
    >>> kettle.row, kettle.name, kettle.gtin, kettle.price, kettle.currency
    (4, 'Kessel', '0012345678905', Decimal('1249.90'), 'EUR')
    """
    if unknown := sorted(set(columns or ()) - set(FIELDS)):
        raise WrongCallError(f"there is no field named {unknown[0]!r}; choose from {', '.join(FIELDS)}")
    if is_workbook(content):
        sheets = _sheets_named(sheets_of(content), sheet)
        header = find_header(sheets, detail, columns or {})
        listed = _from_table(header, detail) if header else _from_lines(_lines_of(sheets), detail)
    else:
        text = decoded(content, encoding)
        header = find_header(splittings_of(text), detail, columns or {})
        listed = _from_table(header, detail) if header else _from_lines(enumerate(text.splitlines(), 1), detail)
    if not listed.products:
        raise WrongCallError("it lists no product")
    return listed


def _sheets_named(sheets: list[Sheet], name: str | None) -> list[Sheet]:
    if name and all(sheet.name != name for sheet in sheets):
        raise WrongCallError(f"it has no sheet named {name!r}, only {', '.join(sheet.name for sheet in sheets)}")
    return [sheet for sheet in sheets if not name or sheet.name == name]


def _lines_of(sheets: list[Sheet]) -> Iterable[tuple[int, str]]:
    rows = next(filter(None, (_limited(sheet.rows()) for sheet in sheets)), [])
    return ((row.number, "\t".join(map(text_in, row.cells))) for row in rows)


def _limited(rows: Iterable[T]) -> list[T]:
    taken = list(islice(rows, MAX_PRODUCTS + 1))
    if len(taken) > MAX_PRODUCTS:
        raise WrongCallError(f"it has more than {MAX_PRODUCTS:,} rows; split it")
    return taken


def _from_lines(lines: Iterable[tuple[int, str]], detail: str) -> ProductList:
    tidied = ((number, _BULLET.sub("", re.sub(r"[^\S\t]+", " ", line).strip(" \t,;"))) for number, line in lines)
    products = [_line(*entry, detail) for entry in _limited(e for e in tidied if e[1] and not e[1].startswith("#"))]
    if 2 * sum(bool(_COLUMN_BREAK.search(product.name)) for product in products) > len(products):
        raise WrongCallError("it has several columns, and no header such as Name, GTIN or Part number above them")
    return ProductList(products, f"{counted(len(products), 'product')}, one on each line")


def _line(number: int, line: str, detail: str) -> Product:
    return replace(read_line(line) if detail == "quantity" else named(line), row=number)


def _from_table(header: Header, detail: str) -> ProductList:
    reader = RowReader(header, _limited(row for row in header.rows_below() if row.cells != header.row.cells))
    products = reader.products(is_shopping_list=detail == "quantity")
    used = [f"{field.replace('_', ' ')} from {title!r}" for field, title in header.titles.items()]
    lacking = [] if header.titles.keys() & {detail, f"sale_{detail}"} else [f"no {detail} column"]
    return ProductList(products, f"{counted(len(products), 'product')}: {', '.join(used + lacking)}", reader.warnings)


def layout_of(content: bytes, sheet: str | None = None, encoding: str | None = None) -> Layout:
    sheets = sheets_of(content) if is_workbook(content) else []
    tables: Sequence[Table] = _sheets_named(sheets, sheet) or splittings_of(decoded(content, encoding))
    rows = [header.row for header in likely_headers(tables, {})[:1]]
    for table in () if rows else tables:
        with suppress(WrongCallError):  # another separator's quotes
            rows += islice(table.rows(), _ROWS_SEARCHED)
    titles = max((row.cells for row in rows), key=len, default=())
    return Layout([one.name for one in sheets if one.filled], [title for title in map(text_in, titles) if title])
