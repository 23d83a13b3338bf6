"""What an element's markup suggests that it is. The vocabulary is in hints.toml."""

import re
import tomllib
from functools import lru_cache
from pathlib import Path

from shopbot_scrapy.reading.page import Element, markup_words

HEADING_TAGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_NAMING_ATTRIBUTE = re.compile(
    r"class|id|role|itemprop|itemtype|data-(?:test|qa|auto|e2e|component)[a-z-]*|data-(?:at|cy|hook|tid|role|selector|ui)"
)

_WORDS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_SAYINGS = {name: re.compile("|".join(words), re.IGNORECASE) for name, words in _WORDS.pop("text").items()}
NOTHING_FOUND = _SAYINGS["nothing_found"]
ABOUT_SEARCH = _SAYINGS["about_search"]
OTHER_GOODS = _SAYINGS["other_goods"]
_PATTERNS = {hint: re.compile(rf"\b(?:{'|'.join(words)})\b") for hint, words in _WORDS.items()}


@lru_cache(maxsize=2**10)
def is_naming(attribute: str) -> bool:
    """Whether the attribute says what its element is, for style sheets, search engines or the shop's own tests."""
    return bool(_NAMING_ATTRIBUTE.fullmatch(attribute))


def markup_of(element: Element) -> str:
    """The element's tag, and the values of the attributes that name it."""
    return " ".join([element.tag, *(str(value) for name, value in element.items() if is_naming(str(name)))])


def hints_of(element: Element) -> frozenset[str]:
    return hints_in(markup_of(element))


@lru_cache(maxsize=2**14)
def hints_in(markup: str) -> frozenset[str]:
    names = markup.split()
    if len(names) > 1:
        return frozenset().union(*map(hints_in, names))
    words = markup_words(markup)
    hints = frozenset(hint for hint, pattern in _PATTERNS.items() if pattern.search(words))
    return hints - {"brand"} if "utility" in hints else hints  # "text-brand" is a colour
