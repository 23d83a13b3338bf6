"""A fault never leaves things worse."""

import asyncio
import json
import re
import sqlite3
import threading
import time
from contextlib import closing

import pytest
from scrapy.http import Response

from shopbot_scrapy.crawling.large_pages import LARGE_BYTES, read_unblocking
from shopbot_scrapy.crawling.responses import MAX_NODES
from shopbot_scrapy.items import Offer
from shopbot_scrapy.storage.catalogue import MAX_HITS, CataloguePage, CatalogueSnapshot, save_snapshot
from shopbot_scrapy.storage.database import FILE_NAME, transaction
from tests.plumbing import describe, paths
from tests.support import PRODUCTS, Answer, Product, Shop, expected, matching

NO_BROWSER = ("-s", "SHOPBOT_CHROMIUM=no-such-browser")
REFRESH = ("-s", "SHOPBOT_CATALOGUE_HOURS=0")
WRITE_VERSION_AT = 18
"""In an SQLite file's header. With a version above 2, the file can only be read."""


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
    "sent home": Answer("", 302, {"Location": "/"}),
}


def breaking_off(shop, request):
    page = shop.frame(shop.cards(PRODUCTS[int(request.values.get("page", 0)) * 6 - 6 :][:6]))
    return Answer(page[: page.index("$", page.index("</li>")) + 2])


FAULTS_WITH_PRODUCTS = {
    "breaks off": breaking_off,
    "first page again": lambda shop, _: shop.cards(PRODUCTS[:6]),
    "other goods": lambda shop, request: shop.cards([Product(90, f"Gift card {request.values['page']}", 5)]),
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


@pytest.mark.parametrize("fault", FAULTS_WITH_PRODUCTS)
def test_a_refresh_keeps_what_a_page_lost_though_it_still_shows_products(bot, catalogued, fault):
    answer = FAULTS_WITH_PRODUCTS[fault]
    catalogued.fault = lambda request: int(request.values.get("page", 1)) > 1 and answer(catalogued, request)
    for _ in range(2):
        search = bot.shop("kettle", *REFRESH, check=0)
        assert search.found(catalogued) == expected("kettle")
        assert search.reports[catalogued.name]["partial"]
    catalogued.fault = lambda _: None
    assert not bot.shop("kettle", *REFRESH, check=0).reports[catalogued.name]["partial"]


def test_a_catalogues_very_large_page_is_read_only_in_part(bot, catalogued):
    padding = "<br>" * MAX_NODES + catalogued.cards([Product(90, "Yew kettle", 5)])
    catalogued.fault = lambda request: request.values.get("page") == "5" and catalogued.cards(PRODUCTS[24:]) + padding
    search = bot.shop("kettle", *REFRESH, check=0)
    assert search.found(catalogued) == expected("kettle")
    assert search.reports[catalogued.name]["partial"]


def test_a_catalogue_of_the_home_page_alone_is_partial(bot, serve):
    shop = serve(Shop())
    shop.robots = Unsearchable.robots
    bot.learn(shop, options=NO_BROWSER)
    report = bot.shop("kettle", check=0).reports[shop.name]
    assert report["partial"] and "only the products on its home page" in report["notes"][0]


def test_learning_again_during_a_fault_keeps_the_old_products(bot, catalogued):
    catalogued.fault = lambda request: int(request.values.get("page", 1)) > 1 and FAULTS["gone"]
    bot.learn(catalogued, options=NO_BROWSER)
    assert bot.shop("kettle", check=0).found(catalogued) == expected("kettle")


def test_products_that_have_gone_leave_the_catalogue(bot, catalogued):
    catalogued.stock = PRODUCTS[:24]
    found = bot.shop("kettle", *REFRESH, check=0).found(catalogued)
    assert [title for title, _ in found] == sorted(one.title for one in matching("kettle") if one in catalogued.stock)


@pytest.mark.parametrize("options", [(), ("-a", "check=0"), REFRESH])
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


def test_a_list_that_stays_without_prices_is_not_repaired_in_every_search(bot, serve):
    shop = serve(Shop())
    bot.learn(shop)
    shop.card = lambda product: Shop.card(shop, product).replace(f"${product.price}", "")
    bot.shop("toaster")
    shop.asked.clear()
    assert bot.shop("kettle").found(shop) == expected("kettle")
    assert [path for path in paths(shop) if not path.startswith("/item/")] == ["/search"]


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (lambda _: FAULTS["sent home"], "page 3 led to the home page"),
        (lambda shop: shop.results("nothing", 1), "page 3 had no results"),
        (lambda shop: shop.results("e", 1), "page 3 repeated an earlier one"),
    ],
    ids=["home", "nothing", "again"],
)
def test_a_linked_page_that_brings_no_results_makes_the_answer_partial(bot, serve, fault, reason):
    shop = serve(Faulty())
    shop.page_size = 10
    bot.learn(shop, options=NO_BROWSER)
    shop.fault = lambda request: request.values.get("page") == "3" and fault(shop)
    report = bot.shop("e", check=0, match="all").reports[shop.name]
    assert report["partial"] and f"read only the first 20 results: {reason}" in report["notes"]


def test_a_later_page_without_prices_gets_them_from_the_product_pages(bot, serve):
    describe(bot, shop := serve(Faulty()))
    shop.fault = lambda request: "page" in request.values and re.sub(r"\$[\d.]+", "", shop.results("kettle", 2))
    assert bot.shop("kettle", check=0).found(shop) == expected("kettle")


def test_a_product_page_that_breaks_off_corrects_no_price(bot, serve):
    describe(bot, shop := serve(Shop()))
    whole = shop.frame(shop.product_page(PRODUCTS[0]))
    shop.product_page = lambda _: Answer(whole[: whole.index("$") + 2])
    search = bot.shop("alder kettle")
    assert [(offer["price"], offer["checked"]) for offer in search.offers] == [("10.00", False)]


def test_a_search_that_is_sent_to_the_home_page_has_no_results_from_there(bot, serve):
    shop = serve(Faulty())
    shop.front = lambda: shop.cards(matching("kettle")[:2])
    bot.learn(shop, options=NO_BROWSER)
    shop.fault = lambda request: request.path == "/search" and FAULTS["sent home"]
    search = bot.shop("kettle", *NO_BROWSER)
    assert (search.offers, search.reports[shop.name]["outcome"]) == ([], "broken")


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


def test_a_large_page_is_left_to_itself_when_the_deadline_passes():
    async def search(page, is_over):
        await asyncio.wait_for(read_unblocking(page, is_over.wait), 0.01)

    with pytest.raises(TimeoutError):
        asyncio.run(search(Response("http://shop.example/", body=bytes(LARGE_BYTES)), is_over := threading.Event()))
    is_over.set()


def test_a_read_only_database_costs_one_line_and_no_offer(bot, catalogued):
    with (bot.learned / FILE_NAME).open("r+b") as database:  # a file's mode would not stop the superuser
        database.seek(WRITE_VERSION_AT)
        database.write(b"\3")
    search = bot.shop("kettle", *REFRESH)
    (line,) = [line for line in search.stderr.splitlines() if "readonly" in line]
    assert (search.status, search.found(catalogued)) == (0, expected("kettle"))
    assert "not saved" in line and "catalogue" in line


def test_a_locked_database_costs_one_line_and_no_offer(bot, serve):
    describe(bot, shop := serve(Shop()))
    with transaction(bot.learned), closing(sqlite3.connect(bot.learned / FILE_NAME)) as other:
        other.execute("BEGIN IMMEDIATE")
        search = bot.shop("kettle")
    (line,) = [line for line in search.stderr.splitlines() if "locked" in line]
    assert (search.status, search.found(shop)) == (0, expected("kettle"))
    assert "not saved" in line and "statistics" in line
