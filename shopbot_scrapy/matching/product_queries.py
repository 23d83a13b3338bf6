"""What to type into a shop to find a product that it lists under another title."""

from shopbot_scrapy.domains.description import Domain
from shopbot_scrapy.matching.model import shipped_model
from shopbot_scrapy.matching.queries import rewordings
from shopbot_scrapy.matching.spelling import with_kind_corrected
from shopbot_scrapy.matching.terms import TermType, terms_of
from shopbot_scrapy.matching.text import as_typed, fold, singular

_NAME_LENGTH = 6  # words, after which a title describes the product and no longer names it
_SHORTEST_WORD = 3


def shorter_queries(name: str, brand: str, domain: Domain, language: str | None) -> list[str]:
    """From the narrowest to the broadest. Most shops want every word, and any one may be missing from their title.

    >>> from shopbot_scrapy.domains.loader import load_domain
    >>> shorter_queries("Aurio Glide headphones AU-7750B, black", "Aurio", load_domain(), "en")
    ['au-7750b', 'aurio glide', 'glide headphones', 'glide', 'aurio']
    """
    terms, rarities = terms_of(name, domain), shipped_model().rarities
    words = [term.text for term in terms if term.type is TermType.WORD and len(term.text) >= _SHORTEST_WORD]
    del words[_NAME_LENGTH:]
    models = [term.text for term in terms if term.type is TermType.MODEL]
    codes = sorted((term.text for term in terms if term.type is TermType.PART_NUMBER), key=len, reverse=True)
    # Shops often leave the brand out of a title, and a first word is most often the brand.
    unbranded = [word for word in words if word not in fold(brand).split()] if brand else words[1:]
    rarest = sorted(unbranded if brand else words, key=lambda word: -rarities.get(singular(word), 1))
    corrected = with_kind_corrected(name)
    choices = [
        *([each] for each in rewordings(corrected or name, domain, language)),
        codes[:1],
        words[:1] + (models or words[1:])[:1],
        unbranded[:2],
        rarest[:1],
        words[:1],
        [corrected or ""],
    ]
    return [query for query in dict.fromkeys(as_typed(" ".join(choice), name).lower() for choice in choices) if query]
