"""Pieces of pages: what "load more" fetches and the address on its button, and a page that breaks off."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from functools import lru_cache
from itertools import islice
from typing import Any
from urllib.parse import parse_qsl

from lxml import etree
from scrapy.http import HtmlResponse, TextResponse

from shopbot_scrapy.errors import UnreadablePageError
from shopbot_scrapy.items import Offer
from shopbot_scrapy.reading.pages.json_data import DEEPEST, is_json, json_of
from shopbot_scrapy.reading.pages.locator import attributes_of
from shopbot_scrapy.reading.pages.page import (
    Element,
    absolute_url,
    base_url_of,
    is_hidden,
    plain_words,
    text_of,
    tree_of,
)
from shopbot_scrapy.vocabulary import markup_pattern, phrases

_LONGEST_CAPTION = 60
_SHARE_OF_THE_LIST = 0.8
_ADDRESS = re.compile(r"(?:https?://|\.{0,2}/|[\w./-]*\?)[^\s{}<>]+")
_QUOTED = re.compile(r"""['"]([^'"\s]+)['"]""")
_TAG = re.compile(r"<[a-z][^<>]*>")
_DOCUMENT = re.compile(r"<(?:html|body|head)[\s>]", re.IGNORECASE)
_CONTAINERS = ("main", "div", "ul", "ol", "table", "section")
_CONTROLS = ("button", "a")
_MARKERS = ("div", "span", "li", "tr", "ul", "nav", "section", "input")
_MARKER_HINTS = (b"oad-more", b"oadmore", b"oadMore", b"oad_more", b"infinite-", b"data-next-", b"hx-get")


def find_more_address(response: TextResponse) -> str | None:
    """The address that a "load more" button, or a marker for endless scrolling, carries in an attribute."""
    # This runs on the last page of every search, and most have nothing that calls for a look at each element.
    tags = _CONTROLS + (_MARKERS if any(hint in response.body for hint in _MARKER_HINTS) else ())
    for control in filter(_may_load_more, reversed(list(tree_of(response).iter(*tags)))):
        addresses = [found for node in (control, *islice(control.iterancestors(), 1)) for found in _addresses(node)]
        if addresses and _loads_more(control):
            url = absolute_url(base_url_of(response), max(addresses)[1])
            if url and _may_be_a_later_page(url, response.url):
                return url
    return None


def _may_load_more(control: Element) -> bool:
    if control.tag == "a":
        return control.get("href", "#").startswith(("#", "javascript:"))
    return control.tag == "button" or control.get("role") == "button" or _has_a_name_for_more(control)


def _may_be_a_later_page(url: str, current_url: str) -> bool:
    """It says so, or it repeats a value of the search. "See more" on a card leads to a product."""
    values = {value for _, value in parse_qsl(current_url.partition("?")[2]) if len(value) > 1}
    words = plain_words(url.split("/", 3)[-1])
    return bool(markup_pattern("requests.later_page").search(words)) or any(
        value in values for _, value in parse_qsl(url.partition("?")[2])
    )


def _has_a_name_for_more(control: Element) -> bool:
    return _names_more(control.get("class"), control.get("id"), control.get("hx-trigger"), *control.keys())


@lru_cache(maxsize=4096)
def _names_more(*names: str | None) -> bool:
    return bool(markup_pattern("requests.more").search(plain_words(*names)))


def _addresses(control: Element) -> Iterator[tuple[tuple[bool, bool], str]]:
    """Each with its rank: a button may name the list's first page as well."""
    for name, value in attributes_of(control):
        for text in _QUOTED.findall(value) if name == "onclick" else [value.strip()]:
            if _ADDRESS.fullmatch(text) and not markup_pattern("requests.not_more_address").search(plain_words(name)):
                yield (bool(markup_pattern("requests.next").search(plain_words(name))), "?" in text), text


def _loads_more(control: Element) -> bool:
    if "disabled" in control.attrib or is_hidden(control):
        return False
    around = plain_words(*(node.get("class") for node in islice(control.iterancestors(), 3)))
    if next(control.iterancestors("aside", "header"), None) is not None or markup_pattern("requests.side").search(
        around
    ):
        return False
    caption = text_of(control) or control.get("aria-label", "")
    is_captioned = len(caption) <= _LONGEST_CAPTION and (
        phrases("pagination.more").match(caption) or phrases("pagination.next").fullmatch(caption)
    )
    return bool(is_captioned) or _has_a_name_for_more(control)


def markup_of(response: TextResponse) -> HtmlResponse | None:
    """The answer as HTML: itself, or the markup that its JSON holds."""
    if not is_json(response):
        return response if isinstance(response, HtmlResponse) else response.replace(cls=HtmlResponse)
    with suppress(UnreadablePageError):
        if pieces := sorted(_markup_in(json_of(response)), key=len, reverse=True):
            return HtmlResponse(response.url, body="".join(pieces).encode(errors="replace"), encoding="utf-8")
    return None


def is_fragment(response: TextResponse) -> bool:
    return is_json(response) or not _DOCUMENT.search(response.text)


def breaks_off(page: TextResponse, last_title: str) -> bool:
    """Whether the page stops before its list is seen to end. Minifiers drop `</body>`, but no container's end tag."""
    if b"</html" in page.body[-200:] or is_fragment(page):
        return False
    html = page.text.lower()
    if "</body" in html or "</html" in html or "footer" in html[max(0, html.rfind(last_title.lower())) :]:
        return False
    is_open = (html.count(f"<{tag}") > html.count(f"</{tag}") for tag in _CONTAINERS)
    return html.rfind("<") > html.rfind(">") or any(is_open)


def _markup_in(value: Any, depth: int = 0) -> Iterator[str]:
    if isinstance(value, str) and _TAG.match(value.lstrip()):
        yield value
    elif isinstance(value, dict) and depth < DEEPEST:
        yield from (piece for item in value.values() for piece in _markup_in(item, depth + 1))
    elif isinstance(value, list) and value and all(isinstance(item, str) for item in value):
        yield from _markup_in("".join(value))


def in_place_of_list(fragment: TextResponse, page: TextResponse, offers: Sequence[Offer]) -> Iterator[HtmlResponse]:
    """The page with the fragment where its `offers` stood, at each level that the fragment may be cut from."""
    pieces = tree_of(fragment).find("body")
    if pieces is None or is_json(page) or (holder := _holder(page, offers)) is None:
        return
    rows = [child for child in holder if child.find(".//a") is not None][:1]
    for place in (holder, *rows, *list(holder.iterancestors())[:2]):
        for content in (pieces, *islice(pieces, 1)):
            root = deepcopy(tree_of(page))
            twin = next(copy for copy, node in zip(root.iter(), tree_of(page).iter(), strict=True) if node is place)
            for child in list(twin):
                twin.remove(child)
            twin.extend(list(deepcopy(content)))
            yield HtmlResponse(page.url, body=etree.tostring(root, method="html", encoding="utf-8"), encoding="utf-8")


def _holder(page: TextResponse, offers: Sequence[Offer]) -> Element | None:
    """The innermost element that holds most of the offers, which are known by their links or titles."""
    base_url = base_url_of(page)
    marks = {mark: place for place, offer in enumerate(offers) for mark in (offer.url, offer.title) if mark}
    held: defaultdict[Element, set[int]] = defaultdict(set)
    for element in tree_of(page).iter("*"):
        mark = absolute_url(base_url, element.get("href", "")) or (element.text or "").strip()
        if mark in marks:
            for ancestor in element.iterancestors():
                held[ancestor].add(marks[mark])
    holders = (element for element, places in held.items() if len(places) >= _SHARE_OF_THE_LIST * len(offers))
    return max(holders, key=lambda element: len(list(element.iterancestors())), default=None)
