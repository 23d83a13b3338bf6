"""The rows of a spreadsheet as people save one: delimited text, XLSX, XLS or ODS."""

import csv
import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import reduce
from typing import NamedTuple

from w3lib.encoding import read_bom

from shopbot_scrapy.errors import WrongCallError

MAX_UNPACKED_MEGABYTES = 50
MAX_CELLS = 3_000_000
"""Of the rectangle from A1 to a sheet's furthest value, all of which is held in memory."""
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^>]*?\br=["']([A-Z]{1,3})(\d+)["'][^>]*(?<!/)>""")
_SEPARATORS = "\t;,|"
_BLANKS = " \xa0\n"
_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_MARKUP = re.compile(r"\ufeff?\s*<(?:!doctype|\?xml|html|head|meta|table)\b", re.IGNORECASE)
_PLAIN_CHARACTERS = str.maketrans("０１２３４５６７８９．", "0123456789.", "\u200b\u200e\u200f\u2060\ufeff")

Value = str | Decimal
"""Only a workbook says that a cell is a number."""


class Row(NamedTuple):
    number: int
    """From 1, as an editor or a spreadsheet shows it."""
    cells: Sequence[Value]
    """Without the empty ones at its end."""
    width: int
    """With them."""

    def at(self, column: int | None) -> Value:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


@dataclass(frozen=True)
class Sheet:
    name: str
    values: Sequence[Sequence[object]]

    def rows(self) -> Iterator[Row]:
        """Those that are not empty."""
        return (row for number, values in enumerate(self.values, 1) if (row := _row(number, values)).cells)


@dataclass(frozen=True)
class DelimitedText:
    text: str
    separator: str

    def rows(self) -> Iterator[Row]:
        """Those that are not empty."""
        lines = (f"{line.rstrip(_BLANKS)}\n" for line in io.StringIO(self.text, newline=None))
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=True)
        start = 1
        try:
            for values in reader:
                if (row := _row(start, values)).cells:
                    yield row
                start = reader.line_num + 1
        except csv.Error as error:
            raise WrongCallError(f"line {start} has a stray quotation mark, or is no CSV ({error})") from None


Table = Sheet | DelimitedText


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP, _OLD_EXCEL))


def sheets_of(content: bytes) -> list[Sheet]:
    """A workbook's visible sheets."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        _refuse_huge_archive(content)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = [sheet.name for sheet in workbook.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        return [Sheet(name, workbook.get_sheet_by_name(name).to_python(skip_empty_area=False)) for name in names]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise WrongCallError(f"it cannot be read as a workbook ({error})") from None


def decoded(content: bytes, encoding: str | None = None) -> str:
    """A byte-order mark names the encoding; without one, it is `encoding` or UTF-8."""
    encoding = read_bom(content)[0] or encoding or "utf-8"
    try:
        text = content.decode(encoding)
    except LookupError:
        raise WrongCallError(f"there is no encoding named {encoding!r}") from None
    except UnicodeError:
        text = "\0"
    if "\0" in text:
        raise WrongCallError(f"it is not {encoding.upper()} text; save it as CSV UTF-8 or as XLSX")
    if _MARKUP.match(text):  # which many shop systems export under the name .xls
        raise WrongCallError("it is HTML or XML; open it in a spreadsheet, and save it as CSV UTF-8 or as XLSX")
    return text.translate(_PLAIN_CHARACTERS)


def splittings_of(text: str) -> list[DelimitedText]:
    """One for each separator. Decimal commas and titles mislead a count, so the caller picks by what it looks for."""
    return [DelimitedText(text, separator) for separator in _SEPARATORS]


def _refuse_huge_archive(content: bytes) -> None:
    if content.startswith(_ZIP):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_MEGABYTES * 2**20:
                raise WrongCallError(f"it unpacks to more than {MAX_UNPACKED_MEGABYTES} MB")
            for name in (name for name in archive.namelist() if "worksheets/" in name):
                _refuse_stray_cell(archive.read(name))


def _refuse_stray_cell(sheet: bytes) -> None:
    letters, rows = b"A", 1
    for cell in _FILLED_CELL.finditer(sheet):
        letters, rows = max(letters, cell[1], key=lambda name: (len(name), name)), max(rows, int(cell[2][:9]))
        if rows * reduce(lambda count, letter: count * 26 + letter - ord("@"), letters, 0) > MAX_CELLS:
            place = (cell[1] + cell[2][:9]).decode()
            raise WrongCallError(f"it reaches as far as cell {place}; delete any stray cells, or split the sheet")


def _row(number: int, values: Sequence[object]) -> Row:
    cells = list(map(_value, values))
    while cells and cells[-1] == "":
        cells.pop()
    return Row(number, cells, len(values))


def _value(value: object) -> Value:
    if type(value) in (int, float):
        return Decimal(f"{value:.15g}")  # a spreadsheet's own precision, which hides binary fractions
    return " ".join(str(value).translate(_PLAIN_CHARACTERS).split())
