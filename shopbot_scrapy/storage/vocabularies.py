"""The words that each shop uses, by which shops are chosen when there are too many to ask."""

from collections.abc import Mapping
from pathlib import Path

import msgspec

from shopbot_scrapy.storage.database import execute, execute_many

Vocabulary = dict[str, int]
"""A shop's commonest words, each with the number of texts that had it."""


def load_vocabularies(folder: Path) -> dict[str, Vocabulary]:
    rows = execute(folder, "SELECT shop_name(shop), vocabulary FROM shop_vocabularies")
    return {shop: msgspec.json.decode(words, type=Vocabulary) for shop, words in rows}


def save_vocabularies(folder: Path, vocabularies: Mapping[str, Vocabulary]) -> None:
    rows = [(shop, msgspec.json.encode(words)) for shop, words in vocabularies.items()]
    execute_many(folder, "REPLACE INTO shop_vocabularies VALUES (shop_id(?), ?)", rows)
