"""Fills in prices that a shop shows only on its product pages."""

from dataclasses import fields, replace

from shopbot_scrapy.crawling.visit import Visit
from shopbot_scrapy.items import Offer
from shopbot_scrapy.reading.product import read_product
from shopbot_scrapy.searching.links import is_safe_link

_UNKNOWN: tuple[object, ...] = (None, "", "unknown", False, {}, [])


async def completed(visit: Visit, offer: Offer) -> Offer | None:
    """The offer with what its own page adds. None if that is no product's page: such searches find articles too."""
    if not offer.url or not is_safe_link(offer.url):
        return offer
    if (product := read_product(await visit.fetch(offer.url))) is None:
        return None
    missing = [field.name for field in fields(Offer) if getattr(offer, field.name) in _UNKNOWN]
    was_cut_short = offer.title.endswith(("...", "…"))
    return replace(offer, **{name: getattr(product, name) for name in missing + ["title"] * was_cut_short})
