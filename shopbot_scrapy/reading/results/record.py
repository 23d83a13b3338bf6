"""Reads one field of one record, given the selectors for it."""

import re
from copy import deepcopy
from functools import lru_cache
from itertools import islice, takewhile
from typing import cast

from lxml import etree

from shopbot_scrapy.reading.pages.layout import Layout
from shopbot_scrapy.reading.pages.page import (
    INLINE_TAGS,
    UNSHOWN_TAGS,
    Element,
    absolute_url,
    is_hidden,
    markup_words,
    squeeze,
    strings_at,
    text_of,
)
from shopbot_scrapy.reading.pages.selectors import bare_value, compiled, first_text, select, text_of_match
from shopbot_scrapy.vocabulary import markup_pattern

ELLIPSES = ("...", "…", "..")
LONGEST_BADGE = 50

_TEXTS = compiled("descendant::text()")
_TEXTS_BUT_CODE = compiled(
    "descendant::text()[not(parent::script or parent::style or parent::noscript or ancestor::template)]"
)
_LABELS = etree.XPath("descendant-or-self::*/@*[name()='title' or name()='alt' or name()='aria-label']")
_HOLDERS_OF = etree.XPath("/descendant::text()[contains(., $word)]/..")
_MOST_FOLLOWERS = 8


def with_followers(heads: list[Element]) -> list[Element]:
    """For records that no one element holds: a copy of each head and of what follows it up to the next, in a `div`."""
    starts = set(heads)
    records = []
    for head in heads:
        followers = takewhile(lambda sibling: sibling not in starts, islice(head.itersiblings(), _MOST_FOLLOWERS))
        record = etree.Element("div")
        record.extend(map(deepcopy, (head, *followers)))
        records.append(record)
    return records


def read_title(selectors: tuple[str, ...], record: Element, badges: tuple[str, ...] = ()) -> str | None:
    """The title without its badges; in full where the shown one is cut short and an attribute holds the rest."""
    title = next(filter(None, (_title_at(selector, record, badges) for selector in selectors)), None)
    if not title or not title.endswith(ELLIPSES):
        return title
    start = title.rstrip(".… ")
    labels = map(squeeze, strings_at(_LABELS, record))
    return next((label for label in labels if label.startswith(start) and not label.endswith(ELLIPSES)), title)


def _title_at(selector: str, record: Element, badges: tuple[str, ...]) -> str | None:
    """Besides the learned badges, a part that its class calls one is left out. A title that is all badge stands."""
    matches = select(selector, record)
    elements = [match for match in matches if not isinstance(match, str)]
    if len(elements) > 1 or (elements and len(elements[0])):
        unwanted = {part for element in elements for part in element.iter("*") if _is_badge(part)}
        unwanted.update(part for badge in badges for part in select(badge, record) if not isinstance(part, str))
        kept = (_emptied(element, unwanted) for element in elements if unwanted and element not in unwanted)
        if title := next(filter(None, map(text_of, kept)), None):
            return title
    return next(filter(None, map(text_of_match, matches)), None)


def _is_badge(element: Element) -> bool:
    return _names_badge(element.get("class", "")) and len(text_of(element)) <= LONGEST_BADGE


@lru_cache(maxsize=2**10)
def _names_badge(classes: str) -> bool:
    return any(markup_pattern("elements.badge").search(markup_words(name)) for name in classes.split())


def _emptied(element: Element, unwanted: set[Element]) -> Element:
    """A copy, in which the unwanted parts hold a space."""
    copy = deepcopy(element)
    for part in [twin for part, twin in zip(element.iter(), copy.iter(), strict=True) if part in unwanted]:
        del part[:]
        part.text = " "
    return copy


def read_value(selectors: tuple[str, ...], record: Element) -> str | None:
    text = first_text(selectors, record)
    return text and bare_value(text)


def read_address(selectors: tuple[str, ...], record: Element, base_url: str, attribute: str = "href") -> str | None:
    """`attribute` holds it where a selector finds an element."""
    for selector in selectors:
        for match in select(selector, record):
            reference = match if isinstance(match, str) else match.get(attribute, "")
            if selector.endswith("srcset"):
                reference = reference.strip().partition(" ")[0].rstrip(",")
            if url := absolute_url(base_url, reference):
                return url
    return None


def read_text(record: Element) -> str:
    has_code = next(record.iter("script", "style", "template", "noscript"), None) is not None
    return squeeze(" ".join(strings_at(_TEXTS_BUT_CODE if has_code else _TEXTS, record)))


def shows_text(root: Element, words: str) -> bool:
    """Whether a reader can see these words on the page. "0 results" is not seen in "10 results"."""
    wording = re.compile(rf"(?<![\d.,]){re.escape(squeeze(words))}")
    longest_word = max(words.split(), key=len, default="")
    blocks = {_block_round(holder) for holder in cast("list[Element]", _HOLDERS_OF(root, word=longest_word))}
    return any(wording.search(squeeze(Layout(block, skip_hidden=True).text)) and _is_shown(block) for block in blocks)


def _block_round(element: Element) -> Element:
    return next((holder for holder in (element, *element.iterancestors()) if holder.tag not in INLINE_TAGS), element)


def _is_shown(element: Element) -> bool:
    return not any(holder.tag in UNSHOWN_TAGS or is_hidden(holder) for holder in (element, *element.iterancestors()))
