"""A shop's name is its file's, and may change. The database knows it by an identity that does not.

A former name goes on standing for the shop, so a run that began under it writes to the right place.
"""

import sqlite3
from collections.abc import Callable, Mapping
from pathlib import Path


def shop_file(folder: Path, name: str) -> Path:
    return folder / f"{name}.json"


def with_shops(arguments: Mapping[str, str], change: Callable[[str], str]) -> dict[str, str]:
    """A search's arguments, with the shops that they name turned into identities, or back."""
    shops = {"shops": ",".join(change(shop.strip()) for shop in arguments.get("shops", "").split(","))}
    return {**arguments, **shops} if "shops" in arguments else dict(arguments)


class Identities:
    """In SQL, its two methods are the functions `shop_id` and `shop_name`."""

    def __init__(self, database: sqlite3.Connection, folder: Path) -> None:
        self._identities: dict[str, str] = dict(database.execute("SELECT * FROM shop_names ORDER BY rowid"))
        in_use = {name: shop for name, shop in self._identities.items() if shop_file(folder, name).exists()}
        self._names = {shop: name for names in (self._identities, in_use) for name, shop in names.items()}
        for name, shop in in_use.items():
            if self._names[shop] != name:  # a person has put another file under a former name
                self._identities[name] = f"{name}/"
                self._names[f"{name}/"] = name
        database.create_function("shop_id", 1, self.of, deterministic=True)
        database.create_function("shop_name", 1, self.name_of, deterministic=True)

    def of(self, name: str) -> str:
        return self._identities.get(name, name)

    def name_of(self, identity: str) -> str:
        return self._names.get(identity, identity)
