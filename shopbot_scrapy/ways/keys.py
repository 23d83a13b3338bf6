"""The keys and tokens in a script's request, and where the shop's own pages hand them out."""

import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from urllib.parse import quote

from msgspec import Struct
from msgspec.structs import replace
from scrapy.http import TextResponse

from shopbot_scrapy.errors import MisfitError, ShopError
from shopbot_scrapy.reading.pages.locator import Locator
from shopbot_scrapy.reading.pages.page import absolute_url, base_url_of, plain_words, tree_of
from shopbot_scrapy.vocabulary import markup_pattern
from shopbot_scrapy.ways.parameters import parameters_in
from shopbot_scrapy.ways.slots import RequestTemplate

_VALUE = re.compile(r"(?:(?:Bearer|Basic|Token|ApiKey) )?([\w+/=.:~-]{2,})", re.ASCII | re.IGNORECASE)
_RANDOM = re.compile(r"(?=.*\d)(?=.*[a-zA-Z])[\w+=-]{20,}")
_MARKER_START = re.compile(r"^(?:.*\n(?=.{6})|\w*)\s*", re.DOTALL)
"""A cut word, or the line before."""
_MARKER_LENGTHS = (24, 12, 40, 60)
_MOST_PLACES = 5


class Key(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    at: Locator
    value: str | None = None
    """A public key, which all visitors are given. A visitor's own token is never stored."""


class KeyNotFoundError(ShopError, MisfitError):
    """While learning it fails one way; while shopping it has the shop learned again."""

    def __init__(self, name: str) -> None:
        super().__init__("broken", f"its page no longer gives {name!r} where it did")


def read_key(name: str, at: Locator, page: TextResponse) -> str:
    if not isinstance(value := at.read(page), str):
        raise KeyNotFoundError(name)
    return value


def credentials_in(template: RequestTemplate) -> dict[str, str]:
    """The values that are named or shaped like a key, by name."""
    found = {}
    for name, text in (*parameters_in(template.text), *template.headers.items()):
        value = _VALUE.fullmatch(text)
        if value and (markup_pattern("requests.credential").search(plain_words(name)) or _RANDOM.fullmatch(value[1])):
            found[re.sub(r"[^\w.-]", "_", name)] = value[1]
    return found


def belongs_to_a_visitor(name: str) -> bool:
    """For a value that only one visitor was seen to send."""
    return bool(markup_pattern("requests.visitor").search(plain_words(name)))


def with_key_slot(template: RequestTemplate, name: str, value: str) -> RequestTemplate:
    headers = {
        header: text.replace(value, f"{{key:{name}}}") if text.split()[-1:] == [value] else text
        for header, text in template.headers.items()
    }
    return replace(template.with_value(f"key:{name}", value), headers=headers)


def locate(sightings: Sequence[tuple[str, TextResponse]]) -> Locator | None:
    """The place that gives each of these values on its page."""
    for locator in _places(*sightings[0]):
        if all(locator.read(page) == value for value, page in sightings):
            return locator
    return None


def _places(value: str, page: TextResponse) -> Iterator[Locator]:
    """A short marker may be met elsewhere tomorrow, and a long one may take in something else that changes."""
    cookies = [cookie.decode("latin-1") for cookie in page.headers.getlist("Set-Cookie")]
    yield from (Locator(header="set-cookie", after=f"{cookie.partition('=')[0]}=") for cookie in cookies)
    spellings = re.compile(rf"(?<![\w-])(?:{re.escape(value)}|{re.escape(quote(value, safe=''))})(?![\w-])")
    starts = [found.start() for _, found in zip(range(_MOST_PLACES), spellings.finditer(page.text), strict=False)]
    for length in _MARKER_LENGTHS:
        markers = (_MARKER_START.sub("", page.text[max(0, start - length) : start]) for start in starts)
        yield from (Locator(after=marker) for marker in markers if marker)


def scripts_of(page: TextResponse) -> list[str]:
    urls = (absolute_url(base_url_of(page), script.get("src", "")) for script in tree_of(page).iter("script"))
    return list(filter(None, urls))


def current_script(page: TextResponse, old_url: str) -> str:
    """A bundle's name changes with its content, and the old one may stay on the server with the old key."""
    return next(iter(get_close_matches(old_url, scripts_of(page), n=1)), old_url)
