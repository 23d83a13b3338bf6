"""Finds the terms of a query in an offer."""

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from rapidfuzz.distance import OSA

from shopbot_scrapy.items import Offer
from shopbot_scrapy.matching.model import shipped_model
from shopbot_scrapy.matching.quantities import mentions
from shopbot_scrapy.matching.terms import Kind, Term
from shopbot_scrapy.matching.text import fold, singular, words_of

# How well a term was found.
EXACT, MISSPELT, LOOSE, ELSEWHERE, ABSENT = 1.0, 0.85, 0.7, 0.6, 0.0

# The lengths from which a word may be mistyped.
SWAP_FROM = 4
ONE_SLIP_FROM = 5
SPELT_TWO_WAYS_FROM = 8  # even if it is a known word: "organiser", "organizer"
TWO_SLIPS_FROM = 9

TEXT_LIMIT = 600
_URL_PATH = re.compile(r"//[^/]*([^?#]*)")


class Finding(NamedTuple):
    term: Term
    quality: float
    match: re.Match[str] | None = None
    """Where the title has the term."""
    rival: str | None = None
    """What the title has in its place."""


class Listing:
    """An offer's words. Most offers are judged by their title, so the rest is folded on demand."""

    def __init__(self, offer: Offer) -> None:
        self.offer = offer
        self.title = fold(offer.title[:TEXT_LIMIT])
        self.words = words_of(self.title)

    @cached_property
    def facts(self) -> str:
        """What the shop states apart from the title, and is as good as the title."""
        offer = self.offer
        stated = (offer.brand, offer.mpn, offer.sku, offer.gtin, offer.condition, *offer.attributes.values())
        return fold(" | ".join(filter(None, stated)))

    @cached_property
    def context(self) -> str:
        """The rest of the record, and its link, which often spells out a title that was cut short."""
        path = _URL_PATH.search(self.offer.url or "")
        return fold(f"{self.offer.text[:TEXT_LIMIT]} | {unquote(path[1]) if path else ''}")

    def find(self, term: Term) -> Finding:
        """A rival beats a near match, except for part numbers, of which a title often has several."""
        if match := term.exact.search(self.title):
            return Finding(term, EXACT, match)
        if finding := self._by_amount(term):
            return finding
        if term.rival and (rival := term.rival.search(self.title)) and not term.is_part_number:
            return Finding(term, ABSENT, rival=rival[0])
        return self._nearly(term)

    def _by_amount(self, term: Term) -> Finding | None:
        if not term.quantity:
            return None
        comparable = [m for m in mentions(self.title) if m.quantity.dimension == term.quantity.dimension]
        for quantity, match in comparable:
            if quantity.equals(term.quantity):
                return Finding(term, EXACT, match)
        return Finding(term, ABSENT, rival=comparable[0].match[0]) if comparable else None

    def _nearly(self, term: Term) -> Finding:
        is_bare_number = term.text.isdigit() and not term.is_part_number  # a record is full of other numbers
        if not is_bare_number and self.facts and term.exact.search(self.facts):
            return Finding(term, EXACT)
        if term.loose and (match := term.loose.search(self.title)):
            return Finding(term, LOOSE, match)
        if term.kind in (Kind.WORD, Kind.TRAIT, Kind.VARIANT) and (word := _misspelling(term.text, self.words)):
            return Finding(term, MISSPELT, re.search(rf"(?<![^\W_]){word}", self.title))
        if term.rival and (rival := term.rival.search(self.title)):
            return Finding(term, ABSENT, rival=rival[0])
        is_cut_short = self.title.endswith("...")
        if (is_cut_short or not (is_bare_number or term.kind is Kind.VARIANT)) and term.exact.search(self.context):
            return Finding(term, EXACT if is_cut_short else ELSEWHERE)
        return Finding(term, ABSENT)


class Evidence:
    """What one offer has of a query."""

    def __init__(self, terms: tuple[Term, ...], listing: Listing) -> None:
        self.listing = listing
        self.findings = findings = [listing.find(term) for term in terms]
        self.matches = [finding.match for finding in findings if finding.match]
        self.lacking = [finding.term for finding in findings if not finding.quality]
        self.part_numbers = [finding.term for finding in findings if finding.quality and finding.term.is_part_number]
        self._weight = sum([term.weight for term in terms])
        self.score = sum([finding.quality * finding.term.weight for finding in findings]) / self._weight

    @property
    def share(self) -> float:
        """Of the query's weight that was found, however loosely. A colour or size left unsaid counts little."""
        found = self._weight - sum([term.weight for term in self.lacking])
        unsaid = sum([term.weight for term in self.lacking if term.kind in (Kind.TRAIT, Kind.SIZE)])
        return found / (self._weight - unsaid / 2)

    @property
    def leads_title(self) -> bool:
        return any(match.start() == 0 for match in self.matches)


def _misspelling(typed: str, words: Iterable[str]) -> str | None:
    initial = typed[0]
    for word in words:
        if word[0] == initial and is_slip(typed, word):
            return word
    return None


@lru_cache(maxsize=4096)
def is_slip(typed: str, word: str) -> bool:
    """A short word that is known is no slip: "table" does not mean "tablet". The shortest may only swap letters."""
    length = max(len(typed), len(word))
    if length < SPELT_TWO_WAYS_FROM and singular(typed) in shipped_model().rarities:
        return False
    if length < ONE_SLIP_FROM:
        return length >= SWAP_FROM and sorted(typed) == sorted(word) and OSA.distance(typed, word) == 1
    allowed = 2 if min(len(typed), len(word)) >= TWO_SLIPS_FROM else 1
    return word.isalpha() and min(OSA.distance(typed, word), OSA.distance(singular(typed), singular(word))) <= allowed
