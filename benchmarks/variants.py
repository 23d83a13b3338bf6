"""Is the first row the named variant, at its own price, in real shop software?

    python -m benchmarks.variants ../shared/storefronts ../shared/data/catalogues/electronics-a.jsonl

Each storefront is stocked from the catalogue and learned. Some products, drawn by lot, then get three variants with
prices of their own. A query is such a product's title with one of its variants. The first row is right if it is exact
and has that variant's price; wrong if it is exact and has another variant's; and otherwise missed.
"""

import argparse
import json
import os
import random
import subprocess
import tempfile
from collections import Counter
from decimal import Decimal
from pathlib import Path

from benchmarks.first_row import crawl, storefront

SOFTWARE = ("oscar", "cartridge", "shuup")
OPTIONS = (("1TB", "2TB", "4TB"), ("Small", "Large", "X-Large"), ("Red", "Green", "Yellow"), ("250 g", "500 g", "1 kg"))
CACHE = Path("~/.cache/shopbot-storefronts").expanduser()
STOCKER = Path(__file__).with_name("variant_stock.py").resolve()

Variants = dict[str, dict[str, str]]
"""From a product's SKU to its variants' names and prices."""


def variants_of(products: list[dict[str, str]], lot: random.Random) -> Variants:
    def priced(price: Decimal) -> dict[str, str]:
        return {name: str(price + 7 * step) for step, name in enumerate(lot.choice(OPTIONS))}

    return {product["sku"]: priced(Decimal(product["price"])) for product in products}


def add_variants(software: str, storefronts: Path, folder: Path, variants: Variants) -> None:
    (listing := folder / "variants.json").write_text(json.dumps(variants))
    [state], [python] = folder.glob("storefront-*"), CACHE.glob(f"{software}-*/venv/bin/python")
    environment = os.environ | {
        "SHOP_STATE": str(state),
        "PYTHONPATH": str(storefronts),
        "PYTHONDONTWRITEBYTECODE": "1",
    }
    call = [python, STOCKER, storefronts / software / "shop.py", listing]
    subprocess.run(call, cwd=state, env=environment, check=True, stdout=subprocess.DEVNULL)


def outcome(folder: Path, title: str, name: str, prices: dict[str, str], shows_misses: bool) -> str:
    row = next(iter(crawl(folder, "shop", f"q={title} {name}")), {})
    price = row.get("price") if row.get("match") == "exact" else None
    named = next((each for each, own in prices.items() if price and Decimal(own) == Decimal(price)), None)
    if named != name and shows_misses:
        print(f"  {title} {name}: {[row.get(key) for key in ('title', 'price', 'match', 'match_reason', 'notes')]}")
    return "right" if named == name else "wrong" if named else "missed"


def storefront_parser(description: str | None, port: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("storefronts", type=lambda path: Path(path).resolve())
    parser.add_argument("catalogue", type=Path)
    parser.add_argument("--software", nargs="+", choices=SOFTWARE, default=SOFTWARE)
    parser.add_argument("--port", type=int, default=port)
    parser.add_argument("--misses", action="store_true")
    return parser


def main() -> None:
    parser = storefront_parser(__doc__, port=8250)
    parser.add_argument("--products", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    lot = random.Random(args.seed)
    stocked = [product for product in map(json.loads, args.catalogue.read_text().splitlines()) if product["in_stock"]]
    for port, software in enumerate(args.software, args.port):
        variants = variants_of(products := lot.sample(stocked, args.products), lot)
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            with storefront(args.storefronts / "storefront", software, args.catalogue, port, TMPDIR=name):
                crawl(folder, "learn", f"home=http://127.0.0.1:{port}/")
                add_variants(software, args.storefronts, folder, variants)
                asked = [
                    (each["title"], lot.choice(list(variants[each["sku"]])), variants[each["sku"]]) for each in products
                ]
                print(software, dict(Counter(outcome(folder, *each, args.misses) for each in asked)), flush=True)


if __name__ == "__main__":
    main()
