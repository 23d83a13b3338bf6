"""A page's links, and which of them a good guest may follow."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import parse_qsl, unquote, urlsplit

from scrapy.http import TextResponse
from scrapy.linkextractors import IGNORED_EXTENSIONS

from shopbot_scrapy.reading.pages.page import Element, absolute_url, base_url_of, plain_words, text_of, tree_of
from shopbot_scrapy.vocabulary import markup_pattern, phrases
from shopbot_scrapy.ways.site import MAX_ADDRESS_LENGTH

_FILES = tuple(f".{extension}" for extension in IGNORED_EXTENSIONS)
_TOPICS = {"search": "search.search", "goods": "links.goods", "no_goods": "links.no_goods"}
_ACTIONS = phrases(
    *(f"actions.{name}" for name in ("cart", "add_to_cart", "checkout", "wish_list", "sign_in", "account", "subscribe"))
)


@dataclass(frozen=True, slots=True)
class Link:
    url: str
    text: str
    element: Element

    @property
    def is_frame(self) -> bool:
        return self.element.tag in ("frame", "iframe")

    def is_about(self, topic: str) -> bool:
        """Whether its text or its address speaks of "search", "goods" or "no_goods"."""
        parts = urlsplit(self.url)
        return speaks_of(topic, self.text, unquote(parts.path), unquote(parts.query))


def speaks_of(topic: str, *texts: str | None) -> bool:
    """Whether any of a link's or a button's texts has a word for the topic."""
    words = plain_words(*texts)
    return bool(markup_pattern(f"links.{topic}").search(words) or phrases(_TOPICS[topic]).search(words))


def safe_links(response: TextResponse, unsafe: Callable[[str], None] = lambda _: None) -> Iterator[Link]:
    """Anchors, image-map areas and frames that lead to a page and change nothing. `unsafe` hears of the rest."""
    base_url = base_url_of(response)
    for element in tree_of(response).iter("a", "area", "frame", "iframe"):
        url = absolute_url(base_url, element.get("href") or element.get("src") or "")
        if url and is_safe_link(url) and element.get("data-method", "get").lower() == "get":
            yield Link(url.partition("#")[0], _text(element), element)
        elif url:
            unsafe(url)


def is_safe_link(url: str) -> bool:
    """False for files, for malformed addresses, and for the cart, the account, a currency switch and their like."""
    try:
        parts = urlsplit(url)
        usable = parts.hostname and parts.port != 0 and len(url) <= MAX_ADDRESS_LENGTH
    except ValueError:
        return False
    return bool(usable) and not parts.path.lower().endswith(_FILES) and not changes_state(url)


def changes_state(url: str) -> bool:
    parts = urlsplit(url)
    steps = re.split(r"[/.;]", unquote(parts.path))
    for name, value in parse_qsl(parts.query, keep_blank_values=True):
        steps.append(name)
        if markup_pattern("links.routing").fullmatch(plain_words(name)):
            steps += re.split(r"[/.|]", value)
    return any(map(_is_action, steps))


@lru_cache(maxsize=2**12)
def _is_action(step: str) -> bool:
    """Only a whole step counts: `/cesta` is the cart, and `/cesta-de-mimbre` a wicker basket."""
    words = plain_words(step)
    return bool(markup_pattern("links.changes_state").fullmatch(words) or _ACTIONS.fullmatch(words))


def rearranges(url: str) -> bool:
    """Whether the address only sorts or filters a list."""
    names = (plain_words(name) for name, _ in parse_qsl(urlsplit(url).query))
    return any(map(markup_pattern("links.rearranges").fullmatch, names))


def _text(element: Element) -> str:
    names = (node.get(name) for node in (element, *element.iter("img")) for name in ("title", "aria-label", "alt"))
    return text_of(element) or next(filter(None, names), "")
