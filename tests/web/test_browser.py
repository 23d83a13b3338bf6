import codecs
import csv
import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from shopbot_scrapy.demo.server import DEMO_QUERY, demo_sites
from tests.support import PRODUCTS, Answer, Shop, expected
from tests.web.support import PATIENCE, Receiver, SaleShop, SlowShop

KETTLE = PRODUCTS[0]


@pytest.fixture
def slow_shop(server, serve):
    """Learned beside one that answers at once."""
    slow = serve(SlowShop())
    server.learn(serve(Shop()))
    server.learn(slow)
    return slow


def heading(page, name):
    return page.get_by_role("heading", name=name, exact=True)


def downloaded(page):
    """The rows of the CSV file that the page offers, which must begin as Excel needs it to."""
    content = page.request.get(page.get_by_role("link", name="Download CSV").get_attribute("href")).body()
    assert content.startswith(codecs.BOM_UTF8)
    return list(csv.DictReader(content.decode("utf-8-sig").splitlines()))


def test_a_price_drop_at_a_shop_added_in_the_browser_notifies_once(page, server, serve):
    shop, receiver, client = serve(SaleShop()), serve(Receiver()), server.client
    page.goto("/")
    page.get_by_role("link", name="Add a shop").click()
    page.get_by_label("A shop's home page").fill(shop.home)
    page.get_by_role("button", name="Learn").click()
    expect(page.get_by_role("region", name=shop.name)).to_be_visible()
    page.get_by_role("link", name="Start shopping").click()
    page.get_by_label("What to look for").fill(KETTLE.title)
    page.keyboard.press("Enter")
    expect(page.get_by_role("article").first).to_contain_text("10.00 USD")
    page.get_by_role("combobox", name="Check").select_option(label="every hour")
    page.get_by_label("Notify").fill(receiver.address)
    page.get_by_role("button", name="Watch").click()
    expect(page.get_by_role("region", name=KETTLE.title)).to_contain_text("a drop of 10% Every hour")

    client.post("/api/watches/check").raise_for_status()
    assert receiver.messages.empty()
    shop.discount = 2
    page.get_by_role("button", name="Check now").click()
    assert server.bot.shopbot("watch", "run", "--all").returncode == 0
    assert "8.00 USD, was 10.00" in receiver.messages.get(timeout=PATIENCE)
    client.post("/api/watches/check").raise_for_status()
    assert receiver.messages.empty()
    assert "secret" not in client.get("/api/watches").text + client.get("/watches").text

    page.get_by_role("link", name=KETTLE.title).first.click()
    page.get_by_role("article").get_by_role("link", name="Price history").click()
    expect(heading(page, "Lowest seen 8.00 USD")).to_be_visible()
    expect(page.get_by_text(f"{shop.name}: {KETTLE.title}, last 8.00")).to_be_visible()
    rows = [(row["shop"], row["title"], row["price"]) for row in downloaded(page)]
    rows = list(dict.fromkeys(rows))  # a price has a row for each day, and midnight may have passed
    assert rows == [(shop.name, KETTLE.title, "10.00"), (shop.name, KETTLE.title, "8.00")]


def test_a_page_is_watched_with_no_address_and_then_edited_paused_and_tested(page, server, serve):
    shop, receiver = serve(SaleShop()), serve(Receiver())
    page.goto("/watches")
    page.get_by_label("Its address").fill(f"{shop.home}item/0")
    page.get_by_role("button", name="Watch").dblclick()
    watch = page.get_by_role("region", name=KETTLE.title)
    expect(watch).to_contain_text(re.compile("next check on.*best now.*10.00 USD", re.S))
    assert len(server.client.get("/api/watches").json()) == 1

    page.goto("/shops")
    shop.discount = 2
    server.check()
    page.reload()
    page.get_by_role("link", name="Watches 1 new").click()
    expect(watch.get_by_role("list", name="Alerts")).to_contain_text("8.00 USD, was 10.00")

    watch.get_by_text("Edit").click()
    watch.get_by_label("When").select_option("below")
    watch.get_by_label("Amount").fill("5")
    watch.get_by_label("Notify").fill(receiver.address)
    watch.get_by_role("button", name="Save").click()
    expect(watch).to_contain_text("below 5 USD")
    watch.get_by_role("button", name="Send a test").click()
    expect(page.get_by_role("status")).to_have_text("Test sent")
    assert "This is a test" in receiver.messages.get_nowait()
    watch.get_by_role("button", name="Pause").click()
    expect(watch).to_contain_text("paused")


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


class TwoTitleShop(Shop):
    def card(self, product):
        return super().card(product).replace("</h3>", f'</h3><p class="long">{product.title} no. {product.id}</p>')


def test_a_field_is_corrected_and_that_is_undone(page, server, serve):
    shop = serve(TwoTitleShop())
    server.learn(shop)

    def title():
        return server.client.get("/api/offers?q=birch kettle").json()["offers"][0]["title"]

    assert title() == "Birch kettle"
    page.goto("/shops")
    page.get_by_text("Correct a field").click()
    page.get_by_label("Searching for").fill("kettle")
    page.get_by_label("one offer's").fill("title")
    page.get_by_label("should be").fill("Alder kettle no. 0")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_have_text(f"Corrected {shop.name}")
    expect(page.get_by_role("region", name="Before").get_by_role("link").first).to_have_text("Alder kettle")
    expect(page.get_by_role("region", name="After").get_by_role("link").first).to_have_text("Alder kettle no. 0")
    assert title() == "Birch kettle no. 5"

    page.reload()
    page.get_by_role("button", name="Undo correction").click()
    expect(page.get_by_role("button", name="Undo correction")).to_be_hidden()
    assert title() == "Birch kettle"


def test_a_known_shop_keeps_its_category(page, server, serve):
    shop = server.learn(serve(Shop()), domain="electronics")
    page.goto("/shops")
    page.get_by_label("A shop's home page").fill(shop.home)
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_have_text(f"Learned {shop.name}")
    assert server.bot.description(shop)["domain"] == "electronics"


def test_learning_outlasts_a_reload_but_not_the_shops_removal(page, server, serve):
    shop = server.learn(serve(SlowShop()))
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto("/shops")
    with shop.stalling():
        page.get_by_role("button", name="Relearn").click()
        expect(heading(page, f"Learning {shop.name}")).to_be_visible()
        page.reload()
        expect(heading(page, f"Learning {shop.name}")).to_be_visible()
        job = page.locator("[data-job]").get_attribute("data-job")
        page.get_by_role("button", name="Remove").click()
        expect(heading(page, "No shops yet")).to_be_visible()
    assert '"done": true' in server.client.get(f"/errands/{job}/frames").text
    assert server.client.get("/api/shops").json() == []


class HiddenSearchShop(Shop):
    search_path = "/stock"
    query_name = "wanted"

    def answer(self, request):
        return Answer("<h1>Welcome</h1>") if request.path == "/" else super().answer(request)


def test_a_shop_that_could_not_be_learned_is_taught_on_the_page(page, serve):
    shop = serve(HiddenSearchShop())
    page.goto("/shops")
    page.get_by_label("A shop's home page").fill(shop.home)
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_have_text(f"Could not learn {shop.name}")
    expect(page.locator("main")).not_to_contain_text("`")
    page.get_by_label("I searched for").fill("kettle")
    page.get_by_label("Address of the results").fill(f"{shop.home}stock?wanted=kettle")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_have_text(f"Learned {shop.name}")


class MarkupShop(Shop):
    def card(self, product):
        return super().card(replace(product, title=f"={product.title} &lt;em&gt;new&lt;/em&gt;"))


def test_a_shops_text_stays_text_in_the_page_and_in_a_spreadsheet(page, server, serve):
    server.learn(serve(MarkupShop()))
    page.goto("/?q=alder kettle")
    assert downloaded(page)[0]["title"].startswith("'=Alder")
    expect(heading(page, "=Alder kettle <em>new</em>")).to_be_visible()


def test_find_more_shops_offers_one_to_learn(page, server):
    with demo_sites() as sites:
        for home in sites.shops:
            assert server.client.post("/api/shops", json={"home": home}).json()[0]["outcome"] == "ok"
        page.goto(f"/?q={DEMO_QUERY}")
        expect(heading(page, "6 offers")).to_be_visible()
        page.get_by_role("button", name="Find more shops").click()
        page.locator(f'button[value="{sites.hidden_shop}"]').click()
        expect(page.locator("#learning")).to_contain_text("Aurio")
        assert sites.hidden_shop in server.client.get("/api/shops").text


@pytest.mark.parametrize(("words", "cause"), [("xyzzy", "none of your shops has an offer"), ("kettle", "no new shop")])
def test_find_more_shops_says_why_it_found_none_and_takes_a_page_to_start_from(page, server, serve, words, cause):
    server.learn(serve(Shop()))
    page.goto(f"/?q={words}")
    page.get_by_role("button", name="Find more shops").click()
    expect(page.locator("#scouting")).to_contain_text(cause)
    expect(page.locator("#scouting")).not_to_contain_text("`")
    other = serve(Shop())
    other.front = lambda: other.product_page(replace(KETTLE, title=words))
    page.get_by_label("Pages to start from").fill(other.home)
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Learn it")).to_have_attribute("value", other.home)
