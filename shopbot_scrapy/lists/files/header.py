"""Finds the header of a person's product list, and with it the separator or the sheet, and each field's column."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.lists.files.tables import DelimitedText, Row, Sheet, Table, Value
from shopbot_scrapy.reading.pages.page import plain_words
from shopbot_scrapy.reading.terms.money import currency_of
from shopbot_scrapy.vocabulary import phrases

FIELDS = ("name", "brand", "gtin", "mpn", "sku", "price", "currency", "quantity")
_IDENTIFYING = frozenset({"name", "gtin", "mpn"})
_DETAILS = frozenset({"price", "quantity"})
_FIELD_BY_KEY = {
    **{f"columns.{field}": field for field in ("name", "description", "price", "currency", "quantity")},
    **{f"product.{field}": field for field in ("gtin", "mpn", "brand", "sku")},
}
_ROWS_SEARCHED = 30
_LONGEST_TITLE = 80
_REMARK = re.compile(r"[(\[].*|/.*")
_UNIT = re.compile(r"(?:[ _]in)?[ _(\[]+([A-Za-z]{3}|[^\w\s])[)\]]?$")


@dataclass(frozen=True)
class Header:
    table: Table
    row: Row
    candidates: Mapping[str, list[int]]
    """The columns whose titles suit each field."""

    def cell(self, row: Row, field: str) -> Value:
        return row.at(self.candidates[field][0]) if field in self.candidates else ""

    @property
    def titles(self) -> dict[str, str]:
        return {field: str(self.cell(self.row, field)) for field in FIELDS if field in self.candidates}

    @cached_property
    def currency(self) -> str | None:
        """As in "Price (EUR)"."""
        return _without_currency(self.titles.get("price", ""))[1]

    def rows_below(self) -> Iterator[Row]:
        for row in self.table.rows():
            if row.number > self.row.number:
                self._refuse_overflow(row)
                yield row

    def _refuse_overflow(self, row: Row) -> None:
        """An unquoted separator in a name or a price would shift the other cells."""
        if isinstance(self.table, DelimitedText) and len(row.cells) > self.row.width:
            raise WrongCallError(
                f"line {row.number} has more cells than the header; quote any cell that holds {self.table.separator!r}"
            )


def find_header(tables: Sequence[Table], detail: str, named: Mapping[str, str]) -> Header | None:
    """The row near the top that names most fields. `named` has the titles that a person gave for some."""
    headers = [header for table in tables if (header := _best_header(table, named))]
    if not headers:
        if named:
            raise WrongCallError(f"no row has the headers {', '.join(map(repr, named.values()))} and names a product")
        return None
    best = max(headers, key=_merit)
    sheets = [h.table.name for h in headers if isinstance(h.table, Sheet) and len(h.candidates) == len(best.candidates)]
    if len(sheets) > 1:
        raise WrongCallError(f"the sheets {' and '.join(map(repr, sheets))} all list products; name the sheet to read")
    wanted = {field: columns for field, columns in best.candidates.items() if field not in _DETAILS - {detail}}
    for field, columns in wanted.items():
        if len(columns) > 1 and field != "sku":
            titles = " and ".join(repr(best.row.at(column)) for column in columns)
            raise WrongCallError(f"the columns {titles} could each be the {field}; name the one to read")
    return Header(best.table, best.row, wanted)


def _best_header(table: Table, named: Mapping[str, str]) -> Header | None:
    headers = []
    with suppress(WrongCallError):  # it is raised again if this turns out to be the table
        for row in islice(table.rows(), _ROWS_SEARCHED):
            candidates = _candidates(row, named)
            if candidates.keys() & _IDENTIFYING and candidates.keys() >= named.keys():
                headers.append(Header(table, row, candidates))
    return max(headers, key=_merit, default=None)


def _merit(header: Header) -> tuple[int, int]:
    return len(header.candidates), header.row.width


def _candidates(row: Row, named: Mapping[str, str]) -> dict[str, list[int]]:
    chosen = {" ".join(title.casefold().split()): field for field, title in named.items()}
    columns = defaultdict(list)
    for column, title in enumerate(map(str, row.cells)):
        field = chosen.get(title.casefold()) or _field_of(title)
        if field and (field not in named or title.casefold() in chosen):
            columns[field].append(column)
    if descriptions := columns.pop("description", None):
        columns.setdefault("name", descriptions)
    return dict(columns)


def _field_of(title: str) -> str | None:
    if len(title) > _LONGEST_TITLE:
        return None
    words = _REMARK.sub("", _without_currency(title)[0])
    known = phrases(*_FIELD_BY_KEY)
    return _FIELD_BY_KEY.get(known.fullmatch(words) or known.fullmatch(plain_words(words)) or "")


def _without_currency(title: str) -> tuple[str, str | None]:
    unit = _UNIT.search(title)
    currency = unit and currency_of(unit[1].upper())
    return (title[: unit.start()], currency) if unit and currency else (title, None)
