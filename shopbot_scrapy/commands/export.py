"""`shopbot export`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from shopbot_scrapy.commands import options
from shopbot_scrapy.commands.catalogue import FORMATS
from shopbot_scrapy.commands.terminal import err, learned_shops
from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.storage.files import write_output
from shopbot_scrapy.text import one_line


def export(
    name: options.ShopName,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="The file to write; stdout by default.")] = None,
    changes: options.Set = None,
) -> None:
    """Write a shop as a short Scrapy spider that needs no ShopBot, and say what that spider loses."""
    from shopbot_scrapy.crawling.access import AccessSettings
    from shopbot_scrapy.exporting.spider import export_spider
    from shopbot_scrapy.shops.learned_shop import LearnedShop

    if output and output.suffix.lower()[1:] in FORMATS:
        raise WrongCallError(f"export writes Python. For a feed, run `shopbot catalogue {name} -o {output}`")
    learned = learned_shops(changes)
    shop = LearnedShop(name, learned.load(learned.require(name)))
    spider = export_spider(shop, has_access=bool(AccessSettings(learned).of(shop.description.home)))
    if output:
        write_output(output, spider.source.encode())
    else:
        sys.stdout.buffer.write(spider.source.encode())
    err.print(one_line(f"Wrote {output}. It does without:" if output else "This spider does without:"))
    for loss in spider.losses:
        err.print(f"  {loss}")
