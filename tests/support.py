"""Loopback shops, and ShopBot run as a person runs it, by its commands."""

import json
import os
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from decimal import Decimal
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from tests.in_process import run_command

ROOT = Path(__file__).resolve().parents[1]
BRANDS = ("Alder", "Birch", "Cedar", "Damson", "Elder", "Firwood")
KINDS = ("kettle", "toaster", "blender", "grinder", "skillet")


@dataclass(frozen=True)
class Product:
    id: int
    title: str
    price: Decimal


PRODUCTS = [
    Product(number, f"{brand} {kind}", Decimal(1000 + number * 737 % 6000).scaleb(-2))
    for number, (brand, kind) in enumerate((brand, kind) for brand in BRANDS for kind in KINDS)
]


def matching(words):
    return [product for product in PRODUCTS if all(word in product.title.lower() for word in words.lower().split())]


def expected(words):
    return sorted((product.title, str(product.price)) for product in matching(words))


@dataclass
class Asked:
    method: str
    target: str
    headers: dict
    body: bytes

    @property
    def path(self):
        return urlsplit(self.target).path

    @property
    def values(self):
        return dict(parse_qsl(urlsplit(self.target).query) + parse_qsl(self.body.decode("latin-1")))


@dataclass
class Answer:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)


class Shop:
    """A plain shop. A test overrides the parts that it is about; `answer` gives an Answer or a page's content."""

    robots = ""
    search_path = "/search"
    query_name = "q"
    page_size = 10

    def __init__(self):
        self.asked = []
        self.home = None

    @property
    def name(self):
        return urlsplit(self.home).netloc.replace(":", "-")

    def answer(self, request):
        if request.path == "/robots.txt":
            return Answer(self.robots, headers={"Content-Type": "text/plain"})
        if request.path == "/":
            return self.front()
        if request.path == self.search_path:
            return self.results(request.values.get(self.query_name, ""), int(request.values.get("page", 1)))
        if request.path.startswith("/item/"):
            return self.product_page(PRODUCTS[int(request.path.rpartition("/")[2])])
        return Answer("Not found", 404)

    def frame(self, content):
        return (
            '<!doctype html><html lang="en-US"><head><meta charset="utf-8"><title>Kitchen things</title></head><body>'
            f'<header><a href="/">Home</a> <a href="/cart">Cart</a> {self.box()}</header><main>{content}</main>'
            "<footer>Kitchen things since long ago</footer></body></html>"
        )

    def box(self):
        field = f'<input type="search" name="{self.query_name}">'
        return f'<form action="{self.search_path}">{field}<button>Search</button></form>'

    def front(self):
        return f"<h1>Welcome</h1>{self.cards(PRODUCTS[::4])}"

    def results(self, words, page):
        found = matching(words)
        if not found:
            return f"<h1>Search</h1><p>Sorry, nothing matches {escape(words)}.</p>"
        shown = found[(page - 1) * self.page_size : page * self.page_size]
        pager = self.pager(words, page + 1) if page * self.page_size < len(found) else ""
        return f"<h1>Results for {escape(words)}</h1>{self.cards(shown)}{pager}"

    def pager(self, words, page):
        return f'<a rel="next" href="{self.search_path}?{self.query_name}={escape(words)}&page={page}">Next</a>'

    def cards(self, products):
        return f'<ul class="products">{"".join(map(self.card, products))}</ul>'

    def card(self, product):
        return (
            f'<li class="product"><h3><a href="/item/{product.id}">{product.title}</a></h3>'
            f'<span class="price">${product.price}</span></li>'
        )

    def product_page(self, product):
        return (
            f'<div class="product-detail"><h1>{product.title}</h1><p class="price">${product.price}</p>'
            '<form method="post" action="/cart/add"><input name="quantity" value="1">'
            "<button>Add to cart</button></form></div>"
        )


@contextmanager
def serving(shop):
    """Serves the shop on a free loopback port, sets its `home`, and notes every request in its `asked`."""

    class Handler(BaseHTTPRequestHandler):
        def handle(self):
            with suppress(ConnectionError):  # a search that is stopped hangs up
                super().handle()

        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            request = Asked(self.command, self.path, dict(self.headers), body)
            shop.asked.append(request)
            answer = shop.answer(request)
            answer = answer if isinstance(answer, Answer) else Answer(shop.frame(answer))
            content = answer.body.encode() if isinstance(answer.body, str) else answer.body
            self.send_response(answer.status)
            headers = {"Content-Type": "text/html; charset=utf-8", "Content-Length": len(content)} | answer.headers
            for name, value in headers.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(content)

        def do_POST(self):
            self.do_GET()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        shop.home = f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield shop
        finally:
            server.shutdown()


@dataclass
class Search:
    status: int
    stderr: str
    offers: list
    reports: dict

    def found(self, shop):
        return sorted((offer["title"], offer["price"]) for offer in self.offers if offer["shop"] == shop.name)


class Bot:
    """ShopBot with its state in `folder`."""

    def __init__(self, folder):
        self.folder = folder
        self.learned = folder / "learned"
        self.environment = os.environ | {"SHOPBOT_LEARNED_DIR": str(self.learned), "COLUMNS": "200"}

    def run(self, *command):
        return run_command(list(map(str, command)), self.environment)

    def spawn(self, *command, timeout=240):
        """For what only a process of its own can show."""
        return subprocess.run(
            [sys.executable, "-m", *map(str, command)],
            cwd=ROOT,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=timeout,
        )

    def shopbot(self, *arguments):
        return self.run("shopbot_scrapy", *arguments)

    def crawl(self, spider, *options, **arguments):
        named = [part for name, value in arguments.items() for part in ("-a", f"{name}={value}")]
        return self.run("scrapy", "crawl", spider, "-s", "DOWNLOAD_DELAY=0", *options, *named)

    def learn(self, *shops, options=(), **arguments):
        return self.crawl("learn", *options, home=" ".join(shop.home for shop in shops), **arguments)

    def shop(self, q, *options, **arguments):
        feed, report = self.folder / "offers.json", self.folder / "report.json"
        done = self.crawl("shop", "-O", feed, *options, q=q, report=report, **arguments)
        assert "Traceback" not in done.stderr, done.stderr
        reports = {shop["shop"]: shop for shop in json.loads(report.read_text())["shops"]}
        return Search(done.returncode, done.stderr, json.loads(feed.read_text()), reports)

    def description(self, shop):
        return json.loads((self.learned / f"{shop.name}.json").read_text())
