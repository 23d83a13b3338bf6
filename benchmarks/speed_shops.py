"""Generated shops for the speed benchmark: one loopback port each, all answering after the same pause."""

import asyncio
import json
import random
import resource
import threading
import time
from dataclasses import dataclass, field
from functools import cache, partial
from html import escape
from typing import NamedTuple
from urllib.parse import parse_qs, urlsplit

LATENCY_SECONDS = 0.2
PAGE_SIZE = 20
MENU_LINKS = 120
BRANDS = ("Alder", "Birch", "Cedar", "Damson", "Elder", "Firwood", "Gorse", "Hazel", "Ivy", "Juniper")
KINDS = ("kettle", "toaster", "blender", "headphones", "lamp", "camera", "backpack", "shirt")
COLOURS = ("black", "white", "red", "silver", "blue")
MODELS_OF_A_KIND = 200
TITLES = (
    "{brand} {model} {kind}, {colour}",
    "{brand} {kind} {model} ({colour})",
    "{brand} {colour} {kind} {model}",
    "{brand} {model} compact {kind} - {colour}",
    "{kind} {model} by {brand}, {colour}",
)


class Layout(NamedTuple):
    listing: str
    card: str


LAYOUTS = (
    Layout(
        '<ul class="products">{}</ul>',
        '<li class="product"><a href="/item/{id}"><img src="/img/{id}.jpg" alt=""></a>'
        '<h3><a href="/item/{id}">{title}</a></h3><p>Sent within two days.</p><span class="price">${price}</span>'
        '<span class="stock">In stock</span><button>Add to cart</button>{extras}</li>',
    ),
    Layout(
        '<div class="grid">{}</div>',
        '<div class="tile"><div class="photo"><img src="/img/{id}.jpg" alt=""></div><div class="info">'
        '<a class="name" href="/item/{id}">{title}</a><div class="cost"><del>${regular}</del> <b>${price}</b></div>'
        '<div class="stars"><i></i><i></i><i></i><i></i></div>{extras}</div></div>',
    ),
)


class Product(NamedTuple):
    id: int
    title: str
    price: str
    regular: str


class Arrival(NamedTuple):
    at: float
    url: str


@dataclass(eq=False)
class Shop:
    number: int
    real_size: bool = False
    home: str = ""
    arrivals: list[Arrival] = field(default_factory=list)

    @property
    def layout(self) -> int:
        return self.number % len(LAYOUTS)

    @property
    def name(self) -> str:
        return urlsplit(self.home).netloc.replace(":", "-")


@cache
def stock(shop: Shop, kind: str) -> list[Product]:
    """A page's worth of the kind's models, in the shop's own wording and at its own prices."""
    chance = random.Random(f"{shop.number} {kind}")
    wording, products = chance.choice(TITLES), []
    for model in chance.sample(range(MODELS_OF_A_KIND), PAGE_SIZE):
        brand, price = BRANDS[model % len(BRANDS)], (20 + model) * chance.uniform(0.9, 1.2)
        title = wording.format(
            brand=brand, model=f"{brand[0]}{kind[0].upper()}{100 + model}", kind=kind, colour=chance.choice(COLOURS)
        )
        number = KINDS.index(kind) * MODELS_OF_A_KIND + model
        products.append(Product(number, title, f"{price:.2f}", f"{price * 1.2:.2f}"))
    return products


def _cards(shop: Shop, products: list[Product]) -> str:
    layout = LAYOUTS[shop.layout]
    cards = (layout.card.format(**one._asdict(), extras=_CARD_EXTRAS * shop.real_size) for one in products)
    return layout.listing.format("".join(cards))


def _results(shop: Shop, query: str) -> str:
    words = query.lower().split()
    kinds = [kind for kind in KINDS if kind in words] or KINDS
    found = [item for kind in kinds for item in stock(shop, kind) if all(word in item.title.lower() for word in words)]
    if not found:
        return f"<h1>Search</h1><p>Sorry, nothing matches {escape(query)}.</p>"
    return f"<h1>Results for {escape(query)}</h1>{_cards(shop, found[:PAGE_SIZE])}"


def _product(shop: Shop, number: int) -> str | None:
    for product in stock(shop, KINDS[number // MODELS_OF_A_KIND % len(KINDS)]):
        if product.id == number:
            return f'<h1>{product.title}</h1><p class="price">${product.price}</p><button>Add to cart</button>'
    return None


def _content(shop: Shop, target: str) -> str | None:
    parts = urlsplit(target)
    match parts.path.split("/")[1:]:
        case [""]:
            return f"<h1>Welcome</h1>{_cards(shop, [stock(shop, kind)[0] for kind in KINDS])}"
        case ["search"]:
            return _results(shop, parse_qs(parts.query).get("q", [""])[0])
        case ["item", number] if number.isdecimal():
            return _product(shop, int(number))
    return None


_MENU = "".join(f'<li class="entry"><a href="/aisle/{n}"><span>Aisle {n}</span></a></li>' for n in range(MENU_LINKS))

# With these a result page has the mean size of the evaluation data's: about 380 kB and 5,400 tags.
_UTILITIES = "relative flex items-center justify-between gap-2 rounded-md px-3 py-2 text-sm leading-5 md:px-4 lg:gap-4"
_CARD_EXTRAS = (
    "".join(
        f'<div class="{_UTILITIES}"><span class="swatch" data-swatch="{n}" style="background:#{n}{n}{n}"></span></div>'
        for n in range(10)
    )
    + '<div class="rating"><span>4.5</span> <span>(12 reviews)</span></div><p>Made to last.</p>'
)
_PAGE_EXTRAS = (
    "".join(
        f'<div class="{_UTILITIES}"><a href="/aisle/{n}/shelf" data-track="menu_{n}"><span>Shelf {n}</span></a></div>'
        for n in range(560)
    )
    + f'<script type="application/json">{json.dumps({f"label_{n}": _UTILITIES for n in range(1650)})}</script>'
)


@cache
def _answer(shop: Shop, target: str) -> bytes:
    status, kind, body = "200 OK", "text/plain", "User-agent: *\nDisallow: /cart\n"
    if target != "/robots.txt":
        content = _content(shop, target)
        status, kind = "200 OK" if content else "404 Not Found", "text/html"
        body = (
            f'<!doctype html><html lang="en-US"><head><title>Shop {shop.number}</title></head><body><header>'
            '<form action="/search"><input type="search" name="q"><button>Search</button></form>'
            f"<nav><ul>{_MENU}</ul>{_PAGE_EXTRAS * shop.real_size}</nav></header><main>{content or 'Not found'}</main>"
            '<footer><a href="/cart">Cart</a> All prices include tax.</footer></body></html>'
        )
    head = f"HTTP/1.1 {status}\r\nContent-Type: {kind}; charset=utf-8\r\nContent-Length: {len(body)}\r\n\r\n"
    return (head + body).encode()


class _Connection(asyncio.Protocol):
    def __init__(self, shop: Shop) -> None:
        self._shop = shop
        self._received = b""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        assert isinstance(transport, asyncio.Transport)
        self._transport = transport

    def data_received(self, data: bytes) -> None:
        self._received += data
        if self._received.endswith(b"\r\n\r\n"):
            target, self._received = self._received.split()[1].decode(), b""
            self._shop.arrivals.append(Arrival(time.monotonic(), self._shop.home + target[1:]))
            asyncio.get_running_loop().call_later(LATENCY_SECONDS, self._transport.write, _answer(self._shop, target))


def open_shops(count: int, real_size: bool = False) -> list[Shop]:
    """They are served by a thread until the process ends."""
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    loop, shops = asyncio.new_event_loop(), [Shop(number, real_size) for number in range(count)]
    for shop in shops:
        server = loop.run_until_complete(loop.create_server(partial(_Connection, shop), "127.0.0.1", 0))
        shop.home = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/"
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return shops
