"""How a JSON record gives its product's address: as a value, or as parts to put in a template."""

import re
from collections import Counter
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

from shopbot_scrapy.induction.json_pricing import AGREEMENT
from shopbot_scrapy.induction.json_table import Column, Table
from shopbot_scrapy.reading.pages.page import absolute_url

_VALUE_START = r"(?:(?<![A-Za-z0-9%])|(?<=[a-z])(?=\d\d))"  # after punctuation, or as in `/p1234`
_ADDRESS_MARKS = "%/:?#[]@!$&'()*+,;="
_ADDRESS = re.compile(r"(?:https?:/)?/\S*|[\w./-]+\.(?:html?|php|aspx?)\b\S*")


class Link(NamedTuple):
    url: str | None = None
    url_template: str | None = None


def find_link(table: Table, base_url: str) -> Link:
    """What gives the links that the page showed; where it showed none, a value that is named as a link."""
    columns = [c for c in table.columns if c.is_single and _varies(c) and not c.suggests("price")]
    links = [card.links if card else () for card in table.cards]
    if not any(links):
        named = (c for c in columns if c.suggests("link") and not c.suggests("image") and holds_addresses(c))
        return Link(next((column.path for column in named), None))
    enough = AGREEMENT * sum(map(bool, links))
    for column in sorted(columns, key=lambda column: column.suggests("image")):
        urls = (absolute_url(base_url, str(value)) for value in column.values)
        if sum(map(_leads_to, urls, links)) >= enough:
            return Link(column.path)
    votes: Counter[str] = Counter()
    for row, shown in enumerate(links):
        templates = (template for link in shown for template in _templates(link, columns, row))
        votes.update(dict.fromkeys(templates, 1))
    # A card's own link comes before its cart link, and most_common keeps that order among equals.
    return Link(url_template=next((template for template, count in votes.most_common(1) if count >= enough), None))


def holds_addresses(column: Column) -> bool:
    values = [value for value in column.values if value]
    return bool(values) and all(isinstance(value, str) and _ADDRESS.match(value) for value in values)


def _varies(column: Column) -> bool:
    return len(set(map(str, column.values))) > 1 or len(column.values) == 1


def _leads_to(url: str | None, links: tuple[str, ...]) -> bool:
    """The page may add tracking parameters."""
    return url is not None and any(
        re.match(rf"{re.escape(unquote(url))}/?(?:$|[?&#])", unquote(link)) for link in links
    )


def _templates(link: str, columns: list[Column], row: int) -> list[str]:
    """The link with the record's values as slots: with all its parameters, then with ever fewer of those at the end."""
    parts = urlsplit(quote(link, safe=_ADDRESS_MARKS))
    values = {
        quote(str(value), safe="/%"): column.path
        for column in reversed(columns)
        if type(value := column.values[row]) in (str, int) and value != ""
    }
    if not values:
        return []
    any_value = "|".join(map(re.escape, sorted(values, key=len, reverse=True)))
    slots = re.compile(rf"{_VALUE_START}(?:{any_value})(?![A-Za-z0-9])")
    path, query = (slots.sub(lambda match: f"{{{values[match[0]]}}}", part) for part in (parts.path, parts.query))
    address = f"{parts.scheme}://{parts.netloc}{path}"
    if "{" in path:
        return [address]
    pairs = query.split("&")
    return [f"{address}?{'&'.join(pairs[:end])}" for end in range(len(pairs), 0, -1) if "{" in "".join(pairs[:end])]
