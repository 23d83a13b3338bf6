"""What is certain without the model: another size, a case for the thing, or a plain match."""

from typing import Literal, NamedTuple

from shopbot_scrapy.gtin import read_gtin
from shopbot_scrapy.items import Match
from shopbot_scrapy.matching.comparison import Noun
from shopbot_scrapy.matching.evidence import MISSPELT
from shopbot_scrapy.matching.lexicon import Role
from shopbot_scrapy.matching.pool import PART_PRICE, Contender, Pool
from shopbot_scrapy.matching.quantities import UNITS
from shopbot_scrapy.matching.terms import Kind, Term
from shopbot_scrapy.matching.titles import NOUNS

LIKE_PRICE = 0.75  # above it, an accessory that a title mentions in passing probably comes with the thing
PLAIN_SPREAD, PLAIN_SPREAD_OF_A_MODEL = 10, 4  # times the usual price, either way
PLAIN_GAPS = 3  # other pieces among the query's
PLAIN_START = 8  # pieces; words that come later may only be keywords
LONGEST_REASON = 3  # terms
BRIEF_QUERY = 3  # terms
DESCRIPTION = 3  # words, which may describe an accessory without naming it
PART_REACH = 3  # pieces
FEW_HITS = 5  # a longer list for a number that no title shows is padding
HIT = 0.6  # the relevance of a lone hit
ACCESSORY, ANOTHER_KIND = "an accessory", "another kind of thing"


class Verdict(NamedTuple):
    match: Match
    relevance: float
    reason: str | None = None


class Objection(NamedTuple):
    match: Literal["near", "other"]
    """The best that the offer can be."""
    reason: str


def objection(pool: Pool, candidate: Contender) -> Objection | None:
    return _another_thing(pool, candidate) or _accessory(pool, candidate) or _another_version(pool, candidate)


def omission(pool: Pool, candidate: Contender) -> Objection | None:
    """In a query of up to three terms each one counts. In one of four, a plain word may be left to the model."""
    query = pool.query
    if query.is_long or candidate.has_part_number:
        return None
    needed = [
        term
        for term in candidate.lacking
        if len(query.terms) <= BRIEF_QUERY
        or term.kind in (Kind.MODEL, Kind.PART_NUMBER, Kind.VARIANT)
        or (pool.complete and (query.has_numbers or term in pool.brands or term.kind is not Kind.WORD))
    ]
    return Objection("near", not_mentioned(needed)) if needed else None


def not_mentioned(terms: list[Term]) -> str:
    return f"does not mention {', '.join([term.text for term in terms[:LONGEST_REASON]])}"


def is_plain_match(pool: Pool, candidate: Contender) -> bool:
    """Whether it has the whole query, and nothing in its title or price speaks against it."""
    if candidate.is_doubtful or candidate.made_for or candidate.follows_preposition:
        return False
    if min(candidate.qualities.values()) < MISSPELT:
        return False
    if candidate.leading_goods or candidate.start > PLAIN_START or pool.intrusions(candidate):
        return False
    if candidate.end - candidate.start - len(candidate.covered) > PLAIN_GAPS and len(pool.query.terms) > 2:
        return False
    if pool.query.names_model and candidate.names(Role.EDITION):
        return False
    spread = PLAIN_SPREAD_OF_A_MODEL if pool.query.names_model else PLAIN_SPREAD
    return 1 / spread < pool.price_ratio(candidate) < spread or not candidate.own_words


def hit_for_number(pool: Pool, candidate: Contender) -> Verdict | None:
    """For a query that is a GTIN or a part number: shops find products by numbers that their lists do not show."""
    query, offer = pool.query, candidate.offer
    if query.barcode and read_gtin(offer.gtin):
        is_same = read_gtin(offer.gtin) == query.barcode
        return Verdict("exact", 1.0) if is_same else Verdict("other", 0.0, f"another GTIN: {offer.gtin}")
    hits = pool.shops[offer.shop]
    if not candidate.lacking or candidate.rivals or len(hits) > FEW_HITS or not all(hit.lacking for hit in hits):
        return None
    if pool.has_complete_twin(candidate) or (query.barcode and len(hits) == 1 and not pool.complete):
        return Verdict("exact", HIT)
    return Verdict("near", HIT / len(hits), f"found by the shop, but does not show {query.terms[0].text}")


def _another_thing(pool: Pool, candidate: Contender) -> Objection | None:
    if pool.query.is_long or candidate.has_part_number:
        return None
    if (goods := candidate.other_goods) and (goods.is_adjacent or pool.complete):
        return Objection("other" if goods.is_adjacent and pool.complete else "near", f"{ANOTHER_KIND}: {goods.text}")
    goods = candidate.leading_goods  # the laptop that has the memory
    if goods and pool.price_ratio(candidate) * PART_PRICE > 1 and goods.sense not in pool.usual_kinds:
        return Objection("other", f"{ANOTHER_KIND}: {goods.text}")
    head = pool.query.head
    if not (head and head.sense and head.sense.role in NOUNS and head in candidate.lacking):
        return None
    nouns = [mark for mark in candidate.extras if mark.sense.role in NOUNS]
    if head.sense.role is not Role.GOODS:
        is_what_it_fits = pool.query.names_model and all(mark.sense.role is Role.GOODS for mark in nouns)
        return Objection("other", not_mentioned([head])) if is_what_it_fits else None
    if len(nouns) == 1 and nouns[0].sense.role is Role.GOODS and pool.complete and not pool.resemblance(candidate):
        return Objection("other", f"{ANOTHER_KIND}: {candidate.title.excerpt(nouns[0].start, nouns[0].end)}")
    return None


def _accessory(pool: Pool, candidate: Contender) -> Objection | None:
    """A long query, or a part number, can ask for an accessory without saying so."""
    query, noun = pool.query, candidate.accessory
    if query.is_long and not pool.complete:
        is_named = noun and noun.sense.role is Role.ACCESSORY and Role.GOODS in query.roles
        is_likely = candidate.made_for == 1 or (is_named and not query.asks_for_accessory)
        return Objection("near", f"perhaps {ACCESSORY}") if is_likely else None
    if candidate.made_for >= 0.5:
        return Objection("other" if query.names_model or pool.complete or noun else "near", ACCESSORY)
    if query.is_long or query.asks_for_accessory:
        return None
    if noun:
        return _named_accessory(pool, candidate, noun)
    if candidate.is_tagged:
        return Objection("near", "far cheaper, and perhaps made for it")
    if pool.price_ratio(candidate) < PART_PRICE and (word := _name_of_part(pool, candidate)):
        return Objection("near", f"far cheaper, and perhaps a part: {word}")
    return None


def _named_accessory(pool: Pool, candidate: Contender, noun: Noun) -> Objection | None:
    query = pool.query
    is_merchandise = noun.sense.role is Role.MERCHANDISE
    is_priced_alike = bool(candidate.price and pool.complete) and pool.price_ratio(candidate) >= LIKE_PRICE
    if is_priced_alike and not is_merchandise and (candidate.has_part_number or not noun.is_adjacent):
        return None
    reason = f"merchandise: {noun.text}" if is_merchandise else f"{ACCESSORY}: {noun.text}"
    is_described = candidate.start == 0 and sum(term.kind is Kind.WORD for term in query.terms) >= DESCRIPTION
    if candidate.has_part_number or is_described:
        return Objection("other", reason) if pool.complete else None
    if query.names_model and Role.GOODS not in query.roles and not is_merchandise and pool.sells_one_accessory:
        return Objection("near", f"perhaps {reason}")
    if query.names_model or (Role.GOODS in query.roles and (noun.is_adjacent or pool.complete)):
        return Objection("other", reason)
    if pool.complete and (noun.is_adjacent or is_merchandise) and query.terms[-1].text not in pool.known_brands:
        return Objection("other", reason)
    return None


def _name_of_part(pool: Pool, candidate: Contender) -> str | None:
    """A word soon after the query's that few other offers have, and that is no colour or the like."""
    title = candidate.title
    if not pool.asks_for_one_product:
        is_exception = candidate in pool.with_lone_follower and 3 * len(pool.with_lone_follower) <= len(pool.leaders)
        return candidate.follower if is_exception and not candidate.is_sold_by_amount else None
    known = {index for mark in title.marks if mark.sense.role not in NOUNS for index in range(mark.start, mark.end)}
    for index in range(candidate.end, min(candidate.end + PART_REACH, len(title.pieces))):
        word = title.pieces[index]
        if word.isalpha() and index not in known and not title.is_glued(index) and pool.is_odd_word(candidate, word):
            return word
    return None


def _another_version(pool: Pool, candidate: Contender) -> Objection | None:
    """A whole part number outweighs the rest, of which shops disagree."""
    if candidate.has_part_number and pool.query.is_long:
        return None
    if candidate.unwanted:
        return Objection("near", candidate.unwanted)
    if candidate.variant:
        return Objection("near", f"another model: {candidate.variant}")
    for term, word in pool.intrusions(candidate).items():
        if term.kind is Kind.MODEL and word not in UNITS:
            return Objection("near", f"another model: {word} {term.text}")
    for term, rival in candidate.rivals.items():
        return Objection("near", f"has {rival}" if term.kind is Kind.DENIED else f"another {_aspect(term)}: {rival}")
    return None


def _aspect(term: Term) -> str:
    if term.quantity:
        return "size"
    return term.sense.role if term.sense and term.kind is Kind.TRAIT else "model"
