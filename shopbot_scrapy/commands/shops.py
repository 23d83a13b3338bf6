"""`shopbot shops`: lists, shows, changes and removes learned shops."""

import shlex
from typing import Annotated, Any

import typer
from rich import box
from rich.table import Table
from rich.text import Text

from shopbot_scrapy.commands import options
from shopbot_scrapy.commands.diagnosis import check, explain
from shopbot_scrapy.commands.terminal import OUTCOME_STYLES, access_arguments, err, learned_shops, out, print_json
from shopbot_scrapy.errors import StorageError, WrongCallError
from shopbot_scrapy.shops.settings import set_shop
from shopbot_scrapy.storage.access import save_access
from shopbot_scrapy.storage.deliveries import Delivery, load_deliveries
from shopbot_scrapy.storage.learned import LearnedShops
from shopbot_scrapy.storage.statistics import ShopStatistics, load_statistics
from shopbot_scrapy.storage.summaries import confidence_word
from shopbot_scrapy.storage.undo import forget_shop, remove_shop, removed_shops, undo
from shopbot_scrapy.text import money, one_line

shops = typer.Typer(help="List, show, check, change and remove learned shops.", epilog="Example: shopbot shops --json")
shops.command(epilog="Example: shopbot shops explain shop.example blue kettle --html page.html")(explain)
shops.command(epilog="Example: shopbot shops check --json")(check)


@shops.callback(invoke_without_command=True)
def _list_by_default(context: typer.Context, as_json: options.Json = False, changes: options.Set = None) -> None:
    if context.invoked_subcommand is None:
        list_shops(as_json, changes)


@shops.command("list", epilog="Example: shopbot shops list --json")
def list_shops(as_json: options.Json = False, changes: options.Set = None) -> None:
    """Every learned shop, and how it has fared."""
    learned = learned_shops(changes)
    statistics = _statistics(learned) if learned.names() else {}
    rows = [_summary(learned, statistics.get(name, ShopStatistics(name))) for name in learned.names()]
    if as_json:
        print_json(rows)
        return
    if not rows:
        err.print(f"No shop has been learned in {learned.folder}. Start with `shopbot learn URL`.")
        return
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    table.add_column("Shop", no_wrap=True)
    for heading in ("Domain", "Asked through", "Reading", "Health"):
        table.add_column(heading, overflow="fold")
    for row in rows:
        if "error" in row:
            table.add_row(one_line(row["shop"]), "", "", "", Text(one_line(row["error"]), "red"))
            continue
        trust = confidence_word(row["confidence"])
        reading = Text(trust, "yellow" if trust == "unsure" else "")
        health = Text(one_line(row["health"]), OUTCOME_STYLES.get(row["last_outcome"] or "skipped", "red"))
        table.add_row(one_line(row["shop"]), one_line(row["domain"]), row["asked_through"], reading, health)
    out.print(table)


@shops.command(epilog="Example: shopbot shops show shop.example")
def show(name: options.ShopName, as_json: options.Json = False, changes: options.Set = None) -> None:
    """How a shop is asked, and where each field of its offers comes from."""
    from shopbot_scrapy.crawling.access import AccessSettings
    from shopbot_scrapy.shops.explanation import explain_shop, how_to_correct

    learned = learned_shops(changes)
    description = learned.load(learned.require(name))
    health = _statistics(learned).get(name, ShopStatistics(name)).health
    facts = {"file": str(learned.path(name)), "health": health, "delivery": _delivery_terms(learned, name)}
    if access := AccessSettings(learned).of(description.home):
        facts["access"] = access.describe()
    facts |= explain_shop(learned, name, description)
    if as_json:
        print_json(facts)
        return
    width = max(map(len, facts))
    for label, fact in facts.items():
        out.print(Text.assemble((one_line(label).ljust(width), "bold"), "  ", one_line(fact)), soft_wrap=True)
    if advice := how_to_correct(name, description):
        out.print(one_line(advice), style="dim", soft_wrap=True)


@shops.command("set", epilog="Example: shopbot shops set shop.example --header 'X-Key: ${TRADE_KEY}'")
def set_(
    name: options.ShopName,
    shipping: Annotated[str | None, typer.Option(metavar="AMOUNT", help="Its charge for one order.")] = None,
    free_from: Annotated[str | None, typer.Option(metavar="AMOUNT", help="Orders of this value ship free.")] = None,
    new_name: Annotated[str | None, typer.Option("--name", metavar="NAME", help="What to call it.")] = None,
    header: options.Header = None,
    cookie: options.Cookie = None,
    user: options.User = None,
    proxy: options.Proxy = None,
    changes: options.Set = None,
) -> None:
    """Set a shop's delivery terms, in its own currency, its name, or its access. `unset` forgets a value."""
    from shopbot_scrapy.crawling.access import AccessSettings

    typed = access_arguments(header, cookie, user, proxy)
    if (shipping, free_from, new_name) == (None, None, None) and not typed:
        raise WrongCallError("give --shipping, --free-from, --name, --header, --cookie, --user or --proxy")
    learned = learned_shops(changes)
    home = learned.load(learned.require(name)).home if typed else ""
    access = AccessSettings(learned).of(home).changed(typed) if typed else None
    old_name, name = name, set_shop(learned, name, name=new_name, shipping=shipping, free_from=free_from)
    if new_name is not None:
        err.print(one_line(f"{old_name} is now named {name}."))
    if (shipping, free_from) != (None, None):
        err.print(f"{one_line(name)}: delivery is {_delivery_terms(learned, name)}.")
    if access is not None:
        save_access(learned.folder, name, home, access)
        err.print(f"{one_line(name)}: access settings: {access.describe()}.")


@shops.command(epilog="Example: shopbot shops remove shop.example")
def remove(
    names: Annotated[list[str], typer.Argument(help="Shops' names, as listed.")],
    for_good: Annotated[bool, typer.Option("--for-good", help="Erase its settings now, with no undo.")] = False,
    changes: options.Set = None,
) -> None:
    """Remove shops. The prices seen there stay in the history."""
    from shopbot_scrapy.shops.dependents import dependents

    learned = learned_shops(changes)
    removed, depending = removed_shops(learned) if for_good else [], dependents(learned)
    for name in [name if name in removed else learned.require(name) for name in dict.fromkeys(names)]:
        if name not in removed:
            remove_shop(learned, name)
        if for_good:
            forget_shop(learned, name)
        way_back = "" if for_good else f" `shopbot shops undo {shlex.quote(name)}` brings it back."
        err.print(one_line(f"Removed {name}.{way_back}"))
        if depending.get(name):
            err.print(one_line(f"These used it: {', '.join(depending[name])}."), style="yellow")


@shops.command("undo", epilog="Example: shopbot shops undo shop.example")
def undo_change(name: options.ShopName, changes: options.Set = None) -> None:
    """Take back a shop's latest correction, relearning or removal."""
    err.print(one_line(f"Took back the {undo(learned_shops(changes), name)} of {name}."))


def _summary(learned: LearnedShops, record: ShopStatistics) -> dict[str, Any]:
    try:
        description = learned.summary(record.shop)
    except StorageError as error:
        return {"shop": record.shop, "error": str(error)}
    return {
        "shop": record.shop,
        "home": description.home,
        "domain": description.domain,
        "asked_through": description.ask.kind,
        "confidence": description.read.confidence if description.read else None,
        "learned_at": description.learned_at,
        "last_outcome": record.last_outcome,
        "health": record.health,
    }


def _delivery_terms(learned: LearnedShops, name: str) -> str:
    try:
        delivery = load_deliveries(learned.folder).get(name, Delivery())
    except StorageError:  # reported with the statistics
        return "unknown"
    charge = "as its pages say" if delivery.shipping is None else f"{money(delivery.shipping, None)} an order"
    return charge if delivery.free_from is None else f"{charge}, and free from {money(delivery.free_from, None)}"


def _statistics(learned: LearnedShops) -> dict[str, ShopStatistics]:
    try:
        return load_statistics(learned.folder)
    except StorageError as error:
        err.print(str(error), style="yellow")
        return {}
