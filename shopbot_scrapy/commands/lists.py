"""`shopbot lists` and `shopbot matches`: saved price lists, and a person's word on what matches."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from shopbot_scrapy.commands import options
from shopbot_scrapy.commands.compare import print_changes, print_price_list
from shopbot_scrapy.commands.list_files import check_output
from shopbot_scrapy.commands.running import crawler_process, run_to_end
from shopbot_scrapy.commands.terminal import err, learned_shops, out, print_json
from shopbot_scrapy.lists.files.inputs import content_of
from shopbot_scrapy.storage.files import write_output
from shopbot_scrapy.storage.lists import load_decisions, load_lists
from shopbot_scrapy.storage.watch_records import DEFAULT_MINUTES
from shopbot_scrapy.text import counted, one_line
from shopbot_scrapy.watching.wording import moment

if TYPE_CHECKING:
    from shopbot_scrapy.lists.deciding import Verdict

lists = typer.Typer(help="Show, schedule and remove saved price lists.", epilog="Example: shopbot lists --json")
matches = typer.Typer(help="Confirm or reject what `compare` has matched.", epilog="Example: shopbot matches --json")

NameArgument = Annotated[str, typer.Argument(help="As given to `compare --save`.")]
ProductArgument = Annotated[str, typer.Argument(help="Its SKU, GTIN, part number or name, as your list has it.")]
UrlArgument = Annotated[str, typer.Argument(help="The offer's page.")]
ShopOption = Annotated[str | None, typer.Option(metavar="NAME", help="If the address does not show the shop.")]


@lists.callback(invoke_without_command=True)
def _show_lists(context: typer.Context, as_json: options.Json = False, changes: options.Set = None) -> None:
    if context.invoked_subcommand is None:
        saved = load_lists(learned_shops(changes).folder)
        if as_json:
            print_json(saved)
            return
        for name, each in saved.items():
            out.print(one_line(f"{name}: {counted(len(each.products), 'product')}"))
        if not saved:
            err.print("No list is saved. Start with `shopbot compare FILE --save NAME`.")


@lists.command(epilog="Example: shopbot lists show kitchen --undercut -o morning.xlsx")
def show(
    name: NameArgument,
    undercut: Annotated[bool, typer.Option("--undercut", help="Only where a shop is cheaper, by gap.")] = False,
    output: options.Output = None,
    as_json: options.Json = False,
    changes: options.Set = None,
) -> None:
    """A saved list's latest table, and what changed since the run before. No shop is asked."""
    from shopbot_scrapy.lists.price_list import arranged
    from shopbot_scrapy.lists.price_sheet import WRITERS
    from shopbot_scrapy.lists.runs import require_table

    check_output(output, None)
    table = require_table(learned_shops(changes).folder, name)
    prices = arranged(table.prices, "gap", only_undercut=True) if undercut else table.prices
    err.print(f"The run of {moment(table.ran_at)}.")
    if as_json:
        print_json(prices.rows)
    elif not output:
        print_price_list(prices)
        print_changes(table.changes)
    for caveat in prices.caveats:
        err.print(one_line(caveat), style="yellow")
    if output:
        write_output(output, WRITERS[output.suffix.lower()[1:]](prices))


@lists.command(epilog="Example: shopbot lists schedule kitchen --at 07:00 --notify ntfy://my-topic")
def schedule(
    name: NameArgument,
    notify: Annotated[str, typer.Option(envvar="SHOPBOT_NOTIFY", metavar="URL", help="An Apprise address.")] = "",
    every: Annotated[
        int | None, typer.Option(metavar="MINUTES", help=f"Between runs; {DEFAULT_MINUTES} at first.")
    ] = None,
    at: Annotated[str | None, typer.Option(metavar="HH:MM", help="Each day at this time instead.")] = None,
    changes: options.Set = None,
) -> None:
    """Run a saved list as a watch, which sends one digest of what has changed; or change its schedule."""
    from shopbot_scrapy.watching.digests import schedule_list

    number, old = schedule_list(learned_shops(changes).folder, name, every, notify, at)
    done = "Changed" if old else "Added"
    err.print(f"{done} watch {number}. `shopbot serve` runs it on schedule, and so does `shopbot watch run` in cron.")


@lists.command(epilog="Example: shopbot lists remove kitchen")
def remove(name: NameArgument, changes: options.Set = None) -> None:
    """Forget a saved list with its runs and its schedule."""
    from shopbot_scrapy.watching.digests import remove_list

    remove_list(learned_shops(changes).folder, name)
    err.print(f"Removed {one_line(name)}.")


@matches.callback(invoke_without_command=True)
def _show_matches(context: typer.Context, as_json: options.Json = False, changes: options.Set = None) -> None:
    if context.invoked_subcommand is None:
        decisions = load_decisions(learned_shops(changes).folder)
        if as_json:
            print_json(decisions)
            return
        for one in decisions:
            line = f"{one.product} at {one.shop} {'is' if one.is_confirmed else 'is not'} {one.url}"
            out.print(one_line(line), soft_wrap=True)
        if not decisions:
            err.print("No match has been confirmed or rejected.")


@matches.command(epilog="Example: shopbot matches confirm 'Alder kettle' https://shop.example/item/7")
def confirm(product: ProductArgument, url: UrlArgument, shop: ShopOption = None, changes: options.Set = None) -> None:
    """This page is the product. Later runs read it there, with no search."""
    _decide("confirm", product, url, shop, changes)


@matches.command(epilog="Example: shopbot matches reject 'Alder kettle' https://shop.example/item/7")
def reject(product: ProductArgument, url: UrlArgument, shop: ShopOption = None, changes: options.Set = None) -> None:
    """This page is not the product. Later runs pass it over."""
    _decide("reject", product, url, shop, changes)


@matches.command(epilog="Example: shopbot matches forget 'Alder kettle' https://shop.example/item/7")
def forget(product: ProductArgument, url: UrlArgument, shop: ShopOption = None, changes: options.Set = None) -> None:
    """Take back a confirmation or a rejection."""
    _decide("forget", product, url, shop, changes)


@matches.command(epilog="Example: shopbot matches load prices.xlsx")
def load(file: Annotated[Path, typer.Argument(help="A table from `compare -o`.")], changes: options.Set = None) -> None:
    """Take the yes and no that you have written on the table's Details sheet."""
    from shopbot_scrapy.lists.deciding import load_marks
    from shopbot_scrapy.lists.files.product_list import MAX_MEGABYTES

    with content_of(file, MAX_MEGABYTES) as content:
        err.print(f"Noted {counted(load_marks(learned_shops(changes), content), 'new decision')}.")


@matches.command(epilog="Example: shopbot matches pick milk https://shop.example/item/7")
def pick(
    line: Annotated[str, typer.Argument(help="A line of a shopping list.")],
    url: Annotated[str | None, typer.Argument(help="The product's page. Without it, ShopBot chooses again.")] = None,
    shop: ShopOption = None,
    changes: options.Set = None,
) -> None:
    """Buy this product for that line, in every basket."""
    from shopbot_scrapy.lists.deciding import choose

    thing = choose(learned_shops(changes), line, url, shop)
    err.print(one_line(f"Baskets now buy {url or 'the cheapest offer'} for {thing!r}."))


def _decide(verdict: "Verdict", product: str, url: str, shop: str | None, changes: list[str] | None) -> None:
    from shopbot_scrapy.lists.deciding import Decider

    decider = Decider(learned_shops(changes))
    decision = decider.decide(verdict, product, url, shop)
    if decision.is_confirmed:
        from shopbot_scrapy.lists.page_check import check_page

        process = crawler_process(changes, verbose=False)
        if failure := run_to_end(process, check_page(process, decision)):
            err.print(one_line(f"The page could not be checked: {failure}."), style="yellow")
    decider.save()
    err.print(one_line(f"Noted for {decision.product!r} at {decision.shop}."))
