"""What an offer's amounts measure: 16 GB of memory, 44 dB of noise. By the names beside them, and by their sizes."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from shopbot_scrapy.items import Offer
from shopbot_scrapy.matching.lexicon import LEXICON, grouped
from shopbot_scrapy.matching.parsing.quantities import Quantity, every_mention
from shopbot_scrapy.matching.text import any_phrase, as_written, fold, singular, words_of
from shopbot_scrapy.vocabulary import words

LONGEST_VALUE = 200  # characters that are read of one
_SHORTEST_IN_A_COMPOUND = 4
_NUMBER = r"\d+(?:[.,]\d+)?"
_SIDES = re.compile(rf"({_NUMBER}) ?\w{{0,2}}\"? ?x ?({_NUMBER}) ?\w{{0,2}}\"? ?x ?({_NUMBER}) ?(\w+|\")?")
_ORDER_OF_SIDES = re.compile(r"\b([a-z]) ?x ?([a-z]) ?x ?([a-z])\b")
_SIDE_BY_LETTER = {"w": "width", "b": "width", "h": "height", "d": "depth", "t": "depth", "p": "depth", "l": "length"}
_CLAUSE_END = re.compile(r"[,;|/()\[\]]| - |\d")


class Reading(NamedTuple):
    """One amount that an offer states."""

    quantity: Quantity
    said: str
    """As the shop has it."""
    name: str
    """Folded: the name of its specification, or the words beside it in a title."""
    is_spec: bool

    @property
    def measures(self) -> frozenset[str]:
        return measures_in(self.name, self.quantity.dimension)


@lru_cache(maxsize=1 << 12)
def measures_in(folded: str, dimension: str | None = None) -> frozenset[str]:
    """Those that the words name, of those that have that dimension."""
    named = {measure for found in _names().finditer(folded) for measure in _measures()[_squeezed(found[0])]}
    for word in words_of(folded):  # German joins a name to what it is of
        named |= {one for name, own in _measures().items() if _ends_a_compound(name, word) for one in own}
    return frozenset(one for one in named if dimension is None or dimension in LEXICON.measures[one].dimensions)


def name_at_start(folded: str, dimension: str) -> str:
    """The run of measures' names that the text starts with."""
    end = 0
    while (found := _names().match(folded, end)) and measures_in(found[0], dimension):
        end = found.end() + folded.startswith(" ", found.end())
    return folded[:end].strip()


def name_at_end(folded: str, dimension: str) -> str:
    starts = (word.start() for word in re.finditer(r"\w+", folded))
    return next((folded[at:] for at in starts if name_at_start(folded[at:], dimension) == folded[at:]), "")


def shared_words(asked: Iterable[str], name: str) -> int:
    """How many of them the name has, in any number, and alone or in a compound."""
    own = list(map(singular, words_of(name)))
    return sum(
        any(word == each or (len(word) >= _SHORTEST_IN_A_COMPOUND and word in each) for each in own)
        for word in map(singular, asked)
    )


def readings_of(offer: Offer) -> list[Reading]:
    """Its title's, its specifications' and then its card's."""
    in_specs = (reading for name, value in offer.specs.items() for reading in _in_spec(name, value))
    on_card = () if offer.specs else _in_text(offer.text.replace(offer.title, " | "))
    return [*_in_text(offer.full_title), *in_specs, *(one for one in on_card if one.measures or _is_telling(one))]


def _is_telling(reading: Reading) -> bool:
    """A card has many amounts that are not the product's. One in a rare unit, such as dB, needs no name."""
    return reading.quantity.dimension not in ("mass", "volume", "length", "count", "time", "term")


@lru_cache(maxsize=1 << 13)
def _in_spec(name: str, value: str) -> tuple[Reading, ...]:
    name, text = fold(name), fold(value[:LONGEST_VALUE])
    if not re.search(r"[^\W\dx]|\"", text):  # its unit is in its name: "Weight (kg)", "Capacidad en litros"
        units = (word for word in re.findall(r"[\w/°]+", name)[::-1] if word != "in" and every_mention(f"1 {word}"))
        text = f"{text} {next(units, '')}".strip()
    if _SIDES.search(text):
        return tuple(_sides(text, name, is_spec=True))
    firsts = {one.quantity.dimension: one for one in reversed(every_mention(text))}
    own = [Reading(one.quantity, as_written(one.match[0], value), name, True) for one in firsts.values()]
    # A value may run on: "4 GB, Storage: 1 TB".
    others = (one for one in _in_text(value[:LONGEST_VALUE]) if one.measures - measures_in(name))
    return (*own, *(one._replace(is_spec=True) for one in others))


@lru_cache(maxsize=1 << 12)
def _in_text(typed: str) -> tuple[Reading, ...]:
    text = fold(typed)
    readings = list(_sides(text, "", is_spec=False))
    text = _SIDES.sub("|", text)
    for one in sorted(every_mention(text), key=lambda one: one.match.start()):
        dimension = one.quantity.dimension
        after = _CLAUSE_END.split(text[one.match.end() :], 1)[0].split()
        before = _CLAUSE_END.split(text[: one.match.start()])[-1].split()
        names = (" ".join(after[:3]), " ".join(before[-3:]).rstrip(":"))
        name = next((words for words in names if _leads_with_a_name(words, dimension, words is names[0])), "")
        readings.append(Reading(one.quantity, as_written(one.match[0], typed), name or " ".join(after[:1]), False))
    return tuple(readings)


def _leads_with_a_name(words: str, dimension: str, is_after: bool) -> bool:
    return bool(measures_in(words, dimension) if is_after else name_at_end(words, dimension))


def _sides(text: str, name: str, is_spec: bool) -> Iterator[Reading]:
    """Of "60 x 85 x 55 cm", where letters such as "W x H x D" give their order."""
    sides, order = _SIDES.search(text), _ORDER_OF_SIDES.search(f"{name} {text}")
    if sides and order and len(set(order.groups())) == len(order.groups()):
        has_depth = not {"d", "t", "p"}.isdisjoint(order.groups())
        for number, letter in zip(sides.groups(), order.groups(), strict=False):
            side = "width" if letter == "l" and has_depth else _SIDE_BY_LETTER.get(letter)
            for one in every_mention(f"{number} {sides[4]}") if side else ():
                yield Reading(one.quantity, one.match[0], f"{side} {_ORDER_OF_SIDES.sub('', name)}", is_spec)


def _ends_a_compound(name: str, word: str) -> bool:
    return len(name) > _SHORTEST_IN_A_COMPOUND and len(word) > len(name) + 2 and word.endswith(name)


def _squeezed(phrase: str) -> str:
    return re.sub("[- ]", "", phrase)


@cache
def _measures() -> dict[str, set[str]]:
    """By each of their names."""
    by_name: dict[str, set[str]] = {}
    for measure, names in grouped(words("specs.measures")).items():
        for name in names:
            by_name.setdefault(_squeezed(name), set()).add(measure)
    return by_name


@cache
def _names() -> re.Pattern[str]:
    return re.compile(any_phrase(name for names in grouped(words("specs.measures")).values() for name in names))
