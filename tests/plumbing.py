"""For tests of everything but the learner: ready-made descriptions, runs to interrupt, and shops that misbehave."""

import socket
import socketserver
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress

from shopbot_scrapy.reading.results.wrapper import Wrapper
from shopbot_scrapy.storage.descriptions import VendorDescription
from shopbot_scrapy.storage.learned import LearnedShops
from shopbot_scrapy.ways.template import UrlTemplate
from tests.support import ROOT, Shop

PATIENCE_SECONDS = 60
"""Only a failing test waits this long."""


def description_of(home, **changes):
    """What fits a plain `Shop`."""
    read = Wrapper(records="//li", title=("h3",), url=("h3/a/@href",), price=("span",), currency="USD")
    ask = UrlTemplate(url=f"{home}search?q={{q}}")
    return VendorDescription(**{"home": home, "network": "loopback", "ask": ask, "read": read} | changes)


def describe(bot, *shops):
    for shop in shops:
        LearnedShops(bot.learned).save(shop.name, description_of(shop.home))


def paths(shop):
    return [request.path for request in shop.asked]


@contextmanager
def running(bot, *command, **options):
    """`python -m` with the command, in a process that is left to run."""
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    arguments = [sys.executable, "-m", *map(str, command)]
    with subprocess.Popen(arguments, cwd=ROOT, env=bot.environment, **pipes, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(condition):
    give_up = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < give_up
        time.sleep(0.02)


class Stalling(Shop):
    """While `is_stalling`, leaves searches unanswered from the result page `from_page` on."""

    def __init__(self, from_page=1):
        super().__init__()
        self.from_page = from_page
        self.is_stalling = True
        self.reached = threading.Event()

    def results(self, words, page):
        if self.is_stalling and page >= self.from_page:
            self.reached.set()
            threading.Event().wait()
        return super().results(words, page)


@contextmanager
def refusing():
    """A shop at a loopback port that is held, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        shop = Shop()
        shop.home = f"http://127.0.0.1:{held.getsockname()[1]}/"
        yield shop


@contextmanager
def misbehaving(fault, tls=None):
    """A shop with no robots.txt, which leaves the socket of every other request to `fault`."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            with suppress(OSError), tls.wrap_socket(self.request, server_side=True) if tls else self.request as client:
                if client.recv(65536).startswith(b"GET /robots.txt"):
                    client.sendall(b"HTTP/1.0 404 Not Found\r\n\r\n")
                else:
                    fault(client)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads = True
        shop = Shop()
        shop.home = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_address[1]}/"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield shop
        finally:
            server.shutdown()
