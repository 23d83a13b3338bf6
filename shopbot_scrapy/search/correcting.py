"""Brings a listed offer into line with its own page."""

from datetime import UTC, datetime

from shopbot_scrapy.items import Offer
from shopbot_scrapy.matching.plausibility import DEAD_LINK
from shopbot_scrapy.search.results import STORED_NOTE
from shopbot_scrapy.shops.product_pages import ANOTHER_PRODUCT, PRICE_FIELDS, ProductPage, complete
from shopbot_scrapy.storage.descriptions import VendorDescription


def correct(offer: Offer, product: Offer | None, page: ProductPage, shop: VendorDescription) -> list[str]:
    """`product` is what the page offers for it. Returns what changed, which its notes then say as well."""
    if not product:
        if page.is_gone:
            offer.availability = "unknown" if offer.availability == "in_stock" else offer.availability
        offer.notes += [DEAD_LINK] * page.is_gone + [ANOTHER_PRODUCT] * bool(page.product)
        return [DEAD_LINK] * page.is_gone
    corrections = _correct_stock(offer, product)
    offer.specs, offer.rating, offer.reviews = product.specs, product.rating, product.reviews
    # A person has said which price counts. The variants' prices are of that sort only if the listed one is among them.
    is_overruled = shop.has_corrected_price and offer.price not in (None, *(one.price for one in page.variants))
    has_same_currency = len({offer.currency, product.currency} - {None}) < 2
    if (
        product.price is None
        or not has_same_currency
        or _is_a_variant_above(offer, product)
        or (is_overruled and product.variant)
    ):
        offer.checked = offer.availability == product.availability == "out_of_stock"
        offer.price_from |= bool(page.variants) and (product.price_from or bool(product.variant))
    else:
        corrections += [] if is_overruled else _correct_price(offer, product)
        if product.shipping is not None:
            offer.shipping = product.shipping
        offer.price_from |= bool(page.variants) and product.price_from
        complete(offer, product, apart_from=PRICE_FIELDS)
        offer.notes = [note for note in offer.notes if not note.startswith(STORED_NOTE)]
        offer.checked, offer.seen_at = True, datetime.now(UTC).isoformat(timespec="seconds")
    offer.notes = list(dict.fromkeys([*offer.notes, *product.notes, *corrections]))
    return corrections


def _correct_stock(offer: Offer, product: Offer) -> list[str]:
    if product.availability == "unknown":
        return []
    was_sold_out, offer.availability = offer.availability == "out_of_stock", product.availability
    is_sold_out = product.availability == "out_of_stock"
    return [f"its page says that it is {'' if is_sold_out else 'not '}sold out"] * (is_sold_out != was_sold_out)


def _correct_price(offer: Offer, product: Offer) -> list[str]:
    listed = offer.price
    is_wrong = listed is not None and not product.confirms_price(listed)
    if listed is None or is_wrong or product.variant:
        for name in PRICE_FIELDS:
            setattr(offer, name, getattr(product, name))
    which = f" for {product.variant}" if product.variant else ""
    return [f"its page says {product.price}{which}, and the list said {listed}"] * is_wrong


def _is_a_variant_above(listed: Offer, product: Offer) -> bool:
    """The page opens on one variant, which says nothing of the list's lowest price."""
    if not listed.price_from or product.price_from or product.variant or listed.price is None or product.price is None:
        return False
    return listed.price < product.price <= (listed.max_price or product.price)
