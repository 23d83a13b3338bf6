"""A person's file of home pages: one address a line, or a spreadsheet with a column of them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.lists.files.inputs import content_of
from shopbot_scrapy.lists.files.tables import Row, Table, decoded, is_workbook, sheets_of, splittings_of
from shopbot_scrapy.reading.pages.page import plain_words
from shopbot_scrapy.vocabulary import phrases
from shopbot_scrapy.ways.site import Site

MAX_MEGABYTES = 5
_ONE_ADDRESS = re.compile(r"(?=.*[.:])[^\s,;|]+")
# No price, date or mail address, as a spreadsheet's other columns hold.
_PLAINLY_AN_ADDRESS = re.compile(
    r"""["'<]? (?: https?://[^\s/,;|]+ | [\w.-]+\.[^\W\d_]{2,} (?::\d+)? | (?:localhost|(?:\d+\.){3}\d+) (?::\d+)? )
        (?:/[^\s,;|]*)? ["'>]?""",
    re.VERBOSE | re.IGNORECASE,
)
_COMMENT = re.compile(r"(^|\s)#.*")
_COMMENT_LINE = re.compile(r"^[ \t]*#[^\r\n]*", re.MULTILINE)

Entries = list[tuple[int, str]]
"""Line numbers, each with what should be an address."""


@dataclass(frozen=True)
class Homes:
    sites: list[Site]
    mistakes: list[str]
    """A message for each line that is no address."""


def read_homes(path: Path) -> Homes:
    with content_of(path, MAX_MEGABYTES) as content:
        entries = _entries(content)
    sites: dict[str, Site] = {}
    mistakes = []
    for number, address in entries:
        try:
            site = _site_at(address)
            sites.setdefault(site.name, site)
        except WrongCallError as error:
            mistakes.append(f"{path}, line {number}: {error}")
    if not sites:
        raise WrongCallError(mistakes[0] if mistakes else f"{path} lists no address")
    return Homes(list(sites.values()), mistakes)


def _entries(content: bytes) -> Entries:
    if is_workbook(content):
        return _address_column(_fullest(sheets_of(content)))
    text = decoded(content)
    # A spreadsheet's one column comes with separators after it.
    lines = [_COMMENT.sub("", line).strip().rstrip(",; \t") for line in text.splitlines()]
    rows = _fullest(splittings_of(_COMMENT_LINE.sub("", text)))
    if _count_addresses(rows) > sum(map(_is_address, lines)):
        return _address_column(rows)
    return [(number, line) for number, line in enumerate(lines, 1) if line and not _is_address_header(line)]


def _fullest(tables: Sequence[Table]) -> list[Row]:
    readable: list[list[Row]] = [[]]
    for table in tables:
        with suppress(WrongCallError):  # another separator's quotes
            readable.append(list(table.rows()))
    return max(readable, key=_count_addresses)


def _address_column(rows: list[Row]) -> Entries:
    """From its first address down. Of several such columns, the header has to tell one."""
    found: defaultdict[int, list[int]] = defaultdict(list)
    for place, row in enumerate(rows):
        for column, cell in enumerate(row.cells):
            if _is_address(str(cell)):
                found[column].append(place)
    if not found:
        return []
    columns = [column for column, places in found.items() if 2 * len(places) > max(map(len, found.values()))]
    start = min(found[column][0] for column in columns)
    headed = [column for column in columns if any(_is_address_header(str(row.at(column))) for row in rows[:start])]
    column, *others = headed or columns
    if others:
        numbers = " and ".join(str(each + 1) for each in sorted([column, *others]))
        raise WrongCallError(f"columns {numbers} all hold addresses; head the shops' column alone with `URL`")
    return [(row.number, str(row.at(column))) for row in rows[start:] if row.at(column)]


def _count_addresses(rows: list[Row]) -> int:
    return sum(_is_address(str(cell)) for row in rows for cell in row.cells)


def _is_address(text: str) -> bool:
    return bool(_PLAINLY_AN_ADDRESS.fullmatch(text))


def _is_address_header(text: str) -> bool:
    return bool(phrases("columns.address").fullmatch(plain_words(text)))


def _site_at(address: str) -> Site:
    """Stricter than for a typed address, or a heading would pass for a host and a second column for a path."""
    site = Site.at(address)
    if not _ONE_ADDRESS.fullmatch(address):
        raise WrongCallError(f"{address!r} is not one web address; write one like https://shop.example/ on each line")
    return site
