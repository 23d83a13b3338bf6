"""A running `shopbot serve`, shops whose pace and prices a test sets, and a receiver of notifications."""

import codecs
import csv
import json
import queue
import re
import subprocess
import sys
import threading
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import quote

import httpx
import pytest

from shopbot_scrapy.storage.learned import LearnedShops
from shopbot_scrapy.storage.undo import forget_shop, removed_shops
from tests.support import ROOT, Answer, Bot, Shop

PATIENCE = 90
"""Seconds. Only a failing test waits this long."""


class Server(NamedTuple):
    process: subprocess.Popen
    client: httpx.Client
    bot: Bot

    def learn(self, shop, **arguments):
        [report] = self.client.post("/api/shops", json={"home": shop.home, **arguments}).json()
        assert report["outcome"] == "ok", report
        return shop

    def watch(self, search, kind, amount="", notify=""):
        rule = {"kind": kind, "amount": amount, "currency": "USD"}
        added = self.client.post("/api/watches", json={"search": search, "rule": rule, "notify": notify})
        return added.raise_for_status().json()["id"]

    def check(self):
        self.client.post("/api/watches/check").raise_for_status()

    def alerts(self, watch):
        """The lines about offers, oldest first."""
        alerts = self.client.get(f"/api/watches/{watch}/alerts").json()
        return [line for alert in reversed(alerts) for line in alert["body"].splitlines()[1:]]

    def forget_everything(self):
        for watch in self.client.get("/api/watches").json():
            self.client.delete(f"/api/watches/{watch['id']}")
        for name in self.client.get("/api/lists").json():
            self.client.delete(f"/api/lists/{quote(name)}")
        for shop in self.client.get("/api/shops").json():
            self.client.delete(f"/api/shops/{shop['name']}")
        for name in removed_shops(learned := LearnedShops(self.bot.learned)):
            forget_shop(learned, name)


@contextmanager
def running_server(bot, *options):
    command = [sys.executable, "-m", "shopbot_scrapy", "serve", "--port=0", "--set=DOWNLOAD_DELAY=0", *options]
    with subprocess.Popen(command, cwd=ROOT, env=bot.environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = re.search(r"http\S+", process.stderr.readline())[0]
            with httpx.Client(base_url=address, timeout=PATIENCE) as client:
                yield Server(process, client, bot)
        finally:
            process.kill()


@pytest.fixture(scope="module")
def shared_server(tmp_path_factory):
    with running_server(Bot(tmp_path_factory.mktemp("server"))) as server:
        yield server


@pytest.fixture
def server(shared_server):
    """One process serves a whole file of tests, each of which starts with no shops and no watches."""
    yield shared_server
    shared_server.forget_everything()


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


def heading(page, name):
    return page.get_by_role("heading", name=name, exact=True)


def downloaded(page):
    """The rows of the CSV file that the page offers, which must begin as Excel needs it to."""
    content = page.request.get(page.get_by_role("link", name="Download CSV").get_attribute("href")).body()
    assert content.startswith(codecs.BOM_UTF8)
    return list(csv.DictReader(content.decode("utf-8-sig").splitlines()))
