"""Counts the product pages that contradict a shop's list, from one search to the next."""

import time
from collections.abc import Mapping
from pathlib import Path

from shopbot_scrapy.storage.statistics import ShopStatistics, load_statistics, record_disagreements

DISAGREEMENTS_FOR_A_REPAIR = 3
REST_SECONDS = 24 * 3600
"""A shop whose lists are merely out of date is not learned again more often than this."""


def disputed_shops(folder: Path, verdicts: Mapping[str, list[bool]]) -> list[str]:
    """Record whether each page bore out its list, and name the shops that are due for a repair."""
    known, counts, disputed = load_statistics(folder), {}, []
    for shop, agreements in verdicts.items():
        record = known.get(shop, ShopStatistics(shop))
        # A wrapper may misread only some cards, so one page that agrees does not clear the others.
        count = record.disagreements + agreements.count(False) if False in agreements else 0
        if count >= DISAGREEMENTS_FOR_A_REPAIR and not 0 <= time.time() - (record.disputed_at or 0) < REST_SECONDS:
            disputed.append(shop)
        if count != record.disagreements:
            counts[shop] = count
    if counts:
        record_disagreements(folder, counts)
    return disputed
