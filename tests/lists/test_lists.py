import csv
import json
import signal
import subprocess
import sys
import threading
import zipfile
from decimal import Decimal

from python_calamine import CalamineWorkbook

from shopbot_scrapy.items import Offer
from shopbot_scrapy.lists.price_list import unless_far_from_others
from shopbot_scrapy.search.lookup import Cell
from shopbot_scrapy.storage.database import transaction
from shopbot_scrapy.storage.watches import load_watches
from tests.lists.rivals import BARCODE, QUICKLY, Rival, run, statuses
from tests.support import PRODUCTS, ROOT


def test_a_price_list_is_compared_and_written_as_a_workbook(bot, rivals):
    ann, bob = rivals
    ann.stock(
        {"NOVA S3 2000 GB": "140.00", "Nova S3 1TB": "80.00", "=Wasserkessel Alder": "31.00", "Orla T40 Mini": "9.00"}
    )
    ann.gtins = {"=Wasserkessel Alder": BARCODE}
    bob.stock({"Nova S3 2TB": "150.00", "Case for Nova S3 2TB": "9.00", "Alder kettle": "12.00"})
    bob.gtins = {"Alder kettle": "4006381333948"}
    text = f"Name;EAN;Price\nNova S3 2TB;;145,00\nAlder kettle;{BARCODE};29,90\nZephyr fan;;5\nOrla T40;;20"
    rows = run(bot, "compare", text, "--json", "-o", bot.folder / "out.xlsx")

    assert [[offer["price"] for offer in row["offers"]] for row in rows] == [["140.00", "150.00"], ["31.00"], [], []]
    assert [(row["lowest_shop"], row["gap"], row["rank"]) for row in rows[:2]] == [
        ("ann", "5.00", 2),
        ("ann", "-1.10", 1),
    ]
    assert statuses(rows, "bob")[:3] == ["matched", "unsure", "not_stocked"]
    assert "Alder kettle" not in ann.queries

    book = CalamineWorkbook.from_path(bot.folder / "out.xlsx")
    table = [row[-2:] for row in book.get_sheet_by_name("Prices").to_python()]
    assert table[:4] == [["ann", "bob"], [140, 150], [31, "unsure"], ["not stocked"] * 2]
    assert "=Wasserkessel Alder" in [row[5] for row in book.get_sheet_by_name("Details").to_python()]
    with zipfile.ZipFile(bot.folder / "out.xlsx") as parts:
        assert ann.link("NOVA S3 2000 GB") in parts.read("xl/worksheets/_rels/sheet1.xml.rels").decode()

    history = json.loads(bot.shopbot("history", "nova", "--shop", "bob", "--json", "-o", bot.folder / "h.csv").stdout)
    assert [(price["title"], price["price"]) for price in history] == [("Nova S3 2TB", "150.00")]
    assert ",bob,Nova S3 2TB,150.00,USD," in (bot.folder / "h.csv").read_text(encoding="utf-8-sig")


def test_a_shop_that_leaves_out_the_brand_is_asked_for_the_name_alone(bot, rivals):
    ann, _ = rivals
    ann.stock({"Zephyrizer": "12.00"})
    rows = run(bot, "compare", "Name,Brand\nZephyrizer,Alder", "--json")
    assert (statuses(rows, "ann"), ann.queries[:2]) == (["matched"], ["Alder Zephyrizer", "zephyrizer"])


def test_a_shop_that_blocks_is_left_alone_and_is_not_taken_to_lack_the_products(bot, rivals):
    _, bob = rivals
    bob.status, bob.asked = 403, []
    done = run(bot, "compare", "\n".join(["=1+1", *(one.title for one in PRODUCTS[:8])]), "-o", bot.folder / "out.csv")
    rows = list(csv.DictReader((bot.folder / "out.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert (rows[0]["Product"], {row["bob"] for row in rows}) == ("'=1+1", {"shop failed"})
    assert [row["ann"] for row in rows[1:]] == [str(product.price) for product in PRODUCTS[:8]]
    assert (len(bob.queries), "bob: blocked" in done.stderr) == (1, True)


def test_later_runs_keep_to_a_persons_word(bot, rivals):
    ann, bob = rivals
    ann.stock({"Alder kettle": "10.00"})
    bob.stock({"The steel boiler": "12.00"})
    assert bot.shopbot("matches", "reject", "alder KETTLE", ann.link("Alder kettle") + "?pos=1").returncode == 0
    bot.shopbot("matches", "confirm", "Alder kettle", bob.link("The steel boiler"))
    bot.shopbot("shops", "set", "bob", "--name", "Robert")
    rows = run(bot, "compare", "Alder kettle", "--json")
    assert [(offer["shop"], offer["price"]) for offer in rows[0]["offers"]] == [("Robert", "12.00")]
    assert (statuses(rows, "ann"), statuses(rows, "Robert"), bob.queries) == (["not_stocked"], ["confirmed"], [])
    bob.stock({})
    assert statuses(run(bot, "compare", "Alder kettle", "--json"), "Robert") == ["unsure"]


def test_a_comparison_carries_on_after_ctrl_c(bot, rivals, monkeypatch):
    ann, _ = rivals
    halfway, released, results = threading.Event(), threading.Event(), ann.results

    def stalling(words, page):
        if words not in [product.title for product in PRODUCTS[:6]]:
            halfway.set()
            released.wait(60)
        return results(words, page)

    monkeypatch.setattr(ann, "results", stalling)
    text = "\n".join(product.title for product in PRODUCTS[:12])
    (bot.folder / "list.csv").write_text(text)
    options = ("--json", "--shops", "ann", "-s", "CONCURRENT_REQUESTS_PER_DOMAIN=1")
    command = [sys.executable, "-m", "shopbot_scrapy", "compare", bot.folder / "list.csv", *options, *QUICKLY]
    with subprocess.Popen(command, cwd=ROOT, env=bot.environment, stdout=subprocess.PIPE) as first:
        assert halfway.wait(120)
        first.send_signal(signal.SIGINT)
        assert statuses(json.loads(first.communicate(timeout=60)[0]), "ann") == ["matched"] * 6 + ["not_asked"] * 6
    released.set()
    ann.asked.clear()
    assert statuses(run(bot, "compare", text, *options), "ann") == ["matched"] * 12
    assert ann.queries == [product.title for product in PRODUCTS[6:12]]


def test_a_saved_list_raises_one_digest_when_something_has_changed(bot, rivals):
    ann, bob = rivals
    ann.stock({"Alder kettle": "10.00", "Birch toaster": "30.00"})
    bob.stock({"Alder kettle": "14.00"})
    run(bot, "compare", "Name,Price\nAlder kettle,12\nBirch toaster,25", "--save", "kitchen")
    assert bot.shopbot("lists", "schedule", "kitchen").returncode == 0

    def digests():
        assert bot.shopbot("watch", "run", "--all", *QUICKLY).returncode == 0
        with transaction(bot.learned) as database:
            return [body for (body,) in database.execute("SELECT body FROM alerts")]

    assert digests() == []
    bob.status = 500
    (first,) = digests()
    assert "Prices are missing from bob" in first and "New undercuts" not in first
    assert len(digests()) == 1
    bob.status = 200
    bob.stock({"Alder kettle": "11.00"})
    ann.stock({"Alder kettle": "10.00", "Birch toaster": "33.00"})
    _, second = digests()
    assert "at bob: 11.00 USD, was 14.00 USD" in second and "at ann: 33.00 USD, was 30.00 USD" in second
    assert second.count("against your") == 2 and second.index("New undercuts:") < second.index("Still undercutting")
    assert "a gap of 1.00 (9.1%)" in second and "/compare?list=kitchen" in second.splitlines()[1]
    bot.shopbot("lists", "remove", "kitchen")
    assert load_watches(bot.learned) == []


def test_a_pasted_address_is_found_by_its_barcode_and_shows_the_saving(bot, rivals, serve):
    ann, bob = rivals
    stranger = serve(Rival())
    for shop, title, price in ((stranger, "Alder kettle", "40.00"), (ann, "Kessel von Alder", "30.00")):
        shop.stock({title: price})
        shop.gtins = {title: BARCODE}
    bob.stock({"Alder kettle": "20.00"})
    bob.gtins = {"Alder kettle": "4006381333948"}
    done = bot.shopbot("shop", stranger.link("Alder kettle"), "--json", *QUICKLY)
    assert [(offer["title"], offer["match"]) for offer in json.loads(done.stdout)] == [("Kessel von Alder", "exact")]
    assert "You save 10.00 USD (25%) at ann." in done.stderr
    stranger.sold_out = {"Alder kettle"}
    done = bot.shopbot("shop", stranger.link("Alder kettle"), *QUICKLY)
    assert "sold out. It is 30.00 USD at ann. An offer at bob, for 20.00 USD, may be the same" in done.stdout
    gone = bot.shopbot("shop", f"{stranger.home}item/9", *QUICKLY)
    assert (gone.returncode, "no such page" in gone.stderr) == (1, True)


def test_a_stored_currency_and_rate_are_used_until_another_is_named(bot, rivals):
    assert "USD/AED=3.5" in bot.shopbot("rates", "--currency", "aed", "--rate", "usd/aed=3.5").stdout
    assert {(offer["total"], offer["total_currency"]) for offer in bot.shop("alder kettle").offers} == {
        ("35.00", "AED")
    }
    assert {offer["total_currency"] for offer in bot.shop("alder kettle", currency="USD").offers} == {"USD"}
    assert bot.shopbot("rates", "--rate", "SAR/QAR=1").returncode == 2


def test_offers_are_ordered_by_unit_price_on_request(bot, rivals):
    ann, bob = rivals
    ann.stock({"Chickpeas 400 g": "2.40", "Chickpea Crisps 50 g": "0.10"})
    bob.stock({"Chickpeas 400 g x 6": "12.00"})
    table = bot.shopbot("shop", "chickpea", "--sort", "unit", *QUICKLY).stdout
    assert 0 < table.index("5.00 USD/kg") < table.index("6.00 USD/kg")
    assert "Crisps" not in table


def test_a_match_far_from_the_other_shops_prices_is_unsure():
    cells = {
        shop: Cell("matched", "its title fits", [Offer(title="Nova S3", total=Decimal(total))])
        for shop, total in {"ann": 100, "bob": 110, "cy": 14}.items()
    }
    settled = unless_far_from_others(cells)
    assert [cell.status for cell in settled.values()] == ["matched", "matched", "unsure"]
    assert settled["cy"].reason == "its price is far below the other shops'"
