"""`shopbot shop`."""

from typing import TYPE_CHECKING, Annotated, cast

import typer
from rich.console import RenderableType

from shopbot_scrapy.arguments import given, named_values
from shopbot_scrapy.commands import options
from shopbot_scrapy.commands.running import crawler_process, run_spider
from shopbot_scrapy.commands.specs import print_side_by_side
from shopbot_scrapy.commands.terminal import err, out, print_json, showing_progress
from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.text import one_line

if TYPE_CHECKING:
    from shopbot_scrapy.spiders.shop import ShopSpider

_PREVIEW_ROWS = 5


def shop(
    words: Annotated[list[str] | None, typer.Argument(metavar="QUERY", help="Words, or a product's address.")] = None,
    domain: options.Domain = None,
    attribute: Annotated[
        list[str] | None,
        typer.Option("--attribute", "-a", metavar="NAME=VALUE", help="An attribute of the domain, such as artist."),
    ] = None,
    match: Annotated[str | None, typer.Option(help="`near` also shows near offers beside the exact ones.")] = None,
    show_all: Annotated[bool, typer.Option("--all", help="Also show what was set aside, and why.")] = False,
    sort: Annotated[str | None, typer.Option(help="`unit` orders by the price per kg, l, m or item.")] = None,
    currency: Annotated[str | None, typer.Option(help="Compare in this currency, such as EUR.")] = None,
    min_price: Annotated[str | None, typer.Option(metavar="AMOUNT")] = None,
    max_price: Annotated[str | None, typer.Option(metavar="AMOUNT")] = None,
    in_stock: Annotated[bool, typer.Option("--in-stock", help="Leave out what is sold out.")] = False,
    condition: Annotated[str | None, typer.Option(help="new, used or refurbished.")] = None,
    profile: Annotated[str | None, typer.Option(help="A few sentences to rank job postings against.")] = None,
    min_salary: Annotated[str | None, typer.Option(metavar="AMOUNT/PERIOD", help="Such as 50000/year.")] = None,
    max_age: Annotated[int | None, typer.Option(metavar="DAYS", help="Leave out older job postings.")] = None,
    shops: Annotated[str | None, typer.Option(metavar="A,B", help="Ask only these, or `all`.")] = None,
    pages: Annotated[int | None, typer.Option(help="Result pages to read at each shop.")] = None,
    check: Annotated[int | None, typer.Option(metavar="N", help="Confirm N rows on their pages; 3 by default.")] = None,
    deadline: Annotated[float | None, typer.Option(metavar="SECONDS", help="Show what has come by then.")] = None,
    rows: Annotated[int, typer.Option(min=1, help="Rows of the table.")] = 20,
    side_by_side: Annotated[
        int, typer.Option("--side-by-side", min=0, max=8, metavar="N", help="Also compare the first N products' specs.")
    ] = 0,
    nodes: options.Node = None,
    as_json: options.Json = False,
    record: options.Record = None,
    replay: options.Replay = None,
    changes: options.Set = None,
    verbose: options.Verbose = False,
) -> None:
    """Ask all learned shops at once, and list their offers cheapest first. Ctrl-C keeps what has arrived."""
    from shopbot_scrapy.commands.offer_table import offer_table, print_offers
    from shopbot_scrapy.search.checking import best_of_each_product
    from shopbot_scrapy.search.side_by_side import SideBySide

    def first_rows(spider: "ShopSpider") -> RenderableType:
        return offer_table(spider.answer.offers[: max(spider.inquiry.checks, _PREVIEW_ROWS)], spider.inquiry.criteria)

    if not (words or attribute or profile):
        raise WrongCallError("the query is empty: say what to look for, as in `shopbot shop blue kettle`")
    arguments = {
        "q": " ".join(words or ()),
        "domain": domain,
        "match": "all" if show_all else match,
        "sort": sort,
        "currency": currency,
        "min_price": min_price,
        "max_price": max_price,
        "in_stock": in_stock,
        "condition": condition,
        "profile": profile,
        "shops": shops,
        "pages": pages,
        "check": check,
        "side_by_side": side_by_side or None,
        "min_salary": min_salary,
        "max_age": max_age,
        "deadline": deadline,
        "nodes": "\n".join(nodes) if nodes else None,
    }
    process, spider = crawler_process(changes, verbose, record, replay), "shop_on_nodes" if nodes else "shop"
    with showing_progress(preview=first_rows) as listeners:
        done = cast("ShopSpider", run_spider(process, spider, given(arguments) | named_values(attribute), listeners))
    if as_json:
        print_json(done.answer.offers)
        if done.answer.reading:
            err.print(one_line(done.answer.reading))
    elif done.succeeded:
        print_offers(done.answer, rows)
        if firsts := best_of_each_product(done.answer.offers)[:side_by_side]:
            print_side_by_side(SideBySide.of(firsts))
    if saving := done.answer.saving:
        (err if as_json else out).print(one_line(saving.remark), style="bold", soft_wrap=True)
    raise typer.Exit(done.exit_status)
