"""Searches whose requirements are settled on product pages."""

import json

import pytest

from shopbot_scrapy.storage.store import Store
from tests.plumbing import describe
from tests.search.dishwashers import NAMES, Dishwashers
from tests.search.test_search import answer_to
from tests.support import Bot, serving


def searched(tmp_path, query, **arguments):
    return answer_to(Store(tmp_path), {"own": (shop := Dishwashers())}, {"q": query} | arguments), shop


def test_the_cheapest_that_meets_the_query_leads(tmp_path):
    answer, shop = searched(tmp_path, "dishwasher under 45 dB under 500")
    first = answer.offers[0]
    assert (first.title, first.match, first.specs["Noise level"]) == (NAMES[4], "exact", "44 dB")
    assert first.requirements == ["44 dB; you asked for under 45 dB"]
    assert answer.reading == "Read as: dishwasher; under 45 dB; price up to 500.00."
    assert shop.asked[0].values == {"q": "dishwasher"}


def test_pages_are_opened_cheapest_first_and_only_until_the_first_rows_are_known(tmp_path):
    _, shop = searched(tmp_path, "dishwasher under 45 dB")
    assert shop.opened == list(range(8))


def test_a_query_with_no_requirement_opens_only_its_first_rows(tmp_path):
    answer, shop = searched(tmp_path, "dishwasher")
    assert (shop.opened, answer.reading) == ([0, 1, 2], None)


def test_an_offer_whose_page_is_not_opened_is_only_near(tmp_path):
    answer, shop = searched(tmp_path, "dishwasher under 45 dB", check="0")
    assert (shop.opened, {offer.match for offer in answer.offers}) == ([], {"near"})
    assert "No exact match for all that you asked. These are the nearest." in answer.caveats


def test_a_wish_orders_by_its_measure_and_not_by_a_name(tmp_path):
    answer, _ = searched(tmp_path, "a quiet dishwasher")
    assert [offer.title for offer in answer.offers[:2]] == [NAMES[9], NAMES[7]]
    assert "ordered by noise, lowest first" in answer.reading


@pytest.fixture
def served(tmp_path):
    with serving(Dishwashers()) as shop:
        describe(bot := Bot(tmp_path), shop)
        yield bot, shop


def test_the_terminal_sets_the_first_products_side_by_side(served):
    done = served[0].shopbot("shop", "dishwasher", "--side-by-side", 4, "-s", "DOWNLOAD_DELAY=0")
    rows = [line.split() for line in done.stdout.splitlines()]
    assert ["≠", "Noise", "level", "54", "dB", "49", "dB", "47", "dB", "46", "dB"] in rows
    assert ["Width", "60", "cm", "60", "cm", "60", "cm", "60", "cm"] in rows


def test_a_page_that_cannot_be_read_is_named_and_left_out(served):
    bot, shop = served
    done = bot.shopbot("specs", f"{shop.home}item/0", f"{shop.home}gone", "--json", "-s", "DOWNLOAD_DELAY=0")
    table = json.loads(done.stdout)
    assert [offer["title"] for offer in table["offers"]] == [NAMES[0]]
    assert table["failures"][0].startswith(f"{shop.home}gone is left out")
