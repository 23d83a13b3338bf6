"""Saved price lists and their stored runs. A run's table is made when it is asked for, under today's decisions."""

from collections.abc import Iterator
from dataclasses import replace as replace_fields
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.items import Product
from shopbot_scrapy.lists.changes import Change, changes_since
from shopbot_scrapy.lists.files.inputs import content_of
from shopbot_scrapy.lists.files.product_list import MAX_MEGABYTES, read_product_list
from shopbot_scrapy.lists.price_list import Findings, PriceList, price_list
from shopbot_scrapy.search.decisions import Decisions, own_keys
from shopbot_scrapy.storage.list_runs import UNSAVED, load_run, run_times, save_run
from shopbot_scrapy.storage.lists import (
    Decision,
    SavedList,
    check_name,
    load_decisions,
    load_list,
    load_lists,
    save_list,
)
from shopbot_scrapy.storage.watch_records import Seen


class _Run(Struct, frozen=True):
    findings: Findings
    before: dict[str, Seen]
    """What the list's earlier runs had last seen."""


class _Rows(Struct):
    products: list[Product]


class _RowsOfRun(Struct):
    findings: _Rows


class Table(NamedTuple):
    number: int
    list_name: str
    ran_at: float
    prices: PriceList
    changes: list[Change]
    is_first: bool
    decisions: list[Decision]
    """Those about its rows."""
    seen: dict[str, Seen]


def record_run(folder: Path, list_name: str, findings: Findings) -> int:
    latest = latest_table(folder, list_name) if list_name != UNSAVED else None
    run = _Run(findings, latest.seen if latest else {})
    return save_run(folder, list_name, msgspec.json.encode(run), (report.shop for report in findings.shops))


def latest_table(folder: Path, list_name: str) -> Table | None:
    return next((table_of(folder, number) for number in run_times(folder, list_name)), None)


def require_table(folder: Path, list_name: str) -> Table:
    load_list(folder, list_name)
    if not (table := latest_table(folder, list_name)):
        raise WrongCallError(f"{list_name!r} has not been compared yet; `shopbot compare --list` does that")
    return table


def table_of(folder: Path, number: int) -> Table:
    stored = load_run(folder, number)
    run = msgspec.json.decode(stored.content, type=_Run)
    findings, decisions = _renamed(run.findings, stored.names), Decisions(load_decisions(folder), run.findings.products)
    prices = price_list(findings, decisions)
    changes, seen = changes_since(run.before, prices)
    decided = [one for product in findings.products for one in decisions.about(product)]
    is_first = not run.before
    return Table(number, stored.list_name, stored.ran_at, prices, [] if is_first else changes, is_first, decided, seen)


def _renamed(findings: Findings, names: dict[str, str]) -> Findings:
    for cells in findings.grid:
        for shop, cell in cells.items():
            for offer in (*cell.offers, *cell.candidates):
                offer.shop = names[shop]
    return replace(
        findings,
        shops=[replace_fields(report, shop=names[report.shop]) for report in findings.shops],
        grid=[{names[shop]: cell for shop, cell in cells.items()} for cells in findings.grid],
    )


def known_lists(folder: Path) -> Iterator[list[Product]]:
    for number in reversed(run_times(folder, UNSAVED)):
        yield msgspec.json.decode(load_run(folder, number).content, type=_RowsOfRun).findings.products
    yield from (saved.products for saved in load_lists(folder).values())


def current_list(folder: Path, name: str) -> SavedList:
    """One that follows a file is read again. If the file cannot be, the last copy serves, and `problem` says why."""
    saved = load_list(folder, name)
    if not (source := saved.source):
        return saved
    try:
        with content_of(Path(source.path), MAX_MEGABYTES) as content:
            listed = read_product_list(content, columns=source.columns, sheet=source.sheet, encoding=source.encoding)
    except WrongCallError as error:
        return replace(saved, problem=f"The list is as its file was last read: {error}.")
    fresh = replace(saved, products=listed.products, notes=[listed.summary, *listed.warnings])
    if fresh != saved:
        save_list(folder, name, fresh)
    return fresh


def check_saving(name: str, saved: SavedList | None, new: SavedList, advice: str = "add --replace") -> None:
    """Only a newer copy of a list, which has most of its products, takes its place unasked."""
    check_name(name)
    keys = {key for own in own_keys(new.products) for key in own}
    if saved and 2 * sum(not keys.isdisjoint(own) for own in own_keys(saved.products)) < len(saved.products):
        raise WrongCallError(f"another list is named {name!r}; choose another name, or {advice}")
