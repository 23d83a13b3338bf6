"""The rows of a spreadsheet as people save one: delimited text, XLSX, XLS or ODS."""

import codecs
import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple, cast

from charset_normalizer import from_bytes
from charset_normalizer.utils import iana_name

from shopbot_scrapy.errors import WrongCallError

MAX_UNPACKED_MEGABYTES = 50
MAX_COLUMNS, MAX_CELLS = 1000, 3_000_000
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
"""Excel's plain CSV has the last in the West. A short list does not tell the other code pages apart."""
_SIGN_IN_FORMAT = re.compile(r'\[\$([^-\]]+)|"([^"]+)"|(?<!\[)([$€£¥₹])')
_SEPARATORS = "\t;,|"
_BLANKS = " \xa0\n"
_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_MARKUP = re.compile(r"\ufeff?\s*<(?:!doctype|\?xml|html|head|meta|table)\b", re.IGNORECASE)
_PLAIN_CHARACTERS = str.maketrans("０１２３４５６７８９．", "0123456789.", "\u200b\u200e\u200f\u2060\ufeff")

Value = str | Decimal
"""Only a workbook says that a cell is a number."""


class Money(Decimal):
    """A number whose cell's format shows it with a currency."""

    sign: str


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
    filled: list[Row]

    def rows(self) -> Iterator[Row]:
        """Those that are not empty."""
        return iter(self.filled)


@dataclass(frozen=True)
class DelimitedText:
    text: str
    separator: str

    def rows(self) -> Iterator[Row]:
        """Those that are not empty."""
        lines = [f"{line.rstrip(_BLANKS)}\n" for line in io.StringIO(self.text, newline=None)]
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=True)
        while (start := reader.line_num + 1) <= len(lines):
            try:
                values = next(reader)
            except csv.Error as error:
                if reader.line_num > start or lines[start - 1].count('"') % 2:
                    raise WrongCallError(f"line {start} has a stray quotation mark, or is no CSV ({error})") from None
                values = lines[start - 1].split(self.separator)  # its quotation marks are part of a name
            if (row := _row(start, values)).cells:
                yield row


Table = Sheet | DelimitedText


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP, _OLD_EXCEL))


def sheets_of(content: bytes) -> list[Sheet]:
    """A workbook's visible sheets."""
    try:
        return list(_xlsx_sheets(content) if "xl/workbook.xml" in _parts_of(content) else _other_sheets(content))
    except WrongCallError:
        raise
    except Exception as error:  # a damaged file raises whatever the parser that meets the damage does
        raise WrongCallError(f"it cannot be read as a workbook ({error})") from None


def decoded(content: bytes, encoding: str | None = None) -> str:
    try:
        encodings = [*_ENCODINGS[:-1], iana_name(codecs.lookup(encoding).name)] if encoding else _ENCODINGS
    except (LookupError, ValueError):
        raise WrongCallError(f"there is no encoding named {encoding!r}") from None
    found = from_bytes(content, cp_isolation=encodings, threshold=1, preemptive_behaviour=False).best()
    if found is None or "\0" in (text := str(found)):
        raise WrongCallError("its text cannot be read; name its encoding, or save it as CSV UTF-8 or as XLSX")
    if _MARKUP.match(text):  # which many shop systems export under the name .xls
        raise WrongCallError("it is HTML or XML; open it in a spreadsheet, and save it as CSV UTF-8 or as XLSX")
    return text.translate(_PLAIN_CHARACTERS)


def splittings_of(text: str) -> list[DelimitedText]:
    """One for each separator. Decimal commas and titles mislead a count, so the caller picks by what it looks for."""
    return [DelimitedText(text, separator) for separator in _SEPARATORS]


def _parts_of(content: bytes) -> list[str]:
    if not content.startswith(_ZIP):
        return []
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_MEGABYTES * 2**20:
            raise WrongCallError(f"it unpacks to more than {MAX_UNPACKED_MEGABYTES} MB")
        return archive.namelist()


def _xlsx_sheets(content: bytes) -> Iterator[Sheet]:
    """openpyxl reads row by row, and keeps a cell's format and its error, such as #N/A."""
    from openpyxl import load_workbook

    with warnings.catch_warnings(action="ignore"):  # of features that it does not read
        for sheet in load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets:
            if sheet.sheet_state == "visible":
                cast(Any, sheet).reset_dimensions()
                yield _sheet(sheet.title, (list(map(_with_its_sign, row[:MAX_COLUMNS])) for row in sheet.iter_rows()))


def _with_its_sign(cell: Any) -> object:
    if type(cell.value) not in (int, float) or not (shown := _SIGN_IN_FORMAT.search(cell.number_format or "")):
        return cell.value
    money = Money(_value(cell.value))
    money.sign = "".join(shown.groups("")).strip()
    return money


def _other_sheets(content: bytes) -> Iterator[Sheet]:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    for sheet in workbook.sheets_metadata:
        if sheet.visible == SheetVisibleEnum.Visible:
            yield _sheet(sheet.name, workbook.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False))


def _sheet(name: str, rows: Iterable[Sequence[object]]) -> Sheet:
    filled, cells = [], 0
    for number, values in enumerate(rows, 1):
        if (cells := cells + len(values) + 1) > MAX_CELLS:
            raise WrongCallError(f"it spans more than {MAX_CELLS:,} cells; delete any stray cells, or split the sheet")
        if values and (row := _row(number, values)).cells:
            filled.append(row)
    return Sheet(name, filled)


def text_in(cell: Value) -> str:
    return f"{cell:f}" if isinstance(cell, Decimal) else cell


def _row(number: int, values: Sequence[object]) -> Row:
    cells = list(map(_value, values))
    while cells and cells[-1] == "":
        cells.pop()
    return Row(number, cells, len(values))


def _value(value: object) -> Value:
    if value is None or isinstance(value, Money):
        return "" if value is None else value
    if type(value) in (int, float):
        return Decimal(f"{value:.15g}")  # a spreadsheet's own precision, which hides binary fractions
    return " ".join(str(value).translate(_PLAIN_CHARACTERS).split())
