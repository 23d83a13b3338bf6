import re

from playwright.sync_api import expect

from tests.support import PRODUCTS, Shop
from tests.web.support import PATIENCE, Receiver, SaleShop, downloaded, heading

KETTLE = PRODUCTS[0]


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


def test_a_watchs_filters_are_shown_in_words_and_edited(page, server, serve):
    server.learn(serve(Shop()))
    number = server.watch({"q": "kettle", "max_price": "50", "currency": "USD", "in_stock": "yes"}, "new")
    page.goto("/watches")
    watch = page.get_by_role("region", name="kettle")
    expect(watch).to_contain_text("up to 50 USD, only in stock")
    watch.get_by_text("Edit").click()
    watch.get_by_label("Highest price").fill("30")
    watch.get_by_role("checkbox", name="In stock").uncheck()
    watch.get_by_role("button", name="Save").click()
    expect(watch.get_by_text("up to 30 USD", exact=True)).to_be_visible()

    server.client.patch(f"/api/watches/{number}", json={"paused": True})
    page.goto("/?q=kettle&max_price=30")
    page.get_by_label("When").select_option("new")
    page.get_by_role("button", name="Watch").click()
    expect(page.get_by_role("alert")).to_contain_text("it is paused")


def test_the_complaint_about_a_silent_server_goes_when_it_is_back(page):
    page.goto("/watches")
    page.route("**", lambda route: route.abort())
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    page.unroute("**")
    expect(page.get_by_role("alert")).to_be_hidden()
