"""Recognises a listing, one shop's entry for one product, from one search to the next.

Shops change titles for a sale and put the search or the place in the list into links, and a relearned shop may be read
with other fields. So no one field is a listing's identity: each offer is paired with the known listing most like it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from hashlib import blake2b
from typing import NamedTuple

from shopbot_scrapy.items import Offer
from shopbot_scrapy.matching.text import fold, has_digit, words_of

_PARAMETER_IN_PATH = re.compile(r";[^/]*|/[^/=]*=[^/]*")  # /kettle;jsessionid=7 and /kettle/pos=3
_NUMBER = re.compile(r"\d+")


class Marks(NamedTuple):
    """What a listing is known by. Whatever is unknown is empty."""

    link: str
    path: str
    """The link without its parameters, if that still names a product, and otherwise the whole link."""
    name: str
    """The title, and attributes such as a posting's company, in one spelling."""
    sku: str
    gtin: str
    condition: str
    price: str
    has_steady_link: bool = False
    """It has been seen at this link twice running."""


def marks_of(offers: Sequence[Offer]) -> list[Marks]:
    """For one shop's offers. A code that several of them share tells none apart."""
    skus = Counter(offer.sku for offer in offers)
    return [_marks(offer, offer.sku if skus[offer.sku] == 1 else None) for offer in offers]


def recognise(seen: Sequence[Marks], known: Mapping[str, Marks]) -> dict[int, str]:
    """From the place of each offer that is recognised to its listing. No listing is given twice."""
    found: dict[int, str] = {}
    unchanged = {_essence(marks): listing for listing, marks in known.items()}
    for place, marks in enumerate(seen):
        if listing := unchanged.pop(_essence(marks), None):
            found[place] = listing
    if len(found) == len(seen):
        return found
    taken, by_clue = set(found.values()), defaultdict(list)
    for listing in known.keys() - taken:
        for clue in _clues(known[listing]):
            by_clue[clue].append(listing)
    pairs = [
        (likeness, -place, listing)
        for place, marks in enumerate(seen)
        if place not in found
        for listing in {listing for clue in _clues(marks) for listing in by_clue.get(clue, ())}
        if (likeness := _likeness(marks, known[listing]))
    ]
    for _, negated_place, listing in sorted(pairs, reverse=True):
        if -negated_place not in found and listing not in taken:
            found[-negated_place] = listing
            taken.add(listing)
    return found


def updated(known: Marks, seen: Marks) -> Marks:
    """A code is kept when it is not seen, since only a product's own page may show it."""
    return seen._replace(
        sku=seen.sku or known.sku, gtin=seen.gtin or known.gtin, has_steady_link=seen.link == known.link
    )


def listing_of(offer: Offer) -> str:
    """The key that a listing gets when it is first seen. Databases before version 5 knew listings by this alone."""
    return _key(offer.shop, offer, offer.sku, offer.condition)


def former_keys(offer: Offer, shop: str) -> list[str]:
    """Those that such a database may have for the offer, which was perhaps read with fewer fields then."""
    fields = dict.fromkeys((sku, condition) for sku in (offer.sku, None) for condition in (offer.condition, None))
    return [_key(shop, offer, sku, condition) for sku, condition in fields]


def digest(value: object) -> str:
    return blake2b(ascii(value).encode(), digest_size=8).hexdigest()


def _key(shop: str, offer: Offer, sku: str | None, condition: str | None) -> str:
    return digest((shop, (offer.url or "").partition("?")[0], offer.title, sku, condition))


def _marks(offer: Offer, sku: str | None) -> Marks:
    # An offer with no link of its own is given the result page's.
    link = offer.url.partition("://")[2] if offer.url and offer.url != offer.search_url else ""
    # Attributes with numbers in them, such as a posting's age, change by themselves.
    lasting = [value for _, value in sorted(offer.attributes.items()) if not has_digit(value)]
    name = " ".join(words_of(fold(" ".join([offer.title, *lasting]))))
    path = _PARAMETER_IN_PATH.sub("", link.partition("#")[0].partition("?")[0])
    folders = path.partition("/")[2].lower()
    names_product = has_digit(folders) or not set(name.split()).isdisjoint(words_of(folders))
    gtin, price = (offer.gtin or "").lstrip("0"), "" if offer.price is None else str(offer.price)
    path = path if names_product else link
    if offer.variant and offer.price_from:  # it stands for the product, as the card that it came from does
        sku, gtin = None, ""
    elif offer.variant:
        link, path, sku = (mark and f"{mark}#{offer.variant}" for mark in (link, path, sku or ""))
    return Marks(link, path, name, sku or "", gtin, offer.condition or "", price)


def _essence(marks: Marks) -> tuple[str, ...]:
    return marks.link, marks.name, marks.sku, marks.condition, marks.price


def _clues(marks: Marks) -> Iterator[str]:
    return filter(None, (marks.link, marks.path, marks.name, marks.sku))


def _likeness(seen: Marks, known: Marks) -> tuple[float, ...] | None:
    """Larger for a likelier pair; None if they are two listings."""
    link, path, sku = _agree(seen.link, known.link), _agree(seen.path, known.path), _agree(seen.sku, known.sku)
    name, words, known_words = seen.name == known.name, set(seen.name.split()), set(known.name.split())
    if not (link and name) and False in (sku, _agree(seen.gtin, known.gtin), _agree(seen.condition, known.condition)):
        return None
    is_reworded = path and (words <= known_words or known_words <= words)
    # Where links hold still, /item/8 is not /item/7 moved, but another seller's offer of the same thing.
    is_renumbered = known.has_steady_link and _NUMBER.sub("0", seen.link) == _NUMBER.sub("0", known.link)
    if not (link or sku or is_reworded or (name and not (is_renumbered and seen.link))):
        return None
    shared_words = len(words & known_words) / max(1, len(words | known_words))
    evidence = (link and name, sku, path and name, link, shared_words, seen.condition == known.condition)
    return (*(float(clue or 0) for clue in evidence), seen.price == known.price)


def _agree(one: str, other: str) -> bool | None:
    return one == other if one and other else None
