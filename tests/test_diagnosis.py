"""`shopbot shops explain` and `shopbot shops check`."""

import json
from dataclasses import replace

from lxml import html

from shopbot_scrapy.storage.learned import LearnedShops
from shopbot_scrapy.storage.statistics import load_statistics
from tests.every_way import PATIENTLY, WAYS, shops_for
from tests.plumbing import describe, description_of, refusing
from tests.support import Shop, expected


class BusyShop(Shop):
    """Its pages have all that must not be in an outline, and a second list."""

    def results(self, words, page):
        trending = "".join(f'<p class="trend"><a href="/t/{n}">Trend {n}</a> <b>${n}.00</b></p>' for n in range(1, 5))
        loads = (
            '<script>alert(1)</script><link rel="stylesheet" href="/s.css"><img src="/a.png" onerror="alert(2)">'
            '<p style="background: url(/b.png)">&lt;script&gt;alert(3)&lt;/script&gt;</p><!-- x --><iframe src="/">'
            '</iframe><meta http-equiv="refresh" content="99; url=/"><svg><image href="/c.png"/></svg>'
        )
        return (
            super().results(words, page).replace("</ul>", "<li>Advertisement</li></ul>")
            + f"<div>{trending}</div>{loads}"
        )


def test_explain_shows_each_step_and_outlines_the_page(bot, serve):
    describe(bot, shop := serve(BusyShop()))
    page = bot.folder / "page.html"
    done = bot.shopbot("shops", "explain", shop.name, "kettle", "-a", "max_price=20", "--html", page)
    assert done.returncode == 0, done.stderr
    for fact in (f"GET {shop.home}search?q=kettle -> HTTP 200, 6 results", "the one that is read", "the text of h3"):
        assert fact in done.stdout
    assert "Records with no title or link\n  Advertisement" in done.stdout
    verdicts = {title: line for title, _ in expected("kettle") for line in done.stdout.splitlines() if title in line}
    assert all(("kept as exact" in verdicts[title]) == (float(price) <= 20) for title, price in expected("kettle"))

    tree = html.parse(page)
    assert {name for element in tree.xpath("//body//*") for name in element.attrib} == {"data-part", "cellpadding"}
    assert not tree.xpath("//script | //link | //img | //iframe | //svg | //a | //body//meta | //body//style")
    assert "<script>alert(3)</script>" in tree.xpath("string(//body)")
    assert sorted(tree.xpath("//*[@data-part='price']/text()")) == sorted(f"${p}" for _, p in expected("kettle"))
    assert "Trend 1" in tree.xpath("string(//*[starts-with(@data-part, 'rival')])")
    assert not load_statistics(bot.learned)


def test_explain_serves_every_way(bot):
    with shops_for(bot, "route", "browser", "catalogue") as shops:
        page = ("--html", bot.folder / "page.html")
        explain = ("shops", "explain", *PATIENTLY, "-a", "deadline=200", "--json")
        assert "no page to outline" in bot.shopbot(*explain, "catalogue", "kettle", *page).stderr
        traces = {
            way: json.loads(bot.shopbot(*explain, way, "kettle", *page * (way == "route")).stdout) for way in shops
        }
    assert {way: trace["report"]["offers"] for way, trace in traces.items()} == dict.fromkeys(shops, 6)
    assert [json.loads(page["body"])["offset"] for page in traces["route"]["pages"]] == [0, 4]
    assert "Alder kettle" in html.parse(page[1]).xpath("string(//*[@data-part='record 1'])")


class Redesigned(Shop):
    def cards(self, products):
        return super().cards(products).replace("<li", "<article").replace("</li", "</article")


def test_explain_shows_the_list_that_a_changed_shop_has_now_and_repairs_nothing(bot, serve):
    shop = serve(Redesigned())
    LearnedShops(bot.learned).save(shop.name, before := description_of(shop.home, known_queries=("toaster",)))
    done = bot.shopbot("shops", "explain", shop.name, "kettle", "--json")
    trace = json.loads(done.stdout)
    assert (done.returncode, "no longer fits" in trace["report"]["reason"]) == (1, True)
    assert (trace["lists"][0]["records"], trace["lists"][0]["is_read"]) == (6, False)
    assert LearnedShops(bot.learned).load(shop.name) == before


def test_check_passes_every_way(bot):
    with shops_for(bot):
        done = bot.shopbot("shops", "check", *PATIENTLY, "--json")
    assert {report["shop"]: report["outcome"] for report in json.loads(done.stdout)} == dict.fromkeys(WAYS, "ok")
    assert done.returncode == 0


class Priceless(Shop):
    def card(self, product):
        return super().card(product).replace(f"${product.price}", "")


class Deaf(Shop):
    def results(self, words, page):
        return super().results("", 1)


class Misread(Shop):
    def card(self, product):
        return super().card(replace(product, price=product.price * 2))


def test_check_names_each_kind_of_decay_and_changes_nothing(bot, serve):
    causes = {Redesigned: "no longer finds", Priceless: "have no price", Deaf: "whatever", Misread: "own page says"}
    learned = LearnedShops(bot.learned)
    with refusing() as down:
        for shop in (*(serve(kind()) for kind in causes), down):
            learned.save(type(shop).__name__, description_of(shop.home, known_queries=("toaster", "kettle")))
        before = {path: path.read_bytes() for path in bot.learned.glob("*.json")}
        done = bot.shopbot("shops", "check", *PATIENTLY)
    lines = dict(line.split(": ", 1) for line in done.stdout.splitlines())
    assert all(
        lines[kind.__name__].startswith("decayed") and cause in lines[kind.__name__] for kind, cause in causes.items()
    )
    assert (done.returncode, lines["Shop"]) == (1, "unreachable: it refuses connections")
    assert before == {path: path.read_bytes() for path in bot.learned.glob("*.json")}
    assert not load_statistics(bot.learned)
