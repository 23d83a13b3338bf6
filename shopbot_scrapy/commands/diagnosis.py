"""`shopbot shops explain` and `shopbot shops check`."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer
from rich.text import Text

from shopbot_scrapy.arguments import given, named_values
from shopbot_scrapy.commands import options
from shopbot_scrapy.commands.lines import report_lines
from shopbot_scrapy.commands.running import crawler_process, run_spider
from shopbot_scrapy.commands.terminal import OUTCOME_STYLES, out, print_json, showing_progress
from shopbot_scrapy.text import counted, money, one_line

if TYPE_CHECKING:
    from shopbot_scrapy.search.search_trace import SearchTrace
    from shopbot_scrapy.spiders.check_shops import CheckShopsSpider
    from shopbot_scrapy.spiders.explain import ExplainSpider


def explain(
    name: options.ShopName,
    words: Annotated[list[str], typer.Argument(metavar="QUERY", help="What to look for.")],
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the first page, with the parts that are read outlined.")
    ] = None,
    argument: Annotated[
        list[str] | None,
        typer.Option("--argument", "-a", metavar="NAME=VALUE", help="An argument of a search, such as max_price."),
    ] = None,
    record: options.Record = None,
    replay: options.Replay = None,
    as_json: options.Json = False,
    changes: options.Set = None,
    verbose: options.Verbose = False,
) -> None:
    """Ask one shop, and show the requests, the lists weighed, each field's source and each offer's verdict."""
    arguments = named_values(argument) | given({"shop": name, "q": " ".join(words), "html": html})
    process = crawler_process(changes, verbose, record, replay)
    with showing_progress() as listeners:
        done = cast("ExplainSpider", run_spider(process, "explain", arguments, listeners))
    if as_json:
        print_json(done.trace)
    else:
        for heading, lines in _sections(done.trace):
            _print_section(heading, lines)
    raise typer.Exit(done.exit_status)


def check(
    names: Annotated[list[str] | None, typer.Argument(metavar="[NAME]...", help="All shops by default.")] = None,
    record: options.Record = None,
    replay: options.Replay = None,
    as_json: options.Json = False,
    changes: options.Set = None,
    verbose: options.Verbose = False,
) -> None:
    """Try shops with their test queries, and change nothing. Exits with 1 if one has decayed or cannot be asked."""
    process = crawler_process(changes, verbose, record, replay)
    with showing_progress() as listeners:
        done = cast("CheckShopsSpider", run_spider(process, "check_shops", {"shops": ",".join(names or ())}, listeners))
    reports = done.arrange(done.reports)
    if as_json:
        print_json(reports)
    else:
        for report in reports:
            outcome = (report.outcome, OUTCOME_STYLES.get(report.outcome, "red"))
            line = Text.assemble((one_line(report.shop), "bold"), ": ", outcome, ": ", one_line(report.reason))
            out.print(line, soft_wrap=True)
    raise typer.Exit(done.exit_status)


def _sections(trace: "SearchTrace") -> Iterator[tuple[str, Sequence[str]]]:
    from shopbot_scrapy.search.search_trace import verdict_on

    yield "Requests", list(_request_lines(trace))
    yield "Lists weighed on the first page", list(_list_lines(trace))
    yield "Fields", _aligned(list(trace.fields.items()))
    yield "Records with no title or link", trace.unread
    yield "Offers", _aligned([(one.title, money(one.price, one.currency), verdict_on(one)) for one in trace.offers])
    yield "Outcome", report_lines(trace.report) if trace.report.outcome else ["it was stopped"]


def _request_lines(trace: "SearchTrace") -> Iterator[str]:
    yield f"asked through {trace.asked_through}; access settings: {trace.access}"
    for page in trace.pages:
        sent = " ".join(filter(None, [page.method, page.url, page.body]))
        steps = [page.redirected_to and f"redirected to {page.redirected_to}", page.status and f"HTTP {page.status}"]
        yield f"{sent} -> {', '.join([*(str(step) for step in steps if step), counted(page.results, 'result')])}"


def _list_lines(trace: "SearchTrace") -> Iterator[str]:
    for weighed in trace.lists:
        use = ", the one that is read" * weighed.is_read
        yield f"{weighed.score:+.2f} {weighed.selector} ({counted(weighed.records, 'record')}{use})"
        yield "      " + ", ".join(f"{clue} {weight:+.1f}" for clue, weight in weighed.clues.items())


def _aligned(rows: Sequence[tuple[str, ...]]) -> list[str]:
    rows = [tuple(map(one_line, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _print_section(heading: str, lines: Sequence[str]) -> None:
    if lines:
        out.print(heading, style="bold")
        for line in lines:
            out.print(f"  {one_line(line)}", soft_wrap=True)
