"""JSON answers as tables: a row for each record of a list, and a column for each path within a record."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from shopbot_scrapy.induction.json_cards import Card
from shopbot_scrapy.reading.json_wrapper import value_at
from shopbot_scrapy.reading.page import plain_words
from shopbot_scrapy.vocabulary import markup_pattern

_DEEPEST = 8
_BRANCHES = 4
_MOST_COLUMNS = 400
_IDENTIFIER = re.compile(r"[A-Za-z_]\w*", re.ASCII)


@dataclass(frozen=True, slots=True)
class Column:
    path: str
    values: Sequence[Any]

    def suggests(self, topic: str) -> bool:
        return markup_pattern(f"json.{topic}").search(self.words) is not None

    @property
    def words(self) -> str:
        return plain_words(self.path.replace("[0]", ""))

    @property
    def is_single(self) -> bool:
        """Whether it holds one value for each record, not one for each variant."""
        return "[]" not in self.path


@dataclass(frozen=True, slots=True)
class Table:
    columns: Sequence[Column]
    cards: Sequence[Card | None]
    """What the rendered page showed for each row."""

    def named(self, topic: str) -> list[Column]:
        return [column for column in self.columns if column.suggests(topic)]

    def beside_cards(self, values: Sequence[Any]) -> list[tuple[Any, Card]]:
        return [(value, card) for value, card in zip(values, self.cards, strict=True) if card]


def list_paths(value: Any, path: str = "", depth: int = 0) -> Iterator[str]:
    """An expression for each list of objects in an answer, and for each object that is such a list keyed by id."""
    if depth > _DEEPEST:
        return
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        yield path or "@"
        for index, item in enumerate(value[:_BRANCHES]):
            yield from list_paths(item, f"{path}[{index}]", depth + 1)
    elif isinstance(value, dict):
        if value and all(isinstance(item, dict) and re.search(r"\d", key) for key, item in value.items()):
            yield f"{path}.*".lstrip(".")
            return
        for key, item in value.items():
            yield from list_paths(item, _step(path, key), depth + 1)


def columns_of(records: Sequence[Any]) -> list[Column]:
    """The commonest paths, the shortest first."""
    counts = Counter(path for record in records for path in dict.fromkeys(_leaf_paths(record, "", 0)) if path)
    paths = sorted((path for path, _ in counts.most_common(_MOST_COLUMNS)), key=lambda path: path.count("."))
    return [Column(path, [value_at(path, record) for record in records]) for path in paths]


def _leaf_paths(value: Any, path: str, depth: int) -> Iterator[str]:
    if depth > _DEEPEST:
        return
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _leaf_paths(item, _step(path, key), depth + 1)
    elif isinstance(value, list):
        for step in ("[]", "[0]") if value else ():
            yield from _leaf_paths(value[0], path + step, depth + 1)
    else:
        yield path


def _step(path: str, key: str) -> str:
    name = key if _IDENTIFIER.fullmatch(key) else json.dumps(key, ensure_ascii=False)
    return f"{path}.{name}" if path else name
