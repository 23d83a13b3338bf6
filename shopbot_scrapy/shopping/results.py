"""The offers that a search has gathered: judged shop by shop as they arrive, and as one list for the answer."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import get_args

from shopbot_scrapy.items import Match, Offer
from shopbot_scrapy.matching.criteria import SearchCriteria
from shopbot_scrapy.matching.ranking import rank
from shopbot_scrapy.matching.rates import Rates
from shopbot_scrapy.matching.relevance import judge_list
from shopbot_scrapy.storage.deliveries import Delivery

STORED_NOTE = "from a stored catalogue:"
"""Starts the note that gives an offer's age, which a check of its page makes untrue."""


def duplicate_key(offer: Offer) -> tuple[object, ...]:
    # The query string is left out because shops put the search, or the place in the list, into their links.
    # Products that differ by nothing but a parameter then still differ by title or price.
    return offer.shop, (offer.url or "").partition("?")[0], offer.title, offer.price, *offer.attributes.values()


@dataclass(eq=False)
class ShopResults:
    shop: str
    criteria: SearchCriteria
    """In the shop's own domain."""
    rates: Rates | None = None
    offers: list[Offer] = field(default_factory=list)
    changes: int = 0
    _seen: set[tuple[object, ...]] = field(default_factory=set)
    _judged_at: int = 0

    def add(self, offer: Offer) -> bool:
        """False if it is here already."""
        offer.shop = self.shop
        if (key := duplicate_key(offer)) in self._seen:
            return False
        self._seen.add(key)
        self.offers.append(offer)
        self.changes += 1
        return True

    def judge(self) -> None:
        """By this shop's list alone. The other shops' lists may yet overturn that."""
        if self._judged_at != self.changes:
            judge_list(self.criteria, self.offers, self.rates)
            self.changes = self._judged_at = self.changes + 1

    def best_match(self) -> Match:
        self.judge()
        return min((offer.match or "other" for offer in self.offers), key=get_args(Match).index, default="other")


class Results:
    def __init__(self, criteria: SearchCriteria, rates: Rates, deliveries: Mapping[str, Delivery] = {}) -> None:
        """`deliveries` are the terms that a person has set for some shops."""
        self._deliveries = deliveries
        self.shops: dict[str, ShopResults] = {}
        self._criteria, self._rates = criteria, rates
        self._ranked: list[Offer] = []
        self._ranked_at: object = None

    def ranked(self) -> list[Offer]:
        """Every offer, best first; those set aside come last."""
        if (state := [(shop, shop.changes) for shop in self.shops.values()]) != self._ranked_at:
            self._ranked_at, self._ranked = state, rank(self._judged(), self._criteria, self._rates)
        return self._ranked

    def _judged(self) -> list[Offer]:
        by_domain: defaultdict[str, list[ShopResults]] = defaultdict(list)
        for shop in self.shops.values():
            by_domain[shop.criteria.domain.name].append(shop)
            for offer in shop.offers if shop.shop in self._deliveries else ():
                self._deliveries[shop.shop].apply_to(offer)
        for shops in by_domain.values():
            judge_list(shops[0].criteria, [offer for shop in shops for offer in shop.offers], self._rates)
        offers = [offer for shop in self.shops.values() for offer in shop.offers]
        # Near offers stand in for exact ones only if the shops of no domain have any.
        if self._criteria.match != "near" and any(offer.match == "exact" for offer in offers):
            for offer in offers:
                offer.set_aside = offer.set_aside or offer.match_reason
        return offers
