"""What a mistyped word of a query means."""

from collections.abc import Iterable, Mapping
from functools import cache
from itertools import groupby
from operator import itemgetter

from rapidfuzz import process
from rapidfuzz.distance import OSA, LCSseq

from shopbot_scrapy.matching.lexicon import LEXICON
from shopbot_scrapy.matching.parsing.kinds import all_names
from shopbot_scrapy.matching.parsing.titles import parse_title
from shopbot_scrapy.matching.terms import Term, TermType
from shopbot_scrapy.matching.text import singular

# The lengths from which a word may be mistyped.
SWAP_FROM, ONE_SLIP_FROM, TWO_SLIPS_FROM = 4, 5, 9
SPELT_TWO_WAYS_FROM = 8  # even if other titles have it as typed: "organiser", "organizer"


def respellings(term: Term, counts: Mapping[str, int]) -> list[str]:
    """The words that the term is a slip for, or that abbreviate it. `counts` has the number of titles with each word.

    A word that the lexicon knows, or that the titles use, is no slip: "table" does not mean "tablet".
    """
    typed = term.text
    if not typed.isalpha() or len(typed) < SWAP_FROM or term.type is TermType.FILLER:
        return []
    found = [typed[:length] for length in range(SWAP_FROM, len(typed) - 2) if typed[:length] in counts]
    found = [word for word in found if word not in LEXICON.senses and word != term.key and not parse_title(word).nouns]
    if term.sense or term.nouns:
        return found
    slips = _slips(typed, counts)
    return [
        word for word in slips if len(typed) >= SPELT_TWO_WAYS_FROM or counts[word] > 3 * counts.get(typed, 0)
    ] + found


def with_kind_corrected(text: str) -> str | None:
    """For a query that names no kind of goods, but for a slip. It may as well be a brand, so this is only a guess.

    >>> with_kind_corrected("steel ketle"), with_kind_corrected("steel kettle")
    ('steel kettle', None)
    """
    title = parse_title(text)
    words = [] if title.nouns or title.is_long else [word for word in title.text.split() if word.isalpha()]
    for typed in reversed([word for word in words if len(word) >= ONE_SLIP_FROM and word not in LEXICON.senses]):
        if meant := _slips(typed, _names_by_initial().get(typed[0], ())):
            return title.text.replace(typed, max(meant, key=lambda word: LCSseq.normalized_similarity(typed, word)))
    return None


@cache
def _names_by_initial() -> dict[str, list[str]]:
    return {
        initial: list(keys) for initial, keys in groupby(sorted(filter(str.isalpha, all_names().keys)), itemgetter(0))
    }


def _slips(typed: str, words: Iterable[str]) -> list[str]:
    most = 2 if len(typed) >= TWO_SLIPS_FROM else 1
    alike = [word for word in words if word[0] == typed[0]]
    return [
        word
        for word, _, _ in process.extract(typed, alike, scorer=OSA.distance, score_cutoff=most, limit=None)
        if (max(len(word), len(typed)) >= ONE_SLIP_FROM or sorted(word) == sorted(typed))
        and singular(word) != singular(typed)
    ]
