"""JSON as data: parsed within stated limits, and addressed by JMESPath expressions."""

import json
import re
from collections.abc import Iterator
from typing import Any
from weakref import WeakKeyDictionary

import jmespath
from jmespath.exceptions import JMESPathError
from scrapy.http import TextResponse

from shopbot_scrapy.errors import UnreadablePageError
from shopbot_scrapy.reading.pages.page import MAX_PAGE_MEGABYTES

DEEPEST = 12
"""The learner looks no further into nested JSON."""

_PARSED: WeakKeyDictionary[TextResponse, Any] = WeakKeyDictionary()
_IDENTIFIER = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_JSON_START = re.compile(r"\s*(?:/\*\*/\s*)?(?P<callback>[\w$.]{1,200}\(\s*)?(?=[{\[])")


class NotJsonError(UnreadablePageError):
    """Such as an error page where a route's answer was expected."""


def is_json(response: TextResponse) -> bool:
    """By its text, since shops send JSON under every content type, and as JSONP."""
    return bool(_JSON_START.match(response.text))


def json_of(response: TextResponse) -> Any:
    """Parsed once for all readers, so leave it unchanged."""
    if len(response.body) > MAX_PAGE_MEGABYTES * 2**20:
        raise UnreadablePageError(f"the answer is larger than {MAX_PAGE_MEGABYTES} MB")
    if response not in _PARSED:
        try:
            _PARSED[response] = json.loads(_without_padding(response.text))
        except (ValueError, AttributeError):  # Scrapy gives a binary answer no text
            raise NotJsonError("the answer is not JSON") from None
        except RecursionError:
            raise UnreadablePageError("the answer's JSON is nested too deeply") from None
    return _PARSED[response]


def _without_padding(text: str) -> str:
    start = _JSON_START.match(text)
    return text[start.end() : text.rfind(")")] if start and start["callback"] else text


def value_at(expression: str | None, data: Any) -> Any:
    """None where the data is not of the shape that the expression expects."""
    try:
        return jmespath.search(expression, data) if expression else None
    except (JMESPathError, TypeError):
        return None


def check_expression(name: str, expression: str) -> None:
    """For `__post_init__`, where a ValueError is reported with its place in the file."""
    try:
        jmespath.compile(expression)
    except JMESPathError:
        raise ValueError(f"{name} is not a JMESPath expression: {expression!r}") from None


def member_path(path: str, key: str) -> str:
    """The expression for a member of the object at `path`."""
    name = key if _IDENTIFIER.fullmatch(key) else json.dumps(key, ensure_ascii=False)
    return f"{path}.{name}" if path else name


def outer_values(value: Any, path: str = "", depth: int = 0) -> Iterator[tuple[str, Any]]:
    """Each plain value and list of them, with its expression. Of a list of objects, only the two ends are opened.

    >>> list(outer_values({"total": 9, "hits": [{"id": 1}, {"id": 2}, {"id": 3}]}))
    [('total', 9), ('hits[-1].id', 3), ('hits[0].id', 1)]
    """
    if depth > DEEPEST:
        return
    if isinstance(value, dict):
        for key, item in value.items():
            yield from outer_values(item, member_path(path, key), depth + 1)
    elif isinstance(value, list):
        if not any(isinstance(item, dict | list) for item in value):
            yield path or "@", value
        for index in (-1, 0) if len(value) > 1 else (0,) * len(value):
            yield from outer_values(value[index], f"{path}[{index}]", depth + 1)
    else:
        yield path or "@", value
