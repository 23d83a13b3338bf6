"""Word lists of regular expressions, and the plain spelling that they are matched against."""

import re
import tomllib
from functools import lru_cache
from pathlib import Path

from shopbot_scrapy.reading.page import Element

_REMEMBERED = 4096  # pages repeat their class names
_NAMING_ATTRIBUTES = frozenset({"name", "id", "class", "role", "itemprop", "data-testid", "data-test"})
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[\W_]+")


class Vocabulary:
    """A pattern for each topic, compiled when it is first needed."""

    def __init__(self, lists: dict[str, list[str]]) -> None:
        self._lists = lists
        self._patterns: dict[str, re.Pattern[str]] = {}

    def __getitem__(self, topic: str) -> re.Pattern[str]:
        if topic not in self._patterns:
            self._patterns[topic] = re.compile("|".join(self._lists[topic]))
        return self._patterns[topic]

    def mentions(self, topic: str, words: str) -> bool:
        return self[topic].search(words) is not None


def load_vocabulary(path: Path) -> Vocabulary:
    """From a TOML file of topics, each a list of regular expressions."""
    return Vocabulary(tomllib.loads(path.read_text(encoding="utf-8")))


def plain_words(*texts: str | None) -> str:
    """Prose and identifiers alike as lower-case words.

    >>> plain_words("ctl00$txtSearch_box", None, "Go!")
    'ctl00 txt search box go'
    """
    return _WORD_BREAK.sub(" ", " ".join(filter(None, texts))).strip().lower()


_remembered_words = lru_cache(_REMEMBERED)(plain_words)


def names_of(element: Element) -> str:
    """What the page's author called the element."""
    return _remembered_words(*[value for name, value in element.items() if name in _NAMING_ATTRIBUTES])
