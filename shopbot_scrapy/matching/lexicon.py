"""The word lists of lexicon.toml, which hold in every domain."""

import tomllib
from pathlib import Path

import msgspec

from shopbot_scrapy.matching.text import singular


class Words(frozenset[str]):
    """Written in the file as one string, with spaces between the words."""


class Lexicon(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    stop: Words
    filler: Words
    variants: Words
    standards: Words
    accessories: Words
    parts: Words
    packaging: tuple[str, ...]
    not_accessories: tuple[str, ...]
    praise: Words
    fits: tuple[str, ...]
    includes: tuple[str, ...]
    audiences: Words
    synonyms: tuple[tuple[str, ...], ...]
    families: dict[str, Words]
    conditions: dict[str, tuple[str, ...]]
    set_aside: dict[str, tuple[str, ...]]
    units: dict[str, dict[str, float]]


LEXICON = msgspec.convert(
    tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")),
    Lexicon,
    dec_hook=lambda _, text: Words(text.split()),
)
ACCESSORY_NOUNS = frozenset(map(singular, LEXICON.accessories | LEXICON.parts))
