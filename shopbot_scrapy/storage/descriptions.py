"""Vendor descriptions (Figure 4 of the ShopBot paper): one readable JSON file for each learned shop."""

from decimal import Decimal
from typing import Literal
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from shopbot_scrapy.storage.summaries import FORMAT_VERSION, SURE, check_version
from shopbot_scrapy.ways.registry import AnyWay
from shopbot_scrapy.ways.way import Reader, WebAddress

Network = Literal["public", "private", "loopback"]


class Correction(Struct, frozen=True, forbid_unknown_fields=True):
    """A person's word that, among the results for `query`, one offer's `field` is `value`."""

    field: str
    value: str
    query: str


class SampleOffer(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """An offer as it was read while learning, for a person to hold against the shop."""

    title: str
    url: str | None = None
    price: Decimal | None = None
    currency: str | None = None


class VendorDescription(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    version: int = FORMAT_VERSION
    home: WebAddress
    domain: str = "general"
    language: str | None = None
    network: Network = "public"
    """Where the shop was when it was learned. It can never send the crawler anywhere more private."""
    obey_robots: bool = True
    learned_at: str = ""
    score: float = 0.0
    ask: AnyWay
    read: Reader | None = None
    """None for a catalogue that is read from product pages or a feed alone."""
    prices_on_product_pages: bool = False
    known_queries: tuple[str, ...] = ()
    """Queries that found something. They tell "no results" from a description that no longer fits."""
    corrections: tuple[Correction, ...] = ()
    samples: tuple[SampleOffer, ...] = ()

    def __post_init__(self) -> None:
        if self.read is None and self.ask.is_live:
            raise ValueError("`read` is missing")

    @property
    def is_unsure(self) -> bool:
        return self.read is not None and self.read.confidence < SURE

    @property
    def has_corrected_price(self) -> bool:
        return any(correction.field == "price" for correction in self.corrections)

    def encode(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self), indent=2) + b"\n"


def decode_description(text: str) -> VendorDescription:
    """Raises ValueError with the cause and its place."""
    check_version(text)
    description = msgspec.json.decode(text, type=VendorDescription)
    _check_addresses(description)
    return replace(description, version=FORMAT_VERSION)


def _check_addresses(description: VendorDescription) -> None:
    """Or a slip in editing would come to light in a search, and look like the shop's fault."""
    try:
        urlsplit(description.home)
        description.ask.validate()
    except ValueError as error:
        raise ValueError(f"no request can be made from `home` and `ask` ({error})") from None
