"""Reads a page about one product, with no wrapper.

What the page shows and what it declares for machines are read apart and then compared. Declared values can be stale,
so a clearly shown one wins, and the conflict goes into the offer's notes.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple, TypeVar
from urllib.parse import unquote

from scrapy.http import TextResponse

from shopbot_scrapy.gtin import read_gtin
from shopbot_scrapy.items import Offer
from shopbot_scrapy.reading.markup.offers import DeclaredOffer
from shopbot_scrapy.reading.markup.products import (
    DeclaredProduct,
    breadcrumbs,
    declared_products,
    open_graph_product,
)
from shopbot_scrapy.reading.pages.page import Element, absolute_url, base_url_of, squeeze, text_of, tree_of
from shopbot_scrapy.reading.products.facts import addressed_sku, labelled_value, shown_delivery, shown_sku, shown_stock
from shopbot_scrapy.reading.products.options import variants_in_links, variants_in_options
from shopbot_scrapy.reading.products.outline import PageOutline, likeness
from shopbot_scrapy.reading.products.price import ShownPrice, shown_price
from shopbot_scrapy.reading.products.specs import shown_specs
from shopbot_scrapy.reading.products.variant_data import variants_in_form, variants_in_scripts
from shopbot_scrapy.reading.products.variants import as_offers, is_selected, selected_among
from shopbot_scrapy.reading.terms.money import currency_of, find_amounts, page_currency
from shopbot_scrapy.vocabulary import phrases

T = TypeVar("T")

_SAME_NAME = 0.6
_LONGEST_TEXT = 500
_MOST_BUY_BUTTONS = 8


class _Reading(NamedTuple):
    offer: Offer
    is_one_product: bool
    variants: Callable[[], list[Offer]]


def read_product(response: TextResponse) -> Offer | None:
    """The offer on a product's page; None if the page has neither the look of one nor a price of its own."""
    return read_with_variants(response)[0]


def read_with_variants(response: TextResponse) -> tuple[Offer | None, list[Offer]]:
    """The product, or that variant of it which the address selects; and all its variants."""
    reading = _read(response)
    return (
        _selected(reading, response.url) if reading and (reading.is_one_product or reading.offer.price) else (None, [])
    )


def read_if_product(response: TextResponse, listed_as: str | None = None) -> tuple[Offer | None, list[Offer]]:
    """The same for a page that may be anything. A price is sign enough only under the title that a list gave it."""
    reading = _read(response)
    if reading and (reading.is_one_product or (reading.offer.price and reading.offer.product_title == listed_as)):
        return _selected(reading, response.url)
    return None, []


def read_chosen(response: TextResponse) -> Offer | None:
    """From a page on which a script has drawn one variant. Its markup and any range are still the whole product's."""
    reading = _read(response, is_chosen=True)
    return reading.offer if reading and reading.offer.price else None


def is_product_page(response: TextResponse) -> bool:
    """Whether the page is about one product, and is no list, home page or "nothing found" page."""
    reading = _read(response)
    return bool(reading and reading.is_one_product)


def _selected(reading: _Reading, url: str) -> tuple[Offer, list[Offer]]:
    variants = reading.variants()
    selected = selected_among(variants, url)
    return replace(selected, url=url) if selected and selected.price else reading.offer, variants


def _read(response: TextResponse, is_chosen: bool = False) -> _Reading | None:
    root, base_url = tree_of(response), base_url_of(response)
    everything = [*declared_products(root), *filter(None, [open_graph_product(root)])]
    everything = [product for product in everything if not _is_another_product(product, root, response.url)]
    names = _names(root, everything)
    page = PageOutline(root, response.url, base_url, names)
    title = _title(page, names, everything)
    if not title or phrases("product.listing").search(title) or phrases("actions.cart").fullmatch(title):
        return None
    declared = [
        p for p in everything if len(everything) == 1 or p.is_variant or likeness(p.name or title, title) >= _SAME_NAME
    ]
    declared = [] if is_chosen else declared
    offers = _priced_offers(declared)
    shown = shown_price(
        page, title, {offer.price for offer in offers if offer.price} or _advertised(root), not is_chosen
    )
    variant = _variant(offers, response.url, shown)
    offer = Offer(
        title=title,
        url=response.url,
        sku=shown_sku(page, response.url),
        image=absolute_url(base_url, _first(product.image for product in declared) or _picture(root, page, title)),
        text=" ".join(piece.text for piece in page.pieces if page.distance(piece.owner) >= 0)[:_LONGEST_TEXT],
    )
    _add_price(offer, variant, offers, shown, response)
    for product in declared:
        product.add_to(offer, variant)
    _add_labelled_facts(offer, page)
    offer.specs = shown_specs(page) | offer.specs
    offer.category = offer.category or _category(root, title)
    if offer.price:
        shown_delivery(page, offer, shown.decimal_mark if shown else None).add_to(offer)
        _mark_variants(offer, offers, response.url)
    _add_stock(offer, page, [variant, *(other for product in declared for other in product.offers[:1])])
    is_one_product = _is_one_product(offer, page, shown, is_declared=bool(declared))
    offer.sku = offer.sku or addressed_sku(page, response.url)  # too weak a sign to count for a product's page
    every_offer = offers + [one for product in declared for one in product.offers if one.variant and not one.price]
    return _Reading(offer, is_one_product, lambda: _variants(offer, page, every_offer, shown))


def _variants(offer: Offer, page: PageOutline, declared: list[DeclaredOffer], shown: ShownPrice | None) -> list[Offer]:
    """From the first source that has any. The data for scripts names the options, which markup often does not."""
    in_scripts = variants_in_form(page) or variants_in_scripts(page, " ".join(one.url or "" for one in declared))
    by_parameter = {(one.url or "").partition("?")[2]: one for one in declared if one.url}
    named = [_with_markup(one, by_parameter.get((one.url or "")[1:])) for one in in_scripts]
    return (
        as_offers(offer, named)
        or as_offers(offer, [one for one in declared if one.variant] or declared)
        or as_offers(offer, variants_in_options(page, offer.price, shown.decimal_mark if shown else None))
        or as_offers(offer, variants_in_links(page, offer))
    )


def _with_markup(variant: DeclaredOffer, declared: DeclaredOffer | None) -> DeclaredOffer:
    if not (declared and declared.price):
        return variant
    availability = variant.availability if declared.availability == "unknown" else declared.availability
    codes = {name: getattr(declared, name) or getattr(variant, name) for name in ("sku", "gtin", "regular_price")}
    return replace(declared, variant=variant.variant, availability=availability, **codes)


def _priced_offers(declared: Sequence[DeclaredProduct]) -> list[DeclaredOffer]:
    """Those of the first product that has any. Products that differ only in their SKU are its variants."""
    priced = [product for product in declared if any(offer.price for offer in product.offers)]
    by_sku = {
        p.sku: p for p in reversed(priced) if p is priced[0] or (p.name == priced[0].name and p.sku and priced[0].sku)
    }
    alike = [product for product in priced if product.is_variant] or list(by_sku.values())[::-1]
    return [offer for product in alike for offer in product.offers if offer.price]


def _is_another_product(product: DeclaredProduct, root: Element, url: str) -> bool:
    """A recommendation may be all that a page declares. It has an address of its own, and a name unlike the page's."""
    headings = [text_of(heading) for heading in root.iter("title", "h1")]
    is_unlike = product.name and headings and max(likeness(product.name, text) for text in headings) < _SAME_NAME
    return bool(is_unlike and product.url and _path(absolute_url(url, product.url) or url) != _path(url))


def _path(url: str) -> str:
    return unquote(url).partition("#")[0].partition("//")[2].partition("/")[2].rstrip("/")


def _add_labelled_facts(offer: Offer, page: PageOutline) -> None:
    offer.gtin = offer.gtin or read_gtin(labelled_value(page, "gtin"))
    offer.mpn = offer.mpn or labelled_value(page, "mpn")
    offer.brand = offer.brand or labelled_value(page, "brand")
    if not offer.sku and not offer.gtin:  # some shops give a code of their own under a barcode's label
        offer.sku = labelled_value(page, "gtin", shaped_like="sku")


def _category(root: Element, title: str) -> str | None:
    """The last breadcrumb that is neither the home page nor the product."""
    return _first(name for name in reversed(breadcrumbs(root)[1:]) if name not in title or 2 * len(name) < len(title))


def _is_one_product(offer: Offer, page: PageOutline, shown: ShownPrice | None, *, is_declared: bool) -> bool:
    """No one sign is enough: categories, for one, declare themselves products to please search engines."""
    buy_buttons = sum(map(page.is_shown, page.buy_buttons))
    if page.is_headed_by_link or (buy_buttons > _MOST_BUY_BUTTONS and not is_declared):
        return False
    tells_stock = offer.availability != "unknown"
    is_the_only_offer = shown and shown.is_likely and len(shown.rivals) == buy_buttons == 1
    if shown and (shown.is_convincing or is_the_only_offer):
        return bool(is_declared or buy_buttons or tells_stock or offer.sku or offer.mpn)
    return bool(is_declared or shown or tells_stock) if offer.sku else bool(is_declared and buy_buttons)


def _first(values: Iterable[T | None]) -> T | None:
    return next(filter(None, values), None)


def _meta(root: Element, name: str) -> str:
    return _first(meta.get("content") for meta in root.iter("meta") if meta.get("property") == name) or ""


def _advertised(root: Element) -> set[Decimal]:
    """A page that declares no offer may still name its price, and no other amount, in its summary for sharing."""
    values = {value for amount in find_amounts(_meta(root, "og:description")) if (value := amount.value())}
    return values if len(values) == 1 else set()


def _names(root: Element, declared: Sequence[DeclaredProduct]) -> list[str]:
    """What the metadata calls the page. Many declared names are those of a list's members."""
    products = list(dict.fromkeys(product.name for product in declared if product.name))
    names = [*(products if len(products) <= 2 else ()), _meta(root, "og:title"), root.findtext(".//title") or ""]
    return [squeeze(name) for name in names if name.strip()]


def _title(page: PageOutline, names: Sequence[str], declared: Sequence[DeclaredProduct]) -> str | None:
    """The heading; but the declared name where the heading is about something else, or has the price in it."""
    if page.heading is None:
        return _first(names)
    heading = text_of(page.heading)
    name = _first(product.name for product in declared if product.name in names and product.offers)
    if name and (not likeness(name, heading) or (name in heading and find_amounts(heading.replace(name, "")))):
        return name
    return heading


def _picture(root: Element, page: PageOutline, title: str) -> str:
    pictures = (image for image in root.iter("img") if likeness(image.get("alt", ""), title) >= _SAME_NAME)
    sources = (image.get("data-src") or image.get("src") for image in pictures if page.is_own(image))
    return _meta(root, "og:image") or _first(sources) or ""


def _variant(offers: Sequence[DeclaredOffer], url: str, shown: ShownPrice | None) -> DeclaredOffer:
    """The offer that the address selects; else the one shown; else the cheapest that can be had."""

    def rank(offer: DeclaredOffer) -> tuple[bool, bool, bool, Decimal]:
        is_shown = shown is not None and shown.prices.current.value == offer.price
        return (
            not is_selected(offer.url, offer.sku, url),
            not is_shown,
            offer.availability == "out_of_stock",
            offer.price or Decimal(),
        )

    return min(offers, key=rank, default=DeclaredOffer())


def _mark_variants(offer: Offer, variants: Sequence[DeclaredOffer], url: str) -> None:
    """Unless the address picks one variant, the price is only one of several."""
    alike = [one for one in variants if one.currency in (None, offer.currency)]
    prices = {price for one in alike for price in (one.price, one.max_price) if price}
    if offer.price not in prices or len(prices) == 1 or sum(is_selected(one.url, one.sku, url) for one in alike) == 1:
        return
    if all(one.availability == "out_of_stock" for one in alike if one.price and one.price < offer.price):
        if offer.price < max(prices):
            offer.price_from, offer.max_price = True, max(prices)
    else:
        offer.notes.append(f"its variants cost from {min(prices)} to {max(prices)}")


def _add_price(
    offer: Offer,
    variant: DeclaredOffer,
    offers: Sequence[DeclaredOffer],
    shown: ShownPrice | None,
    response: TextResponse,
) -> None:
    if shown and _stands(shown, variant, offers):
        shown.prices.add_to(offer)
        sign = shown.prices.current.amount.sign
        offer.currency = currency_of(sign, variant.currency) or page_currency(response, sign)
        if variant.price and variant.price != offer.price:
            offer.notes.append(f"the page shows {offer.price}, but its markup says {variant.price}")
    elif variant.price:
        variant.add_price_to(offer)
        offer.currency = variant.currency or page_currency(response)


def _stands(shown: ShownPrice, variant: DeclaredOffer, offers: Sequence[DeclaredOffer]) -> bool:
    """A page may show its first variant's price until a script puts in that of the selected one."""
    value = shown.prices.current.value
    if variant.price in (None, value):
        return True
    is_unrivalled = shown.rivals == {value} and shown.is_likely
    return (shown.is_convincing or is_unrivalled) and all(offer.price != value for offer in offers)


def _add_stock(offer: Offer, page: PageOutline, declared: Sequence[DeclaredOffer]) -> None:
    offer.availability = next((o.availability for o in declared if o.availability != "unknown"), "unknown")
    state, is_convincing = shown_stock(page)
    if offer.availability == "unknown":
        offer.availability = state
    elif is_convincing and state != offer.availability:
        said = [name.replace("_", " ") for name in (state, offer.availability)]
        offer.notes.append(f"the page shows {said[0]}, but its markup says {said[1]}")
        offer.availability = state
