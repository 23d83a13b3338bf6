"""Finds one term of a query in an offer, or what the offer has in its place."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple
from urllib.parse import unquote

from shopbot_scrapy.items import Offer
from shopbot_scrapy.matching.lexicon import LEXICON
from shopbot_scrapy.matching.parsing.kinds import Kinship
from shopbot_scrapy.matching.parsing.models import LONG_CODE
from shopbot_scrapy.matching.parsing.quantities import UNITS
from shopbot_scrapy.matching.parsing.statements import facts_in
from shopbot_scrapy.matching.parsing.titles import Title, parse_title, title_of_offer
from shopbot_scrapy.matching.terms import LONG_WORD, Term, TermType
from shopbot_scrapy.matching.text import fold, singular

# How well a term was found.
EXACT, MISSPELT, LOOSE, ELSEWHERE, PARTIAL = 1.0, 0.9, 0.7, 0.6, 0.4

SHORTEST_PLURAL = 3
SHORTEST_IN_COMPOUND = 4
SMALL_NUMBER = 100  # below this, a number is easily met by chance
DENIAL_REACH = 4  # pieces
TEXT_LIMIT = 600

_PLURALS = frozenset({"", "s", "es"})
_ENDINGS = LEXICON.endings | {"", "ie", "in"}
_URL_PATH = re.compile(r"//[^/]*([^?#]*)")


class Finding(NamedTuple):
    quality: float
    start: int = 0
    end: int = 0
    """The pieces of the title that hold the term; none if it was found beside the title."""


ABSENT = Finding(0.0)


class Listing:
    """An offer's words. Most offers are judged by their title, so the record's text is read on demand."""

    def __init__(self, offer: Offer) -> None:
        self.offer = offer
        self.title = title_of_offer(offer)
        stated = (offer.brand, offer.mpn, offer.sku, offer.gtin, offer.condition, *offer.attributes.values())
        self.facts = parse_title(" | ".join(filter(None, stated))[:TEXT_LIMIT]) if any(stated) else None
        """What the shop states apart from the title, and is as good as the title."""

    @cached_property
    def context(self) -> str:
        """The rest of the record, and its link, which often spells out a title that was cut short."""
        offer = self.offer
        path = offer.url and _URL_PATH.search(offer.url)
        return fold(f"{offer.text[:TEXT_LIMIT].replace(offer.title, '')} | {unquote(path[1]) if path else ''}")

    @cached_property
    def _specified(self) -> list[str]:
        return list(facts_in(self.offer.specs))

    def has_all(self, terms: Iterable[Term], at_least: float = ELSEWHERE) -> bool:
        return all(self.find(term).quality >= at_least for term in terms if term.type is not TermType.FILLER)

    def find(self, term: Term, respellings: Iterable[str] = ()) -> Finding:
        """`respellings` are words of the titles that may be meant by the term."""
        title = self.title
        if term.type is TermType.DENIED and self.affirms(term):
            return ABSENT
        finding = find_in(title, term)
        if finding.quality == EXACT or term.type in (TermType.FILLER, TermType.DENIED):
            return finding
        for word in respellings:
            if word in title.pieces:
                start = title.pieces.index(word)
                return Finding(LOOSE if term.text.startswith(word) else MISSPELT, start, start + 1)
        beside = self._quality_beside_title(term)
        return Finding(beside) if beside > finding.quality else finding

    def affirms(self, term: Term) -> bool:
        """Whether the title has the word, and not after "without"."""
        quality, start, end = find_in(self.title, term)
        return quality == EXACT and not self.title.is_denied(start, end, DENIAL_REACH)

    def _quality_beside_title(self, term: Term) -> float:
        """A record is full of other numbers, so a bare one counts only where the title was cut short."""
        if not term.is_number and self.facts and find_in(self.facts, term).quality == EXACT:
            return EXACT
        if not term.is_number and any(find_in(parse_title(one), term).quality == EXACT for one in self._specified):
            return EXACT
        if term.type is TermType.WORD and self.title.category and find_in(self.title.category, term).quality == EXACT:
            return MISSPELT
        is_cut_short = self.title.text.endswith("...")
        if not is_cut_short and (term.is_number or term.type is TermType.VARIANT):
            return 0.0
        may_be_there = term.pieces[0][:SHORTEST_PLURAL] in self.context or term.related
        if may_be_there and find_in(parse_title(self.context), term).quality == EXACT:
            return EXACT if is_cut_short else ELSEWHERE
        return 0.0


def find_in(title: Title, term: Term) -> Finding:
    """The term in any spacing, form, unit or language; failing that, the best lesser match."""
    if term.quantity:
        return _size(title, term)
    finding = ABSENT
    if term.key in title.squeezed or not term.key.isascii() or term.type is TermType.PART_NUMBER:
        read = _number if term.is_number else _word if term.key.isalpha() or not term.key.isascii() else _code
        finding = read(title, term)
        if finding.quality == EXACT:
            return finding
    return _in_other_words(title, term) or finding


def _in_other_words(title: Title, term: Term) -> Finding | None:
    if term.nouns:
        found = [
            next((own for own in title.nouns if own.kinship_to(noun) is Kinship.SAME), None) for noun in term.nouns
        ]
        if all(found) and found[-1]:
            return Finding(EXACT, found[-1].start, found[-1].end)
    if term.sense:
        for start, end, sense in title.marks:
            if sense == term.sense and not (term.is_number and title.pieces[start] == term.key):
                return Finding(EXACT, start, end)
    for keys, quality in ((term.synonyms, EXACT), (term.related, LOOSE)):
        for key in keys:
            for start, end, head, tail in title.occurrences(key):
                if not head and _is_ending(key, tail):
                    return Finding(quality, start, end)
    return None


def _is_ending(key: str, tail: str) -> bool:
    if len(key) < SHORTEST_PLURAL:
        return not tail
    return tail in _PLURALS or ((len(key) >= LONG_WORD or not key.isascii()) and tail.removesuffix("s") in _ENDINGS)


def _word(title: Title, term: Term) -> Finding:
    """The end of a compound ("Eierkocher") is a lesser match, and its start ("Kettlebell") less still."""
    key, best = term.key, ABSENT
    for start, end, head, tail in title.occurrences(key):
        starts = not head or (head == term.before or head == singular(term.before))
        beyond = (key + tail).removeprefix(term.text)
        ends = _is_ending(key, tail) or _is_ending(key, beyond) or singular(beyond) == term.after
        if starts and ends:
            return Finding(EXACT, start, end)
        if end - start == 1 and len(key) >= SHORTEST_IN_COMPOUND and (starts or ends):
            quality = LOOSE if ends and len(head) >= SHORTEST_PLURAL else PARTIAL if starts else 0.0
            best = max(best, Finding(quality, start, end)) if quality else best
    return best if best.quality or len(term.pieces) <= 2 else _syllables(title, term)


def _syllables(title: Title, term: Term) -> Finding:
    """Without spaces a term may be several words, and a title may put others between them."""
    pairs = [term.key[at : at + 2] for at in range(len(term.key) - 1)]
    found = [each for pair in pairs if (each := next(title.occurrences(pair), None))]
    if len(found) * 2 <= len(pairs):
        return ABSENT
    return Finding(MISSPELT if len(found) >= len(pairs) - 1 > 1 else LOOSE, found[0].start, found[0].end)


def _number(title: Title, term: Term) -> Finding:
    """8 is also "v8" and "8.0", but not 8.5, 18, "8a" or "8 GB"."""
    best, is_small = ABSENT, float(term.key) < SMALL_NUMBER
    for start, end, head, tail in title.occurrences(term.key):
        if head or tail not in ("", ".0") or end - start > 1:
            continue
        before, after = title.piece(start - 1), title.piece(end)
        ends_a_code = title.is_glued(start) and before != "v" and not term.before.endswith(before)
        is_size = after in UNITS and after not in term.after and title.gaps[end] in ("", " ", "-")
        is_size = is_size and UNITS[after].dimension != "length" and any(size.start == start for size in title.sizes)
        is_suffixed = title.is_glued(end) and after not in UNITS and not (term.after and after.startswith(term.after))
        if not is_suffixed and not (is_small and (ends_a_code or is_size)):
            return Finding(EXACT, start, end)
        best = max(best, Finding(LOOSE if is_suffixed and not ends_a_code else PARTIAL, start, end))
    return best


def _code(title: Title, term: Term) -> Finding:
    """With a suffix more or less, or inside a longer code, it is a lesser match."""
    key, best = term.key, ABSENT
    for start, end, head, tail in title.occurrences(key):
        if key[-1].isdigit() and tail:
            continue
        is_suffixed = bool(tail) or (
            title.is_glued(end) and not (term.after and title.pieces[end].startswith(term.after))
        )
        if not is_suffixed and head in ("", term.before):
            return Finding(EXACT, start, end)
        if not head or (len(key) > LONG_CODE and not key[0].isdigit()):
            best = Finding(LOOSE, start, end)
    without_suffix = key.removesuffix(term.pieces[-1])
    if not best.quality and term.pieces[-1].isalpha() and len(without_suffix) >= LONG_CODE:
        for start, end, head, tail in title.occurrences(without_suffix):
            if not head and not tail:
                return Finding(PARTIAL if title.is_glued(end) else LOOSE, start, end)
    return best


def _size(title: Title, term: Term) -> Finding:
    """In any unit. The bare number, as in "QE55Q60" for 55 inches, is a lesser match."""
    for start, end, quantity, *_ in title.sizes:
        if term.quantity and quantity.equals(term.quantity):
            return Finding(EXACT, start, end)
    if term.quantity and title.content and title.content.amounts_to(term.quantity):
        return Finding(EXACT)
    for start, end, head, tail in title.occurrences(term.key):
        is_another_amount = any(size.start == start for size in title.sizes)  # the "8GB" of "2x8GB"
        if not (head or tail or is_another_amount) and len(term.pieces) > 1:
            return Finding(EXACT, start, end)
    number = next((piece for piece in term.pieces if piece[0].isdigit()), None)
    return Finding(LOOSE, at := title.pieces.index(number), at + 1) if number and number in title.pieces else ABSENT
