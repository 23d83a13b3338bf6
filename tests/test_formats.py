"""What ShopBot has once stored stays usable. Never edit the files in formats/: a new format gets new ones."""

import json
import sqlite3
import time
from contextlib import closing
from dataclasses import replace
from decimal import Decimal
from typing import get_args

import msgspec
import pytest
from scrapy.http import HtmlResponse, TextResponse

from shopbot_scrapy.items import Offer, Product
from shopbot_scrapy.search.lookup import Cell
from shopbot_scrapy.shops.settings import set_shop
from shopbot_scrapy.storage.access import Access, load_access
from shopbot_scrapy.storage.batches import Batch
from shopbot_scrapy.storage.catalogue import load_snapshot, search_catalogue
from shopbot_scrapy.storage.database import FILE_NAME, migrations, transaction
from shopbot_scrapy.storage.deliveries import Delivery, load_deliveries
from shopbot_scrapy.storage.descriptions import Correction, decode_description
from shopbot_scrapy.storage.history import load_history, record_prices
from shopbot_scrapy.storage.hosts import Host, load_hosts
from shopbot_scrapy.storage.journals import load_journal
from shopbot_scrapy.storage.learned import LearnedShops
from shopbot_scrapy.storage.listing_keys import listing_of
from shopbot_scrapy.storage.lists import Checkpoint, Decision, SavedList, load_decisions, load_lists
from shopbot_scrapy.storage.outbox import claim_alert
from shopbot_scrapy.storage.past_prices import past_prices
from shopbot_scrapy.storage.statistics import ShopStatistics, load_statistics
from shopbot_scrapy.storage.undo import forget_shop, latest_change, remove_shop, undo
from shopbot_scrapy.storage.vocabularies import load_vocabularies
from shopbot_scrapy.storage.watch_records import Plan, Rule, Seen, Verdict
from shopbot_scrapy.storage.watches import load_memories, load_watches, settle_check
from shopbot_scrapy.ways.registry import AnyWay
from shopbot_scrapy.ways.way import Question
from tests.support import ROOT

FORMATS = ROOT / "tests" / "formats"
LEARNED = LearnedShops(FORMATS)
SHOP, HOME, STORED_AT = "shop.example", "https://shop.example/", 1796126400
KETTLE = Offer(
    shop=SHOP,
    title="Alder kettle",
    url=f"{HOME}item/1",
    price=Decimal("12.50"),
    currency="EUR",
    availability="in_stock",
)


def essentials(offer):
    return offer.title, offer.url, offer.price, offer.currency


def test_every_way_to_ask_has_a_file_that_survives_saving():
    descriptions = list(map(LEARNED.load, LEARNED.names()))
    assert {type(description.ask) for description in descriptions} == set(get_args(AnyWay))
    assert [decode_description(one.encode().decode()) for one in descriptions] == descriptions


@pytest.mark.parametrize(
    ("name", "page", "method", "url", "body"),
    [
        ("form", 1, "POST", f"{HOME}search", b"in=all&q=blue+kettle&by=Zo%EB&binding=2"),
        ("url", 2, "GET", f"{HOME}find/blue-kettle?start=20", b""),
        ("route", 2, "POST", f"{HOME}api", b'{"q":"blue kettle","page":1}'),
    ],
)
def test_a_plain_way_makes_the_same_request(name, page, method, url, body):
    request = LEARNED.load(name).ask.request(Question("blue kettle", {"author": "Zoë", "format": "Paperback"}), page)
    assert (request.method, request.url, request.body) == (method, url, body)


def test_the_browser_and_the_catalogue_start_at_the_same_pages():
    assert LEARNED.load("browser").ask.address.address("kettle") == f"{HOME}#/search/kettle"
    assert LEARNED.load("catalogue").ask.starts == (HOME, f"{HOME}sitemap.xml")


def test_the_wrappers_read_the_same_offer():
    card = '<li class="product"><h3><a href="/item/1">Alder kettle</a></h3><span>12,50</span><p>Ann</p></li>'
    (in_html,) = LEARNED.load("form").read.extract(HtmlResponse(HOME, body=card, encoding="utf-8"))
    answer = '{"hits": [{"id": 1, "name": "Alder kettle", "cents": 1250, "stock": 3}]}'
    (in_json,) = LEARNED.load("route").read.extract(TextResponse(HOME, body=answer, encoding="utf-8"))
    assert essentials(in_html) == essentials(in_json) == essentials(KETTLE)
    assert (in_html.attributes, in_json.availability) == ({"author": "Ann"}, "in_stock")


def test_a_persons_choices_are_kept():
    form, url = LEARNED.load("form"), LEARNED.load("url")
    assert (form.domain, form.corrections) == ("books", (Correction("price", "12,50", "kettle"),))
    assert (url.obey_robots, url.network) == (False, "private")


@pytest.mark.parametrize("name", LEARNED.names())
def test_a_learned_file_opens_whole(name):
    def holds(read, stored):
        if not isinstance(stored, dict):
            return json.loads(msgspec.json.encode(read)) == stored
        parts = read if isinstance(read, dict) else msgspec.structs.asdict(read)
        return all(holds(parts[key], value) for key, value in stored.items() if key not in ("version", "kind"))

    stored = json.loads(LEARNED.path(name).read_bytes())
    assert holds(LEARNED.load(name), stored)
    assert (LEARNED.summary(name).home, LEARNED.summary(name).ask.kind) == (HOME, stored["ask"]["kind"])


@pytest.fixture(params=sorted(FORMATS.glob("*.sql")), ids=lambda dump: dump.stem)
def folder(request, tmp_path):
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as database:
        database.executescript(request.param.read_text())
    return tmp_path


def test_what_is_known_of_shops(folder):
    host = Host("https://shop.example", "Disallow: /cart", STORED_AT, STORED_AT + 60)
    assert load_hosts(folder) == {host.origin: host}
    assert load_statistics(folder) == {SHOP: ShopStatistics(SHOP, 1, 0, 0.5, "ok", "1 offer", STORED_AT)}
    assert load_vocabularies(folder) == {SHOP: {"kettle": 2}}
    assert Batch(folder, [SHOP, "other.example"], "").learned() == {SHOP}


@pytest.mark.parametrize("folder", [FORMATS / "database_7.sql"], indirect=True, ids=["database_7"])
def test_a_persons_lists_and_settings_and_unfinished_work(folder, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: STORED_AT + 60)
    LearnedShops(folder).save(SHOP, LEARNED.load("form"))
    own = Product(row=2, name=KETTLE.title, gtin="4006381333931", price=Decimal(14), currency="EUR")
    assert load_lists(folder) == {"kitchen": SavedList([own], {"shops": SHOP}, ["1 product"])}
    assert load_decisions(folder) == [Decision(own.gtin, SHOP, KETTLE.url, True)]
    assert load_deliveries(folder) == {SHOP: Delivery(Decimal("4.90"), Decimal(40))}
    assert load_access(folder) == {SHOP: (HOME, Access({"X-Key": "${TRADE_KEY}"}, {"region": "north"}))}
    assert essentials(load_watches(folder)[0].best) == essentials(KETTLE)
    assert msgspec.json.decode(Checkpoint(folder, "run").load()[0, SHOP], type=Cell).offers == [KETTLE]
    assert [answer.body for answer in load_journal(folder, SHOP)] == [b"<p>Hello"]
    assert latest_change(LearnedShops(folder), SHOP, LEARNED.load("form")) == undo(LearnedShops(folder), SHOP)
    assert LearnedShops(folder).load(SHOP).corrections == ()


def test_a_catalogue(folder):
    assert load_snapshot(folder, SHOP).oldest == STORED_AT
    assert search_catalogue(folder, SHOP, "kettle").offers == [KETTLE]


def test_an_offer_still_finds_its_history(folder):
    (point,) = load_history(folder, [listing_of(KETTLE)])
    assert (point.seen_at, point.price, point.currency) == (STORED_AT, KETTLE.price, "EUR")


def test_a_watch_with_its_memory_and_an_unsent_alert(folder):
    (watch,) = load_watches(folder)
    assert watch.plan == Plan({"q": "kettle"}, Rule("below", Decimal(15), "EUR"), minutes=60)
    remembered = {}

    def judge(memory):
        remembered.update(memory.listings)
        return Verdict(memory, [])

    settle_check(folder, watch, STORED_AT + 1, "checked", judge)
    assert remembered == {listing_of(KETTLE): Seen(KETTLE.price, "EUR", "in_stock")}
    assert "12.50 EUR" in claim_alert(folder, STORED_AT, number=1).body


def test_removing_a_shop_clears_its_rows_and_keeps_its_prices(folder):
    shops = LearnedShops(folder)
    shops.save(SHOP, LEARNED.load("catalogue"))
    remove_shop(shops, SHOP)
    forget_shop(shops, SHOP)
    assert not (shops.names() or load_statistics(folder) or search_catalogue(folder, SHOP, "kettle").offers)
    assert load_history(folder, [listing_of(KETTLE)])


def test_an_old_database_gets_the_present_schema_and_loses_no_row(folder, tmp_path_factory):
    def tables(database):
        names = [name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        return {name: [column[1] for column in database.execute(f"PRAGMA table_info({name})")] for name in names}

    def counts(database, names):
        return {name: database.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in names}

    with closing(sqlite3.connect(folder / FILE_NAME)) as old:
        before = {name.replace("_corrections", "_changes"): rows for name, rows in counts(old, tables(old)).items()}
    with transaction(folder) as migrated, transaction(tmp_path_factory.mktemp("new")) as new:
        assert tables(migrated) == tables(new)
        assert counts(migrated, before) == before
        assert migrated.execute("PRAGMA user_version").fetchone()[0] == len(migrations())


def test_a_renamed_shop_takes_all_its_records_along(folder):
    shops = LearnedShops(folder)
    shops.save(SHOP, LEARNED.load("catalogue"))
    set_shop(shops, SHOP, name="Corner")
    assert list(load_statistics(folder)) == list(load_vocabularies(folder)) == ["Corner"]
    assert [offer.title for offer in search_catalogue(folder, "Corner", "kettle").offers] == [KETTLE.title]
    assert [memory.shops for memory in load_memories(folder, load_watches(folder)).values()] == [{"Corner"}]
    record_prices(folder, [replace(KETTLE, shop="Corner", price=Decimal(11))], STORED_AT + 86400)
    assert [(one.shop, one.price) for one in past_prices(folder, "kettle")] == [
        ("Corner", KETTLE.price),
        ("Corner", 11),
    ]
