"""Gathers the offers of one product: by GTIN, else by part number, else by the same-product model.

Each product is led by its first listing. A new listing is compared only with the few leaders that share its rarest
words, so the work grows with the number of offers and not with its square, and no chain of near misses can form.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from shopbot_scrapy.items import Offer
from shopbot_scrapy.matching.features import Profile, profile_of
from shopbot_scrapy.matching.identity import barcode, likeness, price_ratio
from shopbot_scrapy.matching.model import shipped_model
from shopbot_scrapy.matching.text import words_of

KEYS = 4  # a listing's rarest words, by which leaders are looked up
LEADERS_PER_KEY = 12
SHORTLIST = 4
COMPARISONS = 2
LEAST_OVERLAP = 0.4  # of the shorter title's weight
SHORTEST_PART_NUMBER = 5  # shorter ones repeat among makers
REMEMBERED = 1 << 14  # the web page ranks the same offers again and again


class _Listing(NamedTuple):
    gtin: str
    mpn: str
    title: str
    brand: str


@dataclass(slots=True)
class _Product:
    leader: _Listing
    profile: Profile
    price: float | None
    gtin: str = ""
    mpn: str = ""
    offers: list[Offer] = field(default_factory=list)

    def admits(self, listing: _Listing) -> bool:
        if self.gtin and listing.gtin:
            return self.gtin == listing.gtin
        return not (self.mpn and listing.mpn) or self.mpn == listing.mpn


def group_offers(offers: Iterable[Offer]) -> list[list[Offer]]:
    """The same groups in whatever order the offers come. Their totals, where set, serve as evidence."""
    by_listing: dict[_Listing, list[Offer]] = defaultdict(list)
    for offer in offers:
        by_listing[_listing(offer)].append(offer)
    if len(by_listing) < 2:
        return list(by_listing.values())
    shelf = _ProductIndex(map(_profile, by_listing))
    for listing in sorted(by_listing, reverse=True):  # those with identifiers come first, and so lead
        shelf.place(listing, by_listing[listing])
    return [product.offers for product in shelf.products]


class _ProductIndex:
    """The products found so far."""

    def __init__(self, profiles: Iterable[Profile]) -> None:
        self.products: list[_Product] = []
        self._frequency = Counter(chain.from_iterable(map(_keys, profiles)))
        self._by_name: dict[tuple[str, str], _Product] = {}
        self._by_key: dict[str, list[int]] = defaultdict(list)

    def place(self, listing: _Listing, offers: list[Offer]) -> None:
        profile = _profile(listing)
        totals = sorted([offer.total for offer in offers if offer.total])
        price = float(totals[len(totals) // 2]) if totals else None
        title = profile.text and f"{profile.brand} {profile.text}"
        names = [name for name in (("gtin", listing.gtin), ("mpn", listing.mpn), ("title", title)) if name[1]]
        product = self._named(listing, names) or self._alike(listing, profile, price)
        if product is None:
            product = _Product(listing, profile, price)
            for key in _keys(profile):
                self._by_key[key].append(len(self.products))
            self.products.append(product)
        product.gtin, product.mpn = product.gtin or listing.gtin, product.mpn or listing.mpn
        product.offers += offers
        self._by_name.update(dict.fromkeys(names, product))

    def _named(self, listing: _Listing, names: list[tuple[str, str]]) -> _Product | None:
        for name in names:
            if (product := self._by_name.get(name)) and product.admits(listing):
                return product
        return None

    def _alike(self, listing: _Listing, profile: Profile, price: float | None) -> _Product | None:
        rarest = sorted([(self._frequency[key], key) for key in _keys(profile) if key in self._by_key])[:KEYS]
        votes = Counter(chain.from_iterable([self._by_key[key][-LEADERS_PER_KEY:] for _, key in rarest]))
        shortlist = sorted(votes, key=votes.__getitem__, reverse=True)[:SHORTLIST]
        overlaps = sorted([(_overlap(profile, self.products[n].profile), n) for n in shortlist], reverse=True)
        for overlap, number in overlaps[:COMPARISONS]:
            product = self.products[number]
            if overlap < LEAST_OVERLAP or not product.admits(listing):
                continue
            if _are_alike(listing, product.leader, price_ratio(price, product.price)):
                return product
        return None


def _listing(offer: Offer) -> _Listing:
    mpn = "".join(words_of(offer.mpn.casefold())) if offer.mpn else ""
    is_telling = len(mpn) >= SHORTEST_PART_NUMBER and not mpn.isalpha()
    return _Listing(
        barcode(offer.gtin) if offer.gtin else "", mpn if is_telling else "", offer.title, offer.brand or ""
    )


def _keys(profile: Profile) -> frozenset[str]:
    return profile.codes.union(profile.words)


def _overlap(a: Profile, b: Profile) -> float:
    """A shared code counts for as much as all the words."""
    shared = sum([rarity for word, rarity in a.words.items() if word in b.words])
    return shared / min(a.weight, b.weight) + (not a.codes.isdisjoint(b.codes))


@lru_cache(maxsize=REMEMBERED)
def _profile(listing: _Listing) -> Profile:
    return profile_of(listing.title, listing.brand, listing.mpn, shipped_model().rarities)


@lru_cache(maxsize=REMEMBERED)
def _are_alike(a: _Listing, b: _Listing, ratio: float) -> bool:
    return likeness(_profile(a), _profile(b), ratio) > 0
