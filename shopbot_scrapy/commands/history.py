"""`shopbot history`."""

from collections import Counter
from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer
from rich.text import Text

from shopbot_scrapy.commands import options
from shopbot_scrapy.commands.terminal import err, learned_shops, out, print_json
from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.lists.files.spreadsheets import csv_of, xlsx_of
from shopbot_scrapy.storage.files import write_output
from shopbot_scrapy.storage.past_prices import PastPrice, past_prices
from shopbot_scrapy.text import counted, money, one_line


def history(
    words: Annotated[list[str] | None, typer.Argument(metavar="[QUERY]", help="Title words, or an address.")] = None,
    shop: Annotated[str | None, typer.Option(metavar="NAME", help="Only this shop's.")] = None,
    days: Annotated[int | None, typer.Option(min=1, max=100_000, metavar="N", help="Only the last N days.")] = None,
    output: options.Output = None,
    as_json: options.Json = False,
    changes: options.Set = None,
) -> None:
    """Show or export the prices that searches, watches and comparisons have seen."""
    prices = past_prices(learned_shops(changes).folder, " ".join(words or ()), shop, days)
    if output:
        _export(prices, output)
    if as_json:
        print_json(prices)
    elif not prices:
        err.print("No such price has been seen.")
    elif not output:
        _print_changes(prices)


def _export(prices: list[PastPrice], output: Path) -> None:
    if not (write := {".csv": csv_of, ".xlsx": xlsx_of}.get(output.suffix.lower())):
        raise WrongCallError("the output's name must end in .csv or .xlsx")
    header = ("Seen at (UTC)", "Shop", "Title", "Price", "Currency", "Address", "Listing", "Sold out")
    rows = [
        (f"{p.seen_at:%Y-%m-%d %H:%M:%S}", p.shop, p.title, p.price, p.currency, p.url, p.listing, "yes" * p.sold_out)
        for p in prices
    ]
    write_output(output, write([header, *rows]))
    err.print(one_line(f"Wrote {counted(len(prices), 'price')} to {output}."))


def _print_changes(prices: list[PastPrice]) -> None:
    """A line for each stretch at one price. A day on which it changed is given with the time."""
    for _, [first, *later] in groupby(prices, key=lambda price: price.listing):
        out.print(Text.assemble((one_line(first.title or "(title unknown)"), "bold"), f" at {one_line(first.shop)}"))
        sightings = Counter(price.seen_at.astimezone().date() for price in (first, *later))
        terms = groupby([first, *later], key=lambda price: (money(price.price, price.currency), price.sold_out))
        for (amount, sold_out), stretch in terms:
            times = [price.seen_at.astimezone() for price in stretch]
            ends = (
                f"{at:%Y-%m-%d %H:%M}" if sightings[at.date()] > 1 else f"{at:%Y-%m-%d}" for at in (times[0], times[-1])
            )
            out.print(f"  {' to '.join(dict.fromkeys(ends)):<24}  {amount:>14}{'  sold out' * sold_out}")
