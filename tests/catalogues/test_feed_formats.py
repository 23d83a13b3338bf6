import csv
import json
from dataclasses import replace

import pytest
from itemadapter import ItemAdapter
from lxml import etree
from openpyxl import load_workbook
from scrapy.http import XmlResponse
from zyte_common_items import Product

from shopbot_scrapy.reading.markup.syndication import feed_offers
from tests.catalogues.warehouse import Warehouse, gtin_of
from tests.plumbing import describe
from tests.support import Bot, serving

TITLE = "=Alder & Sons' kettle"
FEEDS = ("zyte.jsonl:zyte", "google.xml:merchant", "feed.xlsx", "feed.csv", "feed.xml")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    bot, shop = Bot(tmp_path_factory.mktemp("formats")), Warehouse(1)
    shop.goods = [replace(shop.goods[0], title=TITLE)]
    with serving(shop):
        describe(bot, shop)
        done = bot.crawl("catalogue", *(f"-O{bot.folder / feed}" for feed in FEEDS), shop=shop.name)
    assert done.returncode == 0, done.stderr
    return bot.folder


def test_zytes_schema_knows_every_field(folder):
    written = json.loads((folder / "zyte.jsonl").read_text())
    product = Product.from_dict(written)
    assert not product._unknown_fields_dict
    assert ItemAdapter(product).asdict().keys() >= written.keys()
    assert (product.name, product.price, product.currency, product.availability) == (TITLE, "10.00", "USD", "InStock")
    assert (product.gtin[0].type, product.gtin[0].value) == ("gtin13", gtin_of(0))
    assert (product.additionalProperties[1].name, product.breadcrumbs[0].name) == ("Colour", "Kitchen")
    assert product.metadata.get_date_downloaded_parsed().tzinfo


def test_a_merchant_feed_reads_back(folder):
    [offer] = feed_offers(XmlResponse("http://shop.example/", body=(folder / "google.xml").read_bytes()))
    assert (offer.title, offer.price, offer.currency) == (TITLE, 10, "USD")
    assert (offer.gtin, offer.availability) == (gtin_of(0), "in_stock")


def test_a_workbook_has_numbers_and_no_formulas(folder):
    header, row = load_workbook(folder / "feed.xlsx").active.rows
    cells = {name.value: cell for name, cell in zip(header, row, strict=True)}
    assert (cells["title"].value, cells["title"].data_type) == (TITLE, "s")
    assert (cells["price"].value, cells["gtin"].value) == (10, gtin_of(0))


def test_a_specifications_name_stays_text_in_xml_and_csv(folder):
    assert etree.parse(folder / "feed.xml").findtext(".//specs/value/name") == "Net weight (g)"
    [row] = csv.DictReader((folder / "feed.csv").read_text().splitlines())
    assert (row["title"], json.loads(row["specs"])["Net weight (g)"]) == (f"'{TITLE}", "900")
