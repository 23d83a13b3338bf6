"""Amounts that are easily taken for the price, or missed."""

import json
from decimal import Decimal
from html import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scrapy.http import HtmlResponse, TextResponse, XmlResponse

from shopbot_scrapy import Wrapper, read_product
from shopbot_scrapy.induction.correction import correct
from shopbot_scrapy.reading.markup.syndication import feed_offers, sitemap_in
from shopbot_scrapy.reading.products.product import read_with_variants

BUY = "<button>Add to cart</button>"
CARDS = Wrapper(records="//li", title=("a",), url=("a",), price=("b",), currency="USD")


def page(html, url="http://shop.test/tent"):
    return HtmlResponse(url, body=f"<html><body>{html}</body></html>", encoding="utf-8")


def card(terms, more=""):
    return CARDS.extract(page(f'{more}<ul><li><a href="/1">Tent</a> {terms}</li></ul>'))[0]


def declared(offers):
    node = {"@type": "Product", "name": "Tent", "offers": offers}
    return f'<script type="application/ld+json">{json.dumps(node)}</script>'


@pytest.mark.parametrize(
    ("terms", "price"),
    [
        ("<span>£34.90</span> <span>£29.90 with a club card</span>", "34.90"),
        ("<b><div>€</div><div>12.</div><div>49</div></b>", "12.49"),
        ("<b>12.8万円</b>", "128000"),
        ("<b>3万9800円</b>", "39800"),
        ("<b>3万500円</b>", "30500"),
        ("<b>5만 2천원</b>", "52000"),
        ("<b>$ 450 mil</b>", "450000"),
        ("<b>Rp 1,5 jt</b>", "1500000"),
        ("<b>$9 mil spec</b>", "9"),
        ("<b>Net $21.90, Gross $27.37</b>", "27.37"),
    ],
)
def test_a_cards_price(terms, price):
    assert card(terms).price == Decimal(price)


def test_a_subscription_is_not_the_price():
    options = ("Repeat delivery £15.64", "One-time purchase £18.40")
    terms = "".join(f'<label><input type="radio" name="option"> {text}</label>' for text in options)
    assert card(terms).price == read_product(page(f"<h1>Tent</h1><form>{terms}{BUY}</form>")).price == Decimal("18.40")


@pytest.mark.parametrize(
    ("terms", "more"), [("<b>$21.00</b> CAD", ""), ("<b>$21.00</b>", declared({"price": 21, "priceCurrency": "CAD"}))]
)
def test_a_shop_may_change_its_dollar(terms, more):
    assert card(terms, more).currency == "CAD"


@pytest.mark.parametrize(("end", "price"), [("2001-01-31", 30), ("2999-01-31", 20)])
def test_a_sale_ends(end, price):
    dates = f"<sale_price_effective_date>2001-01-01T00:00Z/{end}T23:59+0100</sale_price_effective_date>"
    item = f"<item><title>Tent</title><price>30.00 EUR</price><sale_price>20.00 EUR</sale_price>{dates}</item>"
    assert feed_offers(XmlResponse("http://shop.test/", body=f"<rss>{item}</rss>".encode()))[0].price == price
    prices = [{"price": 20, "validThrough": end}, {"price": 30, "priceType": "StrikethroughPrice"}]
    assert read_product(page(f"<h1>Tent</h1>{declared({'priceSpecification': prices})}{BUY}")).price == price


def test_a_stale_date_alone_ends_no_price():
    assert (
        read_product(page(f"<h1>Tent</h1>{declared({'price': 20, 'priceValidUntil': '2001-01-31'})}{BUY}")).price == 20
    )


def shipped(amount, country):
    return {"shippingRate": {"value": amount}, "shippingDestination": {"addressCountry": country}}


def test_delivery_is_to_the_country_of_the_currency():
    offer = {"price": 20, "priceCurrency": "GBP", "shippingDetails": [shipped(0, "US"), shipped("7.95", "GB")]}
    assert read_product(page(f"<h1>Tent</h1>{declared(offer)}{BUY}")).shipping == Decimal("7.95")


def test_another_sellers_delivery_is_not_added():
    offers = [{"price": 20, "shippingDetails": shipped(9, "US")}, {"price": 22, "shippingDetails": shipped(0, "US")}]
    offer = read_product(page(f'<h1>Tent</h1><p class="price">$25.00</p>{declared(offers)}{BUY}'))
    assert (offer.price, offer.shipping) == (25, None)


@pytest.mark.parametrize("label", ["Pre-order now", "Předobjednat"])
def test_the_button_tells_a_preorder(label):
    markup = declared({"price": 20, "availability": "InStock"})
    assert (
        read_product(page(f"<h1>Tent</h1>{markup}<p>In stock</p><button>{label}</button>")).availability == "preorder"
    )


@pytest.mark.parametrize("label", ["Restocking in 2 weeks", "Expected 15 January", "In stock on 12 March"])
def test_a_date_is_not_stock(label):
    assert read_product(page(f'<h1>Tent</h1><p class="price">$20</p><p>{label}</p>')).availability != "in_stock"


def test_an_anchor_selects_a_variant():
    markup = declared([{"price": 80, "url": "/tent#small"}, {"price": 150, "url": "/tent#large"}])
    offer = read_product(page(f'<h1>Tent</h1><p class="price">$80</p>{markup}{BUY}', "http://shop.test/tent#large"))
    assert (offer.title, offer.price) == ("Tent, large", 150)


def test_a_sitemap_may_be_plain_text():
    response = TextResponse("http://shop.test/map.txt", body=b"http://shop.test/1\r\nhttp://shop.test/2\r\n")
    assert sitemap_in(response).urls == ["http://shop.test/1", "http://shop.test/2"]


def test_a_person_may_want_the_price_without_tax():
    row = '<li><a href="/{0}">Tent {0}</a> <i>£{0}0.00 ex VAT</i> <b>£{0}2.00 inc VAT</b></li>'
    listed = page(f"<ul>{''.join(map(row.format, (1, 2, 3)))}</ul>")
    corrected = correct(CARDS, listed, "tent", "price", "20.00")
    assert [offer.price for offer in corrected.extract(listed)] == [10, 20, 30]


ODD = st.sampled_from([None, "", "S", "L / Red", "http://[", "?a=1", "#x", "9.50", 950, -1, 0, True, [], {"a": 1}])
KEYS = st.sampled_from(["id", "option1", "title", "name", "price", "sku", "url", "barcode", "available", "attributes"])


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.dictionaries(KEYS, ODD), max_size=3))
def test_any_list_of_variants_can_be_read(nodes):
    data = json.dumps(nodes)
    form = f'<form data-product_variations="{escape(data)}"><input value="950">{BUY}</form>'
    html = f'<h1>Tent</h1><p class="price">$9.50</p>{form}{declared(nodes)}<script>variants = {data}</script>'
    product, variants = read_with_variants(page(html))
    assert product.price and all(variant.title.startswith("Tent, ") for variant in variants)
