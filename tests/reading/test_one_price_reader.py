import json
from decimal import Decimal

import pytest
from scrapy.http import HtmlResponse, TextResponse

from shopbot_scrapy import Wrapper, read_product
from shopbot_scrapy.reading.results.json_wrapper import JsonWrapper


def in_a_list(shown):
    page = HtmlResponse("http://shop.test/", body=f"<li><h3>Mug</h3><p>{shown}</p></li>", encoding="utf-8")
    return Wrapper(records="li", title=("h3",), price=("p",)).extract(page)[0]


def on_a_product_page(shown):
    body = f"<h1>Mug</h1><p>{shown}</p><button>Add to cart</button>"
    return read_product(HtmlResponse("http://shop.test/mug", body=body, encoding="utf-8"))


def in_json(shown):
    answer = TextResponse("http://shop.test/", body=json.dumps([{"name": "Mug", "price": shown}]), encoding="utf-8")
    return JsonWrapper(records="@", title="name", price="price").extract(answer)[0]


@pytest.mark.parametrize("read", [in_a_list, on_a_product_page, in_json])
@pytest.mark.parametrize(
    ("shown", "price", "regular", "highest"),
    [
        ("$20 Save $5", 20, None, None),
        ("Was $30, now $20", 20, 30, None),
        ("<del>&euro;30</del> <ins>&euro;20</ins>", 20, 30, None),
        ("$20 or $4/month", 20, None, None),
        ("2,90 € (1,45 €/kg)", Decimal("2.90"), None, None),
        ("$18 – $31", 18, None, 31),
        ("Only 79p", Decimal("0.79"), None, None),
    ],
)
def test_every_source_chooses_the_same_amount(read, shown, price, regular, highest):
    offer = read(shown)
    assert (offer.price, offer.regular_price, offer.max_price) == (price, regular, highest)


@pytest.mark.parametrize(("shown", "price"), [("-,79", "0.79"), ("15.00 - 42.00", "15"), ("20.00 (save 5.00)", "20")])
def test_json_needs_no_currency_sign(shown, price):
    assert in_json(shown).price == Decimal(price)
