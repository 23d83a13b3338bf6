import pytest

from shopbot_scrapy import same_product
from shopbot_scrapy.items import Offer
from shopbot_scrapy.matching import grouping
from shopbot_scrapy.matching.grouping import group_offers


@pytest.mark.parametrize(
    ("a", "b", "is_same"),
    [
        ("Nova S3 2TB", "NOVA S3 2000 GB", True),
        ("Olive oil 0,5 l", "Olive Oil 500ml", True),
        ("Orion KX-450 Cordless Drill", "orion cordless drill kx450 with two batteries", True),
        ("Lumen Photo Studio 7 Professional", "Lumen Photo Studio Pro v7.0", True),
        ("Samsung Galaxy S24+ 256GB", "Galaxy S24 Plus 256 GB Samsung", True),
        ("Nova S3 2TB", "Nova S3 1TB", False),
        ("Nova S3 2TB", "Nova S4 2TB", False),
        ("Nova S3", "Case for Nova S3", False),
        ("Samsung Galaxy S24 256GB", "Samsung Galaxy S24 Ultra 256GB", False),
        ("Samsung Galaxy S24 256GB", "Samsung Galaxy S24+ 256GB", False),
        ("GeForce RTX4070", "GeForce RTX4070 Ti", False),
        ("Sony WH-1000XM5", "Sony WH-1000XM5 Case", False),
        ("Lumen Photo Studio 7", "Lumen Photo Studio 7 Upgrade", False),
        ("Orion Steel Kettle Black", "Orion Steel Kettle White", False),
        ("Orion Steel Kettle", "Orion Steel Toaster", False),
        ("", "", False),
    ],
)
def test_titles_either_way_round(a, b, is_same):
    assert same_product({"title": a}, {"title": b}) is same_product({"title": b}, {"title": a}) is is_same


def test_a_gtin_settles_it():
    assert same_product({"title": "Pen", "gtin": "036000291452"}, {"title": "Stift", "gtin": "0036000291452"})
    assert not same_product({"title": "Pen", "gtin": "036000291452"}, {"title": "Pen", "gtin": "4006381333931"})


@pytest.mark.parametrize("price", [None, "", "n/a", "NaN", 0, 12.5, "12.50"])
def test_any_price_will_do(price):
    drill = {"title": "Orion KX-450 Cordless Drill", "price": price, "brand": None}
    assert same_product(drill, {"title": "Orion cordless drill KX450, 18 V", "price": 12})


def test_identifiers_come_before_titles():
    offers = [
        Offer(shop="a", title="Pen", gtin="036000291452", mpn="PX-1000"),
        Offer(shop="b", title="Stift", gtin="0036000291452"),
        Offer(shop="c", title="Stylo", mpn="px1000"),
        Offer(shop="d", title="Pen", gtin="4006381333931"),
    ]
    assert sorted(sorted(offer.shop for offer in group) for group in group_offers(offers)) == [["a", "b", "c"], ["d"]]


def test_comparisons_grow_with_the_offers_and_not_with_their_square(monkeypatch):
    compared, likeness = [], grouping.likeness
    monkeypatch.setattr(grouping, "likeness", lambda *pair: compared.append(pair) or likeness(*pair))
    wordings = ("Orion KX-{} Cordless Drill", "orion drill kx{} cordless")
    offers = [Offer(title=wording.format(1000 + 7 * number)) for number in range(150) for wording in wordings]
    assert {len(group) for group in group_offers(offers)} == {2}
    assert len(compared) <= grouping.COMPARISONS * len(offers)
