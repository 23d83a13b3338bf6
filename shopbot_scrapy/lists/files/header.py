"""Finds the header of a person's product list, and with it the separator or the sheet, and each field's column."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice

from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.lists.files.tables import DelimitedText, Row, Sheet, Table, Value
from shopbot_scrapy.reading.pages.page import plain_words
from shopbot_scrapy.reading.terms.money import currency_of
from shopbot_scrapy.vocabulary import markup_pattern, phrases, words

FIELDS = (
    "name",
    "brand",
    "gtin",
    "mpn",
    "sku",
    "variant",
    "condition",
    "price",
    "sale_price",
    "cost",
    "currency",
    "quantity",
)
"""Those that a person can name a column for."""
_IDENTIFYING = frozenset({"name", "gtin", "mpn"})
_ONLY_FOR = {"price": "price", "sale_price": "price", "sale_dates": "price", "cost": "price", "quantity": "quantity"}
_MAY_BE_SEVERAL = frozenset({"sku", "variant", "sale_dates", "brand", "cost", "sale_price"})
_IN_LANGUAGES = (
    "name",
    "description",
    "price",
    "list_price",
    "sale_price",
    "cost",
    "variant",
    "condition",
    "currency",
    "quantity",
)
_IN_EXPORTS = ("sku", "gtin", "brand", "price", "variant", "sale_dates", "id", "handle", "parent")
_FIELD_BY_KEY = {
    **{f"columns.{field}": field for field in _IN_LANGUAGES},
    **{f"product.{field}": field for field in ("gtin", "mpn", "brand", "sku")},
}
_ROWS_SEARCHED = 30
_LONGEST_TITLE = 80
_REMARK = re.compile(r"[(\[].*|/.*")
_UNIT = re.compile(r"(?:[ _]in)?[ _(\[]+([A-Za-z]{3}|[^\w\s])[)\]]?$")
_CODE = re.compile(r"(?=.*\d)[\w./-]+")


@dataclass(frozen=True)
class Header:
    table: Table
    row: Row
    candidates: Mapping[str, list[int]]
    """The columns whose titles suit each field."""

    def cell(self, row: Row, field: str) -> Value:
        return row.at(self.candidates[field][0]) if field in self.candidates else ""

    def cells(self, row: Row, field: str) -> list[Value]:
        return list(map(row.at, self.candidates.get(field, ())))

    @property
    def titles(self) -> dict[str, str]:
        return {field: str(self.cell(self.row, field)) for field in FIELDS if field in self.candidates}

    @cached_property
    def currency(self) -> str | None:
        """As in "Price (EUR)" and "Price (pence)"."""
        title = self.titles.get("price", "")
        return "GBP" if re.search(r"\bp(ence)?\b", title.lower()) else _without_currency(title)[1]

    def is_in_hundredths(self, field: str) -> bool:
        return bool(phrases("columns.hundredths").search(plain_words(self.titles.get(field))))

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
    headers = likely_headers(tables, named)
    if not headers:
        if named:
            raise WrongCallError(f"no row has the headers {', '.join(map(repr, named.values()))} and names a product")
        return None
    best = headers[0]
    sheets = sorted(one.table.name for one in headers if isinstance(one.table, Sheet) and any(one.rows_below()))
    if len(sheets) > 1:
        raise WrongCallError(f"the sheets {' and '.join(map(repr, sheets))} all list products; name the sheet to read")
    wanted = {field: columns for field, columns in best.candidates.items() if _ONLY_FOR.get(field, detail) == detail}
    for field, columns in wanted.items():
        if len(columns) > 1 and field not in _MAY_BE_SEVERAL:
            titles = " and ".join(repr(best.row.at(column)) for column in columns)
            raise WrongCallError(
                f"the columns {titles} could each be the {field}; name one with --column {field}=HEADER"
            )
    return Header(best.table, best.row, wanted)


def likely_headers(tables: Sequence[Table], named: Mapping[str, str]) -> list[Header]:
    """One for each table that has one, the best first."""
    headers = [header for table in tables if (header := _best_header(table, named))]
    return sorted((_settled(header, named) for header in headers), key=_merit, reverse=True)


def _settled(header: Header, named: Mapping[str, str]) -> Header:
    """A description stands in for no name or mere codes, an id for no SKU, and a list price for no price."""
    columns, sample = dict(header.candidates), []
    with suppress(WrongCallError):
        sample = [row for row in islice(header.table.rows(), 2 * _ROWS_SEARCHED) if row.number > header.row.number]
    names = [str(name) for row in sample if (name := header.cell(row, "name"))]
    if descriptions := columns.pop("description", None):
        if names and "name" not in named and all(map(_CODE.fullmatch, names)):
            columns.setdefault("sku", columns.pop("name"))
        columns.setdefault("name", descriptions)
    if list_prices := columns.pop("list_price", None):
        columns.setdefault("price", list_prices)
    if "id" in columns:
        columns.setdefault("sku", columns["id"])
    return Header(header.table, header.row, columns)


def _best_header(table: Table, named: Mapping[str, str]) -> Header | None:
    headers = []
    with suppress(WrongCallError):  # it is raised again if this turns out to be the table
        for row in islice(table.rows(), _ROWS_SEARCHED):
            candidates = _candidates(row, named)
            if candidates.keys() & {*_IDENTIFYING, "description"} and candidates.keys() >= named.keys():
                headers.append(Header(table, row, candidates))
    return max(headers, key=_merit, default=None)


def _merit(header: Header) -> tuple[bool, int, int]:
    is_empty = isinstance(header.table, Sheet) and header.row is header.table.filled[-1]
    return not is_empty, len(header.candidates), header.row.width


def _candidates(row: Row, named: Mapping[str, str]) -> dict[str, list[int]]:
    """Of each field, the columns whose titles suit it best."""
    chosen = {" ".join(title.casefold().split()): field for field, title in named.items()}
    ranks: defaultdict[str, dict[int, int]] = defaultdict(dict)
    for column, title in enumerate(map(str, row.cells)):
        field = chosen.get(title.casefold()) or _field_of(title)
        if field and (field not in named or title.casefold() in chosen):
            ranks[field][column] = 0 if field in ("variant", "sale_dates") else _rank(title)
    if "price" in named and "sale_price" not in named:
        ranks.pop("sale_price", None)
    return {field: [one for one in own if own[one] == min(own.values())] for field, own in ranks.items()}


def _rank(title: str) -> int:
    """Lowest for a gross price, since shops show those; and high for one market's, as in "Price / Canada"."""
    is_gross, is_net = (bool(phrases(f"columns.{tax}").search(plain_words(title))) for tax in ("gross", "net"))
    return is_net - is_gross + 2 * ("/" in title)


def _field_of(title: str) -> str | None:
    if len(title) > _LONGEST_TITLE:
        return None
    whole = plain_words(title)
    if field := next((name for name in _IN_EXPORTS if markup_pattern(f"columns.{name}").fullmatch(whole)), None):
        return field
    bare, known = _REMARK.sub("", _without_currency(title)[0]), phrases(*_FIELD_BY_KEY)
    readings = (whole, bare, plain_words(bare), _qualifiers().sub("", plain_words(bare)))
    return next((_FIELD_BY_KEY[key] for reading in readings if (key := known.fullmatch(reading))), None)


@cache
def _qualifiers() -> re.Pattern[str]:
    listed = (plain_words(word) for key in ("gross", "net", "hundredths") for word in words(f"columns.{key}"))
    return re.compile(rf"\b(?:in )?(?:{'|'.join(listed)})\b")


def _without_currency(title: str) -> tuple[str, str | None]:
    unit = _UNIT.search(title)
    currency = unit and currency_of(unit[1].upper())
    return (title[: unit.start()], currency) if unit and currency else (title, None)
