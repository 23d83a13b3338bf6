"""The `shopbot` command."""

import os
import sys
from collections.abc import Callable
from io import TextIOWrapper
from typing import Annotated

import typer

from shopbot_scrapy import __version__
from shopbot_scrapy.commands.basket import basket
from shopbot_scrapy.commands.catalogue import catalogue
from shopbot_scrapy.commands.compare import compare
from shopbot_scrapy.commands.demo import demo
from shopbot_scrapy.commands.export import export
from shopbot_scrapy.commands.history import history
from shopbot_scrapy.commands.learn import learn, teach
from shopbot_scrapy.commands.lists import lists, matches
from shopbot_scrapy.commands.mcp import mcp
from shopbot_scrapy.commands.rates import rates
from shopbot_scrapy.commands.running import exit_on_error, tune_interpreter
from shopbot_scrapy.commands.scout import scout
from shopbot_scrapy.commands.serve import serve
from shopbot_scrapy.commands.shop import shop
from shopbot_scrapy.commands.shops import shops
from shopbot_scrapy.commands.specs import specs
from shopbot_scrapy.commands.terminal import out
from shopbot_scrapy.commands.watch import watch

app = typer.Typer(
    help="Compare prices at any shop. ShopBot learns each one from its home page.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_EXAMPLES: dict[Callable[..., None], str] = {
    demo: "demo --serve",
    learn: "learn https://shop.example/",
    shop: "shop blue kettle --max-price 40 --in-stock",
    specs: "specs https://shop.example/kettle https://other.example/p/7",
    compare: "compare products.xlsx -o prices.xlsx",
    basket: "basket shopping.txt --max-shops 2",
    catalogue: "catalogue shop.example -o feed.jsonl",
    serve: "serve --port 8080",
    mcp: "mcp",
    scout: "scout blue kettle --seeds https://reviews.example/ --learn",
    teach: "teach shop.example --words kettle --field price --value 12.50",
    history: "history kettle --days 30 -o prices.csv",
    rates: "rates --currency EUR",
    export: "export shop.example -o shop_example.py",
}
for command, example in _EXAMPLES.items():
    app.command(epilog=f"Example: shopbot {example}")(command)
app.add_typer(shops, name="shops")
app.add_typer(lists, name="lists")
app.add_typer(matches, name="matches")
app.add_typer(watch, name="watch")


def _print_version(is_asked: bool) -> None:
    if is_asked:
        out.print(f"shopbot {__version__}")
        raise typer.Exit


_VERSION = typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version and exit.")


@app.callback()
def _common_options(version: Annotated[bool, _VERSION] = False) -> None:
    pass


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True}, add_help_option=False)
def crawl(context: typer.Context) -> None:
    """Run a spider as `scrapy crawl` does, from any folder."""
    from scrapy.cmdline import execute

    os.environ["SCRAPY_SETTINGS_MODULE"] = "shopbot_scrapy.settings"
    execute(["shopbot", "crawl", *context.args])


def main() -> None:
    tune_interpreter()
    if isinstance(sys.stdout, TextIOWrapper):  # a pipe on Windows, for one, cannot take every shop's letters
        sys.stdout.reconfigure(errors="replace")
    with exit_on_error():
        app(prog_name="shopbot")
