"""`shopbot serve`."""

from typing import Annotated

import typer

from shopbot_scrapy.commands import options
from shopbot_scrapy.commands.running import crawler_process, run_to_end

DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 8765


def serve(
    port: options.Port = DEFAULT_PORT,
    host: Annotated[str, typer.Option(help="Any but a loopback address needs a token.")] = DEFAULT_HOST,
    token: Annotated[str, typer.Option(envvar="SHOPBOT_TOKEN", help="A secret that visitors must give.")] = "",
    changes: options.Set = None,
    verbose: options.Verbose = False,
) -> None:
    """Shop from a web page, and check watches on schedule."""
    from shopbot_scrapy.web.server import listen, serve_pages

    with listen(host, port, token) as listener:
        process = crawler_process(changes, verbose)
        run_to_end(process, serve_pages(process, listener, token))
