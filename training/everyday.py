"""Shopping-list queries, each with labelled titles from one supermarket.

The titles may not be redistributed, so only their labels are kept here, and each list is drawn anew from
`groceries.jsonl.xz`. The labels go by position: any change to the draw voids them. That is why this module shares no
code with the package.
"""

import hashlib
import json
import lzma
import re
import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

LABELS_FILE = Path(__file__).with_name("everyday_labels.toml")
LABELS = {"e": "exact", "s": "substitute", "c": "complement", "i": "irrelevant"}
LANGUAGES = {"tesco.com": "en", "aldi.co.uk": "en", "walmart.ca": "en", "rewe.de": "de", "dia.es": "es"}
PLURAL_ENDINGS = {
    "en": re.compile(r"(?<=rr)ies$|(?<=o)es$|(?<=[cs]h)es$|(?<!s)s$"),
    "de": re.compile(r"(?<=[elr])n$"),
    "es": re.compile(r"(?<=[lnr])es$|s$"),
}
MAX_OFFERS = 20

Product = Mapping[str, str]
Shelf = list[tuple[str, Product]]
"""A shop's products, each after its folded title."""


def fold(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))


def read_shelves(data: Path) -> dict[str, Shelf]:
    shelves: dict[str, Shelf] = defaultdict(list)
    for line in lzma.decompress((data / "groceries.jsonl.xz").read_bytes()).splitlines():
        product = json.loads(line)
        shelves[product["shop"]].append((fold(product["title"]), product))
    return shelves


def draw(entry: Mapping[str, str], shelf: Shelf) -> list[Product]:
    """A stable sample of what a simple search finds: titles that hold every word, if only inside a longer one."""
    plural = PLURAL_ENDINGS[LANGUAGES[entry["shop"]]]
    stems = [plural.sub("", word) for word in fold(entry.get("search", entry["query"])).split()]
    hits = [product for title, product in shelf if all(stem in title for stem in stems)]
    hits.sort(key=lambda product: hashlib.sha256(f"{entry['query']}\n{product['title']}".encode()).digest())
    return hits[:MAX_OFFERS]


def case(entry: Mapping[str, str], shelf: Shelf) -> dict[str, Any]:
    products, letters = draw(entry, shelf), entry["labels"].replace(" ", "")
    if len(letters) != len(products):
        raise ValueError(
            f"{LABELS_FILE.name} has {len(letters)} labels for {entry['query']!r} at {entry['shop']}, "
            f"but {len(products)} titles were drawn. Has groceries.jsonl.xz or the draw changed?"
        )
    offers = [
        {"title": product["title"], "price": product["price"], "label": LABELS[letter]}
        for product, letter in zip(products, letters, strict=True)
    ]
    return {"dataset": "groceries", "language": LANGUAGES[entry["shop"]], "query": entry["query"], "offers": offers}


def cases(data: Path) -> list[dict[str, Any]]:
    """The labelled lists, in the format of `relevance-everyday.jsonl.xz`."""
    shelves = read_shelves(data)
    entries = tomllib.loads(LABELS_FILE.read_text(encoding="utf-8"))["queries"]
    return [case(entry, shelves[entry["shop"]]) for entry in entries]
