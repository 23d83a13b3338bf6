"""Test queries: nonsense to learn the failure page, and words from the shop's own pages to get results."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import islice

from scrapy.http import TextResponse

from shopbot_scrapy.reading.pages.page import Element, text_of, tree_of
from shopbot_scrapy.reading.terms.money import find_amounts
from shopbot_scrapy.vocabulary import phrases

NONSENSE = ("qzvxkjwpt", "xjqwzkfv")

_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]{2,4}|\b[^\W\d_]{4,20}\b")
_FRAME = ("nav", "header", "footer")
_CARD_LEVELS = 4
_CARD_LENGTH = 800
_TITLE_LENGTHS = range(2, 200)
_PRICED_WEIGHT = 5
_MOST_TITLES = 600


def shown_titles(response: TextResponse) -> dict[str, bool]:
    """Texts that may be products' names, and whether each stands near a price."""
    targets: defaultdict[str, set[str | None]] = defaultdict(set)
    priced: dict[str, bool] = {}
    verdicts: dict[Element, bool | None] = {}
    for element in islice(tree_of(response).iter("a", "h2", "h3", "h4", "h5"), _MOST_TITLES):
        text = text_of(element)
        if len(text) in _TITLE_LENGTHS and next(element.iterancestors(*_FRAME), None) is None:
            targets[text].add(element.get("href"))
            priced[text] = priced.get(text) or _is_near_price(element, verdicts)
    # The same text on links to many places is a button: "Add to cart", "Details".
    return {text: near for text, near in priced.items() if len(targets[text] - {None}) < 3}


def telling_words(titles: Mapping[str, bool]) -> list[str]:
    """Words likely to find several products, best first, with each leading to other titles than those before it."""
    weights: Counter[str] = Counter()
    found_in: defaultdict[str, set[str]] = defaultdict(set)
    for title, priced in titles.items():
        for word in dict.fromkeys(_WORD.findall(title.lower())):
            if not phrases("search.filler").fullmatch(word):
                weights[word] += _PRICED_WEIGHT if priced else 1
                found_in[word].add(title)
    fresh, repeats = [], []
    covered: set[str] = set()
    for word, _ in weights.most_common():
        if found_in[word] <= covered:
            repeats.append(word)
        else:
            fresh.append(word)
        covered |= found_in[word]
    return fresh + repeats


def mentions(text: str, words: str) -> bool:
    """Whether any of the query's words is in the text."""
    text = text.casefold()
    return any(word in text for word in words.casefold().split())


def count_hits(response: TextResponse, words: str, failure: TextResponse, nonsense: str) -> int:
    """How many texts mention the query beyond those that the failure page has too, such as an echo of the query."""
    ours = Counter(text for text in _texts(response) if mentions(text, words))
    theirs = Counter(text.replace(nonsense, words.casefold()) for text in _texts(failure))
    return (ours - theirs).total()


def _texts(response: TextResponse) -> Iterable[str]:
    for element in tree_of(response).iter("*"):
        if element.tag not in ("script", "style", "title"):
            for text in (element.text, element.tail, element.get("title"), element.get("alt")):
                if text and not text.isspace():
                    yield " ".join(text.casefold().split())


def _is_near_price(element: Element, verdicts: dict[Element, bool | None]) -> bool:
    for block in (element, *islice(element.iterancestors(), _CARD_LEVELS)):
        if block not in verdicts:
            text = text_of(block)
            verdicts[block] = None if len(text) > _CARD_LENGTH else bool(find_amounts(text))
        if verdicts[block] is not False:
            return bool(verdicts[block])
    return False
