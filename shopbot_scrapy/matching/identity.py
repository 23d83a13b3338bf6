"""Are these two listings the same product? A few rules say no outright, and a trained model decides the rest."""

import math
from collections.abc import Mapping
from itertools import pairwise, takewhile
from typing import Any

from shopbot_scrapy.gtin import read_gtin
from shopbot_scrapy.matching.features import FAMILIES, KINDS, LONG_CODE_LENGTH, UNKNOWN, ListingPair, features
from shopbot_scrapy.matching.lexicon import ACCESSORY_NOUNS, LEXICON
from shopbot_scrapy.matching.model import shipped_model
from shopbot_scrapy.matching.profile import Profile, profile_of

ACCESSORY_PRICE = 0.4  # of the price of what it is for, at most
SIMILAR_PRICE = 0.7
ROUNDED_FREELY = {"length", "resolution"}  # one laptop is 15" and 15.6", one camera 10 and 10.1 MP


def same_product(a: Mapping[str, Any], b: Mapping[str, Any]) -> bool:
    """Each listing has a `title`, and may have a `brand`, a `model` or `mpn`, a `gtin` and a `price`.

    >>> same_product({"title": "Nova S3 2TB"}, {"title": "NOVA S3 2000 GB"})
    True
    """
    gtins = read_gtin(a.get("gtin")), read_gtin(b.get("gtin"))
    if all(gtins):
        return gtins[0] == gtins[1]
    rarities = shipped_model().rarities
    ratio = price_ratio(a.get("price"), b.get("price"))
    return likeness(listing_profile(a, rarities), listing_profile(b, rarities), ratio) > 0


def likeness(a: Profile, b: Profile, ratio: float) -> float:
    """Log odds that are above zero for one product, and infinite where a rule decides."""
    pair = ListingPair(a, b, ratio)
    if not (a.words and b.words) or is_ruled_out(pair):
        return -math.inf
    if a.text == b.text and a.model == b.model:
        return math.inf
    model = shipped_model()
    return model.margin(features(pair, model.omission_costs))


def is_ruled_out(pair: ListingPair) -> bool:
    """Differences that make another product, however alike the rest is."""
    a, b = pair.short, pair.long
    if not KINDS.isdisjoint(a.words.keys() ^ b.words.keys()) or pair.differing_sizes - ROUNDED_FREELY:
        return True
    if _is_accessory(a, b, pair.price_ratio) or _is_accessory(b, a, pair.price_ratio):
        return True
    if _is_variant(a, b) or _is_variant(b, a):
        return True
    if share_part_number(a, b):
        return False
    return _brands_differ(a, b) or _families_differ(a, b) or _is_renumbered(a, b) or _is_renamed(pair)


def share_part_number(a: Profile, b: Profile) -> bool:
    return any(
        len(code) >= LONG_CODE_LENGTH and code in a.squeezed and code in b.squeezed for code in a.codes | b.codes
    )


def _is_accessory(listing: Profile, other: Profile, ratio: float) -> bool:
    """Whether it is the other's case or cable, which often carries the other's part number."""
    if ACCESSORY_NOUNS.isdisjoint(listing.words) or not ACCESSORY_NOUNS.isdisjoint(other.words):
        return False
    if UNKNOWN < ratio < ACCESSORY_PRICE:
        return True
    if ratio > SIMILAR_PRICE:
        return False
    added = listing.words.keys() - other.words.keys()
    before_name = takewhile(added.__contains__, listing.words)
    is_for_it = any(word in LEXICON.fits for word in before_name)
    is_just_named = len(added) <= 2 and added.isdisjoint(LEXICON.includes)
    return other.words.keys() <= listing.words.keys() and (is_for_it or is_just_named)


def _is_variant(listing: Profile, other: Profile) -> bool:
    """Whether it is the other's "Ultra" or "Ti": such a word follows what the other has as its model's name."""
    return any(
        word in LEXICON.variants
        and word not in other.words
        and before in other.words
        and (before.isdigit() or before in LEXICON.variants)
        for before, word in pairwise(listing.words)
    )


def _brands_differ(a: Profile, b: Profile) -> bool:
    return bool(a.brand and b.brand) and a.brand not in b.squeezed and b.brand not in a.squeezed


def _families_differ(a: Profile, b: Profile) -> bool:
    """Each names a colour, a platform, an edition or a wearer, and none of the other's."""
    named = ((family.intersection(a.words), family.intersection(b.words)) for family in FAMILIES.values())
    return any(ours and theirs and ours.isdisjoint(theirs) for ours, theirs in named)


def _is_renumbered(a: Profile, b: Profile) -> bool:
    """As in "Nova S3" and "Nova S4"."""
    only_a, only_b = a.words.keys() - b.words.keys(), b.words.keys() - a.words.keys()
    return len(only_a) == len(only_b) == 1 and only_a <= a.numbers and only_b <= b.numbers


def _is_renamed(pair: ListingPair) -> bool:
    """As in "Alder kettle" and "Birch kettle"."""
    if not (len(pair.only_short) == len(pair.only_long) == 1):
        return False
    (ours,), (theirs,) = pair.only_short, pair.only_long
    return [theirs if word == ours else word for word in pair.short.words] == list(pair.long.words)


def listing_profile(listing: Mapping[str, Any], rarities: Mapping[str, float]) -> Profile:
    title, brand, model = listing.get("title"), listing.get("brand"), listing.get("model") or listing.get("mpn")
    return profile_of(str(title or ""), str(brand or ""), str(model or ""), rarities)


def price_ratio(a: Any, b: Any) -> float:
    try:
        low, high = sorted((float(a), float(b)))
    except (TypeError, ValueError):
        return UNKNOWN
    return low / high if 0 < low <= high < math.inf else UNKNOWN
