"""The folder of learned shops."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from shopbot_scrapy.domains.description import Domain
from shopbot_scrapy.domains.loader import load_domain
from shopbot_scrapy.errors import StorageError, WrongCallError
from shopbot_scrapy.storage.database import execute, transaction
from shopbot_scrapy.storage.files import write_atomically
from shopbot_scrapy.storage.identities import shop_file
from shopbot_scrapy.storage.summaries import ShopSummary, decode_summary

if TYPE_CHECKING:
    from shopbot_scrapy.storage.descriptions import VendorDescription

MAX_FILE_BYTES = 2**20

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
        return shop_file(self.folder, name)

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

    def present_name(self, name: str) -> str:
        """What the shop that had this name is called now. It may have been renamed while a run was at work."""
        if self.path(name).exists():
            return name
        with suppress(StorageError):
            present: str = execute(self.folder, "SELECT shop_name(shop_id(?))", [name])[0][0]
            return present if self.path(present).exists() else name
        return name

    def former_names(self) -> set[str]:
        """Those that still stand for a renamed shop."""
        with suppress(StorageError):
            rows = execute(self.folder, "SELECT name, shop_name(identity) FROM shop_names")
            return {name for name, present in rows if name != present and self.path(present).exists()}
        return set()

    def save(self, name: str, description: "VendorDescription") -> None:
        write_atomically(self.path(self.present_name(name)), description.encode())

    def rename(self, old: str, new: str) -> None:
        """Noting the names changes nothing by itself, so the file's move is the one step that counts."""
        with transaction(self.folder) as database:
            rows = [(name, database.identities.of(old)) for name in (old, new)]
            database.executemany("REPLACE INTO shop_names VALUES (?, ?)", rows)
        try:
            self.path(old).rename(self.path(new))
        except OSError as error:
            raise StorageError(f"cannot rename {self.path(old)}: {error.strerror}") from None
