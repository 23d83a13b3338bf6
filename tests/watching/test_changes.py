"""A watch fires once for each real change, at a shop that changes between checks."""

from dataclasses import replace
from decimal import Decimal
from itertools import count

import pytest

from tests.support import PRODUCTS, Answer, Shop, matching

CEDAR = replace(PRODUCTS[10], price=Decimal("27.00"))
DEAREST = max(matching("kettle"), key=lambda product: product.price)


class ChangingShop(Shop):
    def __init__(self):
        super().__init__()
        self.changed = {CEDAR.id: CEDAR}
        self.labelled, self.sold_out, self.withdrawn = set(), set(), set()

    def now(self, product):
        return self.changed.get(product.id, product)

    def card(self, product):
        label = '<span class="flag">Sold out</span>' * (product.id in self.labelled)
        card = super().card(self.now(product)).replace("</li>", f"{label}</li>")
        return "" if product.id in self.withdrawn else card

    def product_page(self, product):
        page = super().product_page(self.now(product))
        if product.id in self.sold_out:
            return page.replace("<button>Add to cart", "<button disabled>Sold out")
        return Answer("Not found", 404) if product.id in self.withdrawn else page


@pytest.fixture
def shop(server, serve):
    return server.learn(serve(ChangingShop()))


def history(server, watch):
    listing = server.client.get(f"/api/watches/{watch}").json()["best"]["listing"]
    return [point["price"] for point in server.client.get("/api/history", params={"listing": listing}).json()]


@pytest.mark.parametrize("words", [DEAREST.title, "kettle"])
@pytest.mark.parametrize("is_labelled", [True, False])
def test_back_in_stock_though_nothing_says_in_stock(server, shop, words, is_labelled):
    shop.sold_out, shop.labelled = {DEAREST.id}, {DEAREST.id} if is_labelled else set()
    watch = server.watch({"q": words, "check": "3" if is_labelled else "9"}, "back_in_stock")
    server.check()
    server.check()
    assert server.alerts(watch) == []
    shop.sold_out = shop.labelled = set()
    server.check()
    server.check()
    [alert] = server.alerts(watch)
    assert f"{DEAREST.title} at {shop.name}: back in stock" in alert


def test_a_label_that_goes_while_the_page_still_says_sold_out_is_no_news(server, shop):
    shop.sold_out = shop.labelled = {DEAREST.id}
    watch = server.watch({"q": "kettle"}, "back_in_stock")
    server.check()
    shop.labelled = set()
    server.check()
    assert server.alerts(watch) == []


def test_a_sale_changes_the_title(server, shop):
    drop, new = server.watch({"q": "cedar kettle"}, "drop", "10"), server.watch({"q": "kettle"}, "new")
    server.check()
    shop.changed[CEDAR.id] = replace(CEDAR, title="Cedar kettle - SALE", price=Decimal("15.00"))
    server.check()
    server.check()
    [alert] = server.alerts(drop)
    assert "15.00 USD, was 27.00" in alert
    assert history(server, drop) == ["27.00", "15.00"]
    assert server.alerts(new) == []


class CountingShop(ChangingShop):
    requests = count()

    def card(self, product):
        link = f"/item/{product.title.replace(' ', '-')}/pos={next(self.requests)}"
        return super().card(product).replace(f"/item/{product.id}", link)

    def answer(self, request):
        named = [product for product in PRODUCTS if f"/{product.title.replace(' ', '-')}/" in request.path]
        return self.product_page(named[0]) if named else super().answer(request)


def test_the_path_changes_at_each_request(server, serve):
    server.learn(serve(CountingShop()))
    watch = server.watch({"q": "cedar kettle"}, "below", "30")
    for _ in range(3):
        server.check()
    assert len(server.alerts(watch)) == 1


def test_a_redesigned_shop_keeps_its_listings(server, shop):
    watch = server.watch({"q": "kettle"}, "new")
    server.check()
    shop.cards = lambda products: "".join(
        f'<div class="tile"><a href="/item/{one.id}?from=tile">{one.title}</a> <b>${shop.now(one).price}</b></div>'
        for one in products
    )
    server.learn(shop)
    server.check()
    assert server.client.get(f"/api/watches/{watch}").json()["best"]["url"].endswith("from=tile")
    assert server.alerts(watch) == []


def test_a_page_that_was_cut_off_makes_nothing_new(server, shop):
    def cut_off(words, page):
        return Answer("</li>".join(shop.frame(Shop.results(shop, words, page)).split("</li>")[:3]) + "</li>")

    shop.results = cut_off
    watch = server.watch({"q": "kettle"}, "new")
    server.check()
    del shop.results
    server.check()
    assert server.alerts(watch) == []


def test_a_new_result_is_told_once(server, shop):
    shop.withdrawn = {CEDAR.id}
    watch = server.watch({"q": "kettle"}, "new")
    for withdrawn in ({CEDAR.id}, set(), {CEDAR.id}, set()):
        shop.withdrawn = withdrawn
        server.check()
    assert server.alerts(watch) == [f"Cedar kettle at {shop.name}: new, 27.00 USD {shop.home}item/{CEDAR.id}"]


def test_a_product_page_is_watched_with_any_rule_though_its_shop_is_not_learned(server, serve):
    shop = serve(ChangingShop())
    shop.withdrawn = {CEDAR.id}
    rules = {"new": "", "drop": "10", "below": "20", "back_in_stock": "", "rise": "10"}
    watches = {kind: server.watch({"q": f"{shop.home}item/{CEDAR.id}"}, kind, rules[kind]) for kind in rules}

    def told():
        server.check()
        return [kind for kind, watch in watches.items() for _ in server.alerts(watch)]

    assert told() == []
    shop.withdrawn = set()
    assert told() == ["new", "back_in_stock"]
    shop.changed[CEDAR.id] = replace(CEDAR, title="Kettle of the week", price=Decimal("15.00"))
    assert told() == ["new", "drop", "below", "back_in_stock"]
    shop.sold_out = {CEDAR.id}
    assert told() == ["new", "drop", "below", "back_in_stock"]
    shop.sold_out, shop.changed[CEDAR.id] = set(), CEDAR
    assert told() == told() == ["new", "drop", "below", "back_in_stock", "back_in_stock", "rise"]


@pytest.mark.parametrize("title", ["Cedar kettle 0.5 l", "Cedar toaster", "Lid for Cedar kettle", "Our bestsellers"])
def test_a_page_that_turns_into_something_else_gives_no_alert_and_no_history(server, serve, title):
    shop = serve(ChangingShop())
    shop.changed[CEDAR.id] = replace(CEDAR, title="Cedar kettle 1.7 l")
    watch = server.watch({"q": f"{shop.home}item/{CEDAR.id}"}, "drop", "10")
    server.check()
    shop.changed[CEDAR.id] = replace(CEDAR, title=title, price=Decimal("9.00"))
    server.check()
    assert (server.alerts(watch), history(server, watch)) == ([], ["27.00"])


class DrawnPrices(ChangingShop):
    def answer(self, request):
        return Answer(f"${self.now(CEDAR).price}") if request.path == "/price" else super().answer(request)

    def product_page(self, product):
        draw = "fetch('/price').then(r => r.text()).then(text => document.querySelector('.price').textContent = text)"
        return f'<h1>{product.title}</h1><p class="price"></p><button>Add to cart</button><script>{draw}</script>'


def test_a_price_that_a_script_draws_is_watched_in_the_browser(server, serve):
    shop = serve(DrawnPrices())
    watch = server.watch({"q": f"{shop.home}item/{CEDAR.id}"}, "below", "30")
    server.check()
    assert "27.00 USD" in server.alerts(watch)[0]


def test_a_page_that_comes_to_lead_to_another_product_is_no_drop(server, serve):
    shop = serve(ChangingShop())
    watch = server.watch({"q": f"{shop.home}item/{CEDAR.id}"}, "drop", "10")
    server.check()
    moved = Answer(status=302, headers={"Location": "/item/1"})
    shop.product_page = lambda product: moved if product.id == CEDAR.id else Shop.product_page(shop, product)
    server.check()
    assert server.alerts(watch) == []
    assert server.client.get(f"/api/watches/{watch}").json()["status"] == "its link leads to another product"
