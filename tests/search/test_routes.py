"""Routes and sitemaps that would give a short answer with no sign of it."""

import json

import pytest

from shopbot_scrapy.reading.pages.locator import Locator
from shopbot_scrapy.reading.results.json_wrapper import JsonWrapper
from shopbot_scrapy.storage.learned import LearnedShops
from shopbot_scrapy.ways.catalogue import Catalogue
from shopbot_scrapy.ways.keys import Key
from shopbot_scrapy.ways.route import Route
from shopbot_scrapy.ways.way import Question
from tests.plumbing import description_of, paths
from tests.support import PRODUCTS, Answer, Shop, matching

HITS = JsonWrapper(records="hits", title="title", price="price", default_currency="USD")


class JsonShop(Shop):
    remarks, key = {}, "new"

    def front(self):
        return f"<script>apiKey = '{self.key}'</script>"

    def answer(self, request):
        if request.path != "/api":
            return super().answer(request)
        if request.values.get("key", self.key) != self.key:
            return Answer('{"message": "validUntil parameter expired"}', 400)
        hits = [{"title": one.title, "price": str(one.price)} for one in matching(request.values["q"])]
        return Answer(json.dumps({**self.remarks, "hits": hits}), headers={"Content-Type": "application/json"})


def search(bot, shop, words="kettle", **changes):
    LearnedShops(bot.learned).save(shop.name, description_of(shop.home, **changes))
    found = bot.shop(words)
    return found.offers, found.reports[shop.name]


@pytest.mark.parametrize(
    ("remarks", "partial"),
    [
        ({"timed_out": False, "_shards": {"total": 5, "failed": 0}}, False),
        ({"timed_out": True}, True),
        ({"_shards": {"total": 5, "failed": 1}}, True),
    ],
)
def test_a_search_engine_that_gave_up_gives_a_partial_answer(bot, serve, remarks, partial):
    (shop := serve(JsonShop())).remarks = remarks
    offers, report = search(bot, shop, ask=Route(url=f"{shop.home}api?q={{q|url}}"), read=HITS)
    assert offers and report["partial"] == partial


def test_an_expired_key_is_looked_up_again(bot, serve):
    shop, keys = serve(JsonShop()), {"key": Key(Locator(after="apiKey = '"), "old")}
    ask = Route(url=f"{shop.home}api?q={{q|url}}&key={{key:key|url}}", keys=keys, key_page=shop.home)
    offers, _ = search(bot, shop, ask=ask, read=HITS)
    assert offers and paths(shop) == ["/robots.txt", "/api", "/", "/api"]


@pytest.mark.parametrize(
    ("path", "sent"),
    [
        ("wp-json/wc/store/v1/products?search={q|url}", "search=kettle&catalog_visibility=search"),
        ("search/suggest.json?q={q|url}", "variants.sku,variants.barcode"),
    ],
)
def test_a_platforms_route_is_asked_as_its_own_search_is(path, sent):
    assert Route(url=f"http://shop.test/{path}").request(Question("blue kettle")).url.endswith(sent)


class Unlinked(Shop):
    """Only its sitemap leads to its second product."""

    sitemap = None

    def front(self):
        return '<a href="/item/0">First</a>'

    def answer(self, request):
        return self.sitemap if request.path == "/sitemap.xml" else super().answer(request)


def test_a_large_sitemap_is_read_and_a_broken_one_leaves_the_catalogue_partial(bot, serve):
    large, broken = serve(Unlinked()), serve(Unlinked())
    padding = f"<!--{' ' * 2**20}-->" * 21
    large.sitemap = Answer(f"<urlset>{padding}<url><loc>{large.home}item/1</loc></url></urlset>")
    broken.sitemap = Answer("", 400)
    found = [
        search(bot, shop, PRODUCTS[1].title, ask=Catalogue((shop.home, f"{shop.home}sitemap.xml")))
        for shop in (large, broken)
    ]
    assert [report["partial"] for _, report in found] == [False, True]
    assert found[0][0][0]["title"] == PRODUCTS[1].title


def test_a_catalogue_without_barcodes_cannot_tell(bot, serve):
    (shop := serve(Unlinked())).sitemap = Answer("", 404)
    _, report = search(bot, shop, "4006381333931", ask=Catalogue((shop.home,)))
    assert report["partial"] and "cannot tell" in report["notes"][-1]
