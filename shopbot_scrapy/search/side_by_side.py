"""Some products' pages, read into one table."""

import asyncio
from collections.abc import Sequence

from msgspec import Struct

from shopbot_scrapy.crawling.fetcher import Fetcher
from shopbot_scrapy.errors import WrongCallError, diagnose
from shopbot_scrapy.items import Offer
from shopbot_scrapy.matching.specs.table import SpecRow, spec_rows
from shopbot_scrapy.search.pasted import offer_at
from shopbot_scrapy.search.piping import Pipeline
from shopbot_scrapy.storage.store import Store
from shopbot_scrapy.ways.site import web_address

MOST_PRODUCTS = 8


class SideBySide(Struct, frozen=True):
    offers: list[Offer]
    """One for each column."""
    rows: list[SpecRow]
    failures: list[str] = []
    """A sentence for each page that could not be read."""

    @classmethod
    def of(cls, offers: list[Offer], failures: Sequence[str] = ()) -> "SideBySide":
        return cls(offers, spec_rows(offers), list(failures))


def addresses_in(typed: str) -> list[str]:
    urls = list(dict.fromkeys(map(web_address, typed.split())))
    if not 0 < len(urls) <= MOST_PRODUCTS:
        raise WrongCallError(f"give the pages of 1 to {MOST_PRODUCTS} products")
    return urls


async def side_by_side(urls: Sequence[str], fetcher: Fetcher, store: Store, pipeline: Pipeline) -> SideBySide:
    async def read(url: str) -> Offer | str:
        try:
            return await offer_at(url, fetcher, store)
        except Exception as error:
            return f"{url} is left out: {diagnose(error)[1]}."

    found = await asyncio.gather(*map(read, urls))
    offers = await pipeline([one for one in found if isinstance(one, Offer)])
    return SideBySide.of(offers, [one for one in found if isinstance(one, str)])
