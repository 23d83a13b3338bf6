"""`shopbot specs`."""

from typing import TYPE_CHECKING, Annotated, cast

import typer
from rich import box
from rich.style import Style
from rich.table import Table
from rich.text import Text

from shopbot_scrapy.commands import options
from shopbot_scrapy.commands.running import crawler_process, run_spider
from shopbot_scrapy.commands.terminal import out, print_json, showing_progress
from shopbot_scrapy.text import money, one_line, stars

if TYPE_CHECKING:
    from shopbot_scrapy.search.side_by_side import SideBySide
    from shopbot_scrapy.spiders.specs import SpecsSpider


def specs(
    urls: Annotated[list[str], typer.Argument(metavar="URL...", help="Products' pages, at any shops.")],
    as_json: options.Json = False,
    changes: options.Set = None,
    verbose: options.Verbose = False,
) -> None:
    """Set products' specifications side by side, with the differences marked."""
    process = crawler_process(changes, verbose)
    with showing_progress() as listeners:
        done = cast("SpecsSpider", run_spider(process, "specs", {"urls": " ".join(urls)}, listeners))
    if as_json:
        print_json(done.result)
    elif done.succeeded:
        print_side_by_side(done.result)
    raise typer.Exit(done.exit_status)


def print_side_by_side(compared: "SideBySide") -> None:
    table, offers = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False), compared.offers
    table.add_column(overflow="fold")
    for offer in offers:
        table.add_column(Text(one_line(offer.full_title), Style(link=one_line(offer.url or ""))), overflow="fold")
    sold_out = [", sold out" * (one.availability == "out_of_stock") for one in offers]
    prices = (
        f"{money(one.price, one.currency)} at {one.shop}{remark}" for one, remark in zip(offers, sold_out, strict=True)
    )
    table.add_row("  Offer", *map(one_line, prices))
    if any(offer.rating for offer in offers):
        table.add_row("  Rating", *(stars(offer.rating, offer.reviews) or "?" for offer in offers))
    for row in compared.rows:
        cells = (f"{'≠' if row.differs else ' '} {row.name}", *(value or "?" for value in row.values))
        table.add_row(*map(Text, cells), style="bold" if row.differs else None)
    out.print(table)
