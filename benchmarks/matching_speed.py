"""Processor time to group 2,000 offers, and to judge one.

    python benchmarks/matching_speed.py pairs.jsonl.xz

The offers are both sides of 1,000 labelled pairs of one product, so nearly all their titles differ.
"""

import argparse
import json
import lzma
import random
import time
from pathlib import Path

from shopbot_scrapy.domains.loader import load_domain
from shopbot_scrapy.items import Offer
from shopbot_scrapy.matching.criteria import SearchCriteria
from shopbot_scrapy.matching.grouping import group_offers
from shopbot_scrapy.matching.relevance import judge

PAIRS = 1000
OFFERS_PER_QUERY = 20
QUERY_WORDS = 3


def microseconds_to_judge(offers: list[Offer]) -> int:
    """In alphabetical order, neighbouring titles are like one page of results: some fit, and most nearly do."""
    offers = sorted(offers, key=lambda offer: offer.title.lower())
    seconds = 0.0
    for start in range(0, len(offers), OFFERS_PER_QUERY):
        page = offers[start : start + OFFERS_PER_QUERY]
        criteria = SearchCriteria(text=" ".join(page[0].title.split()[:QUERY_WORDS]), domain=load_domain())
        judge(criteria, page[0])  # prepares the query, which a search does once
        started = time.process_time()
        for offer in page:
            judge(criteria, offer)
        seconds += time.process_time() - started
    return round(seconds / len(offers) * 1e6)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pairs", type=Path)
    with lzma.open(parser.parse_args().pairs, "rt", encoding="utf-8") as lines:
        pairs = random.Random(0).sample([pair for pair in map(json.loads, lines) if pair["same"]], PAIRS)
    titles = [pair[side]["title"] for pair in pairs for side in ("left", "right")]
    offers = [Offer(title=title, text=title) for title in titles]
    started = time.process_time()
    products = len(group_offers(offers))
    seconds = round(time.process_time() - started, 2)
    print(json.dumps({"products": products, "grouping_s": seconds, "judging_us": microseconds_to_judge(offers)}))


if __name__ == "__main__":
    main()
