import csv

import pytest

from tests.lists.rivals import QUICKLY, run


def orders_in(basket):
    return {
        order["shop"]: ([line["product"] for line in order["items"]], order["shipping"]) for order in basket["orders"]
    }


def test_a_basket_weighs_prices_against_delivery(bot, rivals):
    ann, bob = rivals
    ann.stock({"Alder kettle": "15.00", "Birch toaster": "11.00", "Cedar blender": "50.00"})
    bob.stock({"Alder kettle": "15.50", "Birch toaster": "9.00", "Cedar blender": "30.00"})
    bot.shopbot("shops", "set", "ann", "--shipping", "6", "--free-from", "40")
    text = "2 x kettle\nBirch toaster\nCedar blender\nZephyr fan"
    unknown = run(bot, "basket", text, "--json")
    assert (unknown["total"], unknown["unknown_shipping"]) == ("70.00", ["bob"])
    assert [(each["product"], each["reason"]) for each in unknown["missing"]] == [("Zephyr fan", "no shop has it")]

    bot.shopbot("shops", "set", "bob", "--shipping", "3")
    bob.stock({"Alder kettle": "18.00", "Birch toaster": "9.00", "Cedar blender": "30.00"})
    basket = run(bot, "basket", text, "--json")
    assert orders_in(basket) == {"ann": (["kettle", "Birch toaster"], "0"), "bob": (["Cedar blender"], "3")}
    assert (basket["total"], basket["best_single_shop"]["shop"], basket["saving"]) == ("74.00", "bob", "4.00")
    assert "Total: 78.00 USD with delivery, in 1 order." in run(bot, "basket", text, "--max-shops", "1").stdout


def test_a_basket_is_planned_again_when_a_page_says_sold_out(bot, rivals):
    ann, bob = rivals
    ann.stock({"Alder kettle": "10.00"})
    bob.stock({"Alder kettle": "12.00"})
    ann.sold_out = {"Alder kettle"}
    assert orders_in(run(bot, "basket", "Alder kettle", "--json")) == {"bob": (["Alder kettle"], None)}


def bought(line):
    return sorted((item["offer"]["shop"], item["offer"]["title"], item["quantity"]) for item in line["items"])


@pytest.mark.parametrize(
    ("typed", "packs"),
    [
        ("3 kg rice", [("ann", "Rice 2 kg", 1), ("bob", "Rice 1 kg", 1)]),
        ("rice 1 kg", [("bob", "Rice 1 kg", 1)]),
        ("12 eggs", [("bob", "Eggs 6 Pack", 2)]),
        ("2 packs of eggs", [("bob", "Eggs 6 Pack", 2)]),
        ("4 eggs", [("bob", "Eggs 6 Pack", 1)]),
        ("6 bananas", [("ann", "Bananas 5 Pack", 1), ("ann", "Bananas Loose", 1)]),
        ("3 toasters", [("ann", "Birch toaster", 3)]),
        ("7 Up", [("bob", "7 Up 330 ml", 1)]),
        ("5 carrots", []),
        ("2 l eggs", []),
        ("501 toaster", []),
    ],
)
def test_the_cheapest_packs_that_cover_a_line(bot, rivals, typed, packs):
    ann, bob = rivals
    ann.stock({"Rice 1 kg": "2.00", "Rice 2 kg": "3.00", "Bananas 5 Pack": "0.80", "Bananas Loose": "0.20"})
    ann.stock({one.title: one.price for one in ann.products} | {"Birch toaster": "9.00", "Eggs 15 Pack": "3.50"})
    bob.stock({"Rice 1 kg": "1.80", "Eggs 6 Pack": "1.50", "7 Up 330 ml": "0.90", "Carrots 1 kg": "0.70"})
    plan = run(bot, "basket", typed, "--json")
    assert (bought(plan["lines"][0]), [one["product"] for one in plan["missing"]]) == (packs, [] if packs else [typed])


def test_a_plain_line_buys_the_cheapest_ordinary_pack_and_names_a_better_value(bot, rivals):
    ann, _ = rivals
    ann.stock({"Gravy Salt 128 g": "0.50", "Table Salt 250 g": "0.60", "Table Salt 1 kg": "0.90"})
    shown = " ".join(run(bot, "basket", "salt").stdout.split())
    assert all(part in shown for part in ("1 × Table Salt 250 g", "2.40/kg", "better value: Table Salt 1 kg"))


def test_a_price_for_a_sheet_is_no_better_value_than_one_for_a_roll(bot, rivals):
    rivals[0].stock({"Toilet Paper 4 Rolls": "2.00", "Toilet Paper 8 x 150 Sheets": "6.00"})
    [line] = run(bot, "basket", "toilet paper", "--json")["lines"]
    assert (bought(line), line["notes"]) == ([("ann", "Toilet Paper 4 Rolls", 1)], [])


def test_a_pick_is_remembered_for_any_count_until_it_is_taken_back(bot, rivals):
    ann, bob = rivals
    ann.stock({"Alder kettle": "10.00"})
    bob.stock({"Birch kettle": "30.00"})
    bot.shopbot("matches", "pick", "1 x kettle", bob.link("Birch kettle"))
    [line] = run(bot, "basket", "2 x kettle", "--json")["lines"]
    assert (bought(line), line["alternatives"][0]["title"]) == ([("bob", "Birch kettle", 2)], "Alder kettle")
    bot.shopbot("matches", "pick", "kettle")
    assert bought(run(bot, "basket", "kettle", "--json")["lines"][0]) == [("ann", "Alder kettle", 1)]


def test_a_basket_is_saved_planned_again_and_written(bot, rivals):
    run(bot, "basket", "2 x Alder kettle\nZephyr fan", "--save", "week", "--shops", "bob")
    assert bot.shopbot("basket", "--list", "week", "-o", bot.folder / "plan.csv", *QUICKLY).returncode == 0
    rows = list(csv.DictReader((bot.folder / "plan.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [(row["Line"], row["Shop"], row["Cost"]) for row in rows] == [
        ("2 x Alder kettle", "bob", "20.00"),
        ("Zephyr fan", "", ""),
        ("Delivery", "bob", "unknown"),
        ("Total", "", "20.00"),
    ]


@pytest.mark.parametrize("command", ["basket", "compare"])
def test_a_recording_is_replayed(bot, rivals, command):
    def totals(answer):
        return answer["total"] if command == "basket" else [row["lowest_price"] for row in answer]

    recorded = run(bot, command, "Alder kettle", "--json", "--record", bot.folder / "r")
    for shop in rivals:
        shop.status = 500
    assert totals(run(bot, command, "Alder kettle", "--json", "--replay", bot.folder / "r")) == totals(recorded)


def test_another_basket_is_not_saved_over_one_unasked(bot, rivals):
    calls = [("Alder kettle",), ("Birch toaster",), ("Birch toaster", "--replace")]
    assert [run(bot, "basket", *call, "--save", "week").returncode for call in calls] == [0, 2, 0]
