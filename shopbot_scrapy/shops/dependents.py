"""The watches and saved lists that would miss a shop."""

from collections.abc import Mapping
from contextlib import suppress

from shopbot_scrapy.errors import StorageError
from shopbot_scrapy.storage.learned import LearnedShops
from shopbot_scrapy.storage.lists import load_lists
from shopbot_scrapy.storage.watches import Watch, load_watches
from shopbot_scrapy.ways.site import Site


def dependents(learned: LearnedShops) -> dict[str, list[str]]:
    """By shop, in words. A search that names no shops depends on them all, and so is listed only where it is best."""
    watches, lists = load_watches(learned.folder), load_lists(learned.folder)
    return {
        shop: [
            *(f"watch {watch.id} ({watch.plan.words})" for watch in watches if _depends(watch, shop, learned)),
            *(f"the list {name}" for name, saved in lists.items() if shop in (_named(saved.options) or [shop])),
        ]
        for shop in learned.names()
    }


def _depends(watch: Watch, shop: str, learned: LearnedShops) -> bool:
    if watch.plan.page:
        with suppress(StorageError):
            return Site(learned.summary(shop).home).holds(watch.plan.page)
    return shop in _named(watch.plan.search) or bool(watch.best and watch.best.shop == shop)


def _named(arguments: Mapping[str, str]) -> list[str]:
    return [name for name in map(str.strip, arguments.get("shops", "").split(",")) if name not in ("", "all")]
