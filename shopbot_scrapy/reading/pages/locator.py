"""Where an answer holds one value, such as a cursor, a total, a key, or the JSON that a page embeds."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, cast
from urllib.parse import unquote

from msgspec import Struct
from msgspec.structs import replace
from scrapy.http import TextResponse

from shopbot_scrapy.errors import UnreadablePageError
from shopbot_scrapy.reading.pages.json_data import check_expression, is_json, json_of, outer_values, value_at
from shopbot_scrapy.reading.pages.page import Element, tree_of
from shopbot_scrapy.reading.pages.selectors import compiled, literal, select, text_of_match

_TOKEN = re.compile(r"[\w+/=%.:~-]+", re.ASCII)
_PLAIN_NAME = re.compile(r"[a-z][\w-]*", re.ASCII)
_ASSIGNMENT = re.compile(r"""([\w$]{2,60}["']?\]?\s{0,3}=\s{0,3})(?:JSON\.parse\(|(?=\{\s*"|\[\s*\{\s*"))""")
_NUMBERED_ADDRESS = re.compile(r"(\D+)(\d+)")
_SHORTEST_ATTRIBUTE = 100
_MOST_ASSIGNMENTS = 20
_DECODER = json.JSONDecoder(strict=False)


class Locator(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """Each key that is given narrows the one before. With neither `header` nor `xpath` it starts at the whole body."""

    header: str | None = None
    xpath: str | None = None
    after: str | None = None
    """The text that stands just before the value."""
    json: str | None = None
    """A JMESPath expression on the JSON that starts there."""

    def __post_init__(self) -> None:
        if self.xpath is not None:
            compiled(self.xpath)
        if self.json is not None:
            check_expression("json", self.json)

    def read(self, response: TextResponse) -> Any:
        """None if the answer lacks it."""
        with suppress(UnreadablePageError):
            if self.json:
                values: Iterator[Any] = (value_at(self.json, block) for block in self.json_blocks(response))
            else:
                values = (_leading_token(text) if self.after else text or None for text in self._texts(response))
            return next((value for value in values if value is not None), None)
        return None

    def json_blocks(self, response: TextResponse) -> Iterator[Any]:
        """The JSON at each place that `header`, `xpath` and `after` lead to."""
        if not (self.header or self.xpath or self.after):
            return iter([json_of(response)])
        return filter(None, map(_leading_json, self._texts(response)))

    def describe(self) -> str:
        parts = (self.json, self.after and f"what follows {self.after!r}", self.xpath, self.header)
        return " in ".join(part for part in parts if part) or "the answer"

    def _texts(self, response: TextResponse) -> list[str]:
        if self.header:
            texts = [value.decode("latin-1") for value in response.headers.getlist(self.header)]
        elif self.xpath:
            matches = select(self.xpath, tree_of(response))
            texts = [match if isinstance(match, str) else text_of_match(match) for match in matches]
        else:
            texts = [response.text]
        return [text.partition(self.after)[2] for text in texts] if self.after else texts


def located_values(response: TextResponse) -> Iterator[tuple[Locator, Any]]:
    """The values that an answer holds for a script's use: in its JSON, its markup and its headers."""
    with suppress(UnreadablePageError):
        if is_json(response):
            yield from ((Locator(json=path), value) for path, value in outer_values(json_of(response)))
        else:
            for place in embedded_json(response):
                values = (pair for block in place.json_blocks(response) for pair in outer_values(block))
                yield from ((replace(place, json=path), value) for path, value in values)
            yield from _attribute_values(response)
    for name in response.headers:
        locator = Locator(header=name.decode("latin-1").lower())
        yield locator, locator.read(response)


def embedded_json(response: TextResponse) -> list[Locator]:
    """The places where a page may hold JSON: a whole script, a value that a script assigns, or an attribute."""
    places = (place for element in tree_of(response).iter("*") for place in _json_places(element))
    return [Locator(xpath=xpath, after=after) for xpath, after in dict.fromkeys(places)]


def _json_places(element: Element) -> Iterator[tuple[str, str | None]]:
    for name, value in attributes_of(element):
        is_json_block = len(value) >= _SHORTEST_ATTRIBUTE and value.startswith(("{", "["))
        if is_json_block and _PLAIN_NAME.fullmatch(name) and _PLAIN_NAME.fullmatch(element.tag):
            yield f"//{_step(element, 'id')}/@{name}", None
    if element.tag != "script" or not (text := element.text):
        return
    if text.lstrip().startswith(("{", "[")):
        yield f"//{_step(element, 'id', 'type')}/text()", None
    else:
        for _, assignment in zip(range(_MOST_ASSIGNMENTS), _ASSIGNMENT.finditer(text), strict=False):
            yield "//script/text()", assignment[0]


def _step(element: Element, *names: str) -> str:
    """The element by the first of these attributes that it has."""
    tests = (
        f"[@{name}={literal(value)}]" for name in names if (value := element.get(name, "")).isprintable() and value
    )
    return element.tag + next(tests, "")


def _attribute_values(response: TextResponse) -> Iterator[tuple[Locator, str]]:
    """The last of each kind, since a list goes on from its last record."""
    last: dict[tuple[str, str | None], str] = {}
    for element in tree_of(response).iter("*"):
        if not _PLAIN_NAME.fullmatch(element.tag):
            continue
        for name, value in attributes_of(element):
            if name.startswith("data-") and _PLAIN_NAME.fullmatch(name):
                last[f"//{element.tag}/@{name}", None] = value
            elif name == "value" and element.tag == "input":
                last[f"//{_step(element, 'name', 'id')}/@value", None] = value
            elif name == "href" and value.isprintable() and (address := _NUMBERED_ADDRESS.fullmatch(value)):
                last[f"//a/@href[starts-with(., {literal(address[1])})]", address[1]] = address[2]
    for (xpath, after), value in last.items():
        yield Locator(xpath=f"({xpath})[last()]", after=after), value


def attributes_of(element: Element) -> list[tuple[str, str]]:
    return cast("list[tuple[str, str]]", element.items())


def _leading_token(text: str) -> str | None:
    return unquote(token[0]) if (token := _TOKEN.match(text)) else None


def _leading_json(text: str) -> Any:
    """A string is opened once more, as `JSON.parse("...")` does."""
    try:
        value = _DECODER.raw_decode(text.lstrip())[0]
        return json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return None
