"""Lets a user's item pipelines have their say: what they reprice is ranked anew, and what they drop is gone."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from operator import attrgetter

from shopbot_scrapy.items import Offer
from shopbot_scrapy.matching.filters import apply_filters
from shopbot_scrapy.matching.ranking import rank
from shopbot_scrapy.search.inquiry import Inquiry

Pipeline = Callable[[Sequence[Offer]], Awaitable[list[Offer]]]
"""Gives the offers that it keeps. It may change them, or put others in their place."""

_TERMS = attrgetter("price", "currency", "shipping", "free_shipping_from", "availability", "condition", "set_aside")


async def unpiped(offers: Sequence[Offer]) -> list[Offer]:
    return list(offers)


async def piped(ranked: list[Offer], inquiry: Inquiry, pipeline: Pipeline) -> list[Offer]:
    """Offers that were set aside stay in the list, though the relevance pipeline keeps them from the feed."""
    criteria = inquiry.criteria
    hidden = {id(offer): offer for offer in ranked if offer.set_aside and not criteria.keep_all}
    before = {id(offer): _TERMS(offer) for offer in ranked}
    prices = {id(offer): (offer.price, offer.currency) for offer in ranked}
    kept = await pipeline(ranked)
    for offer in kept:
        if prices.get(id(offer)) != (offer.price, offer.currency):
            offer.unit_price = offer.unit = None
    offers = list(({id(offer): offer for offer in kept} | hidden).values())
    if {id(offer): _TERMS(offer) for offer in offers} == before:
        return ranked
    wanted = [offer for offer in kept if not offer.set_aside or offer.set_aside != offer.match_reason]
    apply_filters(criteria, wanted, inquiry.rates)
    priced_out = set() if criteria.keep_all else {id(offer) for offer in wanted if offer.set_aside}
    return rank([offer for offer in offers if id(offer) not in priced_out], criteria, inquiry.rates)


def in_order_of(offers: Iterable[Offer], items: list[object]) -> list[object]:
    """For a feed: the items that are among these offers, and then those that a pipeline made into something else."""
    scraped = set(map(id, items))
    return [*(one for one in offers if id(one) in scraped), *(item for item in items if not isinstance(item, Offer))]
