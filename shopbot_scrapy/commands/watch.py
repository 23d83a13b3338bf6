"""`shopbot watch`: saved searches that notify."""

from typing import TYPE_CHECKING, Annotated

import typer
from scrapy.crawler import AsyncCrawlerProcess

from shopbot_scrapy.commands.running import run_to_end
from shopbot_scrapy.commands.terminal import (
    DomainOption,
    SetOption,
    crawler_process,
    err,
    given,
    learned_shops,
    named_values,
    out,
)
from shopbot_scrapy.errors import ShopbotError, WrongCallError
from shopbot_scrapy.text import counted, one_line
from shopbot_scrapy.watching.store import DEFAULT_MINUTES, load_watches, remove_watch

if TYPE_CHECKING:
    from shopbot_scrapy.watching.watcher import Watcher

watch = typer.Typer(help="Save searches, and be told when to buy.", no_args_is_help=True)


@watch.command()
def add(
    words: Annotated[list[str], typer.Argument(metavar="QUERY", help="What to look for.")],
    notify: Annotated[str, typer.Option(envvar="SHOPBOT_NOTIFY", metavar="URL", help="An Apprise address.")],
    below: Annotated[str | None, typer.Option(metavar="AMOUNT", help="With --currency.")] = None,
    currency: Annotated[str, typer.Option(help="Of --below, such as EUR.")] = "",
    drop: Annotated[str | None, typer.Option(metavar="PERCENT", help="From the highest price seen.")] = None,
    rise: Annotated[str | None, typer.Option(metavar="PERCENT", help="From the lowest price seen.")] = None,
    back_in_stock: Annotated[bool, typer.Option("--back-in-stock", help="After being sold out.")] = False,
    new: Annotated[bool, typer.Option("--new", help="A result that was not there before.")] = False,
    every: Annotated[int, typer.Option(metavar="MINUTES", help="Between checks.")] = DEFAULT_MINUTES,
    domain: DomainOption = None,
    attribute: Annotated[list[str] | None, typer.Option("--attribute", "-a", metavar="NAME=VALUE")] = None,
    changes: SetOption = None,
) -> None:
    """Watch a search, with one rule."""
    amounts = given({"below": below, "drop": drop, "rise": rise})
    kinds = [*amounts, *given({"back_in_stock": back_in_stock, "new": new})]
    if len(kinds) != 1:
        raise WrongCallError("give one of --below, --drop, --rise, --back-in-stock and --new")
    rule = {"kind": kinds[0], "amount": amounts.get(kinds[0], ""), "currency": currency}
    search = given({"q": " ".join(words), "domain": domain}) | named_values(attribute)
    number = _watcher(crawler_process(changes, verbose=False), changes).add(search, rule, every, notify)
    err.print(f"Added watch {number}. `shopbot serve` checks it on schedule, and so does `shopbot watch run` in cron.")


@watch.command("list")
def list_watches(changes: SetOption = None) -> None:
    """Every watch, and how its last check went."""
    watches = load_watches(learned_shops(changes).folder)
    if not watches:
        err.print("Nothing is watched. Start with `shopbot watch add`.")
    for each in watches:
        line = f"{each.id}  {each.plan.words}: {each.plan.rule}, by {each.service} ({each.status})"
        unsent = f"; {counted(each.unsent, 'alert')} not sent yet" if each.unsent else ""
        out.print(one_line(line + unsent), soft_wrap=True)


@watch.command()
def remove(number: Annotated[int, typer.Argument(help="As listed.")], changes: SetOption = None) -> None:
    """Stop watching."""
    remove_watch(learned_shops(changes).folder, number)
    err.print(f"Removed watch {number}.")


@watch.command()
def run(
    early: Annotated[bool, typer.Option("--all", help="Also those that are not due.")] = False,
    changes: SetOption = None,
) -> None:
    """Check the watches that are due, and send their alerts."""
    process = crawler_process(changes, verbose=False)
    failures = run_to_end(process, _watcher(process, changes).check(early))
    list_watches(changes)
    if failures:
        raise ShopbotError(f"{counted(failures, 'alert')} could not be sent; a later run tries again")


def _watcher(process: AsyncCrawlerProcess, changes: list[str] | None) -> "Watcher":
    # Imported late: no other command needs Apprise.
    from shopbot_scrapy.watching.watcher import Watcher

    return Watcher(process, learned_shops(changes).folder)
