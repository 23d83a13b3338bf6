"""Checks that the server's memory stays level. Run: python benchmarks/server_memory.py [ROUNDS]

Each round is one search as the page makes it, and one check of the watches, on the demo's shops: 1,000 crawls in all.
"""

import re
import subprocess
import sys
from itertools import cycle
from statistics import median
from tempfile import TemporaryDirectory

import httpx
import psutil

from shopbot_scrapy.demo.server import DEMO_QUERY, demo_sites

ROUNDS, PARTS = 500, 10
MOST_GROWTH = 1.1
"""From the second tenth of the rounds, when imports and caches have settled, to the last."""
QUERIES = (DEMO_QUERY, "headphones", "speaker", "nothing like it {round}")


def one_round(client: httpx.Client, words: str) -> None:
    job = client.post("/errands/shop", json={"q": words, "match": "all"}).raise_for_status().json()
    client.get(f"/errands/{job}/frames").raise_for_status()
    client.post("/api/watches/check").raise_for_status()


def megabytes_by_part(client: httpx.Client, server: psutil.Process, rounds: int) -> list[float]:
    """The median resident size in each tenth of the rounds."""
    queries, sizes, medians = cycle(QUERIES), [], []
    for number in range(1, rounds + 1):
        one_round(client, next(queries).format(round=number))
        sizes.append(server.memory_info().rss / 2**20)
        if number % (rounds // PARTS) == 0:
            medians.append(median(sizes))
            print(f"{number:5} rounds: {medians[-1]:4.0f} MB, {server.num_fds()} open files", flush=True)
            sizes.clear()
    return medians


def main(rounds: int) -> int:
    with demo_sites() as sites, TemporaryDirectory() as folder:
        settings = [f"--set=SHOPBOT_LEARNED_DIR={folder}", "--set=DOWNLOAD_DELAY=0"]
        command = [sys.executable, "-m", "shopbot_scrapy", "serve", "--port=0", *settings]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
            try:
                address = next(
                    found[1] for line in server.stderr or () if (found := re.search(r"is at (http\S+)", line))
                )
                with httpx.Client(base_url=address, timeout=120) as client:
                    for home in sites.shops:
                        client.post("/api/shops", json={"home": home}).raise_for_status()
                    watch = {"search": {"q": DEMO_QUERY}, "rule": {"kind": "drop", "amount": "10"}}
                    client.post("/api/watches", json=watch).raise_for_status()
                    sizes = megabytes_by_part(client, psutil.Process(server.pid), rounds)
            finally:
                server.terminate()
    growth = sizes[-1] / sizes[1]
    print(f"The last tenth takes {growth:.2f} times the memory of the second; at most {MOST_GROWTH} is level.")
    return int(growth > MOST_GROWTH)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else ROUNDS))
