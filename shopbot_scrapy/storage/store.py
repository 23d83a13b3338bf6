"""All that is kept between runs, as a job is handed it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from shopbot_scrapy.errors import StorageError
from shopbot_scrapy.storage.catalogue import CatalogueSnapshot
from shopbot_scrapy.storage.learned import LearnedShops


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.shops = LearnedShops(folder)
        self.unsaved: dict[str, str] = {}
        """What `bookkeeping` could not write, each with the cause."""
        self.fresh_catalogues: dict[str, CatalogueSnapshot] = {}
        """By shop. The searches of a list need not each load the same one."""

    @contextmanager
    def bookkeeping(self, what: str) -> Iterator[None]:
        """For records that are worth keeping, but not worth a person's results."""
        try:
            yield
        except StorageError as error:
            self.unsaved.setdefault(what, str(error))
