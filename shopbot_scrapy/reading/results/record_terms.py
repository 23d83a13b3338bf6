"""Reads the terms on which one record is sold: its prices, its delivery and its stock."""

import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from itertools import takewhile
from typing import Any, NamedTuple

from lxml import etree
from scrapy.http import TextResponse

from shopbot_scrapy.items import Availability, Offer
from shopbot_scrapy.reading.markup.offers import DeclaredOffer
from shopbot_scrapy.reading.markup.products import DeclaredProduct, declared_products
from shopbot_scrapy.reading.pages.layout import Layout
from shopbot_scrapy.reading.pages.page import (
    INLINE_TAGS,
    Element,
    absolute_url,
    base_url_of,
    is_hidden,
    squeeze,
    tree_of,
)
from shopbot_scrapy.reading.pages.selectors import Match, first_text, select, text_of_match
from shopbot_scrapy.reading.terms.amounts import amounts_in
from shopbot_scrapy.reading.terms.cues import is_all_label
from shopbot_scrapy.reading.terms.currency_evidence import stated_currency
from shopbot_scrapy.reading.terms.delivery import Delivery, delivery_charge, free_delivery
from shopbot_scrapy.reading.terms.money import DecimalMark, currency_of, find_amounts, page_currency
from shopbot_scrapy.reading.terms.prices import Prices, choose_price, shown_amounts
from shopbot_scrapy.reading.terms.signs import currencies_of
from shopbot_scrapy.reading.terms.stock import notices_in, stock_from_text

_MACHINE_NUMBER = re.compile(r"\d+\.\d+")
_TEXTS: Any = etree.XPath("descendant::text()[normalize-space()]")
_BEST_STOCK_FIRST: tuple[Availability, ...] = ("in_stock", "preorder", "unknown", "out_of_stock")
_DELIVERY_NOTICES = frozenset({"shipping.free", "shipping.charge"})


class PriceRules(NamedTuple):
    """The keys of a wrapper that concern prices."""

    price: tuple[str, ...]
    regular_price: tuple[str, ...]
    currency: str | None
    decimal_mark: DecimalMark | None
    bare_prices: bool
    stock_noise: tuple[str, ...]


def add_prices(offer: Offer, record: Element, rules: PriceRules, only_selected: bool) -> None:
    prices = read_prices(rules.price, record, rules.decimal_mark, bare=rules.bare_prices, title=offer.title)
    if not (prices or only_selected) and rules.price:
        prices = _in_an_odd_card(record, rules, offer.title)
    if not prices:
        return
    notices = notices_in(_without(offer.text, (offer.title, *rules.stock_noise)))
    if "prices.members" in notices:
        prices = _for_anyone(prices, record, rules, offer.title)
    currency = currency_of(prices.current.amount.sign, rules.currency)
    if prices.current.amount.in_cents and rules.currency not in (None, currency):
        return  # "64p" counts pages where the shop has no pence
    prices.add_to(offer)
    offer.currency = currency
    if rules.regular_price:
        offer.regular_price = read_regular_price(rules.regular_price, record, rules.decimal_mark)
    if not _DELIVERY_NOTICES.isdisjoint(notices):
        _delivery(offer, record, prices, rules.decimal_mark).add_to(offer)


def _in_an_odd_card(record: Element, rules: PriceRules, title: str) -> Prices | None:
    """One that is laid out unlike those that the selectors were learned from. A blank in the usual place is no such."""
    if any(not text_of_match(match) for selector in rules.price for match in select(selector, record)):
        return None
    prices = choose_price(amounts_in(Layout(record, skip_hidden=True), record, rules.decimal_mark, title=title))
    return prices if prices and prices.current.weight >= 0 else None


def _for_anyone(prices: Prices, record: Element, rules: PriceRules, title: str) -> Prices:
    """The label of a members' price, and what others pay, may both stand outside the price's block."""
    layout = Layout(record, skip_hidden=True)
    shown = amounts_in(layout, record, rules.decimal_mark, bare=rules.bare_prices, title=title)
    is_for_members = any(one.element is prices.current.element and "members" in one.cues for one in shown)
    whole = choose_price(shown) if is_for_members else None
    return whole if whole and whole.current.value > prices.current.value else prices


def _delivery(offer: Offer, record: Element, prices: Prices, decimal_mark: DecimalMark | None) -> Delivery:
    """From anywhere in the record, since the words are seldom in the price's own block."""
    layout = Layout(prices.current.element, *dict.fromkeys(_delivery_blocks(record, offer.title)), skip_hidden=True)
    free = free_delivery(layout.text.replace(offer.title, "").split("\n"), offer, decimal_mark)
    if offer.shipping is not None or free.charge == 0:
        return free
    shown = amounts_in(layout, record, decimal_mark, title=offer.title)
    others = (one for one in shown if (one.element, one.value) != (prices.current.element, offer.price))
    return Delivery(delivery_charge(others, offer), free.free_from)


def _delivery_blocks(record: Element, title: str) -> Iterator[Element]:
    """The shown blocks that speak of delivery. One that is a bare label comes with its parent, and so its amount."""
    for text in _TEXTS(record):
        if _DELIVERY_NOTICES.isdisjoint(notices_in(text)) or text.strip() in title:
            continue
        owner = text.getparent().getparent() if text.is_tail else text.getparent()
        inner = [*takewhile(lambda node: node is not record, (owner, *owner.iterancestors()))]
        if not any(map(is_hidden, inner)):
            blocks = [*(node for node in inner if node.tag not in INLINE_TAGS), record, record]
            yield blocks[1] if blocks[0].text == text and is_all_label(text) and not len(blocks[0]) else blocks[0]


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
    state = stock_from_text(text := _without(text, noise))
    # Bad news is often in every card, hidden until it is true.
    if state not in ("unknown", "in_stock") or "stock.again" in notices_in(text):
        state = stock_from_text(_without("\n".join(Layout(record, skip_hidden=True).pieces), noise))
    if state != "out_of_stock" and any(map(_says_sold_out, record.iter("input"))):
        return "out_of_stock"
    classes = record.get("class", "")
    return stock_from_text(classes) if state == "unknown" and ("stock" in classes or "sold" in classes) else state


def _says_sold_out(control: Element) -> bool:
    """The label of an `input` is no part of the text."""
    is_button = control.get("type") in ("submit", "button")
    return is_button and stock_from_text(control.get("value", "")) == "out_of_stock" and not is_hidden(control)


def _without(text: str, phrases: tuple[str, ...]) -> str:
    """A phrase may run over several of the text's lines."""
    for phrase in phrases:
        if (start := text.replace("\n", " ").find(phrase)) >= 0:
            text = f"{text[:start]} {text[start + len(phrase) :]}"
    return text


def add_declared(offers: list[Offer], response: TextResponse) -> None:
    """Adds what the page says outside its cards: the currency on show, and its products' schema.org markup."""
    _settle_currencies(offers, response)
    if not offers or not (declared := _declared(response)):
        return
    base_url = base_url_of(response)
    by_url = {_place(absolute_url(base_url, product.url)): product for product in declared if product.url}
    names = Counter(product.name for product in declared)
    by_name = {product.name: product for product in declared if names[product.name] == 1}
    titles = Counter(offer.title for offer in offers)
    for offer in offers:
        named = by_name.get(offer.title) if titles[offer.title] == 1 else None
        if product := (by_url.get(_place(offer.url)) if offer.url else None) or named:
            _add_markup(offer, product)


def _settle_currencies(offers: list[Offer], response: TextResponse) -> None:
    """A shop may show another dollar or krone than it did when it was learned."""
    for usual, sample in {offer.currency: offer for offer in offers if offer.price}.items():
        sign = next((amount.sign for amount in find_amounts(sample.text) if amount.value() == sample.price), None)
        if len(candidates := currencies_of(sign)) < 2:
            shown = currency_of(sign, usual)
        else:
            shown = (stated_currency(response, candidates) or usual) if usual else page_currency(response, sign)
        for offer in offers:
            if offer.price and offer.currency == usual:
                offer.currency = shown


def _declared(response: TextResponse) -> list[DeclaredProduct]:
    """Looking through the bytes first spares most pages a walk through the tree."""
    has_microdata = b"schema.org/Product" in response.body and b"itemprop" in response.body
    if not has_microdata and b"ld+json" not in response.body:
        return []
    return declared_products(tree_of(response), listed=True, with_microdata=has_microdata)


def _place(url: str | None) -> str:
    return (url or "").partition("#")[0].partition("//")[2]


def _add_markup(offer: Offer, product: DeclaredProduct) -> None:
    """What a card shows stands. Where it is sold out and the markup says otherwise, the person is told."""
    same = [variant for variant in product.offers if variant.price == offer.price] or product.offers
    states = {variant.availability for variant in same}
    if offer.availability == "out_of_stock" and "in_stock" in states:
        offer.notes.append("the page shows out of stock, but its markup says in stock")
    elif offer.availability == "unknown":
        offer.availability = next((state for state in _BEST_STOCK_FIRST if state in states), "unknown")
    variant = same[0] if len(same) == 1 else DeclaredOffer()
    if offer.price is None and variant.price and offer.availability != "out_of_stock":
        variant.add_price_to(offer)
    product.add_to(offer, variant)
