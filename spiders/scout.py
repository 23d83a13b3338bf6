"""`scrapy crawl scout -a q=TEXT`: crawls outward from a few pages, for shops that sell a thing and reviews of it."""

import asyncio
import os
import re
import time
from collections.abc import Mapping
from functools import partial
from typing import Any, cast, get_args

from scrapy.http import HtmlResponse, Request, Response, TextResponse

from shopbot_scrapy.arguments import number_argument
from shopbot_scrapy.crawling.responses import refuse_failure
from shopbot_scrapy.crawling.spider import BaseSpider
from shopbot_scrapy.crawling.visit import Visit
from shopbot_scrapy.errors import ShopError, WrongCallError, diagnose
from shopbot_scrapy.items import Outcome
from shopbot_scrapy.reading.pages.page import absolute_url
from shopbot_scrapy.scouting import searxng
from shopbot_scrapy.scouting.crawl import FocusedCrawl, Plan, StrategyName
from shopbot_scrapy.scouting.findings import Finding, ranked, shops_among
from shopbot_scrapy.scouting.page import Page, read_page, words_in
from shopbot_scrapy.scouting.population import MAX_POPULATION, CostModel
from shopbot_scrapy.scouting.strategy import Move
from shopbot_scrapy.search.inquiry import Inquiry
from shopbot_scrapy.search.search import search
from shopbot_scrapy.search.selection import ShopSelection
from shopbot_scrapy.text import counted
from shopbot_scrapy.ways.links import is_safe_link
from shopbot_scrapy.ways.site import Site, web_address

DEFAULT_PAGES, MAX_PAGES = 100, 100_000
DEFAULT_AGENTS = 10
DEFAULT_AT_ONCE = 10
MAX_RANDOM_SEED = 1_000_000
MAX_KEYWORDS = 20
SEEDS_PER_SHOP = 3
MAX_PAGE_BYTES = 2 * 2**20
MAX_REDIRECTS = 5
MAX_WAIT_SECONDS = 60
"""For one page, including its turn at a host that asks for a long Crawl-delay."""

_HOW_TO_SEED = "give it pages to start from with `seeds`, or name a SearXNG instance with `searxng`"
_HOST_FAILURES: tuple[Outcome, ...] = ("unreachable", "timeout", "blocked")
# Scrapy's own redirects and retries would be requests that the budget does not see.
_ONE_REQUEST = {"dont_redirect": True, "dont_retry": True, "dont_merge_cookies": True}


class ScoutSpider(BaseSpider):
    """While it runs, and afterwards, `ranking()`, `new_shops()` and `pages_fetched` have what it has found."""

    name = "scout"
    parameters = ("q", "seeds", "searxng", "pages", "strategy", "agents", "cost", "random_seed")

    def prepare(self, arguments: Mapping[str, str]) -> None:
        self.query = arguments.get("q", "")
        strategy = arguments.get("strategy") or self.settings.get("SHOPBOT_SCOUT_STRATEGY", "")
        self.plan = Plan(
            keywords=_keywords(self.query),
            pages=int(number_argument(arguments, "pages", DEFAULT_PAGES, MAX_PAGES, whole=True)),
            strategy=cast(StrategyName, _choice("strategy", strategy, get_args(StrategyName))),
            agents=int(number_argument(arguments, "agents", DEFAULT_AGENTS, MAX_POPULATION, whole=True)),
            cost=cast(CostModel, _choice("cost", arguments.get("cost", ""), get_args(CostModel))),
            timeout=self.settings.getfloat("DOWNLOAD_TIMEOUT"),
            random_seed=int(number_argument(arguments, "random_seed", 1, MAX_RANDOM_SEED, whole=True)),
        )
        self.pages_fetched = 0
        self._crawl = FocusedCrawl(self.plan, [])
        self._has_seeds = self._is_over = False
        self._findings: list[Finding] = []
        self._given_seeds = _addresses(arguments.get("seeds", ""))
        instance = arguments.get("searxng") or self.settings.get("SHOPBOT_SEARXNG") or os.getenv("SHOPBOT_SEARXNG")
        self._searxng = instance and web_address(instance)
        self._selection = ShopSelection(self.store.shops, "")
        if not (self._given_seeds or self._searxng or self._selection.names):
            raise WrongCallError(f"the scout has nowhere to start; {_HOW_TO_SEED}, or learn a shop first")

    def ranking(self) -> list[Finding]:
        return ranked(self._findings)

    def new_shops(self) -> list[str]:
        """The home pages of the shops found that have not been learned, best first."""
        return shops_among(self._findings, [Site(one.description.home) for one in self._selection.shops.values()])

    def why_no_shops(self) -> str:
        """For when it has ended with none that is new."""
        pages = counted(self.pages_fetched, "page")
        if not self._is_over:
            return "it was stopped before it came to one"
        if not self._has_seeds:
            source = "the SearXNG instance gave no page" if self._searxng else "none of your shops has an offer"
            return f"{source} for {self.query!r}, so there was nowhere to start"
        if not self.pages_fetched:
            return "the pages to start from could not be read"
        if self._crawl.scope.is_spent:
            return f"it read {pages}, as many as it may, and none was a new shop's offer of {self.query!r}"
        return f"it read {pages}, and their links led to no new shop that sells {self.query!r}"

    def arrange(self, items: list[Any]) -> list[Any]:
        return ranked(items)

    async def run(self) -> None:
        seeds = await self._seeds()
        self._has_seeds = bool(seeds)
        if not seeds:
            self.listener.warn(f"the search gave the scout nowhere to start; {_HOW_TO_SEED}")
        self._crawl = FocusedCrawl(self.plan, seeds)
        at_once = max(1, self.settings.getint("SHOPBOT_SCOUT_AT_ONCE", DEFAULT_AT_ONCE))
        under_way: set[asyncio.Task[None]] = set()
        async with asyncio.TaskGroup() as moves:
            while True:
                while len(under_way) < at_once and (move := self._crawl.next_move()):
                    under_way.add(moves.create_task(self._explore(move)))
                if not under_way:
                    break
                _, under_way = await asyncio.wait(under_way, return_when=asyncio.FIRST_COMPLETED)
        self._is_over = True

    def read(self, response: TextResponse) -> Page:
        return read_page(response, partial(self.fetcher.reject, "link", "unsafe"))

    def describe(self, page: Page, response: TextResponse, score: float, agent: int) -> Finding:
        return Finding.of(page, response, score, agent)

    async def _explore(self, move: Move) -> None:
        started = time.monotonic()
        try:
            response = await self._fetch(move)
            page = self.read(response)
        except Exception as error:
            outcome, reason = diagnose(error)
            self.logger.debug("No page at %s: %s", move.url, reason)
            self.crawler.stats.inc_value(f"scout/failed/{outcome}")
            if move.url in self._given_seeds:
                self.listener.warn(f"{move.url}: {outcome}: {reason}")
            self._crawl.arrive(move, None, time.monotonic() - started, host_failed=outcome in _HOST_FAILURES)
            return
        self.succeeded = True
        self.pages_fetched += 1
        if score := self._crawl.arrive(move, page, time.monotonic() - started):
            finding = self.describe(page, response, score, move.agent)
            self._findings.append(finding)
            self.emit(finding)

    async def _fetch(self, move: Move) -> HtmlResponse:
        """Each redirect is paid for, and checked as a link from the address that gave it."""
        url, source = move.url, move.source
        for _ in range(MAX_REDIRECTS + 1):
            response = await self._download(url, source)
            if (target := _redirect_target(response)) is None:
                refuse_failure(response)
                if not isinstance(response, HtmlResponse):
                    raise ShopError("broken", "it answered with a file, not a page")
                return response
            if not (is_safe_link(target) and self._crawl.scope.claim(target)):
                break
            url, source = target, url
        raise ShopError("skipped", f"its redirect to {target} was not followed")

    async def _download(self, url: str, source: str) -> Response:
        request = Request(url, meta={**_ONE_REQUEST, "download_maxsize": MAX_PAGE_BYTES})
        with Visit(self.fetcher, Site(source)) as visit:
            try:
                return await asyncio.wait_for(visit.download(request), MAX_WAIT_SECONDS)
            except TimeoutError:
                raise ShopError("timeout", f"its turn did not come within {MAX_WAIT_SECONDS} s") from None

    async def _seeds(self) -> list[Move]:
        if self._given_seeds:
            return [Move(url, source=url) for url in self._given_seeds]
        if self._searxng:
            return await self._seeds_from_searxng(self._searxng)
        return await self._seeds_from_shops()

    async def _seeds_from_searxng(self, instance: str) -> list[Move]:
        # Its robots.txt keeps crawlers off result pages, but here the person has asked for this very search.
        with Visit(self.fetcher, Site(instance), obey_robots=False) as visit:
            try:
                answer = await visit.fetch(searxng.search_address(instance, self.query))
                return [Move(url, source=instance) for url in searxng.result_addresses(answer.body)]
            except ShopError as error:
                hint = "; `json` must be among its `search.formats`" if error.outcome == "blocked" else ""
                self.listener.warn(f"{instance}: {error.outcome}: {error}{hint}")
                return []

    async def _seeds_from_shops(self) -> list[Move]:
        asked = {"q": self.query, "pages": "1", "check": "0", "deadline": str(MAX_WAIT_SECONDS)}
        answer = await search(Inquiry.from_arguments(self.store, asked, self._selection), self.fetcher, self.store)
        seeds = []
        for name, report in answer.reports.items():
            if not report.answered and report.outcome != "skipped":
                self.listener.warn(f"{name}: {report.outcome}: {report.reason}")
            urls = [
                offer.url for offer in answer.offers if offer.shop == name and offer.url and is_safe_link(offer.url)
            ]
            seeds += [Move(url, source=str(report.home)) for url in urls[:SEEDS_PER_SHOP]]
        return seeds


def _keywords(query: str) -> list[str]:
    keywords = list(dict.fromkeys(words_in(query)))
    if not keywords:
        raise WrongCallError("the query names nothing: say what to look for, as in q=kettle")
    if len(keywords) > MAX_KEYWORDS:
        raise WrongCallError(f"a query can have at most {MAX_KEYWORDS} different words")
    return keywords


def _choice(name: str, typed: str, choices: tuple[str, ...]) -> str:
    """The first choice is the default."""
    choice = typed.lower() or choices[0]
    if choice not in choices:
        raise WrongCallError(f"{name} must be one of {', '.join(choices)}, not {typed!r}")
    return choice


def _addresses(typed: str) -> list[str]:
    """Apart by commas or white space. An address that is written with its scheme may have commas in it."""
    addresses: list[str] = []
    for chunk in re.split(r"\s+|,(?=https?://)", typed):
        addresses += [chunk.strip(",")] if "://" in chunk else chunk.split(",")
    return [web_address(address).partition("#")[0] for address in addresses if address]


def _redirect_target(response: Response) -> str | None:
    location = response.headers.get("Location")
    if not (location and 300 <= response.status < 400):
        return None
    return absolute_url(response.url, location.decode(errors="replace").partition("#")[0])
