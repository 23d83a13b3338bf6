"""How far a run over a file of shops has come, so that an interrupted one resumes."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from shopbot_scrapy.storage.database import execute


class Batch:
    """The same shops, learned in the same domain, are the same batch whatever their file is called."""

    def __init__(self, folder: Path, shops: Iterable[str], domain: str) -> None:
        self._folder = folder
        self._key = hashlib.sha256("\n".join([domain, *sorted(shops)]).encode()).hexdigest()

    def learned(self) -> set[str]:
        return {
            shop
            for (shop,) in execute(
                self._folder, "SELECT shop_name(shop) FROM batch_progress WHERE batch = ?", [self._key]
            )
        }

    def add(self, shop: str) -> None:
        execute(self._folder, "REPLACE INTO batch_progress VALUES (?, shop_id(?))", [self._key, shop])

    def finish(self) -> None:
        execute(self._folder, "DELETE FROM batch_progress WHERE batch = ?", [self._key])
