"""Shops that change after they have been learned."""

from contextlib import ExitStack

import pytest

from tests.support import PRODUCTS, Answer, Bot, Shop, expected, serving


def rename_classes(shop):
    shop.cards = lambda products: "".join(
        f'<div class="x9"><a class="n" href="/item/{p.id}">{p.title}</a><b>${p.price}</b></div>' for p in products
    )


def become_a_table(shop):
    rows = '<tr><td>${0.price}</td><td><a href="/item/{0.id}">{0.title}</a></td></tr>'.format
    shop.cards = lambda products: f"<table>{''.join(map(rows, products))}</table>"


def move_the_price(shop):
    shop.card = lambda p: (
        f'<li class="product"><h3><a href="/item/{p.id}">{p.title}</a></h3><span class="price">Our best</span>'
        f"<footer><strong>${p.price}</strong></footer></li>"
    )


def move_the_search(shop):
    shop.search_path = "/catalog/find"


def rename_the_field(shop):
    """The old field is ignored, so every search lists every product."""
    shop.query_name = "term"


def require_a_post(shop):
    box, answer = shop.box(), shop.answer
    shop.box = lambda: box.replace("<form", '<form method="post"')
    shop.answer = lambda asked: Answer("", 405) if (asked.path, asked.method) == ("/search", "GET") else answer(asked)


def wall(page):
    def put_up(shop):
        answer = shop.answer
        shop.answer = lambda asked: answer(asked) if asked.path == "/robots.txt" else page

    return put_up


def close_down(shop):
    shop.front = shop.results = lambda *_: "<h1>Our story</h1><p>We sell nothing now.</p>"


REDESIGNS = [rename_classes, become_a_table, move_the_price, move_the_search, rename_the_field, require_a_post]
CONSENT = "<title>Before you continue</title><p>We use cookies.</p><button>Accept all</button><button>Reject</button>"
FAILURES = {
    "refusal": (wall(Answer("Forbidden", 403)), "blocked"),
    "captcha": (wall(Answer("<h1>Please verify that you are a human</h1>")), "blocked"),
    "consent": (wall(Answer(CONSENT)), "blocked"),
    "outage": (wall(Answer("", 503)), "unreachable"),
    "maintenance": (wall(Answer("<h1>Down for maintenance</h1>")), "unreachable"),
    "closure": (close_down, "broken"),
}


@pytest.fixture(scope="module")
def changed(tmp_path_factory):
    bot = Bot(tmp_path_factory.mktemp("repair"))
    changes = {change.__name__: change for change in REDESIGNS} | {name: pair[0] for name, pair in FAILURES.items()}
    with ExitStack() as servers:
        shops = {name: servers.enter_context(serving(Shop())) for name in changes}
        bot.learn(*shops.values())
        before = {name: bot.description(shop) for name, shop in shops.items()}
        for name, change in changes.items():
            change(shops[name])
        yield bot, shops, before, bot.shop("toaster", "-s", "SHOPBOT_CHROMIUM=no-such-browser", deadline=120)


@pytest.mark.parametrize("name", [change.__name__ for change in REDESIGNS])
def test_a_redesigned_shop_is_answered_in_the_same_run(changed, name):
    _, shops, _, search = changed
    assert search.found(shops[name]) == expected("toaster")


@pytest.mark.parametrize("name", ["become_a_table", "move_the_search", "rename_the_field", "require_a_post"])
def test_the_person_is_told_and_the_new_description_is_kept(changed, name):
    bot, shops, before, search = changed
    assert search.reports[shops[name].name]["notes"] == ["the shop had changed, and was learned again"]
    assert bot.description(shops[name]) != before[name]


@pytest.mark.parametrize("name", FAILURES)
def test_a_failure_is_reported_and_never_learned_from(changed, name):
    bot, shops, before, search = changed
    assert search.reports[shops[name].name]["outcome"] == FAILURES[name][1]
    assert bot.description(shops[name]) == before[name]


def test_a_consent_wall_at_the_door_is_reported(bot, serve):
    shop = serve(Shop())
    shop.answer = lambda asked: Answer(CONSENT) if asked.path != "/" else Answer("", 302, {"Location": "/consent"})
    done = bot.learn(shop)
    assert (done.returncode, "consent wall" in done.stderr) == (1, True)


def test_a_pasted_result_page_teaches_a_shop_with_no_box(bot, serve):
    shop = serve(Shop())
    shop.box = lambda: ""
    done = bot.shopbot("teach", f"{shop.home}search?q=birch+kettle", "--words", "birch kettle")
    assert done.returncode == 0, done.stderr
    assert bot.shop("toaster").found(shop) == expected("toaster")


def test_a_correction_survives_relearning(bot, serve):
    shop = serve(Shop())
    shop.card = lambda p: Shop.card(shop, p).replace(
        "</li>", f'<small class="ref">K{p.id}-Z</small><i>B{p.id}</i></li>'
    )
    bot.learn(shop)
    done = bot.shopbot("teach", shop.name, "--words", "kettle", "--field", "sku", "--value", "B5")
    assert done.returncode == 0, done.stderr
    bot.learn(shop)
    skus = {offer["title"]: offer["sku"] for offer in bot.shop("toaster").offers}
    assert skus == {product.title: f"B{product.id}" for product in PRODUCTS if "toaster" in product.title}


def test_a_correction_of_an_unknown_field_is_refused(bot, serve):
    done = bot.shopbot("teach", serve(Shop()).home, "--words", "kettle", "--field", "prize", "--value", "1")
    assert (done.returncode, "price" in done.stderr) == (2, True)
