"""ShopBot as a Scrapy engineer expects to find it."""

import json
import os
import re
import subprocess
import sys

import pytest

from tests.plumbing import PATIENCE_SECONDS, Stalling, describe
from tests.support import ROOT, Bot, Shop, expected, serving

MINE = """
import scrapy
from scrapy.exceptions import DropItem

class NoBirch:
    def process_item(self, item):
        if item.title.startswith("Birch"):
            raise DropItem("birch")
        item.notes.append(f"piped as {item.match}")
        return item

class Noting:
    async def process_spider_output(self, response, result):
        async for item in result:
            item.notes.append("seen")
            yield item

class Signing:
    def process_request(self, request):
        request.headers["X-Mine"] = "yes"

class Addon:
    def update_settings(self, settings):
        settings["DOWNLOADER_MIDDLEWARES"][Signing] = 500

class Hello(scrapy.Spider):
    name = "hello"

    async def start(self):
        yield {"greeting": self.greeting}
"""


@pytest.fixture
def shop():
    with serving(Shop()) as shop:
        yield shop


@pytest.fixture
def bot(tmp_path, shop):
    bot = Bot(tmp_path)
    (tmp_path / "mine.py").write_text(MINE)
    bot.environment["PYTHONPATH"] = os.pathsep.join([str(tmp_path), str(ROOT)])
    describe(bot, shop)
    return bot


def setting(name, value):
    return "-s", f"{name}={json.dumps(value)}"


def test_a_users_pipeline_and_middlewares_add_to_ours(bot, shop):
    shop.robots = "User-agent: *\nDisallow: /item/"
    search = bot.shop(
        "kettle",
        *setting("ITEM_PIPELINES", {"mine.NoBirch": 500}),
        *setting("SPIDER_MIDDLEWARES", {"mine.Noting": 500}),
        *setting("DOWNLOADER_MIDDLEWARES", {"mine.Signing": 500}),
    )
    assert search.found(shop) == [offer for offer in expected("kettle") if offer[0] != "Birch kettle"]
    assert all(offer["notes"][-2:] == ["seen", "piped as exact"] and offer["seen_at"] for offer in search.offers)
    assert all(request.headers["X-Mine"] == "yes" for request in shop.asked)
    assert not [request for request in shop.asked if request.path.startswith("/item/")]


def test_the_terminal_shows_what_came_through_a_users_pipeline(bot):
    done = bot.shopbot("shop", "kettle", "--json", *setting("ITEM_PIPELINES", {"mine.NoBirch": 500}))
    assert len(json.loads(done.stdout)) == len(expected("kettle")) - 1


@pytest.mark.parametrize("command", ["scrapy crawl shop -a q=kettle -o -:json", "shopbot_scrapy shop kettle --json"])
def test_a_users_addons_keep_ours(bot, shop, command):
    shop.robots = "User-agent: *\nDisallow: /item/"
    done = bot.run(*command.split(), *setting("ADDONS", {"mine.Addon": 1}))
    assert sorted((offer["title"], offer["price"]) for offer in json.loads(done.stdout)) == expected("kettle")
    assert [(one.path, one.headers["X-Mine"]) for one in shop.asked] == [("/robots.txt", "yes"), ("/search", "yes")]
    assert "Alder kettle" in bot.shopbot("history").stdout


def test_one_of_our_components_can_be_switched_off(bot, shop):
    shop.robots = "User-agent: *\nDisallow: /"
    off = setting("DOWNLOADER_MIDDLEWARES", {"shopbot_scrapy.crawling.politeness.PolitenessMiddleware": None})
    assert bot.shop("kettle", *off).found(shop) == expected("kettle")


def test_a_users_spiders_stand_beside_ours(bot):
    listed = bot.run("scrapy", "list", "-s", "SPIDER_MODULES=mine").stdout.split()
    done = bot.crawl("hello", "-s", "SPIDER_MODULES=mine", "-o", "-:jsonl", greeting="hi")
    assert {"hello", "learn", "shop"} <= {*listed}
    assert (done.returncode, json.loads(done.stdout)) == (0, {"greeting": "hi"})


def test_scrapys_own_limit_closes_a_search_and_keeps_what_has_arrived(bot, shop):
    with serving(Stalling()) as stalling:
        describe(bot, stalling)
        search = bot.shop("kettle", "-s", "CLOSESPIDER_TIMEOUT=5", "-s", "DOWNLOAD_TIMEOUT=3000", deadline=3000)
    assert search.found(shop) == expected("kettle")
    assert search.reports[stalling.name]["outcome"] == "skipped"


DEAD_FORM = '<form action="/search/old" role="search"><input type="search" name="q"><button>Search</button></form>'


class Cluttered(Shop):
    def front(self):
        return '<a href="/cart/add?id=1">Buy</a><a href="/search">Search</a>' + super().front()

    def box(self):
        return "" if self.asked[-1].path == "/" else DEAD_FORM + super().box()


def counters(log):
    return dict(re.findall(r"'shopbot/rejected/([\w/]+)': (\d+)", log))


def test_what_is_rejected_is_logged_and_counted(bot):
    with serving(Cluttered()) as shop:
        learning = bot.learn(shop, options=("-L", "DEBUG")).stderr
        search = bot.crawl("shop", "-L", "DEBUG", q="kettle", max_price=1, shops=shop.name).stderr
    assert {"candidate/failed", "link/unsafe"} <= counters(learning).keys()
    assert "Rejected candidate (failed)" in learning
    assert counters(search) == {"offer/filtered": str(len(expected("kettle")))}
    assert search.count("Rejected offer (filtered)") == len(expected("kettle"))


@pytest.mark.parametrize(
    "command", ["shopbot_scrapy shop kettle", "shopbot_scrapy shop kettle --json", "scrapy crawl shop -a q=kettle"]
)
def test_a_command_ends_when_nobody_reads_its_output(bot, command):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "wb") as pipe:
        arguments = [sys.executable, "-m", *command.split()]
        done = subprocess.run(
            arguments, cwd=ROOT, env=bot.environment, stdout=pipe, stderr=pipe, timeout=PATIENCE_SECONDS
        )
    assert done.returncode == 0
