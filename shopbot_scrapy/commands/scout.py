"""`shopbot scout QUERY`: the ranking as it grows, and then the shops that are not learned yet."""

from typing import TYPE_CHECKING, Annotated, cast

import typer
from rich.table import Column, Table
from rich.text import Text

from shopbot_scrapy.arguments import given
from shopbot_scrapy.commands import options
from shopbot_scrapy.commands.lines import Listeners
from shopbot_scrapy.commands.running import crawl, crawler_process, run_to_end
from shopbot_scrapy.commands.terminal import Progress, out, print_json, showing_live, showing_progress
from shopbot_scrapy.crawling.signals import warned
from shopbot_scrapy.text import counted, one_line

if TYPE_CHECKING:
    from scrapy.crawler import AsyncCrawlerProcess

    from shopbot_scrapy.spiders.scout import ScoutSpider

SHOWN_PAGES = 10


def scout(
    query: Annotated[list[str], typer.Argument(help="What to look for.")],
    seeds: Annotated[str | None, typer.Option(help="Pages to start from, apart by commas.")] = None,
    searxng: Annotated[str | None, typer.Option(help="A SearXNG instance whose results to start from.")] = None,
    pages: Annotated[int | None, typer.Option(help="The most pages to fetch.")] = None,
    strategy: Annotated[str | None, typer.Option(help="best-first, infospiders or breadth-first.")] = None,
    learn: Annotated[bool, typer.Option("--learn", help="Learn the new shops that are found.")] = False,
    as_json: options.Json = False,
    changes: options.Set = None,
    verbose: options.Verbose = False,
) -> None:
    """Crawl for shops that sell a thing, and for reviews of it."""
    arguments = given({"q": " ".join(query), "seeds": seeds, "searxng": searxng, "pages": pages, "strategy": strategy})
    process = crawler_process(changes, verbose)
    raise typer.Exit(run_to_end(process, _scout_and_learn(process, arguments, learn, as_json)))


async def _scout_and_learn(
    process: "AsyncCrawlerProcess", arguments: dict[str, str], learn: bool, as_json: bool
) -> int:
    from scrapy import signals

    running: list[ScoutSpider] = []
    listeners: Listeners = {signals.spider_opened: lambda spider: running.append(spider), warned: Progress().warned}
    with showing_live(lambda: _ranking(running[0]) if running else ""):
        spider = cast("ScoutSpider", await crawl(process, "scout", arguments, listeners))
    homes = spider.new_shops()
    if as_json:
        print_json({"pages": spider.ranking(), "new_shops": homes})
    else:
        _print_findings(spider, homes)
    if not (homes and learn and spider.crawler.stats.get_value("finish_reason") == "finished"):
        return spider.exit_status
    with showing_progress() as listeners:
        return (await crawl(process, "learn", {"home": " ".join(homes)}, listeners)).exit_status


def _print_findings(spider: "ScoutSpider", homes: list[str]) -> None:
    out.print(_ranking(spider))
    out.print(f"Found {counted(len(homes), 'shop')} not learned yet.")
    for home in homes:
        out.print(f"  {one_line(home)}", soft_wrap=True)


def _ranking(spider: "ScoutSpider") -> Table:
    caption = f"{counted(spider.pages_fetched, 'page')} read, of at most {spider.plan.pages}"
    table = Table("Score", "Kind", "Agent", Column("Page", overflow="fold"), caption=caption, box=None)
    for finding in spider.ranking()[:SHOWN_PAGES]:
        page = Text.assemble(one_line(finding.title), "\n", (one_line(finding.url), "dim"))
        table.add_row(f"{finding.score:.2f}", finding.kind, str(finding.agent), page)
    return table
