"""Asking a stored copy of a shop's products, where its search cannot be used."""

from typing import ClassVar

from shopbot_scrapy.ways.way import Way, WebAddress


class Catalogue(Way, frozen=True, tag="catalogue"):
    """Keep a copy of the products that can be reached from `starts`, and search that."""

    is_live: ClassVar[bool] = False

    starts: tuple[WebAddress, ...]
    within: WebAddress | None = None
    """The folder that the crawl keeps to; the home page's by default."""

    def goods_key(self) -> object:
        return self.within or self

    def describe(self) -> str:
        return "a stored catalogue of its permitted pages"
