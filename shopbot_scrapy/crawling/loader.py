"""Finds ShopBot's spiders by their modules' names, so that a search does not import the learner or the scout."""

import builtins
import pkgutil
from importlib import import_module

from scrapy import Spider
from scrapy.settings import BaseSettings
from scrapy.spiderloader import SpiderLoader
from scrapy.utils.spider import iter_spider_classes

_PACKAGE = "shopbot_scrapy.spiders"


def own_spiders() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(import_module(_PACKAGE).__path__)]


class LazySpiderLoader(SpiderLoader):
    """Any other SPIDER_MODULES are loaded as Scrapy loads them, and add to these."""

    def __init__(self, settings: BaseSettings) -> None:
        modules = [module for module in settings.getlist("SPIDER_MODULES") if module != _PACKAGE]
        warn_only = settings.getbool("SPIDER_LOADER_WARN_ONLY")
        super().__init__(BaseSettings({"SPIDER_MODULES": modules, "SPIDER_LOADER_WARN_ONLY": warn_only}))
        self._own = own_spiders()

    def list(self) -> builtins.list[str]:
        return [*dict.fromkeys([*self._own, *super().list()])]

    def load(self, spider_name: str) -> type[Spider]:
        if spider_name in self._own and spider_name not in super().list():
            return next(iter(iter_spider_classes(import_module(f"{_PACKAGE}.{spider_name}"))))
        return super().load(spider_name)
