"""robots.txt, Crawl-delay and Retry-After, as the shops see them. Waits are checked from below only."""

import time
from contextlib import ExitStack
from email.utils import formatdate
from itertools import pairwise
from types import SimpleNamespace

import pytest
from scrapy.http import Response

from shopbot_scrapy.crawling.politeness import retry_after
from shopbot_scrapy.crawling.robots import FRESH_SECONDS
from shopbot_scrapy.storage.hosts import Host, save_hosts
from tests.plumbing import PATIENCE_SECONDS, describe, paths
from tests.support import Answer, Bot, Shop, expected, serving

NO_SEARCH = "User-agent: *\nDisallow: /search\n"


class Particular(Shop):
    """Has its own answer for robots.txt, and gives `refusals` to the first searches."""

    def __init__(self, robots="", refusals=(), page_size=10):
        super().__init__()
        self.robots_answer = Answer(robots) if isinstance(robots, str) else robots
        self.refusals, self.page_size = list(refusals), page_size
        self.searched_at = []

    def answer(self, request):
        if request.path == "/rules.txt":
            return Answer(NO_SEARCH)
        return self.robots_answer if request.path == "/robots.txt" else super().answer(request)

    def results(self, words, page):
        self.searched_at.append(time.monotonic())
        return self.refusals.pop(0) if self.refusals else super().results(words, page)


def pause(status, seconds):
    return Answer(status=status, headers={"Retry-After": seconds})


@pytest.fixture(scope="module")
def two_searches(tmp_path_factory):
    """`first` and `second` are the searches, and `asked_first` has the paths that each shop saw in the first."""
    shops = {
        "plain": Particular(),
        "forbids": Particular(NO_SEARCH),
        "forbids after a BOM": Particular(f"\ufeff{NO_SEARCH}"),
        "forbids ShopBot": Particular("User-agent: *\nAllow: /\n\nUser-agent: shopbot\nDisallow: /"),
        "forbids others": Particular("User-agent: OtherBot\nDisallow: /"),
        "robots moved": Particular(Answer(status=301, headers={"Location": "/rules.txt"})),
        "robots 404": Particular(Answer(NO_SEARCH, 404)),
        "robots 403": Particular(Answer(status=403)),
        "robots 429": Particular(Answer(status=429)),
        "robots 503": Particular(Answer(status=503)),
        "robots 503, old copy": Particular(Answer(status=503)),
        "forbids now, old copy": Particular(NO_SEARCH),
        "delay": Particular("User-agent: *\nCrawl-delay: 1", page_size=2),
        "delay without end": Particular("User-agent: *\nCrawl-delay: inf"),
        "short pause": Particular(refusals=[pause(429, 1)]),
        "short outage": Particular(refusals=[pause(503, 1)]),
        "long pause": Particular(refusals=[pause(429, 3600)]),
        "pauses without end": Particular(refusals=[pause(429, 0)] * 99),
    }
    bot = Bot(tmp_path_factory.mktemp("politeness"))
    with ExitStack() as stack:
        describe(bot, *(stack.enter_context(serving(shop)) for shop in shops.values()))
        yesterday = time.time() - FRESH_SECONDS - 1
        old = [Host(shop.home.rstrip("/"), "", yesterday) for name, shop in shops.items() if "old copy" in name]
        save_hosts(bot.learned, old, forget_before=0)
        first = bot.shop("kettle")
        asked_first = {name: paths(shop) for name, shop in shops.items()}
        for shop in shops.values():
            shop.asked.clear()
        yield SimpleNamespace(
            shops=shops, first=first, asked_first=asked_first, second=bot.shop("kettle", pages=1, check=0)
        )


@pytest.mark.parametrize(
    ("name", "outcome", "searches"),
    [
        ("plain", "ok", 1),
        ("forbids", "forbidden", 0),
        ("forbids after a BOM", "forbidden", 0),
        ("forbids ShopBot", "forbidden", 0),
        ("forbids others", "ok", 1),
        ("robots moved", "forbidden", 0),
        ("robots 404", "ok", 1),
        ("robots 403", "ok", 1),
        ("robots 429", "blocked", 0),
        ("robots 503", "unreachable", 0),
        ("robots 503, old copy", "ok", 1),
        ("forbids now, old copy", "forbidden", 0),
        ("delay", "ok", 3),
        ("delay without end", "ok", 1),
        ("short pause", "ok", 2),
        ("short outage", "ok", 2),
        ("long pause", "blocked", 1),
        ("pauses without end", "blocked", 3),
    ],
)
def test_each_shop_is_asked_as_it_wishes(two_searches, name, outcome, searches):
    shop, search = two_searches.shops[name], two_searches.first
    assert (search.reports[shop.name]["outcome"], two_searches.asked_first[name].count("/search")) == (
        outcome,
        searches,
    )
    assert search.found(shop) == (expected("kettle") if outcome == "ok" else [])


@pytest.mark.parametrize("name", ["short pause", "short outage"])
def test_retry_after_is_waited_out(two_searches, name):
    refused, retried, *_ = two_searches.shops[name].searched_at
    assert retried - refused >= 1


def test_crawl_delay_spaces_the_requests(two_searches):
    # Half of it, since a busy machine can hold one request up on its way.
    assert all(later - earlier > 0.5 for earlier, later in pairwise(two_searches.shops["delay"].searched_at[:3]))


@pytest.mark.parametrize(
    ("name", "outcome", "asked"),
    [
        ("plain", "ok", ["/search"]),
        ("robots 404", "ok", ["/search"]),
        ("forbids", "forbidden", []),
        ("long pause", "blocked", []),
        ("robots 503", "unreachable", ["/robots.txt"]),
    ],
)
def test_the_next_run_remembers(two_searches, name, outcome, asked):
    shop = two_searches.shops[name]
    assert (two_searches.second.reports[shop.name]["outcome"], paths(shop)) == (outcome, asked)


def test_shopbot_says_who_it_is(two_searches):
    assert two_searches.shops["plain"].asked[0].headers["User-Agent"].startswith("ShopBot/")


def test_slow_and_limited_shops_do_not_hold_up_a_quick_one(bot, serve):
    quick = serve(Particular(page_size=2))

    class WaitsForTheQuickOne(Shop):
        def answer(self, request):
            give_up = time.monotonic() + PATIENCE_SECONDS
            while len(quick.searched_at) < 3 and time.monotonic() < give_up:
                time.sleep(0.02)
            return super().answer(request)

    slow = [serve(WaitsForTheQuickOne()) for _ in range(10)]
    delayed = serve(Particular("User-agent: *\nCrawl-delay: 60", page_size=2))
    describe(bot, quick, delayed, *slow)
    search = bot.shop("kettle", deadline=8, check=0)
    assert all(search.found(shop) == expected("kettle") for shop in (quick, *slow))
    assert len(delayed.searched_at) == 1 and search.reports[delayed.name]["partial"]


def test_an_owner_overrides_robots_for_one_shop_until_further_notice(bot, serve):
    own, other = (serve(Particular("User-agent: *\nDisallow: /")) for _ in range(2))
    assert bot.learn(own).returncode == 1 and paths(own) == ["/robots.txt"]
    assert bot.learn(own, robots="ignore").returncode == 0
    assert bot.learn(own).returncode == 0
    describe(bot, other)
    search = bot.shop("kettle")
    assert (search.found(own), search.reports[other.name]["outcome"]) == (expected("kettle"), "forbidden")

    assert bot.learn(own, robots="obey").returncode == 1
    assert bot.shop("kettle").reports[own.name]["outcome"] == "forbidden"


@pytest.fixture
def far_from_greenwich(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "JST-9")
        time.tzset()
        yield
    time.tzset()


def asked_for(value):
    return retry_after(Response("https://shop.example/", headers={"Retry-After": value}))


def test_retry_after_as_a_number_or_any_of_the_dates_of_http(far_from_greenwich):
    soon = time.time() + 600
    for value in (" 600 ", formatdate(soon, usegmt=True), time.asctime(time.gmtime(soon))):
        assert asked_for(value) == pytest.approx(600, abs=60)
    assert asked_for(formatdate(0, usegmt=True)) == 0


@pytest.mark.parametrize("value", ["", "soon", "-5", "²", "Fri, 31 Dec 99999999999999999999 23:59:59 GMT"])
def test_a_retry_after_that_means_nothing(value):
    assert asked_for(value) is None
