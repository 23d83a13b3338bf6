"""Vendor descriptions (Figure 4 of the ShopBot paper): one readable JSON file for each learned shop."""

import os
import re
from decimal import Decimal
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from shopbot_scrapy.domains.description import Domain
from shopbot_scrapy.domains.loader import load_domain
from shopbot_scrapy.errors import StorageError, WrongCallError
from shopbot_scrapy.searching.way import Reader, WebAddress
from shopbot_scrapy.searching.ways import AnyWay
from shopbot_scrapy.storage.database import transaction
from shopbot_scrapy.storage.files import write_atomically

FORMAT_VERSION = 2
"""Version 2 only adds keys, so one schema reads both."""
MAX_FILE_BYTES = 2**20
SURE = 0.8
"""The least confidence at which a shop's lists are taken at their word."""
_TABLES_BY_SHOP = """
    SELECT tables.name FROM sqlite_master AS tables, pragma_table_info(tables.name) AS columns
    WHERE tables.type = 'table' AND columns.name = 'shop'
        AND tables.name NOT IN ('prices', 'listings', 'former_listings')
"""
"""But for those of the price history."""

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


class _Versioned(Struct):
    version: int


def encode_description(description: VendorDescription) -> bytes:
    return msgspec.json.format(msgspec.json.encode(description), indent=2) + b"\n"


def decode_description(text: str) -> VendorDescription:
    """Raises ValueError with the cause and its place."""
    try:
        version = msgspec.json.decode(text, type=_Versioned).version
    except msgspec.DecodeError as error:
        raise ValueError(_with_line_number(str(error), text)) from None
    if not 1 <= version <= FORMAT_VERSION:
        raise ValueError(
            f"it has format version {version}, and this ShopBot reads up to {FORMAT_VERSION}; upgrade ShopBot"
        )
    description = msgspec.json.decode(text, type=VendorDescription)
    _check_addresses(description)
    return replace(description, version=FORMAT_VERSION)


def _with_line_number(message: str, text: str) -> str:
    """msgspec counts bytes, which a person's editor does not."""

    def line(place: re.Match[str]) -> str:
        breaks = text.encode().count(b"\n", 0, int(place[1]))
        return f"(line {breaks + 1})"

    return re.sub(r"\(byte (\d+)\)", line, message)


def _check_addresses(description: VendorDescription) -> None:
    """Or a slip in editing would come to light in a search, and look like the shop's fault."""
    try:
        urlsplit(description.home)
        description.ask.validate()
    except ValueError as error:
        raise ValueError(f"no request can be made from `home` and `ask` ({error})") from None


class LearnedShops:
    """The descriptions in a folder. A shop's name is its file's."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def names(self) -> list[str]:
        return sorted(path.stem for path in self.folder.glob("*.json") if not path.name.startswith("."))

    def domain(self, name: str) -> Domain:
        """A person's own domains are TOML files in domains/, beside the shops."""
        return load_domain(name, self.folder / "domains")

    def path(self, name: str) -> Path:
        return self.folder / f"{name}.json"

    def require(self, name: str) -> str:
        """The name as typed by a person, checked."""
        if not (self.path(name).parent == self.folder and os.path.isfile(self.path(name))):  # noqa: PTH113 (never raises)
            raise WrongCallError(f"no shop named {name!r} has been learned; `shopbot shops` lists them")
        return name

    def load(self, name: str) -> VendorDescription:
        path = self.path(name)
        try:
            if path.stat().st_size > MAX_FILE_BYTES:
                raise ValueError(f"it is larger than {MAX_FILE_BYTES // 2**20} MB")
            return decode_description(path.read_text(encoding="utf-8-sig"))
        except OSError as error:
            raise StorageError(f"cannot read {path}: {error.strerror}") from None
        except UnicodeDecodeError:
            raise StorageError(f"{path} is not UTF-8; save it as UTF-8") from None
        except (ValueError, RecursionError) as error:
            raise StorageError(f"{path} is damaged: {error}. Mend it, or learn the shop again") from None

    def save(self, name: str, description: VendorDescription) -> None:
        write_atomically(self.path(name), encode_description(description))

    def remove(self, name: str) -> None:
        """Forget the shop. The prices seen there stay in the history."""
        try:
            self.path(self.require(name)).unlink()
        except OSError as error:
            raise StorageError(f"cannot remove {self.path(name)}: {error.strerror}") from None
        with transaction(self.folder) as database:
            for (table,) in database.execute(_TABLES_BY_SHOP).fetchall():
                database.execute(f"DELETE FROM {table} WHERE shop = ?", [name])
