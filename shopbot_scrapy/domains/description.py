"""The shape of a domain's TOML file."""

from decimal import Decimal
from typing import Annotated, Literal

from msgspec import Meta, Struct

Phrase = Annotated[str, Meta(pattern=r"\w")]
Language = Annotated[str, Meta(pattern=r"^[a-z]{2,3}$")]


class Attribute(Struct, frozen=True, forbid_unknown_fields=True):
    """Something that a person can ask by, and that a record can show."""

    labels: tuple[str, ...] = ()
    """Regular expressions for the words that name it: in a form's label, or in a record's markup."""
    pattern: str | None = None
    """A regular expression for its value in a record's text."""
    flag: bool = False
    """Asked for with yes or no, and true of a record in which the pattern is found."""


class PriceRange(Struct, frozen=True, forbid_unknown_fields=True):
    """What goods of this trade cost. A price outside the range is flagged."""

    currency: Annotated[str, Meta(pattern=r"^[A-Z]{3}$")]
    low: Decimal
    high: Decimal

    def __post_init__(self) -> None:
        if not (self.low.is_finite() and self.high.is_finite() and self.low < self.high):
            raise ValueError("`low` must be a number below `high`")


class Domain(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    name: str
    priced: bool = True
    rank_by: Literal["price", "relevance"] = "price"
    attributes: dict[str, Attribute] = {}
    popular: tuple[dict[str, str], ...] = ()
    """Test queries: `q` holds the words, and any other key is an attribute."""
    prices: PriceRange | None = None
    accessories: bool = True
    """Whether "case", "cover" and "for" in a title speak of an accessory. In a book's title they do not."""
    set_aside: dict[str, tuple[Phrase, ...]] = {}
    """What an offer may be instead of the thing asked for ("a demo"), and the phrases that give it away."""
    synonyms: tuple[tuple[Phrase, ...], ...] = ()
    """Groups of phrases that mean the same."""
    related: tuple[tuple[Phrase, ...], ...] = ()
    """Groups of phrases, such as professions, of which one is a lesser match for another."""
    glossary: tuple[dict[Language, Phrase], ...] = ()
    """Each entry is one phrase in several languages."""
