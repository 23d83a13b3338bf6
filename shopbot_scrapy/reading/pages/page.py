"""A response as a tree, within stated limits, and the text and links in it."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING, TypeAlias, cast
from urllib.parse import urljoin
from weakref import WeakKeyDictionary

from lxml import etree

from shopbot_scrapy.errors import UnreadablePageError

if TYPE_CHECKING:
    from scrapy.http import TextResponse

Element: TypeAlias = etree._Element

MAX_PAGE_MEGABYTES = 20
MAX_NESTING = 2000

UNSHOWN_TAGS = frozenset(
    {"script", "style", "template", "noscript", "noframes", "noembed", "svg", "head", "select", "textarea", "iframe"}
)
EMPHASIS_TAGS = frozenset({"b", "strong", "em", "i", "u", "mark", "font", "wbr"})
INLINE_TAGS = EMPHASIS_TAGS | {
    "span",
    "a",
    "small",
    "big",
    "sup",
    "sub",
    "bdi",
    "abbr",
    "data",
    "ins",
    "del",
    "s",
    "strike",
}

_HEAD_TAGS = frozenset({"title", "base", "meta", "link", "style", "script", "noscript", "template"})
_TREES: "WeakKeyDictionary[TextResponse, Element]" = WeakKeyDictionary()

_HIDING_CLASSES = frozenset({"hidden", "hide", "d-none", "is-hidden", "u-hidden", "ng-hide"})
_SHOWN_WHEN_WIDE = re.compile(r"(?:\w:|\b(?:sm|md|lg|xl)-)(?:block|flex|inline|grid|table)")
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_MARKUP_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_WORD_BREAK = re.compile(
    r"(?<=[a-z])(?=[A-Z])|(?:[^\w\u0900-\u0963\u0e00-\u0e7f]|_)+"
)  # Hindi and Thai vowels are not \w
_NAMING_ATTRIBUTES = frozenset({"name", "id", "class", "role", "itemprop", "data-testid", "data-test"})
_ORIGIN = re.compile(r"https?://[^/?#]+")
_PLAIN_PATH = re.compile(r"/(?!/)(?!.*/\.)[^.\s]\S*")
_WEB_ADDRESS = re.compile(r"https?://", re.IGNORECASE)


def tree_of(response: "TextResponse") -> Element:
    """The page's root element, without comments. It is parsed once for all readers, so leave it unchanged."""
    if (root := _TREES.get(response)) is None:
        root = _TREES[response] = _parse(response)
    return root


def _parse(response: "TextResponse") -> Element:
    """Plain elements and no index of ids make this tree quicker to build and to walk than `response.selector`'s."""
    from scrapy.http import JsonResponse, TextResponse

    if not isinstance(response, TextResponse) or isinstance(response, JsonResponse):
        raise UnreadablePageError("the answer is not an HTML page")
    if len(response.body) > MAX_PAGE_MEGABYTES * 2**20:
        raise UnreadablePageError(f"the page is larger than {MAX_PAGE_MEGABYTES} MB")
    parser = etree.HTMLParser(
        encoding="utf-8", huge_tree=True, collect_ids=False, remove_comments=True, remove_pis=True
    )
    body = response.body if response.encoding == "utf-8" else response.text.encode(errors="replace")
    root = etree.fromstring(body or b"<html/>", parser)
    if root is None:
        return etree.Element("html")
    if _closing_depth(root) > MAX_NESTING:
        raise UnreadablePageError(f"the page nests elements more than {MAX_NESTING} deep")
    _end_the_head(root)
    return root


def _end_the_head(root: Element) -> None:
    """Where `<body>` is left out, libxml2 keeps newer tags such as `<main>` in the head. A browser starts the body."""
    head = root.find("head")
    if head is None or not (shown := [child for child in head if child.tag not in _HEAD_TAGS]):
        return
    if (body := root.find("body")) is None:
        body = etree.SubElement(root, "body")
    shown[-1].tail, body.text = (shown[-1].tail or "") + (body.text or ""), None
    body[:0] = shown


def fragment_of(markup: str) -> Element:
    """The tree of a short piece of HTML."""
    return etree.HTML(markup.encode(errors="replace"), etree.HTMLParser(encoding="utf-8", remove_comments=True))


def _closing_depth(element: Element) -> int:
    """The parser gives up silently where nesting gets too deep, so a page that was cut ends at that depth."""
    depth = 0
    while (last := next(element.iterchildren("*", reversed=True), None)) is not None:
        element, depth = last, depth + 1
    return depth


def squeeze(text: str) -> str:
    """The text with each run of white space as one space, and none at the ends."""
    return " ".join(text.split())


def text_of(element: Element) -> str:
    """The element's text on one line. Blocks and adjacent spans are set apart; a highlight does not split its word."""
    if not len(element):
        return squeeze(element.text or "")
    parts: list[str] = []
    pending: list[Element | str] = [*_content(element)]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            parts.append(item)
        elif isinstance(item.tag, str) and item.tag not in UNSHOWN_TAGS:
            pending += _content(item)
    return squeeze("".join(parts))


def _content(element: Element) -> list[Element | str]:
    """The text and children directly in the element, last first, with a space wherever a reader sees a break."""
    content: list[Element | str] = [element.text or ""]
    follows_span = False
    for child in element:
        edge = "" if child.tag in INLINE_TAGS or not isinstance(child.tag, str) else " "
        content += (" " if follows_span and child.tag not in EMPHASIS_TAGS else edge, child, edge + (child.tail or ""))
        follows_span = child.tag in ("span", "a") and not child.tail
    return content[::-1]


def markup_words(markup: str) -> str:
    """Class names and the like as plain words: "productCard__old-price" gives "product card old price"."""
    return " ".join(_MARKUP_WORD.findall(markup)).lower()


def plain_words(*texts: str | None) -> str:
    """Prose and identifiers alike as lower-case words.

    >>> plain_words("ctl00$txtSearch_box", None, "Go!")
    'ctl00 txt search box go'
    """
    return _WORD_BREAK.sub(" ", " ".join(filter(None, texts))).strip().lower()


_remembered_words = lru_cache(maxsize=2**12)(plain_words)  # pages repeat their class names


def names_of(element: Element) -> str:
    """What the page's author called the element."""
    if _NAMING_ATTRIBUTES.isdisjoint(element.keys()):
        return ""
    return _remembered_words(*[value for name, value in element.items() if name in _NAMING_ATTRIBUTES])


def is_hidden(element: Element) -> bool:
    """Whether the element's own markup hides it. Style sheets are not read."""
    return element.get("hidden") is not None or hides(element.get("class"), element.get("style"))


def hides(classes: str | None, style: str | None) -> bool:
    if style and _HIDING_STYLE.search(style):
        return True
    return bool(classes and not _HIDING_CLASSES.isdisjoint(classes.split()) and not _SHOWN_WHEN_WIDE.search(classes))


def base_url_of(response: "TextResponse") -> str:
    """The address that the page's relative links start from."""
    base = tree_of(response).find("head/base[@href]")
    return (base is not None and absolute_url(response.url, base.get("href", ""))) or response.url


def absolute_url(base_url: str, reference: str) -> str | None:
    """The http or https address that a link leads to; None for a script, a bare fragment or a malformed one."""
    reference = reference.strip()
    if not reference or reference.startswith("#"):
        return None
    if _WEB_ADDRESS.match(reference):
        return reference
    if _PLAIN_PATH.fullmatch(reference) and (origin := _ORIGIN.match(base_url)):  # the usual case; urljoin is slow
        return origin[0] + reference
    try:
        url = urljoin(base_url, reference)
    except ValueError:
        return None
    return url if _WEB_ADDRESS.match(url) else None


def elements_at(xpath: etree.XPath, element: Element) -> list[Element]:
    """The result of an XPath that is known to select elements."""
    return cast("list[Element]", xpath(element))


def strings_at(xpath: etree.XPath, element: Element) -> list[str]:
    """The result of an XPath that is known to select text or attributes."""
    return cast("list[str]", xpath(element))
