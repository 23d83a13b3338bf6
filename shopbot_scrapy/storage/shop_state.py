"""What is stored about one shop, as a value that can go to a node and back, or into a recording."""

from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

from shopbot_scrapy.domains.loader import SUFFIX
from shopbot_scrapy.errors import StorageError
from shopbot_scrapy.storage.database import transaction
from shopbot_scrapy.storage.descriptions import VendorDescription
from shopbot_scrapy.storage.learned import LearnedShops
from shopbot_scrapy.storage.rates import RATES_FILE

Table = Literal["shop_statistics", "shop_vocabularies", "deliveries", "catalogue_pages", "catalogue_offers"]
_EVERY_SHOPS_TABLES: tuple[Table, ...] = ("shop_statistics", "shop_vocabularies", "deliveries")
_CATALOGUE_TABLES: tuple[Table, ...] = ("catalogue_pages", "catalogue_offers")


class ShopState(Struct, frozen=True):
    """Rows travel as they are: both ends run the same code, and so have the same schema."""

    description: VendorDescription | None = None
    rows: dict[Table, list[tuple[Any, ...]]] = {}

    def changes_since(self, earlier: "ShopState") -> "ShopState":
        return ShopState(
            None if self.description == earlier.description else self.description,
            {table: rows for table, rows in self.rows.items() if rows != earlier.rows.get(table, [])},
        )


def own_files(learned: LearnedShops) -> dict[str, bytes]:
    """What every shop's state may depend on: a person's domains and exchange rates, by their paths in the folder."""
    paths = [*learned.folder.glob(f"domains/*{SUFFIX}"), learned.folder / RATES_FILE]
    return {path.relative_to(learned.folder).as_posix(): read_file(path) for path in paths if path.is_file()}


def read_file(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise StorageError(f"cannot read {path}: {error.strerror}") from None


def load_shop_state(learned: LearnedShops, shop: str) -> ShopState:
    """As much as can be read. The shop may not be learned yet, and the spiders report what is damaged."""
    description, rows = None, {}
    with suppress(StorageError):
        description = learned.load(shop)
        tables = _EVERY_SHOPS_TABLES + (() if description.ask.is_live else _CATALOGUE_TABLES)
        with transaction(learned.folder) as database:
            for table in tables:
                rows[table] = [tuple(row) for row in database.execute(f"SELECT * FROM {table} WHERE shop = ?", [shop])]
    return ShopState(description, rows)


def save_shop_state(learned: LearnedShops, shop: str, state: ShopState) -> None:
    """Replace the parts that the state has, and leave the others."""
    if state.description:
        learned.save(shop, state.description)
    if state.rows:
        with transaction(learned.folder) as database:
            for table, rows in state.rows.items():
                database.execute(f"DELETE FROM {table} WHERE shop = ?", [shop])
                if rows:
                    database.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)
