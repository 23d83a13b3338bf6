"""What the demo sites have in common: a call goes in, a reply comes out."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from http import HTTPStatus
from importlib.resources import files
from typing import TypeVar

import msgspec
from jinja2 import Environment, PackageLoader, StrictUndefined

T = TypeVar("T")

_TEMPLATES = Environment(
    loader=PackageLoader("shopbot_scrapy.demo"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


@dataclass(frozen=True)
class Call:
    path: str
    query: Mapping[str, str]
    form: Mapping[str, str]
    cookies: Mapping[str, str]


@dataclass(frozen=True)
class Reply:
    body: str = ""
    status: HTTPStatus = HTTPStatus.OK
    media_type: str = "text/html"
    headers: Mapping[str, str] = field(default_factory=dict)


Site = Callable[[Call], Reply]

NOT_FOUND = Reply("Not found", HTTPStatus.NOT_FOUND, "text/plain")


def render(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(values)


def load(name: str, shape: type[T]) -> T:
    return msgspec.toml.decode(files("shopbot_scrapy.demo").joinpath(name).read_bytes(), type=shape)


def mentions(text: str, query: str) -> bool:
    """A literal search, as small sites have: every word of the query is somewhere in the text."""
    words = query.casefold().split()
    return bool(words) and all(word in text.casefold() for word in words)
