"""Offers that have the query's words but sell something else: its case, its upgrade, its bigger brother."""

import re
from typing import NamedTuple

from shopbot_scrapy.matching.evidence import Finding, Listing
from shopbot_scrapy.matching.lexicon import LEXICON
from shopbot_scrapy.matching.query import Query
from shopbot_scrapy.matching.terms import Kind
from shopbot_scrapy.matching.text import any_phrase, words_of

ACCESSORY = "an accessory"
DESCRIPTIVE_QUERY = 4  # plain words
PART_REACH = 1  # words between the product's name and "stand" in "laptop cooling stand"

_NOUNS = LEXICON.accessories | LEXICON.parts
_MARKS = _NOUNS.union(LEXICON.fits)
_FITS = re.compile(rf"{any_phrase(LEXICON.fits)}(?! (?:{'|'.join(sorted(LEXICON.audiences))})\b)")
_INCLUDES = re.compile(rf"(?<!compatible )(?<!kompatibel )(?<!\.){any_phrase(LEXICON.includes)}| w/| \+ | plus free ")
_NEXT_WORD = re.compile(r"[- ]?([a-z]+)\b(?![- ]?(?:hd|wide|fast|speed|thin|light|quiet|conditi))")
_BREAK = re.compile(r"[,;|(\d]")


class Lookalike(NamedTuple):
    reason: str
    is_certain: bool = True


def lookalike(query: Query, listing: Listing, findings: list[Finding], accessories: bool) -> Lookalike | None:
    placed = [finding for finding in findings if finding.match]
    if query.names_model and (variant := _variant(query, listing.title, placed)):
        return Lookalike(f"another model: {variant}")
    if kinds := query.unwanted.found_in(listing.title, listing.words):
        return Lookalike(kinds[0], is_certain=not _has_part_number(placed))
    if accessories and placed and not _MARKS.isdisjoint(listing.words):
        return _accessory(query, listing, [finding.match for finding in placed if finding.match], findings)
    return None


def _variant(query: Query, title: str, placed: list[Finding]) -> str | None:
    """ "S24 Ultra" for S24, and "iPad Pro 11" for iPad 11. A part number leaves no room for doubt."""
    model_starts = {f.match.start() for f in placed if f.match and f.term.kind is Kind.MODEL}
    for term, _, match, _ in placed:
        following = match and _NEXT_WORD.match(title, match.end())
        if not (match and following) or following[1] not in LEXICON.variants or following[1] in query.asked:
            continue
        if any(f.match and f.match.start() == following.start(1) for f in placed):
            continue
        ends_name = term.kind is Kind.VARIANT or (term.kind is Kind.MODEL and not term.is_part_number)
        if ends_name or following.end() + 1 in model_starts and not _has_part_number(placed):
            return title[match.start() : following.end()]
    return None


def _accessory(query: Query, listing: Listing, matches: list[re.Match[str]], found: list[Finding]) -> Lookalike | None:
    title = listing.title
    extras = _INCLUDES.search(title)
    head = title[: extras.start()] if extras else title
    fits = _FITS.search(head)
    wants_accessory = not _NOUNS.isdisjoint(query.asked)
    if fits and fits.start() and query.asked.isdisjoint(LEXICON.fits) and not wants_accessory:
        ahead = [match for match in matches if match.start() < fits.start()]
        is_maker_only = len(ahead) == 1 < len(matches) and ahead[0].start() == 0 and ahead[0].end() + 1 < fits.start()
        if not ahead or (is_maker_only and not _has_part_number([f for f in found if f.match in ahead])):
            return Lookalike(ACCESSORY)
    if wants_accessory or not _sells_accessory(query, head, matches):
        return None
    return Lookalike(ACCESSORY, is_certain=not _may_be_meant(query, listing, matches, found))


def _sells_accessory(query: Query, head: str, matches: list[re.Match[str]]) -> bool:
    """Whether the noun that the title turns on is an accessory's."""
    end = max(match.end() for match in matches)
    ahead, behind = words_of(head[:end]), head[end:]
    near = words_of(_BREAK.split(behind, maxsplit=1)[0])[: PART_REACH + 1]
    clause = words_of(re.split("[,;|]", behind, maxsplit=1)[0])
    return not (LEXICON.accessories.isdisjoint(ahead + clause) and LEXICON.parts.isdisjoint(near))


def _may_be_meant(query: Query, listing: Listing, matches: list[re.Match[str]], found: list[Finding]) -> bool:
    """ "Arkon CMP114" and "Belkin" ask for a mount or a cable without saying so."""
    if _has_part_number(found):
        return True
    if not any(match.start() == 0 for match in matches):
        return False
    is_maker = len(query.terms) == 1 and _NOUNS.isdisjoint(listing.words[1:2]) and not query.names_model
    return is_maker or len(query.plain_words) >= DESCRIPTIVE_QUERY


def _has_part_number(findings: list[Finding]) -> bool:
    return any(finding.term.is_part_number and finding.quality for finding in findings)
