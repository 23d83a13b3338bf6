"""How often is the first row the cheapest true match?

    python benchmarks/first_row.py --storefront PATH --catalogues FOLDER --pairs pairs.jsonl.xz

Four catalogues (`software-a`, `software-b`, `electronics-a`, `electronics-b`) are each served by real storefront
software, through `PATH up NAME --catalogue FILE --port N`, and learned from their home pages. A product is two or more
listings that the labelled pairs call the same; its query is made from one of their titles, drawn by lot.
"""

import argparse
import json
import lzma
import os
import random
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

STOREFRONTS = {"software-a": "oscar", "software-b": "shuup", "electronics-a": "cartridge", "electronics-b": "oscar"}
SHORT_QUERY_WORDS = 4
SHORT_QUERY_NUMBERS = 2
SHORTEST_MISSPELT = 5


class Listing(NamedTuple):
    port: int
    title: str
    price: Decimal
    in_stock: bool


def whole_title(title: str) -> str:
    return " ".join(re.findall(r"\w+(?:[-./]\w+)*\+?", title))


def short(title: str) -> str:
    """The first words, and the first later ones that hold a digit."""
    words = whole_title(title).split()
    numbers = [word for word in words[SHORT_QUERY_WORDS:] if re.search(r"\d", word)]
    return " ".join(words[:SHORT_QUERY_WORDS] + numbers[:SHORT_QUERY_NUMBERS])


def sloppy(title: str) -> str:
    """The short query without its hyphens, and with two letters of its longest word swapped."""
    query = short(title).replace("-", "")
    word = max(re.findall(rf"\b[a-z]{{{SHORTEST_MISSPELT},}}\b", query), key=len, default=None)
    return query.replace(word, word[:2] + word[3] + word[2] + word[4:], 1) if word else query


STYLES: dict[str, Callable[[str], str]] = {"title": whole_title, "short": short, "sloppy": sloppy}


def read_catalogue(path: Path, port: int) -> list[Listing]:
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    return [Listing(port, row["title"], Decimal(row["price"]), row["in_stock"]) for row in rows]


def products(listings: list[Listing], pairs: Path) -> list[list[Listing]]:
    """The sets of listings that the labels join, of those that are in stock at more than one shop."""
    same = {listing.title: {listing.title} for listing in listings}
    with lzma.open(pairs, "rt", encoding="utf-8") as lines:
        for pair in map(json.loads, lines):
            left, right = pair["left"]["title"], pair["right"]["title"]
            if pair["same"] and left in same and right in same:
                joined = same[left] | same[right]
                same.update(dict.fromkeys(joined, joined))
    groups = defaultdict(list)
    for listing in listings:
        if listing.in_stock:
            groups[min(same[listing.title])].append(listing)
    return [group for group in groups.values() if len({listing.port for listing in group}) > 1]


@contextmanager
def storefront(command: Path, name: str, catalogue: Path, port: int, **environment: str) -> Iterator[None]:
    call = [str(command), "up", name, "--catalogue", str(catalogue), "--port", str(port)]
    with subprocess.Popen(
        call, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True, env=os.environ | environment
    ) as process:
        try:
            if not (process.stdout and process.stdout.readline().startswith("ready")):
                sys.exit(f"{name} did not start; run `{' '.join(call)}` to see why")
            yield
        finally:
            process.terminate()


def crawl(state: Path, spider: str, argument: str) -> list[dict[str, Any]]:
    feed = state / "feed.json"
    call = [sys.executable, "-m", "scrapy", "crawl", spider, "-a", argument, "-O", str(feed)]
    environment = os.environ | {"SHOPBOT_LEARNED_DIR": str(state / "learned")}
    result = subprocess.run(call, env=environment, cwd=Path(__file__).parents[1], capture_output=True, text=True)
    if result.returncode:
        sys.exit(f"`scrapy crawl {spider} -a {argument}` failed:\n{result.stderr}")
    rows: list[dict[str, Any]] = json.loads(feed.read_text(encoding="utf-8"))
    return rows


def is_cheapest_match(row: dict[str, Any], product: list[Listing]) -> bool:
    """A storefront may cut a title short, so a row is known by its shop, its price and the start of its title."""
    cheapest = min(listing.price for listing in product)
    shown = "".join(re.findall(r"\w", row["title"].lower()))
    return any(
        listing.price == cheapest == Decimal(row["price"] or "NaN")
        and listing.port == urlsplit(row["url"]).port
        and "".join(re.findall(r"\w", listing.title)).startswith(shown)
        for listing in product
    )


def measure(state: Path, asked: dict[str, list[Listing]], style: str) -> None:
    right = 0
    for title, product in asked.items():
        query = STYLES[style](title)
        rows = crawl(state, "shop", f"q={query}")
        if rows and is_cheapest_match(rows[0], product):
            right += 1
        else:
            wanted = min(product, key=lambda listing: listing.price)
            first = f"{rows[0]['title']!r} at {rows[0]['price']}" if rows else "nothing"
            print(f"  {query!r}: {first}, not {wanted.title!r} at {wanted.price}", file=sys.stderr)
    print(json.dumps({"queries": style, "products": len(asked), "first_row_right": right / len(asked)}), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--storefront", type=Path, required=True)
    parser.add_argument("--catalogues", type=Path, required=True)
    parser.add_argument("--pairs", type=Path, required=True)
    parser.add_argument("--queries", nargs="+", choices=STYLES, default=list(STYLES))
    parser.add_argument("--products", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--first-port", type=int, default=8240)
    args = parser.parse_args()
    with ExitStack() as stack:
        state = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        listings = []
        for port, (name, software) in enumerate(STOREFRONTS.items(), args.first_port):
            catalogue = args.catalogues / f"{name}.jsonl"
            stack.enter_context(storefront(args.storefront, software, catalogue, port))
            crawl(state, "learn", f"home=http://127.0.0.1:{port}/")
            listings += read_catalogue(catalogue, port)
        lot = random.Random(args.seed)
        chosen = lot.sample(products(listings, args.pairs), args.products)
        asked = {lot.choice(product).title: product for product in chosen}
        for style in args.queries:
            measure(state, asked, style)


if __name__ == "__main__":
    main()
