from dataclasses import replace

import pytest
from playwright.sync_api import expect

from shopbot_scrapy.demo.server import demo_sites
from shopbot_scrapy.web.service import MAX_KEPT
from tests.plumbing import describe
from tests.search.dishwashers import Dishwashers
from tests.support import PRODUCTS, Answer, Shop, expected, serving
from tests.web.support import SaleShop, SlowShop, downloaded, heading

KETTLE = PRODUCTS[0]


@pytest.fixture
def slow_shop(server, serve):
    """Learned beside one that answers at once."""
    slow = serve(SlowShop())
    server.learn(serve(Shop()))
    server.learn(slow)
    return slow


def test_after_back_the_form_and_the_list_agree(page, server, serve):
    server.learn(serve(Shop()))
    page.goto("/?q=kettle")
    page.get_by_label("What to look for").fill("toaster")
    page.keyboard.press("Enter")
    expect(page.get_by_role("article").first).to_contain_text("toaster")
    page.go_back()
    expect(page.get_by_role("article").first).to_contain_text("kettle")
    expect(page.get_by_label("What to look for")).to_have_value("kettle")


def test_filters_and_the_order_outlast_a_change_of_category(page, server, serve):
    shop, _ = server.learn(serve(Shop())), server.learn(serve(Shop()))
    page.goto("/?q=kettle")
    page.get_by_label("Order").select_option(label="By name")
    expect(page.get_by_role("article").nth(1)).to_contain_text("Birch kettle")
    assert "order=name" in page.url
    page.get_by_text("Narrow it down").click()
    page.get_by_role("combobox", name="Shop").select_option(shop.name)
    page.get_by_label("Lowest price").fill("11")
    page.get_by_label("Highest price").fill("50")
    page.get_by_label("Condition").select_option("new")
    page.get_by_label("Category").select_option("electronics")
    fitting = [title for title, price in expected("kettle") if 11 <= float(price) <= 50]
    expect(page.get_by_role("article").get_by_role("heading")).to_have_text(fitting)
    expect(heading(page, f"{len(fitting)} offers")).to_be_visible()
    expect(page.get_by_label("Highest price")).to_have_value("50")
    assert sorted(row["title"] for row in downloaded(page)) == fitting


def test_a_search_for_nonsense_gets_one_message(page, server, serve):
    server.learn(serve(Shop()))
    page.goto("/?q=xyzzy")
    expect(page.locator("#results")).to_have_text("Nothing was foundTry fewer words, or add a shop that sells this.")


CUT_OFF = """() => [...document.querySelectorAll("header *, main *")]
    .filter((element) => element.checkVisibility() && element.getBoundingClientRect().right > innerWidth)
    .map((element) => element.outerHTML.slice(0, 80))"""


def test_nothing_is_cut_off_on_a_phone_with_large_text(page, server, serve):
    server.learn(serve(Shop()))
    watch = server.watch({"q": "kettle"}, "below", "30")
    server.check()
    listing = server.client.get(f"/api/watches/{watch}").json()["best"]["listing"]
    page.set_viewport_size({"width": 360, "height": 640})
    for path in (
        "/",
        "/compare",
        "/basket",
        "/?q=kettle&max_price=50",
        "/shops",
        "/watches",
        f"/history?listing={listing}",
    ):
        page.goto(path)
        if "q=" in path:
            expect(page.get_by_label("Order")).to_be_visible()
        page.evaluate("document.querySelectorAll('details').forEach((details) => (details.open = true))")
        for size in ("100%", "200%"):
            page.evaluate("(size) => (document.documentElement.style.fontSize = size)", size)
            assert page.evaluate(CUT_OFF) == [], (path, size)


def test_offers_stream_in_shop_by_shop_and_leave_the_reader_in_place(page, slow_shop):
    with slow_shop.stalling():
        page.goto("/?q=kettle")
        expect(heading(page, "6 offers so far")).to_be_visible()
        expect(page.get_by_role("listitem").filter(has_text=slow_shop.name)).to_contain_text("asking")
        page.get_by_text("As the shop has it").first.press("Enter")
    expect(page.get_by_role("status")).to_have_text("12 offers")
    expect(page.locator("details[open] > summary")).to_be_focused()


def test_stop_keeps_the_offers_that_have_arrived(page, server, slow_shop):
    with slow_shop.stalling():
        page.goto("/?q=kettle")
        expect(heading(page, "6 offers so far")).to_be_visible()
        page.get_by_role("button", name="Stop").click()
        expect(heading(page, "6 offers")).to_be_visible()
    expect(page.get_by_role("article")).to_have_count(6)
    expect(page.get_by_text(f"Stopped before {slow_shop.name} had answered.")).to_be_visible()
    assert sorted((row["title"], row["price"]) for row in downloaded(page)) == expected("kettle")


def test_a_press_on_stop_outlasts_the_arrival_of_offers(page, server, serve, slow_shop):
    slowest = serve(SlowShop())
    server.learn(slowest)
    with slowest.stalling():
        with slow_shop.stalling():
            page.goto("/?q=kettle")
            expect(heading(page, "6 offers so far")).to_be_visible()
            page.get_by_role("button", name="Stop").focus()
            page.keyboard.down("Space")
        expect(heading(page, "12 offers so far")).to_be_visible()
        page.keyboard.up("Space")
        expect(page.get_by_text("the search was stopped")).to_be_attached()


class MarkupShop(Shop):
    def card(self, product):
        return super().card(replace(product, title=f"={product.title} &lt;em&gt;new&lt;/em&gt;"))


def test_a_shops_text_stays_text_in_the_page_and_in_a_spreadsheet(page, server, serve):
    server.learn(serve(MarkupShop()))
    page.goto("/?q=alder kettle")
    assert downloaded(page)[0]["title"].startswith("'=Alder")
    expect(heading(page, "=Alder kettle <em>new</em>")).to_be_visible()


def test_quick_reloads_replace_the_search(page, slow_shop):
    page.add_init_script("navigator.sendBeacon = () => {}")
    with slow_shop.stalling():
        for _ in range(6):
            page.goto("/?q=kettle&utm_source=mail")
            expect(heading(page, "6 offers so far")).to_be_visible()
    expect(heading(page, "12 offers")).to_be_visible()


def test_a_search_that_is_no_longer_kept_is_still_ordered_and_downloaded(page, server, serve):
    server.learn(serve(Shop()))
    page.goto("/?q=kettle")
    expect(heading(page, "6 offers")).to_be_visible()
    for _ in range(MAX_KEPT + 2):
        server.client.get("/api/offers?q=xyzzy")
    assert sorted((row["title"], row["price"]) for row in downloaded(page)) == expected("kettle")
    page.get_by_label("Order").select_option(label="By name")
    expect(page.get_by_role("article").get_by_role("heading")).to_have_text([title for title, _ in expected("kettle")])


class SoldOutShop(SaleShop):
    discount = 1

    def card(self, product):
        label = "<span>Out of stock</span>" * (product == KETTLE)
        return super().card(product).replace("</li>", f"{label}</li>")

    def product_page(self, product):
        return (
            super().product_page(product).replace("Add to cart", "Out of stock" if product == KETTLE else "Add to cart")
        )


def test_cheapest_first_is_by_price_and_ends_with_what_is_sold_out(page, server, serve):
    server.learn(serve(Shop())), server.learn(serve(SoldOutShop()))
    page.goto("/?q=kettle&order=cheapest")
    expect(heading(page, "12 offers")).to_be_visible()
    *prices, sold_out = [float(text.split()[0]) for text in page.locator(".price b").all_inner_texts()]
    assert (prices, sold_out) == (sorted(prices), 9)
    expect(page.get_by_label("Highest price (USD)")).to_be_attached()


class PicturedShop(Shop):
    def card(self, product):
        return super().card(product).replace("<h3>", f'<img src="/photo/{product.id}.svg"><h3>')

    def answer(self, request):
        if request.path == "/photo/away.svg":
            return Answer(status=302, headers={"Location": "file:///photo.svg"})
        picture = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'
        is_photo = request.path.startswith("/photo/")
        return Answer(picture, headers={"Content-Type": "image/svg+xml"}) if is_photo else super().answer(request)


def test_pictures_come_through_the_server(page, server, serve):
    shop = server.learn(serve(PicturedShop()))
    page.goto("/?q=kettle")
    expect(page.get_by_role("article").locator("img").first).to_have_js_property("naturalWidth", 9)
    assert {asked.headers["User-Agent"].partition("/")[0] for asked in shop.asked} == {"ShopBot"}

    def fetched(path):
        return server.client.get("/pictures", params={"shop": shop.name, "url": shop.home + path})

    assert "sandbox" in fetched("photo/1.svg").headers["Content-Security-Policy"]
    assert [fetched(path).status_code for path in ("photo/away.svg", "item/1")] == [404, 404]
    file = server.bot.learned / f"{shop.name}.json"
    file.write_text(file.read_text().replace('"loopback"', '"public"'))
    assert fetched("photo/1.svg").status_code == 404


def test_a_job_query_is_led_to_the_job_boards_and_downloaded_with_its_columns(page, server, serve):
    server.learn(serve(Shop()))
    with demo_sites() as sites:
        server.client.post("/api/shops", json={"home": sites.job_board, "domain": "jobs"})
        page.goto("/?q=developer")
        page.get_by_role("link", name="Search in Jobs").click()
        expect(page.get_by_label("Order")).to_be_visible()
        expect(page.get_by_label("Salary", exact=True)).to_have_count(0)
        assert all(map(downloaded(page)[0].get, ("company", "location", "salary")))


def test_specifications_filter_the_products_and_stand_side_by_side(page, server):
    with serving(Dishwashers()) as shop:
        describe(server.bot, shop)
        page.goto("/?q=quiet+dishwasher")
        expect(page.get_by_text("ordered by noise, lowest first")).to_be_visible()
        page.get_by_role("combobox", name="Noise level").select_option(label="44 dB (2)")
        expect(page.get_by_role("article")).to_have_count(2)
        for box in page.get_by_role("checkbox", name="Compare").all():
            box.check()
        with page.expect_popup() as opened:
            page.get_by_role("button", name="Compare the ticked products").click()
        expect(opened.value.get_by_role("row", name="Noise level").get_by_role("cell")).to_have_text(["44 dB"] * 2)
        expect(opened.value.get_by_role("row", name="Best offer")).to_contain_text("380 USD")
