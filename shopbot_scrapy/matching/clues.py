"""The features of the relevance model. Each is 0 when it has nothing to say.

relevance.toml holds their weights: after a change here, or to the word lists, run `make train`.
"""

import math
from heapq import nlargest

from shopbot_scrapy.matching.aspects import Aspect, Certainty
from shopbot_scrapy.matching.identity import likeness, price_ratio
from shopbot_scrapy.matching.kind_differences import kinship_of
from shopbot_scrapy.matching.lexicon import Role
from shopbot_scrapy.matching.model import SURE, Model
from shopbot_scrapy.matching.parsing.kinds import Flag, Kinship
from shopbot_scrapy.matching.parsing.nouns import Noun
from shopbot_scrapy.matching.pool import Contender, Pool
from shopbot_scrapy.matching.terms import TermType

Clues = dict[str, float]

BREVITY = 0.3  # the worth of a title that says nothing but the query, beside a score of 1
USUAL_SPREAD = 0.6  # of the logarithm of prices: shops differ by nearly a factor of two for one thing
LARGEST_SPREAD = 3.0
SMALL_PACK = 0.8  # more than that: a quarter of the usual pack is still an ordinary one
FEWEST_FOR_A_TREND = 6  # offers
LONG_NAME = 7  # letters; a shorter word ahead of a German or Romance head is more often a brand than a kind


class ClueReader:
    """Works on demand, since an offer that differs needs no estimate."""

    def __init__(self, pool: Pool, pair_model: Model | None = None) -> None:
        """Training passes a `pair_model` that has not seen the list's products."""
        self.pool, self._pair_model = pool, pair_model
        terms = pool.query.terms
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
            "has_every_term": not candidate.lacking,
            "has_part_number": candidate.has_part_number,
            "phrase_broken": bool(pool.intrusions(candidate)),
            "late_in_title": math.log1p(max(0, candidate.start - 3)) if candidate.title.text.isascii() else 0,
        }
        if Aspect.KIND not in pool.query.ignored:
            _add_kind(clues, pool, candidate)
        _add_likeness(clues, pool, candidate)
        if candidate.lacking:
            _add_omissions(clues, pool, candidate)
        return clues

    def _add_sameness(self, contest: list[Contender]) -> None:
        """What the same-product model says of a whole title. A shop seldom lists one product twice."""
        odds = list(map(self._sameness, contest))
        best, runner_up = nlargest(2, [*odds, -1])
        for each, own in zip(contest, odds, strict=True):
            lead = max(0, own - runner_up)
            self._standings[each] |= {"same_product": own, "likelier_product": best - own, "likeliest_product": lead}

    def _sameness(self, candidate: Contender) -> float:
        """From -1 to 1."""
        product, offer = self.pool.query.product, candidate.offer
        ratio = price_ratio(
            product.price if product and product.currency in (None, offer.currency) else None, offer.price
        )
        return max(-1, min(1, likeness(self.pool.query.title, candidate.title, ratio, self._pair_model) / SURE))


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


def _add_kind(clues: Clues, pool: Pool, candidate: Contender) -> None:
    asked, title, found = pool.query.title, candidate.title, candidate.difference
    wanted, head = asked.head, title.head
    has_own_number = head and not wanted and head.flags & {Flag.ADDON, Flag.SUPPLY} == {Flag.SUPPLY}
    if found and not has_own_number and found.aspect is not Aspect.MODEL:
        clues[f"perhaps_{found.aspect}" if found.aspect in (Aspect.ACCESSORY, Aspect.KIND) else "perhaps_a_variant"] = (
            min(found.certainty, Certainty.POSSIBLE) / 2
        )
    is_same_kind = kinship_of(asked, title) is Kinship.SAME
    is_in_its_name = is_same_kind and head and head.start < candidate.start < head.end
    clues["after_preposition"] = bool(candidate.covered) and candidate.follows_preposition and not is_in_its_name
    clues["names_an_edition"] = Role.EDITION in title.variant and Role.EDITION not in asked.variant
    if wanted:
        clues["same_kind"] = is_same_kind
        clues["kind_unsaid"] = not head
        clues["kind_in_doubt"] = bool(head and head.kinship_to(wanted) < Kinship.BROADER)
    if head and wanted and Flag.FOOD in wanted.flags:
        _add_food(clues, candidate, head, wanted)
        _add_content(clues, pool, candidate)


def _add_food(clues: Clues, candidate: Contender, head: Noun, wanted: Noun) -> None:
    """The signs that a food's name is only the flavour of something that the lexicon lacks."""
    title = candidate.title
    others = [noun for noun in title.nouns if Flag.FOOD in noun.flags and noun.kinship_to(wanted) < Kinship.BROADER]
    clues["a_food"] = 1
    clues["other_foods"] = math.log1p(len(others))
    clues["a_special_sort"] = set(head.kinds).isdisjoint(wanted.kinds) or not head.is_whole
    if Flag.FLAVOUR in wanted.flags:
        typed, said = candidate.query.title.said(wanted), title.said(head)
        word_ahead = title.piece(head.start - 1 - candidate.follows_preposition) if head.start > 1 else ""
        clues["flavour_in_singular"] = typed.startswith(said[:-1]) and len(said) < len(typed)
        clues["flavour_before_unknown"] = title.language == "en" and not title.ends_its_phrase(head)
        clues["flavour_after_unknown"] = title.language != "en" and len(word_ahead) >= LONG_NAME


def _add_content(clues: Clues, pool: Pool, candidate: Contender) -> None:
    """Among bags of almonds, one of 10 g is a sweet; among tins of tuna, one at a fifth a kilo is for the cat."""
    content, usual = candidate.title.content, pool.usual_content
    if content and usual and content.unit == usual.unit:
        smallness = math.log(usual.quantity / content.quantity)
        clues["small_pack"] = _oddness(smallness - SMALL_PACK)
        clues["odd_unit_price"] = _oddness(abs(math.log(pool.price_ratio(candidate)) + smallness))


def _oddness(spread: float) -> float:
    return max(0, min(spread, LARGEST_SPREAD) - USUAL_SPREAD)


def _add_likeness(clues: Clues, pool: Pool, candidate: Contender) -> None:
    """A price far from the leaders' counts against a title only as far as its words are unlike theirs."""
    resemblance = pool.resemblance(candidate)
    clues["resembles_leaders"] = (0.5 * candidate.is_leader) if resemblance is None else resemblance
    clues["worded_like_leaders"] = pool.typicality(candidate)
    spread = math.log(pool.price_ratio(candidate))
    if abs(spread) > USUAL_SPREAD and resemblance is not None and not candidate.title.content:
        oddness = _oddness(abs(spread)) * (1 - resemblance) * pool.has_odd_words(candidate)
        clues["oddly_dear" if spread > 0 else "oddly_cheap"] = oddness


def _add_omissions(clues: Clues, pool: Pool, candidate: Contender) -> None:
    lacking, title = candidate.lacking, candidate.title
    lacks_brand = not pool.brands.isdisjoint(lacking)
    rare = sum([term.weight * (1 - pool.shares[term]) for term in lacking if pool.shares[term]])
    clues["lacks_rare_words"] = rare / sum([term.weight for term in pool.query.terms])
    clues["lacks_brand"] = lacks_brand
    clues["another_brand"] = lacks_brand and title.piece(0) in pool.known_brands and 0 not in candidate.covered
    clues["lacks_variant"] = any(term.type is TermType.VARIANT for term in lacking)
