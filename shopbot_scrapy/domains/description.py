"""The shape of a domain's TOML file."""

from msgspec import Struct


class Attribute(Struct, frozen=True, forbid_unknown_fields=True):
    """Something that a person can ask by, and that a record can show."""

    labels: tuple[str, ...] = ()
    """Regular expressions for the words that name it: in a form's label, or in a record's markup."""
    pattern: str | None = None
    """A regular expression for its value in a record's text."""


class Domain(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    name: str
    priced: bool = True
    attributes: dict[str, Attribute] = {}
    popular: tuple[dict[str, str], ...] = ()
    """Test queries: `q` holds the words, and any other key is an attribute."""
