"""Finds the link to the next page of a list.

Links vote for their addresses: by their label, by their markup, by standing after the current page's number, and by
the page number in the address. No single clue is enough, since carousels, articles and size pickers share each of them.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from math import inf
from urllib.parse import parse_qsl, unquote, urlsplit

from lxml import etree
from scrapy.http import TextResponse
from w3lib.url import safe_url_string

from shopbot_scrapy.reading.pages.page import Element, absolute_url, base_url_of, plain_words, squeeze, tree_of
from shopbot_scrapy.vocabulary import markup, markup_pattern, phrases

_WEIGHTS = {
    "rel_next": 2.5,
    "says_next": 2.5,
    "says_more": 1.0,
    "numbered": 0.0,
    "arrow": 1.5,
    "marked_next": 1.5,
    "after_current_number": 2.5,
    "in_pager": 1.0,
    "one_page_on": 1.5,
    "same_list": 1.0,
    "skips_pages": -1.0,
    "another_thing": -3.0,
    "leads_back": -inf,
}
_ENOUGH = 3.5
_LONGEST_LABEL = 40
_NEARBY_LEVELS = 4

_ACTIONS = phrases("actions.cart", "actions.checkout", "actions.wish_list", "actions.sign_in")
_ARROWS = frozenset({">", ">>", "›", "››", "»", "→", "->", "⇒", "⟩", "〉", "❯", "▶", "►", "▸", "＞"})
_PUNCTUATION = " <>«»‹›←→[](){}|.…:-"
_NUMBER = re.compile(r"(?P<word>\D*?) ?(?P<number>\d{1,5})")
_DIGITS = re.compile(r"\d{1,9}")
_PRODUCT_ID = re.compile(r"[?&](?:product|item|p)s?_?id=(\w+)", re.IGNORECASE)
_PAGE_IN_ADDRESS = re.compile(
    rf"[?&/_,;-](?:{'|'.join(markup('pagination.number'))})"
    r"[=/_-]?(\d{1,4})(?=$|[&/.?,;])",
    re.IGNORECASE,
)


def find_next_page(response: TextResponse) -> str | None:
    """The absolute address of the page after this one, or None on a last or only page."""
    base_url = base_url_of(response)
    votes: defaultdict[str, set[str]] = defaultdict(set)
    for link in tree_of(response).iter("a", "link"):
        if (clues := _link_clues(link)) and (url := absolute_url(base_url, link.get("href", ""))):
            votes[url.partition("#")[0]] |= clues
    scores = {url: _score(url, clues, response.url) for url, clues in votes.items()}
    best = max(scores, key=scores.__getitem__, default=None)
    return safe_url_string(best, response.encoding) if best and scores[best] >= _ENOUGH else None


def _link_clues(link: Element) -> set[str]:
    """Runs on every link of every result page, so most links must leave after a glance at their text."""
    clues = {"rel_next"} if "next" in link.get("rel", "").lower() else set()
    if link.tag == "link":
        return clues
    label = squeeze(_raw_text(link)).lower()
    if len(label) <= _LONGEST_LABEL and _label_clue(label) is not None:
        clues.update(_text_clues(link, label))
    if clues or len(label) <= 1 or "_" in label:  # an icon font draws one character, or a word like `chevron_right`
        clues.update(_markup_clues(link))
    return _in_surroundings(link, clues) if clues else clues


def _text_clues(link: Element, label: str) -> Iterator[str]:
    clue = _label_clue(label)
    if not isinstance(clue, int):
        yield from filter(None, [clue])
    elif clue == 1 or _is_marked_current(link):
        yield "leads_back"
    elif _current_number_before(link) == clue - 1:
        yield "after_current_number"
    else:
        yield "numbered"


@lru_cache(maxsize=4096)
def _label_clue(label: str) -> str | int | None:
    """What a label says on its own: a clue, or the number of a page."""
    if label in _ARROWS:
        return "arrow"
    numbered = _NUMBER.fullmatch(label.strip(_PUNCTUATION))
    if numbered and (not numbered["word"] or phrases("pagination.page").fullmatch(numbered["word"])):
        return int(numbered["number"])
    if phrases("pagination.next").fullmatch(label):
        return "says_next"
    return "says_more" if phrases("pagination.more").match(label) else None


def _markup_clues(link: Element) -> Iterator[str]:
    for node in (link, _parent(link), *islice(link, 1)):
        if "next" in _topics(node):
            yield "marked_next"
        if (label := node.get("aria-label") or node.get("title") or node.get("alt")) and len(label) <= _LONGEST_LABEL:
            yield from _text_clues(link, label.lower())
    if "pager" in _topics(link) | _topics(_parent(link)):
        yield "in_pager"


def _in_surroundings(link: Element, clues: set[str]) -> set[str]:
    """Nothing counts in a carousel or on a disabled link; in a pager it counts for more."""
    if link.get("aria-disabled") == "true" or "disabled" in _topics(link) | _topics(_parent(link)):
        return set()
    for topics in map(_topics, (link, *islice(link.iterancestors(), _NEARBY_LEVELS))):
        if "carousel" in topics:
            return set()
        if "pager" in topics:
            return clues | {"in_pager"}
    return clues


def _current_number_before(link: Element) -> int | None:
    """The number just before this link, if it is the one that the pager shows as the current page."""
    for node in (link, *islice(link.iterancestors(), 2)):
        for sibling in islice(node.itersiblings("*", preceding=True), 2):
            if numbers := _DIGITS.findall(sibling.tail or ""):
                return int(numbers[-1])
            if numbers := _DIGITS.findall(_raw_text(sibling)):
                links = [other for other in sibling.iter("a") if other.get("href", "#") != "#"]
                return int(numbers[-1]) if not links or _is_marked_current(links[-1]) else None
        if numbers := _DIGITS.findall(_parent(node).text or ""):
            return int(numbers[-1])
    return None


def _is_marked_current(link: Element) -> bool:
    nodes = (link, _parent(link))
    return any(node.get("aria-current", "false") != "false" or "current" in _topics(node) for node in nodes)


def _raw_text(element: Element) -> str:
    """Several times quicker than `text_of`, and good enough for a label."""
    if not len(element):
        return element.text or ""
    return etree.tostring(element, method="text", encoding="unicode", with_tail=False)


def _parent(element: Element) -> Element:
    parent = element.getparent()
    return element if parent is None else parent


def _topics(element: Element) -> frozenset[str]:
    return _topics_of_names(element.get("class"), element.get("id"))


@lru_cache(maxsize=4096)
def _topics_of_names(classes: str | None, identifier: str | None) -> frozenset[str]:
    # A utility class such as `disabled:opacity-50` describes a state that the element may not be in.
    words = plain_words(*(name for name in (classes or "").split() if ":" not in name), identifier)
    topics = ("next", "pager", "carousel", "current", "disabled")
    return frozenset(topic for topic in topics if markup_pattern(f"pagination.{topic}").search(words))


def _score(url: str, clues: set[str], current_url: str) -> float:
    if not _is_another_page(url, current_url):
        return 0
    return sum(_WEIGHTS[clue] for clue in clues.union(_address_clues(url, current_url)))


def _is_another_page(url: str, current_url: str) -> bool:
    """Of the same site, and one that can be fetched without changing anything."""
    try:
        there, here = urlsplit(url), urlsplit(current_url)
    except ValueError:
        return False
    sites = {(parts.hostname or "").removeprefix("www.") for parts in (there, here)}
    places = {(unquote(parts.path).rstrip("/"), frozenset(parse_qsl(parts.query))) for parts in (there, here)}
    return len(sites) == 1 and len(places) > 1 and _actions(url) <= _actions(current_url)


def _actions(url: str) -> set[str]:
    words = plain_words(unquote(url))
    return {*_ACTIONS.findall(words), *markup_pattern("links.action").findall(words)}


def _address_clues(url: str, current_url: str) -> Iterator[str]:
    same_list = _list_path(url) == _list_path(current_url)
    if same_list:
        yield "same_list"
    page, current = _page_number(url), _page_number(current_url)
    if page is None:
        # A product's page links to the next product, under another name or another id.
        there = urlsplit(url)
        is_renamed = not same_list and not _DIGITS.search(there.path + there.query)
        if is_renamed or set(_PRODUCT_ID.findall(url)) != set(_PRODUCT_ID.findall(current_url)):
            yield "another_thing"
        return
    step = page - (1 if current is None else current)
    if step > 0:
        yield "one_page_on" if step == 1 else "skips_pages"
    elif current is not None:  # with no number here, page 1 may be the second of pages counted from 0
        yield "leads_back"


def _page_number(url: str) -> int | None:
    """A parameter such as `page=3` outranks a look-alike such as `ref=pg_2`."""
    found = max(_PAGE_IN_ADDRESS.finditer(url), key=lambda match: ("=" in match[0], match.start()), default=None)
    return int(found[1]) if found else None


def _list_path(url: str) -> str:
    """The path without its page number."""
    path = _PAGE_IN_ADDRESS.sub("", unquote(urlsplit(url).path))
    return path.removesuffix(".html").removesuffix(".htm").rstrip("/-_0123456789")
