"""The options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

Set = Annotated[list[str] | None, typer.Option("--set", "-s", metavar="NAME=VALUE", help="Change a setting.")]
Verbose = Annotated[bool, typer.Option("--verbose", "-v", help="Show Scrapy's log.")]
Domain = Annotated[str | None, typer.Option(help="The trade: general, software, music, books, electronics, jobs.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")]
ShopName = Annotated[str, typer.Argument(help="A shop's name, as listed.")]
Record = Annotated[
    Path | None, typer.Option("--record", metavar="DIR", help="Save the traffic there, without secrets.")
]
Replay = Annotated[Path | None, typer.Option("--replay", metavar="DIR", help="Repeat a recorded run, with no network.")]
Header = Annotated[
    list[str] | None,
    typer.Option(
        "--header",
        metavar="'NAME: VALUE'",
        help="Send it to this shop alone. In this option and the next three, ${NAME} is read from the environment "
        "at each run, and `unset` forgets.",
    ),
]
Cookie = Annotated[list[str] | None, typer.Option("--cookie", metavar="NAME=VALUE", help="A cookie for it.")]
User = Annotated[str | None, typer.Option("--user", metavar="NAME:PASSWORD", help="For basic authentication.")]
Proxy = Annotated[str | None, typer.Option("--proxy", metavar="URL", help="An HTTP proxy to reach it through.")]
Robots = Annotated[
    bool | None,
    typer.Option("--ignore-robots/--obey-robots", help="For a shop that you own. The choice is kept for that shop."),
]
Node = Annotated[
    list[str] | None, typer.Option("--node", metavar="URL", help="A Scrapyd node to do the work; name several.")
]
Port = Annotated[int, typer.Option(min=0, max=65535, help="The web page's port; 0 takes any free one.")]
Column = Annotated[
    list[str] | None,
    typer.Option(
        metavar="FIELD=HEADER", help="The column of name, brand, gtin, mpn, sku, price, currency or quantity."
    ),
]
Sheet = Annotated[str | None, typer.Option(metavar="NAME", help="The sheet of a workbook.")]
Encoding = Annotated[str | None, typer.Option(metavar="NAME", help="Of text that is not UTF-8, such as cp1252.")]
Shops = Annotated[str | None, typer.Option(metavar="A,B", help="Ask only these.")]
Currency = Annotated[str | None, typer.Option(metavar="CODE", help="Compare in this currency, such as EUR.")]
Output = Annotated[Path | None, typer.Option("--output", "-o", help="Write an .xlsx or a .csv file.")]
Save = Annotated[str | None, typer.Option(metavar="NAME", help="Keep the list and these options.")]
Saved = Annotated[str | None, typer.Option("--list", metavar="NAME", help="A saved list, in place of FILE.")]
