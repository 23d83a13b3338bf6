"""Requests with slots, and how a request that was seen becomes one.

A slot names a value and its escapes in order, as in `{q|json|url}`. A counter gives its values on the first two
pages, as in `{0,24,...}`.
"""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Literal, NamedTuple, Self
from urllib.parse import quote, urlsplit

from msgspec import Struct
from msgspec.structs import replace
from scrapy.http import Request

from shopbot_scrapy.ways.way import WebAddress

WORDS = "q"

_SLOT = re.compile(
    r"\{(?:(?P<first>\d{1,9}),(?P<second>\d{1,9}),\.\.\."
    r"|(?P<name>q(?=\|)|page|cursor\d|key:[\w.-]+)(?P<escapes>(?:\|(?:word|url|json))*))\}"
)
_ESCAPES: dict[str, Callable[[str], str]] = {
    "word": lambda text: max(text.split(), key=len, default=""),
    "url": lambda text: quote(text, safe=""),
    "json": lambda text: json.dumps(text)[1:-1],
}
_NUMBER = re.compile(rf"{_SLOT.pattern}|%[0-9A-Fa-f]{{2}}|(?P<word>[A-Za-z_]+)|(?P<number>\d+(?:\.\d+)?)")
_JSON_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"')


class Number(NamedTuple):
    """A whole number in a request's text, with the word before it."""

    name: str
    value: int
    start: int
    end: int


class RequestTemplate(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    url: WebAddress
    method: Literal["GET", "POST"] = "GET"
    headers: dict[str, str] = {}
    body: str = ""

    @classmethod
    def of(cls, request: Request, headers: Mapping[str, str]) -> Self:
        """The request as it is, with no slots yet."""
        body = request.body.decode(errors="replace")
        return cls(
            url=request.url, method="POST" if request.method == "POST" else "GET", headers=dict(headers), body=body
        )

    @property
    def text(self) -> str:
        """All that may have slots but the headers. The host is left out, so that no value can choose it."""
        return f"{self.url.removeprefix(self._origin)}\n{self.body}"

    def with_text(self, text: str) -> Self:
        rest, _, body = text.partition("\n")
        return replace(self, url=self._origin + rest, body=body)

    def filled(self, values: Mapping[str, str], page: int = 1) -> Request:
        """In one pass, so that a value which looks like a slot stays text."""

        def fill(slot: re.Match[str]) -> str:
            if slot["first"]:
                return str(int(slot["first"]) + (page - 1) * (int(slot["second"]) - int(slot["first"])))
            if (text := values.get(slot["name"])) is None:
                return slot[0]
            for escape in slot["escapes"].split("|")[1:]:
                text = _ESCAPES[escape](text)
            return text

        sent = self.with_text(_SLOT.sub(fill, self.text))
        headers = {name: _SLOT.sub(fill, value) for name, value in self.headers.items()}
        return Request(sent.url, method=self.method, headers=headers, body=sent.body)

    def with_words(self, words: str) -> Self:
        """With a slot wherever the words stand, but not for a name that happens to be the same word."""
        text = self.text.replace(_ESCAPES["json"](words), words)
        return self._with_slots(text, WORDS, re.compile(rf'{words_pattern(words).pattern}(?!=|\\?":|%22%3A)', re.I))

    def with_value(self, name: str, value: str) -> Self:
        """With that slot wherever the value stands, however it is escaped."""
        in_json = _ESCAPES["json"](value)
        spellings = {value, in_json, in_json.replace("/", "\\/")}
        pattern = "|".join("".join(map(_either_way, spelling)) for spelling in sorted(spellings))
        return self._with_slots(self.text, name, re.compile(rf"{_VALUE_START}(?:{pattern})(?![\w.-])"))

    def with_counters(self, counters: Mapping[Number, tuple[int, int]]) -> Self:
        """With each of these numbers as a counter, given its values on the first two pages."""
        text = self.text
        for number in sorted(counters, key=lambda number: -number.start):
            text = "{}{{{},{},...}}{}".format(text[: number.start], *counters[number], text[number.end :])
        return self.with_text(text)

    def numbers(self) -> Iterator[Number]:
        name = ""
        for token in _NUMBER.finditer(self.text):
            name = token["word"] or name
            if (digits := token["number"]) and digits.isdecimal() and len(digits) < 20:
                yield Number(name, int(digits), *token.span())

    def has_slot(self, name: str) -> bool:
        return any(slot["name"] == name for slot in _SLOT.finditer(self.text))

    @property
    def _origin(self) -> str:
        return "{0.scheme}://{0.netloc}".format(urlsplit(self.url))

    def _with_slots(self, text: str, name: str, value: re.Pattern[str]) -> Self:
        slots = [slot.span() for slot in _SLOT.finditer(text)]

        def slot(found: re.Match[str]) -> str:
            escapes = _escapes_after(text[: found.start()])
            if any(start <= found.start() < end for start, end in slots) or (name == WORDS and not escapes):
                return found[0]
            return f"{{{name}{escapes}}}"

        return self.with_text(value.sub(slot, text))


_VALUE_START = r"(?:(?<![\w%.-])(?<!%[0-9A-F])|(?<=%[0-9A-F]{2}))"


def _escapes_after(before: str) -> str:
    """What stands before a value tells how many layers of quoting it is in."""
    _, in_body, body = before.partition("\n")
    if not body.lstrip().startswith(("{", "[")):
        parameter = (body if in_body else before).rpartition("&")[2]
        return "|json|url" if (parameter.count("%22") + parameter.count('"')) % 2 else "|url"
    _, in_string, string = _JSON_STRING.sub("", body).partition('"')
    if not in_string:
        return ""
    if string.count('\\"') % 2:
        return "|json|json"
    return "|url" if re.search(r"\w=[^&\s]*$", string) else "|json"


def words_pattern(words: str, encoding: str = "utf-8") -> re.Pattern[str]:
    """Finds the words in a request, whether or not they are escaped and however they are joined."""
    joined = "(?:%20|[ +_-])+".join("".join(_either_way(letter, encoding) for letter in word) for word in words.split())
    return re.compile(rf"(?:(?<![a-z0-9])|(?<=%[0-9a-f]{{2}})){joined}(?![a-z0-9])", re.IGNORECASE)


def _either_way(character: str, encoding: str = "utf-8") -> str:
    escaped = quote(character, safe="", encoding=encoding, errors="xmlcharrefreplace")
    return re.escape(character) if escaped == character else f"(?:{re.escape(escaped)}|{re.escape(character)})"
