"""`shopbot catalogue`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer

from shopbot_scrapy.arguments import given
from shopbot_scrapy.commands import options
from shopbot_scrapy.commands.lines import Listeners
from shopbot_scrapy.commands.running import crawl, crawler_process, run_to_end
from shopbot_scrapy.commands.terminal import learned_shops, showing_progress
from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.storage.files import is_writable
from shopbot_scrapy.storage.learned import LearnedShops

if TYPE_CHECKING:
    from scrapy.crawler import AsyncCrawlerProcess

    from shopbot_scrapy.spiders.learn import LearnSpider

FORMATS = ("jsonl", "json", "csv", "xml", "xlsx", "zyte", "merchant")


def catalogue(
    shop: Annotated[str, typer.Argument(metavar="NAME", help="A learned shop, or the address of one to learn first.")],
    output: Annotated[Path | None, typer.Option("--output", "-o", help="The file to write; stdout by default.")] = None,
    form: Annotated[
        str | None, typer.Option("--format", help=f"One of {', '.join(FORMATS)}; by default the file's ending.")
    ] = None,
    lists_only: Annotated[
        bool, typer.Option("--lists-only", help="Open no page of a product that a list prices.")
    ] = False,
    only_changes: Annotated[bool, typer.Option("--changes", help="Only what is new, changed or gone.")] = False,
    restart: Annotated[bool, typer.Option("--restart", help="Do not carry on from a run that was stopped.")] = False,
    accept: Annotated[bool, typer.Option("--accept", help="Take a collapse since the last run as true.")] = False,
    changes: options.Set = None,
    verbose: options.Verbose = False,
) -> None:
    """Write every product of a shop as a feed, one offer for each variant."""
    feeds = _feeds(None if output == Path("-") else output, form)
    arguments = given({"lists_only": lists_only, "changes": only_changes, "restart": restart, "accept": accept})
    process = crawler_process(changes, verbose)

    async def work(listeners: Listeners) -> int:
        if not (name := await _name_of(shop, learned_shops(changes), process, listeners)):
            return 1
        process.settings.set("FEEDS", feeds, "cmdline")
        return (await crawl(process, "catalogue", {"shop": name} | arguments, listeners)).exit_status

    with showing_progress() as listeners:
        status = run_to_end(process, work(listeners))
    raise typer.Exit(status)


def _feeds(output: Path | None, form: str | None) -> dict[str, dict[str, object]]:
    form = (form or (output.suffix[1:] if output else "jsonl")).lower()
    if form not in FORMATS:
        raise WrongCallError(f"there is no format {form!r}; give --format with one of {', '.join(FORMATS)}")
    if output and not is_writable(output):
        raise WrongCallError(f"cannot write the feed to {output}")
    if form == "xlsx" and not output:
        raise WrongCallError("a workbook needs a file; give -o FILE.xlsx")
    # Scrapy would take a % for the start of a parameter.
    return {str(output.absolute()).replace("%", "%%") if output else "stdout:": {"format": form, "overwrite": True}}


async def _name_of(
    typed: str, learned: LearnedShops, process: "AsyncCrawlerProcess", listeners: Listeners
) -> str | None:
    """None if the shop is new, and cannot be learned."""
    from shopbot_scrapy.shops.directory import ShopDirectory
    from shopbot_scrapy.ways.site import web_address

    if typed in learned.names() or not {".", ":"} & set(typed):
        return typed
    if known := ShopDirectory(learned).shop_of(home := web_address(typed)):
        return known.name
    learner = cast("LearnSpider", await crawl(process, "learn", {"home": home}, listeners))
    [report] = learner.reports.values()
    return report.shop if report.outcome == "ok" else report.known_as
