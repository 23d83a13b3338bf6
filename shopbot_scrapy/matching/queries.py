"""Other things to type into a shop whose search is literal, and found nothing."""

import re

from shopbot_scrapy.domains.description import Domain
from shopbot_scrapy.matching.terms import Kind, Term, terms_of
from shopbot_scrapy.matching.text import any_phrase, fold
from shopbot_scrapy.matching.wish import Wish

MAX_FALLBACKS = 3
SHORTEST_ALONE = 3  # letters in a word that is worth a search of its own


def fallback_queries(wish: Wish, language: str | None) -> list[str]:
    """At most MAX_FALLBACKS queries, to be tried in order until one finds something. Each is broader than the last."""
    terms = terms_of(wish.words, wish.domain)
    candidates = [translate(wish.words, wish.domain, language), *_shortened(terms)]
    distinct = {fold(candidate): candidate for candidate in candidates if candidate}
    distinct.pop(fold(wish.words), None)
    return [_as_typed(candidate, wish.words) for candidate in distinct.values()][:MAX_FALLBACKS]


def translate(text: str, domain: Domain, language: str | None) -> str | None:
    """The text with the glossary's phrases put into `language` ("de", "de-AT"), the longest phrase first."""
    code = re.split("[-_]", language or "")[0].lower()
    entries = [entry for entry in domain.glossary if code in entry]
    targets = {_squeezed(phrase): entry[code] for entry in reversed(entries) for phrase in entry.values()}
    phrases = any_phrase(phrase for entry in entries for phrase in entry.values())
    translated, count = re.subn(phrases, lambda found: targets[_squeezed(found[0])], fold(text))
    return translated if count else None


def _shortened(terms: tuple[Term, ...]) -> list[str]:
    """Sizes, colours and filler go first, for shops spell them in many ways; names come early in a query."""
    words = [term.text for term in terms if term.kind is Kind.WORD and len(term.text) > 1]
    models = [term.text for term in terms if term.kind is Kind.MODEL]
    part_numbers = [term.text for term in terms if term.is_part_number]
    name = [term.text for term in terms if term.text in words[:2] + models[:1]]
    longest = sorted((word for word in words[:3] if len(word) >= SHORTEST_ALONE), key=len, reverse=True)
    if part_numbers:
        return [max(part_numbers, key=len), " ".join(words[:2]), *words[:1]]
    return [" ".join(name), " ".join(words[:2]), *longest, *models]


def _as_typed(query: str, typed: str) -> str:
    """Gives folded words their accents back, which a literal search needs."""
    originals = {fold(word): word for word in re.findall(r"[\w'’]+", typed)}
    return " ".join(originals.get(word, word) for word in query.split())


def _squeezed(phrase: str) -> str:
    return re.sub("[- ]", "", fold(phrase))
