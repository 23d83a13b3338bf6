import csv
import shutil
from dataclasses import replace

import pytest
from playwright.sync_api import expect, sync_playwright

from shopbot_scrapy.demo.server import DEMO_QUERY, demo_sites
from tests.support import PRODUCTS, Shop, expected
from tests.web.support import PATIENCE, Receiver, SaleShop, SlowShop

expect.set_options(timeout=PATIENCE * 1000)
KETTLE = PRODUCTS[0]


@pytest.fixture
def page(server):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(base_url=str(server.client.base_url))
        page.set_default_timeout(PATIENCE * 1000)
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
        assert errors == []


@pytest.fixture
def slow_shop(server, serve):
    """Learned beside one that answers at once."""
    slow = serve(SlowShop())
    server.learn(serve(Shop()))
    server.learn(slow)
    return slow


def heading(page, name):
    return page.get_by_role("heading", name=name, exact=True)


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

    page.get_by_role("link", name=KETTLE.title).click()
    page.get_by_role("link", name="Price history").click()
    expect(heading(page, "Lowest seen 8.00 USD")).to_be_visible()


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
    download = server.client.get(page.get_by_role("link", name="Download CSV").get_attribute("href"))
    assert sorted((row["title"], row["price"]) for row in csv.DictReader(download.iter_lines())) == expected("kettle")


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


def test_a_field_is_corrected_and_the_shop_removed(page, server, serve):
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
    expect(page.get_by_role("status")).to_have_text(f"Learned {shop.name}")
    assert title() == "Birch kettle no. 5"

    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Remove").click()
    expect(heading(page, "No shops yet")).to_be_visible()


class MarkupShop(Shop):
    def card(self, product):
        return super().card(replace(product, title=f"={product.title} &lt;em&gt;new&lt;/em&gt;"))


def test_a_shops_text_stays_text_in_the_page_and_in_a_spreadsheet(page, server, serve):
    server.learn(serve(MarkupShop()))
    page.goto("/?q=alder kettle")
    download = server.client.get(page.get_by_role("link", name="Download CSV").get_attribute("href"))
    assert next(csv.DictReader(download.iter_lines()))["title"].startswith("'=Alder")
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
