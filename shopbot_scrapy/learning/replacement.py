"""Holds a shop's new description against its old one, on the pages that the shop gives now."""

from collections.abc import Mapping
from contextlib import aclosing, suppress
from typing import Literal, NamedTuple

from shopbot_scrapy.crawling.visit import Visit
from shopbot_scrapy.errors import ShopError, UnreadablePageError
from shopbot_scrapy.items import Offer
from shopbot_scrapy.shops.result_pages import result_pages
from shopbot_scrapy.storage.descriptions import VendorDescription
from shopbot_scrapy.ways.probes import mentions
from shopbot_scrapy.ways.way import Question

_PAGES = 2


Standing = Literal["better", "equal", "worse"]


async def standing_of(
    visit: Visit, new: VendorDescription, old: VendorDescription, witnesses: Mapping[str, Offer]
) -> Standing:
    """`witnesses` are what some results' product pages show, by address."""
    if not old.ask.is_live:
        return "better"
    if (new.ask, new.read) == (old.ask, old.read):
        return "better" if new.prices_on_product_pages < old.prices_on_product_pages else "equal"
    queries = tuple(dict.fromkeys(new.known_queries + old.known_queries[:1]))
    before = await _yield_of(visit, old, queries, witnesses)
    if not new.ask.is_live:
        return "worse" if before.found > 0 else "better"
    after = await _yield_of(visit, new, queries, witnesses)
    return "better" if after > before else "equal" if after == before else "worse"


class _Yield(NamedTuple):
    """More is better, and the earlier fields decide."""

    borne_out: int
    """Offers whose price their product page shows too."""
    priced: int
    found: int


async def _yield_of(
    visit: Visit, description: VendorDescription, queries: tuple[str, ...], witnesses: Mapping[str, Offer]
) -> _Yield:
    """What a search for each query gives. Offers that do not mention it count against the ones that do."""
    assert description.read
    offers: list[tuple[Offer, int]] = []
    for words in queries:
        with suppress(ShopError, UnreadablePageError):
            async with aclosing(
                result_pages(visit, description.ask, description.read, Question(words), _PAGES)
            ) as pages:
                async for page in pages:
                    offers += [(one, 1 if mentions(f"{one.title} {one.text}", words) else -1) for one in page.offers]
    prices = {url: witness.price for url, witness in witnesses.items() if witness.price is not None}
    return _Yield(
        borne_out=len({offer.url for offer, _ in offers if offer.url in prices and offer.price == prices[offer.url]}),
        priced=sum(worth for offer, worth in offers if offer.price is not None),
        found=sum(worth for _, worth in offers),
    )
