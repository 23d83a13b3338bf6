"""Which shop an address belongs to, when that shop may have been renamed and the address may be a product's."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from shopbot_scrapy.errors import StorageError
from shopbot_scrapy.storage.learned import LearnedShops
from shopbot_scrapy.ways.site import Site


@dataclass(frozen=True)
class NamedSite(Site):
    """A site under the name that its learned file has."""

    file_name: str

    @cached_property
    def name(self) -> str:
        return self.file_name


class ShopDirectory:
    """The learned shops by their addresses."""

    def __init__(self, learned: LearnedShops) -> None:
        self._homes: dict[str, Site] = {}
        for name in learned.names():
            with suppress(StorageError):  # learning mends a damaged file under the name that its address gives
                self._homes[name] = Site(learned.load(name).home)
        self._names = {site.name: name for name, site in self._homes.items()}

    def named(self, site: Site) -> Site:
        """Under the name that it was learned or renamed to, or else under one that no other shop has taken."""
        if (holder := self._homes.get(site.name)) and holder.name == site.name:
            return site
        name = self._names.get(site.name, site.name)
        while name in self._homes and self._homes[name].name != site.name:
            name += "_"
        return NamedSite(site.home, name)

    def has(self, site: Site) -> bool:
        return site.name in self._names

    def shop_of(self, url: str) -> Site | None:
        """The innermost learned shop whose folder holds the page."""
        holders = [NamedSite(site.home, name) for name, site in self._homes.items() if site.holds(url)]
        return max(holders, key=lambda site: len(site.home), default=None)
