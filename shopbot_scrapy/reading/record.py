"""Reads one field of one record, given the selectors for it."""

import re
from decimal import Decimal

from lxml import etree

from shopbot_scrapy.items import Availability
from shopbot_scrapy.reading.layout import Layout
from shopbot_scrapy.reading.money import DecimalMark, find_amounts
from shopbot_scrapy.reading.page import UNSHOWN_TAGS, Element, absolute_url, is_hidden, squeeze, strings_at
from shopbot_scrapy.reading.prices import Prices, choose_price, shown_amounts
from shopbot_scrapy.reading.selectors import Match, first_text, select
from shopbot_scrapy.reading.stock import stock_from_text

ELLIPSES = ("...", "…", "..")

_TEXTS = etree.XPath("descendant::text()", smart_strings=False)
_LABELS = etree.XPath("descendant-or-self::*/@*[name()='title' or name()='alt' or name()='aria-label']")
_TEXTS_WITH = etree.XPath("//text()[contains(normalize-space(), $words)]")
_MACHINE_NUMBER = re.compile(r"\d+\.\d+")


def read_title(selectors: tuple[str, ...], record: Element) -> str | None:
    """The title; in full where the shown one is cut short and an attribute holds the rest."""
    title = first_text(selectors, record)
    if not title or not title.endswith(ELLIPSES):
        return title
    start = title.rstrip(".… ")
    labels = map(squeeze, strings_at(_LABELS, record))
    return next((label for label in labels if label.startswith(start) and not label.endswith(ELLIPSES)), title)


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
    for selector in selectors:
        if blocks := [_as_block(match, decimal_mark) for match in _outermost(select(selector, record))]:
            shown = shown_amounts(blocks, record, decimal_mark, bare=bare, title=title)
            if prices := choose_price(shown):
                return prices
    return None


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
    if next(record.iter("script", "style", "template", "noscript"), None) is not None:
        return squeeze(Layout(record).text)
    return squeeze(" ".join(strings_at(_TEXTS, record)))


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
    for text in _TEXTS_WITH(root, words=words):  # type: ignore[union-attr]
        holder = text.getparent().getparent() if text.is_tail else text.getparent()  # type: ignore[union-attr]
        is_whole = re.search(rf"(?<![\d.,]){re.escape(words)}", squeeze(str(text)))
        if is_whole and not any(e.tag in UNSHOWN_TAGS or is_hidden(e) for e in (holder, *holder.iterancestors())):
            return True
    return False
