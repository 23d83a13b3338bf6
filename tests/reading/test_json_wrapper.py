import json
from decimal import Decimal

import msgspec
import pytest
from scrapy.http import Response, TextResponse

from shopbot_scrapy.errors import UnreadablePageError
from shopbot_scrapy.reading.results.json_wrapper import JsonWrapper

API = "https://api.test/v1/search"
PLAIN = JsonWrapper(records="hits", title="name", price="price")


def answer(data):
    return TextResponse(API, body=json.dumps(data), encoding="utf-8")


def read(record, **fields):
    [offer] = msgspec.structs.replace(PLAIN, **fields).extract(answer({"hits": [{"name": "Mug"} | record]}), "mug")
    return offer


@pytest.mark.parametrize(
    ("value", "fields", "price"),
    [
        (19.990000000000002, {}, "19.99"),
        (2.175, {"decimal_mark": ","}, "2.175"),
        ("2.175 €", {"decimal_mark": ","}, "2175"),
        ("<span>1&nbsp;349,90 €</span>", {}, "1349.90"),
        (6450, {"minor_digits": 2}, "64.50"),
        ("6450", {"minor_digits": "digits"}, "6.450"),
        ([14, 0, None, "9.00"], {}, "9.00"),
        (20.0, {}, "20"),
    ],
)
def test_prices(value, fields, price):
    assert str(read({"price": value, "digits": 3}, **fields).price) == price


@pytest.mark.parametrize("value", [None, 0, "0.00", -1, True, "Call us", {"amount": 3}, float("nan")])
def test_what_is_no_price(value):
    assert read({"price": value}).price is None


@pytest.mark.parametrize(("was", "regular"), [(12, Decimal(12)), (9, None), ("0.00", None)])
def test_a_regular_price_is_higher_than_the_price(was, regular):
    assert read({"price": 9, "was": was}, regular_price="was").regular_price == regular


@pytest.mark.parametrize(
    ("record", "currency"), [({"price": 9, "code": "usd"}, "USD"), ({"price": "$9"}, "CAD"), ({"price": "9 €"}, "EUR")]
)
def test_currency(record, currency):
    assert read(record, currency="code", default_currency="CAD").currency == currency


@pytest.mark.parametrize(
    ("values", "state"),
    [
        ([True, 4, "4", "IN_STOCK", "Auf Lager", [False, True]], "in_stock"),
        ([False, 0, -2, "outofstock", "https://schema.org/SoldOut"], "out_of_stock"),
        ([None, "", "ask", []], "unknown"),
    ],
)
def test_stock(values, state):
    assert {read({"stock": value}, availability="stock").availability for value in values} == {state}


def test_a_title_is_plain_text():
    title = "<em>Mug</em>s &amp; __ais-highlight__cups__/ais-highlight__ &lt;3"
    assert read({"name": title}).title == "Mugs & cups <3"


def test_links():
    assert (
        read({"u": "/p?id=1&region=2"}, url="u", base_url="https://shop.test/").url
        == "https://shop.test/p?id=1&region=2"
    )
    assert read({"u": "javascript:go()"}, url="u").url is None
    assert read({"slug": "a b?"}, url_template="/p/{slug}").url == "https://api.test/p/a%20b%3F"
    assert read({}, url_template="/p/{slug}").url is None


def test_only_an_empty_list_means_nothing_found():
    answers = [{"hits": []}, {"error": "down"}, {"hits": [7]}]
    assert [PLAIN.is_failure_page(answer(data)) for data in answers] == [True, False, False]
    assert [PLAIN.extract(answer(data), "mug") for data in answers] == [[], [], []]


@pytest.mark.parametrize(
    "response", [TextResponse(API, body=b"<html>"), TextResponse(API, body=b"[" * 9999), Response(API)]
)
def test_an_answer_that_is_no_json_is_unreadable(response):
    with pytest.raises(UnreadablePageError, match="JSON"):
        PLAIN.extract(response, "mug")


def test_it_is_stored_as_short_json_and_explains_itself():
    stored = msgspec.json.encode(PLAIN)
    assert json.loads(stored) == {"kind": "json", "records": "hits", "title": "name", "price": "price"}
    assert msgspec.json.decode(stored, type=JsonWrapper).explain() == {
        "records": "hits",
        "title": "name",
        "price": "price",
    }


def test_a_mistyped_expression_is_named():
    with pytest.raises(msgspec.ValidationError, match="title is not a JMESPath expression"):
        msgspec.json.decode(b'{"kind": "json", "records": "hits", "title": "name["}', type=JsonWrapper)
