"""Does `scrapy crawl catalogue` give every product of real shop software, once and at its price?

    python -m benchmarks.whole_shop ../shared/storefronts ../shared/data/catalogues/software-a.jsonl

Each storefront is stocked from the catalogue, and learned from its home page. `--variants N` gives N products three
variants each. An offer is held against the catalogue by its price and the start of its title, which a shop may cut.
"""

import json
import random
import re
import tempfile
from collections import Counter
from decimal import Decimal
from pathlib import Path

from benchmarks.first_row import storefront
from benchmarks.variants import add_variants, storefront_parser, variants_of
from tests.support import Bot

_COMPARED_LETTERS = 40


def key(title: str, price: str | None) -> tuple[str, Decimal | None]:
    return "".join(re.findall(r"\w", title.lower()))[:_COMPARED_LETTERS], Decimal(price) if price else None


def measure(bot: Bot, stocked: Counter[tuple[str, Decimal | None]], shows_misses: bool, *options: str) -> str:
    [shop], feed = bot.learned.glob("*.json"), bot.folder / "feed.json"
    done = bot.spawn("shopbot_scrapy", "catalogue", shop.stem, "-o", feed, "-s", "DOWNLOAD_DELAY=0", *options)
    offers = json.loads(feed.read_text()) if done.returncode == 0 else []
    found = Counter(key(one["title"].removesuffix(f", {one['variant']}"), one["price"]) for one in offers)
    if shows_misses:
        print(f"  missed {list(stocked - found)[:5]}\n  extra {list(found - stocked)[:5]}")
    right, extra = (found & stocked).total(), (found - stocked).total()
    return f"{right} of {stocked.total()} right, {extra} wrong or repeated\n  {done.stderr.strip()}"


def main() -> None:
    parser = storefront_parser(__doc__, port=8260)
    parser.add_argument("--variants", type=int, default=0)
    args = parser.parse_args()
    products, lot = list(map(json.loads, args.catalogue.read_text().splitlines())), random.Random(0)
    variants = variants_of(lot.sample([one for one in products if one["in_stock"]], args.variants), lot)
    stocked = Counter(
        key(one["title"], price) for one in products for price in variants.get(one["sku"], {"": one["price"]}).values()
    )
    for port, software in enumerate(args.software, args.port):
        with (
            tempfile.TemporaryDirectory() as name,
            storefront(args.storefronts / "storefront", software, args.catalogue, port, TMPDIR=name),
        ):
            bot = Bot(Path(name))
            bot.spawn("shopbot_scrapy", "learn", f"http://127.0.0.1:{port}/", "-s", "DOWNLOAD_DELAY=0")
            if variants:
                add_variants(software, args.storefronts, bot.folder, variants)
            for options in ([], ["--lists-only"]):
                print(software, *options, measure(bot, stocked, args.misses, *options), flush=True)


if __name__ == "__main__":
    main()
