"""Whole ShopBot processes beside hand-written Scrapy spiders, as ratios. See docs/internals/measurements.md.

python -m benchmarks.speed [--row search|real-size|scale|start|commands|learn] [--repeats N]
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import chain, zip_longest
from pathlib import Path
from typing import NamedTuple

from benchmarks.speed_shops import LAYOUTS, PAGE_SIZE, Shop, open_shops, stock

ROOT = Path(__file__).resolve().parents[1]
QUERY = "kettle"
SHOPS, MANY_SHOPS, REAL_SIZE_SHOPS = 200, 2000, 50
QUIET_COMMANDS = ("--help", "shops", "watch list", "history")
MOST_MEGABYTES = 500
DEADLINE_SECONDS = 300  # the default would cut a slow run short, and so flatter it


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    first_request: float
    requests: int

    def __str__(self) -> str:
        return (
            f"{self.seconds:6.2f} s  {self.cpu_seconds:6.2f} s CPU  {self.megabytes:4.0f} MB  {self.requests} requests"
        )


class Bench:
    """Some shops, and a folder for all that the runs against them read and write."""

    def __init__(self, folder: Path, shops: int, real_size: bool = False) -> None:
        self.shops = open_shops(shops, real_size)
        self.folder = Path(tempfile.mkdtemp(dir=folder))
        self.learned = self.folder / "learned"
        self.feed = self.folder / "offers.json"

    def crawl(self, settings: str, *arguments: object) -> Run:
        return self.run(settings, "scrapy", "crawl", *arguments)

    def shopbot(self, command: str) -> Run:
        return self.run("shopbot_scrapy.settings", "shopbot_scrapy", *command.split())

    def run(self, settings: str, *arguments: object) -> Run:
        for shop in self.shops:
            shop.arrivals.clear()
        command = [sys.executable, "-m", *map(str, arguments)]
        environment = os.environ | {"SCRAPY_SETTINGS_MODULE": settings, "SHOPBOT_LEARNED_DIR": str(self.learned)}
        log, started = self.folder / "log", time.monotonic()
        with (
            log.open("w") as output,
            subprocess.Popen(command, cwd=ROOT, env=environment, stdout=output, stderr=output) as process,
        ):
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.monotonic() - started
        if status:
            sys.exit(f"{' '.join(command)} failed:\n{log.read_text()[-1000:]}")
        times = [arrival.at - started for shop in self.shops for arrival in shop.arrivals]
        return Run(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, min(times, default=0), len(times))

    def listed(self, urls: list[str]) -> Path:
        path = self.folder / "urls.txt"
        path.write_text("\n".join(urls))
        return path

    def learn(self, shops: list[Shop], *options: object) -> Run:
        self.learned = Path(tempfile.mkdtemp(dir=self.folder))
        homes = self.listed([shop.home for shop in shops])
        run = self.crawl("shopbot_scrapy.settings", "learn", "-a", f"homes={homes}", *options)
        if (learned := len(list(self.learned.glob("*.json")))) != len(shops):
            sys.exit(f"only {learned} of {len(shops)} shops were learned")
        return run

    def prepare_search(self) -> None:
        """Learn one shop of each layout, copy its description to the others, and let a search fetch robots.txt."""
        self.learn(self.shops[: len(LAYOUTS)])
        for shop in self.shops[len(LAYOUTS) :]:
            model = self.shops[shop.layout]
            description = (self.learned / f"{model.name}.json").read_text()
            (self.learned / f"{shop.name}.json").write_text(description.replace(model.home, shop.home))
        self.search()

    def search(self, check: int = 0) -> Run:
        arguments = ("-a", f"q={QUERY}", "-a", "shops=all", "-a", f"deadline={DEADLINE_SECONDS}", "-O", self.feed)
        return self.checked(self.crawl("shopbot_scrapy.settings", "shop", "-a", f"check={check}", *arguments))

    def search_by_hand(self) -> Run:
        urls = self.listed([f"{shop.home}search?q={QUERY}" for shop in self.shops])
        return self.checked(self.crawl("benchmarks.speed_baselines", "fixed", "-a", f"urls={urls}", "-O", self.feed))

    def fetch(self, urls: list[str]) -> Run:
        return self.crawl("benchmarks.speed_baselines", "bare", "-a", f"urls={self.listed(urls)}")

    def checked(self, run: Run) -> Run:
        """A run counts only if its feed has every offer, at the right price."""
        offers = json.loads(self.feed.read_text(), object_hook=lambda offer: (offer.get("url"), offer.get("price")))
        wanted = [(f"{shop.home}item/{item.id}", item.price) for shop in self.shops for item in stock(shop, QUERY)]
        if sorted(offers) != sorted(wanted):
            sys.exit(f"the feed's {len(offers)} offers are not the shops' {len(wanted)}")
        return run


def alternate(repeats: int, *contestants: Callable[[], Run]) -> list[Run]:
    """Each one's best figures, from turns that share whatever else the machine is doing."""
    rounds = [[contestant() for contestant in contestants] for _ in range(repeats)]
    return [Run(*map(min, zip(*runs, strict=True))) for runs in zip(*rounds, strict=True)]


def compare(ours: Run, other: Run, other_name: str, target: float) -> None:
    print(f"  {'ShopBot':<16}{ours}\n  {other_name:<16}{other}")
    cpu_ratio = ours.cpu_seconds / other.cpu_seconds
    print(f"  ratio {ours.seconds / other.seconds:.2f} (CPU {cpu_ratio:.2f}); target {target}")


def search_row(folder: Path, repeats: int) -> None:
    print(f"One search over {SHOPS} shops, {PAGE_SIZE} offers each")
    bench = Bench(folder, SHOPS)
    bench.prepare_search()
    ours, by_hand, checking = alternate(repeats, bench.search, bench.search_by_hand, lambda: bench.search(check=3))
    compare(ours, by_hand, "fixed selectors", 1.1)
    print(f"  {'with check=3':<16}{checking}")


def real_size_row(folder: Path, repeats: int) -> None:
    print(f"One search over {REAL_SIZE_SHOPS} shops with pages of real size; the target is for CPU time")
    bench = Bench(folder, REAL_SIZE_SHOPS, real_size=True)
    bench.prepare_search()
    ours, by_hand, checking = alternate(repeats, bench.search, bench.search_by_hand, lambda: bench.search(check=3))
    compare(ours, by_hand, "fixed selectors", 1.25)
    print(f"  {'with check=3':<16}{checking}")


def scale_row(folder: Path, repeats: int) -> None:
    print(f"The same over {MANY_SHOPS} shops, within {MOST_MEGABYTES} MB")
    benches = [Bench(folder, MANY_SHOPS), Bench(folder, SHOPS)]
    for bench in benches:
        bench.prepare_search()
    many, few = alternate(repeats, *(bench.search for bench in benches))
    compare(many, few, f"{SHOPS} shops", 10)


def start_row(folder: Path, repeats: int) -> None:
    print("One shop, start to first request")
    bench = Bench(folder, 1)
    bench.prepare_search()
    ours, empty = alternate(repeats, bench.search, lambda: bench.fetch([bench.shops[0].home]))
    for name, run in (("ShopBot", ours), ("empty spider", empty)):
        print(f"  {name:<16}{run.first_request:6.2f} s  (whole process: {run.cpu_seconds:.2f} s CPU)")
    print(f"  ratio {ours.first_request / empty.first_request:.2f}; target 1.3")


def commands_row(folder: Path, repeats: int) -> None:
    print("Commands that do not crawl, with one shop, its prices and a watch; the target is for CPU time")
    bench = Bench(folder, 1)
    bench.prepare_search()
    bench.shopbot(f"watch add {QUERY} --new")
    commands = [partial(bench.shopbot, command) for command in QUIET_COMMANDS]
    empty, *runs = alternate(repeats, lambda: bench.fetch([]), *commands)
    print(f"  {'empty spider':<16}{empty.cpu_seconds:6.2f} s CPU")
    for command, run in zip(QUIET_COMMANDS, runs, strict=True):
        ratio = run.cpu_seconds / empty.cpu_seconds
        print(f"  {command:<16}{run.cpu_seconds:6.2f} s CPU  ratio {ratio:.2f}; target 0.5")


def learn_row(folder: Path, repeats: int) -> None:
    print(f"Learning {SHOPS} shops from a file")
    bench = Bench(folder, SHOPS)
    stalls = bench.folder / "stalls.json"
    watch = ("-s", 'ADDONS={"benchmarks.speed_stalls.Stalls": 0}', "-s", f"STALLS_FILE={stalls}")

    def replay() -> Run:
        turns = zip_longest(*(shop.arrivals for shop in bench.shops))
        return bench.fetch([arrival.url for arrival in chain.from_iterable(turns) if arrival])

    ours, bare = alternate(repeats, lambda: bench.learn(bench.shops, *watch), replay)
    compare(ours, bare, "bare spider", 2)
    delays = json.loads(stalls.read_text())
    print(f"  the event loop was late by {statistics.median(delays):.3f} s as a rule, and {max(delays):.3f} s at most")


ROWS = {
    "search": search_row,
    "real-size": real_size_row,
    "scale": scale_row,
    "start": start_row,
    "commands": commands_row,
    "learn": learn_row,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--row", choices=ROWS, action="append", help="run only this row; may be repeated")
    parser.add_argument("--repeats", type=int, default=3, help="the best of how many runs (default: 3)")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        # Both sides run from bytecode, as installed programs do.
        os.environ.update(PYTHONDONTWRITEBYTECODE="", PYTHONPYCACHEPREFIX=folder)
        for row in options.row or ROWS:
            ROWS[row](Path(folder), options.repeats)


if __name__ == "__main__":
    main()
