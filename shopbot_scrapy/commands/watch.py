"""`shopbot watch`: saved searches and product pages that notify."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import msgspec
import typer

from shopbot_scrapy.arguments import given, named_values
from shopbot_scrapy.commands import options
from shopbot_scrapy.commands.running import crawler_process, run_to_end
from shopbot_scrapy.commands.terminal import err, learned_shops, out, print_json
from shopbot_scrapy.errors import ShopbotError, WrongCallError
from shopbot_scrapy.storage.outbox import Alert, load_alerts, mark_read
from shopbot_scrapy.storage.watch_records import DEFAULT_MINUTES
from shopbot_scrapy.storage.watches import Watch, change_watch, load_watch, load_watches, remove_watch
from shopbot_scrapy.text import counted, one_line
from shopbot_scrapy.watching import wording

if TYPE_CHECKING:
    from scrapy.crawler import AsyncCrawlerProcess

    from shopbot_scrapy.watching.watcher import Watcher

watch = typer.Typer(
    help="Watch a search or a product page, and be told when to buy.",
    epilog="Example: shopbot watch add kettle --drop 10",
    no_args_is_help=True,
)

Number = Annotated[int, typer.Argument(help="The watch's, as listed.")]
Below = Annotated[str | None, typer.Option(metavar="AMOUNT", help="A total below this.")]
Currency = Annotated[str | None, typer.Option(help="Of --below, such as EUR. By default, the page's or your own.")]
Drop = Annotated[str | None, typer.Option(metavar="PERCENT", help="From the highest price seen.")]
Rise = Annotated[str | None, typer.Option(metavar="PERCENT", help="From the lowest price seen.")]
BackInStock = Annotated[bool, typer.Option("--back-in-stock", help="After being sold out.")]
New = Annotated[bool, typer.Option("--new", help="A result that was not there before.")]
Attributes = Annotated[
    list[str] | None, typer.Option("--attribute", "-a", metavar="NAME=VALUE", help="Of the search, such as shops=NAME.")
]
_ONE_RULE = "give one of --below, --drop, --rise, --back-in-stock and --new"


@watch.command(epilog="Example: shopbot watch add https://shop.example/kettle --drop 10 --notify ntfy://my-topic")
def add(
    words: Annotated[list[str], typer.Argument(metavar="QUERY|URL", help="What to look for, or a product's page.")],
    notify: Annotated[
        str, typer.Option(envvar="SHOPBOT_NOTIFY", metavar="URL", help="An Apprise address to send alerts to.")
    ] = "",
    below: Below = None,
    currency: Currency = None,
    drop: Drop = None,
    rise: Rise = None,
    back_in_stock: BackInStock = False,
    new: New = False,
    every: Annotated[int, typer.Option(metavar="MINUTES", help="Between checks.")] = DEFAULT_MINUTES,
    domain: options.Domain = None,
    attribute: Attributes = None,
    changes: options.Set = None,
) -> None:
    """Watch a search or one product page, with one rule."""
    rule = _rule(below, currency, drop, rise, back_in_stock, new)
    if "kind" not in rule:
        raise WrongCallError(_ONE_RULE)
    search = given({"q": " ".join(words), "domain": domain}) | named_values(attribute)
    number, twin = _watcher(changes).add(search, rule, every, notify)
    if twin:
        err.print(f"{wording.about_twin(twin).capitalize()}.")
        return
    err.print(f"Added watch {number}. `shopbot serve` checks it on schedule, and so does `shopbot watch run` in cron.")
    if not notify.strip():
        err.print(f"It has no --notify address, so its alerts show on the page and in `shopbot watch show {number}`.")


@watch.command("list", epilog="Example: shopbot watch list --json")
def list_watches(as_json: options.Json = False, changes: options.Set = None) -> None:
    """Every watch, with its best price and its next check."""
    watches = load_watches(learned_shops(changes).folder)
    if as_json:
        print_json(watches)
        return
    if not watches:
        err.print("Nothing is watched. Start with `shopbot watch add`.")
    for each in watches:
        _print_watch(each)


@watch.command(epilog="Example: shopbot watch show 1")
def show(number: Number, as_json: options.Json = False, changes: options.Set = None) -> None:
    """One watch, and every alert that it has raised."""
    folder = learned_shops(changes).folder
    shown, alerts = load_watch(folder, number), load_alerts(folder, number)
    if as_json:
        print_json(msgspec.to_builtins(shown) | {"alerts": alerts})
        return
    _print_watch(shown)
    if not alerts:
        out.print("No alert yet.")
    _print_alerts(alerts)
    mark_read(folder, alerts)


@watch.command(epilog="Example: shopbot watch edit 1 --below 25 --currency EUR --every 60")
def edit(
    number: Number,
    query: Annotated[str | None, typer.Option(metavar="QUERY|URL", help="What to look for instead.")] = None,
    notify: Annotated[str | None, typer.Option(metavar="URL", help="Another Apprise address, or '' for none.")] = None,
    below: Below = None,
    currency: Currency = None,
    drop: Drop = None,
    rise: Rise = None,
    back_in_stock: BackInStock = False,
    new: New = False,
    every: Annotated[int | None, typer.Option(metavar="MINUTES", help="Between checks.")] = None,
    domain: options.Domain = None,
    attribute: Attributes = None,
    changes: options.Set = None,
) -> None:
    """Change a watch. What is not named stays as it is."""
    rule = _rule(below, currency, drop, rise, back_in_stock, new)
    search = given({"q": query, "domain": domain}) | named_values(attribute)
    if not (rule or search) and notify is None and every is None:
        raise WrongCallError("name what to change, such as --drop 15 or --every 60")
    _watcher(changes).change(number, search, rule, every, notify)
    _print_watch(load_watch(learned_shops(changes).folder, number))


@watch.command(epilog="Example: shopbot watch pause 1")
def pause(number: Number, changes: options.Set = None) -> None:
    """Stop checking a watch, and keep all that it knows."""
    _set_paused(learned_shops(changes).folder, number, True)
    err.print(f"Paused watch {number}.")


@watch.command(epilog="Example: shopbot watch resume 1")
def resume(number: Number, changes: options.Set = None) -> None:
    """Check a paused watch again."""
    _set_paused(learned_shops(changes).folder, number, False)
    err.print(f"Resumed watch {number}.")


@watch.command(epilog="Example: shopbot watch test 1")
def test(number: Number, changes: options.Set = None) -> None:
    """Send a test message to a watch's address."""
    _watcher(changes).send_test(number)
    err.print("The test message was sent.")


@watch.command(epilog="Example: shopbot watch remove 1")
def remove(number: Number, changes: options.Set = None) -> None:
    """Stop watching, and forget the watch's alerts."""
    remove_watch(learned_shops(changes).folder, number)
    err.print(f"Removed watch {number}.")


@watch.command(epilog="Example, as a line of a crontab: */15 * * * * shopbot watch run --quiet")
def run(
    early: Annotated[bool, typer.Option("--all", help="Also those that are not due.")] = False,
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Print only new alerts, and errors.")] = False,
    changes: options.Set = None,
) -> None:
    """Check the watches that are due, and send their alerts."""
    folder, process = learned_shops(changes).folder, crawler_process(changes, verbose=False)
    latest = max((alert.id for alert in load_alerts(folder)), default=0)
    failures = run_to_end(process, _watcher(changes, process).check(early))
    if not quiet:
        list_watches(changes=changes)
    _print_alerts(load_alerts(folder, after=latest))
    if failures:
        raise ShopbotError(f"{counted(failures, 'alert')} could not be sent; a later run tries again")


def _rule(
    below: str | None, currency: str | None, drop: str | None, rise: str | None, back_in_stock: bool, new: bool
) -> dict[str, str]:
    """The parts of a rule that were given."""
    amounts = given({"below": below, "drop": drop, "rise": rise})
    kinds = [*amounts, *given({"back_in_stock": back_in_stock, "new": new})]
    if len(kinds) > 1:
        raise WrongCallError(_ONE_RULE)
    return given({"kind": next(iter(kinds), None), "amount": next(iter(amounts.values()), None), "currency": currency})


def _print_watch(shown: Watch) -> None:
    service = f", by {shown.service}" if shown.service else ""
    unsent = f"; {counted(shown.unsent, 'alert')} not sent yet" if shown.unsent else ""
    words = f"{shown.plan.words} ({filters})" if (filters := wording.filters(shown)) else shown.plan.words
    lines = [f"{shown.id}  {words}: {shown.plan.rule}{service} ({wording.last_check(shown)}){unsent}"]
    if best := shown.best:
        offer = ", ".join(filter(None, [wording.best_price(best), f"{best.title} at {best.shop}"]))
        lines.append(f"   {wording.best_label(shown)}: {offer}")
    if shown.checked_at or shown.paused:
        lines.append(f"   {wording.next_check(shown)}")
    for line in lines:
        out.print(one_line(line), soft_wrap=True)


def _print_alerts(alerts: list[Alert]) -> None:
    for alert in alerts:
        heading, *lines = alert.body.split("\n")
        when = f" on {wording.moment(alert.raised_at)}" if alert.raised_at else ""
        out.print(one_line(f"Alert{when}: {heading}"), style="bold", soft_wrap=True)
        for line in lines:
            out.print(f"   {one_line(line)}", soft_wrap=True)


def _set_paused(folder: Path, number: int, paused: bool) -> None:
    change_watch(folder, number, load_watch(folder, number).plan, None, paused)


def _watcher(changes: list[str] | None, process: "AsyncCrawlerProcess | None" = None) -> "Watcher":
    from shopbot_scrapy.watching.watcher import Watcher

    return Watcher(process or crawler_process(changes, verbose=False), learned_shops(changes).folder)
