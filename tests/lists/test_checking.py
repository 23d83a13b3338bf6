"""The first rows of a search are held against their product pages."""

import json
from decimal import Decimal

import pytest
from msgspec.structs import replace

from shopbot_scrapy.items import Offer
from shopbot_scrapy.search.checking import SPARE_PAGES
from shopbot_scrapy.search.correcting import correct
from shopbot_scrapy.shops.product_pages import ANOTHER_PRODUCT, ProductPage
from shopbot_scrapy.storage.learned import LearnedShops
from tests.plumbing import Stalling, describe, description_of, paths
from tests.support import Answer, Bot, Product, Shop, matching, serving

KETTLES = sorted(matching("kettle"), key=lambda product: product.price)
CHEAPEST = KETTLES[0]


class OtherPages(Shop):
    """`pages` has what some products' own pages answer."""

    def __init__(self, pages):
        super().__init__()
        self.pages = pages

    def product_page(self, product):
        page = self.pages.get(product, product)
        return super().product_page(page) if isinstance(page, Product) else page


def search_at(tmp_path, shop, **arguments):
    bot = Bot(tmp_path)
    with serving(shop):
        describe(bot, shop)
        return bot.shop("kettle", **arguments)


def opened(shop):
    return [path for path in paths(shop) if path.startswith("/item/")]


def held_against(offer, product):
    return correct(offer, product, ProductPage(product), description_of("http://shop.test/"))


def repriced(product, price):
    return Product(product.id, product.title, Decimal(price))


@pytest.mark.parametrize(("arguments", "rows"), [({}, 3), ({"check": 1}, 1), ({"check": 0}, 0)])
def test_the_first_rows_are_checked(tmp_path, arguments, rows):
    search = search_at(tmp_path, shop := Shop(), **arguments)
    assert [offer["checked"] for offer in search.offers] == [True] * rows + [False] * (len(KETTLES) - rows)
    assert len(opened(shop)) == rows


def test_a_dearer_page_corrects_the_price_and_the_new_leader_is_checked(tmp_path):
    search = search_at(tmp_path, OtherPages({CHEAPEST: repriced(CHEAPEST, "99.00")}), check=1)
    first, last = search.offers[0], search.offers[-1]
    assert (first["title"], first["checked"]) == (KETTLES[1].title, True)
    assert (last["title"], last["price"], last["checked"]) == (CHEAPEST.title, "99.00", True)
    assert f"the list said {CHEAPEST.price}" in last["notes"][0]
    assert f"checked {CHEAPEST.title}: its page says 99.00" in search.stderr


def test_a_list_that_hides_the_stock_is_led_by_the_next_offer(tmp_path):
    sold_out = f'<h1>{CHEAPEST.title}</h1><p class="price">${CHEAPEST.price}</p><p class="stock">Sold out</p>'
    search = search_at(tmp_path, OtherPages({CHEAPEST: sold_out}))
    assert search.offers[0]["title"] == KETTLES[1].title
    assert (search.offers[-1]["title"], search.offers[-1]["availability"]) == (CHEAPEST.title, "out_of_stock")


@pytest.mark.parametrize("page", [Answer("Oops", 500), "<p>Welcome</p>", Product(99, "Descaling tablets", Decimal(2))])
def test_a_page_that_is_unreadable_or_of_another_product_leaves_the_offer_unchecked(tmp_path, page):
    first = search_at(tmp_path, OtherPages({CHEAPEST: page})).offers[0]
    assert (first["title"], first["price"], first["checked"]) == (CHEAPEST.title, str(CHEAPEST.price), False)


def test_a_dead_link_does_not_lead(tmp_path):
    first, *_, last = search_at(tmp_path, OtherPages({CHEAPEST: Answer("Gone", 404)})).offers
    assert (first["title"], last["title"], last["suspect"]) == (KETTLES[1].title, CHEAPEST.title, "its page is gone")


def test_where_no_link_works_the_cheapest_still_leads(tmp_path):
    first = search_at(tmp_path, OtherPages(dict.fromkeys(KETTLES, Answer("Gone", 404)))).offers[0]
    assert (first["title"], first["suspect"], first["checked"]) == (CHEAPEST.title, None, False)


class Withdrawn(Shop):
    """No prices in the list, and one item's link is redirected to its accessory."""

    def card(self, product):
        return f'<li class="product"><h3><a href="/item/{product.id}">{product.title}</a></h3></li>'

    def answer(self, request):
        if request.path == f"/item/{CHEAPEST.id}":
            return Answer(status=302, headers={"Location": "/lid"})
        if request.path == "/lid":
            return self.product_page(Product(99, f"{CHEAPEST.title} lid", Decimal("9.00")))
        return super().answer(request)


def test_a_link_to_another_product_gives_no_price(tmp_path):
    bot = Bot(tmp_path)
    with serving(Withdrawn()) as shop:
        LearnedShops(bot.learned).save(shop.name, description_of(shop.home, prices_on_product_pages=True))
        *priced, last = bot.shop("kettle").offers
    assert [(offer["price"], offer["checked"]) for offer in priced] == [(str(one.price), True) for one in KETTLES[1:]]
    assert (last["title"], last["price"], last["notes"]) == (CHEAPEST.title, None, [ANOTHER_PRODUCT])


def test_checking_stops_at_its_budget(tmp_path):
    class AllSoldOut(Shop):
        page_size = 30

        def product_page(self, product):
            return f'<h1>{product.title}</h1><p class="price">${product.price}</p><p class="stock">Sold out</p>'

        def results(self, words, page):
            return self.cards(Product(number, f"Alder kettle {'x' * number}", Decimal(20)) for number in range(30))

        def answer(self, request):
            number = request.path.removeprefix("/item/")
            title = number.isdigit() and f"Alder kettle {'x' * int(number)}"
            return self.product_page(Product(0, title, Decimal(20))) if title else super().answer(request)

    search_at(tmp_path, shop := AllSoldOut(), check=1, match="near")
    assert len(opened(shop)) == 1 + SPARE_PAGES


def test_a_slow_shop_does_not_cost_the_others_their_checks(tmp_path):
    bot = Bot(tmp_path)
    with serving(Shop()) as shop, serving(Stalling()) as slow:
        describe(bot, shop, slow)
        search = bot.shop("kettle", deadline=10)
    assert search.offers[0]["checked"]
    assert search.reports[slow.name]["outcome"] == "timeout"


def test_a_search_that_leads_to_the_products_page_is_checked_by_that(tmp_path):
    class Jumping(Shop):
        def results(self, words, page):
            return Answer(status=302, headers={"Location": f"/item/{KETTLES[0].id}"})

    bot = Bot(tmp_path)
    with serving(Jumping()) as shop:
        describe(bot, shop)
        (offer,) = bot.shop(KETTLES[0].title).offers
    assert (offer["checked"], len(opened(shop))) == (True, 1)


class Cheaper(Shop):
    def card(self, product):
        return super().card(repriced(product, product.price - 5))

    def product_page(self, product):
        return super().product_page(repriced(product, product.price - 5))


@pytest.mark.parametrize(("check", "leads"), [(0, False), (1, True)])
def test_an_unsure_shop_leads_only_once_checked(tmp_path, check, leads):
    bot = Bot(tmp_path)
    with serving(Shop()) as sure, serving(Cheaper()) as unsure:
        describe(bot, sure)
        read = replace(description_of(unsure.home).read, confidence=0.5)
        LearnedShops(bot.learned).save(unsure.name, description_of(unsure.home, read=read))
        offers = bot.shop("kettle", check=check).offers
    assert (offers[0]["shop"] == unsure.name) == leads
    assert all(offer["unsure"] == (offer["shop"] == unsure.name) for offer in offers)


class TwoPrices(Shop):
    def card(self, product):
        return super().card(product).replace("<span", f'<b class="a">${product.price - 5}</b><span')


def test_repeated_disagreement_starts_a_repair(tmp_path):
    bot = Bot(tmp_path)
    with serving(TwoPrices()) as shop:
        wrong = replace(description_of(shop.home).read, price=("b",))
        LearnedShops(bot.learned).save(shop.name, description_of(shop.home, read=wrong))
        repairing, later = bot.shop("kettle"), bot.shop("kettle", check=0)
    right = [str(product.price) for product in KETTLES]
    assert [offer["price"] for offer in repairing.offers] == right == [offer["price"] for offer in later.offers]
    assert "learned again" in json.dumps(repairing.reports)


def offer(price=None, **fields):
    return Offer(title="Alder kettle", price=price and Decimal(price), **fields)


@pytest.mark.parametrize(
    ("listed", "page", "price", "checked"),
    [
        (offer("20"), offer("15", max_price=Decimal(42), price_from=True), "20", True),
        (offer("15", price_from=True), offer("25"), "15", False),
        (offer("20", currency="EUR"), offer("23", currency="USD"), "20", False),
        (offer("20"), offer(), "20", False),
        (offer(), offer("21"), "21", True),
    ],
)
def test_a_page_overrules_the_list_only_where_it_contradicts_it(listed, page, price, checked):
    held_against(listed, page)
    assert (listed.price, listed.checked) == (Decimal(price), checked)


def test_a_page_adds_shipping_and_codes():
    held_against(listed := offer("20"), offer("20", shipping=Decimal("4.50"), gtin="4006381333931"))
    assert (listed.shipping, listed.gtin) == (Decimal("4.50"), "4006381333931")


@pytest.mark.parametrize(
    ("listed", "shown", "has_moved", "is_same"),
    [
        ("Alder kettle 1.7 l", "Alder Kettle, 1.7 L", True, True),
        ("Alder kettle with a long na...", "Alder kettle with a long name", False, True),
        ("Alder kettle steel", "Alder kettle", False, True),
        ("Alder kettle XL", "Alder kettle", True, False),
        ("Alder kettle", "Alder kettle filter", True, False),
        ("Alder kettle", "Replacement filter for Alder kettle", False, False),
        ("Alder kettle", "Birch toaster", False, False),
    ],
)
def test_a_page_is_the_results_own_if_its_title_says_so(listed, shown, has_moved, is_same):
    page = ProductPage(Offer(title=shown), has_moved)
    assert (page.offer_for(Offer(title=listed)) is not None) == is_same
