"""Writes rows as CSV or XLSX, so that numbers are numbers and no text becomes a formula."""

import csv
import io
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import IO, TYPE_CHECKING

from shopbot_scrapy.text import one_line, spreadsheet_cell

if TYPE_CHECKING:
    from xlsxwriter import Workbook
    from xlsxwriter.format import Format
    from xlsxwriter.worksheet import Worksheet

Value = str | int | Decimal | None


def csv_of(rows: Iterable[Sequence[Value]]) -> bytes:
    """With a byte-order mark, or Excel would not read it as UTF-8."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [spreadsheet_cell(one_line(value)) if isinstance(value, str) else value for value in row] for row in rows
    )
    return text.getvalue().encode("utf-8-sig")


def xlsx_of(rows: Iterable[Sequence[Value]]) -> bytes:
    file = io.BytesIO()
    with workbook_in(file) as book:
        add_plain_sheet(book, None, rows)
    return file.getvalue()


def workbook_in(file: IO[bytes]) -> "Workbook":
    from xlsxwriter import Workbook

    return Workbook(file, {"in_memory": True})


def add_plain_sheet(book: "Workbook", name: str | None, rows: Iterable[Sequence[Value]]) -> None:
    """The first row is the header."""
    sheet, bold = book.add_worksheet(name), book.add_format({"bold": True})
    for line, values in enumerate(rows):
        for column, value in enumerate(values):
            write_cell(sheet, line, column, value, None if line else bold)
    sheet.freeze_panes(1, 0)
    sheet.autofit()


def write_cell(sheet: "Worksheet", line: int, column: int, value: Value, style: "Format | None") -> None:
    if isinstance(value, str):
        sheet.write_string(line, column, one_line(value), style)
    elif value is not None:
        sheet.write_number(line, column, float(value), style)
