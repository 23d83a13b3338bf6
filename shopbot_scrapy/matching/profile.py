"""A parsed title as the same-product model sees it: a bag of words, in one language and one set of units."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise

from shopbot_scrapy.matching.lexicon import Role
from shopbot_scrapy.matching.parsing.titles import Title
from shopbot_scrapy.matching.text import singular, words_of

SHORTEST_INFIX = 3  # anything shorter turns up inside other words by chance

_BASE_UNITS = {"data": "gb", "volume": "ml", "mass": "g"}


@dataclass(frozen=True, slots=True)
class Profile:
    title: Title
    words: dict[str, float]
    """The title's words and numbers in order, each with its rarity: from 0, in every title, to 1, in next to none."""
    weight: float
    """The sum of the rarities."""
    text: str
    """Every word and number in order, however the title spaces them."""
    squeezed: str
    """Title, brand and model with nothing between the words, in which a code is found however it is spaced."""
    bigrams: frozenset[tuple[str, str]]
    """Neighbouring words. An empty word stands for either end of the title."""
    designations: frozenset[str]
    """Whatever mixes letters and digits, however short: "g3", "5s"."""
    numbers: frozenset[str]

    def has(self, word: str) -> bool:
        """Even as a part of a longer word, or of the brand or the model."""
        return word in self.words or (len(word) >= SHORTEST_INFIX and word in self.squeezed)


def profile_of(title: Title, rarities: Mapping[str, float]) -> Profile:
    sequence = list(_plain_words(title))
    words = {word: rarities.get(word, 1.0) for word in sequence}
    return Profile(
        title=title,
        words=words,
        weight=sum(words.values()) or 1.0,
        text=" ".join(sequence),
        squeezed=f"{title.squeezed.replace('.', '')} {title.brand} {title.mpn}",
        bigrams=frozenset(pairwise(["", *sequence, ""])),
        designations=frozenset([word for word in words_of(title.text) if not (word.isalpha() or word.isdigit())]),
        numbers=frozenset([word for word in words if word[0].isdigit()]),
    )


def _plain_words(title: Title) -> Iterator[str]:
    """Wasserkocher is "kettle", and 2 TB "2000 gb". Lengths stay, since many titles give inches as a bare number."""
    plain = {
        start: (end, [] if role is Role.PACKAGING else name.split())
        for start, end, (role, name) in title.marks
        if role not in (Role.SET_ASIDE, Role.FITS, Role.INCLUDES, Role.WITHOUT, Role.FREE) and not title.is_glued(end)
    }
    for noun in title.nouns:
        if noun.kinds and (title.language != "en" or (len(noun.kinds) == 1 and noun.end == noun.start + 1)):
            plain[noun.start] = noun.end, words_of(noun.kinds[0].name.lower())
    for start, end, (dimension, amount), *_ in title.sizes:
        if dimension in _BASE_UNITS:
            plain[start] = end, [f"{amount:g}", _BASE_UNITS[dimension]]
    at = 0
    while at < len(title.pieces):
        at, words = plain.get(at) or (at + 1, [title.pieces[at].removesuffix(".0")])
        yield from map(singular, words)
