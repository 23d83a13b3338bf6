"""A magazine of a few linked articles, some of which say where to buy."""

from collections.abc import Mapping

import msgspec

from shopbot_scrapy.demo.site import NOT_FOUND, Call, Reply, load, render


class ShopLink(msgspec.Struct, frozen=True):
    shop: str
    path: str
    text: str


class Article(msgspec.Struct, frozen=True):
    title: str
    paragraphs: list[str]
    rating: int | None = None
    see_also: list[str] = []
    where_to_buy: list[ShopLink] = []


class Magazine:
    def __init__(self, shop_homes: Mapping[str, str]) -> None:
        self.shop_homes = shop_homes
        self.articles = load("reviews.toml", dict[str, Article])

    def __call__(self, call: Call) -> Reply:
        if call.path == "/":
            return Reply(render("reviews/index.html", articles=self.articles))
        if article := self.articles.get(call.path.removeprefix("/articles/")):
            return Reply(render("reviews/article.html", article=article, articles=self.articles, homes=self.shop_homes))
        return NOT_FOUND
