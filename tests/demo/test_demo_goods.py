"""The demo's goods as a person would ask for them, at three shops of which one is German."""

import json

import pytest

from shopbot_scrapy.demo.server import demo_sites
from tests.support import Bot

QUICKLY = ("-s", "DOWNLOAD_DELAY=0")


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    bot = Bot(tmp_path_factory.mktemp("demo"))
    with demo_sites() as sites:
        assert bot.shopbot("learn", *sites.shops, *QUICKLY).returncode == 0
        yield bot, sites


def run(demo, *arguments):
    return json.loads(demo[0].shopbot(*arguments, "--json", "--currency", "USD", *QUICKLY).stdout)


def test_a_basket_buys_each_line_new_and_of_its_kind(demo):
    lines = {
        "2 x Aurio H7": "Aurio H7",
        "4 x light bulbs": "ulb",
        "2 x kettles": "K10",
        "2 x toasters": "T2",
        "Brennet K10 kettle": "K10",
    }
    (file := demo[0].folder / "basket.txt").write_text("\n".join(lines))
    items = [item for order in run(demo, "basket", file)["orders"] for item in order["items"]]
    titles = [item["offer"]["title"] for item in sorted(items, key=lambda item: item["row"])]
    assert [word for word, title in zip(lines.values(), titles, strict=True) if word not in title] == []
    assert not any("refurbished" in title for title in titles)


@pytest.mark.parametrize(("query", "word"), [("Visquo V49", "V49"), ("Keldra K60", "60"), ("hedphones", "Aurio")])
def test_the_only_such_model_and_a_lone_slip_are_exact(demo, query, word):
    offers = run(demo, "shop", query)
    assert len({offer["shop"] for offer in offers}) > 1
    assert all(offer["match"] == "exact" and word in offer["title"] for offer in offers)


def test_a_slip_is_said_to_be_corrected(demo):
    assert "asked for 'kettle' instead" in demo[0].shopbot("shop", "ketle", *QUICKLY).stderr


def test_a_pasted_case_finds_the_other_shops_cases(demo):
    sites = demo[1]
    offers = run(demo, "shop", sites.product_page(sites.shops[1], "AU-C7"))
    assert {offer["title"].rpartition(" ")[0] for offer in offers} == {
        "Hard case for Aurio",
        "Carrying Case for Aurio",
        "Tasche für Aurio",
    }
