"""Four shops that differ in their markup and in how they are searched."""

import secrets
import zlib
from dataclasses import replace
from decimal import Decimal
from http import HTTPStatus
from math import ceil
from typing import ClassVar

import msgspec

from shopbot_scrapy.demo.site import NOT_FOUND, Call, Reply, load, mentions, render

FEATURED_EVERY = 5
PICTURES = "/pictures/"


class Product(msgspec.Struct, frozen=True):
    sku: str
    category: str
    title: str
    price: Decimal
    regular_price: Decimal | None = None
    sold_out: bool = False


class Facts(msgspec.Struct, frozen=True):
    german: dict[str, str]
    ratings: dict[str, tuple[float, int]]
    specs: dict[str, dict[str, str]]


class Shop:
    """Home, category, product and search pages over one catalogue. `name` finds its templates and its products."""

    name: ClassVar[str]
    product_path: ClassVar[str]
    category_path: ClassVar[str]
    search_path: ClassVar[str]
    query_field: ClassVar[str]

    def __init__(self) -> None:
        catalogue = load("catalogue.toml", dict[str, list[Product]])[self.name]
        self.products = {product.sku: product for product in catalogue}
        self.facts = load("specs.toml", Facts)
        self.magazine = ""

    def __call__(self, call: Call) -> Reply:
        if call.path == "/":
            return self.listing(call, "home", self.featured)
        if call.path == self.search_path:
            return self.search(call)
        if product := self.products.get(call.path.removeprefix(self.product_path)):
            return self.page(call, "product", product=product, specs=self.facts.specs.get(product.sku, {}))
        if product := self.products.get(call.path.removeprefix(PICTURES).removesuffix(".svg")):
            return _picture(product)
        category = call.path.removeprefix(self.category_path)
        if shelf := [product for product in self.products.values() if product.category == category]:
            return self.listing(call, "category", shelf)
        return NOT_FOUND

    @property
    def featured(self) -> list[Product]:
        return list(self.products.values())[::FEATURED_EVERY]

    @property
    def categories(self) -> list[str]:
        return sorted({product.category for product in self.products.values()})

    def find(self, query: str) -> list[Product]:
        return [product for product in self.products.values() if mentions(f"{product.title} {product.sku}", query)]

    def search(self, call: Call) -> Reply:
        return self.listing(call, "search", self.find(call.query.get(self.query_field, "")))

    def listing(self, call: Call, view: str, products: list[Product]) -> Reply:
        return self.page(call, "listing", view=view, products=products)

    def page(self, call: Call, template: str, **values: object) -> Reply:
        query = {**call.query, **call.form}.get(self.query_field, "")
        return Reply(render(f"{self.name}/{template}.html", shop=self, call=call, query=query, **values))


class Brightcart(Shop):
    """A card grid with pictures, sale prices, a GET search and a pager."""

    name = "brightcart"
    product_path = "/products/"
    category_path = "/collections/"
    search_path = "/search"
    query_field = "q"
    page_size = 8

    def listing(self, call: Call, view: str, products: list[Product]) -> Reply:
        pages = {str(number): number for number in range(1, ceil(len(products) / self.page_size) + 1)}
        current = pages.get(call.query.get("page", ""), 1)
        shown = products[(current - 1) * self.page_size : current * self.page_size]
        return self.page(
            call, "listing", view=view, products=shown, total=len(products), current=current, last=len(pages)
        )


class OldMill(Shop):
    """A table layout. Its search is a POST that needs the session's token, and a single hit redirects."""

    name = "oldmill"
    product_path = "/catalog/item/"
    category_path = "/catalog/dept/"
    search_path = "/cgi-bin/find.cgi"
    query_field = "keywords"
    session_cookie = "millsession"

    def search(self, call: Call) -> Reply:
        session = call.cookies.get(self.session_cookie)
        if not session or call.form.get("token") != session:
            return Reply("Your session has expired. Please start again.", HTTPStatus.BAD_REQUEST, "text/plain")
        found = self.find(call.form.get(self.query_field, ""))
        if len(found) == 1:
            return Reply(status=HTTPStatus.SEE_OTHER, headers={"Location": self.product_path + found[0].sku})
        return self.listing(call, "search", found)

    def page(self, call: Call, template: str, **values: object) -> Reply:
        session = call.cookies.get(self.session_cookie, "")
        if not session.isalnum():
            session = secrets.token_hex(8)
        reply = super().page(call, template, token=session, **values)
        return replace(reply, headers={"Set-Cookie": f"{self.session_cookie}={session}; Path=/"})


class Funkhaus(Shop):
    """German, in euros with decimal commas. When it finds nothing it shows priced recommendations."""

    name = "funkhaus"
    product_path = "/artikel/"
    category_path = "/kategorie/"
    search_path = "/suche"
    query_field = "suchbegriff"

    @staticmethod
    def euros(amount: Decimal) -> str:
        return f"{amount:,.2f} €".translate(str.maketrans(",.", ".,"))


class SoundCellar(Shop):
    """A plain list. Only the review pages link to it."""

    name = "soundcellar"
    product_path = "/p/"
    category_path = "/c/"
    search_path = "/find"
    query_field = "term"


def _picture(product: Product) -> Reply:
    hue = zlib.crc32(product.sku.encode()) % 360
    return Reply(render("picture.svg", hue=hue, label=product.sku), media_type="image/svg+xml")
