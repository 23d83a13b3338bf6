"""What `compare` and `basket` share: reading a file of products, and the progress through it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.console import RenderableType
from rich.progress_bar import ProgressBar
from rich.table import Table

from shopbot_scrapy.arguments import named_values
from shopbot_scrapy.commands.lines import Listeners
from shopbot_scrapy.commands.terminal import MAX_LIVE_ROWS, Progress, err, showing_live
from shopbot_scrapy.crawling.signals import shop_finished, warned
from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.lists.files.inputs import content_of
from shopbot_scrapy.storage.files import is_writable, write_output
from shopbot_scrapy.storage.lists import SavedList, Source
from shopbot_scrapy.text import one_line

if TYPE_CHECKING:
    from shopbot_scrapy.lists.list_search import ListSearch

_SECONDS_BETWEEN_LINES = 15


def read_list(path: Path, detail: str, columns: list[str] | None, sheet: str | None, encoding: str | None) -> SavedList:
    """Says how the file was understood, before a long run rests on it."""
    from shopbot_scrapy.lists.files.product_list import MAX_MEGABYTES, read_product_list

    named = named_values(columns)
    with content_of(path, MAX_MEGABYTES) as content:
        listed = read_product_list(content, detail=detail, columns=named, sheet=sheet, encoding=encoding)
    err.print(one_line(listed.summary))
    if listed.lacks_prices:
        err.print('For the gap and the rank, name your price with --column price="HEADER".', style="yellow")
    for warning in listed.warnings:
        err.print(one_line(warning), style="yellow")
    source = Source(str(path.expanduser().absolute()), named, sheet, encoding)
    return SavedList(listed.products, notes=[listed.summary, *listed.warnings], source=source)


def check_output(output: Path | None, file: Path | None) -> None:
    if output and output.suffix.lower() not in (".csv", ".xlsx"):
        raise WrongCallError("the output's name must end in .csv or .xlsx")
    if output and file and output.resolve() == file.resolve():
        raise WrongCallError("the output would replace your list; give it another name")
    if output and not is_writable(output):
        raise WrongCallError(f"cannot write {output}")


def write_result(output: Path, content: bytes, search: "ListSearch") -> None:
    """What is incomplete never replaces a file, and is written beside it."""
    if output.is_file() and (search.has_failures or not search.is_complete):
        err.print(one_line(f"{output} is left as it was, since this table is incomplete."), style="yellow")
        output = output.with_stem(f"{output.stem}.incomplete")
    write_output(output, content)
    err.print(one_line(f"Wrote {output}."))


class _ListProgress:
    """A bar for each of the slowest shops; or, where there is no terminal, a line now and then."""

    def __init__(self) -> None:
        self._search: ListSearch | None = None
        self._said_at = time.monotonic()

    def opened(self, spider: Any) -> None:
        self._search = spider.search

    def advanced(self) -> None:
        if self._search and not err.is_terminal and time.monotonic() - self._said_at > _SECONDS_BETWEEN_LINES:
            self._said_at = time.monotonic()
            err.print(f"{self._search.done.total():,} of {self._search.size:,} cells done")

    def render(self) -> RenderableType:
        bars = Table.grid(padding=(0, 1))
        if search := self._search:
            total = len(search.products)
            busy = sorted((shop for shop in search.reports if search.done[shop] < total), key=search.done.__getitem__)
            for shop in sorted(busy[:MAX_LIVE_ROWS]):
                bars.add_row(
                    one_line(shop), ProgressBar(total, search.done[shop], width=30), f"{search.done[shop]}/{total}"
                )
        return bars


@contextmanager
def showing_list_progress() -> Iterator[Listeners]:
    from scrapy import signals

    bars, lines = _ListProgress(), Progress()
    with showing_live(bars.render):
        yield {
            signals.spider_opened: bars.opened,
            signals.response_received: bars.advanced,
            shop_finished: lines.finished,
            warned: lines.warned,
        }
