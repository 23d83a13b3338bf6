"""`scrapy crawl learn -a home=URL`, or `-a homes=FILE`: writes a vendor description for each shop."""

import asyncio
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import ClassVar
from urllib.parse import urljoin

from msgspec.structs import replace

from shopbot_scrapy.crawling.concurrency import for_each
from shopbot_scrapy.crawling.signals import shop_finished
from shopbot_scrapy.crawling.spider import BaseSpider
from shopbot_scrapy.crawling.visit import Visit
from shopbot_scrapy.errors import ShopbotError, ShopError, StorageError, WrongCallError, diagnose
from shopbot_scrapy.items import LearningReport
from shopbot_scrapy.learning.context import LearningOptions
from shopbot_scrapy.learning.executor import process_pool_for
from shopbot_scrapy.learning.learner import LearningResult, learn
from shopbot_scrapy.lists.files.homes import read_homes
from shopbot_scrapy.reading.products.product import is_product_page
from shopbot_scrapy.shops.choice import vocabulary_of
from shopbot_scrapy.shops.directory import ShopDirectory
from shopbot_scrapy.shops.explanation import how_to_correct, trust_in
from shopbot_scrapy.storage.access import ACCESS_ARGUMENTS, Access, save_access
from shopbot_scrapy.storage.batches import Batch
from shopbot_scrapy.storage.descriptions import VendorDescription
from shopbot_scrapy.storage.files import is_writable
from shopbot_scrapy.storage.vocabularies import save_vocabularies
from shopbot_scrapy.text import duration
from shopbot_scrapy.ways.links import safe_links
from shopbot_scrapy.ways.site import Site

SHOPS_AT_ONCE = 128


class LearnSpider(BaseSpider):
    name = "learn"
    parameters: ClassVar[tuple[str, ...]] = ("home", "homes", "domain", "probes", "robots", *ACCESS_ARGUMENTS)

    def prepare(self, arguments: Mapping[str, str]) -> None:
        self.mistakes: list[str] = []
        self.directory = ShopDirectory(self.store.shops)
        self.sites = list(map(self.directory.named, self.sites_named(arguments)))
        self.domain_name = arguments.get("domain")
        self.store.shops.domain(self.domain_name or "general")
        self.probes = tuple(filter(None, map(str.strip, arguments.get("probes", "").split(";"))))
        self.robots = arguments.get("robots") or None
        if self.robots not in (None, "obey", "ignore"):
            raise WrongCallError(f"robots must be obey or ignore, not {self.robots!r}")
        if self.robots == "ignore" and len(self.sites) > 1:
            raise WrongCallError("robots.txt can be ignored only for one named shop, which must be your own")
        if not is_writable(self.store.shops.path(self.sites[0].name)):
            raise WrongCallError(f"cannot write in {self.store.folder}; set SHOPBOT_LEARNED_DIR to another folder")
        self.given_access = self._grant_access(arguments)
        self.reports = _blank_reports(self.sites)
        self.batch = Batch(self.store.folder, self.reports, self.domain_name or "") if len(self.sites) > 1 else None

    def sites_named(self, arguments: Mapping[str, str]) -> list[Site]:
        """`home` may name several, apart by white space, as the command line passes them."""
        if bool(arguments.get("home")) == bool(arguments.get("homes")):
            raise WrongCallError("name a shop with -a home=URL, or a file of shops with -a homes=FILE")
        if arguments.get("home"):
            sites = map(Site.at, re.split(r"\s+(?=https?://)", arguments["home"]))
            return list({site.name: site for site in sites}.values())
        homes = read_homes(Path(arguments["homes"]).expanduser())
        self.mistakes = homes.mistakes
        return homes.sites

    def _grant_access(self, arguments: Mapping[str, str]) -> Access | None:
        """What the shop had, with the changes in the arguments. It is stored once the shop has been learned with it."""
        if not any(map(arguments.get, ACCESS_ARGUMENTS)):
            return None
        if len(self.sites) > 1:
            raise WrongCallError("a header, cookie, user or proxy is for one shop alone; learn the others apart")
        access = self.fetcher.access.of(self.sites[0].home).changed(arguments)
        access.resolved()
        self.fetcher.access.grant(self.sites[0].home, access)
        return access

    async def run(self) -> None:
        for mistake in self.mistakes:
            self.listener.warn(mistake)
        await self._replace_product_pages()
        done: set[str] = set()
        with self.store.bookkeeping("the batch's progress"):
            done = self.batch.learned() & set(self.store.shops.names()) if self.batch else done
        for name in sorted(done):
            self.succeeded = True
            self.reports[name].outcome, self.reports[name].reason = "skipped", "learned before the run was interrupted"
            self.finish(self.reports[name])
        await self.learn_all([site for site in self.sites if site.name not in done])
        if self.batch:
            with self.store.bookkeeping("the batch's progress"):
                self.batch.finish()

    async def learn_all(self, sites: list[Site]) -> None:
        with process_pool_for(len(sites)):
            await for_each(sites, self._learn_shop, SHOPS_AT_ONCE)

    async def options(self, visit: Visit, previous: VendorDescription | None) -> LearningOptions:
        domain = self.store.shops.domain(self.domain_name or (previous.domain if previous else "general"))
        return LearningOptions(
            domain=domain,
            probes=self.probes,
            previous=previous,
            progress=partial(self.listener.progress, visit.site.name),
        )

    async def _replace_product_pages(self) -> None:
        """A product's page stands for its shop, which may be known already."""
        sites = {site.name: site for site in self.sites}

        async def replace_site(site: Site) -> None:
            sites[site.name] = shop = await self._shop_behind(site)
            if self.given_access is not None and site.hosts(shop.home):
                self.fetcher.access.grant(shop.home, self.given_access)

        unsettled = [
            site for site in self.sites if site.home != urljoin(site.home, "/") and not self.directory.has(site)
        ]
        await for_each(unsettled, replace_site, SHOPS_AT_ONCE)
        self.sites = list({site.name: site for site in sites.values()}.values())
        self.reports = _blank_reports(self.sites)

    async def _shop_behind(self, site: Site) -> Site:
        # Learning reports a page that cannot be had.
        with Visit(self.fetcher, site, obey_robots=self.robots != "ignore") as visit, suppress(ShopbotError):
            if is_product_page(page := await visit.fetch(site.home)):
                around = Site.around(page.url, (link.url for link in safe_links(page)))
                return self.directory.shop_of(page.url) or self.directory.named(around)
        return site

    async def _learn_shop(self, site: Site) -> None:
        report, previous = self.reports[site.name], None
        with suppress(StorageError):  # there is none, or it is damaged and this run mends it
            previous = self.store.shops.load(site.name)
        if previous and not previous.obey_robots and self.robots == "obey":
            # At once, since robots.txt may well forbid the learning that would save it.
            with self.store.bookkeeping("the choice to obey robots.txt"):
                self.store.shops.save(site.name, replace(previous, obey_robots=True))
        obey_robots = self.robots == "obey" or (self.robots is None and (previous is None or previous.obey_robots))
        network = previous.network if previous else None
        with Visit(self.fetcher, site, network=network, obey_robots=obey_robots) as visit:
            try:
                result = await self._learn_in_time(visit, await self.options(visit, previous), report)
                if previous and not self.store.shops.path(site.name).exists():
                    raise ShopError("skipped", "it was removed while it was being learned")
                await asyncio.to_thread(self._keep, site, result)
            except Exception as error:
                report.outcome, report.reason = diagnose(error)
            else:
                self.succeeded = True
                _report_success(report, result)
        report.requests = visit.requests
        self.finish(report)

    async def _learn_in_time(self, visit: Visit, options: LearningOptions, report: LearningReport) -> LearningResult:
        seconds = self.settings.getfloat("SHOPBOT_LEARNING_SECONDS")
        try:
            async with asyncio.timeout(seconds):
                return await learn(visit, options, report.tried)
        except TimeoutError:
            raise ShopError("timeout", f"it was not learned within {duration(seconds)}") from None

    def _keep(self, site: Site, result: LearningResult) -> None:
        name = site.name
        if self.given_access is not None:
            save_access(self.store.folder, name, site.home, self.fetcher.access.of(site.home))
        result.save(self.store.shops, name)
        with suppress(StorageError):  # the next search reports a database that cannot be used
            save_vocabularies(self.store.folder, {name: vocabulary_of(result.titles)})
            if self.batch:
                self.batch.add(name)

    def finish(self, report: LearningReport) -> None:
        self.listener.send(shop_finished, report=report)
        self.emit(report)


def _blank_reports(sites: list[Site]) -> dict[str, LearningReport]:
    return {site.name: LearningReport(shop=site.name, home=site.home) for site in sites}


def _report_success(report: LearningReport, result: LearningResult) -> None:
    description = result.description
    report.outcome, report.reason = "ok", f"asked through {description.ask.describe()}"
    report.score, report.samples = description.score, result.samples
    report.confidence = description.read.confidence if description.read else None
    report.trust, report.how_to_correct = trust_in(description), how_to_correct(report.shop, description)
    for offer in report.samples:
        offer.shop = report.shop
