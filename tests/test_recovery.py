"""A fault never leaves things worse."""

import json
import sqlite3
import time
from contextlib import closing

import pytest

from shopbot_scrapy.crawling.visit import MAX_NODES
from shopbot_scrapy.items import Offer
from shopbot_scrapy.storage.catalogue import MAX_HITS, CataloguePage, CatalogueSnapshot, save_snapshot
from shopbot_scrapy.storage.database import FILE_NAME, transaction
from tests.plumbing import describe
from tests.support import PRODUCTS, Answer, Shop, expected, matching

NO_BROWSER = ("-s", "SHOPBOT_CHROMIUM=no-such-browser")
REFRESH = ("-s", "SHOPBOT_CATALOGUE_HOURS=0")


class Faulty(Shop):
    """`fault` gives the answer to a request, or None to leave it to the shop."""

    page_size = 4

    def fault(self, request):
        return None

    def answer(self, request):
        return (request.path != "/robots.txt" and self.fault(request)) or super().answer(request)


class Unsearchable(Faulty):
    """Its search is forbidden, so its catalogue is kept."""

    robots = "User-agent: *\nDisallow: /search"
    stock = PRODUCTS

    def front(self):
        return '<h1>Welcome</h1><a href="/products?page=1">All products</a>'

    def answer(self, request):
        if request.path != "/products":
            return super().answer(request)
        page = int(request.values["page"])
        more = f'<a rel="next" href="/products?page={page + 1}">Next</a>' * (page * 6 < len(self.stock))
        shown = self.stock[(page - 1) * 6 : page * 6]
        return self.fault(request) or (self.cards(shown) + more if shown else Answer("Not found", 404))


FAULTS = {
    "error": Answer("Oops", 500),
    "gone": Answer("Not found", 404),
    "refusal": Answer("No", 403),
    "bad request": Answer("No", 400),
    "crash": Answer("Fatal error: memory exhausted"),
}


@pytest.fixture
def catalogued(bot, serve):
    shop = serve(Unsearchable())
    assert bot.learn(shop, options=NO_BROWSER).returncode == 0
    return shop


@pytest.mark.parametrize("fault", FAULTS)
def test_a_refresh_that_is_cut_short_keeps_the_old_products(bot, catalogued, fault):
    catalogued.fault = lambda request: int(request.values.get("page", 1)) > 1 and FAULTS[fault]
    search = bot.shop("kettle", *REFRESH, check=0)
    assert search.found(catalogued) == expected("kettle")
    assert search.reports[catalogued.name]["partial"]
    catalogued.fault = lambda _: None
    assert not bot.shop("kettle", *REFRESH, check=0).reports[catalogued.name]["partial"]


def test_learning_again_during_a_fault_keeps_the_old_products(bot, catalogued):
    catalogued.fault = lambda request: int(request.values.get("page", 1)) > 1 and FAULTS["gone"]
    bot.learn(catalogued, options=NO_BROWSER)
    assert bot.shop("kettle", check=0).found(catalogued) == expected("kettle")


def test_products_that_have_gone_leave_the_catalogue(bot, catalogued):
    catalogued.stock = PRODUCTS[:24]
    found = bot.shop("kettle", *REFRESH, check=0).found(catalogued)
    assert [title for title, _ in found] == sorted(one.title for one in matching("kettle") if one in catalogued.stock)


@pytest.mark.parametrize("options", [(), REFRESH])
def test_a_catalogues_shop_that_is_down_is_not_ok_and_its_offers_say_their_age(bot, catalogued, options):
    catalogued.fault = lambda _: Answer("Down", 503)
    search = bot.shop("kettle", *options)
    assert search.found(catalogued) == expected("kettle")
    assert (search.status, search.reports[catalogued.name]["outcome"]) == (0, "unreachable")
    assert all(offer["notes"][0].endswith(" old") and not offer["checked"] for offer in search.offers)


def test_a_catalogue_search_at_its_cap_is_partial(bot, catalogued):
    page = CataloguePage(catalogued.home, 0, time.time(), offers=MAX_HITS + 100)
    offers = [Offer(title=f"Alder kettle {number}", url=f"{page.url}{number}") for number in range(page.offers)]
    save_snapshot(bot.learned, catalogued.name, CatalogueSnapshot({page.url: page}, {page.url: offers}))
    report = bot.shop("kettle", check=0).reports[catalogued.name]
    assert report["partial"] and f"{MAX_HITS} of about {page.offers}" in report["notes"][-1]


def test_a_passing_fault_leaves_the_file_as_it_was(bot, serve):
    shop = serve(Shop())
    bot.learn(shop)
    before = bot.description(shop)
    shop.card = lambda product: Shop.card(shop, product).replace(f"${product.price}", "")
    assert bot.shop("toaster").found(shop) == expected("toaster")
    assert bot.description(shop) == before


def test_later_searches_finish_a_repair_that_outlasts_the_deadline(bot, serve):
    shop = serve(Faulty())
    bot.learn(shop)
    shop.search_path, allowed = "/find", 12

    def stall_after_a_few(_):
        while len(shop.asked) > allowed:
            time.sleep(0.05)

    shop.fault, reports = stall_after_a_few, []
    while len(reports) < 6 and not (reports and reports[-1]["outcome"] == "ok"):
        shop.asked.clear()
        reports.append(bot.shop("toaster", deadline=5, check=0).reports[shop.name])
    shop.asked.clear()
    assert (reports[0]["outcome"], reports[-1]["outcome"]) == ("timeout", "ok")
    assert "a later search will finish" in reports[0]["notes"][0]
    assert "/find" in json.dumps(bot.description(shop)["ask"])


def test_a_very_large_page_is_read_only_in_part(bot, serve):
    huge, shop = serve(Shop()), serve(Shop())
    huge.results = lambda words, _: huge.cards(matching(words) * (MAX_NODES // 6))
    describe(bot, huge, shop)
    search = bot.shop("kettle")
    assert search.found(shop) == search.found(huge) == expected("kettle")
    assert search.reports[huge.name]["partial"]


def test_a_locked_database_costs_one_line_and_no_offer(bot, serve):
    describe(bot, shop := serve(Shop()))
    with transaction(bot.learned), closing(sqlite3.connect(bot.learned / FILE_NAME)) as other:
        other.execute("BEGIN IMMEDIATE")
        search = bot.shop("kettle")
    (line,) = [line for line in search.stderr.splitlines() if "locked" in line]
    assert (search.status, search.found(shop)) == (0, expected("kettle"))
    assert "not saved" in line and "statistics" in line
