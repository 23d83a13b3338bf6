"""The folder of learned shops."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from shopbot_scrapy.domains.description import Domain
from shopbot_scrapy.domains.loader import load_domain
from shopbot_scrapy.errors import StorageError, WrongCallError
from shopbot_scrapy.storage.database import tables_by_shop, transaction
from shopbot_scrapy.storage.files import write_atomically
from shopbot_scrapy.storage.summaries import ShopSummary, decode_summary

if TYPE_CHECKING:
    from shopbot_scrapy.storage.descriptions import VendorDescription

MAX_FILE_BYTES = 2**20
_HISTORY_TABLES = {"prices", "listings", "former_listings"}

T = TypeVar("T")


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

    def summary(self, name: str) -> ShopSummary:
        return self._read(name, decode_summary)

    def load(self, name: str) -> "VendorDescription":
        from shopbot_scrapy.storage.descriptions import decode_description  # whose ways to ask import Scrapy

        return self._read(name, decode_description)

    def _read(self, name: str, decode: Callable[[str], T]) -> T:
        path = self.path(name)
        try:
            if path.stat().st_size > MAX_FILE_BYTES:
                raise ValueError(f"it is larger than {MAX_FILE_BYTES // 2**20} MB")
            return decode(path.read_text(encoding="utf-8-sig"))
        except OSError as error:
            raise StorageError(f"cannot read {path}: {error.strerror}") from None
        except UnicodeDecodeError:
            raise StorageError(f"{path} is not UTF-8; save it as UTF-8") from None
        except (ValueError, RecursionError) as error:
            raise StorageError(f"{path} is damaged: {error}. Mend it, or learn the shop again") from None

    def save(self, name: str, description: "VendorDescription") -> None:
        write_atomically(self.path(name), description.encode())

    def remove(self, name: str) -> None:
        """Forget the shop. The prices seen there stay in the history."""
        try:
            self.path(self.require(name)).unlink()
        except OSError as error:
            raise StorageError(f"cannot remove {self.path(name)}: {error.strerror}") from None
        with transaction(self.folder) as database:
            for table in tables_by_shop(database) - _HISTORY_TABLES:
                database.execute(f"DELETE FROM {table} WHERE shop = ?", [name])
