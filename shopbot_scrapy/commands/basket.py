"""`shopbot basket`."""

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
from shopbot_scrapy.commands.terminal import learned_shops, out, print_json
from shopbot_scrapy.errors import ShopbotError, WrongCallError
from shopbot_scrapy.storage.baskets import load_basket, load_baskets
from shopbot_scrapy.text import counted, money, one_line

if TYPE_CHECKING:
    from shopbot_scrapy.lists.basket import Basket, Line, Order
    from shopbot_scrapy.spiders.basket import BasketSpider


def basket(
    file: Annotated[Path | None, typer.Argument(help="Lines such as `2 l milk`; or a spreadsheet.")] = None,
    output: options.Output = None,
    max_shops: Annotated[int | None, typer.Option(metavar="N", help="Order from no more shops than this.")] = None,
    time_limit: Annotated[float | None, typer.Option(metavar="SECONDS", help="For planning; 30 by default.")] = None,
    column: options.Column = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    shops: options.Shops = None,
    currency: options.Currency = None,
    domain: options.Domain = None,
    save: options.Save = None,
    replace: Annotated[bool, typer.Option("--replace", help="Save it over another list of that name.")] = False,
    saved: options.Saved = None,
    as_json: options.Json = False,
    record: options.Record = None,
    replay: options.Replay = None,
    changes: options.Set = None,
    verbose: options.Verbose = False,
) -> None:
    """Say what to buy where, for the lowest total with delivery."""
    from shopbot_scrapy.lists.basket_sheet import WRITERS
    from shopbot_scrapy.lists.runs import check_saving

    if bool(file) == bool(saved):
        raise WrongCallError("name a file with a product on each line, or a saved list with --list")
    check_output(output, file)
    folder = learned_shops(changes).folder
    listed = read_list(file, "quantity", column, sheet, encoding) if file else load_basket(folder, saved or "").listed
    if save is not None:
        old = None if replace else load_baskets(folder).get(save)
        check_saving(save, old.listed if old else None, listed)
    limits = {"max_shops": max_shops, "time_limit": time_limit, "shops": shops, "currency": currency, "domain": domain}
    arguments = listed.arguments | given(limits | {"save": save or saved})
    process = crawler_process(changes, verbose, record, replay)
    with showing_list_progress() as listeners:
        done = cast("BasketSpider", run_spider(process, "basket", arguments, listeners))
    if (plan := done.result) is None:
        raise ShopbotError("stopped before there was a plan; the same call carries on")
    (print_json if as_json else print_basket)(plan)
    if output:
        write_result(output, WRITERS[output.suffix.lower()[1:]](plan), done.search)
    raise typer.Exit(done.exit_status)


def print_basket(plan: "Basket") -> None:
    if plan.orders:
        table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
        for heading in ("Shop", "You wrote", "Buy"):
            table.add_column(heading, overflow="fold")
        table.add_column("Cost", justify="right", no_wrap=True)
        for order in plan.orders:
            _add_order(table, order, plan)
        out.print(table)
        delivery = "plus unknown delivery" if plan.unknown_shipping else "with delivery"
        out.print(
            f"Total: {money(plan.total, plan.currency)} {delivery}, in {counted(len(plan.orders), 'order')}.",
            style="bold",
        )
    if plan.saving_remark:
        out.print(one_line(plan.saving_remark), soft_wrap=True)
    for line in (*(f"Not bought: {each.product} ({each.reason})." for each in plan.missing), *plan.caveats):
        out.print(one_line(line), style="yellow", soft_wrap=True)


def _add_order(table: Table, order: "Order", plan: "Basket") -> None:
    lines: dict[int, Line] = {line.row: line for line in plan.lines}
    for place, item in enumerate(order.items):
        line, offer, url = lines[item.row], item.offer, one_line(item.offer.url or "")
        notes = line.notes if item == line.items[-1] else []
        typed = Text(one_line(line.typed)) + Text(f"\n{one_line(line.reading)}", "dim")
        title = Text(f"{item.quantity} × {one_line(offer.title)}", Style(link=url or None))
        details = Text("".join(f"\n{one_line(detail)}" for detail in (url, *notes)), "dim")
        rate = Text(f"\n{money(offer.unit_price, None)}/{offer.unit}" if offer.unit_price else "", "dim")
        cost = Text(money(item.cost, order.currency)) + rate
        table.add_row("" if place else one_line(order.shop), typed, title + details, cost)
    terms = f"Delivery, free from {money(order.free_from, order.currency)}" if order.free_from else "Delivery"
    table.add_row("", "", terms, "unknown" if order.shipping is None else money(order.shipping, order.currency))
    own = f", {money(order.total, order.currency)}" if order.currency != plan.currency else ""
    table.add_row("", "", f"This order{own}", money(order.converted_total, plan.currency), end_section=True)
