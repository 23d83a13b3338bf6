"""`shopbot learn` and `shopbot teach`."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast
from urllib.parse import urljoin

import typer

from shopbot_scrapy.arguments import given
from shopbot_scrapy.commands import options
from shopbot_scrapy.commands.running import crawler_process, run_spider
from shopbot_scrapy.commands.terminal import access_arguments, print_json, showing_progress
from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.ways.site import web_address

if TYPE_CHECKING:
    from scrapy.crawler import AsyncCrawlerProcess

    from shopbot_scrapy.spiders.learn import LearnSpider


def learn(
    homes: Annotated[list[str] | None, typer.Argument(metavar="URL...", help="Home pages, or products' pages.")] = None,
    file: Annotated[
        Path | None, typer.Option("--file", "-f", help="Addresses: one a line, or a spreadsheet's column.")
    ] = None,
    domain: options.Domain = None,
    probe: Annotated[list[str] | None, typer.Option(help="A query that should find something.")] = None,
    ignore_robots: options.Robots = None,
    header: options.Header = None,
    cookie: options.Cookie = None,
    user: options.User = None,
    proxy: options.Proxy = None,
    nodes: options.Node = None,
    record: options.Record = None,
    replay: options.Replay = None,
    as_json: options.Json = False,
    changes: options.Set = None,
    verbose: options.Verbose = False,
) -> None:
    """Learn to search a shop, from nothing but its home page."""
    if bool(homes) == bool(file):
        raise WrongCallError("name a shop, as in `shopbot learn shop.example`, or a file of shops with --file")
    arguments = {
        "home": " ".join(map(web_address, homes or ())),
        "homes": file,
        "domain": domain,
        "probes": ";".join(probe or ()),
        "robots": _robots(ignore_robots),
        "nodes": "\n".join(nodes) if nodes else None,
        **access_arguments(header, cookie, user, proxy),
    }
    process = crawler_process(changes, verbose, record, replay)
    _run("learn_on_nodes" if nodes else "learn", given(arguments), process, as_json)


def teach(
    shop: Annotated[str, typer.Argument(metavar="URL", help="The shop's home page, or a learned shop's name.")],
    example: Annotated[str | None, typer.Option(help="The address of a result page, instead of a browser.")] = None,
    words: Annotated[str | None, typer.Option(help="The words that were searched for.")] = None,
    field: Annotated[str | None, typer.Option(help="A field that is read wrongly, such as price or title.")] = None,
    value: Annotated[str | None, typer.Option(help="Its right value, for one offer that --words finds.")] = None,
    domain: options.Domain = None,
    ignore_robots: options.Robots = None,
    changes: options.Set = None,
    verbose: options.Verbose = False,
) -> None:
    """Show ShopBot how to search a shop, or correct a field that it reads wrongly."""
    from shopbot_scrapy.ways.template import UrlTemplate

    if words and not (example or field) and UrlTemplate.from_example(web_address(shop), words):
        shop, example = urljoin(web_address(shop), "/"), shop
    if not (example or field or value or _has_screen()):
        if not sys.stdin.isatty():
            raise WrongCallError("there is no screen for a browser; give a result page with --example and --words")
        example = typer.prompt("Search the shop in any browser, and paste the result page's address")
        words = words or typer.prompt("The words that you searched for")
    arguments = {"home": shop, "example": example, "words": words, "field": field, "value": value, "domain": domain}
    _run("teach", given(arguments | {"robots": _robots(ignore_robots)}), crawler_process(changes, verbose))


def _run(spider: str, arguments: dict[str, str], process: "AsyncCrawlerProcess", as_json: bool = False) -> None:
    with showing_progress() as listeners:
        finished = cast("LearnSpider", run_spider(process, spider, arguments, listeners))
    if as_json:
        print_json(list(finished.reports.values()))
    raise typer.Exit(finished.exit_status)


def _robots(ignore: bool | None) -> str | None:
    return None if ignore is None else "ignore" if ignore else "obey"


def _has_screen() -> bool:
    return sys.platform in ("darwin", "win32") or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
