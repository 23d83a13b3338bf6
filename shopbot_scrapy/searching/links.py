"""A page's links, and which of them a good guest may follow."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

from scrapy.http import TextResponse
from scrapy.linkextractors import IGNORED_EXTENSIONS

from shopbot_scrapy.reading.page import Element, absolute_url, base_url_of, text_of, tree_of
from shopbot_scrapy.reading.vocabulary import load_vocabulary, plain_words
from shopbot_scrapy.searching.site import MAX_ADDRESS_LENGTH

LINK_WORDS = load_vocabulary(Path(__file__).with_suffix(".toml"))
_FILES = tuple(f".{extension}" for extension in IGNORED_EXTENSIONS)
_ROUTING_PARAMETERS = re.compile(r"(?:\w* )?(?:route|rt|r|action|act|do|task|controller|page|dispatch|cmd|view|op)")


@dataclass(frozen=True, slots=True)
class Link:
    url: str
    text: str
    element: Element

    @property
    def is_frame(self) -> bool:
        return self.element.tag in ("frame", "iframe")

    def is_about(self, topic: str) -> bool:
        """Whether its text or its address has a word from that list in links.toml."""
        parts = urlsplit(self.url)
        return bool(LINK_WORDS[topic].search(plain_words(self.text, unquote(parts.path), unquote(parts.query))))


def safe_links(response: TextResponse) -> Iterator[Link]:
    """Anchors, image-map areas and frames that lead to a page and change nothing at the shop."""
    base_url = base_url_of(response)
    for element in tree_of(response).iter("a", "area", "frame", "iframe"):
        url = absolute_url(base_url, element.get("href") or element.get("src") or "")
        if url and is_safe_link(url) and element.get("data-method", "get").lower() == "get":
            yield Link(url.partition("#")[0], _text(element), element)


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
        if _ROUTING_PARAMETERS.fullmatch(plain_words(name)):
            steps += re.split(r"[/.|]", value)
    return any(LINK_WORDS["changes_state"].fullmatch(plain_words(step)) for step in steps)


def rearranges(url: str) -> bool:
    """Whether the address only sorts or filters a list."""
    return any(LINK_WORDS["rearranges"].fullmatch(plain_words(name)) for name, _ in parse_qsl(urlsplit(url).query))


def _text(element: Element) -> str:
    names = (node.get(name) for node in (element, *element.iter("img")) for name in ("title", "aria-label", "alt"))
    return text_of(element) or next(filter(None, names), "")
