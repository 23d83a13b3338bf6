"""One shop stays one shop, whatever it is called and whichever of its pages is given."""

import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from shopbot_scrapy.shops.settings import set_shop
from shopbot_scrapy.storage.access import load_access
from shopbot_scrapy.storage.deliveries import load_deliveries
from shopbot_scrapy.storage.learned import LearnedShops
from shopbot_scrapy.storage.past_prices import past_prices
from shopbot_scrapy.storage.watches import load_watches
from tests.support import PRODUCTS, Answer, Asked, Shop, expected
from tests.web.support import PATIENCE, SlowShop


class RoomyShop(Shop):
    def answer(self, request):
        if request.path in ("/index.html", "/kitchen/kettles"):
            return self.cards(PRODUCTS[::5])
        return super().answer(request)


def names(bot):
    return LearnedShops(bot.learned).names()


def test_other_pages_of_a_known_shop_add_no_copy(bot, serve):
    shop = serve(RoomyShop())
    bot.learn(shop)
    for page in ("index.html", "?ref=blog", "kitchen/kettles", "search?q=kettle", "item/3", "mistyped"):
        done = bot.shopbot("learn", shop.home + page)
        assert (done.returncode, names(bot)) == (0, [shop.name]), page
        assert f"known already, as {shop.name}; `shopbot learn {shop.home}`" in done.stderr
    assert (bot.crawl("learn", home=f"{shop.home}?utm_source=x").returncode, names(bot)) == (0, [shop.name])


def test_the_home_page_adds_no_copy_of_a_shop_that_was_learned_from_a_category(bot, serve):
    shop = serve(RoomyShop())
    bot.crawl("learn", home=f"{shop.home}kitchen/kettles")
    assert "known already" in bot.learn(shop).stderr
    assert len(names(bot)) == 1


class Mall(Shop):
    """With another shop under /outlet/."""

    def answer(self, request):
        if not request.path.startswith("/outlet/"):
            return super().answer(request)
        inner = super().answer(Asked(request.method, request.target.removeprefix("/outlet"), {}, b""))
        return inner if isinstance(inner, Answer) else Answer(self.frame(inner).replace('="/', '="/outlet/'))


def test_a_shop_in_a_folder_of_another_is_a_shop_of_its_own(bot, serve):
    mall = serve(Mall())
    bot.learn(mall)
    bot.crawl("learn", home=f"{mall.home}outlet/")
    assert names(bot) == [mall.name, f"{mall.name}_outlet"]


def test_each_wrong_address_says_what_to_do(bot, serve):
    shop, blog = serve(Shop()), serve(Shop())
    blog.answer = lambda request: Answer("<h1>My walks</h1><p>It rained.</p>", 200 if request.path == "/" else 404)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for address, advice in {
            f"http://127.0.0.1:{closed.getsockname()[1]}/": "check the address and its port",
            shop.home.replace("http", "https"): f"try {shop.home}",
            f"{shop.home}shpo": f"try its home page, {shop.home}",
            blog.home: "may be no shop",
        }.items():
            done = bot.crawl("learn", "-s", "SHOPBOT_CHROMIUM=/none", home=address)
            assert (done.returncode, advice in done.stderr) == (1, True), done.stderr


def test_a_rename_that_is_cut_short_changes_nothing(bot, serve, monkeypatch):
    shop, learned = serve(Shop()), LearnedShops(bot.learned)
    bot.learn(shop, header="X-Key: k7")
    set_shop(learned, shop.name, shipping="5")
    monkeypatch.setattr(Path, "rename", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt))
    with pytest.raises(KeyboardInterrupt):
        set_shop(learned, shop.name, name="Orla")
    assert names(bot) == [*load_deliveries(bot.learned)] == [*load_access(bot.learned)] == [shop.name]


@pytest.mark.parametrize("run", ["shop", "learn"])
def test_a_run_that_began_under_a_former_name_writes_to_the_same_shop(bot, serve, run):
    shop, learned = serve(SlowShop()), LearnedShops(bot.learned)
    bot.learn(shop)
    set_shop(learned, shop.name, name="First")
    bot.shop("kettle")
    with ThreadPoolExecutor() as pool, shop.stalling():
        running = pool.submit(bot.shop, "toaster") if run == "shop" else pool.submit(bot.learn, shop)
        assert shop.stalled.wait(PATIENCE)
        set_shop(learned, "First", name="Second")
    assert "removed" not in running.result().stderr
    assert names(bot) == ["Second"]
    assert {price.shop for price in past_prices(bot.learned)} == {"Second"}


def test_two_shops_can_swap_their_names(bot, serve):
    one, other, learned = serve(Shop()), serve(Shop()), LearnedShops(bot.learned)
    bot.learn(one, other)
    set_shop(learned, one.name, shipping="5")
    bot.shopbot("watch", "add", "kettle", "--new", "-a", f"shops={one.name}")
    for old, new in [(one.name, "Spare"), (other.name, one.name), ("Spare", other.name)]:
        set_shop(learned, old, name=new)
    assert [*load_deliveries(bot.learned)] == [load_watches(bot.learned)[0].plan.search["shops"]] == [other.name]


def test_a_removal_names_what_used_the_shop_and_is_undone_whole(bot, serve):
    shop = serve(Shop())
    bot.learn(shop, header="X-Key: k7")
    bot.shopbot("shops", "set", shop.name, "--name", "Orla", "--shipping", "5")
    bot.shopbot("watch", "add", "kettle", "--new", "-a", "shops=Orla")
    before = bot.shopbot("shops", "show", "Orla").stdout
    assert "These used it: watch 1 (kettle)" in bot.shopbot("shops", "remove", "Orla").stderr
    assert (names(bot), load_access(bot.learned)) == ([], {})
    assert bot.shopbot("shops", "undo", "Orla").returncode == 0
    assert bot.shopbot("shops", "show", "Orla").stdout == before


def test_a_shop_that_is_learned_anew_or_removed_for_good_keeps_no_secret(bot, serve):
    shop = serve(Shop())
    bot.learn(shop, header="X-Key: k7secret")
    bot.shopbot("shops", "remove", shop.name)
    bot.learn(shop)
    assert load_access(bot.learned) == {}
    bot.shopbot("shops", "set", shop.name, "--header", "X-Key: k7secret")
    bot.shopbot("shops", "remove", shop.name, "--for-good")
    assert b"k7secret" not in (bot.learned / "shopbot.sqlite3").read_bytes()
    assert bot.shopbot("shops", "undo", shop.name).returncode == 2


def test_a_relearning_is_undone(bot, serve):
    shop = serve(Shop())
    bot.learn(shop)
    before = bot.description(shop)
    bot.learn(shop, domain="books")
    assert "relearning" in bot.shopbot("shops", "undo", shop.name).stderr
    assert bot.description(shop) == before


@pytest.mark.parametrize("outage", [Answer("Gone", 404), "<h1>Our search is down for maintenance</h1>"])
def test_a_relearning_during_an_outage_keeps_the_live_search(bot, serve, outage):
    shop = serve(Shop())
    bot.learn(shop)
    shop.results = lambda *_: outage
    done = bot.learn(shop, options=("-s", "SHOPBOT_CHROMIUM=/none"))
    assert (done.returncode, "kept as it was" in done.stderr) == (1, True), done.stderr
    del shop.results
    assert bot.description(shop)["ask"]["kind"] == "form"
    assert bot.shop("kettle").found(shop) == expected("kettle")


class PostShop(Shop):
    drops = 0

    def box(self):
        return super().box().replace("<form", '<form method="post"')

    def answer(self, request):
        if request.method == "POST" and self.drops:
            self.drops -= 1
            raise ConnectionResetError
        return super().answer(request)


def test_a_post_is_sent_again_on_each_connection_that_the_shop_has_closed(bot, serve):
    shop = serve(PostShop())
    bot.learn(shop)
    shop.drops = 4
    assert bot.shop("kettle").found(shop) == expected("kettle")
