"""What is stored about one shop, as a value that can go to a node and back, or into a recording."""

from contextlib import suppress
from typing import Any, Literal

from msgspec import Struct

from shopbot_scrapy.domains.loader import SUFFIX
from shopbot_scrapy.errors import StorageError
from shopbot_scrapy.storage.database import Database, transaction
from shopbot_scrapy.storage.descriptions import VendorDescription
from shopbot_scrapy.storage.files import read_file
from shopbot_scrapy.storage.learned import LearnedShops
from shopbot_scrapy.storage.rates import RATES_FILE
from shopbot_scrapy.storage.undo import forget_shop

Table = Literal[
    "shop_statistics",
    "shop_vocabularies",
    "deliveries",
    "match_decisions",
    "line_choices",
    "catalogue_pages",
    "catalogue_offers",
]
_EVERY_SHOPS_TABLES: tuple[Table, ...] = (
    "shop_statistics",
    "shop_vocabularies",
    "deliveries",
    "match_decisions",
    "line_choices",
)
_CATALOGUE_TABLES: tuple[Table, ...] = ("catalogue_pages", "catalogue_offers")


class ShopState(Struct, frozen=True):
    """Rows travel as they are, but for the shop's identity: both ends run the same code, and so have one schema."""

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


def load_shop_state(learned: LearnedShops, shop: str) -> ShopState:
    """As much as can be read. The shop may not be learned yet, and the spiders report what is damaged."""
    description, rows = None, {}
    with suppress(StorageError):
        description = learned.load(shop)
        tables = _EVERY_SHOPS_TABLES + (() if description.ask.is_live else _CATALOGUE_TABLES)
        with transaction(learned.folder) as database:
            for table in tables:
                query = f"SELECT {', '.join(_columns(database, table))} FROM {table} WHERE shop = shop_id(?)"
                rows[table] = list(map(tuple, database.execute(query, [shop])))
    return ShopState(description, rows)


def save_shop_state(learned: LearnedShops, shop: str, state: ShopState) -> None:
    """Replace the parts that the state has, and leave the others."""
    if state.description:
        if not learned.path(learned.present_name(shop)).exists():
            forget_shop(learned, shop)
        learned.save(shop, state.description)
    if state.rows:
        with transaction(learned.folder) as database:
            for table, rows in state.rows.items():
                database.execute(f"DELETE FROM {table} WHERE shop = shop_id(?)", [shop])
                columns = _columns(database, table)
                insert = f"INSERT INTO {table} (shop, {', '.join(columns)}) VALUES (shop_id(?){', ?' * len(columns)})"
                database.executemany(insert, [(shop, *row) for row in rows])


def _columns(database: Database, table: Table) -> list[str]:
    return [name for (name,) in database.execute("SELECT name FROM pragma_table_info(?) WHERE name != 'shop'", [table])]
