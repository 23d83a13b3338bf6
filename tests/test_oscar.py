"""Learning and shopping at django-oscar, replayed offline. record_oscar.py says how to record it anew."""

import pytest

from tests.cassette import through
from tests.record_oscar import CATALOGUE, PROBES, QUERIES, recorded_home
from tests.support import Bot


@pytest.fixture(scope="module")
def bot(tmp_path_factory):
    bot = Bot(tmp_path_factory.mktemp("oscar"))
    done = bot.crawl("learn", *through("oscar"), home=recorded_home(), probes=PROBES)
    assert done.returncode == 0 and "the form GET" in done.stderr, done.stderr
    return bot


def test_it_is_learned_from_nothing_but_its_address(tmp_path):
    done = Bot(tmp_path).crawl("learn", *through("oscar"), home=recorded_home())
    assert done.returncode == 0 and "the form GET" in done.stderr, done.stderr


@pytest.mark.parametrize("query", QUERIES)
def test_the_offers_are_the_catalogues_cheapest_first_and_sold_out_last(bot, query):
    stocked = [product for product in CATALOGUE if set(query.split()) <= set(product["title"].lower().split())]
    search = bot.shop(query, *through("oscar"))
    (report,) = search.reports.values()
    assert (search.status, report["outcome"], report["partial"]) == (0, "ok" if stocked else "no_results", False)
    assert [(offer["title"], offer["price"], offer["currency"], offer["availability"]) for offer in search.offers] == [
        (product["title"], product["price"], "USD", "in_stock" if product["in_stock"] else "out_of_stock")
        for product in sorted(stocked, key=lambda product: (not product["in_stock"], float(product["price"])))
    ]
    assert all(offer["title"].lower().replace(" ", "-") in offer["url"] for offer in search.offers)
