"""Gathers the offers of one product: by GTIN, part number or title, and else by the same-product model.

A wrong group hides an offer under another's title, so groups are joined with more care than `same_product` takes. Each
listing is paired only with the few that share its rarest words, so the work grows with the number of offers and not
with its square. The closest pairs are joined first.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, product
from statistics import median_high
from typing import NamedTuple

from shopbot_scrapy.gtin import read_gtin
from shopbot_scrapy.items import Offer
from shopbot_scrapy.matching.features import UNKNOWN, ListingPair
from shopbot_scrapy.matching.identity import likeness, price_ratio, profile
from shopbot_scrapy.matching.parsing.titles import Title, parse_title, share_part_number, title_of_offer
from shopbot_scrapy.matching.profile import Profile
from shopbot_scrapy.matching.text import words_of

KEYS = 4  # a listing's rarest words, by which others are looked up
LISTINGS_PER_KEY = 12
SHORTLIST = 4
CANDIDATES = 2
LEAST_OVERLAP = 0.4  # of the shorter title's weight
LEAST_LIKENESS = 0.7  # of the pair that joins two groups
LEAST_LIKENESS_OF_RIVALS = 1.8  # where each title has words that the other lacks, and no part number binds them
WITNESSES = 3  # the listings of a group that are held against those of the other
SHORTEST_PART_NUMBER = 5  # shorter ones repeat among makers


class _Listing(NamedTuple):
    gtin: str
    mpn: str
    title: str
    brand: str
    condition: str
    """Empty for a new one, whose title then need not be parsed again."""

    def parsed(self) -> Title:
        return parse_title(self.title, brand=self.brand, mpn=self.mpn, condition=self.condition)


@dataclass(slots=True, eq=False)
class _Group:
    listings: list[_Listing]
    shops: set[str]
    gtin: str
    mpn: str
    brand: str

    def may_join(self, other: "_Group") -> bool:
        """A shop seldom lists one product under two titles."""
        return self.shops.isdisjoint(other.shops) and not self.has_other_identifier(other)

    def has_other_identifier(self, other: "_Group") -> bool:
        if self.gtin and other.gtin:
            return self.gtin != other.gtin
        return bool(self.mpn and other.mpn) and self.mpn != other.mpn


def group_offers(offers: Iterable[Offer]) -> list[list[Offer]]:
    """The same groups in whatever order the offers come. Their totals, where set, serve as evidence."""
    by_listing: dict[_Listing, list[Offer]] = defaultdict(list)
    for offer in offers:
        by_listing[_listing(offer)].append(offer)
    if len(by_listing) < 2:
        return list(by_listing.values())
    listings = sorted(by_listing, reverse=True)  # those with identifiers come first
    partition = _Partition({listing: by_listing[listing] for listing in listings})
    partition.join_namesakes()
    for a, b in _candidate_pairs(partition.groups):
        partition.join_if_alike(a, b)
    return [[offer for listing in group.listings for offer in by_listing[listing]] for group in partition.groups]


class _Partition:
    """The listings in groups, at first each in its own."""

    def __init__(self, offers: dict[_Listing, list[Offer]]) -> None:
        self._prices = {listing: _usual_total(offers[listing]) for listing in offers}
        self._group_of = {
            each: _Group([each], {o.shop for o in offers[each] if o.shop}, each.gtin, each.mpn, each.parsed().brand)
            for each in offers
        }

    @property
    def groups(self) -> list[_Group]:
        return list(dict.fromkeys(self._group_of.values()))

    def join_namesakes(self) -> None:
        """Joins listings with one GTIN, one part number or one title, even at one shop."""
        first_named: dict[tuple[str, str, str], _Listing] = {}
        for listing in self._group_of:
            for kind, name in (("gtin", listing.gtin), ("mpn", listing.mpn), ("title", profile(listing.parsed()).text)):
                if not name:
                    continue
                a, b = (
                    self._group_of[first_named.setdefault((kind, name, listing.condition), listing)],
                    self._group_of[listing],
                )
                brands_differ = kind != "gtin" and a.brand and b.brand and a.brand != b.brand
                if a is not b and not (brands_differ or a.has_other_identifier(b)):
                    self._join(a, b)

    def join_if_alike(self, x: _Listing, y: _Listing) -> None:
        """The other listings of the two groups must be alike too, or a vague title would chain two products."""
        a, b = self._group_of[x], self._group_of[y]
        if a is b or not a.may_join(b):
            return
        odds = self._likeness(x, y)
        is_sure = odds > LEAST_LIKENESS_OF_RIVALS or (odds > LEAST_LIKENESS and not _are_rivals(x, y))
        if is_sure and all(self._likeness(*pair) > 0 for pair in product(_witnesses(a), _witnesses(b))):
            self._join(a, b)

    def _likeness(self, a: _Listing, b: _Listing) -> float:
        return likeness(a.parsed(), b.parsed(), price_ratio(self._prices[a], self._prices[b]))

    def _join(self, a: _Group, b: _Group) -> None:
        large, small = (a, b) if len(a.listings) >= len(b.listings) else (b, a)
        large.listings += small.listings
        large.shops |= small.shops
        large.gtin, large.mpn, large.brand = a.gtin or b.gtin, a.mpn or b.mpn, a.brand or b.brand
        self._group_of.update(dict.fromkeys(small.listings, large))


def _are_rivals(a: _Listing, b: _Listing) -> bool:
    pair = ListingPair(profile(a.parsed()), profile(b.parsed()), UNKNOWN)
    return bool(pair.only_short and pair.only_long) and not share_part_number(a.parsed(), b.parsed())


def _witnesses(group: _Group) -> list[_Listing]:
    """The listings that say most, and so have most to disagree with."""
    return sorted(group.listings, key=lambda listing: profile(listing.parsed()).weight)[-WITNESSES:]


def _candidate_pairs(groups: Sequence[_Group]) -> list[tuple[_Listing, _Listing]]:
    """The pairs that are worth asking the model about, the closest first."""
    listings = [group.listings[0] for group in groups]
    profiles = [profile(listing.parsed()) for listing in listings]
    pairs = []
    for number, similar in enumerate(_earlier_with_rare_words(profiles)):
        shortlist = islice((other for other in similar if groups[number].may_join(groups[other])), SHORTLIST)
        closest = sorted([(_closeness(profiles[number], profiles[other]), other) for other in shortlist], reverse=True)
        pairs += [(closeness, other, number) for closeness, other in closest[:CANDIDATES] if closeness]
    return [(listings[a], listings[b]) for _, a, b in sorted(pairs, reverse=True)]


def _earlier_with_rare_words(profiles: Sequence[Profile]) -> Iterator[list[int]]:
    """For each profile, the earlier ones that have any of its rarest words, those with most of them first."""
    keys_of = [each.title.codes.union(each.words) for each in profiles]
    frequency = Counter(chain.from_iterable(keys_of))
    by_key: dict[str, list[int]] = defaultdict(list)
    for number, keys in enumerate(keys_of):
        rarest = sorted([(frequency[key], key) for key in keys if key in by_key])[:KEYS]
        votes = Counter(chain.from_iterable([by_key[key][-LISTINGS_PER_KEY:] for _, key in rarest]))
        yield sorted(votes, key=votes.__getitem__, reverse=True)
        for key in keys:
            by_key[key].append(number)


def _closeness(a: Profile, b: Profile) -> float:
    """A quick guess at the model's answer, or zero. A shared code counts for as much as all the words."""
    shared = sum([rarity for word, rarity in a.words.items() if word in b.words])
    shares_code = not a.title.codes.isdisjoint(b.title.codes)
    if shared < LEAST_OVERLAP * min(a.weight, b.weight) and not shares_code:
        return 0
    return shared / (a.weight + b.weight - shared) + shares_code


def _listing(offer: Offer) -> _Listing:
    mpn = "".join(words_of(offer.mpn.casefold())) if offer.mpn else ""
    is_telling = len(mpn) >= SHORTEST_PART_NUMBER and not mpn.isalpha()
    gtin, condition = read_gtin(offer.gtin) or "", title_of_offer(offer).condition.replace("new", "")
    return _Listing(gtin, mpn if is_telling else "", offer.title, offer.brand or "", condition)


def _usual_total(offers: list[Offer]) -> float | None:
    totals = [float(offer.total) for offer in offers if offer.total]
    return median_high(totals) if totals else None
