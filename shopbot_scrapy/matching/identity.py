"""Are these two listings the same product? A difference says no outright, and a trained model decides the rest."""

import math
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from shopbot_scrapy.gtin import read_gtin
from shopbot_scrapy.matching.differences import REMEMBERED
from shopbot_scrapy.matching.features import UNKNOWN, ListingPair, features
from shopbot_scrapy.matching.model import Model, shipped_model
from shopbot_scrapy.matching.parsing.titles import Title, parse_title
from shopbot_scrapy.matching.profile import Profile, profile_of


def same_product(a: Mapping[str, Any], b: Mapping[str, Any]) -> bool:
    """Each listing has a `title`, and may have a `brand`, a `model` or `mpn`, a `gtin`, a `condition` and a `price`.

    >>> same_product({"title": "Nova S3 2TB"}, {"title": "NOVA S3 2000 GB"})
    True
    """
    titles, gtins = (listed_title(a), listed_title(b)), (read_gtin(a.get("gtin")), read_gtin(b.get("gtin")))
    if all(gtins):
        return gtins[0] == gtins[1] and titles[0].condition == titles[1].condition
    return likeness(*titles, price_ratio(a.get("price"), b.get("price"))) > 0


@lru_cache(maxsize=REMEMBERED)
def likeness(a: Title, b: Title, ratio: float, model: Model | None = None) -> float:
    """Log odds that are above zero for one product, and infinite where there is nothing to weigh."""
    pair = ListingPair(profile(a), profile(b), ratio)
    if not (pair.short.words and pair.long.words) or pair.is_ruled_out:
        return -math.inf
    if pair.short.text == pair.long.text and a.mpn == b.mpn:
        return math.inf
    model = model or shipped_model()
    return model.margin(features(pair, model.omission_costs))


@lru_cache(maxsize=REMEMBERED)
def profile(title: Title) -> Profile:
    return profile_of(title, shipped_model().rarities)


def listed_title(listing: Mapping[str, Any]) -> Title:
    facts = {name: listing.get(name) for name in ("brand", "condition")} | {
        "mpn": listing.get("model") or listing.get("mpn")
    }
    return parse_title(str(listing.get("title") or ""), **{name: str(value) for name, value in facts.items() if value})


def price_ratio(a: Any, b: Any) -> float:
    try:
        low, high = sorted((float(a), float(b)))
    except (TypeError, ValueError):
        return UNKNOWN
    return low / high if 0 < low <= high < math.inf else UNKNOWN
