"""Settles which variant on a product's page is meant, and what it costs, even where the page does not say at once."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import cast
from urllib.parse import urldefrag

from msgspec.structs import replace as replace_fields

from shopbot_scrapy.crawling.visit import Visit
from shopbot_scrapy.errors import ShopbotError
from shopbot_scrapy.items import OPTION_SEPARATOR, Offer, Product
from shopbot_scrapy.matching.differences import difference
from shopbot_scrapy.matching.parsing.titles import parse_title
from shopbot_scrapy.matching.text import fold, words_of
from shopbot_scrapy.matching.variants import Admits, best_of, lacks_an_option, named_by, standing_for
from shopbot_scrapy.reading.products.variants import selected_among
from shopbot_scrapy.shops.product_pages import ProductPage, open_product_page

MOST_PAGES = 6
"""Of variants that have pages of their own, for one listing."""
MOST_ASKED_FOR = 100
"""Of one product's variants in a catalogue. Each may take a page, or a browser."""
UNSETTLED = "its page does not say what that variant costs"


async def offer_on(
    page: ProductPage, listed: Offer, wanted: Product | None, visit: Visit, admits: Admits = lambda _: True
) -> Offer | None:
    """What the page offers for the listing: the variant that the listing, the person or the address names, or else
    the cheapest in stock. None if the page is another product's.
    """
    product = page.offer_for(listed)
    if not (product and page.variants):
        return product
    wanted = wanted or Product()
    named = _named(listed, wanted, page.variants)
    if not named:
        is_selected = product.variant and not (listed.price_from or lacks_an_option(wanted, product))
        return product if is_selected else await _for_them_all(page, product, listed, wanted, visit, admits)
    priced = await _with_prices(named, product, listed, visit)
    if priced := [one for one in priced if one.price or one.availability == "out_of_stock"]:
        return best_of(priced, admits)
    return replace(product, variant=None, title=product.product_title, price=None, price_from=True, notes=[UNSETTLED])


async def every_variant(page: ProductPage, visit: Visit) -> list[Offer]:
    """Each with its own price, or else with a note that the page does not give it."""
    product = cast(Offer, page.product)
    variants = [(await _with_prices([one], product, product, visit))[0] for one in page.variants[:MOST_ASKED_FOR]]
    return [
        one if one.price or one.availability == "out_of_stock" else replace(one, notes=[UNSETTLED])
        for one in (*variants, *page.variants[MOST_ASKED_FOR:])
    ]


def _named(listed: Offer, wanted: Product, variants: Sequence[Offer]) -> list[Offer]:
    """Where the listing names some, the person's further words narrow those down, or else name others."""
    own, listed_words = _named_by_listing(listed, variants), set(words_of(fold(listed.title)))
    further = (word for word in wanted.name.split() if not own or not set(words_of(fold(word))) <= listed_words)
    asked = named_by(replace_fields(wanted, name=" ".join(further)), variants)
    return [one for one in own if one.url in {each.url for each in asked}] or asked or own


def _named_by_listing(listed: Offer, variants: Sequence[Offer]) -> list[Offer]:
    """One that is a variant already keeps its name, which the page may word otherwise."""
    if listed.variant and not listed.price_from and (own := selected_among(variants, listed.url or "")):
        return [replace(own, title=listed.title, variant=listed.variant)]
    return named_by(Product(name=listed.title), variants)


async def _for_them_all(
    page: ProductPage, product: Offer, listed: Offer, wanted: Product, visit: Visit, admits: Admits
) -> Offer:
    """The product stands as it is where its options cost nothing, or are only extras."""
    title = parse_title(product.product_title)
    differences = (difference(title, parse_title(one.title)) for one in page.variants)
    alike = [one for one, found in zip(page.variants, differences, strict=True) if not found or found.match == "near"]
    linked = [one for one in alike if not one.price and _has_own_page(one, product)]
    variants = [one for one in (*alike, *await _with_prices(linked, product, listed, visit)) if one.price]
    prices = {one.price for one in variants}
    is_one_of_them = listed.price_from or product.price_from or product.price in (None, *prices)
    if variants and is_one_of_them and (offer := standing_for(variants, wanted, admits)).price_from:
        return offer
    is_lacking = lacks_an_option(wanted, page.variants[0])
    return replace(product, title=product.product_title, variant=None, price_from=product.price_from or is_lacking)


async def _with_prices(variants: list[Offer], product: Offer, listed: Offer, visit: Visit) -> list[Offer]:
    async def with_price(variant: Offer) -> Offer:
        may_differ = listed.price_from or product.price_from or parse_title(str(variant.variant)).sizes
        if not (may_differ or _has_own_page(variant, product)):
            return replace(variant, price=product.price, regular_price=product.regular_price)
        with suppress(ShopbotError):
            if own := await (_on_its_page if _has_own_page(variant, product) else _chosen_in_a_browser)(variant, visit):
                return replace(own, title=variant.title, variant=variant.variant, url=variant.url, price_from=False)
        return variant

    unpriced = [one for one in variants if not one.price and one.availability != "out_of_stock"]
    tried = unpriced[: MOST_PAGES if unpriced and _has_own_page(unpriced[0], product) else 1]
    return [*(one for one in variants if one not in unpriced), *await asyncio.gather(*map(with_price, tried))]


def _has_own_page(variant: Offer, product: Offer) -> bool:
    return urldefrag(variant.url or "").url != urldefrag(product.url or "").url


async def _on_its_page(variant: Offer, visit: Visit) -> Offer | None:
    url = str(variant.url)
    if not (visit.site.is_related_to(url) and visit.may_follow(url)):
        return None
    page = await open_product_page(visit, url)
    return page.product if page.product and not page.has_moved and not page.product.price_from else None


async def _chosen_in_a_browser(variant: Offer, visit: Visit) -> Offer | None:
    from shopbot_scrapy.reading.products.product import read_chosen  # late, as in `read_page`

    async with visit.open_tab(urldefrag(str(variant.url)).url) as tab:
        shown = await tab.choose(str(variant.variant).split(OPTION_SEPARATOR))
    own = read_chosen(shown) if shown else None
    return own and replace(
        own, sku=variant.sku, gtin=variant.gtin, mpn=variant.mpn, currency=variant.currency or own.currency
    )
