"""One run of a catalogue against the next."""

import json
from dataclasses import replace
from decimal import Decimal

import pytest

from tests.catalogues.warehouse import Warehouse, priced, run, stock_of
from tests.support import Answer, Shop


def test_changes_are_what_is_new_changed_or_gone(bot, known):
    shop = known(Warehouse())
    last, shop.goods = shop.goods[-1], shop.goods[:-1]
    assert {offer["change"] for offer in run(bot, shop, "--changes").offers} == {"new"}
    gone, cheaper, *others = shop.goods
    shop.goods = [replace(cheaper, price=Decimal("1.00")), *others, last]
    found = {offer["title"]: offer["change"] for offer in run(bot, shop, "--changes").offers}
    assert found == {gone.title: "gone", cheaper.title: "changed", last.title: "new"}
    assert run(bot, shop, "--changes").offers == []


def test_a_page_that_fails_makes_the_feed_partial_and_its_product_has_not_gone(bot, known):
    run(bot, shop := known(Warehouse(), front=lambda: "<h1>Welcome</h1>"))
    shop.faults["/item/4"] = Answer("Sorry", 500)
    done = run(bot, shop, "--changes")
    assert (done.returncode, done.offers) == (0, [])
    assert "not whole: 1 page could not be read" in done.stderr
    shop.faults.clear()
    assert run(bot, shop, "--changes").offers == []


COLLAPSES = {
    "its products fell from 30 to 10": lambda shop: shop.goods.__delitem__(slice(10, None)),
    "every product is sold out at once": lambda shop: shop.sold_out.update(range(30)),
    "a GTIN fell from 100% to 0%": lambda shop: setattr(shop, "product_page", Shop().product_page),
}


@pytest.mark.parametrize("reason", COLLAPSES)
def test_a_collapse_fails_and_leaves_the_good_file_until_it_is_accepted(bot, known, reason):
    good = run(bot, shop := known(Warehouse())).offers
    COLLAPSES[reason](shop)
    for _ in range(2):
        done = run(bot, shop)
        assert (done.returncode, done.offers, reason in done.stderr) == (1, good, True)
    assert priced(run(bot, shop, "--accept").offers) == stock_of(shop)
    assert run(bot, shop).returncode == 0


def test_shops_check_makes_the_same_comparison(bot, known):
    shop = known(Warehouse())
    description = bot.description(shop) | {"known_queries": ["kettle"]}
    (bot.learned / f"{shop.name}.json").write_text(json.dumps(description))
    run(bot, shop)
    assert bot.shopbot("shops", "check", "-s", "DOWNLOAD_DELAY=0").returncode == 0
    shop.sold_out.update(range(30))
    done = bot.shopbot("shops", "check", "-s", "DOWNLOAD_DELAY=0")
    assert (done.returncode, "every product is sold out at once" in done.stdout + done.stderr) == (1, True)


def changes(bot, shop):
    return {offer["sku"]: offer["change"] for offer in run(bot, shop, "--changes").offers}


def test_a_product_that_no_list_names_has_gone_only_if_it_cannot_be_bought(bot, known):
    run(bot, shop := known(Warehouse(), front=lambda: "<h1>Welcome</h1>"))
    shop.unmapped, shop.sold_out = {3, 4}, {4}
    assert changes(bot, shop) == {"W4": "gone"}
    assert "perhaps not whole: 1 offer of the run before" in run(bot, shop).stderr


def test_a_notice_in_a_products_place_is_believed_the_second_time(bot, known):
    run(bot, shop := known(Warehouse(), front=lambda: "<h1>Welcome</h1>"))
    shop.faults = {"/item/3": "<h1>Back soon</h1>", "/item/4": "<h1>No longer sold</h1>"}
    assert changes(bot, shop) == {}
    del shop.faults["/item/3"]
    assert changes(bot, shop) == {"W4": "gone"}


@pytest.mark.parametrize("fault", [Answer("Sorry", 500), "<h1>Back soon</h1>"])
def test_a_card_that_stands_in_for_a_page_is_no_change(bot, known, fault):
    run(bot, shop := known(Warehouse(), has_sitemap=False))
    shop.faults["/item/4"] = fault
    assert changes(bot, shop) == {}
    shop.faults.clear()
    assert changes(bot, shop) == {}


def test_changes_are_refused_in_a_format_that_cannot_tell_them(bot, known):
    done = run(bot, known(Warehouse()), "--changes", "--format", "zyte")
    assert (done.returncode, "cannot say that a product has gone" in done.stderr) == (2, True)
