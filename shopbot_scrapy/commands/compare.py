"""`shopbot compare`."""

import shlex
from decimal import Decimal
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer
from rich import box
from rich.style import Style
from rich.table import Table
from rich.text import Text

from shopbot_scrapy.arguments import given
from shopbot_scrapy.commands import options
from shopbot_scrapy.commands.list_files import check_output, read_list, showing_list_progress, write_result
from shopbot_scrapy.commands.running import crawler_process, run_spider
from shopbot_scrapy.commands.terminal import err, learned_shops, out, print_json
from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.storage.lists import SavedList, load_lists, save_list
from shopbot_scrapy.text import money, one_line

if TYPE_CHECKING:
    from shopbot_scrapy.lists.changes import Change
    from shopbot_scrapy.lists.price_list import PriceList, PriceRow, ShopPrice
    from shopbot_scrapy.spiders.compare import CompareSpider

_MOST_SHOP_COLUMNS, _MOST_DOUBTS = 5, 10
_STYLES = {"unsure": "yellow", "failed": "red"}


def compare(
    file: Annotated[Path | None, typer.Argument(help="Your products: CSV, XLSX, XLS or ODS.")] = None,
    output: options.Output = None,
    column: options.Column = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    shops: options.Shops = None,
    currency: options.Currency = None,
    domain: options.Domain = None,
    save: options.Save = None,
    follow: Annotated[bool, typer.Option("--follow", help="The saved list reads FILE anew at each run.")] = False,
    replace: Annotated[bool, typer.Option("--replace", help="Save it over another list of that name.")] = False,
    saved: options.Saved = None,
    as_json: options.Json = False,
    record: options.Record = None,
    replay: options.Replay = None,
    changes: options.Set = None,
    verbose: options.Verbose = False,
) -> None:
    """Find each of your products at each learned shop, and compare prices. After Ctrl-C, the same call carries on."""
    from shopbot_scrapy.lists.price_sheet import WRITERS
    from shopbot_scrapy.lists.runs import check_saving, current_list, table_of

    if bool(file) == bool(saved):
        raise WrongCallError("name a file of products, or a saved list with --list")
    if follow and not (file and save):
        raise WrongCallError("--follow needs a file, and --save NAME")
    check_output(output, file)
    folder = learned_shops(changes).folder
    base = read_list(file, "price", column, sheet, encoding) if file else current_list(folder, saved or "")
    chosen = base.options | given({"shops": shops, "currency": currency, "domain": domain})
    listed = SavedList(base.products, chosen, base.notes, base.source if follow or saved else None)
    if save is not None:
        check_saving(save, None if replace else load_lists(folder).get(save), listed)
    process = crawler_process(changes, verbose, record, replay)
    with showing_list_progress() as listeners:
        arguments = listed.arguments | given({"list": save or saved})
        done = cast("CompareSpider", run_spider(process, "compare", arguments, listeners))
    table = done.result
    if as_json:
        print_json(table.rows)
    elif not output:
        print_price_list(table)
        if (save or saved) and done.run_number and not replay:
            print_changes(table_of(folder, done.run_number).changes)
    for caveat in filter(None, [*table.caveats, base.problem]):
        (err if as_json or output else out).print(one_line(caveat), style="yellow", soft_wrap=True)
    if output:
        write_result(output, WRITERS[output.suffix.lower()[1:]](table), done.search)
    if save:
        save_list(folder, save, listed)
    raise typer.Exit(done.exit_status if done.search.is_complete else 1)


def print_changes(changes: "list[Change]") -> None:
    from shopbot_scrapy.lists.changes import HEADINGS

    for kind, group in groupby(changes, key=lambda change: change.kind):
        out.print(f"{HEADINGS[kind]} since the run before:", style="bold")
        for change in group:
            out.print(f"  {one_line(str(change))}", soft_wrap=True)


def print_price_list(prices: "PriceList") -> None:
    """With many shops, only the lowest is named."""
    shops = [report.shop for report in prices.shops] if len(prices.shops) <= _MOST_SHOP_COLUMNS else []
    has_own = any(row.own_price for row in prices.rows)
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    table.add_column(f"Product ({prices.currency})" if prices.currency else "Product", overflow="fold")
    for heading in (*(shops or ["Lowest", "At"]), *["Own", "Gap", "Rank"] * has_own, *["Margin"] * prices.has_costs):
        table.add_column(one_line(heading), justify="right", overflow="fold")
    for row in prices.rows:
        cells = [_cell(row.shops[shop], row) for shop in shops] or [
            _amount(row.lowest_price),
            Text(row.lowest_shop or ""),
        ]
        table.add_row(one_line(row.title), *cells, *(_own_cells(row) if has_own else ()))
    out.print(table)
    _print_doubts(prices)


def _cell(cell: "ShopPrice", row: "PriceRow") -> Text:
    link = Style(link=one_line(cell.url or "") or None)
    if cell.price is None:
        return Text(cell.remark, Style.parse(_STYLES.get(cell.status, "dim")) + link)
    return Text(money(cell.price, None), Style(bold=cell.price == row.lowest_price) + link)


def _own_cells(row: "PriceRow") -> list[Text]:
    margin = [] if row.margin_percent is None else [Text(f"{row.margin_percent}%")]
    if row.gap is None:
        return [_amount(row.own_price), Text(), Text(), *margin]
    gap = Text(f"{row.gap:+,.2f}", "red" if row.gap > 0 else "green")
    return [_amount(row.own_price), gap, Text(f"{row.rank}/{row.sellers + 1}"), *margin]


def _amount(amount: Decimal | None) -> Text:
    return Text("" if amount is None else money(amount, None))


def _print_doubts(prices: "PriceList") -> None:
    doubts = [(row, cell) for row in prices.rows for cell in row.shops.values() if cell.candidates]
    for row, cell in doubts[:_MOST_DOUBTS]:
        offer = cell.candidates[0]
        question = f"{row.name}: is it {offer.title!r}, {money(offer.price, offer.currency)} at {offer.shop}?"
        out.print(one_line(question), soft_wrap=True)
        command = shlex.join(["shopbot", "matches", "confirm", row.reference, offer.url or ""])
        out.print(f"  {one_line(command)}", style="dim", soft_wrap=True)
