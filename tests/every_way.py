"""A shop for each way to ask, with a ready-made description."""

from contextlib import ExitStack, contextmanager

from shopbot_scrapy.reading.results.json_wrapper import JsonWrapper
from shopbot_scrapy.storage.learned import LearnedShops
from shopbot_scrapy.ways.browser_search import BrowserSearch
from shopbot_scrapy.ways.catalogue import Catalogue
from shopbot_scrapy.ways.form import FormSearch
from shopbot_scrapy.ways.paging import Paging
from shopbot_scrapy.ways.route import Route
from tests.learning.test_browser_shops import InPageShop, JsonShop
from tests.learning.test_plain_shops import LinkedPagesShop, TokenShop
from tests.plumbing import description_of
from tests.support import PRODUCTS, Shop, serving

PATIENTLY = ("-s", "SHOPBOT_BROWSER_SECONDS=90", "-s", "DOWNLOAD_DELAY=0")
JSON_READER = JsonWrapper(
    records="found", title="name", url_template="/item/{id}", price="cents", minor_digits=2, default_currency="USD"
)


class CatalogueShop(Shop):
    def front(self):
        return self.cards(PRODUCTS)


def _form(home, **changes):
    return {"ask": FormSearch(action=f"{home}search", query_field="q", **changes)}


def _route(home):
    body = '{"text": "{q|json}", "offset": {0,4,...}}'
    return {"ask": Route(url=f"{home}api", method="POST", body=body, paging=Paging(page_size=4)), "read": JSON_READER}


WAYS = {
    "form": (Shop, _form),
    "token": (TokenShop, lambda home: _form(home, method="POST", session_page=home)),
    "url": (LinkedPagesShop, lambda home: {}),
    "route": (JsonShop, _route),
    "browser": (InPageShop, lambda home: {"ask": BrowserSearch(home)}),
    "catalogue": (CatalogueShop, lambda home: {"ask": Catalogue((home,))}),
}


@contextmanager
def shops_for(bot, *ways):
    """From each way's name to its shop, which is learned under that name. All ways if none is named."""
    with ExitStack() as servers:
        shops = {way: servers.enter_context(serving(WAYS[way][0]())) for way in ways or WAYS}
        for way, shop in shops.items():
            description = description_of(shop.home, known_queries=("toaster", "cedar"), **WAYS[way][1](shop.home))
            LearnedShops(bot.learned).save(way, description)
        yield shops


def by_shop(offers):
    shops = {offer["shop"] for offer in offers}
    return {shop: sorted((one["title"], one["price"]) for one in offers if one["shop"] == shop) for shop in shops}
