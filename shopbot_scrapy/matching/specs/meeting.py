"""Holds offers against a query's requirements. Each offer meets one, fails it, or does not say."""

import math
from collections.abc import Sequence
from functools import cache
from typing import Literal, NamedTuple

from shopbot_scrapy.domains.description import Domain
from shopbot_scrapy.items import Offer
from shopbot_scrapy.matching.evidence import DENIAL_REACH, EXACT, find_in
from shopbot_scrapy.matching.parsing.quantities import ROUNDING
from shopbot_scrapy.matching.parsing.statements import is_no, is_yes, says_what_it_is_for
from shopbot_scrapy.matching.parsing.titles import Title, parse_title
from shopbot_scrapy.matching.specs.measures import LONGEST_VALUE, readings_of, shared_words
from shopbot_scrapy.matching.specs.requirements import Amount, Feature, Requirements
from shopbot_scrapy.matching.specs.values import value_for
from shopbot_scrapy.matching.terms import Term, TermType, terms_of
from shopbot_scrapy.matching.text import fold, words_of
from shopbot_scrapy.vocabulary import words

_OF_VARIANTS = ("data", "length", "mass", "volume")
"""A "from" price may be that of a variant that has another such amount."""
_CONVERSION = 0.002

Outcome = Literal["fails", "differs", "unknown", "meets"]
"""An offer that differs from an exact amount is another size, and so is still near."""


class Finding(NamedTuple):
    outcome: Outcome
    remark: str
    """The offer's value beside what was asked, or what it does not say."""


class Examiner:
    """For one list of offers, whose specifications show what the query's own words mean."""

    def __init__(self, asked: Requirements, offers: Sequence[Offer], domain: Domain) -> None:
        self._asked, self._offers, self._domain = asked, offers, domain
        specs = {(one.quantity.dimension, one.name) for offer in offers for one in readings_of(offer) if one.is_spec}
        self.naming_words = {
            word
            for amount in asked.amounts
            for word in amount.beside
            if any(dimension == amount.dimension and shared_words([word], name) for dimension, name in specs)
        }
        """Words beside an amount that the shops use for it, as in "Weight without stand". They ask for no more."""

    def findings(self, offer: Offer) -> list[Finding]:
        features = (one for one in self._asked.features if not set(words_of(fold(one.words))) <= self.naming_words)
        return [
            *(self._of_amount(amount, offer) for amount in self._asked.amounts),
            *(self._of_feature(feature, offer) for feature in features),
        ]

    def _of_amount(self, amount: Amount, offer: Offer) -> Finding:
        found = value_for(amount, offer, [word for word in amount.beside if word in self.naming_words])
        if found is None or (offer.price_from and not offer.variant and amount.dimension in _OF_VARIANTS):
            return Finding("unknown", f"does not say whether it has {amount}")
        value = f"{amount.name} {found.said}".strip() if amount.dimension else found.said
        missed: Outcome = "differs" if amount.comparison == "exactly" else "fails"
        outcome = "meets" if _is_within(amount, found.quantity.amount) else missed
        return Finding(outcome, f"{value}; you asked for {amount.bound}")

    def _of_feature(self, feature: Feature, offer: Offer) -> Finding:
        has = self._has(feature.words, offer)
        if has is None and (opposite := _opposites().get(fold(feature.words))) and self._has(opposite, offer):
            has = False
        if has is None:
            return Finding("unknown", f"does not say whether it has {feature.words}")
        return Finding("meets" if has == feature.is_wanted else "fails", str(Feature(feature.words, has)))

    def _has(self, feature: str, offer: Offer) -> bool | None:
        terms = [term for term in terms_of(feature, self._domain) if term.type is not TermType.FILLER]
        specs = {name: value[:LONGEST_VALUE] for name, value in offer.specs.items() if not says_what_it_is_for(name)}
        for name, value in specs.items():
            if _says(parse_title(name), terms) and (is_yes(value) or is_no(value)):
                return is_yes(value)
        texts = [offer.full_title, offer.brand or "", *(f"{name} | {value}" for name, value in specs.items())]
        said = [
            verdict
            for text in [*texts, *[offer.text] * (not specs)]
            if (verdict := _says(parse_title(text), terms)) is not None
        ]
        if said:
            return said[0]
        # Other offers state it under a name, as "Drive: SSD" does, under which this one states something else.
        names = {name for other in self._offers for name, value in other.specs.items() if _is_just(value, terms)}
        is_a_brand = any(other.brand and _is_just(other.brand, terms) for other in self._offers)
        return False if names & specs.keys() or (is_a_brand and offer.brand) else None


def _is_within(amount: Amount, value: float) -> bool:
    if amount.comparison == "exactly":
        return math.isclose(value, amount.low, rel_tol=ROUNDING)
    if any(math.isclose(value, bound, rel_tol=_CONVERSION) for bound in (amount.low or math.nan, amount.high)):
        return amount.comparison not in ("above", "below")
    return amount.low <= value <= amount.high


def _says(text: Title, terms: Sequence[Term]) -> bool | None:
    """False if it has the words after "without"."""
    found = [find_in(text, term) for term in terms]
    if not found or any(one.quality < EXACT for one in found):
        return None
    return not text.is_denied(min(one.start for one in found), max(one.end for one in found), DENIAL_REACH // 2)


def _is_just(value: str, terms: Sequence[Term]) -> bool:
    return len(value.split()) <= len(terms) + 1 and bool(_says(parse_title(value), terms))


@cache
def _opposites() -> dict[str, str]:
    pairs = [fold(entry).split(": ") for entry in words("specs.opposites")]
    return {one: other for pair in pairs for one, other in (pair, pair[::-1])}
