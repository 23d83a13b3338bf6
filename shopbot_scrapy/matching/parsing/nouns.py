"""Finds the names of kinds of goods in a title, and tells its language by them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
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
    names = list(_names(wording))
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
    votes: Counter[str] = Counter()
    named = {
        (own, at): name.is_whole for name in names for _, own in name.readings for at in range(name.start, name.end)
    }
    for (language, at), is_whole in named.items():
        if (piece := wording.pieces[at]) not in LEXICON.stop:
            votes[language] += len(piece) if is_whole or len(piece) >= LONG_COMPOUND or _split(piece)[0] else VOTE
    for piece, gap in zip(wording.pieces, wording.gaps, strict=False):
        for language in _small_words().get(piece, ()) if gap != "-" else ():
            votes[language] += VOTE
    if sum([len(piece) > 2 and piece.isalpha() for piece in wording.pieces]) > 2:
        votes.update(en=LEAD, de=LEAD * (votes["de"] > SURE_PART))
    most = max(votes.values(), default=0)
    return [language for language in dict.fromkeys([*GRAMMARS, *sorted(votes)]) if votes[language] == most]


def _names(wording: Wording) -> Iterator[_Name]:
    """All that the title has, though they overlap."""
    for start, piece in enumerate(wording.pieces):
        whole, last_part = _readings(piece), _split(piece)[1]
        if (whole or last_part) and start not in wording.sized:
            is_in_code = len(piece) < SURE_PART and (wording.is_glued(start) or wording.is_glued(start + 1))
            yield from () if is_in_code else [_Name(start, start + 1, whole or last_part, is_whole=bool(whole))]
        yield from _longer_names(wording, start)


def _longer_names(wording: Wording, start: int) -> Iterator[_Name]:
    """Those of several words, any of which may be a plural; and one word that is written as two: "tooth paste"."""
    names, pieces = all_names(), wording.pieces
    is_divisible = min(len(pieces[start]), len(wording.piece(start + 1))) >= SHORTEST_PART
    beginnings = [
        form for form in _forms(pieces[start]) if form in names.beginnings or (is_divisible and form == pieces[start])
    ]
    end = start + 1
    while beginnings and not wording.breaks_before(end):
        keys = [key + form for key in beginnings for form in _forms(pieces[end])]
        if found := next(filter(names.readings.__contains__, keys), None):
            yield _Name(start, end + 1, names.readings[found])
        beginnings = list(filter(names.beginnings.__contains__, keys + beginnings if pieces[end] in GLUE else keys))
        end += 1


def _singulars(word: str) -> Iterator[tuple[str, str]]:
    """What it would be the plural of, and in which language."""
    for language, grammar in GRAMMARS.items():
        for ending, singulars in grammar.plurals.items():
            if word.endswith(ending) and len(word) >= len(ending) + 2:
                yield from ((word.removesuffix(ending) + singular, language) for singular in singulars.split(" "))


@lru_cache(_REMEMBERED)
def _forms(word: str) -> tuple[str, ...]:
    return tuple({word: ""} | dict(_singulars(word)))


@lru_cache(_REMEMBERED)
def _readings(word: str) -> tuple[Reading, ...]:
    """A language that has the word as it stands does not also take it for a plural."""
    readings = all_names().readings
    found = readings.get(word, ())
    plurals = [each for form, language in _singulars(word) for each in readings.get(form, ()) if each[1] == language]
    return (*found, *[each for each in plurals if all(each[1] != language for _, language in found)])


@lru_cache(_REMEMBERED)
def _split(word: str) -> tuple[tuple[Reading, ...], tuple[Reading, ...]]:
    """The known parts of a compound: the one that describes, and the longest that ends it and so names the thing."""
    if len(word) <= SURE_PART or not word.isalpha() or _readings(word):
        return (), ()
    readings = all_names().readings
    for at in range(SHORTEST_PART, len(word) - 1):
        if end := _in_compounds(word[at:]) + readings.get(f"*{word[at:]}", ()):
            front = _in_compounds(word[:at]) or _in_compounds(f"{word[:at]}e")  # as in "Erdbeerjoghurt"
            if front or len(word) - at >= SURE_PART or at >= SURE_PART <= len(word) - at + 1:
                return front, end
    return (), next(filter(None, (readings.get(f"{word[:at]}*") for at in range(SURE_PART, len(word)))), ())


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
    return {word: own for word, own in languages.items() if len(word) > 1}
