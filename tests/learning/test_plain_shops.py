"""Shops that plain requests can search, all learned in one run and then asked in one run."""

import json
from contextlib import ExitStack
from html import escape
from urllib.parse import parse_qsl, unquote, urlsplit
from uuid import uuid4

import pytest

from shopbot_scrapy.learning.executor import SHOPS_WORTH_A_PROCESS
from shopbot_scrapy.matching.plausibility import DEAD_LINK
from tests.support import PRODUCTS, Answer, Bot, Shop, expected, matching, serving


class TokenShop(Shop):
    """Takes a POST with a token that works once, and only with the cookie that came with it."""

    def __init__(self):
        super().__init__()
        self.tokens = set()

    def box(self):
        self.tokens.add(token := uuid4().hex)
        return (
            f'<form method="post" action="/search"><input type="hidden" name="csrf" value="{token}">'
            '<input type="search" name="q"><button name="go" value="1">Search</button></form>'
        )

    def answer(self, request):
        if request.path == "/":
            return Answer(self.frame(self.front()), headers={"Set-Cookie": "session=1"})
        if request.path == "/search":
            token = request.values.get("csrf")
            if token not in self.tokens or "session" not in request.headers.get("Cookie", ""):
                return Answer("Forbidden", 403)
            self.tokens.remove(token)
        return super().answer(request)


class MultipartShop(Shop):
    def box(self):
        return super().box().replace("<form", '<form method="post" enctype="multipart/form-data"')

    def answer(self, request):
        if request.path != "/search":
            return super().answer(request)
        if not request.headers.get("Content-Type", "").startswith("multipart/form-data"):
            return Answer("Bad request", 400)
        return self.results(request.body.split(b"\r\n\r\n")[1].split(b"\r\n")[0].decode(), 1)


class LegacyCharsetShop(Shop):
    def answer(self, request):
        if request.path == "/robots.txt":
            return super().answer(request)
        words = dict(parse_qsl(urlsplit(request.target).query, encoding="cp1252")).get("q")
        self.heard = [*getattr(self, "heard", []), words]
        page = self.frame(self.front() if words is None else self.results(words, 1)).replace("utf-8", "windows-1252")
        return Answer(page.encode("cp1252", "replace"), headers={"Content-Type": "text/html; charset=windows-1252"})


class FramedShop(Shop):
    """Its search is behind a frame and an image map."""

    def frame(self, content):
        return f"<html><body>{content}</body></html>"

    def answer(self, request):
        match request.path:
            case "/":
                return Answer('<html><frameset><frame src="/menu"><frame src="/start"></frameset></html>')
            case "/menu":
                return '<img usemap="#m"><map name="m"><area href="/lookup" alt="Search"></map>'
            case "/start":
                return self.front()
            case "/lookup":
                return self.box()
        return super().answer(request)


class SearchActionShop(Shop):
    def box(self):
        action = {"@type": "SearchAction", "target": {"urlTemplate": f"{self.home}search?q={{term}}"}}
        return (
            f'<script type="application/ld+json">{json.dumps({"@type": "WebSite", "potentialAction": action})}</script>'
        )


class OpenSearchShop(Shop):
    def box(self):
        return '<link rel="search" type="application/opensearchdescription+xml" href="/opensearch.xml">'

    def answer(self, request):
        if request.path != "/opensearch.xml":
            return super().answer(request)
        url = f'<Url type="text/html" template="{self.home}search?q={{searchTerms}}&amp;page={{startPage?}}"/>'
        return Answer(
            f'<OpenSearchDescription xmlns="http://a9.com/-/spec/opensearch/1.1/">{url}</OpenSearchDescription>'
        )


class NamelessBoxShop(Shop):
    """Its script spells the address out, so no browser is needed."""

    def box(self):
        return """<input type="search" id="k" onchange="location.href = '/find/' + encodeURIComponent(this.value)">"""

    def answer(self, request):
        if request.path.startswith("/find/"):
            return self.results(unquote(request.path.removeprefix("/find/")), 1)
        return super().answer(request)


class RecommendingShop(Shop):
    def results(self, words, page):
        recommended = "" if matching(words) else f"<h2>You may like</h2>{self.cards(PRODUCTS[:4])}"
        return super().results(words, page) + recommended


class RedirectingShop(Shop):
    def results(self, words, page):
        if len(found := matching(words)) == 1:
            return Answer(status=302, headers={"Location": f"/item/{found[0].id}"})
        return super().results(words, page)


class LinkedPagesShop(Shop):
    page_size = 4


class UnlinkedPagesShop(Shop):
    page_size = 4

    def pager(self, words, page):
        return ""


class PricelessListShop(Shop):
    def card(self, product):
        return (
            f'<li class="product"><h3><a href="/item/{product.id}">{product.title}</a></h3><p>For every day.</p></li>'
        )


class ForbiddenSearchShop(Shop):
    robots = "User-agent: *\nDisallow: /search"

    def front(self):
        return "".join(f'<a href="/category/{page}">Range {page}</a>' for page in range(3))

    def answer(self, request):
        if request.path.startswith("/category/"):
            cart = '<a href="/?add-to-cart=3">Add</a> <a href="/?currency=EUR">Euro</a>'
            return self.cards(PRODUCTS[int(request.path[-1]) :: 3]) + cart
        return super().answer(request)


class SitemapShop(Shop):
    def box(self):
        return ""

    def front(self):
        return "<h1>Welcome</h1>"

    def answer(self, request):
        if request.path != "/sitemap.xml":
            return super().answer(request)
        urls = "".join(f"<url><loc>{self.home}item/{product.id}</loc></url>" for product in PRODUCTS)
        return Answer(f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{urls}</urlset>')


class FeedShop(SitemapShop):
    def box(self):
        return '<link rel="alternate" type="application/rss+xml" href="/goods.xml">'

    def answer(self, request):
        if request.path != "/goods.xml":
            return Shop.answer(self, request)
        items = "".join(
            f"<item><title>{escape(p.title)}</title><link>{self.home}item/{p.id}</link>"
            f"<g:price>{p.price} USD</g:price></item>"
            for p in PRODUCTS
        )
        feed = f'<rss xmlns:g="http://base.google.com/ns/1.0"><channel>{items}</channel></rss>'
        return Answer(feed, headers={"Content-Type": "application/xml"})


def as_json(value):
    return Answer(json.dumps(value), headers={"Content-Type": "application/json"})


class WooCommerceShop(Shop):
    def box(self):
        return f'<link rel="https://api.w.org/" href="{self.home}wp-json/">'

    def answer(self, request):
        if request.path != "/wp-json/wc/store/v1/products":
            return super().answer(request)
        return as_json([self.record(product) for product in matching(request.values["search"])])

    def record(self, product):
        cents = str(int(product.price * 100))
        prices = {"price": cents, "regular_price": cents, "price_range": None}
        prices |= {"currency_code": "GBP", "currency_minor_unit": 2}
        return {"name": product.title, "permalink": f"{self.home}item/{product.id}", "on_sale": False, "prices": prices}


class ShopifyShop(Shop):
    robots = "User-agent: *\nDisallow: /search\nAllow: /search/"

    def box(self):
        return super().box() + '<script>Shopify.currency = {"active":"CAD","rate":"1.0"};</script>'

    def answer(self, request):
        if request.path == "/search/suggest.json":
            found = [{**self.record(p), "price": str(p.price)} for p in matching(request.values["q"])]
            return as_json({"resources": {"results": {"products": found}}})
        if request.path == "/products.json":
            listed = PRODUCTS if request.values["page"] == "1" else []
            variants = lambda p: [{"price": "1.00", "available": False}, {"price": str(p.price), "available": True}]  # noqa: E731
            return as_json({"products": [{**self.record(p), "variants": variants(p)} for p in listed]})
        return super().answer(request)

    def record(self, product):
        return {"title": product.title, "handle": f"p{product.id}", "compare_at_price_min": "0.00"}


class ClosedShopifyShop(ShopifyShop):
    robots = "User-agent: *\nDisallow: /search"


class SisterHostShop(Shop):
    def box(self):
        return super().box().replace('"/search"', f'"{self.sister.home}search"')


WAYS = {
    Shop: "form",
    TokenShop: "form",
    MultipartShop: "form",
    LegacyCharsetShop: "form",
    FramedShop: "form",
    SisterHostShop: "form",
    RecommendingShop: "form",
    RedirectingShop: "form",
    LinkedPagesShop: "form",
    UnlinkedPagesShop: "form",
    PricelessListShop: "form",
    SearchActionShop: "url",
    OpenSearchShop: "url",
    NamelessBoxShop: "url",
    WooCommerceShop: "route",
    ShopifyShop: "route",
    ClosedShopifyShop: "catalogue",
    ForbiddenSearchShop: "catalogue",
    SitemapShop: "catalogue",
    FeedShop: "catalogue",
}


class Market:
    def __init__(self, bot, shops):
        self.bot, self.shops = bot, shops
        self.learning = bot.learn(*shops.values(), options=("-s", "SHOPBOT_CHROMIUM=no-such-browser"))
        self.searches = {words: bot.shop(words) for words in ("kettle", "birch toaster", "crème")}


@pytest.fixture(scope="module")
def market(tmp_path_factory):
    with ExitStack() as servers:
        shops = {kind: servers.enter_context(serving(kind())) for kind in WAYS}
        shops[SisterHostShop].sister = servers.enter_context(serving(Shop()))
        yield Market(Bot(tmp_path_factory.mktemp("market")), shops)


each_shop = pytest.mark.parametrize("kind", WAYS, ids=lambda kind: kind.__name__)


@each_shop
def test_it_is_learned_the_cheapest_way(market, kind):
    assert f"{market.shops[kind].name}: learned" in market.learning.stderr
    assert market.bot.description(market.shops[kind])["ask"]["kind"] == WAYS[kind]


@each_shop
@pytest.mark.parametrize("words", ["kettle", "birch toaster"])
def test_its_offers_are_found(market, kind, words):
    assert market.searches[words].found(market.shops[kind]) == expected(words)


@each_shop
def test_finding_nothing_is_no_failure(market, kind):
    report = market.searches["crème"].reports[market.shops[kind].name]
    assert (report["outcome"], report["offers"], report["set_aside"]) == ("no_results", 0, 0)


@each_shop
def test_nothing_is_changed_at_the_shop(market, kind):
    assert not [asked for asked in market.shops[kind].asked if "cart" in asked.target or "currency" in asked.target]


def test_offers_come_cheapest_first(market):
    totals = [
        float(offer["total"])
        for offer in market.searches["kettle"].offers
        if offer["total"] and offer["suspect"] != DEAD_LINK
    ]
    assert len(totals) > 100
    assert totals == sorted(totals)


def test_tokens_are_not_stored(market):
    assert "csrf" not in json.dumps(market.bot.description(market.shops[TokenShop]))


def test_words_are_sent_in_the_charset_of_the_page(market):
    assert "crème" in market.shops[LegacyCharsetShop].heard


def test_a_forbidden_search_is_never_sent(market):
    assert not [asked for asked in market.shops[ForbiddenSearchShop].asked if asked.path == "/search"]


def test_a_catalogue_says_how_old_and_complete_it_is(market):
    (note,) = market.searches["kettle"].reports[market.shops[ForbiddenSearchShop].name]["notes"]
    assert note.startswith("from a complete catalogue that is")


@pytest.mark.parametrize(
    ("kind", "currency"), [(WooCommerceShop, "GBP"), (ShopifyShop, "CAD"), (ClosedShopifyShop, "CAD")]
)
def test_platform_routes_know_the_currency(market, kind, currency):
    offers = [offer for offer in market.searches["kettle"].offers if offer["shop"] == market.shops[kind].name]
    assert {(offer["currency"], offer["regular_price"]) for offer in offers} == {(currency, None)}


def test_pages_limits_the_result_pages(market):
    shop = market.shops[LinkedPagesShop]
    assert len(market.bot.shop("kettle", pages=1, shops=shop.name).offers) == shop.page_size


def test_a_stale_catalogue_is_refreshed(bot, serve):
    shop = serve(ForbiddenSearchShop())
    bot.learn(shop, options=("-s", "SHOPBOT_CHROMIUM=no-such-browser"))
    shop.card = lambda product: Shop.card(shop, product).replace(f"${product.price}", "$5.55")
    assert bot.shop("kettle").found(shop) == expected("kettle")
    assert {price for _, price in bot.shop("kettle", "-s", "SHOPBOT_CATALOGUE_HOURS=0", check=0).found(shop)} == {
        "5.55"
    }


def test_a_catalogue_reaches_past_a_home_page_that_is_no_folder(bot, serve):
    shop = serve(ForbiddenSearchShop())
    answer = shop.answer
    shop.answer = lambda asked: shop.front() if asked.path == "/en/welcome" else answer(asked)
    bot.crawl("learn", "-s", "SHOPBOT_CHROMIUM=no-such-browser", home=f"{shop.home}en/welcome")
    assert len(bot.shop("kettle").offers) == len(expected("kettle"))


def test_discover_yields_the_search_form_alone(bot, serve):
    shop = serve(Shop())
    shop.front = lambda: '<form action="/news"><input type="email" name="email"><button>Subscribe</button></form>'
    assert bot.crawl("discover", "-O", bot.folder / "forms.json", home=shop.home).returncode == 0
    (form,) = json.loads((bot.folder / "forms.json").read_text())
    assert (form["action"], form["query_field"]) == (f"{shop.home}search", "q")
    assert [asked.path for asked in shop.asked] == ["/robots.txt", "/"]


def test_attributes_fill_their_own_fields(bot, serve):
    shop = serve(Shop())
    shop.box = lambda: (
        '<form action="/search"><label>Keywords <input name="q"></label><label>Artist <input name="f2"></label>'
        "<button>Search</button></form>"
    )
    bot.learn(shop, domain="music")
    bot.shop("kettle", artist="Birch")
    assert {"q": "kettle", "f2": "Birch"} in [asked.values for asked in shop.asked]


def test_a_shop_that_cannot_be_learned_says_what_was_tried(bot, serve):
    shop = serve(Shop())
    shop.front, shop.results = lambda: "<h1>Soon</h1>", lambda words, page: "<p>Nothing.</p>"
    done = bot.learn(shop, options=("-s", "SHOPBOT_CHROMIUM=no-such-browser"))
    assert done.returncode == 1
    assert "no test query found anything" in done.stderr
    assert "no Chromium was found" in done.stderr
    assert not list(bot.learned.glob("*.json"))


def test_many_shops_are_induced_in_other_processes(bot, serve):
    shops = [serve(Shop()) for _ in range(2 * SHOPS_WORTH_A_PROCESS)]
    done = bot.learn(*shops)
    assert (done.stderr.count(": learned"), "Traceback" in done.stderr) == (len(shops), False)
    assert bot.shop("kettle", shops=shops[-1].name).found(shops[-1]) == expected("kettle")
