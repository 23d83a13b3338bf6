"""What the whole list says about the query: which words are brands, which go unsaid, and what the thing costs."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, pairwise
from operator import mul
from statistics import median_high

from shopbot_scrapy.matching.aspects import Aspect, Certainty
from shopbot_scrapy.matching.comparison import Comparison
from shopbot_scrapy.matching.evidence import LOOSE, Listing
from shopbot_scrapy.matching.kind_differences import kinship_of
from shopbot_scrapy.matching.lexicon import LEXICON, Role
from shopbot_scrapy.matching.parsing.content import Content
from shopbot_scrapy.matching.parsing.kinds import Flag, Kind, Kinship
from shopbot_scrapy.matching.parsing.models import LONG_CODE
from shopbot_scrapy.matching.query import Query
from shopbot_scrapy.matching.spelling import respellings
from shopbot_scrapy.matching.terms import LONG_WORD, NUMBERED, SPECIFICATIONS, Term, TermType

DOUBT = 0.25  # what a sign of another product takes from a candidate's score
AS_GOOD = 0.05  # a score this near to the best is a leader's
FEWEST_SHARED = 4  # words
MOST_UNSAID = 3  # words
MEASURES = ("kg", "l")
PART_PRICE = 0.4  # of the usual price; below it, an offer may be a part of the thing, or made for it


class Contender(Comparison):
    """An offer among its rivals. The pool fills in what only the list can tell."""

    price: float | None
    """In the list's one currency."""
    qualities: dict[Term, float]
    """How well it has each term. A word that goes without saying counts in full, and leaves `lacking`."""
    coverage: float
    """The share of the query's weight that it has."""
    score: float
    """A first estimate: coverage, less doubt."""
    is_leader: bool


class Pool:
    """The offers of all shops for one query."""

    def __init__(
        self, query: Query, listings: Sequence[Listing], prices: Sequence[float | None], known_brands: Collection[str]
    ) -> None:
        self.known_brands, self._stated_brands = known_brands, {listing.title.brand for listing in listings}
        if all(map(self._is_known_brand, query.terms)):  # a maker's accessories are its goods too
            query = replace(query, ignored=query.ignored | {Aspect.ACCESSORY})
        self.query = query
        self._weight = sum([term.weight for term in query.terms])
        counts = Counter(chain.from_iterable([set(listing.title.pieces) for listing in listings]))
        meant = {term: respellings(term, counts) for term in query.terms}
        self.candidates = candidates = [Contender(query, listing, meant) for listing in listings]
        self.shops: dict[str, list[Contender]] = defaultdict(list)
        for candidate, price in zip(candidates, prices, strict=True):
            candidate.price = price
            self.shops[candidate.offer.shop].append(candidate)
        having = {term: [each for each in candidates if term not in each.lacking] for term in query.terms}
        self.shares = {term: len(offers) / len(candidates) for term, offers in having.items()}
        """Of the offers that have each term."""
        self.brands = {term for term, offers in having.items() if self._is_brand(term, offers)}
        self._shops_that_say = {term: {each.offer.shop for each in offers} for term, offers in having.items()}
        self.complete = self._complete()
        """Those that have every term, with no sign of being something else."""
        self._score()
        self.complete = self._complete()  # now with the titles in which a word goes without saying
        best = max([candidate.score for candidate in candidates])
        for candidate in candidates:
            candidate.is_leader = candidate.score >= best - AS_GOOD
        self.leaders = [candidate for candidate in candidates if candidate.is_leader]
        self._leaders_words = Counter(chain.from_iterable([each.own_words for each in self.leaders]))
        named_first = [each for each in self.leaders if not each.ends_on_a_name]
        self.usual_price = _usual_price(named_first or self.leaders)
        self._infer_kind()

    @property
    def asks_for_one_product(self) -> bool:
        """By its number, or by a maker and a name that is no kind of goods, as in "nintendo switch"."""
        first, *rest = self.query.terms
        return self.query.names_model or (bool(rest) and self._is_known_brand(first) and not self.query.title.nouns)

    def resemblance(self, candidate: Contender) -> float | None:
        """The largest share of the other leaders that have one of its own words, if there is anything to compare."""
        others = len(self.leaders) - candidate.is_leader
        if not (others and candidate.own_words):
            return None
        return (max(map(self._leaders_words.__getitem__, candidate.own_words)) - candidate.is_leader) / others

    def is_worded_like_leaders(self, candidate: Contender) -> bool:
        """More than by one brand that one or two of them have."""
        return sum(map(self._leaders_words.__getitem__, candidate.own_words)) > 2

    def typicality(self, candidate: Contender) -> float:
        """How much of its own wording the other leaders share."""
        others, own = len(self.leaders) - candidate.is_leader, candidate.own_words
        if not (others and own):
            return 0.0
        shared = sum(map(self._leaders_words.__getitem__, own)) - candidate.is_leader * len(own)
        return shared / others / math.sqrt(len(own))

    def intrusions(self, candidate: Contender) -> dict[Term, str]:
        """Its words inside a name that other offers have in one piece, and without that word: "Galaxy Tab S9"."""
        between = candidate.words_between.items()
        return {term: word for term, word in between if term in self._names and word not in self._names[term]}

    @cached_property
    def _names(self) -> dict[Term, set[str]]:
        """The terms that continue a name, each with the other words of the complete offers that show it so."""
        names: dict[Term, set[str]] = {}
        for previous, term in pairwise(self.query.terms):
            joined = [each for each in self.complete if 0 < each.findings[previous].end == each.findings[term].start]
            is_described = previous.type is TermType.TRAIT  # "Men's Road Running Shoes"
            if joined and not (is_described or previous.quantity or term.quantity or self._is_maker(previous, term)):
                names[term] = set().union(*(each.own_words for each in joined))
        return names

    def _is_maker(self, term: Term, following: Term) -> bool:
        """Shops put a range or a kind of thing after the maker: "Varn SSD 990"."""
        if not self.query.names_model:
            return False
        leads_a_name = term is self.query.terms[0] and term in self.brands and following.type is TermType.WORD
        return leads_a_name or self._is_known_brand(term)

    def is_oddly_cheap(self, candidate: Contender) -> bool:
        return self.price_ratio(candidate) < PART_PRICE and self.has_odd_words(candidate)

    def may_sell_an_unknown(self, candidate: Contender) -> bool:
        """As "Toothpaste Squeezer" does. A word that may be its true head, and a price or pack unlike the others'."""
        title, wanted = candidate.title, self.query.title.head
        if wanted and not title.head and f"{wanted.words[-1].removesuffix('s')}y" in title.pieces:
            return wanted.has(Flag.FOOD)  # "buttery" is no butter
        if not (wanted and title.head and self._has_own_words(candidate)):
            return False
        is_plain = len(title.heads) == 1 and title.ends_its_phrase(title.head)
        if wanted.has(Flag.BULK) and 2 * len(self._measured) > len(self.leaders):
            return not is_plain and title.unit not in MEASURES
        return not (is_plain and title.language == "en") and self.price_ratio(candidate) < PART_PRICE**2

    @cached_property
    def _measured(self) -> list[Contender]:
        return [each for each in self.leaders if each.title.unit in MEASURES]

    def _has_own_words(self, candidate: Contender) -> bool:
        """That few of the leaders have, and that are no colour, unit or the like."""
        words = (word for word in candidate.own_words if word.isalpha() and word not in LEXICON.senses)
        return any(len(word) > 2 and 2 * self._leaders_words[word] <= len(self.leaders) for word in words)

    def has_odd_words(self, candidate: Contender) -> bool:
        title = candidate.title
        is_of_usual_kind = title.has_clear_head and (
            kinship_of(self.query.title, title) is Kinship.SAME
            or 2 * self._leaders_kinds[title.kind] > len(self.leaders)
        )
        return not is_of_usual_kind and self._has_own_words(candidate)

    @cached_property
    def _leaders_kinds(self) -> Counter[Kind | None]:
        return Counter(each.title.kind for each in self.leaders)

    @cached_property
    def usual_content(self) -> Content | None:
        """The leaders' middle one, in the unit that most of them have."""
        contents = [each.title.content for each in self.leaders if each.title.content]
        unit = max(sorted({each.unit for each in contents}), key=[each.unit for each in contents].count, default=None)
        alike = sorted((each for each in contents if each.unit == unit), key=lambda each: each.quantity)
        return alike[len(alike) // 2] if alike else None

    def price_ratio(self, candidate: Contender) -> float:
        """Its price over the leaders' median, or 1 if either is unknown."""
        return candidate.price / self.usual_price if candidate.price and self.usual_price else 1.0

    def has_complete_twin(self, candidate: Contender) -> bool:
        """Whether a complete offer has its part number, or says just what it says apart from the query."""
        is_worded_alike = len(candidate.own_words) > 1 and frozenset(candidate.own_words) in self._complete_wordings
        return is_worded_alike or not self._confirmed_codes.isdisjoint(candidate.title.codes)

    @cached_property
    def _complete_wordings(self) -> set[frozenset[str]]:
        return {frozenset(candidate.own_words) for candidate in self.complete}

    @cached_property
    def is_in_another_script(self) -> bool:
        """Whether no title is in the query's script, yet the titles have a word in common: it was understood."""
        is_latin = self.query.terms[0].key.isascii()
        words = Counter(word for each in self.candidates for word in each.own_words if len(word) >= LONG_WORD)
        if any(word.isascii() == is_latin for word in words) or len(self.candidates) <= 2:
            return False
        return 2 * max(words.values(), default=0) >= len(self.candidates)

    @cached_property
    def _confirmed_codes(self) -> set[str]:
        """Part numbers that are known to be the thing's, because a complete offer bears them."""
        codes = (code for each in self.complete for code in each.title.codes if len(code) > LONG_CODE)
        return {code for code in codes if not any(term.key in code or code in term.key for term in self.query.terms)}

    def _is_brand(self, term: Term, having: list[Contender]) -> bool:
        """A shop or the model knows it as one, or it leads most of the titles that have it."""
        if term.type is not TermType.WORD or term.nouns or (term.sense and term.sense.role is not Role.PLAIN):
            return False
        leads = sum([candidate.findings[term].end == 1 for candidate in having])
        return 2 * leads >= len(having) > 0 or self._is_known_brand(term)

    def _is_known_brand(self, term: Term) -> bool:
        return term.text in self.known_brands or term.text in self._stated_brands

    def _complete(self) -> list[Contender]:
        return [each for each in self.candidates if not (each.lacking or each.difference)]

    def _score(self) -> None:
        weights = [term.weight for term in self.query.terms]
        advertised = [term for term in self.query.terms if self._is_advertised(term)]
        for each in self.candidates:
            each.qualities = {term: finding.quality for term, finding in each.findings.items()}
            for term in advertised:
                if term in each.lacking and not each.listing.affirms(term):
                    each.qualities[term] = 1.0
                    each.lacking.remove(term)
            if (
                0 < len(each.lacking) <= MOST_UNSAID
                and not (each.difference and each.difference.certainty >= Certainty.LIKELY)
                and self._goes_unsaid(each)
            ):
                each.qualities |= dict.fromkeys(each.lacking, 1.0)
                each.lacking = []
            each.coverage = sum(map(mul, weights, each.qualities.values())) / self._weight
            each.score = each.coverage - DOUBT * bool(each.difference)

    def _is_advertised(self, term: Term) -> bool:
        """Whether the titles speak of something unwanted mostly to say that they have it. Then silence means no.

        Fans are sold "with light", so a silent one has none; but drinks are sold "without sugar".
        """
        if term.type is not TermType.DENIED:
            return False
        return sum([each.listing.affirms(term) for each in self.candidates]) > self.shares[term] * len(self.candidates)

    def _infer_kind(self) -> None:
        """A "ProBook, Core i5, 8GB RAM" is a laptop if it reads and costs like the offers that say they are."""
        head = self.query.head
        if not (head and head.nouns and self.complete):
            return
        for each in self.candidates:
            if each.lacking == [head] and not each.difference and self._reads_like_leaders(each):
                each.coverage += (LOOSE - each.qualities[head]) * head.weight / self._weight
                each.qualities[head], each.lacking = LOOSE, []

    def _reads_like_leaders(self, candidate: Contender) -> bool:
        counts = self._leaders_words
        words = [word for word in candidate.own_words if len(word) > 1 and not word.isdigit()]
        shared = [word for word in words if counts[word] > 1]
        is_priced_alike = bool(candidate.price) and PART_PRICE < self.price_ratio(candidate) < 1 / PART_PRICE
        return is_priced_alike and len(shared) >= max(FEWEST_SHARED, len(words) / 3)

    def _goes_unsaid(self, candidate: Contender) -> bool:
        """Whether it lacks only words, and is identified without them: "Swift 16GB DDR4" need not say "RAM"."""
        if not candidate.covered or {term.type for term in candidate.lacking} != {TermType.WORD}:
            return False
        found = [term for term in self.query.terms if term not in candidate.lacking]
        if any(term.type in NUMBERED for term in found):
            return all(self._may_go_unsaid(term, candidate, found) for term in candidate.lacking)
        is_terse = all(candidate.offer.shop not in self._shops_that_say[term] for term in candidate.lacking)
        is_twin = is_terse and bool(self.complete) and not self._confirmed_codes.isdisjoint(candidate.title.codes)
        return is_twin and self.brands.isdisjoint(candidate.lacking)

    def _may_go_unsaid(self, term: Term, candidate: Contender, found: list[Term]) -> bool:
        role = term.sense and term.sense.role
        is_first = term is self.query.terms[0]
        if (head := self.query.title.head) and head in term.nouns and Flag.LINE not in head.flags:
            return Flag.ADDON not in head.flags and not candidate.title.head
        if role is not None and role is not Role.PLAIN:
            return False
        if term in self.brands:
            # A title that leaves out the maker starts with the product's name; another maker's starts with that maker.
            names_product = found[0].type is TermType.WORD and candidate.findings[found[0]].end == 1
            return is_first and names_product and self.query.names_model and not candidate.offer.brand
        if candidate.offer.shop in self._shops_that_say[term] or len(found) < 2:
            return False
        return all(each.type in SPECIFICATIONS for each in found) or (is_first and not self.query.is_long)


def _usual_price(leaders: Sequence[Contender]) -> float | None:
    """Unknown parts may outnumber the thing, so the titles that say what they sell count by themselves too."""
    prices = [each.price for each in leaders if each.price]
    of_known_kinds = [each.price for each in leaders if each.price and each.title.head]
    return max(map(median_high, filter(None, (prices, of_known_kinds))), default=None)
