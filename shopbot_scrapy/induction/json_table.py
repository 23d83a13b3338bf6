"""JSON answers as tables: a row for each record of a list, and a column for each path within a record."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from shopbot_scrapy.induction.json_cards import Card
from shopbot_scrapy.reading.pages.json_data import DEEPEST, member_path, value_at
from shopbot_scrapy.reading.pages.page import plain_words
from shopbot_scrapy.vocabulary import markup_pattern

_BRANCHES = 4
_MOST_COLUMNS = 400
_LABEL_KEYS = ("name", "key", "code", "type", "id")
_LABEL = re.compile(r"[A-Za-z][\w .-]{0,40}")


@dataclass(frozen=True, slots=True)
class Column:
    path: str
    values: Sequence[Any]

    def suggests(self, topic: str) -> bool:
        return markup_pattern(f"json.{topic}").search(self.words) is not None

    @property
    def words(self) -> str:
        return plain_words(re.sub(r"\[0\]|\?\w+==|(?<='\])\.value", "", self.path))

    @property
    def is_single(self) -> bool:
        """Whether it holds one value for each record, not one for each variant."""
        return "[]" not in self.path

    @property
    def is_one_of_many(self) -> bool:
        """Whether it picks one object from a list, such as the first variant, and so may not speak for the record."""
        return "]." in self.path.replace("[].", "")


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
    if depth > DEEPEST:
        return
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        yield path or "@"
        for index, item in enumerate(value[:_BRANCHES]):
            yield from list_paths(item, f"{path}[{index}]", depth + 1)
        if len(value) > 1 and isinstance(value[0], dict):  # results in groups
            groups = (
                key for key, item in value[0].items() if isinstance(item, list) and item and isinstance(item[0], dict)
            )
            yield from (f"{member_path(f'{path}[]', key)}[]" for key in groups)
    elif isinstance(value, dict):
        if value and all(isinstance(item, dict) and re.search(r"\d", key) for key, item in value.items()):
            yield f"{path}.*".lstrip(".")
            return
        for key, item in value.items():
            yield from list_paths(item, member_path(path, key), depth + 1)


def columns_of(records: Sequence[Any]) -> list[Column]:
    """The commonest paths, the shortest first."""
    counts = Counter(path for record in records for path in dict.fromkeys(_leaf_paths(record, "", 0)) if path)
    paths = sorted((path for path, _ in counts.most_common(_MOST_COLUMNS)), key=lambda path: path.count("."))
    return [Column(path, [value_at(path, record) for record in records]) for path in paths]


def _leaf_paths(value: Any, path: str, depth: int) -> Iterator[str]:
    if depth > DEEPEST:
        return
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _leaf_paths(item, member_path(path, key), depth + 1)
    elif isinstance(value, list):
        for step in ("[]", "[0]") if value else ():
            yield from _leaf_paths(value[0], path + step, depth + 1)
        yield from _labelled_values(value, path) if "[]" not in path else ()
    else:
        yield path


def _labelled_values(items: list[Any], path: str) -> Iterator[str]:
    """For a list such as `[{"name": "price", "value": 5}, ...]`, whose order says nothing."""
    for item in items:
        if isinstance(item, dict) and "value" in item and not isinstance(item["value"], dict):
            key = next((key for key in _LABEL_KEYS if isinstance(item.get(key), str)), None)
            if key and _LABEL.fullmatch(item[key]):
                yield f"({path}[?{key}=='{item[key]}'].value)[0]"
