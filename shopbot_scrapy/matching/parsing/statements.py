"""What a specification's name and value say, apart from amounts."""

from collections.abc import Iterator, Mapping
from functools import lru_cache

from shopbot_scrapy.matching.lexicon import folded_words
from shopbot_scrapy.matching.text import fold, words_of
from shopbot_scrapy.vocabulary import phrases

_LONGEST_FACT = 3  # words


def is_yes(value: str) -> bool:
    return value.strip() in ("✓", "✔") or _first_word(value) in folded_words("specs.yes")


def is_no(value: str) -> bool:
    return value.strip() in ("✗", "✘", "0") or _first_word(value) in folded_words("specs.no")


@lru_cache(maxsize=1 << 12)
def says_what_it_is_for(name: str) -> bool:
    """Its value then names other goods: "Compatible with", "In the box"."""
    return bool(phrases("specs.other_goods").search(name))


def facts_in(specs: Mapping[str, str]) -> Iterator[str]:
    """The words that are as good as a title's: short values, and the names of what it has."""
    for name, value in specs.items():
        if is_yes(value):
            yield name
        elif len(value.split()) <= _LONGEST_FACT and not (is_no(value) or says_what_it_is_for(name)):
            yield value


def _first_word(value: str) -> str:
    return next(iter(words_of(fold(value[:20]))), "")
