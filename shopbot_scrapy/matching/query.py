"""A query, prepared once so that judging an offer is cheap."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain

from shopbot_scrapy.domains.description import Domain
from shopbot_scrapy.matching.evidence import is_slip
from shopbot_scrapy.matching.lexicon import ACCESSORY_NOUNS, LEXICON
from shopbot_scrapy.matching.terms import Kind, Term, terms_of
from shopbot_scrapy.matching.text import any_phrase, fold, singular, words_of

_BARCODE = re.compile(r"(?:\d-?){11,13}\d")
_NOT_DENIED = r"(?<!\bno )(?<!\bnot )(?<!\bnever )(?<!\bbe )"  # "never used", "can be used"


class PhraseMatcher:
    """Phrases that give away what an offer is, by what they give away."""

    def __init__(self, phrases: Mapping[str, tuple[str, ...]]) -> None:
        self._patterns = {name: re.compile(_NOT_DENIED + any_phrase(group)) for name, group in phrases.items()}
        split = [words_of(fold(phrase)) for group in phrases.values() for phrase in group]
        self._clues = {clue for words in split for clue in (words[-1], "".join(words))}

    def found_in(self, folded: str, words: list[str]) -> list[str]:
        if self._clues.isdisjoint(words):
            return []
        return [name for name, pattern in self._patterns.items() if pattern.search(folded)]


CONDITIONS = PhraseMatcher(LEXICON.conditions)


@dataclass(frozen=True, slots=True)
class Query:
    terms: tuple[Term, ...]
    asked: frozenset[str]
    """Every word that the person typed, in attributes too."""
    plain_words: tuple[Term, ...]
    names_model: bool
    is_barcode: bool
    shuns_accessories: bool
    unwanted: PhraseMatcher
    """The kinds of offer, such as upgrades, that were not asked for."""
    conditions: tuple[str, ...]
    """Those named in the query: "used", "refurbished"."""

    @classmethod
    def prepare(cls, text: str, domain: Domain, also_asked: str = "") -> "Query":
        terms = terms_of(text, domain)
        folded = fold(f"{text} | {also_asked}")
        words = words_of(folded)
        kinds = (LEXICON.set_aside if domain.priced else {}) | domain.set_aside
        misspelt = [phrase for phrase in chain(*kinds.values()) if any(is_slip(word, phrase) for word in words)]
        wanted = PhraseMatcher(kinds).found_in(" | ".join([folded, *misspelt]), words + misspelt)
        return cls(
            terms=terms,
            asked=frozenset(words).union(term.text for term in terms),
            plain_words=tuple(term for term in terms if term.kind is Kind.WORD),
            names_model=any(term.kind is Kind.MODEL for term in terms),
            is_barcode=bool(_BARCODE.fullmatch(text)),
            shuns_accessories=domain.priced and domain.accessories and ACCESSORY_NOUNS.isdisjoint(map(singular, words)),
            unwanted=PhraseMatcher({kind: phrases for kind, phrases in kinds.items() if kind not in wanted}),
            conditions=tuple(CONDITIONS.found_in(folded, words)),
        )
