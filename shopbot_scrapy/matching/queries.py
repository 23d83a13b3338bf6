"""Other things to type into a shop whose search is literal, and found nothing."""

import re
from collections.abc import Iterator

from shopbot_scrapy.domains.description import Domain
from shopbot_scrapy.matching.criteria import SearchCriteria
from shopbot_scrapy.matching.parsing.kinds import Flag
from shopbot_scrapy.matching.parsing.titles import Title, parse_title
from shopbot_scrapy.matching.terms import Term, TermType, terms_of
from shopbot_scrapy.matching.text import any_phrase, as_typed, fold, singular, split_pieces
from shopbot_scrapy.vocabulary import LANGUAGES, words

TRANSLATED = ("titles.colours", "titles.synonyms")
MAX_FALLBACKS = 4
MOST_NAMES = 2
NAME_LENGTH = 3  # words
SHORTEST_WORD = 2


def fallback_queries(criteria: SearchCriteria, language: str | None) -> list[str]:
    """At most MAX_FALLBACKS queries, to be tried in order until one finds something."""
    terms = terms_of(criteria.words, criteria.domain)
    candidates = [
        criteria.corrected_text,
        *rewordings(criteria.corrected_text or criteria.words, criteria.domain, language),
        *_shortened(terms),
    ]
    distinct = {fold(candidate): candidate for candidate in candidates if candidate}
    distinct.pop(fold(criteria.words), None)
    return [as_typed(candidate, criteria.words) for candidate in distinct.values()][:MAX_FALLBACKS]


def rewordings(text: str, domain: Domain, language: str | None) -> list[str]:
    """The text in `language` ("de", "de-AT") and in the singular; and if it is only a kind's name, its other names."""
    title = parse_title(text)
    code = re.split("[-_]", language or title.language)[0].lower()
    if by_glossary := _by_glossary(text, domain, code):
        return [by_glossary]
    if code not in LANGUAGES or not domain.priced:
        return []
    if title.head and title.head.is_whole and title.said(title.head) == title.text:
        return [name for name in title.head.kinds[0].names(code) if fold(name) != title.text][:MOST_NAMES]
    translated = title.text
    for phrase, names in _names_in(title, code):
        if names and phrase not in map(fold, names):
            translated = translated.replace(phrase, names[0], 1)
    return [translated] if translated != title.text else []


def _names_in(title: Title, code: str) -> Iterator[tuple[str, list[str]]]:
    """Its kinds of goods and colours, each with what the language calls it."""
    for noun in title.nouns:
        if noun.is_whole and Flag.LINE not in noun.flags and (noun in title.heads or title.language != code):
            yield title.said(noun), [name for kind in noun.kinds for name in kind.names(code)]
    entries = (entry.partition(": ") for key in TRANSLATED for entry in words(key, code))
    own = {name: ([name] if code == "en" else []) + phrases.split(", ") for name, _, phrases in entries}
    for start, end, (_, name) in title.marks:
        yield title.excerpt(start, end), own.get(name, [])


def _by_glossary(text: str, domain: Domain, code: str) -> str | None:
    """The longest phrase first."""
    entries = [entry for entry in domain.glossary if code in entry]
    targets = {_squeezed(phrase): entry[code] for entry in reversed(entries) for phrase in entry.values()}
    phrases = any_phrase(phrase for entry in entries for phrase in entry.values())
    translated, count = re.subn(phrases, lambda found: targets[_squeezed(found[0])], fold(text))
    return translated if count else None


def _shortened(terms: tuple[Term, ...]) -> list[str]:
    """Sizes, colours and filler go first, for shops spell them in many ways; names come early in a query.

    The later ones have no word in common, so that one misspelt word cannot spoil them all.
    """
    plain = [term.text for term in terms if term.type is TermType.WORD and len(term.text) >= SHORTEST_WORD]
    models = [term.text for term in terms if term.type is TermType.MODEL]
    if part_numbers := [term.text for term in terms if term.type is TermType.PART_NUMBER]:
        code = max(part_numbers, key=len)
        maker_and_kind = plain[:1] + plain[1:][-1:]
        return [code, _respaced(code), " ".join(maker_and_kind), *plain[:1], max(split_pieces(code)[0], key=len)]
    name = [term.text for term in terms if term.text in plain[:NAME_LENGTH] + models[:1]]
    if len(name) > 2:
        return [" ".join(name), " ".join(name[:2]), " ".join(name[1:][-2:]), name[0], name[1]]
    return [" ".join(name), *sorted(name, key=len, reverse=True), *map(singular, plain)]


def _respaced(code: str) -> str:
    """Turns "wh-1000xm5" into "wh1000xm5", and "rtx4070" into "rtx 4070"."""
    runs = split_pieces(code)[0]
    return "".join(runs) if not code.isalnum() else f"{runs[0]} {''.join(runs[1:])}".strip()


def _squeezed(phrase: str) -> str:
    return re.sub("[- ]", "", fold(phrase))
