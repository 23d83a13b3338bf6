"""How many cells of `shopbot compare` are right, and how many wrong?

    python benchmarks/price_list.py ../shared/data/pairs.jsonl.xz

Each seed draws 60 products, 15 from each set of labelled pairs, and a rival that stocks 40 of them under the titles of
their matches. Its decoys are the look-alikes that were labelled as not one of the 60; `--decoys all` adds 300 other
listings, some of which are matches that nobody labelled. It is served on loopback, learned from its home page, and
compared by the command. A cell is right if it has the product's own listing, or is empty for one that is not stocked;
wrong if it has any other listing; and else missed.
"""

import argparse
import csv
import json
import lzma
import math
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import Any

from shopbot_scrapy.demo.server import serve
from shopbot_scrapy.demo.site import NOT_FOUND, Call, Reply

PRODUCTS, STOCKED, OTHERS, PAGE_SIZE = 60, 40, 300, 20

Listing = dict[str, Any]


@dataclass
class Rival:
    """Its search wants all the words, as most shop systems do; or, if `is_ranked`, orders by the rarer ones."""

    is_ranked: bool
    stock: list[Listing] = field(default_factory=list)
    asked_at: list[float] = field(default_factory=list)

    def __call__(self, call: Call) -> Reply:
        self.asked_at.append(time.monotonic())
        if call.path.startswith("/item/"):
            listing = self.stock[int(call.path.removeprefix("/item/"))]
            return _page(f"<h1>{escape(listing['title'])}</h1>{_price(listing)}<button>Add to cart</button>")
        if call.path not in ("/", "/search"):
            return NOT_FOUND
        found = self._find(call.query.get("q", "")) if call.path == "/search" else range(len(self.stock))
        cards = [_card(number, self.stock[number]) for number in found[:PAGE_SIZE]]
        return _page(f'<ul class="products">{"".join(cards)}</ul>' if cards else "<p>Sorry, nothing was found.</p>")

    def _find(self, query: str) -> list[int]:
        titles = [listing["title"].lower() for listing in self.stock]
        if not self.is_ranked:
            return [n for n, title in enumerate(titles) if all(word in title for word in query.lower().split())]
        scores: Counter[int] = Counter()
        words = [set(re.findall(r"\w+", title)) for title in titles]
        for word in sorted(set(re.findall(r"\w+", query.lower()))):
            holders = [n for n in range(len(titles)) if word in words[n]]
            scores.update(dict.fromkeys(holders, math.log(len(titles) / max(1, len(holders)))))
        return [n for n, _ in scores.most_common()]


def _card(number: int, listing: Listing) -> str:
    return f'<li class="product"><h3><a href="/item/{number}">{escape(listing["title"])}</a></h3>{_price(listing)}</li>'


def _price(listing: Listing) -> str:
    return f'<span class="price">${float(listing["price"]):,.2f}</span>'


def _page(content: str) -> Reply:
    box = '<form action="/search"><input type="search" name="q"><button>Search</button></form>'
    return Reply(f'<html lang="en-US"><title>Rival</title><body><header>{box}</header><main>{content}</main>')


def classes_of(pairs: list[Listing]) -> dict[str, str]:
    """For each title, one title of all that the labels join to it."""
    same: defaultdict[str, set[str]] = defaultdict(set)
    for pair in pairs:
        titles = [pair["left"]["title"], pair["right"]["title"]]
        for group in [titles] if pair["same"] else [titles[:1], titles[1:]]:
            joined = {*group}.union(*(same[title] for title in group))
            same.update(dict.fromkeys(joined, joined))
    return {title: min(titles) for title, titles in same.items()}


def draw(
    pairs: list[Listing], classes: dict[str, str], seed: int, decoys: str = "all"
) -> tuple[list[Listing], list[Listing]]:
    """The person's products, each with the title that it is `stocked_as`, if any; and the rival's stock."""
    lot = random.Random(seed)
    pairs = lot.sample(pairs, len(pairs))
    datasets, matches = sorted({pair["dataset"] for pair in pairs}), {}
    for dataset in datasets:
        own = (p for p in pairs if p["dataset"] == dataset and p["same"] and p["left"]["title"] != p["right"]["title"])
        matches |= dict([*{classes[p["left"]["title"]]: p for p in own}.items()][: PRODUCTS // len(datasets)])
    stocked = set(lot.sample(sorted(matches), STOCKED))
    foreign = [pair for pair in pairs if classes[pair["right"]["title"]] not in matches]
    look_alikes = [pair for pair in foreign if classes[pair["left"]["title"]] in matches]
    stock = {}
    for pair in (
        *{"none": [], "labelled": look_alikes, "all": foreign[:OTHERS] + look_alikes}[decoys],
        *(matches[key] for key in sorted(stocked)),
    ):
        # A price that the data lacks is drawn near the other side's, whether the two are one product or not.
        price = float(pair["right"].get("price") or 0) or float(pair["left"].get("price") or 80) * lot.uniform(0.7, 1.3)
        stock[pair["right"]["title"]] = {"title": pair["right"]["title"], "price": max(price, 1)}
    products = [
        pair["left"] | {"stocked_as": pair["right"]["title"] if key in stocked else None}
        for key, pair in matches.items()
    ]
    return products, lot.sample(list(stock.values()), len(stock))


def shopbot(folder: Path, delay: float, *arguments: object) -> str:
    command = [sys.executable, "-m", "shopbot_scrapy", *map(str, arguments), "-s", f"DOWNLOAD_DELAY={delay}"]
    environment = os.environ | {"SHOPBOT_LEARNED_DIR": str(folder)}
    return subprocess.run(command, env=environment, check=True, capture_output=True, text=True).stdout


def compare(folder: Path, products: list[Listing], delay: float) -> list[Listing]:
    with (folder / "products.csv").open("w", encoding="utf-8", newline="") as file:
        rows = ([product.get(key) for key in ("title", "brand", "model", "price")] for product in products)
        csv.writer(file).writerows([["Name", "Brand", "Part number", "Price"], *rows])
    return json.loads(shopbot(folder, delay, "compare", folder / "products.csv", "--json"))


def verdict(product: Listing, row: Listing, stock: list[Listing]) -> str:
    found = stock[int(row["offers"][0]["url"].rpartition("/")[2])]["title"] if row["offers"] else None
    return "right" if found == product["stocked_as"] else "wrong" if found else "missed"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pairs", type=Path)
    parser.add_argument("--split", choices=["train", "valid"], default="valid")
    parser.add_argument("--seeds", type=int, nargs="+", default=range(201, 211))
    parser.add_argument("--decoys", choices=["none", "labelled", "all"], default="labelled")
    parser.add_argument("--ranked", action="store_true", help="the rival's search ranks, and wants no word for sure")
    parser.add_argument("--delay", type=float, default=0, help="between requests; above 0, the pace is measured too")
    parser.add_argument("--misses", action="store_true")
    options = parser.parse_args()
    with lzma.open(options.pairs, "rt", encoding="utf-8") as lines:
        everything = list(map(json.loads, lines))
    classes, pairs = classes_of(everything), [pair for pair in everything if pair["split"] == options.split]
    rival, totals = Rival(options.ranked, draw(pairs, classes, 0)[1]), Counter()
    with serve(rival) as home, tempfile.TemporaryDirectory() as folder:
        shopbot(Path(folder), 0, "learn", home)
        for seed in options.seeds:
            products, rival.stock = draw(pairs, classes, seed, options.decoys)
            rival.asked_at, started = [], time.monotonic()
            rows = compare(Path(folder), products, options.delay)
            seconds, requests, tally = time.monotonic() - started, len(rival.asked_at), Counter()
            for product, row in zip(products, rows, strict=True):
                (cell,) = row["shops"].values()
                tally.update([outcome := verdict(product, row, rival.stock), cell["status"]])
                if options.misses and outcome != "right":
                    shown = [offer["title"] for offer in row["offers"] or cell["candidates"]]
                    print(f"  {outcome}, {cell['reason']}: {product['title']} | {product['stocked_as']} | {shown}")
            pace = f", {seconds / (requests * options.delay):.2f} times what their pace allows" if options.delay else ""
            print(f"seed {seed}: {_figures(tally, 1)}; {requests} requests{pace}", flush=True)
            totals += tally
    print(f"mean: {_figures(totals, len(options.seeds))}")


def _figures(tally: Counter[str], draws: int) -> str:
    return ", ".join(f"{tally[name] / draws:.3g} {name}" for name in ("right", "wrong", "missed", "unsure"))


if __name__ == "__main__":
    main()
