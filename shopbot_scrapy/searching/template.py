"""Asking through a URL with a slot for the words."""

import re
from typing import Literal, Self, get_args
from urllib.parse import quote, urlsplit

from scrapy.http import Request, TextResponse

from shopbot_scrapy.searching.request_way import Endpoint, RequestWay, check_encoding
from shopbot_scrapy.searching.tokens import without_tokens
from shopbot_scrapy.searching.way import Question, WebAddress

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

    def request(self, question: Question, page: int = 1, session: TextResponse | None = None) -> Request:
        return Request(self._at_page(self.address(question.words), page))

    @property
    def endpoint(self) -> Endpoint:
        return Endpoint("GET", self.url)

    def describe(self) -> str:
        return f"the address {self.url}"


def words_pattern(words: str, encoding: str = "utf-8") -> re.Pattern[str]:
    """Finds the words in a request, whether or not they are escaped and however they are joined."""

    def either_way(character: str) -> str:
        escaped = quote(character, safe="", encoding=encoding, errors="xmlcharrefreplace")
        return f"(?:{re.escape(escaped)}|{re.escape(character)})"

    joined = "(?:%20|[ +_-])+".join("".join(map(either_way, word)) for word in words.split())
    return re.compile(rf"(?:(?<![a-z0-9])|(?<=%[0-9a-f]{{2}})){joined}(?![a-z0-9])", re.IGNORECASE)
