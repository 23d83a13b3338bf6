"""Headers, cookies, passwords and proxies reach their own shop, and nothing else."""

import json
import stat
from base64 import b64encode

import pytest

from shopbot_scrapy.crawling.access import AccessSettings, without_secrets
from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.storage.access import Access, load_access, save_access
from shopbot_scrapy.storage.database import FILE_NAME
from shopbot_scrapy.storage.learned import LearnedShops
from shopbot_scrapy.ways.site import Site
from tests.learning.test_browser_shops import InPageShop
from tests.plumbing import describe, description_of, paths, refusing
from tests.support import Answer, Shop, expected

KEY, SESSION, PASSWORD = "key-4f9a77c1", "sess81b2d4e6", "pässword:90210"
BASIC = b64encode(f"ann:{PASSWORD}".encode()).decode()
OPTIONS = ("--header", f"X-Key: {KEY}", "--cookie", f"session={SESSION}", "--user", f"ann:{PASSWORD}")
QUICKLY = ("-s", "DOWNLOAD_DELAY=0")


def secrets_in(text):
    return [secret for secret in (KEY, SESSION, PASSWORD, BASIC) if secret in str(text)]


class ForTradeOnly:
    def answer(self, request):
        if len(secrets_in(request.headers)) < 3:
            return Answer("Trade customers only", 401)
        return super().answer(request)


class TradeShop(ForTradeOnly, Shop):
    """Repeats the key in its form and the session in a cookie, as such shops do."""

    elsewhere = None

    def box(self):
        return super().box().replace("<button>", f'<input type="hidden" name="trade" value="{KEY}"><button>')

    def answer(self, request):
        if request.path == self.search_path and request.values.get("trade") != KEY:
            return Answer("No key", 403)
        if self.elsewhere and request.path.startswith("/item/"):
            return Answer(status=302, headers={"Location": self.elsewhere + request.path[1:]})
        answer = super().answer(request)
        renewed = {"Set-Cookie": f"session={SESSION}"}
        return answer if isinstance(answer, Answer) else Answer(self.frame(answer), headers=renewed)


def test_they_serve_learning_searching_checking_and_repair_and_show_nowhere(bot, serve):
    shop, other = serve(TradeShop()), serve(Shop())
    describe(bot, other)
    learning = bot.shopbot("learn", shop.home, *OPTIONS, *QUICKLY, "-v", "-s", "COOKIES_DEBUG=1")
    assert learning.returncode == 0, learning.stderr
    cache = ("-s", "HTTPCACHE_ENABLED=1", "-s", f"HTTPCACHE_DIR={bot.folder / 'cache'}")
    search = bot.shop("kettle", "-L", "DEBUG", "-s", "COOKIES_DEBUG=1", *cache)
    assert search.found(shop) == expected("kettle")
    assert any(offer["checked"] for offer in search.offers if offer["shop"] == shop.name)

    shop.search_path, shop.elsewhere = "/find", other.home
    other.asked.clear()
    repaired = bot.shop("kettle", shops=shop.name)
    assert repaired.found(shop) == expected("kettle")
    assert any(path.startswith("/item/") for path in paths(other))

    shown = bot.shopbot("shops", "show", shop.name).stdout
    files = [path.read_bytes() for path in bot.folder.rglob("*") if path.is_file() and FILE_NAME not in path.name]
    assert "header X-Key, cookie session, a password" in shown
    assert not secrets_in([learning.stderr, search, repaired, shown, files, other.asked])
    assert {request.headers["User-Agent"].partition("/")[0] for request in shop.asked} == {"ShopBot"}
    assert stat.S_IMODE((bot.learned / FILE_NAME).stat().st_mode) == 0o600


class ScriptedTradeShop(ForTradeOnly, InPageShop):
    pass


def test_in_the_browser_they_go_to_the_shop_and_not_to_its_scripts_host(bot, serve):
    shop, scripts = serve(ScriptedTradeShop()), serve(Shop())
    shop.script += f'document.head.append(Object.assign(document.createElement("script"), {{src: "{scripts.home}a"}}))'
    learning = bot.shopbot("learn", shop.home, *OPTIONS, *QUICKLY, "-v", "-s", "SHOPBOT_BROWSER_SECONDS=90")
    assert bot.description(shop)["ask"]["kind"] == "browser"
    assert "/a" in paths(scripts)
    assert not secrets_in([learning.stderr, scripts.asked])


def test_a_variable_is_read_at_each_run_and_never_stored(bot, serve):
    shop = serve(Shop())
    describe(bot, shop)
    assert bot.shopbot("shops", "set", shop.name, "--header", "X-Key: ${TRADE_KEY}", "--name", "trade").returncode == 0
    assert "the environment variable TRADE_KEY" in bot.shop("kettle").reports["trade"]["reason"]
    assert not shop.asked
    bot.environment["TRADE_KEY"] = KEY
    assert bot.shop("kettle").reports["trade"]["outcome"] == "ok"
    assert {request.headers["X-Key"] for request in shop.asked} == {KEY}
    assert KEY.encode() not in (bot.learned / FILE_NAME).read_bytes()


def test_a_proxy_carries_its_own_shops_requests(bot, serve):
    """The shop's own port is closed, and a Shop answers a proxy's requests as any others."""
    proxy, other = serve(Shop()), serve(Shop())
    with refusing() as shop:
        describe(bot, shop, other)
        bot.shopbot("shops", "set", shop.name, "--proxy", proxy.home.replace("//", f"//ann:{KEY}@"))
        search = bot.shop("kettle", "-L", "DEBUG")
        bot.shopbot("shops", "set", other.name, "--proxy", shop.home)
        assert bot.shop("kettle", shops=other.name).reports[other.name]["reason"] == "its proxy cannot be reached"
    assert search.found(shop) == search.found(other) == expected("kettle")
    assert all(request.target.startswith(shop.home) for request in proxy.asked)
    assert proxy.asked[-1].headers["Proxy-Authorization"] == f"Basic {b64encode(f'ann:{KEY}'.encode()).decode()}"
    assert not secrets_in(search)


def test_they_are_not_kept_if_learning_fails_or_several_shops_are_named(bot, serve):
    shop, other = serve(TradeShop()), serve(Shop())
    assert "asks for a password" in bot.shopbot("learn", shop.home, "--user", "ann:wrong").stderr
    assert bot.shopbot("learn", shop.home, other.home, *OPTIONS).returncode == 2
    assert not (load_access(bot.learned) or other.asked)


def test_a_handler_that_would_not_send_them_is_refused(bot, serve):
    shop = serve(Shop())
    describe(bot, shop)
    save_access(bot.learned, shop.name, shop.home, Access(user="ann:pw"))
    handlers = json.dumps({"http": "scrapy.core.downloader.handlers.http11.HTTP11DownloadHandler"})
    done = bot.shopbot("shop", "kettle", "-s", f"DOWNLOAD_HANDLERS={handlers}")
    assert (done.returncode, "DOWNLOAD_HANDLERS" in done.stderr, shop.asked) == (2, True, [])


@pytest.mark.parametrize(
    ("url", "is_sent"),
    [
        ("https://mall.example/a/search", True),
        ("https://www.mall.example/api", True),
        ("https://mall.example/b/search", False),
        ("http://mall.example/a/search", False),
        ("https://mall.example:8443/a/", False),
        ("https://pictures.mall.example/a/1.jpg", False),
    ],
)
def test_which_addresses_are_the_shops(tmp_path, url, is_sent):
    learned, ours, neighbour = LearnedShops(tmp_path), "https://mall.example/a/", "https://mall.example/b/"
    learned.save("neighbour", description_of(neighbour))
    learned.save("ours", description_of(ours))
    save_access(tmp_path, "ours", ours, Access(user="ann:pw"))
    assert bool(AccessSettings(learned).for_request(Site(ours), url)) == is_sent
    assert AccessSettings(learned).for_request(Site(neighbour), url) is None


@pytest.mark.parametrize(
    ("option", "typed", "cause"),
    [
        ("header", f"user-agent: {KEY}", "says who it is"),
        ("header", f"Host: {KEY}", "belongs to the connection"),
        ("header", KEY, "Name: value"),
        ("header", f"X-Key: {KEY}\rX-Other: 1", "one line"),
        ("cookie", KEY, "NAME=VALUE"),
        ("user", KEY, "NAME:PASSWORD"),
        ("proxy", f"socks5://ann:{KEY}@proxy.example", "http://HOST:PORT"),
    ],
)
def test_a_mistake_is_named_without_its_value(option, typed, cause):
    with pytest.raises(WrongCallError, match=cause) as refusal:
        Access().changed({option: typed})
    assert not secrets_in(refusal.value)


def test_they_serve_watches_and_price_lists(bot, serve):
    shop = serve(type("TradeOnly", (ForTradeOnly, Shop), {})())
    describe(bot, shop)
    bot.shopbot("shops", "set", shop.name, *OPTIONS)
    (products := bot.folder / "products.csv").write_text("product\nAlder kettle\n")
    compared = bot.shopbot("compare", products, "--json", *QUICKLY)
    assert json.loads(compared.stdout)[0]["offers"][0]["price"] == "10.00"
    bot.shopbot("watch", "add", f"{shop.home}item/5", "--below", "100", "--currency", "USD")
    watched = bot.shopbot("watch", "run", *QUICKLY)
    assert "Birch kettle" in bot.shopbot("watch", "show", "1").stdout, watched.stderr

    bot.shopbot("shops", "remove", shop.name)
    assert not load_access(bot.learned)


def test_a_recording_has_no_secret_in_json_nor_as_a_basic_value():
    access, basic = Access(headers={"X-Key": "k7/é9aaaa1"}, user="ann:open sesame"), b64encode(b"ann:open sesame")
    page = b'{"key": "k7\\/\\u00e99aaaa1", "seen": "Basic ' + basic + b'"}'
    masked = without_secrets(access, "http://shop.test/", page)
    assert b"aaaa1" not in masked and basic not in masked


@pytest.mark.parametrize("address", ["http://ann:hunter2@127.0.0.1:1/", "ann:hunter2@shop.test", "ftp://ann:hunter2@x"])
def test_a_password_in_an_address_is_never_printed(bot, address):
    done = bot.shopbot("learn", address)
    assert done.returncode == 2 and "hunter2" not in done.stdout + done.stderr
