"""`shopbot demo`."""

from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Any

import typer

from shopbot_scrapy.commands import options
from shopbot_scrapy.commands.basket import print_basket
from shopbot_scrapy.commands.compare import print_price_list
from shopbot_scrapy.commands.list_files import showing_list_progress
from shopbot_scrapy.commands.running import crawl, crawler_process, run_to_end
from shopbot_scrapy.commands.serve import DEFAULT_HOST, DEFAULT_PORT
from shopbot_scrapy.commands.terminal import err, out, showing_progress
from shopbot_scrapy.shops.settings import set_shop
from shopbot_scrapy.storage.learned import LearnedShops
from shopbot_scrapy.ways.site import Site

if TYPE_CHECKING:
    from scrapy.crawler import AsyncCrawlerProcess

    from shopbot_scrapy.demo.server import DemoSites

_ROWS = 8
_PASTED_SKU = "NO-S32"
_DELIVERIES = {"brightcart": ("5.99", "50"), "oldmill": ("6.50", "100")}  # the third shop's pages state its charge


def demo(
    words: Annotated[list[str] | None, typer.Argument(metavar="[QUERY]", help="What to look for.")] = None,
    serve: Annotated[bool, typer.Option("--serve", help="Open the web page on these shops.")] = False,
    port: options.Port = DEFAULT_PORT,
    verbose: options.Verbose = False,
) -> None:
    """Start three small shops and a job board on this machine, learn them and compare. Nothing is kept."""
    from shopbot_scrapy.demo.server import DEMO_QUERY, demo_sites

    with demo_sites() as sites, TemporaryDirectory(prefix="shopbot-demo-") as folder:
        process = crawler_process([f"SHOPBOT_LEARNED_DIR={folder}", "DOWNLOAD_DELAY=0"], verbose)
        learned = LearnedShops(Path(folder))
        if serve:
            run_to_end(process, _serve(process, sites, learned, port))
            return
        succeeded = run_to_end(process, _tour(process, sites, learned, " ".join(words or ()) or DEMO_QUERY))
    raise typer.Exit(0 if succeeded else 1)


async def _learn(process: "AsyncCrawlerProcess", sites: "DemoSites", learned: LearnedShops) -> None:
    err.rule("Learning three shops and a job board, from their home pages alone", align="left")
    with showing_progress() as listeners:
        await crawl(process, "learn", {"home": " ".join(sites.shops)}, listeners)
        await crawl(process, "learn", {"home": sites.job_board, "domain": "jobs"}, listeners)
    for home in sites.shops:
        set_shop(learned, Site.at(home).name, name=sites.name_of(home))


async def _serve(process: "AsyncCrawlerProcess", sites: "DemoSites", learned: LearnedShops, port: int) -> None:
    from shopbot_scrapy.demo.server import DEMO_QUERY
    from shopbot_scrapy.web.server import listen, serve_pages

    with listen(DEFAULT_HOST, port, token="") as listener:
        await _learn(process, sites, learned)
        err.print(f"\nTry searching for {DEMO_QUERY!r}, or for {sites.product_page(sites.shops[0], _PASTED_SKU)}")
        err.print(f"A price list to compare is at {_sample('price_list.csv')}")
        await serve_pages(process, listener)


async def _tour(process: "AsyncCrawlerProcess", sites: "DemoSites", learned: LearnedShops, query: str) -> bool:
    from shopbot_scrapy.demo.server import DEMO_JOB_QUERY

    await _learn(process, sites, learned)
    shops = {"domain": "general", "shops": ",".join(map(sites.name_of, sites.shops))}
    outcomes = [
        await _search(process, query, shops),
        await _search(process, DEMO_JOB_QUERY, {"domain": "jobs", "shops": Site.at(sites.job_board).name}),
        await _search(process, sites.product_page(sites.shops[0], _PASTED_SKU), shops),
    ]
    comparing = await _go_through(process, "compare", "price_list.csv", "Comparing a retailer's price list")
    print_price_list(comparing.result)
    for shop, (shipping, free_from) in _DELIVERIES.items():
        set_shop(learned, shop, shipping=shipping, free_from=free_from)
    planning = await _go_through(process, "basket", "basket.txt", "Planning a basket, with each shop's delivery terms")
    if planning.result:
        print_basket(planning.result)
    out.print("\nNow a real one: shopbot learn URL, then shopbot shop QUERY")
    return all([*outcomes, comparing.succeeded, planning.succeeded])


async def _search(process: "AsyncCrawlerProcess", query: str, arguments: Mapping[str, str]) -> bool:
    from shopbot_scrapy.commands.offer_table import print_offers

    err.print()
    err.rule(f"Asking for {query!r}", align="left")
    with showing_progress() as listeners:
        spider: Any = await crawl(process, "shop", {"q": query, **arguments}, listeners)
    out.print()
    print_offers(spider.answer, _ROWS)
    if spider.answer.saving:
        out.print(spider.answer.saving.remark, style="bold")
    return bool(spider.succeeded)


async def _go_through(process: "AsyncCrawlerProcess", spider: str, sample: str, heading: str) -> Any:
    err.print()
    err.rule(heading, align="left")
    with showing_list_progress() as listeners:
        finished = await crawl(process, spider, {"file": _sample(sample)}, listeners)
    out.print()
    return finished


def _sample(name: str) -> str:
    return str(files("shopbot_scrapy.demo") / "static" / name)
