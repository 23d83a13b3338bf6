"""What schema.org markup adds to an offer, in a list and on a product page."""

import json
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scrapy.http import HtmlResponse

from shopbot_scrapy import Wrapper, read_product

WRAPPER = Wrapper(records="li", title=("a",), url=("a",), price=("b",), currency="USD")


def page(body):
    return HtmlResponse("http://shop.test/mug", body=body, encoding="utf-8")


def script(terms, facts):
    offer = {"@type": "Offer", "price": 6, "priceCurrency": "USD"} | terms
    node = {"@type": "Product", "name": "Blue mug", "url": "/mug", "offers": offer} | facts
    return f"<script type=application/ld+json>{json.dumps(node)}</script>"


def in_a_list(terms, **facts):
    return WRAPPER.extract(page(f"{script(terms, facts)}<li><a href=/mug>Mug</a><b>$6</b>"))[0]


def on_its_page(terms, **facts):
    return read_product(page(f"{script(terms, facts)}<h1>Blue mug</h1><b>$6</b><button>Add to cart</button>"))


def rate(value, currency="USD", **details):
    return {"shippingRate": {"value": value, "currency": currency}} | details


both_readers = pytest.mark.parametrize("read", [in_a_list, on_its_page])


@both_readers
def test_codes_brand_category_and_stock(read):
    facts = {"gtin13": "4006381333931", "mpn": "K12", "brand": {"name": "Kiln"}, "category": "Mugs"}
    offer = read({"availability": "https://schema.org/InStock"}, **facts)
    assert (offer.gtin, offer.mpn, offer.brand, offer.category) == ("4006381333931", "K12", "Kiln", "Mugs")
    assert offer.availability == "in_stock"


@both_readers
@pytest.mark.parametrize("gtin", ["N/A", "0000000000000", 0])
def test_a_placeholder_is_no_gtin(read, gtin):
    assert read({}, gtin=gtin).gtin is None


@both_readers
@pytest.mark.parametrize(
    ("details", "shipping", "free_from"),
    [
        (rate("4.50"), Decimal("4.50"), None),
        (rate(0), 0, None),
        ([rate(9), rate(4)], 4, None),
        ([rate(9, shippingDestination={"addressCountry": "US"}), rate(4, shippingDestination="CA")], 9, None),
        ([rate(0, validForMemberTier={"name": "Gold"}), rate(8)], 8, None),
        ([rate(0, shippingLabel="Click & collect"), rate(8)], 8, None),
        (
            {
                "hasShippingService": [
                    {"fulfillmentType": "FulfillmentTypeCollectionPoint", "shippingConditions": rate(0)}
                ]
            },
            None,
            None,
        ),
        ({"hasShippingService": {"shippingConditions": [rate(0, numItems={"minValue": 3}), rate(8)]}}, 8, None),
        ([rate(2, orderValue={"maxValue": 5}), rate(8, orderValue={"minValue": 5, "maxValue": 500})], 8, None),
        (rate(4, "EUR"), None, None),
        (rate(0, doesNotShip=True), None, None),
        (rate(4, freeShippingThreshold={"value": 40}), 4, 40),
        ({"shippingRate": rate(4, freeShippingThreshold={"eligibleTransactionVolume": {"minPrice": 40}})}, 4, 40),
        ({"hasShippingService": {"shippingConditions": [rate(4), rate(0, orderValue={"minValue": 40})]}}, 4, 40),
    ],
)
def test_shipping_details(read, details, shipping, free_from):
    offer = read({"shippingDetails": details})
    assert (offer.shipping, offer.free_shipping_from) == (shipping, free_from)


@both_readers
def test_each_price_specification_goes_to_its_own_field(read):
    specifications = [
        {"@type": "DeliveryChargeSpecification", "price": 3},
        {"price": 4, "validForMemberTier": {"@id": "gold"}},
        {"price": 5, "eligibleQuantity": {"minValue": 3}},
        {"price": 12, "referenceQuantity": {"value": 1, "unitCode": "KGM"}},
        {"price": 8, "priceType": "https://schema.org/StrikethroughPrice"},
        {"price": 5.5, "valueAddedTaxIncluded": False},
        {"price": 6},
    ]
    offer = read({"price": None, "priceSpecification": specifications})
    assert (offer.price, offer.regular_price, offer.shipping, offer.notes) == (6, 8, 3, [])
    assert (offer.unit_price, offer.unit) == (12, "kg")


def test_microdata_in_a_card():
    facts = (
        "<meta itemprop=gtin8 content=96385074><p itemprop=offers itemscope><link itemprop=availability href=SoldOut>"
    )
    card = f"<li itemscope itemtype=https://schema.org/Product><a href=/mug itemprop=name>Mug</a><b>$6</b>{facts}"
    (offer,) = WRAPPER.extract(page(card))
    assert (offer.gtin, offer.availability) == ("96385074", "out_of_stock")


def test_markup_goes_to_no_card_but_its_own():
    cards = "<li><a href=/jug>Jug</a><b>$6</b><li><a href=/mug>Mug</a><b>$6</b>"
    assert [offer.mpn for offer in WRAPPER.extract(page(script({}, {"mpn": "K12"}) + cards))] == [None, "K12"]


NAMES = st.sampled_from(
    ["price", "value", "shippingRate", "referenceQuantity", "valueReference", "unitCode", "eligibleQuantity", "@id"]
)
LEAVES = st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["", "0", "1.2.3", "<b", "KGM"])
VALUES = st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(NAMES, inner), max_leaves=8)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(VALUES, VALUES)
def test_malformed_terms_never_cost_the_price(details, specification):
    assert in_a_list({"shippingDetails": details, "priceSpecification": specification}).price == 6


@both_readers
def test_delivery_terms_may_stand_on_the_product_or_behind_a_reference(read):
    assert read({}, shippingDetails=rate(4)).shipping == 4
    terms = rate(3, **{"@id": "#post", "@type": "OfferShippingDetails"})
    assert read({"shippingDetails": {"@id": "#post"}}, subjectOf=terms).shipping == 3


@both_readers
@pytest.mark.parametrize("facts", [{"ean": "4006381333931"}, {"gtin": "https://id.gs1.test/01/4006381333931"}])
def test_other_ways_to_give_a_gtin(read, facts):
    assert read({}, **facts).gtin == "4006381333931"


def test_declared_free_delivery_does_not_reach_below_the_shown_threshold():
    card = "<li><a href=/mug>Mug</a><b>$6</b><p>Free delivery over $50</p>"
    (offer,) = WRAPPER.extract(page(script({"shippingDetails": rate(0)}, {}) + card))
    assert (offer.shipping, offer.free_shipping_from) == (None, 50)


def test_an_instalment_is_not_the_declared_price():
    prices = [{"price": 2, "priceComponentType": "https://schema.org/Installment"}, {"price": 21}]
    assert (
        read_product(page(script({"price": None, "priceSpecification": prices}, {}) + "<h1>Blue mug</h1>")).price == 21
    )
