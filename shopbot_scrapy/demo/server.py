"""Serve the demo sites on loopback."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from http.cookies import SimpleCookie
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, unquote, urljoin, urlsplit

from shopbot_scrapy.demo.job_board import JobBoard
from shopbot_scrapy.demo.reviews import Magazine
from shopbot_scrapy.demo.shops import Brightcart, Funkhaus, OldMill, Shop, SoundCellar
from shopbot_scrapy.demo.site import Call, Reply, Site

DEMO_QUERY = "Aurio H7"
DEMO_JOB_QUERY = "python developer"

ROBOTS = Reply("User-agent: *\nDisallow: /account\nDisallow: /cart\n", media_type="text/plain")
SHUTDOWN_POLL_SECONDS = 0.02


@dataclass(frozen=True)
class DemoSites:
    """The home addresses of the running sites."""

    shops: tuple[str, ...]
    hidden_shop: str
    job_board: str
    reviews: str
    _shops_by_home: Mapping[str, Shop]

    def name_of(self, home: str) -> str:
        return self._shops_by_home[home].name

    def product_page(self, home: str, sku: str) -> str:
        return urljoin(home, self._shops_by_home[home].product_path + sku)


@contextmanager
def demo_sites() -> Iterator[DemoSites]:
    """Run every demo site, each on a free port, for as long as the block lasts."""
    with ExitStack() as running:
        shops = {
            running.enter_context(serve(shop)): shop for shop in (Brightcart(), OldMill(), Funkhaus(), SoundCellar())
        }
        *known, hidden = shops
        job_board = running.enter_context(serve(JobBoard()))
        reviews = running.enter_context(serve(Magazine({shop.name: home for home, shop in shops.items()})))
        for shop in shops.values():
            shop.magazine = reviews
        yield DemoSites(tuple(known), hidden, job_board, reviews, shops)


@contextmanager
def serve(site: Site) -> Iterator[str]:
    """Run one site in a daemon thread, and yield its home address."""
    with _Server(("127.0.0.1", 0), partial(_Handler, site)) as server:
        threading.Thread(target=server.serve_forever, args=[SHUTDOWN_POLL_SECONDS], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    def __init__(self, site: Site, *args: Any) -> None:
        self.site = site
        super().__init__(*args)

    def handle(self) -> None:
        # A crawler that has seen enough hangs up.
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self) -> None:
        call = self._read_call()
        reply = ROBOTS if call.path == "/robots.txt" else self.site(call)
        body = reply.body.encode()
        self.send_response(reply.status)
        self.send_header("Content-Type", f"{reply.media_type}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        for name, value in reply.headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self) -> None:
        self.do_GET()

    def log_message(self, format: str, *args: Any) -> None:
        """Stay silent."""

    def _read_call(self) -> Call:
        address = urlsplit(self.path)
        form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode(errors="replace")
        cookies = SimpleCookie(self.headers.get("Cookie", ""))
        return Call(
            path=unquote(address.path),
            query=dict(parse_qsl(address.query)),
            form=dict(parse_qsl(form)),
            cookies={name: cookie.value for name, cookie in cookies.items()},
        )
