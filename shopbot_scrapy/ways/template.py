"""Asking through a URL with a slot for the words."""

import re
from typing import Literal, Self, get_args
from urllib.parse import quote, urlsplit

from msgspec.structs import replace
from scrapy.http import Request, TextResponse

from shopbot_scrapy.ways.request_way import Endpoint, RequestWay, check_encoding
from shopbot_scrapy.ways.slots import words_pattern
from shopbot_scrapy.ways.tokens import without_tokens
from shopbot_scrapy.ways.way import Question, WebAddress

SLOT = "{q}"
Space = Literal["%20", "+", "-", "_"]


class UrlTemplate(RequestWay, frozen=True, kw_only=True, tag="url"):
    url: WebAddress
    encoding: str = "utf-8"
    space: Space = "%20"

    def __post_init__(self) -> None:
        check_encoding(self.encoding)
        if SLOT not in self.url or SLOT in urlsplit(self.url).netloc:
            raise ValueError(f"the url needs a {SLOT} after the host")

    @classmethod
    def from_example(cls, url: str, words: str, encoding: str = "utf-8") -> Self | None:
        """The template that gives `url` for `words`; None if they are not in it."""
        parts = urlsplit(without_tokens(url))
        pattern = words_pattern(words, encoding)
        origin = f"{parts.scheme}://{parts.netloc}"
        rest = parts.geturl().removeprefix(origin)
        # "shoes" in /shoes/search?q=shoes is a slot only where it is a parameter's value.
        as_value = re.compile(rf"(?<==){pattern.pattern}(?=$|[&#])", re.IGNORECASE)
        slot = as_value if as_value.search(rest) else pattern
        if not (found := slot.search(rest)):
            return None
        spaces: list[Space] = [mark for mark in get_args(Space) if mark in found[0] and mark not in words]
        return cls(url=origin + slot.sub(SLOT, rest), encoding=encoding, space=spaces[0] if spaces else "%20")

    def address(self, words: str) -> str:
        escaped = quote(words, safe="", encoding=self.encoding, errors="xmlcharrefreplace")
        return self.url.replace(SLOT, escaped.replace("%20", self.space))

    def build_request(self, question: Question, page: int, session: TextResponse | None) -> Request:
        return Request(self.address(question.words))

    @property
    def endpoint(self) -> Endpoint:
        return Endpoint("GET", self.url)

    def at(self, url: str) -> Self:
        return replace(self, url=url)

    def describe(self) -> str:
        return f"the address {self.url}"
