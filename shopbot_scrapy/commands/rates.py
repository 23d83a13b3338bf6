"""`shopbot rates`."""

from typing import Annotated

import typer

from shopbot_scrapy.commands.terminal import SetOption, learned_shops, out
from shopbot_scrapy.storage.rates import load_rates, refresh_rates


def rates(
    refresh: Annotated[bool, typer.Option("--refresh", help="Download today's table first.")] = False,
    changes: SetOption = None,
) -> None:
    """Show the date of the exchange rates in use."""
    current = (refresh_rates if refresh else load_rates)(learned_shops(changes).folder)
    out.print(f"The European Central Bank's rates of {current.date}.")
