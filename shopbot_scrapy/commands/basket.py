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
from shopbot_scrapy.commands.list_files import read_products, showing_list_progress
from shopbot_scrapy.commands.running import crawler_process, run_spider
from shopbot_scrapy.commands.terminal import out, print_json
from shopbot_scrapy.errors import ShopbotError
from shopbot_scrapy.storage.lists import SavedList
from shopbot_scrapy.text import counted, money, one_line

if TYPE_CHECKING:
    from shopbot_scrapy.lists.basket import Basket, Order
    from shopbot_scrapy.spiders.basket import BasketSpider


def basket(
    file: Annotated[Path, typer.Argument(help="A product on each line, as in `2 x kettle`; or a spreadsheet.")],
    max_shops: Annotated[int | None, typer.Option(metavar="N", help="Order from no more shops than this.")] = None,
    time_limit: Annotated[float | None, typer.Option(metavar="SECONDS", help="For planning; 30 by default.")] = None,
    column: options.Column = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    shops: options.Shops = None,
    currency: options.Currency = None,
    domain: options.Domain = None,
    as_json: options.Json = False,
    record: options.Record = None,
    replay: options.Replay = None,
    changes: options.Set = None,
    verbose: options.Verbose = False,
) -> None:
    """Say what to buy where, for the lowest total with delivery."""
    limits = {"max_shops": max_shops, "time_limit": time_limit, "shops": shops, "currency": currency, "domain": domain}
    listed = SavedList(read_products(file, "quantity", column, sheet, encoding), given(limits))
    process = crawler_process(changes, verbose, record, replay)
    with showing_list_progress() as listeners:
        done = cast("BasketSpider", run_spider(process, "basket", listed.arguments, listeners))
    if done.result is None:
        raise ShopbotError("stopped before there was a plan; the same call carries on")
    (print_json if as_json else print_basket)(done.result)
    raise typer.Exit(done.exit_status)


def print_basket(plan: "Basket") -> None:
    if plan.orders:
        table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
        table.add_column("Shop", overflow="fold")
        table.add_column("Buy", overflow="fold")
        table.add_column("Cost", justify="right", no_wrap=True)
        for order in plan.orders:
            _add_order(table, order)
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


def _add_order(table: Table, order: "Order") -> None:
    for place, line in enumerate(order.items):
        url = one_line(line.offer.url or "")
        title = Text(f"{line.quantity} × {one_line(line.offer.title)}", Style(link=url or None))
        table.add_row(
            "" if place else one_line(order.shop), title + Text(f"\n{url}", "dim"), money(line.cost, order.currency)
        )
    terms = f"Delivery, free from {money(order.free_from, order.currency)}" if order.free_from else "Delivery"
    table.add_row("", terms, "unknown" if order.shipping is None else money(order.shipping, order.currency))
    table.add_section()
