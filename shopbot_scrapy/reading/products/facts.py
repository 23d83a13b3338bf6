"""What a product page says in words: its codes, its brand, its delivery, and whether it is in stock."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice, zip_longest
from typing import NamedTuple
from urllib.parse import urlsplit

from shopbot_scrapy.items import Availability, Offer
from shopbot_scrapy.reading.pages.layout import Layout
from shopbot_scrapy.reading.pages.page import EMPHASIS_TAGS, INLINE_TAGS, Element, is_hidden, text_of
from shopbot_scrapy.reading.products.outline import PageOutline, Piece, is_marked
from shopbot_scrapy.reading.terms.delivery import Delivery, delivery_charge, free_delivery
from shopbot_scrapy.reading.terms.money import DecimalMark
from shopbot_scrapy.reading.terms.prices import shown_amounts
from shopbot_scrapy.reading.terms.stock import is_coming_back, notices_in, stock_from_text
from shopbot_scrapy.vocabulary import phrases

_LONGEST_LINE = 80
_LONGEST_NOTICE = 25
_STOCK_REACH = range(-600, 1500)
_DELIVERY_REACH = range(1000)
_LONGEST_BLOCK = 200
_LINE = re.compile(r"^.{2,160}$", re.MULTILINE)
_NEARBY_LEVELS = 5
_PUNCTUATION = " :：#.-\u200e\u200f"
_CODE = re.compile(r"(?=[\w./-]*\d)[A-Za-z0-9][A-Za-z0-9_./-]+[A-Za-z0-9]")
_LONG_NUMBER = re.compile(r"(?:\d[./-]?){7,}")
_CLAUSE_MARK = re.compile(r"[|•·,(]")
_DISABLED_CLASS = re.compile(r"(?:^|\s)(?:[\w-]+[-_])?disabled(?:\s|$)")
_SKU_ATTRIBUTES = ("data-sku", "data-product-sku")
_ADDRESS_CODE = re.compile(r"[A-Za-z]{0,4}\d{5,}[A-Za-z\d]*")
_PUNCTUATED = re.compile(r"[\W_]+")
_VALUES = {
    "sku": re.compile(rf"{_CODE.pattern}|[A-Za-z]+ \d+$|[A-Za-z]+(?:[_-][A-Za-z]+)+$|[A-Z]{{4,}}$"),
    "mpn": re.compile(rf"(?:[A-Z]+ )?{_CODE.pattern}$"),
    "gtin": re.compile(r"\d{8}(?:\d{4,6})?\b|97[89][\d-]{10,14}\b"),
    "brand": re.compile(r"\w[^:：]{1,40}$"),
}


class ShownStock(NamedTuple):
    state: Availability
    is_convincing: bool
    """Enough to overrule what the page declares."""


def shown_sku(page: PageOutline, url: str) -> str | None:
    """A code that is labelled or marked as one. Best is one that the address repeats, which needs no label."""
    codes = [piece for piece in page.pieces if _CODE.fullmatch(piece.text)]
    stated = [*_labelled_values(page, "sku", "sku"), *(text for text, owner in codes if is_marked(owner, "sku"))]
    numbers = [text for text, _ in codes if _LONG_NUMBER.fullmatch(text)]
    address = _PUNCTUATED.sub("", urlsplit(url).path.lower())
    repeated = (code for code in (*stated, *numbers) if _PUNCTUATED.sub("", code.lower()) in address)
    return next(chain(repeated, stated), None)


def addressed_sku(page: PageOutline, url: str) -> str | None:
    """The code that the address gives and the product's own form or markup repeats; else its only `data-sku`."""
    own = [element for element in page.layout.spans if page.is_own(element)]
    skus = {code for element in own for name in _SKU_ATTRIBUTES if _CODE.fullmatch(code := element.get(name, ""))}
    ids = {element.get(name) for element in own for name in ("value", "data-product-id", "data-id")}
    codes = (code for code in reversed(_ADDRESS_CODE.findall(urlsplit(url).path)) if code in ids or code in skus)
    return next(codes, skus.pop() if len(skus) == 1 else None)


def labelled_value(page: PageOutline, fact: str, *, shaped_like: str | None = None) -> str | None:
    """The value after a label such as "EAN" or "Brand:", in the same run of text or the next."""
    return next(iter(_labelled_values(page, fact, shaped_like or fact)), None)


def _labelled_values(page: PageOutline, fact: str, shape: str) -> list[str]:
    """Those that are shown come first."""
    pieces = [piece for piece in page.pieces if piece.text.strip(_PUNCTUATION)]
    found = []
    for piece, following in zip_longest(pieces, pieces[1:]):
        if len(piece.text) <= _LONGEST_LINE and (rest := _after_label(piece.text, fact)) is not None:
            text = rest.strip(_PUNCTUATION) or (following.text.strip(_PUNCTUATION) if following else "")
            is_prose = fact == "brand" and rest.strip() and ":" not in rest
            if not is_prose and (value := _VALUES[shape].match(text)):
                found.append(Piece(value[0], piece.owner))
    return [piece.text for piece in sorted(found, key=lambda piece: not page.is_shown(piece.owner))]


@lru_cache(maxsize=2**12)
def _after_label(text: str, fact: str) -> str | None:
    """What follows the fact's label, which starts the text or one of its clauses."""
    starts = (0, *(mark.end() for mark in _CLAUSE_MARK.finditer(text)))
    rests = (phrases(f"product.{fact}").rest_after(text[start:]) for start in starts)
    return next((rest for rest in rests if rest is not None), None)


def shown_stock(page: PageOutline) -> ShownStock:
    """The first statement by the heading. Where the product can be bought, bad news may be about one size only."""
    buttons = [button for button in page.buy_buttons if _sells(button) and page.is_shown(button)]
    can_buy = bool(buttons)
    if _takes_preorders(page, buttons):
        return ShownStock("preorder", True)
    statements = [piece for piece in _notices(page) if stock_from_text(piece.text) != "unknown"]
    if not can_buy and any(_is_dead_button(page, *statement) for statement in statements):
        return ShownStock("out_of_stock", True)
    for text, owner in statements:
        state = stock_from_text(text)
        if state == "in_stock":
            return ShownStock(state, can_buy)
        if _is_about_a_variant(page, owner):
            continue
        is_stock_line = ":" in text or any(is_marked(node, "stock") for node in _nearby(page, owner))
        if is_coming_back(text):
            return ShownStock("preorder" if can_buy else state, True)
        if not can_buy:
            return ShownStock(state, is_stock_line or state == "out_of_stock" or len(text) <= _LONGEST_NOTICE)
        if is_stock_line and owner.tag not in ("button", "input") and len(text.rpartition(":")[2]) <= _LONGEST_NOTICE:
            return ShownStock(state, False)
    return ShownStock("in_stock" if can_buy else "unknown", False)


def shown_delivery(page: PageOutline, offer: Offer, decimal_mark: DecimalMark | None) -> Delivery:
    """By the heading. A threshold holds for the whole shop, so it may stand anywhere, as in a banner."""
    near, anywhere, charges = [], [], []
    for line in _LINE.finditer(page.layout.text):
        if notices_in(line[0]).isdisjoint(("shipping.free", "shipping.charge")):
            continue
        owner = page.layout.owners[page.layout.piece_at(line.start())]
        if not page.is_shown(owner) or offer.title in line[0]:
            continue
        anywhere.append(line[0])
        if page.is_own(owner) and page.distance(owner) in _DELIVERY_REACH:
            near.append(line[0])
            block = next(node for node in (owner, *owner.iterancestors()) if node.tag not in INLINE_TAGS)
            charges += shown_amounts([block], block, decimal_mark) if page.length_of(block) <= _LONGEST_BLOCK else []
    promised = free_delivery(near, offer, decimal_mark)
    free_from = promised.free_from or free_delivery(anywhere, offer, decimal_mark).free_from
    charge = delivery_charge(charges, offer)
    return Delivery(promised.charge if charge is None and not free_from else charge, free_from)


def _notices(page: PageOutline) -> Iterator[Piece]:
    """The short texts that are shown round the heading, and the labels of buttons and pictures, which are no text."""
    buttons = (control for control in page.controls if control.get("type") in ("submit", "button"))
    labelled = (Piece(node.get("alt", ""), node) for node in page.layout.spans if node.tag in ("img", "input"))
    for piece in (
        *(_with_emphasis(page, piece) for piece in page.pieces),
        *(Piece(button.get("value", ""), button) for button in buttons if button.tag == "input"),
        *(one for one in labelled if phrases("stock.out_of_stock").fullmatch(one.text) and page.is_own(one.owner)),
    ):
        is_near = len(piece.text) <= _LONGEST_LINE and page.distance(piece.owner) in _STOCK_REACH
        if is_near and piece.owner is not page.heading and page.is_shown(piece.owner):
            yield piece


def _with_emphasis(page: PageOutline, piece: Piece) -> Piece:
    """Bold type does not end a statement: "Back <b>in stock</b> soon"."""
    holder = piece.owner.getparent() if piece.owner.tag in EMPHASIS_TAGS else piece.owner
    if holder is None or not len(holder) or page.length_of(holder) > _LONGEST_LINE or page.holds_heading(holder):
        return piece
    is_one_statement = all(child.tag in EMPHASIS_TAGS and not is_hidden(child) for child in holder)
    return Piece(text_of(holder), piece.owner) if is_one_statement else piece


def _is_dead_button(page: PageOutline, label: str, owner: Element) -> bool:
    """A disabled button that says "Sold out" stands where the button to buy would."""
    is_disabled = any(node.tag in ("button", "input") and not _is_enabled(node) for node in _nearby(page, owner))
    return is_disabled and stock_from_text(label) == "out_of_stock" and not _is_about_a_variant(page, owner)


def _is_about_a_variant(page: PageOutline, element: Element) -> bool:
    return any(is_marked(node, "variant") for node in _nearby(page, element))


def _nearby(page: PageOutline, element: Element) -> Iterator[Element]:
    return islice(page.branch(element), _NEARBY_LEVELS)


def _sells(button: Element) -> bool:
    """A button may keep the class of one that sells, and change only its label."""
    return _is_enabled(button) and _said_by(button) != "out_of_stock"


def _takes_preorders(page: PageOutline, buy_buttons: list[Element]) -> bool:
    """By the first button that would sell it, whatever its class."""
    buttons = (control for control in page.controls if control.tag != "a" and page.distance(control) >= 0)
    first = next(
        chain(buy_buttons, (one for one in buttons if _said_by(one) == "preorder" and page.is_shown(one))), None
    )
    return first is not None and _is_enabled(first) and _said_by(first) == "preorder"


def _said_by(button: Element) -> Availability:
    return stock_from_text(" ".join(Layout(button, skip_hidden=True).pieces) or button.get("value", ""))


def _is_enabled(button: Element) -> bool:
    if button.get("aria-disabled") == "true" or _DISABLED_CLASS.search(button.get("class", "")):
        return False
    return all(node.get("disabled") is None for node in (button, *button.iterancestors("fieldset")))
