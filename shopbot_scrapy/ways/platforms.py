"""The public routes of shop platforms, each with the way to read it. They are candidates, tested like any other."""

import re
from collections.abc import Iterator
from urllib.parse import urljoin, urlsplit

from msgspec.structs import replace
from scrapy.http import TextResponse

from shopbot_scrapy.reading.pages.page import absolute_url
from shopbot_scrapy.reading.results.json_wrapper import JsonWrapper
from shopbot_scrapy.reading.terms.money import page_currency
from shopbot_scrapy.ways.paging import Paging
from shopbot_scrapy.ways.route import Route
from shopbot_scrapy.ways.template import UrlTemplate

_WOOCOMMERCE_PAGE_SIZE = 100
_SHOPIFY_SUGGESTIONS = 10
_SHOPIFY_PAGE_SIZE = 250
_JSON = {"accept": "application/json"}


def platform_routes(home: TextResponse) -> Iterator[tuple[Route, JsonWrapper]]:
    if _may_be_woocommerce(home):
        yield _woocommerce(home)
    if _is_shopify(home):
        yield _shopify_suggestions(home)


def locale_prefix(url: str) -> str:
    """The first step of the path, if it names a language or a market.

    >>> locale_prefix("https://shop.example/en-gb"), locale_prefix("https://shop.example/shop/")
    ('/en-gb', '')
    """
    locale = re.match(r"/[a-z]{2}([-_][a-zA-Z]{2,6}){0,2}(?=/|$)", urlsplit(url).path)
    return locale[0] if locale else ""


def platform_listing(home: TextResponse) -> tuple[str, JsonWrapper] | None:
    """The first page of a route that lists every product."""
    if not _is_shopify(home):
        return None
    # A variant that can be bought sets the price; the others only when none can.
    variant = "sort_by((variants[?available] || variants), &to_number(price))[0]"
    return f"{_shopify_root(home)}products.json?limit={_SHOPIFY_PAGE_SIZE}&page=1", JsonWrapper(
        records="products",
        title="title",
        url_template=f"{_shopify_root(home)}products/{{handle}}",
        price=f"{variant}.price",
        max_price="(variants[?available] || variants)[].price",
        regular_price=f"{variant}.compare_at_price",
        decimal_mark=".",
        default_currency=_shopify_currency(home),
        availability="variants[].available",
        sku=f"{variant}.sku",
        brand="vendor",
        image="images[0].src",
    )


def listing_for_a_feed(home: TextResponse) -> tuple[str, JsonWrapper] | None:
    """WooCommerce's gives a range in place of a product's variants, so it will not do for a stored catalogue."""
    if listing := platform_listing(home):
        return listing[0], replace(listing[1], category="product_type")
    if not _may_be_woocommerce(home):
        return None
    route, read = _woocommerce(home)
    url = route.url.replace("search={q|url}", "catalog_visibility=catalog&orderby=id&page=1")
    return url, replace(read, category="categories[-1].name")


def _may_be_woocommerce(home: TextResponse) -> bool:
    return "woocommerce" in home.text.lower() or "api.w.org" in home.text


def _woocommerce(home: TextResponse) -> tuple[Route, JsonWrapper]:
    declared = home.xpath("//link[@rel='https://api.w.org/']/@href").get("")
    products = f"{(absolute_url(home.url, declared) or urljoin(home.url, 'wp-json')).rstrip('/')}/wc/store/v1/products"
    route = Route(
        url=f"{products}{'&' if '?' in products else '?'}search={{q|url}}&per_page={_WOOCOMMERCE_PAGE_SIZE}",
        headers=_JSON,
        paging=Paging(parameter="page", page_size=_WOOCOMMERCE_PAGE_SIZE),
        price_order={"orderby": "price", "order": "asc"},
        shown_at=UrlTemplate(url=urljoin(home.url, "./") + "?s={q}&post_type=product"),
    )
    return route, JsonWrapper(
        records="@",
        title="name",
        url="permalink",
        price="prices.price_range.min_amount || prices.price",
        max_price="prices.price_range.max_amount",
        regular_price="on_sale && prices.regular_price || `null`",
        minor_digits="prices.currency_minor_unit",
        currency="prices.currency_code",
        availability="is_in_stock",
        sku="sku",
        image="images[0].src",
    )


def _shopify_suggestions(home: TextResponse) -> tuple[Route, JsonWrapper]:
    root = _shopify_root(home)
    options = f"resources%5Btype%5D=product&resources%5Blimit%5D={_SHOPIFY_SUGGESTIONS}"
    route = Route(
        url=f"{root}search/suggest.json?q={{q|url}}&{options}",
        headers=_JSON,
        cap=_SHOPIFY_SUGGESTIONS,
        shown_at=UrlTemplate(url=f"{root}search?q={{q}}"),
    )
    return route, JsonWrapper(
        records="resources.results.products",
        title="title",
        url_template=f"{root}products/{{handle}}",  # its own `url` carries tracking parameters
        price="price || price_min",
        max_price="price_max",
        regular_price="compare_at_price_min",
        decimal_mark=".",
        default_currency=_shopify_currency(home),
        availability="available",
        brand="vendor",
        image="image",
    )


def _is_shopify(home: TextResponse) -> bool:
    marked = any(b"shopify" in name.lower() or b"Shopify" in b"".join(values) for name, values in home.headers.items())
    return marked or bool(re.search(r"cdn\.shopify\.com|/cdn/shop/|\bShopify\.\w|shopify-(section|digital)", home.text))


def _shopify_root(home: TextResponse) -> str:
    """With the market's prefix, which decides the prices."""
    declared = re.search(r"""Shopify\.routes\.root\s*=\s*["']\\?/([\w-]+)\\?/["']""", home.text)
    return urljoin(home.url, f"/{declared[1]}/" if declared else f"{locale_prefix(home.url)}/")


def _shopify_currency(home: TextResponse) -> str | None:
    """The routes name no currency, and robots.txt forbids the cart, which does."""
    active = re.search(r'Shopify\.currency\s*=\s*\{[^}]*?"?active"?\s*:\s*["\']([A-Z]{3})', home.text)
    return active[1] if active else page_currency(home)
