"""How to reach a search's further pages: by the shop's own link, or by a rule learned from its requests."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from difflib import SequenceMatcher
from typing import Any, Self
from urllib.parse import urlsplit
from weakref import WeakKeyDictionary

from msgspec import Struct
from scrapy.http import HtmlResponse, Request, TextResponse

from shopbot_scrapy.errors import UnreadablePageError
from shopbot_scrapy.reading.pages.fragments import find_more_address, markup_of
from shopbot_scrapy.reading.pages.json_data import is_json, json_of, outer_values
from shopbot_scrapy.reading.pages.locator import Locator, located_values
from shopbot_scrapy.reading.pages.page import absolute_url, plain_words
from shopbot_scrapy.reading.results.pagination import find_next_page
from shopbot_scrapy.vocabulary import markup_pattern
from shopbot_scrapy.ways.keys import credentials_in, locate, read_key, with_key_slot
from shopbot_scrapy.ways.slots import Number, RequestTemplate
from shopbot_scrapy.ways.way import ResultPage

FROM_A_SCRIPT = {"X-Requested-With": "XMLHttpRequest"}

_PAGE_PARAMETERS = (("page", 0), ("page", 1), ("p", 1), ("paged", 1), ("pg", 1))
_OFFSET_PARAMETERS = ("offset", "start")
_LINK_HEADER = re.compile(r'<([^<>]+)>[^,<]*rel="?next\b')
_CURSOR_LENGTHS = range(2, 2000)
_MOST_CURSORS = 3
_LARGEST_STEP = 1000
_LINKS: WeakKeyDictionary[TextResponse, Request | None] = WeakKeyDictionary()


class Paging(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """With neither `parameter` nor `request`, the way's own request has the counters."""

    parameter: str | None = None
    """The parameter that counts, from `first` and by `step`."""
    first: int = 1
    step: int = 1
    page_size: int
    """A page with fewer results than this is the last, unless the shop's total says otherwise."""
    request: RequestTemplate | None = None
    """What fetches each page after the first."""
    cursors: dict[str, Locator] = {}
    """For its slots: values that it takes from the page before."""
    tokens: dict[str, Locator] = {}
    """For its slots: values that it takes from the first page."""

    @classmethod
    def from_example(cls, first: ResultPage, second: RequestTemplate, words: str) -> Self | None:
        """The rule that explains each value in the second page's request that the first page's lacks."""
        assert first.response.request
        before, second = RequestTemplate.of(first.response.request, {}).with_words(words), second.with_words(words)
        values = [(locator, text) for locator, value in _likeliest_first(first.response) if (text := _as_text(value))]
        cursors: dict[str, Locator] = {}
        tokens: dict[str, Locator] = {}
        second = _with_cursors(second, before, [(at, text) for at, text in values if not text.isdecimal()], cursors)
        for name, value in credentials_in(second).items():
            if at := locate([(value, first.response)]):
                second, tokens[name] = with_key_slot(second, name, value), at
        changes = dict(_changed_numbers(before, second))
        counters = {new: count for new, old in changes.items() if (count := _counter(new, old, first.size))}
        unexplained = {str(number.value) for number in changes if number not in counters}
        handed_out = [(at, text) for at, text in values if text in unexplained]
        # The page's size at the shop may differ from what was read, by sponsored tiles or repeats.
        for new, old in changes.items():
            if new not in counters and str(new.value) not in dict(handed_out).values():
                counters |= {new: (old, new.value)} if old is not None and 0 <= old < new.value <= _LARGEST_STEP else {}
        second = _with_cursors(second.with_counters(counters), None, handed_out, cursors)
        return (
            cls(page_size=first.size, request=second, cursors=cursors, tokens=tokens) if counters or cursors else None
        )

    def value(self, page: int) -> int:
        return self.first + (page - 1) * self.step

    def goes_on_from(self, page: ResultPage) -> bool:
        """A total that equals the first page's size may only be that size."""
        has_all = page.seen == page.total and page.number > 1
        has_more = page.seen < (page.total or 0) or (page.size >= self.page_size and not has_all)
        return has_more and all(_as_text(at.read(page.response)) for at in self.cursors.values())

    def slot_values(self, page: ResultPage) -> dict[str, str]:
        """For the request that follows this page."""
        cursors = {name: _as_text(at.read(page.response)) for name, at in self.cursors.items()}
        return cursors | {f"key:{name}": read_key(name, at, page.first.response) for name, at in self.tokens.items()}

    def describe(self) -> str:
        if self.cursors:
            return f"by a cursor from {' and '.join(at.describe() for at in self.cursors.values())}"
        return f"by counting in {self.parameter or 'the request'}, {self.page_size} a page"


def usual_pagings(page_size: int) -> Iterator[Paging]:
    for name, first in _PAGE_PARAMETERS:
        yield Paging(parameter=name, first=first, page_size=page_size)
    for name in _OFFSET_PARAMETERS:
        yield Paging(parameter=name, first=0, step=page_size, page_size=page_size)


def counting_variants(template: RequestTemplate, page_size: int, by_page_only: bool) -> Iterator[RequestTemplate]:
    """With a counter for each number that is named as a page or an offset: first all of them, then each alone."""
    numbers = list(template.numbers())
    ends = {n: (n.value, n.value + page_size) for n in numbers if n.value - page_size in (-1, 0) and _named(n, "last")}
    options = [
        {number: (number.value, number.value + 1)}
        if _named(number, "page")
        else {number: (number.value, number.value + page_size)} | ends
        for number in numbers
        if number.value in (0, 1) and (_named(number, "page") or (_named(number, "offset") and not by_page_only))
    ]
    together = [{number: count for option in options for number, count in option.items()}] * (len(options) > 1)
    return map(template.with_counters, together + options)


def rewound(second: RequestTemplate, page_size: int) -> RequestTemplate | None:
    """The request for a second page, with counters that make it serve for every page."""
    counters = {number: count for number in second.numbers() if (count := _counter(number, None, page_size))}
    return second.with_counters(counters) if counters else None


def names_page_size(template: RequestTemplate, size: int) -> bool:
    return any(number.value == size and _named(number, "size") for number in template.numbers())


def linked_request(response: TextResponse) -> Request | None:
    """The request for the next page that the answer itself spells out, on its own host."""
    if response not in _LINKS:
        _LINKS[response] = None
        with suppress(UnreadablePageError, ValueError):
            requests = (one for one in _linked_requests(response) if _host(one.url) == _host(response.url))
            _LINKS[response] = next((one for one in requests if one.url != response.url), None)
    return _LINKS[response]


def _host(url: str) -> str:
    return (urlsplit(url).hostname or "").removeprefix("www.")


def _linked_requests(response: TextResponse) -> Iterator[Request]:
    if page := markup_of(response):
        if link := find_next_page(page):
            yield Request(link)
        if address := find_more_address(page):
            yield Request(address, headers=FROM_A_SCRIPT)
    if isinstance(response, HtmlResponse) and not is_json(response):
        return
    addresses = _LINK_HEADER.findall(b",".join(response.headers.getlist("Link")).decode("latin-1"))
    for path, value in outer_values(json_of(response)) if is_json(response) else ():
        is_address = isinstance(value, str) and value.startswith(("http", "/", "?"))
        if is_address and "[" not in path and markup_pattern("requests.next").search(plain_words(path)):
            addresses.append(value)
    for address in addresses:
        if url := absolute_url(response.url, address):
            yield Request(url, headers=FROM_A_SCRIPT)


def has_cursor(response: TextResponse) -> bool:
    return is_json(response) and any(
        _names_a_cursor(at) and isinstance(value, str) and value for at, value in located_values(response)
    )


def _likeliest_first(response: TextResponse) -> list[tuple[Locator, Any]]:
    """A page's first record can hold the same value as its last only by chance."""
    return sorted(
        located_values(response), key=lambda pair: (not _names_a_cursor(pair[0]), "[0]" in pair[0].describe())
    )


def _names_a_cursor(at: Locator) -> bool:
    return bool(markup_pattern("requests.cursor").search(plain_words(at.describe())))


def _as_text(value: Any) -> str:
    if value is None or isinstance(value, bool) or value == []:
        return ""
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def _with_cursors(
    request: RequestTemplate,
    before: RequestTemplate | None,
    values: list[tuple[Locator, str]],
    cursors: dict[str, Locator],
) -> RequestTemplate:
    """Adds to `cursors`. A value that the first request had too, or a plain word, is no cursor."""
    for at, text in sorted(values, key=lambda pair: -len(pair[1])):
        name = f"cursor{len(cursors) + 1}"
        could_be = len(text) in _CURSOR_LENGTHS and (_names_a_cursor(at) or any(map(str.isdecimal, text)))
        if could_be and not text.startswith(("/", "http")) and len(cursors) < _MOST_CURSORS:
            slotted = request.with_value(name, text)
            if slotted != request and not (before and before.with_value(name, text) != before):
                request, cursors[name] = slotted, at
    return request


def _changed_numbers(before: RequestTemplate, after: RequestTemplate) -> Iterator[tuple[Number, int | None]]:
    """Each number of the second request that is not in the first, with the value that its namesake had there."""
    old, new = list(before.numbers()), list(after.numbers())
    matcher = SequenceMatcher(None, [n[:2] for n in old], [n[:2] for n in new], autojunk=False)
    for change, old_start, old_end, start, end in matcher.get_opcodes():
        earlier: Mapping[str, int] = {number.name: number.value for number in old[old_start:old_end]}
        if change != "equal":
            yield from ((number, earlier.get(number.name)) for number in new[start:end])


def _counter(number: Number, old: int | None, page_size: int) -> tuple[int, int] | None:
    """Its values on the first two pages, if it counts pages or results."""
    if old is not None:
        return (old, number.value) if number.value - old in (1, page_size) and old <= _LARGEST_STEP else None
    if number.value in (1, 2) and _named(number, "page") and not _named(number, "size"):
        return number.value - 1, number.value
    starts_page_two = number.value - page_size in (0, 1) and not _named(number, "size")
    ends_page_two = number.value - 2 * page_size in (-1, 0) and (_named(number, "last") or _named(number, "size"))
    return (number.value - page_size, number.value) if starts_page_two or ends_page_two else None


def _named(number: Number, topic: str) -> bool:
    return bool(markup_pattern(f"requests.{topic}").search(plain_words(number.name)))
