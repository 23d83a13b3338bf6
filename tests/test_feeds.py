import csv
import json
from dataclasses import replace
from html import escape
from xml.etree import ElementTree

import pytest

from tests.support import Bot, Shop, matching, serving

FORMULA = '=HYPERLINK("x") kettle'
MARKUP = "Café <b>kettle</b> & co"
CHEAPEST_FIRST = sorted(str(product.price) for product in matching("kettle"))


class AwkwardShop(Shop):
    def card(self, product):
        title = {"Alder kettle": FORMULA, "Birch kettle": escape(MARKUP)}.get(product.title, product.title)
        return super().card(replace(product, title=title))


@pytest.fixture(scope="module")
def bot(tmp_path_factory):
    bot = Bot(tmp_path_factory.mktemp("feeds"))
    with serving(AwkwardShop()) as shop:
        assert bot.learn(shop).returncode == 0
        yield bot


def search(bot, words, names, *options):
    """The text of each feed that one search writes."""
    feeds = [part for name in names for part in ("-O", bot.folder / name)]
    done = bot.crawl("shop", *feeds, *options, q=words)
    assert done.returncode == 0, done.stderr
    return {name: (bot.folder / name).read_text(encoding="utf-8") for name in names}


@pytest.fixture(scope="module")
def feeds(bot):
    return search(bot, "kettle", ["offers.json", "offers.jsonl", "offers.csv", "offers.xml"])


def rows_of(name, text):
    match name.partition(".")[2]:
        case "json":
            return json.loads(text)
        case "jsonl":
            return [json.loads(line) for line in text.splitlines()]
        case "csv":
            return list(csv.DictReader(text.splitlines()))
    return [{field.tag: field.text for field in item} for item in ElementTree.fromstring(text)]


@pytest.mark.parametrize("name", ["offers.json", "offers.jsonl", "offers.csv", "offers.xml"])
def test_the_cheapest_comes_first_and_text_stays_text(feeds, name):
    rows = rows_of(name, feeds[name])
    assert [row["price"] for row in rows] == CHEAPEST_FIRST
    assert MARKUP in [row["title"] for row in rows]


def test_only_a_spreadsheet_has_its_formulas_marked_as_text(feeds):
    cells = [cell for row in rows_of("offers.csv", feeds["offers.csv"]) for cell in row.values()]
    assert f"'{FORMULA}" in cells
    assert not any(cell.startswith("=") for cell in cells)
    assert FORMULA in [offer["title"] for offer in json.loads(feeds["offers.json"])]


def test_an_empty_feed_is_still_well_formed(bot):
    empty = search(bot, "trombone", ["none.json", "none.jsonl", "none.xml"])
    assert (empty["none.json"], empty["none.jsonl"]) == ("[]", "")
    assert rows_of("none.xml", empty["none.xml"]) == []


def test_json_has_the_fields_and_the_indent_asked_for(bot):
    options = ("-s", "FEED_EXPORT_FIELDS=price", "-s", "FEED_EXPORT_INDENT=4")
    text = search(bot, "kettle", ["prices.json"], *options)["prices.json"]
    assert json.loads(text) == [{"price": price} for price in CHEAPEST_FIRST]
    assert '\n    "price"' in text
