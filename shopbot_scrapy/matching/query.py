"""A query, prepared once so that judging an offer is cheap."""

import re
from dataclasses import dataclass

from shopbot_scrapy.domains.description import Domain
from shopbot_scrapy.gtin import read_gtin
from shopbot_scrapy.matching.lexicon import Role, Sense
from shopbot_scrapy.matching.terms import NUMBERED, Kind, Term, terms_of
from shopbot_scrapy.matching.text import fold
from shopbot_scrapy.matching.titles import PhraseIndex, Title

LONG_QUERY = 5  # terms; from here on a query describes a product, as a title does

_SHORTEST_BARCODE = 10
"""A shorter number is as likely a part number."""


@dataclass(frozen=True, slots=True)
class Query:
    terms: tuple[Term, ...]
    """Without the filler, unless there is nothing else."""
    pieces: frozenset[str]
    senses: frozenset[Sense]
    roles: frozenset[Role]
    """These three hold all that the person typed, in attributes too."""
    head: Term | None
    """The word that most likely names the kind of thing: "chair" in "desk chair without wheels"."""
    has_numbers: bool
    names_model: bool
    names_part_number: bool
    names_variant: bool
    is_long: bool
    asks_for_accessory: bool
    barcode: str | None
    """The digits of a query that is a GTIN."""
    is_priced: bool
    knows_accessories: bool
    """Whether "case" and "for" speak of an accessory in this domain."""
    unwanted: PhraseIndex | None
    """The domain's kinds of offer, such as trials, that were not asked for."""

    @classmethod
    def prepare(cls, text: str, domain: Domain, also_asked: str = "") -> "Query":
        barcode = read_gtin(text) if len(text) >= _SHORTEST_BARCODE else None
        terms = terms_of(re.sub(r"\W", "", text) if barcode else text, domain)
        asked = Title(fold(f"{text} | {also_asked}"))
        kinds = {
            fold(phrase): Sense(Role.SET_ASIDE, kind) for kind, group in domain.set_aside.items() for phrase in group
        }
        senses = {mark.sense for mark in asked.marks + (PhraseIndex(kinds).marks(asked.pieces) if kinds else [])}
        unwanted = {phrase: sense for phrase, sense in kinds.items() if sense not in senses}
        telling = tuple(term for term in terms if term.kind is not Kind.FILLER)
        return cls(
            terms=telling,
            head=_head(terms),
            pieces=frozenset(asked.pieces),
            senses=frozenset(senses),
            roles=frozenset(sense.role for sense in senses),
            has_numbers=any(term.kind in NUMBERED for term in terms),
            names_model=any(term.kind in (Kind.MODEL, Kind.PART_NUMBER) for term in terms),
            names_part_number=any(term.kind is Kind.PART_NUMBER for term in terms),
            names_variant=any(term.kind is Kind.VARIANT for term in terms),
            is_long=len(telling) >= LONG_QUERY,
            asks_for_accessory=any(sense.role in (Role.ACCESSORY, Role.PART) for sense in senses),
            barcode=barcode,
            is_priced=domain.priced,
            knows_accessories=domain.priced and domain.accessories,
            unwanted=PhraseIndex(unwanted) if unwanted else None,
        )

    @property
    def is_number(self) -> bool:
        """Whether it is a GTIN or a part number, and no more."""
        return len(self.terms) == 1 and self.terms[0].kind is Kind.PART_NUMBER

    @property
    def specificity(self) -> float:
        """From 0 for one word, which many products answer, to 1 for a part number or a whole title."""
        return 1.0 if self.names_part_number else min(1.0, (len(self.terms) - 1) / LONG_QUERY)

    @property
    def names_condition(self) -> bool:
        return Role.CONDITION in self.roles


def _head(terms: tuple[Term, ...]) -> Term | None:
    head = None
    for term in terms:
        if head and term.sense and term.sense.role in (Role.FITS, Role.INCLUDES, Role.WITHOUT):
            break
        if term.kind is Kind.WORD:
            head = term
    return head
