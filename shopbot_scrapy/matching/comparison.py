"""How one offer stands to the query: which terms it has and where, and what makes it another product."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from shopbot_scrapy.matching.aspects import Aspect, Difference
from shopbot_scrapy.matching.differences import difference
from shopbot_scrapy.matching.evidence import ELSEWHERE, LOOSE, Listing
from shopbot_scrapy.matching.lexicon import LEXICON, Role
from shopbot_scrapy.matching.query import Query
from shopbot_scrapy.matching.terms import Term, TermType

REACH = 2  # pieces between two of the query's words that may yet be one name


class Comparison:
    def __init__(self, query: Query, listing: Listing, respellings: Mapping[Term, Sequence[str]]) -> None:
        self.query, self.listing, self.offer = query, listing, listing.offer
        self.title = title = listing.title
        self.findings = {term: listing.find(term, respellings[term]) for term in query.terms}
        self.lacking = [term for term, finding in self.findings.items() if finding.quality < ELSEWHERE]
        self.covered = covered = {at for _, start, end in self.findings.values() if end for at in range(start, end)}
        """The pieces of the title that hold terms, from `start` to `end`."""
        self.start, self.end = (min(covered), max(covered) + 1) if covered else (0, 0)
        own_words = {piece for index, piece in enumerate(title.pieces) if index not in covered}
        self.own_words = own_words.difference(LEXICON.stop, query.title.pieces)
        self.has_part_number = query.names_part_number and any(
            term.type is TermType.PART_NUMBER and finding.quality >= LOOSE for term, finding in self.findings.items()
        )
        self.words_between = self._words_between() if self.end - self.start > len(covered) else {}
        """For a term that should follow the one before it, the title's own word that comes between them."""
        is_unrelated = len(self.lacking) == len(query.terms) and not query.title.heads
        # A title that has every term, be it as a synonym, bears no other name.
        ignored = query.ignored if self.lacking or query.product else query.ignored | {Aspect.NAME}
        self.difference = None if is_unrelated else difference(query.title, title, ignored) or self._unwanted()

    @property
    def follows_preposition(self) -> bool:
        """As the query's words do in "Biscuits au café", and in "Kit + 16 GB"."""
        title, at = self.title, self.start - 1
        stands_between_words = at > 0 and title.gaps[at].endswith(" ")  # no leading article, and no code's suffix
        word = title.pieces[at] if stands_between_words else ""
        return (word in LEXICON.stop and word not in self.query.title.pieces) or " + " in title.gaps[: self.start + 1]

    @property
    def ends_on_a_name(self) -> bool:
        """As a game's title does on its console's: "Kart Rally 8 - Nova Station"."""
        title, start = self.title, self.start
        is_set_off = title.breaks_before(start) or (self.query.names_model and start > 1)
        return start > 0 and is_set_off and title.breaks_before(self.end) and not self.lacking

    def _words_between(self) -> dict[Term, str]:
        pieces = self.title.pieces
        plain = {mark.start for mark in self.title.marks if mark.sense.role in (Role.FILLER, Role.COLOUR)}
        return {
            term: pieces[before.end]
            for (_, before), (term, finding) in pairwise(self.findings.items())
            if 0 < before.end < finding.start <= before.end + REACH
            and pieces[before.end] in self.own_words
            and pieces[before.end].isalpha()
            and before.end not in plain
        }

    def _unwanted(self) -> Difference | None:
        """What the query says "without" of, or its domain sets aside."""
        for term in self.lacking:
            if term.type is TermType.DENIED and self.listing.affirms(term):
                return Difference(Aspect.TRAIT, f"has {term.text}")
        for start, end, sense in self.query.unwanted.marks(self.title.pieces) if self.query.unwanted else ():
            if not self.title.is_denied(start, end):
                return Difference(Aspect.TERMS, sense.name)
        return None
