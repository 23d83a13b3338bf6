"""The CPU time of comparing 60 products with a stored catalogue of 2,000, beside a live search of the same goods.

python -m benchmarks.catalogue_search ../shared/data/groceries.jsonl.xz
"""

import json
import lzma
import random
import resource
import sys
import tempfile
from pathlib import Path

from benchmarks.shopping_list import Supermarket
from tests.support import Bot, serving

GOODS, LISTED, UNSTOCKED, ON_A_PAGE, RUNS = 2000, 60, 20, 50, 3


class ClosedShop(Supermarket):
    """Its search is forbidden, and its category pages have everything."""

    robots = "User-agent: *\nDisallow: /search"

    def front(self) -> str:
        links = (f'<a href="/category/{number}">Aisle {number}</a>' for number in range(GOODS // ON_A_PAGE))
        return f"<nav>{' '.join(links)}</nav>{super().front()}"

    def answer(self, request):
        if not request.path.startswith("/category/"):
            return super().answer(request)
        start = int(request.path.rpartition("/")[2]) * ON_A_PAGE
        return f"<h1>Aisle</h1>{self.cards(self.goods[start : start + ON_A_PAGE])}"


def seconds_to_compare(shop: Supermarket, names: list[str]) -> float:
    with tempfile.TemporaryDirectory() as folder, serving(shop):
        bot, times = Bot(Path(folder)), []
        bot.learn(shop)
        (file := bot.folder / "list.txt").write_text("\n".join(names), encoding="utf-8")
        for _ in range(RUNS):
            before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            done = bot.spawn("shopbot_scrapy", "compare", file, "-s", "DOWNLOAD_DELAY=0")
            times.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)
        print(f"{bot.description(shop)['ask']['kind']}: {min(times):.2f} s; {done.stderr.splitlines()[-1]}")
    return min(times)


def main() -> None:
    with lzma.open(sys.argv[1]) as groceries:
        rows = [row for row in map(json.loads, groceries) if row["price"] and row["shop"] == "tesco.com"]
    rows = random.Random(1).sample(rows, GOODS + UNSTOCKED)
    names = [row["title"] for row in rows[-LISTED:]]
    stored, live = (seconds_to_compare(kind(rows[:GOODS]), names) for kind in (ClosedShop, Supermarket))
    print(f"ratio: {stored / live:.2f}")


if __name__ == "__main__":
    main()
