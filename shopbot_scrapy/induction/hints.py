"""What an element's markup suggests that it is."""

import re
from functools import lru_cache

from shopbot_scrapy.reading.pages.page import Element, markup_words
from shopbot_scrapy.vocabulary import markup as markup_names
from shopbot_scrapy.vocabulary import phrases

HEADING_TAGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_NAMING_ATTRIBUTE = re.compile(
    r"class|id|role|itemprop|itemtype|data-(?:test|qa|auto|e2e|component)[a-z-]*|data-(?:at|cy|hook|tid|role|selector|ui)"
)

NOTHING_FOUND = phrases("results.nothing_found")
ABOUT_SEARCH = phrases("results.about_search")
OTHER_GOODS = phrases("results.other_goods")
_HINTS = (
    *("frame", "side", "list", "results", "sorter", "pager", "record"),
    *("title", "not_title", "sku", "brand", "badge", "unseen", "icon", "state", "utility"),
)
_PATTERNS = {hint: re.compile(rf"\b(?:{'|'.join(markup_names(f'elements.{hint}'))})\b") for hint in _HINTS}
_ACTION_NAMES = re.compile(rf"\b(?:{'|'.join(markup_names('elements.action'))})\b")
_ACTIONS = phrases("actions.cart", "actions.wish_list", "actions.sign_in")


@lru_cache(maxsize=2**10)
def is_naming(attribute: str) -> bool:
    """Whether the attribute says what its element is, for style sheets, search engines or the shop's own tests."""
    return bool(_NAMING_ATTRIBUTE.fullmatch(attribute))


def markup_of(element: Element) -> str:
    """The element's tag, and the values of the attributes that name it."""
    return " ".join([element.tag, *[str(value) for name, value in element.items() if is_naming(name)]])


def hints_of(element: Element) -> frozenset[str]:
    return hints_in(markup_of(element))


@lru_cache(maxsize=2**14)
def hints_in(markup: str) -> frozenset[str]:
    names = markup.split()
    return frozenset().union(*map(hints_in, names)) if len(names) > 1 else _hints_in_words(markup_words(markup))


@lru_cache(maxsize=2**13)
def _hints_in_words(words: str) -> frozenset[str]:
    """Numbered names, such as "item-1042", all come to the same words."""
    hints = frozenset([hint for hint, pattern in _PATTERNS.items() if pattern.search(words)])
    return hints - {"brand"} if "utility" in hints else hints  # "text-brand" is a colour


@lru_cache(maxsize=2**10)
def names_action(markup: str) -> bool:
    """Whether these names, or this address, speak of the cart, the wish list, reviews or the like."""
    words = markup_words(markup)
    return bool(_ACTION_NAMES.search(words) or _ACTIONS.search(words))
