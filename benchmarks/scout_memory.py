"""The scout's peak memory on an endless generated site: `python -m benchmarks.scout_memory`. Linux only.

Every page mentions the query, so every page is kept for the feed, and every link on it is new.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random
from string import ascii_lowercase

from shopbot_scrapy.demo.server import serve
from shopbot_scrapy.demo.site import Call, Reply

QUERY = "kettle"
LINKS = 50
WORDS_PER_LINK = 15
SHORT_RUN_SHARE = 10

_random = Random(0)
_VOCABULARY = ["".join(_random.choices(ascii_lowercase, k=8)) for _ in range(50_000)]


def endless_site(call: Call) -> Reply:
    random = Random(call.path)
    paragraphs = []
    for _ in range(LINKS):
        words = random.choices(_VOCABULARY, k=WORDS_PER_LINK)
        paragraphs.append(f"<p>{' '.join(words)} <a href='/{words[0]}/{words[1]}'>{words[2]}</a></p>")
    return Reply(f"<title>{QUERY} {call.path}</title><h1>{QUERY}</h1>{''.join(paragraphs)}")


def crawl(home: str, strategy: str, pages: int) -> str:
    with tempfile.TemporaryDirectory() as folder:
        feed = Path(folder, "feed.json")
        options = [f"-aq={QUERY}", f"-aseeds={home}", f"-apages={pages}", f"-astrategy={strategy}", f"-O{feed}"]
        settings = ["-sDOWNLOAD_DELAY=0", f"-sSHOPBOT_LEARNED_DIR={folder}"]
        process = subprocess.Popen([sys.executable, "-m", "scrapy", "crawl", "scout", *options, *settings])
        _, _, usage = os.wait4(process.pid, 0)
        return f"{strategy}: {len(json.loads(feed.read_bytes()))} pages in the feed, {usage.ru_maxrss / 1024:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=20_000)
    budget = parser.parse_args().pages
    with serve(endless_site) as home:
        for strategy in ("best-first", "infospiders"):
            for pages in (budget // SHORT_RUN_SHARE, budget):
                print(crawl(home, strategy, pages), flush=True)


if __name__ == "__main__":
    main()
