"""Gathers the offers of one product."""

from collections import defaultdict
from collections.abc import Iterable

from shopbot_scrapy.items import Offer
from shopbot_scrapy.matching.identity import signature


def group_offers(offers: Iterable[Offer]) -> list[list[Offer]]:
    groups = defaultdict(list)
    for offer in offers:
        groups[offer.gtin or signature(offer.title)].append(offer)
    return list(groups.values())
