import json
import time

import openpyxl
import pytest

from shopbot_scrapy.lists.price_sheet import MARK
from shopbot_scrapy.storage.lists import load_decisions
from shopbot_scrapy.storage.outbox import load_alerts
from shopbot_scrapy.storage.watches import load_watches
from tests.lists.rivals import QUICKLY, run, statuses

LIST = "SKU,Name,Price,Cost\nK1,Alder kettle,12,9\nT1,Birch toaster,25,20\nB1,Cedar blender,40,30"


@pytest.fixture
def ann(bot, rivals):
    """With the list saved as `kitchen`, and compared once."""
    ann, bob = rivals
    ann.stock({"Alder kettle": "10.00", "Birch toaster": "30.00", "Cedar blender": "45.00"})
    bob.stock({"Alder kettle": "11.00"})
    run(bot, "compare", LIST, "--save", "kitchen", "--follow")
    return ann


def stored(bot, *options):
    return json.loads(bot.shopbot("lists", "show", "kitchen", "--json", *options).stdout)


def test_the_latest_table_is_shown_with_no_request(bot, ann):
    ann.asked.clear()
    bot.shopbot("shops", "set", "ann", "--name", "Anna")
    [row] = stored(bot, "--undercut")
    assert (row["sku"], row["lowest_shop"], row["margin_percent"], ann.asked) == ("K1", "Anna", "25.0", [])


def test_changes_are_since_each_shop_last_answered(bot, ann):
    ann.status = 500
    assert "since" not in bot.shopbot("compare", "--list", "kitchen", *QUICKLY).stdout
    ann.status = 200
    ann.stock({"Alder kettle": "10.00", "Birch toaster": "24.00"})
    shown = bot.shopbot("compare", "--list", "kitchen", *QUICKLY).stdout
    assert [line.strip() for line in shown[shown.index("New undercuts") :].splitlines()] == [
        "New undercuts since the run before:",
        "Birch toaster at ann: 24.00 USD against your 25.00, a gap of 1.00 (4.2%)",
        "Moved since the run before:",
        "Birch toaster at ann: 24.00 USD, was 30.00 USD",
        "No longer listed since the run before:",
        "Cedar blender at ann: no longer listed, was 45.00 USD",
    ]


@pytest.mark.parametrize("product", ["K1", "alder", "Alder kettle"])
def test_a_decision_changes_the_stored_table_at_once_and_is_undone(bot, ann, product):
    assert bot.shopbot("matches", "reject", product, ann.link("Alder kettle")).returncode == 0
    assert stored(bot)[0]["lowest_shop"] == "bob"
    bot.shopbot("matches", "forget", product, ann.link("Alder kettle"))
    assert stored(bot)[0]["lowest_shop"] == "ann"


def test_a_decision_that_fits_no_row_or_several_is_refused(bot, ann):
    run(bot, "compare", "SKU,Name\nA,Alder kettle steel\nB,Alder kettle steel")
    refusals = [bot.shopbot("matches", "reject", typed, ann.link("Alder kettle")) for typed in ("Z9", "steel")]
    assert [done.returncode for done in refusals] == [2, 2]


def test_a_decision_belongs_to_one_of_two_rows_with_one_name(bot, ann):
    text = "SKU,Name\nA,Birch toaster\nB,Birch toaster"
    run(bot, "compare", text)
    bot.shopbot("matches", "reject", "B", ann.link("Birch toaster"))
    assert statuses(run(bot, "compare", text, "--json"), "ann") == ["matched", "not_stocked"]


def test_a_marked_workbook_is_loaded_back(bot, ann):
    bot.shopbot("lists", "show", "kitchen", "-o", file := bot.folder / "marked.xlsx")
    book = openpyxl.load_workbook(file)
    column = [cell.value for cell in book["Details"][1]].index(MARK) + 1
    for line, mark in ((2, "No"), (4, "yes")):
        book["Details"].cell(line, column, mark)
    book.save(file)
    assert "2 new decisions" in bot.shopbot("matches", "load", file).stderr
    assert statuses(stored(bot), "ann") == ["not_stocked", "confirmed", "matched"]


def test_a_list_follows_its_file_and_outlasts_it(bot, ann):
    (bot.folder / "list.csv").write_text(LIST.replace("12,9", "13,9"))
    bot.shopbot("compare", "--list", "kitchen", *QUICKLY)
    (bot.folder / "list.csv").unlink()
    assert "as its file was last read" in bot.shopbot("compare", "--list", "kitchen", *QUICKLY).stdout
    assert stored(bot)[0]["own_price"] == "13"


def test_another_list_is_not_saved_over_it_unasked(bot, ann):
    assert run(bot, "compare", "Zephyr fan", "--save", "kitchen").returncode == 2
    assert run(bot, "compare", "Zephyr fan", "--save", "kitchen", "--replace").returncode == 0


def test_a_schedule_at_a_time_of_day_stores_its_table_and_repeats_no_news(bot, ann):
    run(bot, "compare", f"{LIST}\nK2,Alder kettle,9,5", "--save", "kitchen")
    bot.shopbot("lists", "schedule", "kitchen", "--at", "7:00")
    assert time.localtime(load_watches(bot.learned)[0].next_check)[3:5] == (7, 0)
    ann.stock({"Alder kettle": "8.00"})
    for _ in range(2):
        bot.shopbot("watch", "run", "--all", *QUICKLY)
    assert (len(load_alerts(bot.learned)), stored(bot)[0]["lowest_price"]) == (1, "8.00")


def test_a_run_in_which_a_shop_fails_leaves_the_whole_table(bot, ann):
    run(bot, "compare", LIST, "-o", file := bot.folder / "prices.csv")
    whole, ann.status = file.read_bytes(), 500
    run(bot, "compare", LIST, "-o", file)
    assert (file.read_bytes(), b"shop failed" in (bot.folder / "prices.incomplete.csv").read_bytes()) == (whole, True)


def test_scheduling_again_changes_the_schedule(bot, ann):
    for options in (("--every", "60"), ("--at", "7pm"), ()):
        done = bot.shopbot("lists", "schedule", "kitchen", *options)
    assert ([watch.plan.at for watch in load_watches(bot.learned)], "Changed" in done.stderr) == (["19:00"], True)
    assert "not '13pm'" in bot.shopbot("lists", "schedule", "kitchen", "--at", "13pm").stderr


def test_a_page_that_is_not_there_is_not_confirmed(bot, ann):
    done = bot.shopbot("matches", "confirm", "K1", f"{ann.home}item/99", *QUICKLY)
    assert (done.returncode, "has no page" in done.stderr, load_decisions(bot.learned)) == (2, True, [])
    ann.status = 500
    done = bot.shopbot("matches", "confirm", "K1", ann.link("Alder kettle"), *QUICKLY)
    assert (done.returncode, "could not be checked" in done.stderr) == (0, True)


@pytest.mark.parametrize(("rows", "status"), [("", "unsure"), ("\nAlder K200 kettle white,30", "not_stocked")])
def test_a_delisting_is_told_though_a_sibling_remains(bot, rivals, rows, status):
    ann, _ = rivals
    ann.stock({"Alder K200 kettle black": "30.00", "Alder K200 kettle white": "31.00"})
    run(bot, "compare", f"Name,Price\nAlder K200 kettle black,30{rows}", "--save", "kitchen")
    del ann.products[0]
    shown = bot.shopbot("compare", "--list", "kitchen", *QUICKLY).stdout
    assert ("black at ann: no longer listed" in shown, statuses(stored(bot), "ann")[0]) == (True, status)


def test_a_rejection_is_no_delisting(bot, rivals):
    ann, _ = rivals
    ann.stock({"Alder K200 kettle black": "30.00", "Alder K200 kettle white": "31.00"})
    for _ in range(2):
        run(bot, "compare", "Name,Price\nAlder K200 kettle black,30", "--save", "kitchen")
    bot.shopbot("matches", "reject", "black", ann.link("Alder K200 kettle black"))
    assert "no longer listed" not in bot.shopbot("lists", "show", "kitchen").stdout


def test_a_used_product_is_held_against_used_ones(bot, rivals):
    ann, bob = rivals
    ann.stock({"Alder K200 kettle": "30.00", "Alder K200 kettle, refurbished": "20.00"})
    bob.stock({"Alder K200 kettle": "18.00"})
    text = "id\ttitle\tcondition\nA\tAlder K200 kettle\tnew\nB\tAlder K200 kettle\trefurbished"
    assert [row["lowest_price"] for row in run(bot, "compare", text, "--json")] == ["18.00", "20.00"]


def test_an_unknown_price_header_is_answered_with_the_option(bot, rivals):
    assert "--column price=" in run(bot, "compare", "Name,Ticket\nAlder kettle,12").stderr
