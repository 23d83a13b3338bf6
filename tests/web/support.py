"""A running `shopbot serve`, shops whose pace and prices a test sets, and a receiver of notifications."""

import json
import queue
import re
import subprocess
import sys
import threading
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

import httpx

from tests.support import ROOT, Answer, Shop

PATIENCE = 90
"""Seconds. Only a failing test waits this long."""


class Server(NamedTuple):
    process: subprocess.Popen
    client: httpx.Client

    def learn(self, shop):
        [report] = self.client.post("/api/shops", json={"home": shop.home}).json()
        assert report["outcome"] == "ok", report


@contextmanager
def running_server(bot, *options):
    command = [sys.executable, "-m", "shopbot_scrapy", "serve", "--port=0", "--set=DOWNLOAD_DELAY=0", *options]
    with subprocess.Popen(command, cwd=ROOT, env=bot.environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = re.search(r"http\S+", process.stderr.readline())[0]
            with httpx.Client(base_url=address, timeout=PATIENCE) as client:
                yield Server(process, client)
        finally:
            process.kill()


class SlowShop(Shop):
    def __init__(self):
        super().__init__()
        self.stalled = threading.Event()
        self._released = threading.Event()
        self._released.set()

    @contextmanager
    def stalling(self):
        """No search is answered until the block ends."""
        self._released.clear()
        try:
            yield
        finally:
            self._released.set()

    def results(self, words, page):
        if not self._released.is_set():
            self.stalled.set()
            self._released.wait()
        return super().results(words, page)


class SaleShop(Shop):
    discount = 0

    def card(self, product):
        return super().card(replace(product, price=product.price - self.discount))

    def product_page(self, product):
        return super().product_page(replace(product, price=product.price - self.discount))


class Receiver(Shop):
    """A webhook, which accepts messages while its `status` is 200."""

    status = 200

    def __init__(self):
        super().__init__()
        self.messages = queue.Queue()

    @property
    def address(self):
        return self.home.replace("http", "json") + "secret"

    def answer(self, request):
        if self.status == 200:
            self.messages.put(json.loads(request.body)["message"])
        return Answer(status=self.status)
