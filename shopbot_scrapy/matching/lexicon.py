"""What words mean in titles and queries: the vocabulary of every language, joined with lexicon.toml."""

import math
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cache
from pathlib import Path
from typing import NamedTuple

from shopbot_scrapy.matching.text import fold
from shopbot_scrapy.vocabulary import words

Groups = Mapping[str, tuple[str, ...]]
"""Folded phrases that mean the same, under their English name, which is also the first of them."""


class Role(StrEnum):
    """The part that a phrase plays in a title. vocabulary/languages/en.toml has examples of most."""

    COLOUR = auto()
    AUDIENCE = auto()
    PLATFORM = auto()
    EDITION = auto()
    RECIPE = auto()
    CONDITION = auto()
    SET_ASIDE = auto()  # an upgrade, a bundle
    FITS = auto()
    INCLUDES = auto()
    WITHOUT = auto()
    FREE = auto()
    FILLER = auto()
    PACKAGING = auto()
    PLAIN = auto()


TRAITS = (Role.COLOUR, Role.AUDIENCE, Role.PLATFORM, Role.EDITION)
"""Of each of these a product has one. Titles often leave it out, but must not name another."""


class Sense(NamedTuple):
    """Phrases of one sense match one another."""

    role: Role
    name: str


class Measure(NamedTuple):
    dimensions: list[str]
    least: float = 0
    most: float = math.inf


@dataclass(frozen=True, kw_only=True)
class Lexicon:
    senses: dict[str, Sense]
    recipes: dict[str, Sense]
    """Apart from the senses, since "sugar free" is also a denial of sugar."""
    stop: frozenset[str]
    endings: frozenset[str]
    variants: frozenset[str]
    descriptive_variants: frozenset[str]
    sizes: frozenset[str]
    size_names: list[list[str]]
    standards: frozenset[str]
    drives: frozenset[str]
    currencies: tuple[str, ...]
    units: dict[str, dict[str, float]]
    further_units: dict[str, dict[str, float]]
    measures: dict[str, Measure]
    named_only: frozenset[str]
    usually_meant: tuple[str, ...]
    wishes: dict[str, tuple[tuple[str, ...], int]]


@cache
def folded_words(*keys: str) -> frozenset[str]:
    """Those lists of the vocabulary, in every language."""
    return frozenset(fold(word) for key in keys for word in words(key))


def grouped(entries: Iterable[str]) -> Groups:
    """Joins the entries that several languages have under one name.

    >>> grouped(["black", "black: Schwarz, schwarze", "black: noir"])
    {'black': ('black', 'schwarz', 'schwarze', 'noir')}
    """
    groups: dict[str, dict[str, None]] = defaultdict(dict)
    for entry in entries:
        name, _, phrases = fold(entry).partition(": ")
        groups[name] |= dict.fromkeys([name, *filter(None, phrases.split(", "))])
    return {name: tuple(phrases) for name, phrases in groups.items()}


def _folded(key: str) -> tuple[str, ...]:
    return tuple(map(fold, words(key)))


def _senses(groups: Mapping[Role, Groups]) -> dict[str, Sense]:
    named = ((role, name, phrases) for role, group in groups.items() for name, phrases in group.items())
    return {phrase: Sense(role, name) for role, name, phrases in named for phrase in phrases}


def _load() -> Lexicon:
    trade = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    kinds = {"an upgrade": "upgrade", "an academic licence": "academic", "a bundle": "bundle"}
    kinds["not in working order"] = "broken"
    # A phrase that two lists have takes the later role.
    groups: dict[Role, Groups] = {
        Role.FILLER: grouped(words("queries.stop") + words("queries.filler")),
        Role.PACKAGING: grouped(words("queries.packaging")),
        Role.PLAIN: grouped(words("titles.synonyms") + trade["synonyms"] + words("titles.set_phrases")),
        Role.COLOUR: grouped(words("titles.colours")),
        Role.AUDIENCE: grouped(words("titles.audiences")),
        Role.PLATFORM: grouped(trade["platforms"]),
        Role.EDITION: grouped(trade["editions"]),
        Role.CONDITION: {name: _folded(f"titles.{name}") for name in ("used", "refurbished")},
        Role.SET_ASIDE: {name: _folded(f"titles.{key}") for name, key in kinds.items()},
        **{role: {role: _folded(f"titles.{role}")} for role in (Role.FITS, Role.INCLUDES, Role.WITHOUT, Role.FREE)},
    }
    unit_words = grouped(words("titles.units"))
    return Lexicon(
        senses=_senses(groups),
        recipes=_senses({Role.RECIPE: grouped(words("titles.recipes"))}),
        stop=frozenset(_folded("queries.stop")),
        endings=frozenset(_folded("queries.endings")),
        variants=frozenset(trade["variants"].split()),
        descriptive_variants=frozenset(trade["descriptive_variants"].split()),
        sizes=frozenset(trade["sizes"].split()),
        size_names=trade["size_names"],
        standards=frozenset(trade["standards"].split()),
        drives=frozenset(trade["drives"].split()),
        currencies=tuple(trade["currencies"]),
        units={
            dimension: {word: size for unit, size in units.items() for word in unit_words.get(unit, (unit,))}
            for dimension, units in trade["units"].items()
        },
        further_units=trade["further_units"],
        measures={name: Measure(**facts) for name, facts in trade["measures"].items()},
        named_only=frozenset(trade["named_only"].split()),
        usually_meant=tuple(trade["usually_meant"].split()),
        wishes={name: (tuple(measures), sign) for name, (measures, sign) in trade["wishes"].items()},
    )


LEXICON = _load()
