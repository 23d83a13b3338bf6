"""Processor time to group 2,000 offers, and to judge them: a page at a time, and as one list.

    python benchmarks/matching_speed.py pairs.jsonl.xz

The offers are both sides of 1,000 labelled pairs of one product, so nearly all their titles differ.
"""

import argparse
import json
import lzma
import random
import time
from collections.abc import Callable
from pathlib import Path

from shopbot_scrapy.domains.loader import load_domain
from shopbot_scrapy.items import Offer
from shopbot_scrapy.matching.criteria import SearchCriteria
from shopbot_scrapy.matching.grouping import group_offers
from shopbot_scrapy.matching.parsing.titles import remembered_title
from shopbot_scrapy.matching.relevance import judge_list

PAIRS = 1000
OFFERS_PER_QUERY = 20
QUERY_WORDS = 3


def seconds_for(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def microseconds_to_judge(offers: list[Offer], per_query: int) -> int:
    """For each offer, with the query's preparation. In alphabetical order, neighbouring titles are like one page of
    results: some fit, and most nearly do.
    """
    offers = sorted(offers, key=lambda offer: offer.title.lower())
    pages = [offers[start : start + per_query] for start in range(0, len(offers), per_query)]
    domain = load_domain()
    remembered_title.cache_clear()

    def judge_pages() -> None:
        for page in pages:
            words = page[len(page) // 2].title.split()[:QUERY_WORDS]
            judge_list(SearchCriteria(text=" ".join(words), domain=domain), page)

    return round(seconds_for(judge_pages) / len(offers) * 1e6)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pairs", type=Path)
    with lzma.open(parser.parse_args().pairs, "rt", encoding="utf-8") as lines:
        pairs = random.Random(0).sample([pair for pair in map(json.loads, lines) if pair["same"]], PAIRS)
    offers = [
        Offer(title=pair[side]["title"], text=pair[side]["title"], shop=side)
        for pair in pairs
        for side in ("left", "right")
    ]
    figures = {
        "grouping_s": round(seconds_for(lambda: group_offers(offers)), 2),
        "judging_us": microseconds_to_judge(offers, OFFERS_PER_QUERY),
        "judging_one_list_us": microseconds_to_judge(offers, len(offers)),
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
