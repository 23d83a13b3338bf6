"""Gives a shop another name in all that is stored."""

from shopbot_scrapy.errors import StorageError
from shopbot_scrapy.storage import lists, watches
from shopbot_scrapy.storage.database import tables_by_shop, transaction
from shopbot_scrapy.storage.learned import LearnedShops


def rename_shop(learned: LearnedShops, old: str, new: str) -> None:
    """The file moves last, inside the transaction, so that a failure leaves everything under the old name."""
    with transaction(learned.folder) as database:
        for table in tables_by_shop(database):
            database.execute(f"UPDATE OR REPLACE {table} SET shop = ? WHERE shop = ?", [new, old])
        watches.rename_shop(database, old, new)
        lists.rename_shop(database, old, new)
        try:
            learned.path(old).rename(learned.path(new))
        except OSError as error:
            raise StorageError(f"cannot rename {learned.path(old)}: {error.strerror}") from None
