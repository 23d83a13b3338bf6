"""Which of an offer's amounts answers a requirement, or a wish."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from shopbot_scrapy.items import Offer
from shopbot_scrapy.matching.lexicon import LEXICON, folded_words
from shopbot_scrapy.matching.parsing.content import UNITS
from shopbot_scrapy.matching.parsing.quantities import Quantity, plain_number
from shopbot_scrapy.matching.parsing.statements import is_no
from shopbot_scrapy.matching.parsing.titles import title_of_offer
from shopbot_scrapy.matching.specs.measures import LONGEST_VALUE, Reading, measures_in, readings_of, shared_words
from shopbot_scrapy.matching.specs.requirements import Amount, Wish
from shopbot_scrapy.matching.text import fold, singular, words_of

FARTHEST = 20
"""An amount that nothing names, and that is this many times the one asked for, measures something else."""
NEAR_ENOUGH = 3
"""Within this factor, the more usual measure is meant rather than the nearer one."""
LEAST_FOR_AN_ORDER = 2
_LEADING_COUNT = re.compile(r"(?:x ?)?(\d{1,5}(?:[.,]\d+)?)(?![\d.,]*\d)")
_BY_SIDE = re.compile(r"(?:^|, )(\d) ?\(")


class WishedOrder(NamedTuple):
    measure: str
    values: dict[int, Reading]
    """By the `id` of each offer that states it."""


def value_for(amount: Amount, offer: Offer, hints: Sequence[str] = ()) -> Reading | None:
    """`hints` are further words that name it."""
    if not amount.dimension:
        return _count(amount, offer)
    wanted = measures_in(fold(amount.name), amount.dimension)
    alike = [one for one in (*_content(offer), *readings_of(offer)) if one.quantity.dimension == amount.dimension]
    plausible = [one for one in alike if _is_plausible(wanted, one)]
    asked = [*words_of(fold(amount.name)), *hints]

    def fit(one: Reading) -> tuple[int, bool, int]:
        """Of two that share as much with the request, the one with fewer other words."""
        shared = len(wanted & one.measures) + shared_words(hints, one.name)
        return shared, one.is_spec, shared_words(asked, one.name) - len(words_of(one.name))

    unnamed = [one for one in plausible if not (one.is_spec or one.measures)]
    named = max((one for one in plausible if fit(one)[0]), key=fit, default=None)
    options = readings_of(Offer(title=offer.variant)) if offer.variant else []
    of_variant = [one for one in plausible if not one.is_spec and any(one.quantity == own.quantity for own in options)]
    if not (wanted or named):
        return _by_size(amount, of_variant) or _by_size(amount, alike)
    if not wanted.isdisjoint(LEXICON.named_only):
        return named or _lone(unnamed)
    return next((one for one in of_variant if one in unnamed or fit(one)[0]), named) or next(iter(unnamed), None)


def wished_values(wish: Wish, offers: Sequence[Offer]) -> WishedOrder | None:
    """By the measure that most of the offers state, if enough do."""
    orders = [
        WishedOrder(measure, {id(offer): value for offer in offers if (value := value_for(amount, offer))})
        for measure in wish.measures
        for dimension in LEXICON.measures[measure].dimensions
        for amount in [Amount("at_least", 0, math.inf, dimension, "", measure)]
    ]
    best = max(orders, key=lambda order: len(order.values))
    return best if len(best.values) >= min(LEAST_FOR_AN_ORDER, len(offers) or 1) else None


def _by_size(amount: Amount, readings: Sequence[Reading]) -> Reading | None:
    """For a bare amount: what the title gives, or else the specification that is nearest to it."""
    asked = amount.low or amount.high

    def distance(one: Reading) -> float:
        return abs(math.log(one.quantity.amount / asked)) if one.quantity.amount and asked else math.inf

    near = [one for one in readings if distance(one) < math.log(FARTHEST)] or ([] if readings[1:] else [*readings])
    in_title = [one for one in near if not one.is_spec]
    usual = [one for one in near if one.is_spec and not one.measures.isdisjoint(LEXICON.usually_meant)]
    borne_out = [one for one in usual if any(one.quantity.equals(own.quantity) for own in in_title)]
    if borne_out or in_title or not usual:
        return min(borne_out or in_title or near, key=distance, default=None)
    # A washing machine's 9 kg are its load, though it weighs only 24. Of a measure, the plainest name is the main one.
    mains = [
        min(own, key=lambda one: len(words_of(one.name)))
        for measure in LEXICON.usually_meant
        if (own := [one for one in usual if measure in one.measures])
    ]
    return min(mains, key=lambda one: max(distance(one), math.log(NEAR_ENOUGH)))


def _content(offer: Offer) -> Iterator[Reading]:
    """Of a multipack, whose title gives the amount in each piece."""
    content = title_of_offer(offer).content
    if content and content.pieces and content.unit != "item":
        dimension = next(name for name, unit in UNITS.items() if unit == content.unit)
        yield Reading(Quantity(dimension, float(content.quantity) * 1000), str(content), "", False)


def _is_plausible(wanted: frozenset[str], reading: Reading) -> bool:
    """By its size: 512 GB is no memory, and 8 GB beside it is no storage."""
    amount, is_named = reading.quantity.amount, bool(wanted & reading.measures)
    measures = [LEXICON.measures[name] for name in wanted]
    return not measures or any((is_named or one.least <= amount) and amount <= one.most for one in measures)


def _lone(readings: Sequence[Reading]) -> Reading | None:
    """The one "45 cm" of a dishwasher's title is its width. Inches are a screen's."""
    return readings[0] if len(readings) == 1 and readings[0].said.lower().endswith("cm") else None


def _count(amount: Amount, offer: Offer) -> Reading | None:
    """As in "USB ports: 3", "3 x USB" and "USB (x3)"."""
    asked = [word for word in words_of(fold(amount.name)) if word not in LEXICON.stop] or [fold(amount.name)]
    telling = [word for word in asked if singular(word) not in folded_words("specs.counted")] or asked
    specs = {fold(name): fold(value[:LONGEST_VALUE]) for name, value in offer.specs.items()}
    named = (name for name in specs if shared_words(telling, name) == len(telling))
    values = (specs[name] for name in sorted(named, key=lambda name: len(words_of(name)) - shared_words(asked, name)))
    texts = (fold(offer.full_title), *specs.values(), fold(offer.text))
    numbers = chain(map(_leading_count, values), (_count_in(text, telling[0]) for text in texts))
    number = next((number for number in numbers if number is not None), None)
    return None if number is None else Reading(Quantity("", number), f"{number:g} {amount.name}", "", False)


def _leading_count(value: str) -> float | None:
    """ "3 (rear), 1 (side)" is four."""
    if found := _LEADING_COUNT.match(value):
        return sum(map(float, _BY_SIDE.findall(value))) or plain_number(found[1])
    return 0 if is_no(value) else None


def _count_in(text: str, word: str) -> float | None:
    """ "2 x USB 2.0, 1 x USB-C" is three."""
    word, generic = re.escape(singular(word)), "|".join(sorted(folded_words("specs.counted")))
    before = rf"(?<![\w.,])(\d{{1,5}}(?:[.,]\d{{3}})?)[- ]?(?:x ?)?(?:(?:{generic})s? )?{word}"
    counts = re.findall(before, text) or re.findall(rf"{word}[\w. ]{{0,6}}? ?\(?x ?(\d\d?)\b", text)
    return sum(map(plain_number, counts)) if counts else None
