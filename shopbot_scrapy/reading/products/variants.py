"""A product's variants as offers of their own, and which of them an address selects."""

import re
from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import parse_qsl, quote, unquote

from rapidfuzz.distance import Prefix
from w3lib.url import add_or_replace_parameters

from shopbot_scrapy.items import OPTION_SEPARATOR, Offer
from shopbot_scrapy.reading.markup.offers import DeclaredOffer
from shopbot_scrapy.reading.pages.page import absolute_url, squeeze
from shopbot_scrapy.reading.terms.delivery import Delivery

MOST_VARIANTS = 2048
"""As many as Shopify allows."""
_PUNCTUATION = " -–—:,/|"
_LAST_WORD = re.compile(r"[^\s,/|]*$")
_EMPTY_BRACKETS = re.compile(r"\([\s,/|-]*\)")


def as_offers(product: Offer, variants: Sequence[DeclaredOffer]) -> list[Offer]:
    """There are none unless two can be told apart."""
    variants = variants[:MOST_VARIANTS]
    labels = _labels(variants, product.title)
    if len(set(labels)) < 2 or not all(labels):
        return []
    title, urls = _without_labels(product.title, labels), [variant.url for variant in variants]
    offers = []
    for variant, label in zip(variants, labels, strict=True):
        url = _address(product.url or "", variant.url if urls.count(variant.url) == 1 else None, label)
        offers.append(_offer(replace(product, title=f"{title}, {label}", variant=label, url=url), variant))
    return offers


def is_selected(url: str | None, sku: str | None, address: str) -> bool:
    """Whether the address asks for the variant that has that link and SKU."""
    (own, own_anchor), (asked, anchor) = _choices_in(url or ""), _choices_in(address)
    is_by_anchor = own_anchor and own_anchor.lower() == anchor.lower()
    return bool(is_by_anchor or (own and own <= asked) or any(value == sku for _, value in asked))


def _choices_in(url: str) -> tuple[set[tuple[str, str]], str]:
    """Its parameters and its anchor. Unlike `urlsplit`, this takes whatever a page declares."""
    rest, _, anchor = url.partition("#")
    return set(parse_qsl(rest.partition("?")[2])), unquote(anchor)


def selected_among(variants: Sequence[Offer], address: str) -> Offer | None:
    chosen = [variant for variant in variants if is_selected(variant.url, variant.sku, address)]
    chosen = [one for one in chosen if one.url == address] or chosen
    return chosen[0] if len(chosen) == 1 else None


def _labels(variants: Sequence[DeclaredOffer], title: str) -> list[str]:
    """Without the product's name, with which they may all start. With no names, their codes or anchors must do."""
    names = [(variant.variant or "").removeprefix(f"{title} ") for variant in variants]
    if len(set(names)) > 1:
        shared = _LAST_WORD.sub("", names[0][: Prefix.similarity(min(names), max(names))])
        is_title = shared.strip(_PUNCTUATION + "(").lower() in title.lower()
        return [name.removeprefix(shared * is_title).strip(_PUNCTUATION) for name in names]
    anchors = [_choices_in(variant.url or "")[1] for variant in variants]
    if len(set(anchors)) == len(variants):
        return anchors
    are_apart = any(len({getattr(one, name) for one in variants}) == len(variants) for name in ("gtin", "url"))
    return [(variant.sku or variant.gtin or "") * are_apart for variant in variants]


def _without_labels(title: str, labels: Sequence[str]) -> str:
    """The page may be headed by the variant on show, or by them all: "Nova SSD 1TB/2TB"."""
    options = {option for label in labels for option in (label, *label.split(OPTION_SEPARATOR))}
    options -= {option for option in options if all(option in label for label in labels) or option.isdecimal()}
    bare = title
    for option in sorted(options, key=lambda option: (-len(option), option)):
        place = "" if any(map(str.isdecimal, option)) else r"(?=\W*$)"
        bare = re.sub(rf"(?<![\w.]){re.escape(option)}(?!\w){place}", "", bare, flags=re.IGNORECASE)
    return squeeze(_EMPTY_BRACKETS.sub("", bare)).strip(_PUNCTUATION) or title


def _address(page: str, own: str | None, label: str) -> str:
    """A variant with no link is given an anchor, by which it can be watched and confirmed."""
    page = page.partition("#")[0]
    if own and own.startswith("?"):
        return add_or_replace_parameters(page, dict(parse_qsl(own[1:])))
    if own and own.startswith("#"):
        return page + own
    return (own and "[" not in own and absolute_url(page, own)) or f"{page}#{quote(label, safe='')}"


def _offer(offer: Offer, variant: DeclaredOffer) -> Offer:
    """The product's own stock holds only where nothing at all can be bought."""
    is_alike, delivery = variant.price == offer.price, Delivery(offer.shipping, offer.free_shipping_from)
    # Adding a zero with the page's decimals turns a script's 199.3 into 199.30.
    offer.price, offer.price_from, offer.max_price = (
        variant.price and variant.price + 0 * (offer.price or 0),
        False,
        None,
    )
    offer.currency = variant.currency or offer.currency
    regular = variant.regular_price or (offer.regular_price if is_alike else None)
    offer.regular_price = regular if regular and variant.price and regular > variant.price else None
    offer.unit_price, offer.unit = variant.unit_price, variant.unit
    offer.sku, offer.gtin, offer.mpn = variant.sku, variant.gtin, variant.mpn
    offer.condition = variant.condition or offer.condition
    offer.notes, offer.shipping, offer.free_shipping_from = [], None, None
    (variant.delivery if any(each is not None for each in variant.delivery) else delivery).add_to(offer)
    if variant.availability != "unknown":
        offer.availability = variant.availability
    return offer
