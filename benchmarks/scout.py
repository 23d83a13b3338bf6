"""The scout's strategies on real text: `python -m benchmarks.scout /usr/share/doc`. See docs/internals/measurements.md.

The real spider runs on Scrapy's engine against real servers. So that the hosts' delays, and not the processor, set
the pace, every page is parsed once beforehand and several crawls run side by side.
"""

import argparse
import gc
import re
import tempfile
import time
import tomllib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from statistics import fmean, stdev
from typing import ClassVar
from urllib.parse import urlsplit

from scrapy.crawler import AsyncCrawlerRunner
from scrapy.http import HtmlResponse, TextResponse
from scrapy.settings import Settings
from scrapy.utils.defer import deferred_from_coro
from scrapy.utils.reactor import install_reactor
from twisted.internet.task import react

from benchmarks.scout_web import TIMEOUT, Manuals, host_of, hosted, served
from shopbot_scrapy.crawling.concurrency import for_each
from shopbot_scrapy.scouting.findings import Finding
from shopbot_scrapy.scouting.page import Page, read_page
from shopbot_scrapy.scouting.population import MAX_POPULATION
from shopbot_scrapy.spiders.scout import ScoutSpider

TRIALS = 5
START_PAGES = 3
POPULATIONS = (1, 5, 20, 50)
SPEED_UP_BUDGET = 200
CRAWLS_SIDE_BY_SIDE = 3


@dataclass(frozen=True)
class Case:
    query: str
    relevant: set[str]
    seeds: list[str]
    trial: int


@dataclass(frozen=True)
class Setup:
    strategy: str = "infospiders"
    cost: str = "latency"
    agents: int = 10
    at_once: int = 10
    pages: int = 100


@dataclass(frozen=True)
class Result:
    fetched: int
    relevant: int
    seconds: float

    @property
    def pace(self) -> float:
        return self.fetched / self.seconds


class MeasuredScout(ScoutSpider):
    pages: ClassVar[dict[str, Page]] = {}

    async def run(self) -> None:
        self.paths: list[str] = []
        self.plan = replace(self.plan, timeout=TIMEOUT)
        started = time.monotonic()
        await super().run()
        self.seconds = time.monotonic() - started

    def read(self, response: TextResponse) -> Page:
        self.paths.append(urlsplit(response.url).path)
        return self.pages[response.url]

    def describe(self, page: Page, response: TextResponse, score: float, agent: int) -> Finding:
        return Finding(url=page.url, title=page.title, score=score, agent=agent, kind="other")


def project_settings(state_folder: str, **overrides: object) -> Settings:
    """With no pause between requests to a host, which would hide the hosts' own delays."""
    settings = Settings()
    settings.setmodule("shopbot_scrapy.settings")
    unpaced = {"DOWNLOAD_DELAY": 0, "CONCURRENT_REQUESTS_PER_DOMAIN": MAX_POPULATION}
    settings.update({**unpaced, "SHOPBOT_LEARNED_DIR": state_folder, **overrides}, "cmdline")
    return settings


async def measure(setup: Setup, cases: Sequence[Case], state_folder: str, side_by_side: int) -> list[Result]:
    runner = AsyncCrawlerRunner(project_settings(state_folder, SHOPBOT_SCOUT_AT_ONCE=setup.at_once))
    results: dict[int, Result] = {}

    async def crawl(index: int) -> None:
        case, crawler = cases[index], runner.create_crawler(MeasuredScout)
        choices = {"strategy": setup.strategy, "cost": setup.cost, "agents": setup.agents, "random_seed": case.trial}
        await runner.crawl(crawler, q=case.query, seeds=",".join(case.seeds), pages=setup.pages, **choices)
        spider = crawler.spider
        assert isinstance(spider, MeasuredScout)
        results[index] = Result(len(spider.paths), len(case.relevant.intersection(spider.paths)), spider.seconds)

    await for_each(range(len(cases)), crawl, side_by_side)
    return [results[index] for index in range(len(cases))]


def spread(values: Iterable[float]) -> str:
    values = list(values)
    return f"{fmean(values):.2f} ± {stdev(values):.2f}"


def ratio(ours: list[Result], theirs: list[Result], figure: Callable[[Result], float]) -> str:
    """Of the totals, with a 95% interval from resampling the queries, whose trials are not independent."""
    queries = [range(start, start + TRIALS) for start in range(0, len(ours), TRIALS)]

    def over(sample: list[range]) -> float:
        ours_total, theirs_total = (sum(figure(side[i]) for query in sample for i in query) for side in (ours, theirs))
        return ours_total / theirs_total if theirs_total else float("inf")

    random = Random(0)
    ratios = sorted(over(random.choices(queries, k=len(queries))) for _ in range(1000))
    return f"{over(queries):.2f} ({ratios[25]:.2f} to {ratios[-26]:.2f})"


async def compare_strategies(cases: list[Case], state_folder: str) -> None:
    setups = {
        "breadth-first": Setup("breadth-first"),
        "best-first": Setup("best-first"),
        "InfoSpiders, latency cost": Setup(),
        "InfoSpiders, constant cost": Setup(cost="constant"),
    }
    results = {name: await measure(setup, cases, state_folder, CRAWLS_SIDE_BY_SIDE) for name, setup in setups.items()}
    blind, best, latency, constant = results.values()
    print("| Strategy | Pages fetched | Relevant per fetch | Relevant per second | Relevant, times breadth-first |")
    for name, runs in results.items():
        fetched = spread(run.fetched for run in runs)
        per_fetch = spread(run.relevant / run.fetched for run in runs)
        per_second = spread(run.relevant / run.seconds for run in runs)
        print(f"| {name} | {fetched} | {per_fetch} | {per_second} | {ratio(runs, blind, lambda run: run.relevant)} |")
    print("Best-first over InfoSpiders, relevant pages:", ratio(best, latency, lambda run: run.relevant))
    print("Latency over constant cost, pages a second:", ratio(latency, constant, lambda run: run.pace))
    print("Latency over constant cost, relevant pages:", ratio(latency, constant, lambda run: run.relevant))


async def compare_populations(cases: list[Case], state_folder: str) -> None:
    one_at_a_time = Setup(cost="constant", at_once=1, pages=SPEED_UP_BUDGET)
    sequential = await measure(one_at_a_time, cases, state_folder, len(cases))
    print("\n| First agents | Speed-up, latency cost | Speed-up, constant cost |")
    for agents in POPULATIONS:
        cells = []
        for cost in ("latency", "constant"):
            setup = Setup(cost=cost, agents=agents, at_once=MAX_POPULATION, pages=SPEED_UP_BUDGET)
            runs = await measure(setup, cases, state_folder, CRAWLS_SIDE_BY_SIDE if agents == 1 else 1)
            cells.append(spread(run.pace / alone.pace for run, alone in zip(runs, sequential, strict=True)))
        print(f"| {agents} | {' | '.join(cells)} |", flush=True)


def cases_in(manuals: Manuals) -> list[Case]:
    patterns = tomllib.loads(Path(__file__).with_name("scout_queries.toml").read_text(encoding="utf-8"))
    cases = []
    for query, pattern in patterns.items():
        relevant = {path for path in manuals.pages if re.match(pattern, path)}
        for trial in range(1, TRIALS + 1):
            seeds = manuals.seeds(relevant, START_PAGES, Random(f"{query} {trial}"))
            cases.append(Case(query, relevant, seeds, trial))
    return cases


async def benchmark(manuals: Manuals) -> None:
    with hosted(manuals) as homes, tempfile.TemporaryDirectory() as state_folder:
        urls = {path: homes[host_of(path)] + path.lstrip("/") for path in manuals.pages}
        for path, url in urls.items():
            response = HtmlResponse(url, body=served(manuals.pages[path], homes), encoding="utf-8")
            MeasuredScout.pages[response.url] = read_page(response)
        gc.freeze()
        cases = [replace(case, seeds=[urls[path] for path in case.seeds]) for case in cases_in(manuals)]
        print(f"{len(urls)} pages on {len(homes)} hosts; {len(cases) // TRIALS} queries, {TRIALS} trials each\n")
        started, processor = time.monotonic(), time.process_time()
        await compare_strategies(cases, state_folder)
        await compare_populations(cases[::TRIALS], state_folder)
        seconds = time.monotonic() - started
        print(f"\n{seconds:.0f} s, with one core busy for {(time.process_time() - processor) / seconds:.0%} of it")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("doc_folder", type=Path, help="where Debian's documentation packages are installed")
    manuals = Manuals(parser.parse_args().doc_folder)
    install_reactor("twisted.internet.asyncioreactor.AsyncioSelectorReactor")
    react(lambda _: deferred_from_coro(benchmark(manuals)))


if __name__ == "__main__":
    main()
