"""The features of the relevance model. Each is 0 when it has nothing to say.

relevance.toml holds their weights: after a change here, or to the word lists, run training/relevance.py.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from heapq import nlargest
from itertools import pairwise

from rapidfuzz import fuzz

from shopbot_scrapy.matching.aspects import Aspect
from shopbot_scrapy.matching.evidence import ABSENT
from shopbot_scrapy.matching.identity import likeness, price_ratio
from shopbot_scrapy.matching.kind_differences import kinship_of
from shopbot_scrapy.matching.lexicon import Role
from shopbot_scrapy.matching.model import SURE, Model
from shopbot_scrapy.matching.parsing.kinds import GRAMMARS, Flag, Kinship
from shopbot_scrapy.matching.parsing.models import LONG_CODE
from shopbot_scrapy.matching.parsing.nouns import Noun
from shopbot_scrapy.matching.pool import Contender, Pool
from shopbot_scrapy.matching.terms import SPECIFICATIONS, TermType

Clues = dict[str, float]

BREVITY = 0.3  # the worth of a title that says nothing but the query, beside a score of 1
USUAL_SPREAD = 0.6  # of the logarithm of prices: shops differ by nearly a factor of two for one thing
LARGEST_SPREAD = 3.0
FEWEST_FOR_A_TREND = 6  # offers


class ClueReader:
    """Works on demand, since the rules settle most offers without the model."""

    def __init__(self, pool: Pool, pair_model: Model | None = None) -> None:
        """Training passes a `pair_model` that has not seen the list's products."""
        self.pool, self._pair_model = pool, pair_model
        terms = pool.query.terms
        self._squeezed = "".join([piece for term in terms for piece in term.pieces])
        unheard_of = sum([term.weight for term in terms if not pool.shares[term]])
        self._unheard_of = unheard_of / sum([term.weight for term in terms])
        self._standings: dict[Contender, Clues] = {}
        self._trends: dict[str, float] = {}

    def clues(self, candidate: Contender) -> Clues:
        pool, shop = self.pool, candidate.offer.shop
        if candidate not in self._standings:
            contest = pool.shops[shop] if pool.query.names_one_product else pool.candidates
            self._standings |= _standings(pool, contest)
            if pool.query.is_long:
                self._add_sameness(contest)
        if shop not in self._trends:
            self._trends[shop] = _rank_trend(pool.shops[shop])
        clues = self._standings[candidate] | {
            "words_in_no_title": self._unheard_of,
            "late_in_list": (candidate.offer.position or 0) * self._trends[shop],
        }
        _add_wording(clues, pool, candidate)
        if Aspect.KIND not in pool.query.ignored:
            _add_kind(clues, pool, candidate)
        _add_likeness(clues, pool, candidate)
        if candidate.lacking:
            _add_omissions(clues, pool, candidate)
        if pool.query.names_model:
            _add_codes(clues, pool, candidate, self._squeezed)
        return clues

    def _add_sameness(self, contest: list[Contender]) -> None:
        """What the same-product model says of a whole title. A shop seldom lists one product twice."""
        query = self.pool.query
        odds = [
            max(
                -SURE,
                min(
                    SURE,
                    likeness(
                        query.title,
                        each.title,
                        price_ratio(
                            query.product
                            and query.product.currency in (None, each.offer.currency)
                            and query.product.price,
                            each.offer.price,
                        ),
                        self._pair_model,
                    ),
                ),
            )
            for each in contest
        ]
        best, runner_up = nlargest(2, [*odds, -SURE])
        for each, own in zip(contest, odds, strict=True):
            self._standings[each] |= {
                "same_product": own / SURE,
                "likelier_product": (best - own) / SURE,
                "likeliest_product": max(0, own - runner_up) / SURE,
            }


def _standings(pool: Pool, contest: list[Contender]) -> dict[Contender, Clues]:
    """A word that no title has says nothing, and the fewer titles have one, the more it decides."""
    weights = [(term, term.weight * (1.25 - share)) for term, share in pool.shares.items() if share]
    total = sum([weight for _, weight in weights]) or 1
    deciding = [sum([weight * each.qualities[term] for term, weight in weights]) / total for each in contest]
    fits = [each.score + BREVITY * len(each.covered) / (len(each.title.pieces) or 1) for each in contest]
    best_fit, best_score = max(fits), max([each.score for each in contest])
    runner_up = nlargest(2, deciding)[-1]
    complete = sum([not each.lacking for each in contest]) / len(contest)
    return {
        each: {
            "deciding_words": decided,
            "lead": max(0.0, decided - runner_up),
            "behind_best": best_fit - fit,
            "best_score": best_score,
            "share_complete": complete,
        }
        for each, decided, fit in zip(contest, deciding, fits, strict=True)
    }


def _rank_trend(offers: list[Contender]) -> float:
    """How fast matches thin out down a shop's list. A list in order of price or name has no trend."""
    ranked = sorted([(each.offer.position, each.coverage) for each in offers if each.offer.position])
    if len(ranked) < FEWEST_FOR_A_TREND:
        return 0.0
    half = len(ranked) // 2
    drop = sum([coverage for _, coverage in ranked[:half]]) - sum([coverage for _, coverage in ranked[-half:]])
    return max(0.0, drop / half / ranked[-1][0])


def _add_wording(clues: Clues, pool: Pool, candidate: Contender) -> None:
    findings = list(candidate.findings.values())
    in_order = [0 < first.end == second.start for first, second in pairwise(findings)]
    head = pool.query.head
    clues["has_every_term"] = not candidate.lacking
    clues["has_the_noun"] = candidate.qualities[head] if head else 1
    clues["same_word_order"] = sum(in_order) / len(in_order) if in_order else candidate.coverage
    clues["phrase_broken"] = bool(pool.intrusions(candidate))
    clues["late_in_title"] = math.log1p(max(0, candidate.start - 3)) if candidate.title.text.isascii() else 0


def _add_kind(clues: Clues, pool: Pool, candidate: Contender) -> None:
    asked, title = pool.query.title, candidate.title
    has_own_number = title.head and title.head.flags & {Flag.ADDON, Flag.SUPPLY} == {Flag.SUPPLY} and not asked.head
    if (found := candidate.difference) and not has_own_number:
        clues[f"perhaps_{found.aspect}" if found.aspect in (Aspect.ACCESSORY, Aspect.KIND) else "perhaps_a_variant"] = 1
    clues["names_an_edition"] = Role.EDITION in title.variant and Role.EDITION not in asked.variant
    is_named_itself = (
        title.language in GRAMMARS
        and title.head
        and kinship_of(asked, title) is Kinship.SAME
        and candidate.start >= title.head.start
        and title.head.start < candidate.start
    )
    clues["after_preposition"] = bool(candidate.covered) and candidate.follows_preposition and not is_named_itself
    if not (wanted := asked.head):
        return
    head = title.head
    clues["same_kind"] = kinship_of(asked, title) is Kinship.SAME
    clues["kind_unsaid"] = not head
    clues["kind_in_doubt"] = bool(head and head.kinship_to(wanted) < Kinship.BROADER)
    if head and Flag.FOOD in wanted.flags:
        _add_food(clues, pool, candidate, head, wanted)


def _add_food(clues: Clues, pool: Pool, candidate: Contender, head: Noun, wanted: Noun) -> None:
    """The signs that a food's name is only the flavour of something that the lexicon lacks."""
    title, asked = candidate.title, pool.query.title
    others = [noun for noun in title.nouns if Flag.FOOD in noun.flags and noun.kinship_to(wanted) < Kinship.BROADER]
    clues["a_food"] = 1
    clues["other_foods"] = math.log1p(len(others))
    clues["a_special_sort"] = set(head.kinds).isdisjoint(wanted.kinds) or not head.is_whole
    clues["unknown_word_follows"] = bool(candidate.follower)
    clues["many_other_words"] = math.log1p(sum(word.isalpha() and len(word) > 3 for word in candidate.own_words))
    if Flag.FLAVOUR in wanted.flags:
        is_singular = asked.said(wanted).startswith(title.said(head)[:-1]) and len(title.said(head)) < len(
            asked.said(wanted)
        )
        clues["flavour_in_singular"] = is_singular
        clues["flavour_before_unknown"] = bool(candidate.follower) and title.language == "en"
        clues["flavour_after_unknown"] = (
            title.language != "en"
            and head.start > 1
            and len(title.pieces[head.start - 1 - candidate.follows_preposition]) > 6
        )
    if (content := title.content) and pool.usual_content:
        clues["sold_by_another_unit"] = content.unit != pool.usual_content.unit
        if content.unit == pool.usual_content.unit:
            smallness = math.log(pool.usual_content.quantity / content.quantity)
            clues["small_pack"] = min(LARGEST_SPREAD, max(0, smallness - USUAL_SPREAD))
            clues["odd_unit_price"] = min(
                LARGEST_SPREAD, max(0, abs(math.log(pool.price_ratio(candidate)) + smallness) - USUAL_SPREAD)
            )


def _add_likeness(clues: Clues, pool: Pool, candidate: Contender) -> None:
    """A price far from the leaders' counts against a title only as far as its words are unlike theirs."""
    resemblance = pool.resemblance(candidate)
    clues["resembles_leaders"] = (0.5 * candidate.is_leader) if resemblance is None else resemblance
    clues["worded_like_leaders"] = pool.typicality(candidate)
    spread = math.log(pool.price_ratio(candidate))
    if abs(spread) > USUAL_SPREAD and resemblance is not None and pool.has_odd_words(candidate):
        oddness = (min(abs(spread), LARGEST_SPREAD) - USUAL_SPREAD) * (1 - resemblance)
        clues["oddly_dear" if spread > 0 else "oddly_cheap"] = 0 if candidate.title.content else oddness


def _add_omissions(clues: Clues, pool: Pool, candidate: Contender) -> None:
    lacking, title = candidate.lacking, candidate.title
    types = {term.type for term in lacking}
    lacks_brand = not pool.brands.isdisjoint(lacking)
    rare = sum([term.weight * (1 - pool.shares[term]) for term in lacking if pool.shares[term]])
    clues["lacks_rare_words"] = rare / sum([term.weight for term in pool.query.terms])
    clues["lacks_brand"] = lacks_brand
    clues["another_brand"] = lacks_brand and title.piece(0) in pool.known_brands and 0 not in candidate.covered
    clues["lacks_variant"] = TermType.VARIANT in types
    clues["lacks_size"] = not types.isdisjoint(SPECIFICATIONS)
    clues["another_number"] = TermType.MODEL in types and any(word[0].isdigit() for word in candidate.own_words)
    neighbours = list(_neighbours_of_stand_ins(candidate))
    clues["word_replaced"] = neighbours.count(2)
    clues["word_perhaps_replaced"] = neighbours.count(1)


def _neighbours_of_stand_ins(candidate: Contender) -> Iterator[int]:
    """For each lacking term, how many of its two neighbours have one of the title's own words in its place.

    "Sims 2 University Pack" gives 2 for the "nightlife" of "sims 2 nightlife pack".
    """
    title, own = candidate.title, candidate.own_words
    findings = [ABSENT, *candidate.findings.values(), ABSENT]
    for term, before, after in zip(candidate.findings, findings, findings[2:], strict=False):
        if term in candidate.lacking and term.type is not TermType.SIZE:
            follows = before.end > 0 and title.piece(before.end) in own and not title.breaks_before(before.end)
            precedes = after.end > 0 and title.piece(after.start - 1) in own and not title.breaks_before(after.start)
            yield 2 if follows and precedes and 0 < after.start - before.end <= 2 else follows or precedes


def _add_codes(clues: Clues, pool: Pool, candidate: Contender, squeezed_query: str) -> None:
    part_numbers = [term for term in pool.query.terms if term.type is TermType.PART_NUMBER]
    asked = [code for code in candidate.title.codes if code in squeezed_query]
    own = [code for code in candidate.title.codes if len(code) >= LONG_CODE and code not in asked]
    own = [code for code in own if not any(term.key in code for term in part_numbers)]
    lacking = [term.key for term in candidate.lacking if term.type in (TermType.MODEL, TermType.PART_NUMBER)]
    clues["shared_code_length"] = max(map(len, asked), default=0) / 10
    clues["similar_code"] = _closest(lacking, candidate.title.codes)
    if part_numbers:
        clues["has_part_number"] = max([candidate.qualities[term] for term in part_numbers])
        if not candidate.has_part_number:
            clues["another_part_number"] = bool(own)
            clues["lacks_listed_part_number"] = any(pool.shares[term] for term in part_numbers)


def _closest(asked: Sequence[str], codes: Iterable[str]) -> float:
    return max([fuzz.ratio(key, code) for key in asked for code in codes], default=0) / 100
