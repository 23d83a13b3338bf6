"""Which shops to ask, when there are too many to ask them all (ShinA's clusters of shops)."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import chain

from shopbot_scrapy.matching.lexicon import LEXICON
from shopbot_scrapy.matching.text import fold, singular, words_of
from shopbot_scrapy.storage.vocabularies import Vocabulary

VOCABULARY_SIZE = 400
ASKED_SHARE = 0.25
EXPLORED_SHARE = 0.1  # of those asked
LIKELIEST = 8  # shops whose words stand for the query's trade


def vocabulary_of(texts: Iterable[str], known: Mapping[str, int] | None = None) -> Vocabulary:
    """The words of titles, menus and the like, added to those `known` from earlier."""
    counts = Counter(chain.from_iterable(map(_telling_words, texts)))
    counts.update(known)  # after the new words, which thus win ties for the last places
    return dict(counts.most_common(VOCABULARY_SIZE))


def choose_shops(
    query: str, vocabularies: Mapping[str, Mapping[str, int]], ask_all_up_to: int, seed: int | str | None = None
) -> list[str]:
    """Every shop while they are few. Past that, a quarter of them, but no fewer than `ask_all_up_to`.

    Most are the likeliest ones, best first; a few are drawn by lot, so that their vocabularies keep growing.
    Shops of which nothing is known are always asked, and so are all when no word of the query tells shops apart.
    """
    shops = sorted(vocabularies)
    if len(shops) <= ask_all_up_to:
        return shops
    scores = _likelihoods(_telling_words(query), {shop: vocabularies[shop] for shop in shops if vocabularies[shop]})
    if not any(scores.values()):
        return shops
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    budget = max(ask_all_up_to, math.ceil(len(shops) * ASKED_SHARE))
    explored = int(budget * EXPLORED_SHARE)
    likely, others = ranked[: budget - explored], ranked[budget - explored :]
    drawn = random.Random(seed).sample(others, min(explored, len(others)))
    return likely + drawn + [shop for shop in shops if shop not in scores]


def _telling_words(text: str) -> list[str]:
    words = (singular(word) for word in words_of(fold(text)) if word not in LEXICON.stop)
    return list(dict.fromkeys(word for word in words if len(word) > 1 and not word.isdigit()))


def _likelihoods(words: list[str], vocabularies: Mapping[str, Mapping[str, int]]) -> dict[str, float]:
    """A vocabulary is only a sample, so a shop also gains by sharing words with those that know the query best."""
    spread = Counter(chain.from_iterable(vocabularies.values()))
    rarity = {word: math.log(len(vocabularies) / shops) for word, shops in spread.items()}
    direct = {shop: sum(rarity[word] for word in words if word in known) for shop, known in vocabularies.items()}
    best = max(direct.values(), default=0)
    if not best:
        return direct
    trade: dict[str, float] = defaultdict(float)
    for shop in sorted(direct, key=direct.__getitem__, reverse=True)[:LIKELIEST]:
        for word in vocabularies[shop]:
            trade[word] += (direct[shop] / best * rarity[word]) ** 2
    resemblance = {
        shop: sum([trade[word] for word in known if word in trade]) / math.sqrt(len(known))
        for shop, known in vocabularies.items()
    }
    closest = max(resemblance.values())
    return {shop: direct[shop] / best + resemblance[shop] / closest for shop in vocabularies}
