import pytest
from playwright.sync_api import expect

from tests.lists.rivals import Rival
from tests.support import ROOT
from tests.web.support import PATIENCE, SlowShop
from tests.workbooks import workbook

PRICES = workbook([["Name", "Price"], ["Alder kettle", 12], ["<b>Zephyr</b> fan", 5]])


@pytest.fixture
def rivals(server, serve):
    ann, bob = server.learn(serve(Rival())), server.learn(serve(Rival()))
    for shop, name, price in ((ann, "ann", "10.00"), (bob, "bob", "14.00")):
        server.client.patch(f"/api/shops/{shop.name}", json={"name": name, "shipping": 3}).raise_for_status()
        shop.stock({"Alder kettle": price, "Birch toaster": "20.00"})
    return ann, bob


def test_the_api_does_all_three_jobs(server, rivals):
    client, (_, bob) = server.client, rivals
    rows = client.post("/api/compare", content=PRICES).json()
    assert [(row["lowest_price"], row["rank"]) for row in rows] == [("10.00", 2), (None, None)]
    assert "not stocked" in client.post("/api/compare?format=csv&column=name=What", content="What\nZephyr fan").text
    assert client.post("/api/basket?max_shops=1", content="2 x Alder kettle\nBirch toaster").json()["total"] == "43.00"
    pasted = client.get("/api/offers", params={"q": bob.link("Alder kettle")}).json()["pasted"]
    assert (pasted["amount"], pasted["shop"]) == ("4.00", "ann")
    refusal = client.post("/api/compare", content="Name;Price\nMug;1.234")
    assert (refusal.status_code, "line 2" in refusal.json()["detail"]) == (400, True)


@pytest.mark.parametrize("kind", ["xls", "ods"])
def test_other_kinds_of_workbook(server, rivals, kind):
    """Each has a title above its header, and a GTIN as a number. The ODS file ends with a million empty rows."""
    content = (ROOT / f"tests/spreadsheets/products.{kind}").read_bytes()
    products = server.client.put(f"/api/lists/{kind}", content=content).json()["products"]
    assert [(one["name"], one["gtin"], one["price"]) for one in products] == [
        ("Alder kettle, steel", "0012345678905", "1249.9"),
        ("Zoë's mug", None, "4.5"),
    ]


def test_a_wrong_upload_leaves_the_saved_list(server, rivals):
    client = server.client
    saved = client.put("/api/lists/kitchen", content=PRICES).json()
    assert "ZZZ" in client.put("/api/lists/kitchen?currency=ZZZ", content="Mug").json()["detail"]
    assert "not a form" in client.put("/api/lists/kitchen", files={"file": b"Name\nMug"}).json()["detail"]
    assert client.get("/api/lists").json()["kitchen"] == saved


def test_a_comparison_outlasts_a_reload_and_is_not_started_twice(page, server, serve):
    shop = server.learn(serve(SlowShop()))
    server.client.put("/api/lists/kettles", content="Alder kettle").raise_for_status()
    shop.asked.clear()
    with shop.stalling():
        page.goto("/compare?list=kettles#start")
        assert shop.stalled.wait(PATIENCE)
        page.reload()
        expect(page.get_by_role("heading", name="Comparing")).to_be_visible()
        with page.expect_response("**/start"):
            page.get_by_role("button", name="Compare").click()
    page.set_viewport_size({"width": 320, "height": 700})
    expect(page.get_by_text("10.00", exact=True)).to_be_visible()
    assert [request.path for request in shop.asked].count("/search") == 1


def test_a_shop_is_renamed_on_the_page(page, rivals):
    page.goto("/shops")
    card = page.get_by_role("region", name="ann")
    card.get_by_text("Rename").click()
    card.get_by_label("New name").fill("Ann's corner")
    card.get_by_role("button", name="Save").click()
    expect(page.get_by_role("heading", name="Ann's corner")).to_be_visible()


def test_a_pasted_page_is_watched_though_the_search_has_a_filter(page, rivals):
    page.goto(f"/?q={rivals[0].link('Alder kettle')}&max_price=50")
    page.get_by_role("button", name="Watch").click()
    expect(page.get_by_text("its page was read")).to_be_visible()


def test_the_pages_do_all_three_jobs(page, server, rivals):
    _, bob = rivals
    page.goto("/compare")
    page.get_by_label("Your price list").set_input_files({"name": "May #1.xlsx", "mimeType": "", "buffer": PRICES})
    page.get_by_role("button", name="Compare").click()
    expect(page.get_by_role("row", name="<b>Zephyr</b> fan")).to_contain_text("not stocked")
    page.get_by_text("10.00", exact=True).click()
    page.get_by_role("button", name="Not the same").click()
    expect(page.get_by_role("row", name="Alder kettle")).to_contain_text("1 of 2")
    page.get_by_role("region", name="Your decisions").get_by_role("button", name="Undo").click()
    expect(page.get_by_role("row", name="Alder kettle")).to_contain_text("2 of 3")
    page.get_by_label("Only undercuts").check()
    expect(page.get_by_role("heading", name="1 product, in USD")).to_be_visible()
    page.get_by_label("Or each day at").fill("07:00")
    page.get_by_role("button", name="Schedule").click()
    expect(page.get_by_role("region", name="May #1")).to_contain_text("Every day at 07:00")

    page.get_by_role("link", name="Basket").click()
    page.get_by_text("Delivery charges").click()
    terms = page.get_by_role("form", name="bob")
    terms.get_by_label("Free from").fill("40")
    terms.get_by_role("button").click()
    expect(terms.get_by_role("button")).to_have_text("Saved")
    page.get_by_label("Shopping list").fill("2 x Birch toaster")
    page.get_by_role("button", name="Plan").click()
    expect(page.get_by_role("heading", name="40.00 USD with delivery, in 1 order")).to_be_visible()

    page.goto("/")
    page.get_by_label("What to look for").fill(bob.link("Birch toaster"))
    page.keyboard.press("Enter")
    expect(page.get_by_text("No shop has it for less.")).to_be_visible()


def choose_file(page, label, name, text):
    page.get_by_label(label).set_input_files({"name": name, "mimeType": "", "buffer": text.encode()})


def test_a_column_is_picked_and_no_list_is_replaced_unasked(page, server, rivals):
    server.client.put("/api/lists/stock", content="Birch toaster")
    page.on("dialog", lambda dialog: dialog.dismiss())
    page.goto("/compare")
    choose_file(page, "Your price list", "stock.csv", "Name,Price,Our price\nAlder kettle,3,12")
    expect(page.get_by_text("could each be the price")).to_be_visible()
    page.get_by_label("Price column").select_option("Our price")
    expect(page.get_by_text("price from 'Our price'")).to_be_visible()
    page.get_by_role("button", name="Compare").click()
    expect(page.get_by_label("Its name")).to_be_focused()
    page.get_by_label("Its name").fill("spring")
    page.get_by_role("button", name="Compare").click()
    expect(page.get_by_role("row", name="Alder kettle")).to_contain_text("+2.00")
    assert server.client.get("/api/lists").json()["stock"]["products"][0]["name"] == "Birch toaster"


def test_a_basket_is_swapped_reloaded_saved_and_downloaded(page, server, rivals):
    page.goto("/basket")
    choose_file(page, "Or a file", "old.txt", "Birch toaster")
    page.get_by_label("Shopping list").fill("2 kettles")
    page.get_by_role("button", name="Plan").click()
    line = page.get_by_role("listitem", name="2 kettles")
    expect(line).to_contain_text("20.00 USD")
    line.get_by_text("Swap").click()
    line.get_by_role("button", name="Buy this").click()
    expect(line).to_contain_text("your pick")
    page.reload()
    expect(page.get_by_label("Shopping list")).to_have_value("2 kettles")
    expect(page.get_by_role("heading", name="31.00 USD with delivery")).to_be_visible()
    assert "28.00" in page.request.get(page.get_by_role("link", name="Download CSV").get_attribute("href")).text()
    page.get_by_label("Save the planned list as").fill("week")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="week")).to_be_visible()
    assert server.client.get("/api/baskets/week").json()["total"] == "31.00"


@pytest.mark.parametrize(("answer", "kept"), [("dismiss", "Alder kettle"), ("accept", "Birch toaster")])
def test_planning_changes_a_saved_basket_only_when_told_to(page, server, rivals, answer, kept):
    saved = server.client.post(f"/api/basket?save={answer}&max_shops=2&time_limit=5", content="Alder kettle")
    assert saved.is_success, saved.text
    assert server.client.post(f"/api/basket?save={answer}", content="Birch toaster").status_code == 400
    page.goto(f"/basket?name={answer}")
    with page.expect_response("**/basket/start?*") as unchanged:
        page.get_by_role("button", name="Plan").click()
    assert unchanged.value.ok
    page.on("dialog", lambda dialog: getattr(dialog, answer)())
    page.get_by_label("Shopping list").fill("Birch toaster")
    page.get_by_role("button", name="Plan").click()
    expect(page.get_by_role("listitem", name="Birch toaster")).to_be_visible()
    assert server.client.get("/api/baskets").json()[answer]["products"][0]["name"] == kept


def test_the_column_picker_opens_for_an_unknown_price_header(page, rivals):
    page.goto("/compare")
    choose_file(page, "Your price list", "stock.csv", "Name,Ticket\nAlder kettle,12")
    expect(page.get_by_label("Price column")).to_be_visible()


def test_the_api_confirms_no_page_that_is_not_there(server, rivals):
    ann, _ = rivals
    bodies = (
        {"verdict": "confirm", "product": "kettle", "url": url}
        for url in (f"{ann.home}item/9", ann.link("Alder kettle"))
    )
    assert [server.client.post("/api/matches", json=body).status_code for body in bodies] == [400, 204]
