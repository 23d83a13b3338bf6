"""What the same-product model sees of two listings. Every feature is the same whichever is given first.

After a change here, or to the word lists, run `make train`.
"""

import math
import re
from collections.abc import Iterable, Mapping, Set
from functools import cached_property

from rapidfuzz import fuzz
from rapidfuzz.distance import Indel, LCSseq, Prefix

from shopbot_scrapy.matching.aspects import Aspect, Certainty, Difference
from shopbot_scrapy.matching.differences import difference
from shopbot_scrapy.matching.kind_differences import kinship_of
from shopbot_scrapy.matching.lexicon import LEXICON, TRAITS
from shopbot_scrapy.matching.parsing.kinds import Flag
from shopbot_scrapy.matching.profile import Profile

Features = dict[str, float]

UNKNOWN = -1.0
LONG_CODE_LENGTH = 6
SHORT_WORD_LENGTH = 2
LONGEST_SHAPE = 5
LIKE_SPELLING = 0.75

_DOUBTFUL = (Aspect.ACCESSORY, Aspect.KIND, Aspect.NAME, Aspect.MODEL, Aspect.SIZE, Aspect.TRAIT)
_DIGITS = re.compile(r"\d+")


class ListingPair:
    """Two listings, and the words that only one of them has. `short` is the one that says less."""

    def __init__(self, a: Profile, b: Profile, price_ratio: float) -> None:
        """`price_ratio` is the lower price over the higher, or UNKNOWN."""
        self.short, self.long = sorted((a, b), key=lambda each: (each.weight, each.squeezed, each.text))
        self.price_ratio = price_ratio
        self.only_short = [word for word in self.short.words if not self.long.has(word)]
        self.only_long = [word for word in self.long.words if not self.short.has(word)]
        self._drop_respellings()

    def _drop_respellings(self) -> None:
        alike = [(x, y) for x in self.only_short for y in self.only_long if x[0] == y[0] and _is_respelling(x, y)]
        if respelt := {word for pair in alike for word in pair}:
            self.only_short = [word for word in self.only_short if word not in respelt]
            self.only_long = [word for word in self.only_long if word not in respelt]

    @cached_property
    def differences(self) -> list[Difference]:
        a, b = self.short.title, self.long.title
        first = difference(a, b)
        is_enough = first and first.certainty >= Certainty.LIKELY
        return list(filter(None, [first, None if is_enough else difference(b, a)]))

    @property
    def is_ruled_out(self) -> bool:
        return any(found.certainty >= Certainty.LIKELY for found in self.differences)


def features(pair: ListingPair, omission_costs: Mapping[str, float]) -> Features:
    """`omission_costs` says of each word, or else of its shape, how seldom just one title of a product has it."""
    return {
        **_wording(pair.short, pair.long),
        **_leftovers(pair, omission_costs),
        **_parts(pair),
        **_substitutions(pair),
        **_codes(pair.short, pair.long),
        **_designations(pair.short, pair.long),
        **_numbers(pair),
        **_makers(pair.short, pair.long),
        "price_ratio": pair.price_ratio,
    }


def shape(word: str) -> str:
    """Stands in for a word that is too rare to learn about.

    >>> shape("450"), shape("kettle")
    ('###', '?????')
    """
    return ("#" if word[0].isdigit() else "?") * min(len(word), LONGEST_SHAPE)


def _is_respelling(x: str, y: str) -> bool:
    """An abbreviation such as "dbl", another ending, or a slip."""
    shorter = min(len(x), len(y))
    if shorter <= SHORT_WORD_LENGTH or x[0].isdigit():
        return False
    return LCSseq.similarity(x, y) == shorter or Indel.normalized_similarity(x, y) >= LIKE_SPELLING


def _wording(short: Profile, long: Profile) -> Features:
    shared = [rarity for word, rarity in short.words.items() if word in long.words]
    weight = math.fsum(shared)
    bigrams = len(short.bigrams & long.bigrams)
    letters = LCSseq.similarity(short.squeezed, long.squeezed)
    return {
        "shared_weight": weight,
        "shared_of_both": weight / (short.weight + long.weight - weight),
        "shared_of_short": weight / short.weight,
        "shared_of_long": weight / long.weight,
        "rarest_shared": max(shared, default=0),
        "shared_bigrams": bigrams,
        "shared_bigrams_of_short": bigrams / len(short.bigrams),
        "shared_letters_of_short": letters / len(short.squeezed),
        "shared_letters_of_long": letters / len(long.squeezed),
        "token_set_ratio": fuzz.token_set_ratio(short.text, long.text),
        "words_short": len(short.words),
        "words_long": len(long.words),
    }


def _leftovers(pair: ListingPair, omission_costs: Mapping[str, float]) -> Features:
    found: Features = {}
    for side, profile, words in (("short", pair.short, pair.only_short), ("long", pair.long, pair.only_long)):
        rarities = [profile.words[word] for word in words if word not in profile.numbers]
        costs = [omission_costs.get(word) or omission_costs[shape(word)] for word in words]
        found |= {
            f"leftover_weight_{side}": sum(rarities),
            f"leftover_share_{side}": sum(rarities) / profile.weight,
            f"rarest_leftover_{side}": max(rarities, default=0),
            f"omission_cost_{side}": sum(costs),
            f"highest_omission_cost_{side}": max(costs, default=0),
            f"mean_omission_cost_{side}": sum(costs) / (len(costs) or 1),
            f"first_leftover_{side}": list(profile.words).index(words[0]) if words else UNKNOWN,
            f"leftover_letters_{side}": sum([len(word) <= SHORT_WORD_LENGTH and word.isalpha() for word in words]),
            f"leftover_numbers_{side}": len(words) - len(rarities),
        }
    return found


def _parts(pair: ListingPair) -> Features:
    a, b = pair.short.title, pair.long.title
    kinds = [{kind for noun in title.nouns for kind in noun.kinds} for title in (a, b)]
    models = [{model[:3] for model in title.models} for title in (a, b)]
    differences = pair.differences
    kinships = [kinship_of(a, b) or 0, kinship_of(b, a) or 0] if a.head and b.head else [UNKNOWN]
    return {
        "kinship": max(kinships),
        **{
            f"{aspect}_may_differ": sum([each.certainty for each in differences if each.aspect is aspect])
            for aspect in _DOUBTFUL
        },
        "shared_models": len(models[0] & models[1]),
        "unshared_models_short": len(models[0] - models[1]),
        "unshared_models_long": len(models[1] - models[0]),
        "unshared_kinds": len(kinds[0] ^ kinds[1]),
        "same_language": a.language == b.language,
        "unshared_addons": sum([Flag.ADDON in kind.flags for kind in kinds[0] ^ kinds[1]]),
        "made_for": (a.made_for is not None) + (b.made_for is not None),
        "packs": sum([bool(title.content and (title.content.pieces or 1) > 1) for title in (a, b)]),
        "unshared_variants": len((pair.short.words.keys() ^ pair.long.words.keys()) & LEXICON.variants),
        "shared_sizes": len({size.quantity for size in a.sizes} & {size.quantity for size in b.sizes}),
        **{f"{role}_agreement": _agreement(a.variant.get(role, set()), b.variant.get(role, set())) for role in TRAITS},
    }


def _agreement(left: Set[str], right: Set[str]) -> float:
    """From 0 for a contradiction, through one side's silence and both sides', to 4 for the same words."""
    if left and right:
        return 4 if left == right else 0 if left.isdisjoint(right) else 3
    return 1 if left or right else 2


def _substitutions(pair: ListingPair) -> Features:
    """Leftovers that stand in each other's place: after the same word ("fenix 5", "fenix 6"), or before it."""
    swaps: list[tuple[str, str]] = []
    if pair.only_short and pair.only_long:
        ours, theirs = _by_neighbour(pair.short, pair.only_short), _by_neighbour(pair.long, pair.only_long)
        swaps = [(x, y) for place, x in ours for other_place, y in theirs if place == other_place]
    words = [min(pair.short.words[x], pair.long.words[y]) for x, y in swaps if x.isalpha() and y.isalpha()]
    return {
        "swapped_numbers": sum([x[0].isdigit() and y[0].isdigit() for x, y in swaps]),
        "swapped_letters": sum([max(len(x), len(y)) <= SHORT_WORD_LENGTH for x, y in swaps]),
        "swapped_between_same_words": len(swaps) - len(set(swaps)),
        "rarest_swapped_word": max(words, default=0),
    }


def _by_neighbour(profile: Profile, words: list[str]) -> list[tuple[tuple[str, str], str]]:
    return [(("after", x), y) for x, y in profile.bigrams if y in words] + [
        (("before", y), x) for x, y in profile.bigrams if x in words
    ]


def _codes(short: Profile, long: Profile) -> Features:
    only_short, only_long = _absent(short.title.codes, long), _absent(long.title.codes, short)
    found = (short.title.codes | long.title.codes).difference(only_short, only_long)
    rivals = [(x, y) for x in only_short for y in only_long]
    across = [(code, long.squeezed) for code in only_short] + [(code, short.squeezed) for code in only_long]
    nearly_found = [fuzz.partial_ratio(code, text) for code, text in across if len(code) >= LONG_CODE_LENGTH]
    lengths = sorted([max(map(len, codes), default=0) for codes in (only_short, only_long)])
    return {
        "longest_shared_code": max(map(len, found), default=0),
        "shared_codes": len(found),
        "fewer_codes": min(len(short.title.codes), len(long.title.codes)),
        "unshared_codes": len(only_short) + len(only_long),
        "rival_code_length": lengths[0],
        "longest_unshared_code": lengths[1],
        "rival_code_similarity": max([Indel.normalized_similarity(x, y) for x, y in rivals], default=UNKNOWN),
        "rival_code_prefix": max([Prefix.normalized_similarity(x, y) for x, y in rivals], default=UNKNOWN),
        "rival_code_same_digits": max([_DIGITS.findall(x) == _DIGITS.findall(y) for x, y in rivals], default=UNKNOWN),
        "code_nearly_found": max(nearly_found, default=UNKNOWN),
    }


def _designations(short: Profile, long: Profile) -> Features:
    only_short, only_long = _absent(short.designations, long), _absent(long.designations, short)
    rivals = [(x, y) for x in short.designations - long.designations for y in long.designations - short.designations]
    patterns = [{_DIGITS.sub("#", name) for name in names} for names in (only_short, only_long)]
    return {
        "shared_designations": len(short.designations & long.designations),
        "unshared_designations_short": len(only_short),
        "unshared_designations_long": len(only_long),
        "renumbered_designations": len(patterns[0] & patterns[1]),
        "rival_designation_similarity": max([Indel.normalized_similarity(x, y) for x, y in rivals], default=UNKNOWN),
    }


def _absent(codes: Iterable[str], other: Profile) -> list[str]:
    return [code for code in codes if code not in other.squeezed]


def _numbers(pair: ListingPair) -> Features:
    short, long = pair.short, pair.long
    shared, either = short.numbers & long.numbers, short.numbers | long.numbers
    lengths = [{len(word) for word in words if word in either} for words in (pair.only_short, pair.only_long)]
    return {
        "shared_numbers": len(shared),
        "longest_shared_number": max(map(len, shared), default=0),
        "shared_of_numbers": len(shared) / len(either) if either else UNKNOWN,
        "rival_number_length": max(lengths[0] & lengths[1], default=0),
        "shortest_unshared_number": min(lengths[0] | lengths[1], default=0),
    }


def _makers(short: Profile, long: Profile) -> Features:
    first_words = _is_in(short.text.partition(" ")[0], long), _is_in(long.text.partition(" ")[0], short)
    brands = _is_in(short.title.brand, long), _is_in(long.title.brand, short)
    models = _is_in(short.title.mpn, long), _is_in(long.title.mpn, short)
    has_models = short.title.mpn and long.title.mpn
    return {
        "first_words_shared": sum(first_words),
        "both_brands_shared": min(brands),
        "either_brand_shared": max(brands),
        "both_models_shared": min(models),
        "either_model_shared": max(models),
        "model_similarity": Indel.normalized_similarity(short.title.mpn, long.title.mpn) if has_models else UNKNOWN,
    }


def _is_in(name: str, other: Profile) -> float:
    return (name in other.squeezed or name in other.words) if name else UNKNOWN
