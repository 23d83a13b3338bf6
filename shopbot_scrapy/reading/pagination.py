"""Finds the link to the next page of a list.

Links vote for their addresses: by their label, by their markup, by standing after the current page's number, and by
the page number in the address. No single clue is enough, since carousels, articles and size pickers share each of them.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from enum import Enum, auto
from itertools import islice
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urldefrag, urlsplit

from lxml import etree
from lxml.html import HtmlElement
from scrapy.http import TextResponse

from shopbot_scrapy.reading.vocabulary import load_vocabulary, plain_words


class _Clue(Enum):
    REL_NEXT = auto()
    SAYS_NEXT = auto()
    SAYS_MORE = auto()
    ARROW = auto()
    MARKED_NEXT = auto()
    AFTER_CURRENT_NUMBER = auto()
    IN_PAGER = auto()
    ONE_PAGE_ON = auto()
    SAME_LIST = auto()
    SKIPS_PAGES = auto()
    LEADS_BACK = auto()


_WEIGHTS = {
    _Clue.REL_NEXT: 2.5,
    _Clue.SAYS_NEXT: 2.5,
    _Clue.SAYS_MORE: 1.0,
    _Clue.ARROW: 1.5,
    _Clue.MARKED_NEXT: 1.5,
    _Clue.AFTER_CURRENT_NUMBER: 2.5,
    _Clue.IN_PAGER: 1.0,
    _Clue.ONE_PAGE_ON: 1.5,
    _Clue.SAME_LIST: 1.0,
    _Clue.SKIPS_PAGES: -2.0,
    _Clue.LEADS_BACK: -10.0,
}
_ENOUGH = 3.5
_LONGEST_LABEL = 30
_NEARBY_LEVELS = 4

_WORDS = load_vocabulary(Path(__file__).with_suffix(".toml"))
_ARROWS = frozenset({">", ">>", "›", "»", "→", "⟩", "❯", "▶", "►", "▸", "＞", "〉", "->", "››", "⇒"})
_NUMBER = re.compile(r"(?:[^\W\d]+ )?\W*(\d{1,5})\W*")  # "2", "[2]", "Page 2"
_PAGE_IN_ADDRESS = re.compile(
    r"[?&/_,;-](?:p|pg|pn|pgn|(?:current_?)?page(?:d|_?n[a-z]*(?:_\d)?|_?index)?|pagina|seite|strona|sayfa|sida)"
    r"[=/_-]?(\d{1,5})(?=$|[&/.?,;#])",
    re.IGNORECASE,
)
_DIGITS = re.compile(r"\d+")


def find_next_page(response: TextResponse) -> str | None:
    """The absolute address of the page after this one, or None on a last or only page."""
    root = response.selector.root
    if not isinstance(root, HtmlElement):
        return None
    votes: defaultdict[str, set[_Clue]] = defaultdict(set)
    for link in root.iter("a", "link"):
        if (clues := _link_clues(link)) and (url := _destination(link, response)):
            votes[url] |= clues
    scores = {url: sum(map(_WEIGHTS.__getitem__, votes[url] | _address_clues(url, response.url))) for url in votes}
    best = max(scores, key=scores.__getitem__, default=None)
    return best if best and scores[best] >= _ENOUGH else None


def _link_clues(link: HtmlElement) -> set[_Clue]:
    href = link.get("href")
    if not href or href.startswith(("#", "javascript:")):
        return set()
    clues = {_Clue.REL_NEXT} if "next" in link.get("rel", "").lower() else set()
    if link.tag == "link":
        return clues
    text = " ".join(link.text_content().split())
    if len(text) <= _LONGEST_LABEL:
        clues.update(_label_clues(link, text))
    if not clues and not _PAGE_IN_ADDRESS.search(href):
        return clues
    if _is_disabled(link):
        return set()
    for markup in map(_markup, (link, *islice(link.iterancestors(), _NEARBY_LEVELS))):
        if _WORDS["carousel"].search(markup):
            return set()
        if _WORDS["pager"].search(markup):
            return clues | {_Clue.IN_PAGER}
    return clues


def _label_clues(link: HtmlElement, text: str) -> Iterator[_Clue]:
    if number := _NUMBER.fullmatch(text):
        if number[1] == "1" or _is_marked_current(link):
            yield _Clue.LEADS_BACK
        elif _current_number_before(link) == int(number[1]) - 1:
            yield _Clue.AFTER_CURRENT_NUMBER
    if text in _ARROWS:
        yield _Clue.ARROW
    icons = [] if text else list(islice(link.iterdescendants(etree.Element), 2))
    labels = (text, link.get("aria-label"), link.get("title"), *(icon.get("alt") for icon in icons))
    for label in map(plain_words, filter(None, labels)):
        if _WORDS["next"].match(label):
            yield _Clue.SAYS_NEXT
        elif _WORDS["more"].match(label):
            yield _Clue.SAYS_MORE
    markup = " ".join(node.get("class", "") + node.get("id", "") for node in (link, link.getparent(), *icons))
    if _WORDS["next_markup"].search(markup.lower().replace("-", " ")):
        yield _Clue.MARKED_NEXT


def _current_number_before(link: HtmlElement) -> int | None:
    """The number just before this link, if it is the one that the pager shows as the current page."""
    for text, holder in _texts_before(link):
        if numbers := _DIGITS.findall(text[-_LONGEST_LABEL:]):
            other = (
                next((a for a in holder.iter("a") if a.get("href", "#") != "#"), None) if holder is not None else None
            )
            return int(numbers[-1]) if other is None or _is_marked_current(other) else None
        if any(map(str.isalpha, text)):
            break
    return None


def _texts_before(link: HtmlElement) -> Iterator[tuple[str, HtmlElement | None]]:
    """Nearest first, each with the element that holds it, or None for bare text."""
    for node in (link, *islice(link.iterancestors(), 2)):
        for sibling in islice(node.itersiblings(etree.Element, preceding=True), 2):
            yield sibling.tail or "", None
            yield sibling.text_content().strip(), sibling
        if (parent := node.getparent()) is not None:
            yield parent.text or "", None


def _is_marked_current(link: HtmlElement) -> bool:
    return any(
        node.get("aria-current", "false") != "false" or _WORDS["current"].search(_markup(node))
        for node in (link, link.getparent())
    )


def _is_disabled(link: HtmlElement) -> bool:
    # Utility classes such as `disabled:opacity-50` describe a state that the link may not be in.
    classes = f"{link.get('class', '')} {link.getparent().get('class', '')}".lower().split()
    return link.get("aria-disabled") == "true" or any(name.endswith("disabled") for name in classes)


def _markup(element: HtmlElement) -> str:
    return plain_words(*map(element.get, ("class", "id", "aria-label", "data-testid")))


def _destination(link: HtmlElement, response: TextResponse) -> str | None:
    """Where the link leads, if that is another page of the same site and fetching it changes nothing."""
    try:
        url = urldefrag(response.urljoin(link.get("href").strip())).url
        there, here = urlsplit(url), urlsplit(response.url)
    except ValueError:
        return None
    if there.scheme not in ("http", "https") or _site(there.hostname) != _site(here.hostname):
        return None
    if _place(url) == _place(response.url) or _actions(url) - _actions(response.url):
        return None
    return url


def _site(host: str | None) -> str:
    return (host or "").removeprefix("www.")


def _place(url: str) -> tuple[str, list[tuple[str, str]]]:
    parts = urlsplit(url)
    return unquote(parts.path).rstrip("/"), sorted(parse_qsl(parts.query))


def _actions(url: str) -> set[str]:
    return set(_WORDS["action"].findall(plain_words(unquote(url))))


def _address_clues(url: str, current_url: str) -> set[_Clue]:
    clues = {_Clue.SAME_LIST} if _list_path(url) == _list_path(current_url) else set()
    page, current = _page_number(url), _page_number(current_url)
    if page is None:
        return clues
    step = page - (1 if current is None else current)
    if step == 1:
        clues.add(_Clue.ONE_PAGE_ON)
    elif step > 1:
        clues.add(_Clue.SKIPS_PAGES)
    elif current is not None:  # with no number here, page 1 may be the second of pages counted from 0
        clues.add(_Clue.LEADS_BACK)
    return clues


def _page_number(url: str) -> int | None:
    numbers = _PAGE_IN_ADDRESS.findall(url)
    return int(numbers[-1]) if numbers else None


def _list_path(url: str) -> str:
    """The path without its page number."""
    path = _PAGE_IN_ADDRESS.sub("", unquote(urlsplit(url).path))
    return re.sub(r"\.html?$", "", path).rstrip("/-_0123456789")
