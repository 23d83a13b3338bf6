"""How often are two titles that ShopBot shows as one product really one?

    python benchmarks/grouping.py FOLDER

FOLDER has `pairs.jsonl.xz`, `results*.jsonl.xz` and `catalogues/`. Figures count pairs of differing titles in a group.

- valid: each data set's listings outside the training split, the left ones as one shop and the right ones as another.
  Only labelled pairs are counted, since most others have no label.
- catalogues: the four catalogues as four shops. A pair is right only if the labels join it. Their titles come from the
  training pairs.
- lists: real result pages, whose titles are taken to be different products. Each is grouped as the one shop that it is,
  and again as if every offer came from a shop of its own.
"""

import argparse
import json
import lzma
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from decimal import Decimal
from itertools import combinations
from pathlib import Path
from typing import Any

from shopbot_scrapy.items import Offer
from shopbot_scrapy.matching.grouping import group_offers

Record = Mapping[str, Any]
TitlePairs = set[frozenset[str]]


def read(path: Path) -> Iterator[Record]:
    with (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def offer(shop: str, record: Record) -> Offer:
    total = Decimal(record["price"]) if record.get("price") else None
    return Offer(shop=shop, title=record["title"], brand=record.get("brand"), total=total)


def title_pairs(groups: Iterable[Iterable[str]]) -> TitlePairs:
    return {frozenset(pair) for titles in groups for pair in combinations(set(titles), 2)}


def grouped(offers: Iterable[Offer]) -> TitlePairs:
    return title_pairs([each.title for each in group] for group in group_offers(offers))


def figures(said: TitlePairs, same: TitlePairs) -> dict[str, float]:
    right = len(said & same)
    return {"pairs": len(said), "precision": round(right / len(said), 3), "recall": round(right / len(same), 3)}


def titles_of(pair: Record) -> frozenset[str]:
    return frozenset((pair["left"]["title"], pair["right"]["title"]))


def on_valid(pairs: list[Record]) -> dict[str, float]:
    valid = [pair for pair in pairs if pair["split"] != "train"]
    datasets: dict[str, list[Offer]] = defaultdict(list)
    for pair in valid:
        datasets[pair["dataset"]] += [offer(side, pair[side]) for side in ("left", "right")]
    said = set().union(*map(grouped, datasets.values())) & set(map(titles_of, valid))
    return figures(said, {titles_of(pair) for pair in valid if pair["same"] and len(titles_of(pair)) > 1})


def on_catalogues(folder: Path, pairs: list[Record]) -> dict[str, float]:
    offers = [offer(path.stem, record) for path in sorted(folder.glob("*.jsonl")) for record in read(path)]
    products = {each.title: {each.title} for each in offers}
    for titles in (titles_of(pair) for pair in pairs if pair["same"]):
        if titles <= products.keys():
            joined = set().union(*(products[title] for title in titles))
            products.update(dict.fromkeys(joined, joined))
    return figures(grouped(offers), title_pairs(products.values()))


def on_lists(paths: Iterable[Path]) -> dict[str, int]:
    pages = [page for path in paths for site in read(path) for page in site["pages"]]
    lists = [[offer("shop", record) for record in page.get("records", ())] for page in pages]
    apart = [[replace(each, shop=str(number)) for number, each in enumerate(offers)] for offers in lists]
    return {
        "offers": sum(map(len, lists)),
        "pairs_at_one_shop": sum(len(grouped(offers)) for offers in lists),
        "pairs_at_many_shops": sum(len(grouped(offers)) for offers in apart),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    pairs = list(read(folder / "pairs.jsonl.xz"))
    print("valid", on_valid(pairs))
    print("catalogues", on_catalogues(folder / "catalogues", pairs))
    print("lists", on_lists(folder.glob("results*.jsonl.xz")))


if __name__ == "__main__":
    main()
