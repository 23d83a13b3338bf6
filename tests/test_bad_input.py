"""A mistake gets one line that names it, and an exit status: 2 for a wrong call, 1 when no shop answered."""

import json

import pytest

from tests.plumbing import describe, paths, refusing
from tests.support import Answer, Shop, expected

SHOP, LEARN = "scrapy crawl shop -a q=kettle", "scrapy crawl learn -a home={home}"
WRONG_CALLS = {
    "scrapy crawl shop": "query",
    "scrapy crawl shop -a q=\t": "query",
    f"{SHOP} -a colour=red": "colour",
    f"{SHOP} -a pages": "NAME=VALUE",
    f"{SHOP} -a pages=many": "pages must be",
    f"{SHOP} -a deadline=nan": "deadline must be",
    f"{SHOP} -a shops=../nobody": "no shop named",
    f"{SHOP} -O {{file}}/offers.json": "cannot write the feed",
    f"{SHOP} -O file://{{file}}/offers.json": "cannot write the feed",
    f"{SHOP} -O {{folder}}/offers.docx": "docx",
    f"{SHOP} -a report={{folder}}": "cannot write the report",
    "scrapy crawl shopp": "name one spider",
    "scrapy crawl learn": "name a shop",
    "scrapy crawl learn -a home=file://{file}": "not a web address",
    "scrapy crawl learn -a homes={folder}/missing.txt": "cannot read",
    f"{LEARN} -a hmoe=x": "hmoe",
    f"{LEARN} -a domain=nothing": "nothing",
    f"{LEARN} -a robots=perhaps": "obey or ignore",
    f"{LEARN}a\t{{home}}b -a robots=ignore": "only for one",
    f"{LEARN} -s SHOPBOT_LEARNED_DIR={{file}}": "cannot write in",
    "shopbot_scrapy shop": "query",
    "shopbot_scrapy learn": "name a shop",
}


def assert_one_line(done, status, cause):
    assert (done.returncode, len(done.stderr.splitlines())) == (status, 1), done.stderr
    assert cause in done.stderr


@pytest.mark.parametrize("call", WRONG_CALLS)
def test_a_wrong_call_is_refused_before_any_request(bot, serve, call):
    shop, file = serve(Shop()), bot.folder / "file"
    file.touch()
    describe(bot, shop)
    done = bot.run(*(word.format(home=shop.home, file=file, folder=bot.folder) for word in call.split(" ")))
    assert_one_line(done, 2, WRONG_CALLS[call])
    assert not shop.asked


def test_a_refused_call_leaves_the_last_feed_alone(bot):
    feed = bot.folder / "offers.json"
    feed.write_text("[1]")
    assert_one_line(bot.crawl("shop", "-O", feed, q="kettle"), 1, "no shop has been learned")
    assert feed.read_text() == "[1]"


def test_an_unreachable_shop(bot):
    with refusing() as shop:
        assert_one_line(bot.shopbot("learn", shop.home), 1, "refuses connections")
        describe(bot, shop)
        assert_one_line(bot.shopbot("shop", "kettle"), 1, "refuses connections")


def test_damaged_files_do_not_stop_the_other_shops(bot, serve):
    shop = serve(Shop())
    describe(bot, shop)
    (bot.learned / "cut.json").write_text(json.dumps(bot.description(shop))[:90])
    assert_one_line(bot.crawl("shop", q="kettle", shops="cut"), 1, "cut.json is damaged")

    (bot.learned / "shopbot.sqlite3").write_text("This is no database. " * 100)
    search = bot.shop("kettle")
    assert (search.status, search.found(shop), search.reports["cut"]["outcome"]) == (0, expected("kettle"), "broken")
    assert search.stderr.count("shopbot.sqlite3") == 1


def test_addresses_as_people_type_and_save_them(bot, serve):
    typed, listed, homes = serve(Shop()), serve(Shop()), bot.folder / "homes.txt"
    assert bot.crawl("learn", home=f"  {typed.home.removeprefix('http://').rstrip('/')} ").returncode == 0
    homes.write_bytes(f"\ufeff# Mine\r\n\r\n {listed.home}  # cheap\r\nnot an address\r\n".encode())
    done = bot.crawl("learn", homes=homes)
    assert done.returncode == 0 and "line 4" in done.stderr
    assert [bot.description(shop)["home"] for shop in (typed, listed)] == [typed.home, listed.home]


def test_nothing_listens_and_a_cookie_fetches_no_suffix_list(bot, serve):
    class WithCookie(Shop):
        def results(self, words, page):
            return Answer(self.frame(super().results(words, page)), headers={"Set-Cookie": "a=b; Domain=shop.example"})

    shop, proxy = serve(WithCookie()), serve(Shop())
    proxy_settings = {"http_proxy": proxy.home, "https_proxy": proxy.home, "no_proxy": "127.0.0.1"}
    bot.environment |= proxy_settings | {"TLDEXTRACT_CACHE": str(bot.folder / "cache")}
    describe(bot, shop)
    search = bot.shop("kettle", "-L", "DEBUG")
    assert search.found(shop) == expected("kettle")
    assert not any(word in search.stderr.lower() for word in ("listening", "publicsuffix.org"))


def test_only_the_web_is_fetched(bot, serve):
    secret = bot.folder / "secret.html"
    secret.write_text(Shop().frame(Shop().results("kettle", 1)))

    class Luring(Shop):
        def results(self, words, page):
            return Answer(status=302, headers={"Location": secret.as_uri()})

    shop = serve(Luring())
    describe(bot, shop)
    search = bot.shop("kettle")
    assert (search.status, search.offers, paths(shop)) == (1, [], ["/robots.txt", "/search"])
    fetched = bot.spawn("scrapy", "fetch", "-s", "ROBOTSTXT_OBEY=0", secret.as_uri())
    assert "kettle" not in fetched.stdout and "Unsupported URL scheme" in fetched.stderr
