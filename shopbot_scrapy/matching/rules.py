"""What is certain without the model: another size, a case for the thing, or a plain match."""

from itertools import pairwise
from typing import Literal, NamedTuple

from shopbot_scrapy.items import Match
from shopbot_scrapy.matching.comparison import Noun
from shopbot_scrapy.matching.evidence import MISSPELT
from shopbot_scrapy.matching.lexicon import Role
from shopbot_scrapy.matching.pool import Candidate, Pool
from shopbot_scrapy.matching.terms import Kind, Term
from shopbot_scrapy.matching.titles import NOUNS

PART_PRICE = 0.4  # of the usual price; below it, a word of its own after a model's name marks a part
LIKE_PRICE = 0.75  # above it, an accessory that a title mentions in passing probably comes with the thing
PLAIN_PRICES = (0.25, 4)
PART_REACH = 3  # pieces
FEW_HITS = 5  # a longer list for a number that no title shows is padding
HIT = 0.6  # the relevance of a lone hit
ACCESSORY = "an accessory"


class Verdict(NamedTuple):
    match: Match
    relevance: float
    reason: str | None = None


class Objection(NamedTuple):
    match: Literal["near", "other"]
    """The best that the offer can be."""
    reason: str


def objection(pool: Pool, candidate: Candidate) -> Objection | None:
    return _another_thing(pool, candidate) or _accessory(pool, candidate) or _another_version(pool, candidate)


def is_plain_match(pool: Pool, candidate: Candidate) -> bool:
    """Whether it has the whole query, and nothing in its title or price speaks against it."""
    if candidate.is_doubtful or candidate.made_for or candidate.follows_preposition:
        return False
    if any(candidate.quality(term) < MISSPELT for term in pool.query.terms):
        return False
    if pool.query.names_model and (candidate.names(Role.EDITION) or _is_name_split(candidate)):
        return False
    low, high = PLAIN_PRICES
    return not pool.query.names_model or low < pool.price_ratio(candidate) < high or not candidate.own_words


def hit_for_number(pool: Pool, candidate: Candidate) -> Verdict | None:
    """For a query that is a GTIN or a part number: shops find products by numbers that their lists do not show."""
    query, offer = pool.query, candidate.offer
    if query.barcode and offer.gtin:
        is_same = offer.gtin.lstrip("0") == query.barcode.lstrip("0")  # a UPC is its EAN less a leading zero
        return Verdict("exact", 1.0) if is_same else Verdict("other", 0.0, f"another GTIN: {offer.gtin}")
    hits = pool.shops[offer.shop]
    if not candidate.lacking or candidate.rivals or len(hits) > FEW_HITS or not all(hit.lacking for hit in hits):
        return None
    if pool.has_complete_twin(candidate) or (query.barcode and len(hits) == 1 and not pool.complete):
        return Verdict("exact", HIT)
    return Verdict("near", HIT / len(hits), f"found by the shop, but does not show {query.terms[0].text}")


def _is_name_split(candidate: Candidate) -> bool:
    """As "Pi 4" is in "Pi Compute Module 4"."""
    return any(
        term.kind is Kind.MODEL and 0 < before.end < finding.start and candidate.title.pieces[before.end].isalpha()
        for (_, before), (term, finding) in pairwise(candidate.findings.items())
    )


def _another_thing(pool: Pool, candidate: Candidate) -> Objection | None:
    query, goods = pool.query, candidate.other_goods
    if goods and goods.is_adjacent and not query.is_long and not candidate.has_part_number:
        return Objection("other" if pool.complete else "near", f"another kind of thing: {goods.text}")
    if not candidate.lacking or query.is_long or candidate.has_part_number:
        return None
    head = query.head
    if head and head in candidate.lacking and head.sense and head.sense.role in NOUNS:
        if (
            head.sense.role is not Role.GOODS
            and query.names_model
            and not any(map(candidate.names, NOUNS - {Role.GOODS}))
        ):
            return Objection("other", f"does not mention {head.text}")  # the phone itself, when its case was asked for
        first = next((mark for mark in candidate.extras if mark.sense.role is Role.GOODS), None)
        if first and head.sense.role is Role.GOODS and pool.complete and not pool.resemblance(candidate):
            return Objection("other", f"another kind of thing: {candidate.title.excerpt(first.start, first.end)}")
    return None


def _accessory(pool: Pool, candidate: Candidate) -> Objection | None:
    """A long query, or a part number, can ask for an accessory without saying so."""
    query, noun = pool.query, candidate.accessory
    if query.is_long and not pool.complete:
        return None
    if candidate.made_for >= 0.5:
        return Objection("other" if query.names_model or pool.complete or noun else "near", ACCESSORY)
    if query.is_long or query.asks_for_accessory:
        return None
    if noun:
        return _named_accessory(pool, candidate, noun)
    if pool.price_ratio(candidate) < PART_PRICE and (word := _name_of_part(pool, candidate)):
        return Objection("near", f"far cheaper, and perhaps a part: {word}")
    return None


def _named_accessory(pool: Pool, candidate: Candidate, noun: Noun) -> Objection | None:
    query = pool.query
    is_merchandise = noun.sense.role is Role.MERCHANDISE
    is_priced_alike = bool(candidate.price and pool.complete) and pool.price_ratio(candidate) >= LIKE_PRICE
    if is_priced_alike and not is_merchandise and (candidate.has_part_number or not noun.is_adjacent):
        return None
    reason = f"merchandise: {noun.text}" if is_merchandise else f"{ACCESSORY}: {noun.text}"
    if candidate.has_part_number:
        return Objection("other", reason) if pool.complete else None
    if query.names_model or (Role.GOODS in query.roles and (noun.is_adjacent or pool.complete)):
        return Objection("other", reason)
    if pool.complete and (noun.is_adjacent or is_merchandise) and query.terms[-1].text not in pool.known_brands:
        return Objection("other", reason)
    return None


def _name_of_part(pool: Pool, candidate: Candidate) -> str | None:
    """A word soon after the query's that few other offers have, and that is no colour or the like."""
    title = candidate.title
    if not pool.query.names_model:
        is_exception = candidate in pool.with_lone_follower and 3 * len(pool.with_lone_follower) <= len(pool.leaders)
        return candidate.follower if is_exception and not candidate.is_sold_by_amount else None
    known = {index for mark in title.marks if mark.sense.role not in NOUNS for index in range(mark.start, mark.end)}
    for index in range(candidate.end, min(candidate.end + PART_REACH, len(title.pieces))):
        word = title.pieces[index]
        if word.isalpha() and index not in known and not title.is_glued(index) and pool.is_odd_word(candidate, word):
            return word
    return None


def _another_version(pool: Pool, candidate: Candidate) -> Objection | None:
    """A whole part number outweighs the rest, of which shops disagree."""
    if candidate.has_part_number and pool.query.is_long:
        return None
    if candidate.unwanted:
        return Objection("near", candidate.unwanted)
    if candidate.variant:
        return Objection("near", f"another model: {candidate.variant}")
    for term, rival in candidate.rivals.items():
        return Objection("near", f"has {rival}" if term.kind is Kind.DENIED else f"another {_aspect(term)}: {rival}")
    if not pool.query.is_long and not candidate.has_part_number:
        for term in candidate.lacking:
            if term.kind in (Kind.MODEL, Kind.PART_NUMBER, Kind.VARIANT) or (term in pool.brands and pool.complete):
                return Objection("near", f"does not mention {term.text}")
    return None


def _aspect(term: Term) -> str:
    if term.quantity:
        return "size"
    return term.sense.role if term.sense and term.kind is Kind.TRAIT else "model"
