"""`shopbot mcp`."""

from importlib.util import find_spec
from typing import Annotated

import typer

from shopbot_scrapy.commands import options
from shopbot_scrapy.commands.running import crawler_process, run_to_end
from shopbot_scrapy.errors import ShopbotError


def mcp(
    notify: Annotated[
        str, typer.Option(envvar="SHOPBOT_NOTIFY", metavar="URL", help="An Apprise address for the watches it adds.")
    ] = "",
    changes: options.Set = None,
    verbose: options.Verbose = False,
) -> None:
    """Serve search, compare, basket, history and watches to an assistant, by MCP over stdio."""
    if not find_spec("mcp"):
        raise ShopbotError("this needs the mcp extra: pip install 'shopbot-scrapy[mcp]'")
    from shopbot_scrapy.assistant.tools import server_for

    process = crawler_process(changes, verbose)
    run_to_end(process, server_for(process, notify).run_stdio_async())
