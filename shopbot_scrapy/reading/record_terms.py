"""Reads the terms on which one record is sold: its prices and its stock."""

import re
from decimal import Decimal
from typing import TYPE_CHECKING

from lxml import etree

from shopbot_scrapy.items import Availability, Offer
from shopbot_scrapy.reading.layout import Layout
from shopbot_scrapy.reading.money import DecimalMark, currency_of, find_amounts
from shopbot_scrapy.reading.page import (
    Element,
    squeeze,
    tree_of,
)
from shopbot_scrapy.reading.prices import Prices, choose_price, shown_amounts
from shopbot_scrapy.reading.selectors import Match, first_text, select
from shopbot_scrapy.reading.stock import stock_from_text

if TYPE_CHECKING:
    from scrapy.http import TextResponse

    from shopbot_scrapy.reading.wrapper import Wrapper

_MACHINE_NUMBER = re.compile(r"\d+\.\d+")


def add_prices(offer: Offer, record: Element, wrapper: "Wrapper") -> None:
    prices = read_prices(wrapper.price, record, wrapper.decimal_mark, bare=wrapper.bare_prices, title=offer.title)
    if not prices:
        return
    current = prices.current
    offer.price, offer.max_price = current.value, current.range_end
    offer.price_from = current.is_lowest
    offer.currency = currency_of(current.amount.sign, wrapper.currency)
    if wrapper.regular_price:
        offer.regular_price = read_regular_price(wrapper.regular_price, record, wrapper.decimal_mark)
    elif prices.regular:
        offer.regular_price = prices.regular.value
    if prices.per_unit:
        offer.unit_price, offer.unit = prices.per_unit.value, prices.per_unit.unit
    if prices.shipping:
        offer.shipping = prices.shipping.value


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


def add_declared(offers: list[Offer], response: "TextResponse") -> None:
    """What a card shows stands. Where it is sold out and the page's markup says otherwise, the person is told."""
    sold_out = [offer for offer in offers if offer.availability == "out_of_stock"]
    if not sold_out or b"InStock" not in response.body:
        return
    from shopbot_scrapy.reading.structured_products import declared_products

    declared = declared_products(tree_of(response), listed=True)
    in_stock = {product.name for product in declared if any(one.availability == "in_stock" for one in product.offers)}
    for offer in sold_out:
        if offer.title in in_stock:
            offer.notes.append("the page shows out of stock, but its markup says in stock")
