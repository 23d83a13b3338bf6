"""Which of a shop's offers are a person's product? A wrong match is worse than none, so doubt is kept apart."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

from shopbot_scrapy.domains.description import Domain
from shopbot_scrapy.items import Offer
from shopbot_scrapy.matching.criteria import MAX_QUERY_LENGTH, SearchCriteria
from shopbot_scrapy.matching.identity import barcode, likeness, listing_profile, price_ratio
from shopbot_scrapy.matching.model import shipped_model
from shopbot_scrapy.matching.relevance import judge_list
from shopbot_scrapy.matching.text import fold, words_of
from shopbot_scrapy.reading.product_list import Product

# In log odds of the same-product model, from its own threshold.
SURE, SURE_IF_EXACT, POSSIBLE = 1.0, 0.0, -1.5
BEHIND_THE_BEST = 1.0

Certainty = Literal["sure", "unsure", "no"]


class Assessment(NamedTuple):
    offer: Offer
    certainty: Certainty
    reason: str
    odds: float = 0.0
    """Infinite where an identifier decides."""


def title_of(product: Product) -> str:
    """What to search for: the name, led by the brand if it lacks that."""
    name = product.name or product.mpn or ""
    lacks_brand = name and product.brand and squeezed(product.brand) not in squeezed(name)
    return (f"{product.brand} {name}" if lacks_brand else name)[:MAX_QUERY_LENGTH]


def squeezed(text: str) -> str:
    return "".join(words_of(fold(text)))


def assess(
    product: Product, offers: Sequence[Offer], domain: Domain, *, by_barcode: Offer | None = None, is_wish: bool = False
) -> list[Assessment]:
    """The offers that are, or may be, the product; the likeliest first.

    `by_barcode` is the only offer that the shop found for the GTIN. If `is_wish`, the name is a line of a shopping
    list, such as "kettle", which any exact answer of a search meets.
    """
    if squeezed(title := title_of(product)):
        judge_list(SearchCriteria(text=title, domain=domain), offers)
    assessed = sorted((_assess(product, offer, offer is by_barcode, is_wish) for offer in offers), key=_rank)
    return [_beside(assessed[0], each, is_wish) for each in assessed if each.certainty != "no"]


def _rank(assessment: Assessment) -> tuple[bool, float]:
    return assessment.certainty != "sure", -assessment.odds


def _beside(best: Assessment, other: Assessment, is_wish: bool) -> Assessment:
    """A shop seldom lists one product twice, so its runner-up is more likely a variant."""
    if other.certainty == "sure" and other.odds < best.odds - BEHIND_THE_BEST and not is_wish:
        return other._replace(certainty="unsure", reason="another of this shop's offers fits better")
    return other


def _assess(product: Product, offer: Offer, is_barcode_hit: bool, is_wish: bool) -> Assessment:
    odds = _odds(product, offer)
    if barcode(product.gtin) and barcode(offer.gtin):
        if barcode(product.gtin) == barcode(offer.gtin):
            return _unless_used(product, Assessment(offer, "sure", "same GTIN", math.inf))
        return Assessment(offer, "unsure" if odds > SURE else "no", "it has another GTIN", odds)
    if is_barcode_hit and (not product.name or _share_a_word(product, offer)):
        return _unless_used(product, Assessment(offer, "sure", "the shop's only answer for its GTIN", math.inf))
    if _has_part_number(product, offer) and (not product.name or _share_a_word(product, offer)):
        return _unless_used(product, Assessment(offer, "sure", "same part number", math.inf))
    is_exact = offer.match == "exact" and bool(product.name or product.mpn)
    if odds > (SURE_IF_EXACT if is_exact else SURE) or (is_exact and (is_wish or not product.name)):
        return _unless_used(product, Assessment(offer, "sure", "its title fits", odds))
    if odds > POSSIBLE or is_exact:
        return Assessment(offer, "unsure", offer.match_reason or "its title leaves doubt", odds)
    return Assessment(offer, "no", "", odds)


def _odds(product: Product, offer: Offer) -> float:
    rarities = shipped_model().rarities
    ours = listing_profile({"title": title_of(product), "brand": product.brand, "mpn": product.mpn}, rarities)
    theirs = listing_profile({"title": offer.title, "brand": offer.brand, "mpn": offer.mpn}, rarities)
    is_comparable = product.currency in (None, offer.currency)
    return likeness(ours, theirs, price_ratio(product.price if is_comparable else None, offer.price))


def _has_part_number(product: Product, offer: Offer) -> bool:
    """In a field of its own. A title also carries the part number of what an accessory fits."""
    return bool(product.mpn) and squeezed(product.mpn or "") in {
        squeezed(code) for code in (offer.mpn, offer.sku) if code
    }


def _share_a_word(product: Product, offer: Offer) -> bool:
    """Short part numbers recur among makers, and some shops answer any query with something."""
    theirs = words_of(fold(f"{offer.title} {offer.brand or ''}"))
    return not set(words_of(fold(title_of(product)))).isdisjoint(theirs)


def _unless_used(product: Product, assessment: Assessment) -> Assessment:
    condition = assessment.offer.condition
    if condition in ("used", "refurbished") and condition not in words_of(fold(product.name)):
        return assessment._replace(certainty="unsure", reason=f"it is {condition}")
    return assessment
