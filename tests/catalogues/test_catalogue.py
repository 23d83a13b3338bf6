"""A whole shop as a feed: its roads, its evidence, and a run that is stopped."""

import json
import signal
import threading
from dataclasses import replace
from decimal import Decimal

import pytest

from tests.catalogues.warehouse import Warehouse, gtin_of, opened, priced, run, stock_of
from tests.learning.test_plain_shops import as_json
from tests.plumbing import paths, running, wait_until
from tests.search.drives import STATING_PRICES
from tests.support import PRODUCTS, Answer, Shop, serving


def test_every_product_comes_once_with_what_its_page_says(bot, known):
    shop, feed = known(Warehouse()), bot.folder / "all.json"
    done = bot.crawl("catalogue", "-O", feed, "-s", "SHOPBOT_CATALOGUE_PAGES=5", shop=shop.name)
    offers = json.loads(feed.read_text())
    assert (done.returncode, priced(offers), len(opened(shop))) == (0, stock_of(shop), 30)
    first = next(offer for offer in offers if offer["sku"] == "W0")
    assert (first["shop"], first["gtin"], first["category"]) == (shop.name, gtin_of(0), "Kitchen")
    assert (first["availability"], first["specs"]["Colour"]) == ("in_stock", "Grey")
    assert "; whole: it has all of its sitemap" in done.stderr


def test_a_sitemap_that_lags_is_not_believed(bot, known):
    shop = known(Warehouse(100), page_size=2, unmapped={99})
    done = run(bot, shop)
    assert priced(done.offers) == stock_of(shop)
    assert "perhaps not whole" in done.stderr


class ScriptPager(Warehouse):
    def more(self, page):
        return f'<a href="#" onclick="show({page})">Next</a>'

    def category(self, page):
        return super().category(min(page, 3))


@pytest.mark.parametrize("kind", [Warehouse, ScriptPager])
def test_categories_serve_where_there_is_no_sitemap(bot, known, kind):
    shop = known(kind(), has_sitemap=False, states_total=True)
    done = run(bot, shop)
    assert priced(done.offers) == stock_of(shop)
    assert "; whole: the shop itself counts 30" in done.stderr


def test_lists_only_opens_just_the_few_pages_that_it_learns_from(bot, known):
    shop = known(Warehouse(100))
    assert priced(run(bot, shop, "--lists-only").offers) == stock_of(shop)
    assert len(opened(shop)) < 10


class TwoAddresses(Warehouse):
    def card(self, product):
        return super().card(product).replace("/item/", "/all/item/")


class Tracked(Warehouse):
    def card(self, product):
        return super().card(product).replace(f'/item/{product.id}"', f'/item/{product.id}?utm_source=list"')


@pytest.mark.parametrize("options", [[], ["--lists-only"]])
@pytest.mark.parametrize("kind", [TwoAddresses, Tracked])
def test_a_product_with_two_addresses_comes_once(bot, known, kind, options):
    done = run(bot, shop := known(kind()), *options)
    assert priced(done.offers) == stock_of(shop)
    assert options or len(opened(shop)) == 30


class TwoLanguages(Warehouse):
    def answer(self, request):
        path = request.path.removeprefix("/fr")
        if not isinstance(body := super().answer(replace(request, target=request.target.removeprefix("/fr"))), str):
            return body
        language, body = ("en", body) if path == request.path else ("fr", body.replace(" M", " modèle "))
        head = f'<link rel="alternate" hreflang="en" href="{path}">'
        return Answer(f'<html lang="{language}"><head>{head}</head><body><a href="/fr/all">Français</a>{body}')


def test_only_the_home_pages_language_is_read(bot, known):
    assert priced(run(bot, shop := known(TwoLanguages())).offers) == stock_of(shop)


@pytest.mark.parametrize("part", [Answer("No", 404), "<h1>Back soon</h1>", Answer("<urlset><url><loc>/</loc></url>")])
def test_a_part_of_the_sitemap_that_cannot_be_read_is_not_its_end(bot, known, part):
    shop = known(Warehouse(), front=lambda: "<h1>Welcome</h1>")
    index = "".join(f"<sitemap><loc>{shop.home}{name}.xml</loc></sitemap>" for name in ("sitemap", "more"))
    shop.robots = f"Sitemap: {shop.home}index.xml"
    shop.faults = {"/index.xml": Answer(f"<sitemapindex>{index}</sitemapindex>"), "/more.xml": part}
    assert f"; not whole: 1 page could not be read, such as {shop.home}more.xml" in run(bot, shop).stderr


class Listing(Warehouse):
    def box(self):
        return super().box() + '<script>Shopify.currency = {"active":"USD"};</script>'

    def answer(self, request):
        if request.path != "/products.json":
            return super().answer(replace(request, target=request.target.replace("/products/", "/item/")))
        page = int(request.values["page"])
        return as_json({"products": list(map(self.record, self.goods[page * 20 - 20 : page * 20]))})

    def record(self, product):
        sizes = [("Small", product.price), ("Large", product.price + 5)]
        variants = [
            {"id": at, "option1": size, "price": str(price), "available": True, "sku": f"W{product.id}{size}"}
            for at, (size, price) in enumerate(sizes, 1)
        ]
        return {"title": product.title, "handle": product.id, "product_type": "Kitchen", "variants": variants}

    def card(self, product):
        return super().card(product).replace("/item/", "/products/")


def test_a_platforms_listing_goes_first_and_its_variants_gain_the_pages_specifications(bot, known):
    done = run(bot, shop := known(Listing()))
    assert "30 products in 60 offers" in done.stderr
    assert "; whole: it has all of its platform's listing" in done.stderr
    assert {(offer["variant"], offer["specs"]["Colour"]) for offer in done.offers} == {
        ("Small", "Grey"),
        ("Large", "Grey"),
    }
    assert "/sitemap.xml" not in paths(shop)
    offers = run(bot, shop, "--lists-only").offers
    assert (len(offers), {offer["category"] for offer in offers}) == (60, {"Kitchen"})


@pytest.mark.parametrize("kind", STATING_PRICES)
def test_each_variant_is_an_offer(bot, known, kind):
    shop = kind()
    shop.front = lambda: shop.results("novrik", 1)
    offers = run(bot, known(shop)).offers
    assert [(one["variant"], Decimal(one["price"])) for one in offers if one["variant"]] == [
        (size, price) for _, size, price, _ in shop.each()
    ]


def test_a_shop_that_shows_its_goods_only_in_its_search(bot, known):
    shop = known(Shop(), front=lambda: "<h1>Welcome</h1>")
    assert priced(run(bot, shop).offers) == sorted((one.title, str(one.price)) for one in PRODUCTS)


def test_robots_txt_is_kept_and_a_forbidden_page_gives_way_to_its_card(bot, known):
    shop = known(Warehouse(), robots="User-agent: *\nDisallow: /item/1")
    assert priced(run(bot, shop).offers) == stock_of(shop)
    assert not [path for path in opened(shop) if path.startswith("/item/1")]


def test_an_address_is_learned_first(bot):
    with serving(Shop()) as shop:
        done = bot.shopbot("catalogue", shop.home, "-s", "DOWNLOAD_DELAY=0")
    assert (done.returncode, len(done.stdout.splitlines())) == (0, len(PRODUCTS))
    assert f"{shop.name}: learned" in done.stderr


def test_a_shop_that_turns_the_walk_away_is_left_alone_and_the_next_run_carries_on(bot, known):
    shop = known(Warehouse(60), faults={f"/item/{n}": Answer("No", 403) for n in range(20, 60)})
    done = run(bot, shop)
    assert (done.returncode, done.offers, "blocked" in done.stderr) == (1, None, True)
    assert len(opened(shop)) < 40
    shop.faults.clear()
    assert priced(run(bot, shop).offers) == stock_of(shop)
    assert len(opened(shop)) == 40


class Stalls(Warehouse):
    goes_on = None

    def product_page(self, product):
        if product.id >= 110:
            self.goes_on.wait()
        return super().product_page(product)


@pytest.mark.parametrize(("ending", "most_left"), [(signal.SIGINT, 14), (signal.SIGKILL, 20)])
def test_it_resumes(bot, known, ending, most_left):
    shop, feed = known(Stalls(120), goes_on=threading.Event()), bot.folder / "feed.jsonl"
    feed.write_text("the good file")
    call = ("scrapy", "crawl", "catalogue", "-a", f"shop={shop.name}", "-O", feed, "-s", "DOWNLOAD_DELAY=0")
    with running(bot, *call) as process:
        wait_until(lambda: "/item/113" in paths(shop))
        assert "another run is reading it" in bot.shopbot("catalogue", shop.name).stderr
        process.send_signal(ending)
        assert process.wait() != 0
    assert feed.read_text() == "the good file"
    shop.goes_on.set()
    done = run(bot, shop)
    assert priced(done.offers) == stock_of(shop)
    assert len(opened(shop)) <= most_left
    assert "it carried on from a run" in done.stderr


def test_a_users_pipeline_sees_offers_while_the_walk_goes_on(bot, known):
    shop = known(Warehouse(120))
    (bot.folder / "mine.py").write_text(
        "class Count:\n"
        "    @classmethod\n"
        "    def from_crawler(cls, crawler):\n"
        "        cls.stats = crawler.stats\n"
        "        return cls()\n"
        "    def process_item(self, item):\n"
        "        item.position = self.stats.get_value('downloader/request_count')\n"
        "        return item\n"
    )
    bot.environment["PYTHONPATH"] = str(bot.folder)
    offers = run(bot, shop, "-s", 'ITEM_PIPELINES={"mine.Count": 100}').offers
    assert offers[0]["position"] < 120 < offers[-1]["position"]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (["catalogue", "nowhere"], "no shop named 'nowhere'"),
        (["catalogue", "nowhere", "-o", "feed.pdf"], "there is no format 'pdf'"),
        (["export", "nowhere", "-o", "feed.xml"], "shopbot catalogue nowhere -o feed.xml"),
    ],
)
def test_a_wrong_call_says_what_to_do(bot, call, cause):
    done = bot.shopbot(*call)
    assert (done.returncode, cause in done.stderr) == (2, True)


def test_the_walk_ends_when_nobody_reads_the_feed(bot, known):
    shop = known(Warehouse(400))
    with running(bot, "shopbot_scrapy", "catalogue", shop.name, "-s", "DOWNLOAD_DELAY=0") as process:
        process.stdout.close()
        assert process.wait() != 0
        assert "Traceback" not in process.stderr.read()
    assert len(opened(shop)) < 400
