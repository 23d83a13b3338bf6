"""`shopbot scout QUERY`: the ranking as it grows, and then the shops that are not learned yet."""

import os
import subprocess
import sys
from typing import TYPE_CHECKING, Annotated, cast

import typer
from rich.console import Console
from rich.live import Live
from rich.table import Column, Table
from rich.text import Text

from shopbot_scrapy.commands.lines import say
from shopbot_scrapy.text import counted, one_line

if TYPE_CHECKING:
    from shopbot_scrapy.spiders.scout import ScoutSpider

SHOWN_PAGES = 10
_SETTINGS_MODULE = "shopbot_scrapy.settings"


def scout(
    query: Annotated[list[str], typer.Argument(help="What to look for.")],
    seeds: Annotated[str, typer.Option(help="Pages to start from, apart by commas.")] = "",
    searxng: Annotated[str, typer.Option(help="A SearXNG instance whose results to start from.")] = "",
    pages: Annotated[str, typer.Option(help="The most pages to fetch.", metavar="N")] = "",
    strategy: Annotated[str, typer.Option(help="best-first, infospiders or breadth-first.")] = "",
    learn: Annotated[bool, typer.Option("--learn", help="Learn the new shops that are found.")] = False,
) -> None:
    """Crawl for shops that sell a thing, and for reviews of it."""
    spider = _crawl({"q": " ".join(query), "seeds": seeds, "searxng": searxng, "pages": pages, "strategy": strategy})
    homes = spider.new_shops()
    print(f"Found {counted(len(homes), 'shop')} not learned yet.")
    for home in homes:
        print(f"  {one_line(home)}")
    if homes and learn and spider.crawler.stats.get_value("finish_reason") == "finished":
        raise typer.Exit(_learn(homes))
    raise typer.Exit(spider.exit_status)


def _crawl(arguments: dict[str, str]) -> "ScoutSpider":
    # Imported late, so that `shopbot --help` does not load Scrapy.
    from scrapy import signals
    from scrapy.crawler import AsyncCrawlerProcess
    from scrapy.settings import Settings

    from shopbot_scrapy.commands.running import exit_on_error, run_spider
    from shopbot_scrapy.crawling.errand import warned

    settings = Settings()
    settings.setmodule(_SETTINGS_MODULE)
    running: list[ScoutSpider] = []
    listeners = {
        signals.spider_opened: lambda spider: running.append(spider),
        warned: lambda message: say(message),
    }
    live = Live(get_renderable=lambda: _ranking(running[0]) if running else "", transient=True)
    with exit_on_error(), live:
        spider = cast("ScoutSpider", run_spider(AsyncCrawlerProcess(settings), "scout", arguments, listeners))
    Console().print(_ranking(spider))
    return spider


def _ranking(spider: "ScoutSpider") -> Table:
    caption = f"{counted(spider.pages_fetched, 'page')} read, of at most {spider.plan.pages}"
    table = Table("Score", "Kind", "Agent", Column("Page", overflow="fold"), caption=caption, box=None)
    for finding in spider.ranking()[:SHOWN_PAGES]:
        page = Text.assemble(one_line(finding.title), "\n", (one_line(finding.url), "dim"))
        table.add_row(f"{finding.score:.2f}", finding.kind, str(finding.agent), page)
    return table


def _learn(homes: list[str]) -> int:
    """In another process, since Twisted's reactor runs only once."""
    sys.stdout.flush()
    command = [sys.executable, "-m", "scrapy", "crawl", "learn", "-a", f"home={' '.join(homes)}"]
    return subprocess.run(command, env={**os.environ, "SCRAPY_SETTINGS_MODULE": _SETTINGS_MODULE}).returncode
