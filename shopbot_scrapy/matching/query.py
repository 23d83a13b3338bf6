"""A query, prepared once so that judging an offer is cheap."""

import re
from dataclasses import dataclass

from shopbot_scrapy.domains.description import Domain
from shopbot_scrapy.gtin import read_gtin
from shopbot_scrapy.items import Product
from shopbot_scrapy.matching.aspects import Aspect
from shopbot_scrapy.matching.lexicon import Role, Sense
from shopbot_scrapy.matching.parsing.titles import Title, parse_title
from shopbot_scrapy.matching.parsing.wording import PhraseIndex
from shopbot_scrapy.matching.terms import NUMBERED, Term, TermType, terms_of
from shopbot_scrapy.matching.text import fold

LONG_QUERY = 5  # terms; from here on a query describes a product, as a title does

_SHORTEST_BARCODE = 10
"""A shorter number is as likely a part number."""
_OF_GOODS = frozenset({Aspect.ACCESSORY, Aspect.KIND, Aspect.COPY, Aspect.FORM})


@dataclass(frozen=True, slots=True, kw_only=True)
class Query:
    title: Title
    """All that the person typed, in attributes too."""
    terms: tuple[Term, ...]
    """Without the filler, unless there is nothing else."""
    head: Term | None
    """The word that most likely names the kind of thing: "chair" in "desk chair without wheels"."""
    has_numbers: bool
    names_model: bool
    names_part_number: bool
    is_long: bool
    barcode: str | None
    """The digits of a query that is a GTIN."""
    is_priced: bool
    product: Product | None
    """The one product that is meant, if the query is a row of a price list or a pasted page."""
    ignored: frozenset[Aspect]
    """What makes no difference in this domain: "The Case for a Dream" is no accessory."""
    unwanted: PhraseIndex | None
    """The domain's kinds of offer, such as trials, that were not asked for."""

    @classmethod
    def prepare(
        cls, text: str, domain: Domain, also_asked: str = "", condition: str = "", product: Product | None = None
    ) -> "Query":
        barcode = read_gtin(text) if len(text) >= _SHORTEST_BARCODE else None
        terms = terms_of(re.sub(r"\W", "", text) if barcode else text, domain)
        title = parse_title(
            f"{text} | {also_asked}" if also_asked else text,
            condition=condition,
            brand=(product and product.brand) or "",
            mpn=(product and product.mpn) or "",
        )
        set_aside = {
            fold(word): Sense(Role.SET_ASIDE, name) for name, words in domain.set_aside.items() for word in words
        }
        wanted = {mark.sense for mark in title.marks + PhraseIndex(set_aside).marks(title.pieces)}
        unwanted = {phrase: sense for phrase, sense in set_aside.items() if sense not in wanted}
        telling = tuple(term for term in terms if term.type is not TermType.FILLER)
        return cls(
            title=title,
            terms=telling,
            head=_head(terms, title),
            has_numbers=any(term.type in NUMBERED for term in terms),
            names_model=any(term.type in (TermType.MODEL, TermType.PART_NUMBER) for term in terms),
            names_part_number=any(term.type is TermType.PART_NUMBER for term in terms),
            is_long=len(telling) >= LONG_QUERY or bool(product),
            product=product,
            barcode=barcode,
            is_priced=domain.priced,
            ignored=_ignored(domain),
            unwanted=PhraseIndex(unwanted) if unwanted else None,
        )

    @property
    def is_number(self) -> bool:
        """Whether it is a GTIN or a part number, and no more."""
        return len(self.terms) == 1 and self.terms[0].type is TermType.PART_NUMBER

    @property
    def names_one_product(self) -> bool:
        """As a title or a part number does, and not a kind of goods or a range."""
        return self.is_long or self.names_part_number

    @property
    def specificity(self) -> float:
        """From 0 for one word, which many products answer, to 1 for a part number or a whole title."""
        return 1.0 if self.names_part_number or self.product else min(1.0, (len(self.terms) - 1) / LONG_QUERY)


def _ignored(domain: Domain) -> frozenset[Aspect]:
    if not domain.priced:
        return frozenset(Aspect) - {Aspect.MODEL}
    return frozenset() if domain.accessories else _OF_GOODS


def _head(terms: tuple[Term, ...], title: Title) -> Term | None:
    words = [term for term in terms if term.type is TermType.WORD]
    return next(reversed([term for term in words if title.head in term.nouns] or words), None)
