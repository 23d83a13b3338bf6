"""The kinds of goods, as a tree, with their names in each language. The lists are in vocabulary/kinds."""

import re
import tomllib
import unicodedata
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum, StrEnum, auto
from functools import cache, lru_cache
from itertools import accumulate, chain, count
from pathlib import Path

import msgspec

from shopbot_scrapy import vocabulary
from shopbot_scrapy.matching.text import fold, split_pieces
from shopbot_scrapy.vocabulary import words_by_language

FOLDER = vocabulary.FOLDER / "kinds"

_ENTRY = re.compile(
    r"^(?P<indent> *)(?P<sign>[~!]?) ?(?P<names>[^\s#][^|\[\n]*)(?:\[(?P<flags>.*?)\] )?(?P<rest>\|.*)", re.M
)
_SEPARATORS = bytes.maketrans(b"-./&+", b"     ")
_PHRASE = re.compile(r"\b\w++(?: ++\w++)++", re.ASCII)


class Flag(StrEnum):
    FOOD = auto()
    BULK = auto()  # sold by weight, volume or length, which are then its content and not its size
    COUNTED = auto()
    FLAVOUR = auto()
    PLAIN = auto()
    SOLID = auto()
    ADDON = auto()
    SUPPLY = auto()
    FEATURE = auto()
    CONTAINER = auto()
    MERCHANDISE = auto()
    LINE = auto()


_FLAGS_BY_FOLDER = {"food": {Flag.FOOD, Flag.BULK}, "supplies": {Flag.BULK}, "durables": set()}


class Kinship(IntEnum):
    """How the kind that is offered stands to the one that is asked for."""

    NONE = 0
    SIBLING = auto()
    STAND_IN = auto()
    BROADER = auto()
    SAME = auto()  # or narrower: cheddar is cheese


class Grammar(msgspec.Struct, frozen=True):
    head_first: bool = False
    compounds: bool = False
    plurals: dict[str, str] = {}
    links: frozenset[str] = frozenset()
    glue: frozenset[str] = frozenset()
    conjunctions: frozenset[str] = frozenset()
    before_a_flavour: frozenset[str] = frozenset()
    after_a_flavour: frozenset[str] = frozenset()


GRAMMARS = msgspec.convert(tomllib.loads((FOLDER / "grammar.toml").read_text(encoding="utf-8")), dict[str, Grammar])
GLUE = frozenset(word for grammar in GRAMMARS.values() for word in grammar.glue)
_GLUE = re.compile(rf" (?<=\w )(?:{'|'.join(sorted(GLUE))})(?= \w)")


@dataclass(slots=True, eq=False, repr=False)
class Kind:
    name: str
    columns: str
    parent: "Kind | None"
    flags: frozenset[str]
    is_stand_in: bool
    is_form: bool
    """It is no kind of goods, but words such as "pickled", which make a stand-in of anything under its parent."""

    def __repr__(self) -> str:
        return f"Kind({self.name!r})"

    def __str__(self) -> str:
        return self.name

    def lineage(self) -> Iterator["Kind"]:
        """Itself, and then ever broader kinds."""
        kind: Kind | None = self
        while kind:
            yield kind
            kind = kind.parent

    def names(self, language: str) -> list[str]:
        """As written, the usual one first."""
        if language not in GRAMMARS:
            return [name.strip("*") for kind, name, own in _other_names() if kind is self and own == language]
        columns = dict(zip(GRAMMARS, self.columns.split("|"), strict=True))
        names = columns[language].replace("=", columns["en"]).split(",")
        return [name.strip() for name in names if name.strip() != "-" and "*" not in name]


def kinship(asked: Kind, offered: Kind) -> Kinship:
    is_stand_in = False
    for kind in offered.lineage():
        if kind is asked:
            return Kinship.STAND_IN if is_stand_in else Kinship.SAME
        is_stand_in |= kind.is_stand_in
    if offered in asked.lineage():
        return Kinship.BROADER
    return Kinship.NONE if set(asked.lineage()).isdisjoint(offered.lineage()) else Kinship.SIBLING


Reading = tuple[Kind, str]
"""What a name means, and in which language."""


class Names:
    """Every name, folded and without its spaces, so that "tea bag" is "teabag".

    A search waits for this, so the lists are folded and cut as one text, and a name's kinds are looked up on demand.
    """

    def __init__(self, kinds: list[Kind]) -> None:
        text = unicodedata.normalize("NFKD", "\n".join([kind.columns for kind in kinds]).casefold().replace("œ", "oe"))
        text = _GLUE.sub("", text.encode("ascii", "ignore").translate(_SEPARATORS, b"'").decode())
        self._kinds, self._names = kinds, text.replace(" ", "").replace("|", ",|,").replace("\n", ",\n,").split(",")
        self._line_starts = [0, *accumulate([line.count(",") + 2 * len(GRAMMARS) for line in text.split("\n")])]
        self._last = dict(zip(self._names, count()))
        self._first = dict(zip(reversed(self._names), count(len(self._names) - 1, -1)))
        self._others: dict[str, list[Reading]] = defaultdict(list)
        phrases = [name.rpartition(" ")[0] for name in set(_PHRASE.findall(text))]
        for kind, name, language in _other_names():
            words = split_pieces(fold(name))[0]
            phrases.append(" ".join(words[:-1]))
            for key in {"".join(words), fold(name)} if name.startswith("*") else ["".join(words)]:
                self._others[key].append((kind, language))
        self.keys = {*self._last, *self._others} - {"", "|", "\n", "="}
        self.beginnings = set(chain.from_iterable([accumulate(phrase.split()) for phrase in set(phrases)]))
        """Of the names that have several words."""
        self.readings = lru_cache(1 << 15)(self._readings)

    def _readings(self, key: str) -> tuple[Reading, ...]:
        found, at = [], self._first.get(key, 0) - 1
        while at < self._last.get(key, -1):
            at = self._names.index(key, at + 1)
            line = bisect_right(self._line_starts, at) - 1
            kind, column = self._kinds[line], self._names[self._line_starts[line] : at].count("|")
            columns = enumerate(zip(GRAMMARS, kind.columns.split("|"), strict=True))
            found += [
                (kind, own) for place, (own, names) in columns if place == column or (not column and "=" in names)
            ]
        return (*found, *self._others.get(key, ()))


@cache
def all_kinds() -> list[Kind]:
    files = ((file, flags) for folder, flags in _FLAGS_BY_FOLDER.items() for file in sorted(FOLDER.glob(f"{folder}/*")))
    return [kind for file, flags in files for kind in _read(file, frozenset(flags))]


@cache
def all_names() -> Names:
    return Names(all_kinds())


def _read(file: Path, inherited: frozenset[str]) -> Iterator[Kind]:
    ancestors: list[Kind] = []
    for indent, sign, names, own_flags, rest in _ENTRY.findall(file.read_text(encoding="utf-8")):
        del ancestors[len(indent) // 2 :]
        parent = ancestors[-1] if ancestors else None
        flags = parent.flags if parent else inherited
        for flag in own_flags.split(", ") if own_flags else ():
            flags = flags - {Flag(flag[1:])} if flag.startswith("-") else flags | {Flag(flag)}
        ancestors.append(Kind(names.partition(",")[0].strip(), names + rest, parent, flags, sign == "~", sign == "!"))
        yield ancestors[-1]


@cache
def _other_names() -> list[tuple[Kind, str, str]]:
    """Of the languages that have no column, from their vocabulary files."""
    by_name = {kind.name.lower(): kind for kind in all_kinds()}
    entries = (
        (*entry.partition(": "), own) for own, each in words_by_language("titles.kinds").items() for entry in each
    )
    return [(by_name[kind], name, own) for kind, _, names, own in entries for name in (names or kind).split(", ")]
