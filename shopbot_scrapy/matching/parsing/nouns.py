"""Finds the names of kinds of goods in a title, and tells its language by them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain
from typing import NamedTuple

from shopbot_scrapy.matching.lexicon import LEXICON, Role
from shopbot_scrapy.matching.parsing.kinds import GLUE, GRAMMARS, Flag, Kind, Kinship, Reading, all_names, kinship
from shopbot_scrapy.matching.parsing.wording import Wording
from shopbot_scrapy.matching.text import fold
from shopbot_scrapy.vocabulary import words_by_language

# In letters.
SHORTEST_PART = 3  # of a compound
SURE_PART = 5  # a shorter one ends many a word by chance, as "Reis" does "Preis"
LONG_COMPOUND = 11  # a shorter word with an unknown start may be English, as "undercover" is
SURE_ENGLISH, SURE_LOANWORD = 3, 7  # a shorter name may be another language's ordinary word: "pan", "cave"
VOTE = 3  # what a language's article, preposition or colour counts for, beside the letters of its names
LEAD = 4  # of English and German, many of whose words are short names in the Romance languages

_REMEMBERED = 1 << 15
_WORD = re.compile(r"[^\W\d_]{3,}")
_RULES = [
    (plural, singular, own)
    for own, each in GRAMMARS.items()
    for plural, singulars in each.plurals.items()
    for singular in singulars.split(" ")
]
_PLURALS = {plural[-1]: [rule for rule in _RULES if rule[0][-1] == plural[-1]] for plural, _, _ in _RULES}


class Noun(NamedTuple):
    start: int
    end: int
    words: tuple[str, ...]
    kinds: tuple[Kind, ...]
    """All that the name may mean."""
    forms: tuple[Kind, ...]
    """As "pickled" or "tin" may tell. A word that does no more has no `kinds`."""
    flags: frozenset[str]
    """Of any of its kinds."""
    is_whole: bool
    """It is not just a part of a compound."""

    def has(self, *flags: Flag) -> bool:
        return not self.flags.isdisjoint(flags)

    def kinship_to(self, asked: "Noun") -> Kinship:
        return _kinship(asked.kinds, self.kinds)

    @property
    def is_mere_container(self) -> bool:
        return Flag.CONTAINER in self.flags and not self.has(Flag.ADDON, Flag.FOOD)

    @property
    def is_bulk(self) -> bool:
        return Flag.BULK in self.flags and Flag.CONTAINER not in self.flags


class _Name(NamedTuple):
    start: int
    end: int
    readings: tuple[Reading, ...]
    is_whole: bool = True


def find_nouns(wording: Wording, language: str | None = None) -> tuple[list[Noun], str]:
    """In the title's order, and its likeliest language. Of two names that overlap, the one nearer the head wins."""
    names = _names(wording)
    languages = [language] if language else _likeliest_languages(wording, names)
    head_first = languages[0] in GRAMMARS and GRAMMARS[languages[0]].head_first
    phrases = [mark for mark in wording.marks if mark.end > mark.start + 1 and mark.sense.role is not Role.FITS]
    nouns: list[Noun] = []
    taken: set[int] = set()
    for name in sorted(names, key=lambda name: (name.start, -name.end) if head_first else (-name.end, name.start)):
        span = range(name.start, name.end)
        is_in_phrase = any(start <= name.start and name.end <= end > start + len(span) for start, end, _ in phrases)
        if not is_in_phrase and taken.isdisjoint(span) and (kinds := _kinds(wording, name, languages)):
            taken.update(span)
            if not name.is_whole and (front := _split(wording.pieces[name.start])[0]):
                nouns.append(_noun(wording, name, [kind for kind, _ in front]))
            nouns.append(_noun(wording, name, kinds))
    return sorted(nouns, key=lambda noun: noun.start), languages[0]


def _noun(wording: Wording, name: _Name, kinds: list[Kind]) -> Noun:
    words = tuple(wording.pieces[name.start : name.end])
    return Noun(name.start, name.end, words, *_meanings(tuple(dict.fromkeys(kinds))), name.is_whole)


@cache
def _meanings(kinds: tuple[Kind, ...]) -> tuple[tuple[Kind, ...], tuple[Kind, ...], frozenset[str]]:
    goods = tuple(kind for kind in kinds if not kind.is_form)
    return goods, tuple(kind for kind in kinds if kind.is_form), frozenset().union(*(kind.flags for kind in goods))


@lru_cache(_REMEMBERED)
def _kinship(asked: tuple[Kind, ...], offered: tuple[Kind, ...]) -> Kinship:
    return max((kinship(wanted, kind) for wanted in asked for kind in offered), default=Kinship.NONE)


def _kinds(wording: Wording, name: _Name, languages: Sequence[str]) -> list[Kind]:
    """In the title's own language; or else as a loanword, most of which are English."""
    if (kinds := [kind for kind, language in name.readings if language in languages]) or not name.is_whole:
        return kinds
    text = "".join(wording.pieces[name.start : name.end])
    letters = len(text) if text.isascii() else SURE_LOANWORD
    return [kind for kind, own in name.readings if letters >= (SURE_ENGLISH if own == "en" else SURE_LOANWORD)]


def _likeliest_languages(wording: Wording, names: list[_Name]) -> list[str]:
    """Several if the title leaves it open, as one word may."""
    votes, small_words = dict.fromkeys(GRAMMARS, 0), _small_words()
    voted: dict[str, int] = {}
    for start, end, readings, is_whole in names:
        words = wording.pieces[start:end]
        is_sure = is_whole or len(words[0]) >= LONG_COMPOUND or _split(words[0])[0]
        for language in {language for _, language in readings}:
            new = [len(word) for word in words[max(0, voted.get(language, 0) - start) :] if word not in LEXICON.stop]
            votes[language] = votes.get(language, 0) + (sum(new) if is_sure else VOTE)
            voted[language] = max(end, voted.get(language, 0))
    for language in chain.from_iterable(filter(None, map(small_words.get, wording.pieces))):
        votes[language] = votes.get(language, 0) + VOTE
    if len(_WORD.findall(wording.text)) > 2:
        votes["en"] += LEAD
        votes["de"] += LEAD * (votes["de"] > SURE_PART)
    most = max(votes.values())
    return [language for language in (*GRAMMARS, *sorted(votes.keys() - GRAMMARS)) if votes[language] == most]


def _names(wording: Wording) -> list[_Name]:
    """All that the title has, though they overlap. One word may be written as two: "tooth paste"."""
    names, keys, pieces = [], all_names().keys, wording.pieces
    for start, piece in enumerate(pieces):
        own, is_whole, beginnings = _look_up(piece)
        is_in_code = own and len(piece) < SURE_PART and (wording.is_glued(start) or wording.is_glued(start + 1))
        if own and not is_in_code and not (wording.piece(start - 1)[:1].isdigit() and start in wording.sized):
            names.append(_Name(start, start + 1, own, is_whole))
        if len(piece) >= SHORTEST_PART and not beginnings and (joined := piece + wording.piece(start + 1)) != piece:
            beginnings = (piece,) * (
                (joined in keys or joined[:-1] in keys) and len(pieces[start + 1]) >= SHORTEST_PART
            )
        if beginnings:
            names += _longer_names(wording, start, beginnings)
    return names


@lru_cache(_REMEMBERED)
def _look_up(word: str) -> tuple[tuple[Reading, ...], bool, tuple[str, ...]]:
    """What it or its last part means, whether that is all of it, and those of its forms that begin a longer name."""
    whole = _readings(word)
    return whole or _split(word)[1], bool(whole), tuple(filter(all_names().beginnings.__contains__, _forms(word)))


def _longer_names(wording: Wording, start: int, beginnings: Sequence[str]) -> Iterator[_Name]:
    """Any of their words may be a plural."""
    names, end = all_names(), start + 1
    while beginnings and not wording.breaks_before(end):
        keys = [key + form for key in beginnings for form in _forms(wording.pieces[end])]
        if found := next(filter(names.keys.__contains__, keys), None):
            yield _Name(start, end + 1, names.readings(found))
        keys += beginnings if wording.pieces[end] in GLUE else ()
        beginnings, end = list(filter(names.beginnings.__contains__, keys)), end + 1


def _singulars(word: str) -> list[tuple[str, str]]:
    """What it would be the plural of, and in which language."""
    rules = (rule for rule in _PLURALS.get(word[-1], ()) if word.endswith(rule[0]) and len(word) >= len(rule[0]) + 2)
    return [(word.removesuffix(plural) + singular, language) for plural, singular, language in rules]


@lru_cache(_REMEMBERED)
def _forms(word: str) -> tuple[str, ...]:
    return tuple({word: ""} | dict(_singulars(word)))


@lru_cache(_REMEMBERED)
def _readings(word: str) -> tuple[Reading, ...]:
    """A language that has the word as it stands does not also take it for a plural."""
    readings = all_names().readings
    found = readings(word)
    plurals = [each for form, language in _singulars(word) for each in readings(form) if each[1] == language]
    return (*found, *[each for each in plurals if all(each[1] != language for _, language in found)])


@lru_cache(_REMEMBERED)
def _split(word: str) -> tuple[tuple[Reading, ...], tuple[Reading, ...]]:
    """The known parts of a compound: the one that describes, and the longest that ends it and so names the thing."""
    if len(word) <= SURE_PART or not word.isalpha() or _readings(word):
        return (), ()
    keys, readings = all_names().keys, all_names().readings
    for at in range(SHORTEST_PART, len(word) - 1):
        may_be_name = not keys.isdisjoint((word[at:], word[at:-1], word[at:-2], f"*{word[at:]}"))
        if may_be_name and (end := _in_compounds(word[at:]) + readings(f"*{word[at:]}")):
            front = _in_compounds(word[:at]) or _in_compounds(f"{word[:at]}e")  # as in "Erdbeerjoghurt"
            length = len(word[at:].removesuffix("er")) if word[at:] not in keys else len(word) - at  # not "Sennheiser"
            if front or length >= SURE_PART or at >= SURE_PART <= length + 1:
                return front, end
    starts = keys.intersection([f"{word[:at]}*" for at in range(SURE_PART, len(word))])
    return (), readings(min(starts)) if starts else ()


def _in_compounds(part: str) -> tuple[Reading, ...]:
    return tuple([(kind, own) for kind, own in _readings(part) if own in GRAMMARS and GRAMMARS[own].compounds])


@cache
def _small_words() -> dict[str, set[str]]:
    """Articles, prepositions and colours, with the languages that have them."""
    languages = defaultdict(set)
    for key in ("queries.stop", "titles.fits", "titles.includes", "titles.without", "titles.colours"):
        for language, entries in words_by_language(key).items():
            for word in fold(", ".join(entry.rpartition(": ")[2] for entry in entries)).split(", "):
                languages[word].add(language)
    for language, grammar in GRAMMARS.items():
        for word in grammar.glue:
            languages[word].add(language)
    return {word: own for word, own in languages.items() if len(word) > 1}
