import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from shopbot_scrapy.demo.server import DEMO_QUERY, demo_sites
from tests.support import PRODUCTS, Answer, Shop
from tests.web.support import SlowShop, heading

KETTLE = PRODUCTS[0]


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


def test_a_shop_is_removed_and_brought_back(page, server, serve):
    shop, questions = server.learn(serve(Shop())), []
    server.watch({"q": "kettle", "shops": shop.name}, "new")
    page.on("dialog", lambda dialog: (questions.append(dialog.message), dialog.accept()))
    page.goto("/shops")
    page.get_by_role("button", name="Remove").click()
    page.get_by_role("button", name="Undo removal").click()
    expect(page.get_by_role("region", name=shop.name)).to_be_visible()
    assert re.search(r"These use it: watch \d+ \(kettle\)", questions[0])


def test_a_page_of_a_known_shop_offers_to_learn_it_again(page, server, serve):
    shop = server.learn(serve(Shop()))
    page.goto("/shops")
    page.get_by_label("A shop's home page").fill(f"{shop.home}search?q=kettle")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Learn it again").click()
    expect(page.get_by_role("button", name="Undo relearning")).to_be_visible()
    assert len(server.client.get("/api/shops").json()) == 1


def test_results_and_errors_come_into_view_and_cover_nothing(page, server, serve):
    server.learn(serve(Shop()))
    page.set_viewport_size({"width": 360, "height": 400})
    page.goto("/shops")
    page.get_by_text("Rename").click()
    page.get_by_label("New name").fill("a,b")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_be_in_viewport()
    field, error = page.get_by_label("New name").bounding_box(), page.get_by_role("alert").bounding_box()
    assert field["y"] + field["height"] <= error["y"]

    page.get_by_text("Correct a field").click()
    page.get_by_label("Searching for").fill("kettle")
    page.get_by_label("should be").fill("10.00")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Nothing changed")).to_be_in_viewport()
