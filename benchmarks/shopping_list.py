"""Plans an everyday shopping list at two shops that are stocked with real supermarkets' titles and prices.

    python -m benchmarks.shopping_list ../shared/data/groceries.jsonl.xz test

It prints each line beside what the plan buys, to be labelled. The shops search as most do: they want every word.
"""

import argparse
import json
import lzma
import re
import tempfile
import tomllib
from contextlib import ExitStack
from decimal import Decimal
from html import escape
from pathlib import Path

from tests.support import Answer, Bot, Product, Shop, serving

SUPERMARKETS = ("tesco.com", "aldi.co.uk")


class Supermarket(Shop):
    page_size = 24

    def __init__(self, rows: list[dict[str, str]]) -> None:
        super().__init__()
        self.goods = [Product(number, escape(row["title"]), Decimal(row["price"])) for number, row in enumerate(rows)]
        self.stems = [_stems(row["title"]) for row in rows]

    def answer(self, request):
        if request.path.startswith("/item/"):
            return self.product_page(self.goods[int(request.path.rpartition("/")[2])])
        return super().answer(request)

    def frame(self, content: str) -> str:
        return super().frame(content.replace(">$", ">£")).replace("en-US", "en-GB")

    def front(self) -> str:
        return f"<h1>Welcome</h1>{self.cards(self.goods[::300])}"

    def results(self, words: str, page: int) -> str | Answer:
        """The shortest titles come first, as they do under BM25."""
        wanted = _stems(words)
        hits = [(len(stems), one.id) for one, stems in zip(self.goods, self.stems, strict=True) if wanted <= stems]
        shown = [self.goods[number] for _, number in sorted(hits)[(page - 1) * self.page_size : page * self.page_size]]
        if not shown:
            return f"<h1>Search</h1><p>Sorry, nothing matches {escape(words)}.</p>"
        pager = self.pager(words, page + 1) if page * self.page_size < len(hits) else ""
        return f"<h1>Results for {escape(words)}</h1>{self.cards(shown)}{pager}"


def _stems(text: str) -> set[str]:
    return {re.sub(r"(?<=...)(?:ies|es|s|e|y)$", "", word) for word in re.findall(r"\w+", text.lower())}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groceries", type=Path)
    parser.add_argument("lines", help="`tuning`, `test`, or a file")
    arguments = parser.parse_args()
    with lzma.open(arguments.groceries) as groceries:
        rows = [row for row in map(json.loads, groceries) if row["price"]]
    lists = tomllib.loads(Path(__file__).with_name("shopping_lines.toml").read_text(encoding="utf-8"))
    lines = lists.get(arguments.lines) or Path(arguments.lines).read_text(encoding="utf-8").splitlines()
    with ExitStack() as stack:
        bot = Bot(Path(stack.enter_context(tempfile.TemporaryDirectory())))
        shops = [Supermarket([row for row in rows if row["shop"] == name]) for name in SUPERMARKETS]
        bot.learn(*(stack.enter_context(serving(shop)) for shop in shops))
        (file := bot.folder / "list.txt").write_text("\n".join(lines), encoding="utf-8")
        plan = json.loads(bot.shopbot("basket", file, "--json", "-s", "DOWNLOAD_DELAY=0").stdout)
    for line in plan["lines"]:
        bought = " + ".join(f"{one['quantity']} × {one['offer']['title']} at {one['cost']}" for one in line["items"])
        print(f"{line['typed']:28} {bought or 'NOT BOUGHT: ' + line['notes'][0]}")


if __name__ == "__main__":
    main()
