"""Offers that have the query's words but sell something else: its case, its upgrade, its bigger brother."""

import re
from typing import NamedTuple

from shopbot_scrapy.matching.evidence import EXACT, Evidence
from shopbot_scrapy.matching.lexicon import LEXICON
from shopbot_scrapy.matching.query import Query
from shopbot_scrapy.matching.spellings import YEAR
from shopbot_scrapy.matching.terms import Kind, Term
from shopbot_scrapy.matching.text import any_phrase, words_of

ACCESSORY = "an accessory"
DESCRIPTIVE_QUERY = 3  # plain words
PART_REACH = 2  # words after the product's name, as in "laptop cooling stand"

_NOUNS = LEXICON.accessories | LEXICON.parts
_CLUES = _NOUNS.union(LEXICON.fits)
_FITS = re.compile(rf"{any_phrase(LEXICON.fits)}(?! {any_phrase(LEXICON.audiences)})")
_INCLUDES = re.compile(rf"(?<!compatible )(?<!kompatibel )(?<!\.){any_phrase(LEXICON.includes)}| \+ ")
_NO_ACCESSORY = re.compile(rf"{any_phrase(LEXICON.not_accessories)}|(?<=[\d ])(?:k?g|lb|oz) bag")
_NEXT_WORD = re.compile(rf"[- ]?\(?(?:mark |mk ?)?([a-z]+)\b(?![- ]{any_phrase(LEXICON.praise)})")
_SUFFIXED = re.compile(r"\b[a-z]*\d+[a-z]\b")
_CLAUSE_END = re.compile(r"[,;|]")
_PHRASE_END = re.compile(r"[,;|(]|\b\d")


class Lookalike(NamedTuple):
    reason: str
    is_certain: bool = True


def lookalike(query: Query, evidence: Evidence) -> Lookalike | None:
    listing = evidence.listing
    if variant := _variant(query, evidence):
        return Lookalike(f"another model: {variant}")
    if kinds := query.unwanted.found_in(listing.title, listing.words):
        return Lookalike(kinds[0], is_certain=not evidence.part_numbers)
    if query.shuns_accessories and not _CLUES.isdisjoint(listing.words) and evidence.matches:
        extras = _INCLUDES.search(listing.title)
        head = listing.title[: extras.start()] if extras else listing.title
        return _made_for_it(query, evidence, head) or _named_as_accessory(query, evidence, head)
    return None


def _variant(query: Query, evidence: Evidence) -> str | None:
    """Finds "S24 Ultra" for S24, "iPad Pro 11" for iPad 11, and "Pixel 8a" for Pixel 8."""
    title = evidence.listing.title
    for term, quality, match, _ in evidence.findings:
        if not match or any(part_number is not term for part_number in evidence.part_numbers):
            continue
        is_short_model = term.kind is Kind.MODEL and not term.is_part_number
        if quality < EXACT and is_short_model and (suffixed := _SUFFIXED.match(title, match.start())):
            return suffixed[0]
        following = _NEXT_WORD.match(title, match.end())
        if not following or following[1] not in LEXICON.variants or following[1] in query.asked:
            continue
        term_at = {finding.match.start(): finding.term for finding in evidence.findings if finding.match}
        is_in_name = term.kind in (Kind.MODEL, Kind.VARIANT) or _is_model(term_at.get(following.end() + 1))
        if is_in_name and following.start(1) not in term_at:
            return title[match.start() : following.end()]
    return None


def _is_model(term: Term | None) -> bool:
    return term is not None and term.kind is Kind.MODEL and not re.fullmatch(YEAR, term.text)


def _made_for_it(query: Query, evidence: Evidence, head: str) -> Lookalike | None:
    """Finds "Glass for Galaxy S24", where the query's words come after "for", or all but the maker's name do."""
    fits = _FITS.search(head, 1)
    if not fits or not query.asked.isdisjoint(LEXICON.fits):
        return None
    ahead = [match for match in evidence.matches if match.start() < fits.start()]
    if not ahead:
        return Lookalike(ACCESSORY)
    maker = ahead[0]
    if len(ahead) == 1 < len(evidence.matches) and maker.start() == 0 and head[maker.end() : fits.start()].strip():
        return Lookalike(ACCESSORY, is_certain=not evidence.part_numbers)
    return None


def _named_as_accessory(query: Query, evidence: Evidence, head: str) -> Lookalike | None:
    """Finds "Galaxy S24 Cover" and "Laptop Stand", but neither "Stand Mixer" nor "Kettle, removable filter"."""
    end = max(match.end() for match in evidence.matches)
    head = _NO_ACCESSORY.sub(lambda phrase: "_" * len(phrase[0]), head)
    clause = head[:end] + _CLAUSE_END.split(head[end:])[0]
    near = _PHRASE_END.split(head[end:])[0].split()[:PART_REACH]
    if LEXICON.accessories.isdisjoint(words_of(clause)) and LEXICON.parts.isdisjoint(words_of(" ".join(near))):
        return None
    if len(query.terms) == 1 and not query.names_model:  # "Watch Strap" is one; "Watch Leather Strap" may not be
        return Lookalike(ACCESSORY, is_certain=not _NOUNS.isdisjoint(near[:1]))
    # A part number or a long description can ask for an accessory without saying so.
    is_described = evidence.leads_title and not query.names_model and len(query.plain_words) >= DESCRIPTIVE_QUERY
    return Lookalike(ACCESSORY, is_certain=not (evidence.part_numbers or is_described))
