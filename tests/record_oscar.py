"""Records the cassette that test_oscar.py replays:

    python -m tests.record_oscar http://127.0.0.1:8000/

The address is that of a django-oscar shop on this machine, stocked from cassettes/oscar_catalogue.jsonl. The pages
in the cassette are drawn by django-oscar's templates (BSD licence, https://github.com/django-oscar/django-oscar).
"""

import json
import lzma
import re
import sys
from argparse import ArgumentParser
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from parsel import Selector

from shopbot_scrapy.ways.site import Site
from tests.cassette import CASSETTES, recorder, through
from tests.support import Bot

CASSETTE = CASSETTES / "oscar.json.xz"
CATALOGUE = [json.loads(line) for line in (CASSETTES / "oscar_catalogue.jsonl").read_text().splitlines()]
PROBES = "lantern;tent;compass;heron"
QUERIES = ("lantern", "wren canvas tent", "submarine")
SHOWN_TEXT = "//body//text()[not(parent::script)]"


def recorded_home():
    first = json.loads(lzma.decompress(CASSETTE.read_bytes()))["http_interactions"][0]
    return first["request"]["uri"].removesuffix("robots.txt")


def crawl(bot, spider, **arguments):
    done = bot.crawl(spider, *through("oscar", record=True), **arguments)
    if done.returncode:
        sys.exit(done.stderr)


def record(home):
    CASSETTE.unlink(missing_ok=True)
    with TemporaryDirectory() as folder:
        bot = Bot(Path(folder, "with probes"))
        crawl(bot, "learn", home=home, probes=PROBES)
        for query in QUERIES:
            crawl(bot, "shop", q=query)
        crawl(Bot(Path(folder, "unaided")), "learn", home=home)
    record_likely_probes(home)


def record_likely_probes(home):
    """Searches for every word that the shop shows, so that the replay holds whichever the learner comes to try."""
    with recorder("oscar", record=True) as tape:
        search = partial(tape.session.get, f"{home}search/")
        pages = [tape.session.get(home), *(search(params={"q": query}) for query in (*QUERIES, *PROBES.split(";")))]
        texts = [text for page in pages for text in Selector(page.text).xpath(SHOWN_TEXT).getall()]
        for word in sorted(set(re.findall(r"[a-z]{4,}", " ".join(texts).lower()))):
            search(params={"q": word})


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("home")
    record(Site.at(parser.parse_args().home).home)
