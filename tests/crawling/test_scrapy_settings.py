"""Scrapy's own options with every way to ask, and the settings that are refused."""

import csv
import gzip
import re
from typing import get_args

import pytest

from shopbot_scrapy.commands.running import project_settings
from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.storage.learned import LearnedShops
from shopbot_scrapy.ways.registry import AnyWay
from tests.every_way import PATIENTLY, WAYS, by_shop, shops_for
from tests.plumbing import describe, paths
from tests.support import Answer, Shop, expected

KETTLES = dict.fromkeys(WAYS, expected("kettle"))


def options(**settings):
    return [part for name, value in settings.items() for part in ("-s", f"{name}={value}")]


def cache_in(bot):
    return options(HTTPCACHE_ENABLED=1, HTTPCACHE_DIR=bot.folder / "cache", SHOPBOT_CATALOGUE_HOURS=0)


def test_the_http_cache_serves_every_way(bot):
    with shops_for(bot) as shops:
        assert {type(LearnedShops(bot.learned).load(way).ask) for way in shops} == set(get_args(AnyWay))
        bot.shop("kettle", *PATIENTLY, *cache_in(bot), deadline=200)
        for shop in shops.values():
            shop.asked.clear()
        again = bot.shop("kettle", *PATIENTLY, *cache_in(bot), deadline=200)
    assert by_shop(again.offers) == KETTLES
    assert "came from Scrapy's HTTP cache" in again.stderr
    # A cached token would be a spent one.
    assert {way: paths(shop) for way, shop in shops.items() if shop.asked} == {"token": ["/", "/search"]}


class DownOnce(Shop):
    is_down = True

    def results(self, words, page):
        return Answer("Down", 503) if self.is_down else super().results(words, page)


def test_the_cache_keeps_no_outage_and_a_miss_is_named(bot, serve):
    describe(bot, shop := serve(DownOnce()))
    assert bot.shop("kettle", *cache_in(bot)).status == 1
    offline = bot.shop("kettle", *cache_in(bot), *options(HTTPCACHE_IGNORE_MISSING=1))
    assert "not in the HTTP cache" in offline.reports[shop.name]["reason"]
    shop.is_down = False
    assert bot.shop("kettle", *cache_in(bot)).found(shop) == expected("kettle")


def test_autothrottle_and_feed_options_serve_every_way(bot):
    feed = bot.folder / "offers.csv.gz"
    feeds = f"""{{"{feed}": {{"format": "csv", "fields": ["shop", "title", "price"],
        "postprocessing": ["scrapy.extensions.postprocessing.GzipPlugin"]}}}}"""
    settings = options(AUTOTHROTTLE_ENABLED=1, AUTOTHROTTLE_DEBUG=1, LOG_LEVEL="INFO", FEEDS=feeds)
    with shops_for(bot) as shops:
        slow = shops["url"]
        slow.robots = "User-agent: *\nCrawl-delay: 0.2"
        done = bot.crawl("shop", *PATIENTLY, *settings, q="kettle", deadline=200)
    rows = list(csv.DictReader(gzip.decompress(feed.read_bytes()).decode().splitlines()))
    assert (by_shop(rows), list(rows[0])) == (KETTLES, ["shop", "title", "price"])
    # It sets the pace of every host but the one that has named its own.
    throttled = {f"http://{slot}/" for slot in re.findall(r"slot: (.+?) \|", done.stderr)}
    assert throttled == {shop.home for shop in shops.values() if shop is not slow}


@pytest.mark.parametrize(
    "change",
    [
        *("JOBDIR=jobs", "CONCURRENT_REQUESTS=0", "DOWNLOAD_DELAY=slow", "HTTPCACHE_ENABLED=yes", "FEEDS=out.csv"),
        *("PLAYWRIGHT_CDP_URL=remote", "PLAYWRIGHT_BROWSER_TYPE=firefox", "SHOPBOT_LEARNT_DIR=here"),
    ],
)
def test_a_setting_that_cannot_work_is_refused_by_name(change):
    with pytest.raises(WrongCallError, match=f"the setting {change.partition('=')[0]} "):
        project_settings(dict([change.split("=")]))


def test_scrapy_crawl_refuses_it_before_a_reactor_starts(bot):
    done = bot.crawl("shop", *options(TWISTED_REACTOR="twisted.internet.selectreactor.SelectReactor"), q="kettle")
    assert (done.returncode, done.stderr.count("\n"), "TWISTED_REACTOR" in done.stderr) == (2, 1, True)
