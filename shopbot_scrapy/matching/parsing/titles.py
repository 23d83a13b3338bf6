"""A product, read once: the parts of a title, a query or a line of a list. Whatever compares works on these."""

import re
from decimal import Decimal
from functools import cached_property, lru_cache

from shopbot_scrapy.items import Offer
from shopbot_scrapy.matching.lexicon import LEXICON, TRAITS, Role
from shopbot_scrapy.matching.parsing.content import Content, Unit, find_content
from shopbot_scrapy.matching.parsing.heads import find_heads
from shopbot_scrapy.matching.parsing.kinds import Flag, Kind
from shopbot_scrapy.matching.parsing.models import SHORTEST_CODE, Model, find_codes, find_models
from shopbot_scrapy.matching.parsing.nouns import Noun, find_nouns
from shopbot_scrapy.matching.parsing.wording import PhraseIndex, Wording
from shopbot_scrapy.matching.text import fold, squeeze, words_of

TITLE_LIMIT = 300  # characters
SHORTEST_NOUN = 4  # letters
LONG_TITLE = 5  # words
PART_NUMBER = 6  # characters; two titles that share a code of this length seldom do so by chance

_FOR_WHOM = (Role.AUDIENCE, Role.PLATFORM)
_OF_VARIANT = frozenset({*TRAITS, Role.SET_ASIDE, Role.CONDITION})
_RECIPES = PhraseIndex(LEXICON.recipes)
_STEP = re.compile("[>›»]| / ")


class Title(Wording):
    """Each part is read when it is first asked for."""

    def __init__(self, text: str, language: str | None, brand: str, mpn: str, category: str, condition: str) -> None:
        super().__init__(fold(text[:TITLE_LIMIT].replace("\\", "")))
        self._stated_language = language and language[:2].lower()
        self.brand = next(iter(words_of(fold(brand))), "") if brand else ""
        """The first word of the brand that the shop states."""
        self.mpn = squeeze(fold(mpn)).replace(".", "") if mpn else ""
        self.category = parse_title(_STEP.split(category)[-1], language) if category else None
        """The last step of a path such as "Phones > Cases"."""
        self._stated_condition = condition

    @cached_property
    def _nouns_and_language(self) -> tuple[list[Noun], str]:
        return find_nouns(self, self._stated_language)

    @property
    def nouns(self) -> list[Noun]:
        return self._nouns_and_language[0]

    @property
    def language(self) -> str:
        return self._nouns_and_language[1]

    @cached_property
    def heads(self) -> list[Noun]:
        """The noun that says what it sells, and then any that may as well."""
        return find_heads(self, self.nouns, self.language)

    @cached_property
    def head(self) -> Noun | None:
        return self.heads[0] if self.heads else None

    @property
    def kind(self) -> Kind | None:
        return self.heads[0].kinds[0] if self.heads else None

    @cached_property
    def has_clear_head(self) -> bool:
        """Not so "shoe closet", whose last word is unknown, nor a long title whose head may be a mere feature."""
        if not (head := self.head):
            return False
        if len({noun.kinds for noun in self.heads}) > 1 and Flag.FOOD not in self.heads[-1].flags:
            return False
        if self.is_long and not head.has(Flag.FOOD):
            return not head.has(Flag.FEATURE, Flag.CONTAINER, Flag.LINE)
        return self.language != "en" or self.ends_its_phrase(head)

    def ends_its_phrase(self, noun: Noun) -> bool:
        """No word that is unknown follows it, as "thins" does in "Coffee thins"."""
        word = "" if self.breaks_before(noun.end) else self.pieces[noun.end]
        is_known = word in LEXICON.senses or any(other.start == noun.end for other in self.nouns)
        return is_known or len(word) < SHORTEST_NOUN or not word.isalpha()

    @cached_property
    def is_long(self) -> bool:
        """As a shop's title is, and most queries are not."""
        return sum(word not in LEXICON.stop for word in self.text.split()) >= LONG_TITLE

    @cached_property
    def codes(self) -> frozenset[str]:
        return frozenset(filter(None, [*find_codes(self), self.mpn if len(self.mpn) >= SHORTEST_CODE else ""]))

    @cached_property
    def models(self) -> list[Model]:
        return find_models(self, self.nouns)

    @cached_property
    def made_for_clause(self) -> range:
        """The pieces that tell what it is for. "For men" and "for Mac" tell its variant."""
        for start, end, (role, _) in self.marks:
            if role is Role.FITS and end < len(self.pieces):
                is_variant = any(each.start == end and each.sense.role in _FOR_WHOM for each in self.marks)
                if not (is_variant or any(noun.start < start < noun.end for noun in self.nouns)):
                    return range(end, self.clause_end(end))
        return range(0)

    @property
    def made_for(self) -> str | None:
        return self.excerpt(clause.start, clause.stop) if (clause := self.made_for_clause) else None

    @cached_property
    def variant(self) -> dict[Role, set[str]]:
        """Its colour, platform, edition and wearer, and whether it is an upgrade, a bundle or the like."""
        variant: dict[Role, set[str]] = {}
        for start, end, (role, name) in self.marks:
            is_in_name = role is Role.COLOUR and any(noun.start <= start and end <= noun.end for noun in self.nouns)
            if role in _OF_VARIANT and not is_in_name and not self.is_denied(start, end):
                variant.setdefault(role, set()).add(name)
        return variant

    @cached_property
    def recipes(self) -> set[str]:
        """Such as "decaf" and "gluten free"."""
        return {mark.sense.name for mark in _RECIPES.marks(self.pieces)}

    @property
    def condition(self) -> str:
        """As the shop or the title states it, and otherwise "new"."""
        return self._stated_condition or min(self.variant.get(Role.CONDITION, {"new"}))

    @cached_property
    def content(self) -> Content | None:
        is_bulk = not self.head or self.head.has(Flag.CONTAINER) or any(noun.is_bulk for noun in self.nouns)
        return find_content(self, self.nouns, is_bulk)

    @property
    def quantity(self) -> Decimal | None:
        return self.content and self.content.quantity

    @property
    def unit(self) -> Unit | None:
        return self.content and self.content.unit

    def said(self, noun: Noun) -> str:
        return self.excerpt(noun.start, noun.end)


remembered_title = lru_cache(maxsize=1 << 13)(Title)  # a search judges its offers anew each time that a shop answers


def parse_title(
    title: str, language: str | None = None, *, brand: str = "", mpn: str = "", category: str = "", condition: str = ""
) -> Title:
    """The other arguments are what the shop states beside the title.

    >>> title = parse_title("Chickpeas 400 g x 6")
    >>> title.kind, title.quantity, title.unit
    (Kind('chickpea'), Decimal('2.4'), 'kg')
    >>> title = parse_title("Makita Sägeblatt 190 mm für HS7601")
    >>> title.kind, title.made_for, title.quantity
    (Kind('saw blade'), 'hs7601', None)
    """
    return remembered_title(title, language, brand, mpn, category, condition)


def title_of_offer(offer: Offer) -> Title:
    facts = (offer.brand or "", offer.mpn or "", offer.category or "", offer.condition or "")
    return remembered_title(offer.title, None, *facts)


def share_part_number(a: Title, b: Title) -> bool:
    return any(
        len(code) >= PART_NUMBER and all(code in title.squeezed or code in title.mpn for title in (a, b))
        for code in a.codes | b.codes
    )
