"""What a query asks for beside the thing: amounts with their bounds, features, and wishes such as "quiet"."""

import math
import re
from typing import NamedTuple

from shopbot_scrapy.matching.lexicon import LEXICON, Role, grouped
from shopbot_scrapy.matching.parsing.kinds import Flag
from shopbot_scrapy.matching.parsing.titles import Title, parse_title
from shopbot_scrapy.matching.specs.numbers import Number, split_at_numbers
from shopbot_scrapy.matching.specs.phrasing import denials, idle_words, pattern, trimmed
from shopbot_scrapy.matching.text import as_typed, as_written, fold, words_of
from shopbot_scrapy.vocabulary import words

# In words. What is longer was pasted from a title.
LONGEST_CORE, LONGEST_FEATURE = 6, 4
LONGEST_UNCOMPARED = 3

_TITLE_PUNCTUATION = re.compile(r"[|\[\]()]|\s[-–—/]\s")
_IN_NAMES = ("max", "min", "plus")
"""These compare, but a name such as "Pro Max 256 GB" has them too."""
_BOUNDS = {"below": "under ", "above": "over ", "at_least": "at least ", "at_most": "at most ", "between": "between "}


class Amount(NamedTuple):
    """Bounds on one measure, in the first unit of its dimension. With no dimension, it counts what `name` names."""

    comparison: str
    low: float
    high: float
    dimension: str | None
    said: str
    name: str
    beside: tuple[str, ...] = ()
    """Words next to it that may name it too, if the shops' specifications use them."""

    @property
    def bound(self) -> str:
        return _BOUNDS.get(self.comparison, "") + self.said

    def __str__(self) -> str:
        return f"{self.name} {self.bound}".strip() if self.dimension else f"{self.bound} {self.name}"


class Feature(NamedTuple):
    words: str
    is_wanted: bool = True

    def __str__(self) -> str:
        return f"{'with' if self.is_wanted else 'without'} {self.words}"


class Wish(NamedTuple):
    word: str
    measures: tuple[str, ...]
    """The one that most offers state orders them."""
    sign: int
    """1 if the least comes first, and -1 if the most does."""


class Requirements(NamedTuple):
    core: str
    """What is left of the query: the kind of thing, and the words that describe it."""
    amounts: tuple[Amount, ...] = ()
    features: tuple[Feature, ...] = ()
    wish: Wish | None = None

    def __bool__(self) -> bool:
        return bool(self.amounts or self.features or self.wish)

    @property
    def exact_amounts(self) -> list[str]:
        return [one.said for one in self.amounts if one.comparison == "exactly" and one.dimension]

    @property
    def helpful_words(self) -> str:
        """Those that a fitting offer's title may have. No title has a comparison."""
        return " ".join([self.core, *(one.words for one in self.features if one.is_wanted), *self.exact_amounts])


def find_requirements(typed: str) -> Requirements:
    """A query with none is left as it is.

    >>> found = find_requirements("a quiet Varn laptop with at least 16 GB of RAM, no touchscreen")
    >>> found.core, *map(str, found.amounts + found.features), found.wish.word
    ('Varn laptop', 'RAM at least 16 GB', 'without touchscreen', 'quiet')
    """
    if _TITLE_PUNCTUATION.search(typed):
        return Requirements(typed)
    lead, numbers = split_at_numbers(fold(typed))
    texts = [lead, *(number.after for number in numbers)]
    clauses = [clause for text in texts for clause in _clauses(text) if clause.words]
    if not clauses or not clauses[0].is_wanted:
        return Requirements(typed)
    core, wish = _without_wish(clauses[0].words)
    found = Requirements(
        as_typed(core, typed),
        tuple(_amount(number, before, typed) for number, before in zip(numbers, texts, strict=False)),
        tuple(one._replace(words=as_typed(one.words, typed)) for one in clauses[1:]),
        wish,
    )
    return found if found and _is_a_request(found, lead, numbers) else Requirements(typed)


def _clauses(text: str) -> list[Feature]:
    """The first is what stands before any comma, "with" or "without"."""
    clauses, start, is_wanted = [], 0, True
    for found in pattern("break").finditer(text):
        clauses.append(Feature(trimmed(text[start : found.start()]), is_wanted))
        start, is_wanted = found.end(), found[0] not in denials()
    return [*clauses, Feature(trimmed(text[start:]), is_wanted)]


def _without_wish(core: str) -> tuple[str, Wish | None]:
    """Of a thing that lasts, and is no add-on. "Light" in "light bulb" or "light blue" is no wish."""
    if not (found := pattern("wish").search(core)):
        return core, None
    title, rest = parse_title(core), parse_title(f"{core[: found.start()]} {core[found.end() :]}")
    if not rest.head or rest.head.has(Flag.BULK, Flag.ADDON) or rest.kind != title.kind or _is_named(rest):
        return core, None
    at = len(parse_title(core[: found.start()]).pieces)
    if Role.COLOUR in rest.variant or any(noun.start <= at < noun.end - 1 for noun in title.nouns):
        return core, None
    name = next(
        name for name, phrases in grouped(words("specs.wishes")).items() if found[0].replace("-", " ") in phrases
    )
    return rest.text, Wish(found[0], *LEXICON.wishes[name])


def _amount(number: Number, before: str, typed: str) -> Amount:
    comparison, amount = number.comparison or "exactly", number.quantity.amount
    low = 0 if comparison in ("at_most", "below") else amount
    high = math.inf if comparison in ("at_least", "above") else (number.upper or number.quantity).amount
    following = next((clause.words for clause in _clauses(number.after.partition(",")[0]) if clause.words), "")
    qualifier = [word for word in words_of(number.after.partition(",")[0])[:1] if word in denials()]
    beside = [word for word in (*words_of(before)[-1:], *words_of(following)) if word not in idle_words()]
    said = as_written(number.said, typed)
    name = as_typed(" ".join(number.names), typed)
    return Amount(comparison, low, high, number.quantity.dimension or None, said, name, (*qualifier, *beside))


def _is_a_request(found: Requirements, lead: str, numbers: list[Number]) -> bool:
    """Rather than a product's name or title, in which "Max 256 GB" and "with Case" ask for nothing."""
    title, parts = parse_title(found.core), [parse_title(one.words) for one in found.features]
    is_compared = any(number.comparison and number.compared_by not in _IN_NAMES for number in numbers)
    longest = LONGEST_CORE if is_compared else LONGEST_UNCOMPARED + bool(numbers)
    if len(found.core.split()) > longest or any(len(one.text.split()) > LONGEST_FEATURE or one.codes for one in parts):
        return False
    if title.marks and title.marks[-1].sense.role is Role.AUDIENCE:  # "toys for kids under 3 years"
        return False
    if is_compared:
        return True
    is_a_kind = title.head and not title.head.has(Flag.BULK) and not _is_named(title)
    if not is_a_kind or (numbers and title.heads[0].has(Flag.ADDON)):  # whose amounts may be of what it fits
        return False
    if any(not set(one.pieces).isdisjoint(title.pieces) for one in parts) or (
        numbers and len(title.pieces) + sum(len(one.pieces) for one in parts) > LONGEST_CORE
    ):
        return False
    first_break = pattern("break").search(lead)
    return bool(numbers or not first_break or pattern("with_or_without").fullmatch(first_break[0]))


def _is_named(title: Title) -> bool:
    has_model = any(model.series not in LEXICON.standards for model in title.models)
    return has_model or bool(title.codes) or any(noun.has(Flag.LINE) for noun in title.nouns)
