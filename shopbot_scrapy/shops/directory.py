"""Which shop an address belongs to, when that shop may have been renamed and the address may be a product's."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from shopbot_scrapy.errors import StorageError
from shopbot_scrapy.storage.descriptions import VendorDescription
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
        self._learned = learned
        self._shops: dict[str, VendorDescription] = {}
        for name in learned.names():
            with suppress(StorageError):  # learning mends a damaged file under the name that its address gives
                self._shops[name] = learned.load(name)
        self._homes = {name: Site(shop.home) for name, shop in self._shops.items()}
        self._names = {site.name: name for name, site in self._homes.items()}

    def named(self, site: Site) -> Site:
        """Under the name that it was learned or renamed to, or else under one that no other shop has taken."""
        if (holder := self._homes.get(site.name)) and holder.name == site.name:
            return site
        name = self._names.get(site.name, site.name)
        while not self.has(site) and (name in self._homes or name in self._former_names):
            name += "_"
        return NamedSite(site.home, name)

    @cached_property
    def _former_names(self) -> set[str]:
        return self._learned.former_names()

    def twin_of(self, new: VendorDescription) -> Site | None:
        """The learned shop that is asked in the same way, and so would give each offer a second time."""
        twins = (
            NamedSite(shop.home, name)
            for name, shop in self._shops.items()
            if shop.ask.goods_key() == new.ask.goods_key()
            and (shop.read == new.read or self._homes[name].hosts(new.home))
        )
        return next(twins, None)

    def has(self, site: Site) -> bool:
        return Site(site.home).name in self._names

    def shop_of(self, url: str) -> Site | None:
        """The innermost learned shop whose folder holds the page."""
        holders = [NamedSite(site.home, name) for name, site in self._homes.items() if site.holds(url)]
        return max(holders, key=lambda site: len(site.home), default=None)
