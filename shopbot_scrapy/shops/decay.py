"""Tries a shop with its test queries, to see whether its description has decayed. Nothing is saved or repaired."""

import asyncio
import time
from contextlib import aclosing, suppress
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Literal, cast

from shopbot_scrapy.crawling.visit import Visit
from shopbot_scrapy.errors import MisfitError, ShopError, UnreadablePageError
from shopbot_scrapy.items import Offer, Outcome
from shopbot_scrapy.reading.pages.walls import refuse_wall
from shopbot_scrapy.shops.catalogue_crawl import CatalogueCrawl
from shopbot_scrapy.shops.census import Census
from shopbot_scrapy.shops.product_pages import has_own_page, open_product_page
from shopbot_scrapy.shops.result_pages import count_mentioning, identity, result_pages
from shopbot_scrapy.shops.variants import offer_on
from shopbot_scrapy.storage.catalogue import load_snapshot
from shopbot_scrapy.storage.catalogue_runs import CatalogueRun
from shopbot_scrapy.storage.descriptions import VendorDescription
from shopbot_scrapy.text import counted, money
from shopbot_scrapy.ways.catalogue import Catalogue
from shopbot_scrapy.ways.way import Question, Reader

_PRODUCT_PAGES = 3
_CATALOGUE_PAGES = 8
_CATALOGUE_SECONDS = 60


@dataclass(slots=True)
class CheckReport:
    shop: str
    outcome: Outcome | Literal["decayed"]
    reason: str


async def check_shop(visit: Visit, description: VendorDescription, folder: Path, name: str, priced: bool) -> str:
    """What was found. Raises MisfitError if the description has decayed, and ShopError if that cannot be told."""
    if description.ask.is_live:
        found = await _check_search(visit, description, priced)
    else:
        found = await _check_catalogue(visit, description, folder, name, priced)
    if priced and (last := CatalogueRun.last(folder, name, lists_only=False)):
        return f"{found}; {await _check_against(last, visit)}"
    return found


async def _check_against(last: CatalogueRun, visit: Visit) -> str:
    """Reads some of its products again, and compares as the next run would."""
    before, now = [offer for offer in last.sample(_CATALOGUE_PAGES) if has_own_page(visit, offer)], []
    for offer in list(before):
        try:
            page = await open_product_page(visit, str(offer.url), may_be_gone=True)
        except (ShopError, UnreadablePageError) as error:
            before.remove(offer)
            if not before and isinstance(error, ShopError) and error.outcome != "forbidden":
                raise ShopError(error.outcome, f"no product page of its last feed opens: {error}") from None
        else:
            now += [own] if (own := await offer_on(page, offer, None, visit)) else []
    if collapse := Census.of(now).collapse_since(Census.of(before)):
        raise MisfitError(f"among {counted(len(before), 'offer')} of its last feed, {collapse}")
    return f"{len(now)} of {counted(len(before), 'offer')} from its last feed found again"


async def _check_search(visit: Visit, description: VendorDescription, priced: bool) -> str:
    queries = description.known_queries or tuple(sample.title for sample in description.samples)
    if not queries:
        raise ShopError("skipped", "its file has no `known_queries` to try")
    found = {words: await _first_offers(visit, description, words) for words in queries}
    offers = [offer for listed in found.values() for offer in listed]
    if not any(count_mentioning(listed, words) for words, listed in found.items()):
        raise MisfitError(f"it no longer finds {' or '.join(map(repr, queries))}")
    lists = {tuple(map(identity, listed)) for listed in found.values()}
    if len(lists) == 1 < len(found) and not all(
        count_mentioning(one, words) == len(one) for words, one in found.items()
    ):
        raise MisfitError("it lists the same products whatever is asked")
    if any(sample.url for sample in description.samples):
        _require("link", offers, sum(bool(offer.url) for offer in offers))
    summary = f"{counted(len(offers), 'offer')} for {' and '.join(map(repr, queries))}"
    if not priced:
        return summary
    if not description.prices_on_product_pages:
        _require("price", offers, sum(offer.price is not None for offer in offers))
    if description.has_corrected_price:
        return summary
    confirmed = await _confirmed_prices(visit, offers, description.prices_on_product_pages)
    return f"{summary}; {counted(confirmed, 'price')} confirmed on product pages"


async def _first_offers(visit: Visit, description: VendorDescription, words: str) -> list[Offer]:
    read = cast(Reader, description.read)
    async with aclosing(result_pages(visit, description.ask, read, Question(words), limit=1)) as pages:
        page = await anext(pages)
    if not page.offers:
        refuse_wall(page.response)
    return page.offers


def _require(field: str, offers: list[Offer], having: int) -> None:
    if having < len(offers) / 2:
        raise MisfitError(f"{len(offers) - having} of {counted(len(offers), 'offer')} have no {field}")


async def _confirmed_prices(visit: Visit, offers: list[Offer], are_only_there: bool) -> int:
    """One page that disagrees may be a list that is out of date, so it takes two and none that agrees."""
    due = [offer for offer in offers if has_own_page(visit, offer) and (are_only_there or offer.price is not None)]
    products: list[tuple[Offer, Offer | None]] = []
    for offer in due[:_PRODUCT_PAGES]:
        with suppress(ShopError, UnreadablePageError):
            products.append((offer, (await open_product_page(visit, str(offer.url))).offer_for(offer)))
    pairs = [(offer, product) for offer, product in products if product and product.price is not None]
    if are_only_there and products and not pairs:
        raise MisfitError("its product pages no longer show prices")
    confirmed = sum(are_only_there or product.confirms_price(offer.price or Decimal(0)) for offer, product in pairs)
    if len(pairs) > 1 and not confirmed:
        listed, own = (money(offer.price, offer.currency) for offer in pairs[0])
        raise MisfitError(f"its list is read as {listed} for {pairs[0][0].title}, whose own page says {own}")
    return confirmed


async def _check_catalogue(visit: Visit, description: VendorDescription, folder: Path, name: str, priced: bool) -> str:
    """A crawl starts with the pages that had products."""
    snapshot = await asyncio.to_thread(load_snapshot, folder, name)
    crawl = CatalogueCrawl(visit, cast(Catalogue, description.ask), description.read, snapshot, priced)
    await crawl.run(pages=_CATALOGUE_PAGES, seconds=_CATALOGUE_SECONDS, stale_before=time.time())
    if not (snapshot.fresh or crawl.emptied):
        raise ShopError("timeout", "none of its pages came in time")
    if not (products := sum(map(len, snapshot.fresh.values()))):
        raise MisfitError("its pages no longer show products where they did")
    return f"{counted(products, 'product')} on {counted(len(snapshot.fresh), 'page')} of its catalogue"
