"""Which of a shop's offers are a person's product? A wrong match is worse than none, so doubt is kept apart."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from shopbot_scrapy.domains.description import Domain
from shopbot_scrapy.gtin import read_gtin
from shopbot_scrapy.items import Offer, Product
from shopbot_scrapy.matching.criteria import MAX_QUERY_LENGTH, SearchCriteria
from shopbot_scrapy.matching.identity import likeness, listing_profile, price_ratio
from shopbot_scrapy.matching.model import shipped_model
from shopbot_scrapy.matching.queries import translate
from shopbot_scrapy.matching.relevance import judge_list
from shopbot_scrapy.matching.rules import ACCESSORY
from shopbot_scrapy.matching.text import fold, words_of

# In log odds from the same-product model's threshold. They were chosen on draws of benchmarks/price_list.py from the
# `train` pairs, for the most right cells with fewer than two wrong ones in sixty.
DECISIVE, SURE, POSSIBLE = 2.0, 0.0, -1.5
CLEAR_LEAD = 2.0
"""A shop seldom lists one product twice, so an offer's odds fall by as much as it lacks of this lead over the rest."""
RELEVANCE_WEIGHT, EVEN_RELEVANCE, POSSIBLE_RELEVANCE = 0.5, 0.5, 0.25
OTHER_PENALTY = 2.5
"""For what a search would take for an accessory, or for something else altogether."""
HIGHEST_ODDS = 3.0
_BY_TITLE = "its title fits"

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
    product: Product,
    offers: Sequence[Offer],
    domain: Domain,
    *,
    language: str | None = None,
    by_barcode: Offer | None = None,
    is_shopping_list: bool = False,
) -> list[Assessment]:
    """The offers that are, or may be, the product; the likeliest first.

    `by_barcode` is the only offer that the shop found for the GTIN. A line of a shopping list, such as "kettle", is
    also met by any exact answer of a search. `language` is the shop's.
    """
    if squeezed(title := title_of(product)):
        judge_list(SearchCriteria(text=title, domain=domain), offers)
    titles = list(filter(None, [product.label, translate(product.label, domain, language)]))
    scored = [(max(_odds(product, title, offer) for title in titles), offer) for offer in offers]
    contenders = [(min(odds, HIGHEST_ODDS), offer) for odds, offer in scored if not _has_other_gtin(product, offer)]
    assessed = []
    for odds, offer in scored:
        rival = max((each for each, other in contenders if other.title != offer.title), default=-math.inf)
        by_code = _by_code(product, offer, odds, is_barcode_hit=offer is by_barcode)
        assessed.append(_unless_used(product, by_code or _by_title(product, offer, odds, rival, is_shopping_list)))
    if any(one.certainty == "sure" and one.reason != _BY_TITLE for one in assessed):
        assessed = [_outranked(one) for one in assessed]
    return sorted((one for one in assessed if one.certainty != "no"), key=_likeliest_first)


def _likeliest_first(assessment: Assessment) -> tuple[int, float]:
    """Where the model is in doubt, as it is across languages, a search's judgement is the better guide."""
    tier = 0 if assessment.certainty == "sure" else 1 if assessment.offer.match == "exact" else 2
    return tier, -assessment.odds


def still_exact(product: Product, offers: Sequence[Offer], domain: Domain) -> list[Offer]:
    """Of all shops' answers to a shopping list's line. Beside real coffee, one shop's coffee biscuits are no answer."""
    copies = [replace(offer) for offer in offers]
    judge_list(SearchCriteria(text=title_of(product), domain=domain), copies)
    return [offer for offer, judged in zip(offers, copies, strict=True) if judged.match == "exact"]


def _by_code(product: Product, offer: Offer, odds: float, is_barcode_hit: bool) -> Assessment | None:
    if _has_other_gtin(product, offer):
        return Assessment(offer, "unsure" if odds > SURE else "no", "it has another GTIN", odds)
    if product.gtin and read_gtin(product.gtin) == read_gtin(offer.gtin):
        return Assessment(offer, "sure", "same GTIN", math.inf)
    if product.name and not _share_a_word(product, offer):
        return Assessment(offer, "unsure", "only the shop's search links it to the GTIN") if is_barcode_hit else None
    if is_barcode_hit:
        return Assessment(offer, "sure", "the shop's only answer for its GTIN", math.inf)
    return Assessment(offer, "sure", "same part number", math.inf) if _has_part_number(product, offer) else None


def _by_title(product: Product, offer: Offer, odds: float, rival: float, is_shopping_list: bool) -> Assessment:
    """`rival` is the odds of the best other offer."""
    is_exact = offer.match == "exact" and bool(product.name or product.mpn)
    is_clear = odds > SURE and odds - max(0, CLEAR_LEAD - (odds - rival)) > SURE
    if is_clear or (is_exact and (is_shopping_list or not product.name)):
        return Assessment(offer, "sure", _BY_TITLE, odds)
    if odds > SURE:
        return Assessment(offer, "unsure", "several of the shop's offers fit", odds)
    if is_exact or (not _is_other(offer) and (odds > POSSIBLE or (offer.relevance or 0) > POSSIBLE_RELEVANCE)):
        return Assessment(offer, "unsure", offer.match_reason or "its title leaves doubt", odds)
    return Assessment(offer, "no", "", odds)


def _outranked(assessment: Assessment) -> Assessment:
    is_by_title = assessment.reason == _BY_TITLE
    return assessment._replace(certainty="unsure", reason="another offer has its code") if is_by_title else assessment


def _odds(product: Product, title: str, offer: Offer) -> float:
    rarities = shipped_model().rarities
    ours = listing_profile({"title": title, "brand": product.brand, "mpn": product.mpn}, rarities)
    theirs = listing_profile({"title": offer.title, "brand": offer.brand, "mpn": offer.mpn}, rarities)
    is_comparable = product.currency in (None, offer.currency)
    odds = likeness(ours, theirs, price_ratio(product.price if is_comparable else None, offer.price))
    return odds + RELEVANCE_WEIGHT * ((offer.relevance or 0) - EVEN_RELEVANCE) - OTHER_PENALTY * _is_other(offer)


def _is_other(offer: Offer) -> bool:
    return offer.match == "other" or ACCESSORY in (offer.match_reason or "")


def _has_other_gtin(product: Product, offer: Offer) -> bool:
    return bool(product.gtin and read_gtin(offer.gtin)) and read_gtin(product.gtin) != read_gtin(offer.gtin)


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
    if (
        assessment.certainty == "sure"
        and condition in ("used", "refurbished")
        and condition not in words_of(fold(product.name))
    ):
        return assessment._replace(certainty="unsure", reason=f"it is {condition}")
    return assessment
