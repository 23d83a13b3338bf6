"""The parameters that may make a shop list its cheapest results first. A test query settles which does."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, pairwise
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from scrapy.http import Request, TextResponse

from shopbot_scrapy.errors import UnreadablePageError
from shopbot_scrapy.items import Offer
from shopbot_scrapy.reading.pages.json_data import DEEPEST, is_json, json_of
from shopbot_scrapy.reading.pages.page import Element, absolute_url, base_url_of, plain_words, text_of, tree_of
from shopbot_scrapy.vocabulary import markup_pattern, phrases
from shopbot_scrapy.ways.parameters import parameters_in, values_in
from shopbot_scrapy.ways.tokens import is_token

Parameters = dict[str, str]

_LONGEST_LABEL = 50
_LEAST_PRICES = 3
_SHARE_IN_ORDER = 0.85
"""Shops pin sponsored tiles, and sort a product with variants by one of them."""
_USUAL_VALUES = ("price_asc", "price-asc", "price")
_VALUE_ATTRIBUTES = ("value", "data-value", "data-sort", "data-url", "data-href", "href")
_VALUE_MEMBERS = ("code", "value", "id", "key")
_DIRECTION = re.compile(r"a|d|up|down|asc\w*|desc\w*", re.IGNORECASE)
_ADDRESS = re.compile(r"https?://|[/?]|[\w./-]+\?")
_VALUE = re.compile(r"(?!javascript:)[^\s\"{}]{1,500}|[\w .:,-]{1,40}")


def price_orders(pages: Sequence[TextResponse], sent: str) -> list[Parameters]:
    """Likeliest first: from sort controls, from the orders that a JSON answer lists, and from the request `sent`."""
    own = dict(parameters_in(sent))
    own_names = [name for name in own if _says("sort", name)]
    found: list[tuple[Parameters, str]] = []
    for page in pages:
        with suppress(UnreadablePageError):
            if is_json(page):
                found += [({(own_names or ["sort"])[0]: value}, label) for value, label in _listed(json_of(page))]
            else:
                found += _controls(page, own)
    found = [(order, f"{' '.join(order.values())} {label}") for order, label in found]
    rising = [(order, text) for order, text in found if not _says("descending", text)]
    orders = [order for order, _ in sorted(rising, key=lambda pair: not _says("ascending", pair[1]))]
    orders = orders or [{name: value} for name in own_names[:1] for value in _USUAL_VALUES]
    return [order for place, order in enumerate(orders) if order not in orders[:place]]


def price_control(page: TextResponse) -> Element | None:
    """What a person would choose or press to have the cheapest first."""
    labelled = (
        (control, f"{control.get('value', '')} {label}")
        for control in tree_of(page).iter("option", "a", "button", "li", "label")
        if len(label := text_of(control)) <= _LONGEST_LABEL
        and _is_about_price("", label)
        and (control.tag == "option" or (_is_for_sorting(control) and control.find(".//a") is None))
    )
    rising = [(control, text) for control, text in labelled if not _says("descending", text)]
    return max(rising, key=lambda pair: _says("ascending", pair[1]))[0] if rising else None


def order_between(before: Request, after: Request, words: str) -> Parameters:
    """What the second request changed to set an order. Of nested values, the outermost that is all about it."""
    old, order = values_in(before), Parameters()
    for name, value in values_in(after).items():
        is_plain = not value.startswith(("{", "["))
        is_order = _is_part_of_an_order(name.rpartition("/")[2], value if is_plain else "")
        is_new = old.get(name) != value and not any(name.startswith(f"{outer}/") for outer in order)
        if is_order and is_new and words.casefold() not in value.casefold():
            order[name] = value
    return order


def is_cheapest_first(offers: Sequence[Offer]) -> bool:
    """Whether the prices rise. Sold-out goods, which shops put last, are left aside."""
    prices = [offer.price for offer in offers if offer.price is not None and offer.availability != "out_of_stock"]
    in_order = sum(first <= second for first, second in pairwise(prices))
    return (
        len(set(prices)) >= _LEAST_PRICES and prices[0] < prices[-1] and in_order >= _SHARE_IN_ORDER * (len(prices) - 1)
    )


def _controls(page: TextResponse, own: Parameters) -> Iterator[tuple[Parameters, str]]:
    for control in tree_of(page).iter("option", "a", "input", "button", "li"):
        value = next(filter(None, (control.get(name, "").strip("# ") for name in _VALUE_ATTRIBUTES)), None)
        if (
            value is None
            or not _VALUE.fullmatch(value)
            or len(label := text_of(control)) > _LONGEST_LABEL
            or not _is_about_price(value, label)
        ):
            continue
        if _ADDRESS.match(value):
            order = _added_by(absolute_url(base_url_of(page), value) or "", page.url)
        else:
            order = {name: value for name in [_name_of(control, own)] if name}
        if order:
            yield order, label


def _is_about_price(value: str, label: str) -> bool:
    """A filter by price has amounts in its label."""
    says_price = phrases("sorting.by_price").search(label) or _says("by_price", value.rpartition("?")[2])
    return bool(says_price) and not re.search(r"\d\d", label)


def _added_by(link: str, address: str) -> Parameters:
    """The link's parameters that set an order. Any others may belong to this one search."""
    with suppress(ValueError):
        current = parse_qsl(urlsplit(address).query)
        added = {name: value for name, value in parse_qsl(urlsplit(link).query) if (name, value) not in current}
        named = {name: value for name, value in added.items() if _is_part_of_an_order(name, value)}
        is_plain = len(added) == 1 and urlsplit(link).path == urlsplit(address).path
        return named or {name: value for name, value in added.items() if is_plain and not is_token(name, value)}
    return {}


def _is_part_of_an_order(name: str, value: str) -> bool:
    return _says("sort", name) or _says("by_price", value) or bool(_DIRECTION.fullmatch(value.strip('"')))


def _is_for_sorting(control: Element) -> bool:
    around = (node.get(name) for node in (control, *islice(control.iterancestors(), 2)) for name in ("id", "class"))
    return _says("sort", *around, *map(str, control.attrib))


def _name_of(control: Element, own: Parameters) -> str | None:
    """The request's parameter that holds another of the control's values, or else the control's own name."""
    holder = next(control.iterancestors("select"), control)
    values = {option.get("value") for option in holder.iter("option")} - {"", "0", "1"}
    names = [name for name, value in own.items() if value in values]
    if control.tag == "option" or control.get("type") == "radio":
        names.append(holder.get("name", ""))
    if _is_for_sorting(holder):
        names += [*(name for name in own if _says("sort", name)), "sort"]
    return next(filter(None, names), None)


def _listed(value: Any, is_about_order: bool = False, depth: int = 0) -> Iterator[tuple[str, str]]:
    """Each order by price in an answer's list of orders: its code and its texts."""
    if depth > DEEPEST:
        return
    if isinstance(value, list):
        yield from (order for item in value for order in _listed(item, is_about_order, depth + 1))
    elif isinstance(value, dict):
        texts = {key.lower(): item for key, item in value.items() if isinstance(item, str)} if is_about_order else {}
        code = next((texts[name] for name in _VALUE_MEMBERS if name in texts), None)
        if code and _is_about_price(code, label := " ".join(texts.values())):
            yield code, label
        for key, item in value.items():
            if isinstance(item, dict | list):
                yield from _listed(item, is_about_order or _says("sort", key), depth + 1)


def _says(topic: str, *texts: str | None) -> bool:
    return bool(markup_pattern(f"requests.{topic}").search(plain_words(*texts)))
