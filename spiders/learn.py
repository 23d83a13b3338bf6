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
from shopbot_scrapy.errors import ShopError, StorageError, WrongCallError, diagnose
from shopbot_scrapy.items import LearningReport
from shopbot_scrapy.learning.context import LearningOptions
from shopbot_scrapy.learning.executor import process_pool_for
from shopbot_scrapy.learning.given_pages import shop_behind, with_advice
from shopbot_scrapy.learning.learner import LearningResult, learn
from shopbot_scrapy.lists.files.homes import read_homes
from shopbot_scrapy.shops.choice import vocabulary_of
from shopbot_scrapy.shops.directory import ShopDirectory
from shopbot_scrapy.shops.explanation import how_to_correct, trust_in
from shopbot_scrapy.storage.access import ACCESS_ARGUMENTS, Access, save_access
from shopbot_scrapy.storage.batches import Batch
from shopbot_scrapy.storage.descriptions import VendorDescription
from shopbot_scrapy.storage.files import is_writable
from shopbot_scrapy.storage.undo import Change, forget_shop, keep_for_undo
from shopbot_scrapy.storage.vocabularies import save_vocabularies
from shopbot_scrapy.text import duration
from shopbot_scrapy.ways.site import Site

SHOPS_AT_ONCE = 128


class LearnSpider(BaseSpider):
    name = "learn"
    parameters: ClassVar[tuple[str, ...]] = ("home", "homes", "domain", "probes", "robots", *ACCESS_ARGUMENTS)
    change: Change = "relearning"
    """What it does to a shop that is known."""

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
        self.changes_a_shop = any(value for name, value in arguments.items() if name not in ("home", "homes", "nodes"))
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
        await self._replace_inner_pages()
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

    async def _replace_inner_pages(self) -> None:
        """A known shop is learned again only if its own home page is given, or something to change."""
        sites = {site.name: site for site in self.sites}

        async def replace_site(site: Site) -> None:
            with Visit(self.fetcher, site, obey_robots=self.robots != "ignore") as visit:
                sites[site.name] = shop = await shop_behind(visit, self.directory)
            if self.given_access is not None and site.hosts(shop.home):
                self.fetcher.access.grant(shop.home, self.given_access)

        unsettled = [
            site
            for site in self.sites
            if not self.directory.has(site)
            and (site.home != urljoin(site.home, "/") or self.directory.shop_of(site.home))
        ]
        await for_each(unsettled, replace_site, SHOPS_AT_ONCE)
        given = {site.name for site in self.sites if self.directory.has(site)}
        shops = {site.name: site for site in sites.values()}
        self.reports = _blank_reports(list(shops.values()))
        for shop in list(shops.values()):
            if self.directory.has(shop) and shop.name not in given and not self.changes_a_shop:
                self._report_known(self.reports[shop.name], shops.pop(shop.name))
                self.finish(self.reports[shop.name])
        self.sites = list(shops.values())

    def _report_known(self, report: LearningReport, shop: Site) -> None:
        self.succeeded = True
        report.outcome, report.known_as, report.home = "skipped", shop.name, shop.home
        report.reason = f"it is known already, as {shop.name}; `shopbot learn {shop.home}` learns it again"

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
                twin = None if self.directory.has(site) else self.directory.twin_of(result.description)
                if not twin:
                    await asyncio.to_thread(self._keep, site, result, previous)
            except Exception as error:
                report.outcome, reason = diagnose(error)
                report.reason = with_advice(site.home, report.outcome, reason)
            else:
                if twin:
                    self._report_known(report, twin)
                else:
                    self.report_success(report, result)
        report.requests = visit.requests
        self.finish(report)

    async def _learn_in_time(self, visit: Visit, options: LearningOptions, report: LearningReport) -> LearningResult:
        seconds = self.settings.getfloat("SHOPBOT_LEARNING_SECONDS")
        try:
            async with asyncio.timeout(seconds):
                return await learn(visit, options, report.tried)
        except TimeoutError:
            raise ShopError("timeout", f"it was not learned within {duration(seconds)}") from None

    def _keep(self, site: Site, result: LearningResult, previous: VendorDescription | None) -> None:
        learned = self.store.shops
        name = learned.present_name(site.name)
        if previous and not learned.path(name).exists():
            raise ShopError("skipped", "it was removed while it was being learned")
        with suppress(StorageError):  # the next search reports a database that cannot be used
            if previous:
                keep_for_undo(learned, name, self.change, previous, result.description)
            elif not learned.path(name).exists():
                forget_shop(learned, name)
        if self.given_access is not None:
            save_access(self.store.folder, name, site.home, self.fetcher.access.of(site.home))
        result.save(learned, name)
        with suppress(StorageError):
            save_vocabularies(self.store.folder, {name: vocabulary_of(result.titles)})
            if self.batch:
                self.batch.add(name)

    def report_success(self, report: LearningReport, result: LearningResult) -> None:
        self.succeeded, description = True, result.description
        report.outcome, report.reason = "ok", f"asked through {description.ask.describe()}"
        report.score, report.samples = description.score, result.samples
        report.confidence = description.read.confidence if description.read else None
        report.trust, report.how_to_correct = trust_in(description), how_to_correct(report.shop, description)
        for offer in report.samples:
            offer.shop = report.shop

    def finish(self, report: LearningReport) -> None:
        self.listener.send(shop_finished, report=report)
        self.emit(report)


def _blank_reports(sites: list[Site]) -> dict[str, LearningReport]:
    return {site.name: LearningReport(shop=site.name, home=site.home) for site in sites}
