"""Finds a spider by its module's name, so that a search does not import the learner or the scout."""

import builtins
import pkgutil
from importlib import import_module
from typing import Self

from scrapy import Request, Spider
from scrapy.settings import BaseSettings
from scrapy.utils.spider import iter_spider_classes

_PACKAGE = "shopbot_scrapy.spiders"


class LazySpiderLoader:
    @classmethod
    def from_settings(cls, settings: BaseSettings) -> Self:
        return cls()

    def list(self) -> builtins.list[str]:
        return [module.name for module in pkgutil.iter_modules(import_module(_PACKAGE).__path__)]

    def load(self, spider_name: str) -> type[Spider]:
        if spider_name not in self.list():
            raise KeyError(f"Spider not found: {spider_name}")
        return next(iter(iter_spider_classes(import_module(f"{_PACKAGE}.{spider_name}"))))

    def find_by_request(self, request: Request) -> builtins.list[str]:
        return []
