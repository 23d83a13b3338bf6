import sqlite3
from contextlib import closing
from decimal import Decimal

import pytest

from shopbot_scrapy.items import Offer, ShopReport
from shopbot_scrapy.storage.database import FILE_NAME
from shopbot_scrapy.storage.history import listings_of, load_history, record_prices
from shopbot_scrapy.storage.listing_keys import listing_of
from shopbot_scrapy.storage.watch_records import Rule
from shopbot_scrapy.storage.watches import load_memories, load_watches
from shopbot_scrapy.watching.rules import review
from shopbot_scrapy.web.views import charts
from tests.support import ROOT

SHOP, SEARCH = "shop.example", "https://shop.example/search?q=kettle"
OLD_KEY, STORED_AT = "46c51afea6d5de86", 1796126400


def offer(title="Alder kettle", link="item/1", price="12.50", **facts):
    url = f"https://shop.example/{link}" if link else SEARCH
    facts = {"currency": "EUR", "match": "exact", "search_url": SEARCH} | facts
    return Offer(shop=SHOP, title=title, url=url, price=Decimal(price), **facts)


def prices(folder, listing):
    return [str(point.price) for point in load_history(folder, [listing])]


def test_a_listing_keeps_each_price_once_a_day_whatever_search_found_it(tmp_path):
    for now, price in enumerate(["20.00", "20.00", "18.50"]):
        listing, _ = record_prices(tmp_path, [offer(link=f"k?q={now}", price=price), Offer(title="Unpriced")], now)
    assert prices(tmp_path, listing) == ["20.00", "18.50"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (offer(), offer("Alder kettle - SALE")),
        (offer(), offer("Wasserkocher")),
        (offer(link="item/Alder-kettle/pos=1"), offer(link="item/Alder-kettle/pos=2")),
        (offer(link="item/Alder-kettle/pos=1"), offer("SALE: Alder kettle", "item/Alder-kettle/pos=2")),
        (offer(link="p/kettle?_pos=1"), offer("Alder kettle (sale)", "p/kettle?_pos=4")),
        (offer(link="product.php?id=1&s=kettle"), offer(link="product.php?id=1&s=alder")),
        (offer(), offer(link="products/alder-kettle")),
        (offer(), offer(sku="A-1", condition="new")),
        (offer(sku="A-1"), offer("Kettle, alder", "new/address", sku="A-1")),
        (offer(link=None), offer(link=None, price="9")),
    ],
)
def test_a_listing_outlasts_a_change(tmp_path, before, after):
    keys = [record_prices(tmp_path, [seen], 0) for seen in (before, before, after)]
    assert keys[0] == keys[2] == listings_of(tmp_path, [after])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (offer(), offer(link="item/2")),
        (offer(link="product.php?id=1"), offer("Alder kettle XL", "product.php?id=2")),
        (offer(link="product.php?id=1"), offer(link="product.php?id=2")),
        (offer("Kettle, red", "p/kettle?variant=1"), offer("Kettle, blue", "p/kettle?variant=2")),
        (offer(link=None), offer("Birch kettle", None)),
        (offer(condition="new"), offer(link="outlet/alder", condition="used")),
        (offer(link="a", attributes={"company": "Orla"}), offer(link="b", attributes={"company": "Varn"})),
    ],
)
def test_another_listing_is_not_taken_for_a_change(tmp_path, before, after):
    keys = [record_prices(tmp_path, [seen], 0) for seen in (before, before, after)]
    assert keys[0] != keys[2]


def test_namesakes_whose_links_keep_changing_are_told_apart_by_price(tmp_path):
    first = record_prices(tmp_path, [offer(link="go/ab", price="10"), offer(link="go/cd", price="30")], 0)
    second = record_prices(tmp_path, [offer(link="go/ef", price="30"), offer(link="go/gh", price="10")], 1)
    assert first == second[::-1] != second


@pytest.fixture
def upgraded(tmp_path):
    """A database of version 3, which has the kettle under the title of a sale too."""
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as database, database:
        database.executescript((ROOT / "tests/formats/database_3.sql").read_text())
        row = [listing_of(offer("Alder kettle - SALE")), 20787, "9.00", "EUR", STORED_AT - 86400, SHOP]
        database.execute("INSERT INTO prices VALUES (?, ?, ?, ?, ?, ?)", row)
    return tmp_path


def test_the_lines_of_former_keys_join_up(upgraded):
    on_sale = offer("Alder kettle - SALE", price="8.00", sku="read-since")
    for day, seen in enumerate([offer(price="13.00", sku="read-since"), on_sale], 1):
        assert record_prices(upgraded, [seen], STORED_AT + day * 86400) == [OLD_KEY]
    sale_key = listing_of(offer("Alder kettle - SALE"))
    assert prices(upgraded, OLD_KEY) == prices(upgraded, sale_key) == ["9.00", "12.50", "13.00", "8.00"]


@pytest.mark.parametrize(
    ("rule", "offers", "count"),
    [
        (Rule("below", Decimal(15), "EUR"), [offer(sku="read-since")], 0),
        (Rule("below", Decimal(15), "EUR"), [offer("Retitled", "moved")], 0),
        (Rule("new"), [offer("Retitled", "moved", "11")], 0),
        (Rule("new"), [offer(), offer("Birch kettle", "item/2")], 1),
        (Rule("drop", Decimal(10)), [offer(price="10")], 1),
    ],
)
def test_the_first_check_after_an_upgrade_tells_only_of_real_changes(upgraded, rule, offers, count):
    memory = load_memories(upgraded, load_watches(upgraded))[1]
    by_listing = dict(zip(record_prices(upgraded, offers, STORED_AT + 1), offers, strict=True))
    memory, news = review(rule, memory, by_listing, [ShopReport(shop=SHOP, outcome="ok")])
    assert len(news) == count
    assert review(rule, memory, by_listing, []).news == []


def test_a_list_that_proves_partial_after_an_upgrade_has_nothing_new_at_its_end(upgraded):
    memory, told = load_memories(upgraded, load_watches(upgraded))[1], []
    for titles in (["Alder kettle", "Further down"], ["On top", "Alder kettle"]):
        offers = [
            offer(title, "item/1" if "Alder" in title else title, position=n) for n, title in enumerate(titles, 1)
        ]
        by_listing = dict(zip(record_prices(upgraded, offers, STORED_AT + 1), offers, strict=True))
        memory, news = review(Rule("new"), memory, by_listing, [ShopReport(shop=SHOP, outcome="ok", partial=True)])
        told += [line.partition(" at ")[0] for line in news]
    assert told == ["On top"]


def test_each_change_within_a_day_is_kept_with_its_time_and_its_stock(tmp_path):
    seen = [("134.50", "in_stock"), ("134.50", "in_stock"), ("110.00", "out_of_stock"), ("134.50", "in_stock")]
    for hour, (price, stock) in enumerate(seen):
        offer = Offer(shop="s", title="Tent", price=Decimal(price), availability=stock)
        listings = record_prices(tmp_path, [offer], hour * 3600)
    points = load_history(tmp_path, listings)
    assert [(one.seen_at / 3600, str(one.price)) for one in points] == [(0, "134.50"), (2, "110.00"), (3, "134.50")]
    assert charts(points)[0].best == points[0]
