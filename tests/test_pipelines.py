"""A user's item pipeline has its say in every job."""

import json
from dataclasses import replace

import pytest
from scrapy.exceptions import DropItem

from shopbot_scrapy.storage.learned import LearnedShops
from shopbot_scrapy.storage.outbox import load_alerts
from tests.lists.rivals import Rival
from tests.plumbing import description_of


class Discount:
    """Half price at Ann's."""

    def process_item(self, item):
        if item.shop == "ann":
            item.price /= 2
        return item


class DiscountOnACopy:
    def process_item(self, item):
        return Discount().process_item(replace(item))


class Boycott:
    def process_item(self, item):
        if item.shop == "bob":
            raise DropItem("not from Bob")
        return item


repricing = pytest.mark.parametrize("pipeline", [Discount, DiscountOnACopy])


@pytest.fixture(autouse=True)
def shops(bot, serve):
    shops = {"ann": serve(Rival()), "bob": serve(Rival())}
    for (name, shop), price in zip(shops.items(), ("30.00", "20.00"), strict=True):
        shop.stock({"Alder kettle": price})
        LearnedShops(bot.learned).save(name, description_of(shop.home))
    (bot.folder / "list.csv").write_text("Name;Price\nAlder kettle;18.00\n")
    return shops


def through(pipeline, order=100):
    return "-s", f"ITEM_PIPELINES={json.dumps({f'{__name__}.{pipeline.__name__}': order})}"


def run(bot, pipeline, *command, order=100):
    done = bot.shopbot(*command, "--json", "-s", "DOWNLOAD_DELAY=0", *through(pipeline, order))
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def totals(offers):
    return [(offer["shop"], offer["total"]) for offer in offers]


@repricing
@pytest.mark.parametrize("order", [100, 900])
def test_a_search_totals_and_ranks_a_repriced_offer_anew(bot, pipeline, order):
    expected = [("ann", "15.00"), ("bob", "20.00")]
    assert totals(run(bot, pipeline, "shop", "kettle", order=order)) == expected
    assert totals(bot.shop("kettle", *through(pipeline, order)).offers) == expected


@repricing
def test_a_repriced_offer_comes_within_the_price_range(bot, pipeline):
    assert totals(bot.shop("kettle", *through(pipeline), max_price=16).offers) == [("ann", "15.00")]


def test_a_search_shows_no_dropped_offer(bot):
    assert totals(run(bot, Boycott, "shop", "kettle")) == [("ann", "30.00")]


@repricing
def test_a_price_list_ranks_a_repriced_offer_anew(bot, pipeline):
    [row] = run(bot, pipeline, "compare", bot.folder / "list.csv")
    assert (row["lowest_shop"], row["lowest_price"], row["gap"], row["rank"]) == ("ann", "15.00", "3.00", 2)
    assert totals(row["offers"]) == [("ann", "15.00"), ("bob", "20.00")]


def test_a_price_list_has_no_price_for_a_dropped_offer(bot):
    [row] = run(bot, Boycott, "compare", bot.folder / "list.csv")
    assert (row["lowest_shop"], row["sellers"], row["shops"]["bob"]["price"]) == ("ann", 1, None)


@pytest.mark.parametrize(("pipeline", "total"), [(Discount, "15.00"), (DiscountOnACopy, "15.00"), (Boycott, "30.00")])
def test_a_basket_is_planned_anew(bot, pipeline, total):
    basket = run(bot, pipeline, "basket", bot.folder / "list.csv")
    assert totals(basket["orders"]) == [("ann", total)]
    assert [line["offer"]["price"] for line in basket["orders"][0]["items"]] == [total]
    assert basket["total"] == total


def alerts_after_a_check(bot, *options):
    assert bot.shopbot("watch", "run", "--all", "-s", "DOWNLOAD_DELAY=0", *options).returncode == 0
    return "\n".join(alert.body for alert in load_alerts(bot.learned))


def watch(bot, shop, is_page, limit):
    target = shop.link("Alder kettle") if is_page else "kettle"
    assert bot.shopbot("watch", "add", target, f"--below={limit}", "--currency=USD").returncode == 0


@repricing
@pytest.mark.parametrize("is_page", [False, True])
def test_a_watch_fires_at_the_new_price(bot, shops, pipeline, is_page):
    watch(bot, shops["ann"], is_page, 16)
    assert alerts_after_a_check(bot) == ""
    assert "Alder kettle at ann: 15.00 USD" in alerts_after_a_check(bot, *through(pipeline))


@pytest.mark.parametrize("is_page", [False, True])
def test_a_dropped_offer_fires_no_watch(bot, shops, is_page):
    watch(bot, shops["bob"], is_page, 25)
    assert alerts_after_a_check(bot, *through(Boycott)) == ""
    assert "Alder kettle at bob: 20.00 USD" in alerts_after_a_check(bot)


def test_a_scheduled_list_goes_through_the_pipelines(bot):
    run(bot, Boycott, "compare", bot.folder / "list.csv", "--save", "mine")
    bot.shopbot("lists", "schedule", "mine")
    assert alerts_after_a_check(bot) == ""
    assert "at ann: 15.00 USD against your 18.00" in alerts_after_a_check(bot, *through(Discount))
