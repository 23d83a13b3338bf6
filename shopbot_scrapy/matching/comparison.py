"""How one offer stands to the query: which terms it has, and the signs that it sells something else by that name."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from shopbot_scrapy.matching.evidence import ELSEWHERE, LOOSE, Listing
from shopbot_scrapy.matching.lexicon import LEXICON, Role, Sense
from shopbot_scrapy.matching.query import Query
from shopbot_scrapy.matching.terms import YEAR, Kind, Term
from shopbot_scrapy.matching.titles import NOUNS, Mark

NOUN_REACH = 2  # pieces between the query's words and a noun that takes them over, as in "laptop cooling stand"
_UNKNOWN = Sense(Role.PLAIN, "")


class Noun(NamedTuple):
    """A noun that the query lacks, and that may be what the offer really is."""

    text: str
    sense: Sense
    is_adjacent: bool


class Comparison:
    def __init__(self, query: Query, listing: Listing, respellings: Mapping[Term, Sequence[str]]) -> None:
        self.query, self.listing, self.offer = query, listing, listing.offer
        self.title = title = listing.title
        self.findings = {term: listing.find(term, respellings[term]) for term in query.terms}
        self.lacking = [term for term, finding in self.findings.items() if finding.quality < ELSEWHERE]
        self.covered = covered = {at for _, start, end, _ in self.findings.values() if end for at in range(start, end)}
        """The pieces of the title that hold terms, from `start` to `end`."""
        self.start, self.end = (min(covered), max(covered) + 1) if covered else (0, 0)
        self.own_words = {piece for index, piece in enumerate(title.pieces) if index not in covered}
        self.own_words = self.own_words - LEXICON.stop - query.pieces
        self.extras = [
            mark
            for mark in title.marks
            if mark.sense not in query.senses and not (mark.start in covered and mark.end - 1 in covered)
        ]
        """The known phrases that were not asked for."""
        self.has_part_number = query.names_part_number and any(
            term.kind is Kind.PART_NUMBER and finding.quality >= LOOSE for term, finding in self.findings.items()
        )
        self.rivals = {
            term: rival for term in self.lacking if self.findings[term].rival and (rival := self._rival(term))
        }
        self.words_between = self._words_between() if self.end - self.start > len(covered) else {}
        """For a term that should follow the one before it, the title's own word that comes between them."""
        self.variant = self._variant() if query.names_model or query.names_variant else None
        self.unwanted = self._unwanted()
        self.made_for = 0.0
        """The share of its terms that follow "for", as in "Glass for Galaxy S24"."""
        self.accessory: Noun | None = None
        self.other_goods: Noun | None = None
        self.leading_goods: Noun | None = None
        """A kind of thing that is named well ahead of the one asked for, as in "Laptop, 16 GB RAM"."""
        if query.knows_accessories and covered:
            self._read_nouns()
            self.accessory = self.accessory or self._accessory_category()

    @property
    def follows_preposition(self) -> bool:
        """As the query's words do in "Biscuits au café", and in "Kit + 16 GB"."""
        title, at = self.title, self.start - 1
        stands_between_words = at > 0 and title.gaps[at].endswith(" ")  # no leading article, and no code's suffix
        if stands_between_words and title.pieces[at] in LEXICON.stop and title.pieces[at] not in self.query.pieces:
            return True
        return " + " in title.gaps[: self.start + 1]

    @property
    def follower(self) -> str | None:
        """A word that the lexicon lacks, right after the query's: "wafers" in "Coffee wafers"."""
        word = "" if not self.covered or self.title.breaks_before(self.end) else self.title.pieces[self.end]
        return word if (len(word) > 2 or not word.isascii()) and word.isalpha() and word not in LEXICON.senses else None

    @property
    def is_sold_by_amount(self) -> bool:
        """Then a low price may be a small packet's."""
        return any(size.quantity.dimension in ("mass", "volume") for size in self.title.sizes)

    def _words_between(self) -> dict[Term, str]:
        pieces, own = self.title.pieces, self.own_words
        return {
            term: pieces[before.end]
            for (_, before), (term, finding) in pairwise(self.findings.items())
            if 0 < before.end < finding.start <= before.end + NOUN_REACH
            and pieces[before.end] in own
            and pieces[before.end].isalpha()
            and LEXICON.senses.get(pieces[before.end], _UNKNOWN).role not in (Role.FILLER, Role.COLOUR)
        }

    def names(self, role: Role) -> bool:
        """Whether the title has a phrase of this role that was not asked for."""
        return any(mark.sense.role is role for mark in self.extras)

    def _rival(self, term: Term) -> str | None:
        """What the query itself says, by another of its terms, is no rival."""
        rival = self.findings[term].rival
        if rival and term.kind is not Kind.DENIED:
            asked = (self.title.excerpt(start, end) for _, start, end, _ in self.findings.values() if end)
            return None if rival in asked else rival
        return rival

    def _variant(self) -> str | None:
        """Finds "S24 Ultra" for S24, "iPad Pro 11" for iPad 11, and "Pixel 8a" for Pixel 8."""
        title = self.title
        for term, (quality, start, end, _) in self.findings.items():
            if not end or term.kind not in (Kind.MODEL, Kind.VARIANT, Kind.PART_NUMBER):
                continue
            if term.kind is Kind.MODEL and quality == LOOSE and title.is_glued(end) and len(title.pieces[end]) == 1:
                return title.excerpt(start, end + 1)
            following = end + (title.piece(end) in ("mark", "mk"))
            if self._is_variant(following) and title.gaps[end] in ("", " ", "-", " ("):
                return title.excerpt(start, following + 1)
            if start - 2 in self.covered and self._is_variant(start - 1) and not YEAR.fullmatch(term.key):
                return title.excerpt(start - 2, end)
        return None

    def _is_variant(self, index: int) -> bool:
        """The "ultra" of a set phrase such as "ultra wide" is none."""
        piece = self.title.piece(index)
        if piece not in LEXICON.variants or piece not in self.own_words:
            return False
        return not any(mark.start == index and mark.end > index + 1 for mark in self.title.marks)

    def _unwanted(self) -> str | None:
        """An upgrade, a trial or the like."""
        marks = self.extras if self.query.is_priced else []
        if self.query.unwanted:
            marks = marks + self.query.unwanted.marks(self.title.pieces)
        for start, end, (role, name) in marks:
            if role is Role.SET_ASIDE and not self.title.is_denied(start, end):
                return name
        return None

    def _read_nouns(self) -> None:
        """Finds "Galaxy S24 Cover" and "Laptop Stand", but neither "Stand Mixer" nor "Kettle with filter"."""
        head = self.query.head
        asks_for_goods = bool(head and head.sense and head.sense.role is Role.GOODS and head not in self.lacking)
        start_of_noun = self.findings[head].start if head and asks_for_goods else self.start
        limit = self._start_of_inclusions()
        for mark in self.extras:
            role = mark.sense.role
            if mark.start >= limit:
                break
            if role is Role.FITS:
                self.made_for = self.made_for or self._share_after(mark)
            elif role is Role.GOODS:
                if asks_for_goods and not self.other_goods and self._takes_over(mark):
                    self.other_goods = self._noun(mark)
                elif (asks_for_goods or not head) and mark.end < start_of_noun and not self.leading_goods:
                    self.leading_goods = self._noun(mark)
            elif role in NOUNS and not self.accessory and self._names_accessory(mark):
                self.accessory = self._noun(mark)

    def _accessory_category(self) -> Noun | None:
        """Finds "Phone cases", but not "Phones & Accessories"."""
        category = self.listing.category
        if not (category and category.marks) or any(gap.strip(" -") for gap in category.gaps):
            return None
        start, end, sense = category.marks[-1]
        is_last = end == len(category.pieces) and LEXICON.stop.isdisjoint(category.pieces)
        is_accessory = is_last and sense.role in (Role.ACCESSORY, Role.MERCHANDISE) and sense not in self.query.senses
        return Noun(category.excerpt(start, end), sense, is_adjacent=False) if is_accessory else None

    def _start_of_inclusions(self) -> int:
        title = self.title
        starts = [start for start, _, sense in title.marks if sense.role in (Role.INCLUDES, Role.WITHOUT)]
        starts += [title.gaps.index(" + ")] if " + " in title.gaps else []
        return min([start for start in starts if start > self.start], default=len(title.pieces))

    def _share_after(self, fits: Mark) -> float:
        """Zero for "Shoes for men", and for a title that names the very thing ahead of "for"."""
        for start, _, sense in self.title.marks:
            is_audience = start == fits.end and sense.role in (Role.AUDIENCE, Role.PLATFORM)
            if is_audience or (start < fits.start and sense.role in NOUNS and sense in self.query.senses):
                return 0.0
        if fits.start - 1 in self.covered:
            return 0.0
        starts = [start for _, start, end, _ in self.findings.values() if end]
        return sum([start >= fits.end for start in starts]) / len(starts)

    def _names_accessory(self, mark: Mark) -> bool:
        if mark.sense.role is Role.PART:
            return self._takes_over(mark) or (mark.start == 0 and self.query.names_model)
        clause = "".join(self.title.gaps[self.end : mark.start + 1])
        return mark.sense.role is Role.MERCHANDISE or set(",;|").isdisjoint(clause)

    def _takes_over(self, mark: Mark) -> bool:
        """Whether the query's words only describe this noun: "coffee biscuits", "biscuits au café"."""
        title = self.title
        if mark.end <= self.start:
            return mark.end == self.start - 1 and self.follows_preposition
        between = range(self.end, mark.start + 1)
        is_apart = any(title.breaks_before(index) or title.pieces[index][0].isdigit() for index in between)
        return mark.end >= self.end and len(between) <= NOUN_REACH + 1 and not is_apart

    def _noun(self, mark: Mark) -> Noun:
        is_adjacent = self.start - 1 <= mark.end and mark.start <= self.end
        return Noun(self.title.excerpt(mark.start, mark.end), mark.sense, is_adjacent)
