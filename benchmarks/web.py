"""Times the page's first offer, and the price history at a million rows. Run: python benchmarks/web.py"""

import re
import subprocess
import sys
import time
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from timeit import repeat

import httpx

from shopbot_scrapy.demo.server import DEMO_QUERY
from shopbot_scrapy.items import Offer
from shopbot_scrapy.storage.history import DAY_SECONDS, listings_of, load_history, record_prices

LISTINGS, DAYS, RUNS = 4000, 250, 5


def milliseconds(work: Callable[[], object]) -> str:
    return f"{median(repeat(work, timer=time.process_time, number=1, repeat=RUNS)) * 1000:.0f} ms of CPU"


def first_offer(client: httpx.Client) -> float:
    started = time.perf_counter()
    job = client.post("/errands/shop", json={"q": DEMO_QUERY, "match": "all"}).json()
    with client.stream("GET", f"/errands/{job}/frames") as frames:
        arrivals = [time.perf_counter() for frame in frames.iter_lines() if "<article" in frame]
    return arrivals[0] - started


def time_the_page() -> None:
    command = [sys.executable, "-m", "shopbot_scrapy", "demo", "--serve", "--port=0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = next(
                found[1] for line in server.stderr or () if (found := re.search(r"ShopBot is at (\S+)", line))
            )
            with httpx.Client(base_url=address) as client:
                seconds = median(first_offer(client) for _ in range(RUNS))
            print(f"From asking to the first offer's markup: {seconds * 1000:.0f} ms")
        finally:
            server.terminate()


def time_the_history(folder: Path) -> None:
    offers = [
        Offer(shop="shop", title=f"Product {number}", url=f"https://shop.example/item/{number}", price=Decimal(number))
        for number in range(LISTINGS)
    ]
    for day in range(DAYS):
        record_prices(folder, offers, day * DAY_SECONDS)
    print(f"Recording {LISTINGS} offers:", milliseconds(lambda: record_prices(folder, offers, DAYS * DAY_SECONDS)))
    listings = listings_of(folder, offers[:10])
    print("Reading ten listings' history:", milliseconds(lambda: load_history(folder, listings)))


if __name__ == "__main__":
    time_the_page()
    with TemporaryDirectory() as scratch:
        time_the_history(Path(scratch))
