"""Finds the names of kinds of goods in a title, and tells its language by them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from shopbot_scrapy.matching.lexicon import LEXICON, Role
from shopbot_scrapy.matching.parsing.kinds import GLUE, GRAMMARS, Kind, Kinship, Reading, all_names, kinship
from shopbot_scrapy.matching.parsing.quantities import UNITS
from shopbot_scrapy.matching.parsing.wording import Wording
from shopbot_scrapy.matching.text import fold
from shopbot_scrapy.vocabulary import words_by_language

# In letters.
SHORTEST_PART = 3  # of a compound
SURE_PART = 5  # a shorter one ends many a word by chance, as "Reis" does "Preis"
LONG_COMPOUND = 11
SURE_ENGLISH, SURE_LOANWORD = 3, 7  # a shorter name may be another language's ordinary word: "pan", "pile", "Rock"
LEAD = 4  # of English and German, many of whose words are short names in the Romance languages: "cave", "four"
VOTE = 3  # what a language's article or preposition counts for, beside the letters of its names


class Noun(NamedTuple):
    start: int
    end: int
    kinds: tuple[Kind, ...]
    """All that the name may mean."""
    flags: frozenset[str]
    """Of any of them."""
    is_whole: bool = True
    """It is not just a part of a compound."""
    forms: tuple[Kind, ...] = ()
    """As "pickled" or "tin" may tell. A word that does no more has no `kinds`."""

    def kinship_to(self, asked: "Noun") -> Kinship:
        return max([kinship(wanted, kind) for wanted in asked.kinds for kind in self.kinds], default=Kinship.NONE)


class _Name(NamedTuple):
    start: int
    end: int
    readings: tuple[Reading, ...]
    letters: int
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
        if not is_in_phrase and taken.isdisjoint(span) and (kinds := _kinds(name, languages)):
            taken.update(span)
            nouns.append(_noun(name.start, name.end, kinds, name.is_whole))
    nouns += [
        _noun(at, at + 1, tuple(dict(readings)), is_whole=False)
        for at, piece in enumerate(wording.pieces)
        if any(noun.start == at and not noun.is_whole for noun in nouns) and (readings := _split(piece)[0])
    ][::-1]
    return sorted(reversed(nouns), key=lambda noun: noun.start), languages[0]


def _noun(start: int, end: int, kinds: tuple[Kind, ...], is_whole: bool) -> Noun:
    goods = tuple([kind for kind in kinds if not kind.is_form])
    flags = goods[0].flags if len(goods) == 1 else frozenset().union(*[kind.flags for kind in goods])
    return Noun(start, end, goods, flags, is_whole, tuple([kind for kind in kinds if kind.is_form]))


def _kinds(name: _Name, languages: Sequence[str]) -> tuple[Kind, ...]:
    """In the title's own language; or else as a loanword, most of which are English."""
    kinds = [kind for kind, language in name.readings if language in languages]
    if not kinds and name.is_whole:
        kinds = [
            kind for kind, own in name.readings if name.letters >= (SURE_ENGLISH if own == "en" else SURE_LOANWORD)
        ]
    return tuple(dict.fromkeys(kinds))


def _likeliest_languages(wording: Wording, names: list[_Name]) -> list[str]:
    """Several if the title leaves it open, as one word may."""
    votes: Counter[str] = Counter()
    named = {(own, at): name for name in names for _, own in name.readings for at in range(name.start, name.end)}
    for (language, at), name in named.items():
        if wording.pieces[at] not in LEXICON.stop:
            votes[language] += len(wording.pieces[at]) if name.is_whole else name.letters
    for at, piece in enumerate(wording.pieces):
        for language in _small_words().get(piece, ()) if not at or wording.gaps[at].endswith(" ") else ():
            votes[language] += VOTE
    if sum(len(piece) > 2 and piece.isalpha() for piece in wording.pieces) > 2:
        votes.update(en=LEAD, de=LEAD * (votes["de"] > SURE_PART))
    most = max(votes.values(), default=0)
    return [language for language in dict.fromkeys([*GRAMMARS, *sorted(votes)]) if votes[language] == most]


def _names(wording: Wording) -> Iterator[_Name]:
    names, pieces = all_names(), wording.pieces
    for start, piece in enumerate(pieces):
        is_in_code = len(piece) < SURE_PART and (wording.is_glued(start) or wording.is_glued(start + 1))
        if is_in_code or (piece.removesuffix("s") in UNITS and wording.piece(start - 1)[:1].isdigit()):
            pass
        elif readings := _readings(piece):
            yield _Name(start, start + 1, readings, len(piece) if piece.isascii() else SURE_LOANWORD)
        elif readings := _split(piece)[1]:
            is_likely = _split(piece)[0] or len(piece) >= LONG_COMPOUND  # and no English word, as "undercover" is
            yield _Name(start, start + 1, readings, len(piece) if is_likely else VOTE, is_whole=False)
        beginnings: Iterable[str] = _forms(piece)
        for at in range(start + 1, len(pieces)):
            may_be_one_word = at == start + 1 and (
                min(len(piece), len(pieces[at])) >= SHORTEST_PART or wording.is_glued(at)
            )
            if not (beginnings := [key for key in beginnings if key in names.beginnings or may_be_one_word]):
                break
            keys = [key + form for key in beginnings for form in _forms(pieces[at])]
            if wording.breaks_before(at):
                break
            if found := next(filter(names.readings.__contains__, keys), None):
                yield _Name(start, at + 1, names.readings[found], len(found) if found.isascii() else SURE_LOANWORD)
            beginnings = keys + beginnings if pieces[at] in GLUE else keys


def _singulars(word: str) -> Iterator[tuple[str, str]]:
    """What it would be the plural of, and in which language."""
    for language, grammar in GRAMMARS.items():
        for ending, singulars in grammar.plurals.items():
            if word.endswith(ending) and len(word) >= len(ending) + 2:
                yield from ((word.removesuffix(ending) + singular, language) for singular in singulars.split(" "))


@lru_cache(maxsize=1 << 15)
def _forms(word: str) -> tuple[str, ...]:
    return tuple({word: ""} | dict(_singulars(word)))


@lru_cache(maxsize=1 << 15)
def _readings(word: str) -> tuple[Reading, ...]:
    """A language that has the word as it stands does not also take it for a plural."""
    readings = all_names().readings
    found = readings.get(word, ())
    plurals = [each for form, language in _singulars(word) for each in readings.get(form, ()) if each[1] == language]
    return (*found, *[each for each in plurals if all(each[1] != language for _, language in found)])


@lru_cache(maxsize=1 << 15)
def _split(word: str) -> tuple[tuple[Reading, ...], tuple[Reading, ...]]:
    """The known parts of a compound: the one that describes, and the longest that ends it and so names the thing."""
    readings = all_names().readings
    for at in range(SHORTEST_PART, len(word) - 1):
        front = _in_compounds(word[:at]) or _in_compounds(f"{word[:at]}e")  # as in "Erdbeerjoghurt"
        end = _in_compounds(word[at:]) + readings.get(f"*{word[at:]}", ())
        if end and (front or len(word) - at >= SURE_PART or at >= SURE_PART <= len(word) - at + 1):
            return front, end
    return (), next(filter(None, (readings.get(f"{word[:at]}*") for at in range(SURE_PART, len(word)))), ())


def _in_compounds(part: str) -> tuple[Reading, ...]:
    return tuple([(kind, own) for kind, own in _readings(part) if own in GRAMMARS and GRAMMARS[own].compounds])


@cache
def _small_words() -> dict[str, set[str]]:
    """Articles and prepositions, with the languages that have them."""
    languages: dict[str, set[str]] = {}
    for key in ("queries.stop", "titles.fits", "titles.includes", "titles.without"):
        for language, words in words_by_language(key).items():
            for word in filter(LEXICON.senses.__contains__, map(fold, words)):
                if len(word) > 1:
                    languages.setdefault(word, set()).add(language)
    return languages
