"""`shopbot rates`."""

from typing import Annotated

import typer

from shopbot_scrapy.commands import options
from shopbot_scrapy.commands.terminal import learned_shops, out, print_json
from shopbot_scrapy.storage.rates import load_rates, own_currency, refresh_rates, set_own


def rates(
    refresh: Annotated[bool, typer.Option("--refresh", help="Download today's table first.")] = False,
    currency: Annotated[
        str | None, typer.Option(metavar="CODE", help="Always compare in this one; or `unset`.")
    ] = None,
    rate: Annotated[list[str] | None, typer.Option(metavar="USD/AED=3.6725", help="A rate of your own.")] = None,
    forget: Annotated[list[str] | None, typer.Option(metavar="CODE", help="Drop your rates for it.")] = None,
    as_json: options.Json = False,
    changes: options.Set = None,
) -> None:
    """Show the exchange rates in use, or set your currency and rates of your own."""
    folder = learned_shops(changes).folder
    if currency is not None or rate or forget:
        set_own(folder, currency, rate or (), forget or ())
    current = (refresh_rates if refresh else load_rates)(folder)
    if as_json:
        table = current.table
        print_json(
            {"date": table.date, "per_euro": table.per_euro, "own": current.own, "currency": own_currency(folder)}
        )
        return
    out.print(f"The European Central Bank's rates of {current.date}.")
    if current.own:
        out.print(f"Your own rates: {', '.join(map(str, current.own))}.")
    if own := own_currency(folder):
        out.print(
            f"Your currency is {own}." + ("" if current.has_rate(own) else " It has no rate; give one with --rate.")
        )
