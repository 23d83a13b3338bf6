"""The words that ShopBot knows: one file for each language, and markup.toml for names that belong to none.

A key is a section and a name, as in "stock.in_stock". languages/en.toml explains each key.
"""

import re
import tomllib
from functools import cache
from pathlib import Path

from shopbot_scrapy.vocabulary.matcher import Phrases

__all__ = ["FOLDER", "LANGUAGES", "Phrases", "markup", "markup_pattern", "phrases", "words", "words_by_language"]

FOLDER = Path(__file__).parent
LANGUAGES = tuple(sorted(path.stem for path in (FOLDER / "languages").glob("*.toml")))

_SECTION_HEADER = re.compile(r"\n\[(\w+)\] *(?=\n)")


def words_by_language(key: str) -> dict[str, list[str]]:
    """Each language's list, as written.

    >>> words_by_language("actions.cart")["en"][0]
    'cart'
    """
    return {language: _list(f"languages/{language}", key) for language in LANGUAGES}


def words(key: str, *languages: str) -> list[str]:
    """The lists of these languages, or of all, joined and without repeats."""
    lists = (_list(f"languages/{language}", key) for language in languages or LANGUAGES)
    return list(dict.fromkeys(word for listed in lists for word in listed))


@cache
def phrases(*keys: str) -> Phrases:
    """A matcher for these keys in every language. It reads the files when it is first used.

    >>> phrases("actions.cart", "actions.checkout").search("View your basket (2)")
    'actions.cart'
    """
    return Phrases((phrase, key) for key in keys for phrase in words(key))


def markup(key: str) -> list[str]:
    """A list of regular expressions from markup.toml."""
    return _list("markup", key)


@cache
def markup_pattern(key: str) -> re.Pattern[str]:
    """One pattern for any entry of that list."""
    return re.compile("|".join(markup(key)))


def _list(file: str, key: str) -> list[str]:
    section, _, name = key.partition(".")
    try:
        return _section(file, section)[name]
    except KeyError:
        raise KeyError(f"vocabulary/{file}.toml lacks {key}") from None


@cache
def _section(file: str, section: str) -> dict[str, list[str]]:
    """A search needs a few sections of every file, and parsing the rest would hold up its first offer."""
    return tomllib.loads(_section_texts(file)[section])


@cache
def _section_texts(file: str) -> dict[str, str]:
    parts = _SECTION_HEADER.split("\n" + (FOLDER / f"{file}.toml").read_text(encoding="utf-8-sig"))
    return dict(zip(parts[1::2], parts[2::2], strict=True))
