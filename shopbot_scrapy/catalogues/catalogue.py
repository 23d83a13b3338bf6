"""Every product of one shop: walk it, hand out the offers, and hold the run against the one before."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from shopbot_scrapy.catalogues.pages import PageReader
from shopbot_scrapy.catalogues.roads import find_roads
from shopbot_scrapy.catalogues.walk import Walk
from shopbot_scrapy.catalogues.wholeness import wholeness_of
from shopbot_scrapy.crawling.fetcher import Fetcher
from shopbot_scrapy.crawling.visit import Visit
from shopbot_scrapy.items import Offer, ShopReport
from shopbot_scrapy.shops.census import Census
from shopbot_scrapy.storage.catalogue_runs import CatalogueRun
from shopbot_scrapy.storage.store import Store

_NOTHING = "no product was found by its listing, sitemap, links or search"


class Options(NamedTuple):
    lists_only: bool = False
    changes: bool = False
    restart: bool = False
    accept: bool = False


@dataclass
class CatalogueJob:
    name: str
    options: Options
    store: Store
    fetcher: Fetcher
    hand_out: Callable[[Sequence[Offer]], Awaitable[object]]
    progress: Callable[[int], None]
    """Hears how many offers have been read."""

    def __post_init__(self) -> None:
        place = self.store.folder, self.name, self.options.lists_only
        self._before = CatalogueRun.last(*place)
        self._run = CatalogueRun.begin(*place, may_resume=not self.options.restart)

    async def run(self) -> ShopReport:
        """If it is stopped, or raises, the next run carries on from there."""
        run, before = self._run, self._before
        resumed = next(chain.from_iterable(run.offers()), None)
        await self._walk()
        census, earlier = _census_of(run), _census_of(before) if before else Census()
        wholeness = wholeness_of(run, census, before)
        is_short = wholeness.is_whole is False
        collapse = None if self.options.accept else census.collapse_since(earlier)
        if collapse or not census.offers:
            run.discard()
            cause = wholeness.evidence if is_short else "if that is right, run it with --accept (-a accept=yes)"
            reason = f"{collapse}; {cause}" if census.offers else wholeness.evidence if is_short else _NOTHING
            return ShopReport(shop=self.name, outcome="broken", reason=reason)
        if before:
            run.carry_over(before, is_short)
        if self.options.changes:
            await self._hand_out(chain(run.new_or_changed(before), before.gone_in(run) if before else ()))
        return ShopReport(
            shop=self.name,
            outcome="ok",
            reason=str(census),
            offers=census.offers,
            partial=is_short,
            notes=[
                str(wholeness),
                *([f"it carried on from a run whose first price is of {resumed.seen_at}"] if resumed else []),
                *([f"the run before had {earlier}"] if before else []),
            ],
        )

    def keep(self) -> None:
        """Once its feeds are written, it is what the next run is compared with."""
        self._run.finish(self._before)

    async def _walk(self) -> None:
        shop, lists_only = self.store.shops.load(self.name), self.options.lists_only
        domain, count = self.store.shops.domain(shop.domain), self._run.offer_counts().total()
        with Visit.to(shop, self.fetcher) as visit, self._run.kept_open():
            roads = await find_roads(visit, shop, domain, lists_only)
            if not self.options.changes:
                await self._hand_out(self._run.offers())
            reader = PageReader(visit, shop, roads, domain.priced, lists_only)
            async for offers in Walk(self.name, reader, self._run, self._before).offers():
                self.progress(count := count + len(offers))
                if offers and not self.options.changes:
                    await self.hand_out(offers)

    async def _hand_out(self, batches: Iterable[Sequence[Offer]]) -> None:
        for offers in batches:
            await self.hand_out(offers)


def _census_of(run: CatalogueRun) -> Census:
    return Census.of(chain.from_iterable(run.offers()))
