"""Times `scrapy crawl catalogue` beside a hand-written sitemap spider with extruct, and gives its peak memory.

    python -m benchmarks.catalogue_speed 2000 20000

The shop is generated. A product's page has a menu of 120 links, JSON-LD, a table of specifications and four related
products. Both spiders run as processes of their own, with no delay, and must give every product at its price.
They take turns, and the best of three runs counts.
"""

import json
import os
import subprocess
import sys
import tempfile
from decimal import Decimal
from pathlib import Path

from tests.catalogues.warehouse import Warehouse
from tests.plumbing import describe
from tests.support import ROOT, Bot, serving

TURNS = 3
MENU = "".join(f'<li><a href="/aisle/{number}"><span>Aisle {number}</span></a></li>' for number in range(120))
HAND_WRITTEN = """
import extruct
from scrapy.spiders import SitemapSpider

class Products(SitemapSpider):
    name = "products"
    sitemap_urls = [{sitemap!r}]

    def parse(self, response):
        syntaxes = ["json-ld", "microdata", "opengraph"]
        found = extruct.extract(response.text, response.url, syntaxes=syntaxes, uniform=True)
        for product in found["json-ld"] + found["microdata"]:
            if product.get("@type") == "Product":
                offer = product["offers"]
                yield dict(title=product["name"], url=response.url, sku=product["sku"], price=offer["price"])
"""


class FullPages(Warehouse):
    def box(self):
        return f"{super().box()}<nav><ul>{MENU}</ul></nav>"

    def product_page(self, product):
        return f"{super().product_page(product)}<h2>You may also like</h2>{self.cards(self.goods[:4])}"


def cost(bot: Bot, shop: Warehouse, *call: str, cwd: Path) -> tuple[float, float]:
    """Seconds of CPU, and the peak of memory in MB."""
    feed = bot.folder / "feed.jsonl"
    command = [sys.executable, "-m", "scrapy", *call, "-O", str(feed), "-s", "DOWNLOAD_DELAY=0", "-L", "ERROR"]
    with subprocess.Popen(command, cwd=cwd, env=bot.environment) as process:
        usage = os.wait4(process.pid, 0)[2]
    with feed.open() as lines:
        found = sorted((offer["title"], Decimal(offer["price"])) for offer in map(json.loads, lines))
    if found != sorted((product.title, product.price) for product in shop.goods):
        sys.exit(f"`scrapy {' '.join(call)}` did not give every product")
    shop.asked.clear()
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    for size in map(int, sys.argv[1:]):
        with tempfile.TemporaryDirectory() as name, serving(FullPages(size)) as shop:
            describe(bot := Bot(folder := Path(name)), shop)
            (spider := folder / "products.py").write_text(HAND_WRITTEN.format(sitemap=f"{shop.home}sitemap.xml"))
            calls = (ROOT, "crawl", "catalogue", "-a", f"shop={shop.name}"), (folder, "runspider", str(spider))
            turns = [[cost(bot, shop, *call, cwd=cwd) for cwd, *call in calls] for _ in range(TURNS)]
            (ours, memory), (theirs, _) = map(min, zip(*turns, strict=True))
            print(f"{size} products: {ours:.1f} s beside {theirs:.1f} s, {ours / theirs:.2f} times; {memory:.0f} MB")


if __name__ == "__main__":
    main()
