"""The small words of a request, from the vocabulary: comparisons, "with" and "without", and those that say nothing."""

import re
from functools import cache

from shopbot_scrapy.matching.lexicon import LEXICON, folded_words, grouped
from shopbot_scrapy.matching.text import any_phrase, fold, words_of
from shopbot_scrapy.vocabulary import words

_COMPARISONS = ("at_least", "above", "at_most", "below", "exactly")
_SIGNS = {"below": "<", "at_most": "<= ≤", "above": ">", "at_least": ">= ≥"}
_WELL_KNOWN = ("en", "de", "fr", "es", "it")
"""The languages whose sentences are taken apart. The small words of the others are ordinary words in these."""


def comparison_by(side: str, found: str) -> str:
    """Of words that stand "before" or "after" a number."""
    return _comparisons()[side][_squeezed(found)]


def trimmed(text: str) -> str:
    """Without the words at either end that say nothing."""
    telling = [at for at, word in enumerate(text.split()) if words_of(word) and word.strip(".:") not in idle_words()]
    return " ".join(text.split()[telling[0] : telling[-1] + 1]).strip(".:?!") if telling else ""


@cache
def idle_words() -> frozenset[str]:
    return LEXICON.stop | folded_words("specs.idle")


@cache
def denials() -> frozenset[str]:
    return frozenset(map(fold, words("titles.without", *_WELL_KNOWN) + words("specs.denials")))


@cache
def ranges() -> list[tuple[str, str]]:
    """The words before and between the two numbers of a range, the longest first."""
    parts = (template.split("{n}") for template in words("queries.between"))
    pairs = ((fold(before), fold(middle)) for before, middle, _ in parts)
    return sorted((pair for pair in pairs if pair[1].isalpha()), reverse=True)  # an 18-55 mm lens has both


@cache
def pattern(name: str) -> re.Pattern[str]:
    before, after = (any_phrase(_phrases()[side]) for side in ("before", "after"))
    with_or_without = any_phrase([*words("titles.includes", *_WELL_KNOWN), *denials()])
    joining, links = f"{with_or_without}|{any_phrase(words('specs.joins'))}", any_phrase(words("specs.links"))
    sources = {
        "before": rf"({before})\.? *$",
        "after": rf"[. ]*({after})",
        "after_at_end": rf"({after})\.? *$",
        "link_at_start": rf"^{links} ",
        "link_at_end": rf" {links}$",
        "with_or_without": with_or_without,
        "break": rf"[,;&]|{joining}",
        "joining_at_end": rf"(?:{joining}) *(?:\w{{1,4}} )?$",
        "wish": any_phrase(phrase for phrases in grouped(words("specs.wishes")).values() for phrase in phrases),
    }
    return re.compile(sources[name])


@cache
def _phrases() -> dict[str, dict[str, str]]:
    """For each side of a number, from a phrase to the comparison that it makes."""
    sides: dict[str, dict[str, str]] = {"before": {}, "after": {}}
    for comparison in _COMPARISONS:
        for_prices = [] if comparison == "exactly" else words(f"queries.{comparison}")
        signs = (f"{sign} {{n}}" for sign in _SIGNS.get(comparison, "").split())
        for template in (*for_prices, *words(f"specs.{comparison}"), *signs):
            before, after = map(fold, template.split("{n}"))
            if not (before and after):
                sides["before" if before else "after"][before or after] = comparison
    return sides


@cache
def _comparisons() -> dict[str, dict[str, str]]:
    return {side: {_squeezed(phrase): own[phrase] for phrase in own} for side, own in _phrases().items()}


def _squeezed(phrase: str) -> str:
    return re.sub("[-. ]", "", phrase)
