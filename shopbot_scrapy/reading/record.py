"""Reads one field of one record, given the selectors for it."""

import re
from copy import deepcopy
from decimal import Decimal
from itertools import islice, takewhile
from typing import cast

from lxml import etree

from shopbot_scrapy.items import Availability
from shopbot_scrapy.reading.layout import Layout
from shopbot_scrapy.reading.money import DecimalMark, find_amounts
from shopbot_scrapy.reading.page import INLINE_TAGS, UNSHOWN_TAGS, Element, absolute_url, is_hidden, squeeze, strings_at
from shopbot_scrapy.reading.prices import Prices, choose_price, shown_amounts
from shopbot_scrapy.reading.selectors import Match, bare_value, compiled, first_text, select
from shopbot_scrapy.reading.stock import stock_from_text

ELLIPSES = ("...", "…", "..")

_TEXTS = compiled("descendant::text()")
_TEXTS_BUT_CODE = compiled(
    "descendant::text()[not(parent::script or parent::style or parent::noscript or ancestor::template)]"
)
_LABELS = etree.XPath("descendant-or-self::*/@*[name()='title' or name()='alt' or name()='aria-label']")
_HOLDERS_OF = etree.XPath("/descendant::text()[contains(., $word)]/..")
_MOST_FOLLOWERS = 8
_MACHINE_NUMBER = re.compile(r"\d+\.\d+")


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


def read_title(selectors: tuple[str, ...], record: Element) -> str | None:
    """The title; in full where the shown one is cut short and an attribute holds the rest."""
    title = first_text(selectors, record)
    if not title or not title.endswith(ELLIPSES):
        return title
    start = title.rstrip(".… ")
    labels = map(squeeze, strings_at(_LABELS, record))
    return next((label for label in labels if label.startswith(start) and not label.endswith(ELLIPSES)), title)


def read_value(selectors: tuple[str, ...], record: Element) -> str | None:
    text = first_text(selectors, record)
    return text and bare_value(text)


def read_link(selectors: tuple[str, ...], record: Element, base_url: str) -> str | None:
    for selector in selectors:
        for match in select(selector, record):
            if url := absolute_url(base_url, match if isinstance(match, str) else match.get("href", "")):
                return url
    return None


def read_image(selectors: tuple[str, ...], record: Element, base_url: str) -> str | None:
    for selector in selectors:
        for match in select(selector, record):
            reference = match if isinstance(match, str) else match.get("src", "")
            if selector.endswith("srcset"):
                reference = reference.strip().partition(" ")[0].rstrip(",")
            if url := absolute_url(base_url, reference):
                return url
    return None


def read_prices(
    selectors: tuple[str, ...], record: Element, decimal_mark: DecimalMark | None, *, bare: bool, title: str
) -> Prices | None:
    """The first selector's price; a doubtful one, such as a member's, only if no later selector finds a better."""
    best = None
    for selector in selectors:
        if blocks := [_as_block(match, decimal_mark) for match in _outermost(select(selector, record))]:
            prices = choose_price(shown_amounts(blocks, record, decimal_mark, bare=bare, title=title))
            if prices and not prices.current.is_doubtful:
                return prices
            best = best or prices
    return best


def _outermost(matches: list[Match]) -> list[Match]:
    if len(matches) < 2:
        return matches
    chosen = set(matches)
    return [match for match in matches if isinstance(match, str) or chosen.isdisjoint(match.iterancestors())]


def _as_block(match: Match, decimal_mark: DecimalMark | None) -> Element:
    """An attribute's value as an element. A plain "2.175" there is written for machines, whatever the shop shows."""
    if not isinstance(match, str):
        return match
    block = etree.Element("p")
    text = "".join(filter(str.isprintable, squeeze(match)))
    block.text = text.replace(".", decimal_mark or ".") if _MACHINE_NUMBER.fullmatch(text) else text
    return block


def read_regular_price(selectors: tuple[str, ...], record: Element, decimal_mark: DecimalMark | None) -> Decimal | None:
    text = first_text(selectors, record)
    amounts = (find_amounts(text) or find_amounts(text, bare=True)) if text else []
    return amounts[0].value(decimal_mark) if amounts else None


def read_text(record: Element) -> str:
    has_code = next(record.iter("script", "style", "template", "noscript"), None) is not None
    return squeeze(" ".join(strings_at(_TEXTS_BUT_CODE if has_code else _TEXTS, record)))


def read_stock(record: Element, text: str, noise: tuple[str, ...]) -> Availability:
    """What the record shows, apart from the `noise`; failing that, what its class says."""
    state = stock_from_text(_without(text, noise))
    if state not in ("unknown", "in_stock"):  # bad news is often in every card, hidden until it is true
        state = stock_from_text(_without(squeeze(Layout(record, skip_hidden=True).text), noise))
    classes = record.get("class", "")
    return stock_from_text(classes) if state == "unknown" and ("stock" in classes or "sold" in classes) else state


def _without(text: str, phrases: tuple[str, ...]) -> str:
    for phrase in phrases:
        text = text.replace(phrase, " ", 1)
    return text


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
