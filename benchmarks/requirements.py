"""Searches with requirements at a shop whose values stand only on its product pages.

    python -m benchmarks.requirements /tmp/split/held-out/relevance-requirements.jsonl.xz

For each labelled query that has specifications, the shop is stocked with that query's offers. Their titles lose every
number, and each page has the real shop's specifications as a table.
The shop lists all its goods for any query, and their prices are drawn by lot.
"""

import json
import lzma
import random
import re
import statistics
import sys
import tempfile
from decimal import Decimal
from html import escape
from pathlib import Path
from typing import Any

from tests.support import Answer, Bot, Product, Shop, matching, serving


class Showroom(Shop):
    """It also has the usual goods, to be learned by."""

    offers: list[dict[str, Any]] = []

    def stock(self, offers: list[dict[str, Any]]) -> None:
        prices = random.Random(1).sample(range(10_000, 90_000), len(offers))
        self.offers, self.asked = offers, []
        self.goods = [
            Product(number, escape(f"{_without_numbers(offer['title'])} {_name(number)}"), Decimal(price).scaleb(-2))
            for number, (offer, price) in enumerate(zip(offers, prices, strict=True))
        ]

    def answer(self, request):
        if not (self.offers and request.path.startswith("/item/")):
            return super().answer(request)
        number = int(request.path.rpartition("/")[2])
        specs = self.offers[number].get("specs", {}).items()
        rows = "".join(f"<tr><th>{escape(name)}</th><td>{escape(value)}</td></tr>" for name, value in specs)
        return f"{self.product_page(self.goods[number])}<h2>Details</h2><table>{rows}</table>"

    def results(self, words: str, page: int) -> str | Answer:
        if not self.offers or matching(words):
            return super().results(words, page)
        return f"<h1>Results for {escape(words)}</h1>{self.cards(self.goods)}"


def _without_numbers(title: str) -> str:
    """And without the unit after one."""
    units = "inch|inches|pulgadas|pouces|kg|kilos?|litros?|liter|l|w|watt|gb|go|to|tb|hz|ms|stunden|std|trs?|tours|rpm"
    return " ".join(re.sub(rf"\S*\d\S*(?: (?:{units})\b)?", " ", title, flags=re.IGNORECASE).split())


def _name(number: int) -> str:
    """Tells apart two titles that differed only in their numbers."""
    return f"V{'aeiou'[number % 5]}r{'aeiou'[number // 5 % 5]}n"


def main() -> None:
    with lzma.open(sys.argv[1]) as lines:
        cases = [case for case in map(json.loads, lines) if all("specs" in offer for offer in case["offers"])]
    for case in cases:  # a search leaves these out, and the labels do not
        case["offers"] = [offer for offer in case["offers"] if "refurbished" not in offer["title"].lower()]
    leads, pages = [], []
    with tempfile.TemporaryDirectory() as folder, serving(Showroom()) as shop:
        (bot := Bot(Path(folder))).learn(shop)
        for case in (case for case in cases if any(offer["label"] == "exact" for offer in case["offers"])):
            shop.stock(case["offers"])
            best = min(
                one.price for one, offer in zip(shop.goods, shop.offers, strict=True) if offer["label"] == "exact"
            )
            found = bot.shop(case["query"])
            first = next(iter(found.offers), None)
            leads.append(bool(first and first["match"] == "exact" and Decimal(first["price"]) == best))
            pages.append((sum(asked.path.startswith("/item/") for asked in shop.asked), len(shop.goods)))
            if not leads[-1] and "--misses" in sys.argv:
                print(
                    case["query"],
                    found.stderr,
                    [one.title for one in shop.goods if one.price == best],
                    first and first["title"],
                )
    opened, listed = (statistics.fmean(counts) for counts in zip(*pages, strict=True))
    print(f"the cheapest that meets the query leads in {sum(leads)} of {len(leads)} searches")
    print(f"pages opened in a search: {opened:.1f} of {listed:.1f} offers on average, and {max(pages)[0]} at most")


if __name__ == "__main__":
    main()
