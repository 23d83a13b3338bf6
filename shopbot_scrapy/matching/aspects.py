"""A way in which one product differs from another."""

from enum import IntEnum, StrEnum, auto
from typing import Literal, NamedTuple


class Aspect(StrEnum):
    ACCESSORY = auto()
    KIND = auto()
    COPY = auto()
    FORM = auto()
    TERMS = auto()  # of the sale: an upgrade, a bundle
    CONDITION = auto()
    CONTENT = auto()
    NAME = auto()
    MODEL = auto()
    SIZE = auto()
    TRAIT = auto()


class Certainty(IntEnum):
    """Titles are no sentences, and the parser can misread them."""

    HINT = auto()  # the fitted models weigh it
    POSSIBLE = auto()  # it holds beside an offer that does not differ
    LIKELY = auto()  # the offer is not the same product, but it may be near
    SURE = auto()


class Difference(NamedTuple):
    aspect: Aspect
    reason: str
    """For a shopper to read."""
    match: Literal["near", "other"] = "near"
    """The best that the offer can be, if it holds."""
    certainty: Certainty = Certainty.SURE
