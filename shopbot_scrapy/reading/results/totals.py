"""How many results a shop says that it has, in a page's text or in an answer's headers."""

import re
from collections import Counter
from collections.abc import Iterator
from enum import IntEnum
from itertools import islice, pairwise

from scrapy.http import HtmlResponse, TextResponse

from shopbot_scrapy.reading.pages.json_data import is_json
from shopbot_scrapy.reading.pages.page import UNSHOWN_TAGS, Element, is_hidden, plain_words, squeeze, text_of, tree_of
from shopbot_scrapy.vocabulary import markup_pattern, phrases

_LONGEST_STATEMENT = 160
_LONGEST_GAP = 24
_MOST_PARTS = 8
_SHORTEST_LIST = 8
_NEARBY_LEVELS = 4
_DIGIT = re.compile(r"\d")
_AMOUNT = re.compile(r"[$€£¥₹%]|\d[.,]\d\d?(?!\d)")
_COUNT = re.compile(r"(?<![\dA-Za-z.,])(?:\d{1,3}(?:[.,'’٬ ]\d{3}){1,2}|\d{1,8})(?![\dA-Za-z]|[.,]\d)")
_DASH = re.compile(r" ?[-–—‐~〜～] ?")
_ITEM_RANGE = re.compile(r"(?!bytes)[a-z]*[ =]?\d+-\d+/(\d{1,9})")
_EMPHASIS = frozenset({"b", "strong", "em"})
_NOT_STATEMENTS = UNSHOWN_TAGS | {"a", "label", "button", "footer"}


class _Form(IntEnum):
    """Surest first."""

    SPAN = 0  # 1-24 of 310
    SHARE = 1  # 24 of 310
    RESULTS = 2  # 310 results
    GOODS = 3  # 310 products


def stated_total(response: TextResponse, shown: int) -> int | None:
    """For an answer that lists `shown` results. Of statements that are equally sure, the smallest counts."""
    if (total := _in_headers(response)) is not None or not isinstance(response, HtmlResponse) or is_json(response):
        return total
    found = [
        (form, total)
        for element, text in _short_texts(tree_of(response))
        for form, total in _statements(text, shown)
        if _is_about(total, shown) or total > shown
        if form <= _Form.SHARE or _speaks_for_the_list(element)
    ]
    return min(found)[1] if found else None


def _in_headers(response: TextResponse) -> int | None:
    for name, values in response.headers.items():
        value = values[0].decode("latin-1") if values else ""
        if items := _ITEM_RANGE.fullmatch(value):
            return int(items[1])
        if _COUNT.fullmatch(value) and markup_pattern("requests.total_header").search(name.decode("latin-1").lower()):
            return _number(value)
    return None


def _short_texts(root: Element) -> Iterator[tuple[Element, str]]:
    """The text round each number that is in no link, control, list or price."""
    taken: set[Element] = set()
    walk = [root]
    while walk:
        element = walk.pop()
        own = element.text or ""
        for child in _parts(element) if len(element) >= _SHORTEST_LIST else element:
            own += child.tail or ""
            if child.tag not in _NOT_STATEMENTS:
                walk.append(child)
        if not _DIGIT.search(own) or len(own := own.strip()) > 4 * _LONGEST_STATEMENT or _AMOUNT.search(own):
            continue
        # A number that is set off by itself has its words in the element round it.
        parent = element.getparent()
        statement = parent if parent is not None and not any(map(str.isalpha, own)) else element
        if statement not in taken:
            taken.add(statement)
            is_small = next(islice(statement.iter(), _MOST_PARTS, None), None) is None
            if len(text := text_of(statement) if is_small else _loose_text(statement)) <= _LONGEST_STATEMENT:
                yield statement, text


def _loose_text(block: Element) -> str:
    """What stands in a larger block, such as a form that sorts, with no element of its own but for emphasis."""
    parts = ((child.text or "" if child.tag in _EMPHASIS else " ") + (child.tail or "") for child in block)
    return squeeze("".join([block.text or "", *parts]))


def _parts(element: Element) -> list[Element]:
    """Its children, but for the items of a list, which are most of a page and never hold the total."""
    kinds = [(child.tag, child.get("class", "")[:12]) for child in element]
    commonest, count = Counter(kinds).most_common(1)[0]
    is_list = count >= _SHORTEST_LIST and (commonest[1] or commonest[0] in ("li", "article"))
    return [child for child, kind in zip(element, kinds, strict=True) if not (is_list and kind == commonest)]


def _statements(text: str, shown: int) -> Iterator[tuple[_Form, int]]:
    counts = list(_COUNT.finditer(text))
    numbers = [_number(count[0]) for count in counts]
    edges = [0, *(edge for count in counts for edge in count.span()), len(text)]
    gaps = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    for place, (first, second) in enumerate(pairwise(numbers)):
        before, between, after = gaps[place : place + 3]
        if phrases("pagination.page").match_end(before):
            continue
        if first <= second and _is_about(second - first + 1, shown) and _joins_a_span(between):
            if place + 2 < len(numbers) and numbers[place + 2] >= second and _leads_to_a_total(after):
                yield _Form.SPAN, numbers[place + 2]
            elif place and numbers[place - 1] >= second and _noun_after(before):
                yield _Form.SPAN, numbers[place - 1]
        is_share = first <= second and _is_about(first, shown) and _leads_to_a_total(between)
        # "4 of 5" is more often a rating, or a step in a carousel.
        if is_share and (_noun_after(after) or _noun_after(between) or first == shown > 5):
            yield _Form.SHARE, second
    for place, number in enumerate(numbers):
        if form := _noun_after(gaps[place + 1]) or (None if place else _noun_before(gaps[0])):
            yield form, number


def _joins_a_span(text: str) -> bool:
    return bool(_DASH.fullmatch(text)) or (len(text) <= 6 and text.strip().isalpha() and not _leads_to_a_total(text))


def _leads_to_a_total(text: str) -> bool:
    return len(text) <= _LONGEST_GAP and bool(phrases("totals.of").search(text))


def _noun_after(text: str) -> _Form | None:
    return _form_of(phrases("totals.results", "totals.goods").match(text.lstrip("+ ")[:_LONGEST_GAP]))


def _noun_before(text: str) -> _Form | None:
    """As in "Results: 310" and "Products (310)"."""
    is_label = text.rstrip().endswith((":", "：", "("))
    return _form_of(phrases("totals.results", "totals.goods").match_end(text)) if is_label else None


def _form_of(key: str | None) -> _Form | None:
    return None if key is None else _Form.RESULTS if key == "totals.results" else _Form.GOODS


def _speaks_for_the_list(element: Element) -> bool:
    """And not for the cart, a filter or one product."""
    nearby = (element, *islice(element.iterancestors(), _NEARBY_LEVELS))
    names = plain_words(*(node.get(name) for node in nearby[:3] for name in ("class", "id")))
    is_in_an_item = any(node.tag == "li" and node.find(".//a") is not None for node in nearby)
    return not (is_in_an_item or is_hidden(element) or markup_pattern("requests.not_total_text").search(names))


def _is_about(count: int, shown: int) -> bool:
    """Sponsored tiles add to a page, and repeats take from it."""
    return abs(count - shown) <= 0.3 * max(count, shown)


def _number(text: str) -> int:
    return int("".join(_DIGIT.findall(text)))
