"""Learns which number in a shop's JSON is its total of results."""

import re
from collections.abc import Sequence

from msgspec.structs import replace
from scrapy.http import TextResponse

from shopbot_scrapy.reading.pages.locator import Locator, located_values
from shopbot_scrapy.reading.pages.page import plain_words
from shopbot_scrapy.vocabulary import markup_pattern
from shopbot_scrapy.ways.request_way import whole_number

_INDEX = re.compile(r"\[-?\d\]")


def find_total(samples: Sequence[tuple[TextResponse, int]]) -> Locator | None:
    """From answers and how many results each lists: a number that equals that on a short page, and is never less."""
    sizes = [size for _, size in samples]
    ranked = []
    for locator, value in located_values(samples[0][0]):
        if not locator.json or whole_number(value) is None or not _is_named_as_a_total(locator.json):
            continue
        if all(_is_in_a_record(locator, *sample) for sample in samples if sample[1] == max(sizes)):
            continue
        totals = [whole_number(locator.read(response)) or 0 for response, _ in samples]
        if not all(t == size or (t > size == max(sizes)) for t, size in zip(totals, sizes, strict=True)):
            continue
        # One that never moves may be the size of the page, or of the whole shop.
        moves, exceeds = len(set(totals)) > 1, totals != sizes
        says_total = "total" in plain_words(locator.json)
        if moves or (says_total and exceeds):
            ranked.append(((moves, exceeds, says_total, -len(locator.json)), locator))
    return max(ranked, key=lambda pair: pair[0])[1] if ranked else None


def _is_named_as_a_total(path: str) -> bool:
    keys = path.removesuffix(".value").split(".")
    is_named = markup_pattern("requests.total").search(plain_words(keys[-1]))
    return bool(is_named) and not markup_pattern("requests.not_total").search(plain_words(*keys[-2:]))


def _is_in_a_record(locator: Locator, response: TextResponse, size: int) -> bool:
    path = locator.json or ""
    lists = (replace(locator, json=path[: index.start()] or "@").read(response) for index in _INDEX.finditer(path))
    return size > 1 and any(isinstance(items, list) and len(items) == size for items in lists)
