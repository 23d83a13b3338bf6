"""`shopbot demo`."""

from collections.abc import Sequence
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, cast

import typer
from scrapy.crawler import AsyncCrawlerProcess

from shopbot_scrapy.commands.offer_table import print_offers
from shopbot_scrapy.commands.running import crawl, run_to_end
from shopbot_scrapy.commands.serve import DEFAULT_HOST, DEFAULT_PORT, PortOption
from shopbot_scrapy.commands.terminal import VerboseOption, crawler_process, err, out, showing_progress
from shopbot_scrapy.searching.site import Site

if TYPE_CHECKING:
    from shopbot_scrapy.demo.server import DemoSites
    from shopbot_scrapy.spiders.shop import ShopSpider

_ROWS = 8


def demo(
    words: Annotated[list[str] | None, typer.Argument(metavar="[QUERY]", help="What to look for.")] = None,
    serve: Annotated[bool, typer.Option("--serve", help="Open the web page on these shops.")] = False,
    port: PortOption = DEFAULT_PORT,
    verbose: VerboseOption = False,
) -> None:
    """Start three small shops and a job board on this machine, learn them and compare. Nothing is kept."""
    from shopbot_scrapy.demo.server import DEMO_QUERY, demo_sites

    with demo_sites() as sites, TemporaryDirectory(prefix="shopbot-demo-") as folder:
        process = crawler_process([f"SHOPBOT_LEARNED_DIR={folder}", "DOWNLOAD_DELAY=0"], verbose)
        if serve:
            run_to_end(process, _serve(process, sites, port))
            return
        succeeded = run_to_end(process, _tour(process, sites, " ".join(words or ()) or DEMO_QUERY))
    raise typer.Exit(0 if succeeded else 1)


async def _learn(process: AsyncCrawlerProcess, sites: "DemoSites") -> None:
    err.rule("Learning three shops and a job board, from their home pages alone", align="left")
    with showing_progress() as listeners:
        await crawl(process, "learn", {"home": " ".join(sites.shops)}, listeners)
        await crawl(process, "learn", {"home": sites.job_board, "domain": "jobs"}, listeners)


async def _serve(process: AsyncCrawlerProcess, sites: "DemoSites", port: int) -> None:
    from shopbot_scrapy.demo.server import DEMO_QUERY
    from shopbot_scrapy.web.server import listen, serve_pages

    with listen(DEFAULT_HOST, port, token="") as listener:
        await _learn(process, sites)
        err.print(f"\nTry searching for {DEMO_QUERY!r}.")
        await serve_pages(process, listener)


async def _tour(process: AsyncCrawlerProcess, sites: "DemoSites", query: str) -> bool:
    from shopbot_scrapy.demo.server import DEMO_JOB_QUERY

    await _learn(process, sites)
    found_offers = await _search(process, query, "general", sites.shops)
    found_jobs = await _search(process, DEMO_JOB_QUERY, "jobs", [sites.job_board])
    out.print("\nNow a real one: shopbot learn URL, then shopbot shop QUERY")
    return found_offers and found_jobs


async def _search(process: AsyncCrawlerProcess, query: str, domain: str, homes: Sequence[str]) -> bool:
    err.print()
    err.rule(f"Asking for {query!r}", align="left")
    shops = ",".join(Site.at(home).name for home in homes)
    with showing_progress() as listeners:
        spider = cast(
            "ShopSpider", await crawl(process, "shop", {"q": query, "domain": domain, "shops": shops}, listeners)
        )
    out.print()
    print_offers(spider.offers, spider.search, _ROWS)
    return spider.succeeded
