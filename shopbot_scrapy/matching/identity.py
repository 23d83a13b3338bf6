"""Are these two listings the same product? A few rules say no outright, and a trained model decides the rest."""

import math
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from shopbot_scrapy.matching.features import (
    KINDS,
    LONG_CODE_LENGTH,
    UNKNOWN,
    Profile,
    features,
    profile_of,
    sizes_differ,
)
from shopbot_scrapy.matching.lexicon import ACCESSORY_NOUNS, LEXICON
from shopbot_scrapy.matching.model import shipped_model

SIMILAR_PRICE = 0.7
ROUNDED_FREELY = {"length", "resolution"}  # one laptop is 15" and 15.6", one camera 10 and 10.1 MP


def same_product(a: Mapping[str, Any], b: Mapping[str, Any]) -> bool:
    """Each listing has a `title`, and may have a `brand`, a `model` or `mpn`, a `gtin` and a `price`.

    >>> same_product({"title": "Nova S3 2TB"}, {"title": "NOVA S3 2000 GB"})
    True
    """
    gtins = barcode(a.get("gtin")), barcode(b.get("gtin"))
    if all(gtins):
        return gtins[0] == gtins[1]
    rarities = shipped_model().rarities
    ratio = price_ratio(a.get("price"), b.get("price"))
    return likeness(listing_profile(a, rarities), listing_profile(b, rarities), ratio) > 0


def likeness(a: Profile, b: Profile, ratio: float) -> float:
    """Above zero for one product; the higher, the surer."""
    if not (a.words and b.words) or contradict(a, b, ratio):
        return -math.inf
    if a.text == b.text and a.model == b.model and a.brand == b.brand:
        return math.inf
    return shipped_model().margin(features(a, b, ratio))


def contradict(a: Profile, b: Profile, ratio: float) -> bool:
    """Differences that always make another product, however alike the rest is."""
    only_a, only_b = a.words.keys() - b.words.keys(), b.words.keys() - a.words.keys()
    if not KINDS.isdisjoint(only_a | only_b) or sizes_differ(a, b) - ROUNDED_FREELY:
        return True
    if UNKNOWN < ratio < SIMILAR_PRICE and ACCESSORY_NOUNS.isdisjoint(a.words) != ACCESSORY_NOUNS.isdisjoint(b.words):
        return True  # a product's case carries the product's part number
    if only_a and only_b and any(len(code) >= LONG_CODE_LENGTH for code in a.codes & b.codes):
        return False
    if len(only_a) == len(only_b) == 1 and only_a <= a.numbers and only_b <= b.numbers:
        return True
    return _is_offshoot(a, b, only_a, only_b) or _is_offshoot(b, a, only_b, only_a)


def _is_offshoot(listing: Profile, other: Profile, added: set[str], dropped: set[str]) -> bool:
    """Whether it is the other's "Ultra", or the other's case."""
    if not dropped and added & ACCESSORY_NOUNS and ACCESSORY_NOUNS.isdisjoint(other.words):
        return "for" in added or len(added) <= 2
    variants = added & LEXICON.variants
    return bool(variants) and any(
        word in variants and (before in listing.numbers or before in LEXICON.variants)
        for before, word in pairwise(listing.words)
    )


def listing_profile(listing: Mapping[str, Any], rarities: Mapping[str, float]) -> Profile:
    title, brand, model = listing.get("title"), listing.get("brand"), listing.get("model") or listing.get("mpn")
    return profile_of(str(title or ""), str(brand or ""), str(model or ""), rarities)


def price_ratio(a: Any, b: Any) -> float:
    try:
        low, high = sorted((float(a), float(b)))
    except (TypeError, ValueError):
        return UNKNOWN
    return low / high if 0 < low <= high < math.inf else UNKNOWN


def barcode(gtin: object) -> str:
    """A UPC is its EAN less a leading zero. Empty if there is none."""
    return "".join(filter(str.isdigit, str(gtin or ""))).lstrip("0")
