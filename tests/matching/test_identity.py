from decimal import Decimal
from itertools import permutations

import pytest

from shopbot_scrapy import parse_title, same_product
from shopbot_scrapy.items import Offer
from shopbot_scrapy.matching import grouping
from shopbot_scrapy.matching.features import UNKNOWN, ListingPair, features
from shopbot_scrapy.matching.grouping import group_offers
from shopbot_scrapy.matching.identity import profile
from shopbot_scrapy.matching.model import shipped_model


def shops_by_group(offers):
    return sorted("".join(sorted(offer.shop for offer in group)) for group in group_offers(offers))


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
        ("Alder kettle", "Birch kettle", False),
        ("Varn desk lamp 100", "Varn desk lamp 1000", False),
        ("Lumen Photo Studio 7 Standard", "Lumen Photo Studio 7 Deluxe", False),
        ("Men's Varn Ridge 5 trail shoe", "Women's Varn Ridge 5 trail shoe", False),
        ("Wall panel 21x600x2800mm oak", "Wall panel 21x600x2800mm walnut", False),
        ("Lumen Solitaire (jewel case)", "Lumen Solitaire", True),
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
    assert shops_by_group(offers) == ["abc", "d"]


def test_the_shipped_model_was_trained_on_these_features():
    pen, model = profile(parse_title("Pen")), shipped_model()
    assert tuple(features(ListingPair(pen, pen, UNKNOWN), model.omission_costs)) == model.features


@pytest.mark.parametrize("shops", ["aaa", "abc"])
def test_kettles_of_other_names_are_other_products(shops):
    listed = zip(shops, ("Alder kettle", "Birch kettle", "Cedar kettle"), (21, 24, 27), strict=True)
    assert shops_by_group([Offer(shop=s, title=title, total=Decimal(p)) for s, title, p in listed]) == list(shops)


@pytest.mark.parametrize(("shops", "groups"), [("ab", ["ab"]), ("aa", ["a", "a"])])
def test_two_titles_are_one_product_only_at_two_shops(shops, groups):
    titles = ("Orion KX-450 Cordless Drill", "Orion KX-450 Cordless Drill with charger")
    assert shops_by_group([Offer(shop=s, title=title) for s, title in zip(shops, titles, strict=True)]) == groups


def test_one_title_at_one_shop_is_one_product():
    assert shops_by_group([Offer(shop="a", title=title) for title in ("Nova S3 2TB", "NOVA S3, 2 TB")]) == ["aa"]


def test_the_closer_of_a_shops_listings_joins():
    listed = [("a", "Orion KX-450 drill"), ("a", "Orion KX-450 drill with charger"), ("b", "KX450 drill, Orion")]
    groups = group_offers([Offer(shop=shop, title=title) for shop, title in listed])
    assert [[offer.title for offer in group] for group in groups if len(group) == 1] == [[listed[1][1]]]


def test_brands_part_one_title():
    offers = [Offer(shop=shop, title="Steel kettle 1.7 l", brand=b) for shop, b in (("a", "Varn"), ("b", "Oske"))]
    assert shops_by_group(offers) == ["a", "b"]


@pytest.mark.parametrize(("one", "another"), [("1TB", "2TB"), ("black", "white"), ("Standard", "Deluxe")])
def test_a_vague_title_does_not_chain_two_products(one, another):
    vague = "Lumen Vault XR500 backup station"
    assert all(same_product({"title": vague}, {"title": f"{vague} {detail}"}) for detail in (one, another))
    offers = [Offer(shop=s, title=f"{vague} {detail}") for s, detail in zip("abc", (one, "", another), strict=True)]
    for arrival in permutations(offers):
        assert not any({"a", "c"} <= set(shops) for shops in shops_by_group(arrival))


def test_comparisons_grow_with_the_offers_and_not_with_their_square(monkeypatch):
    compared, likeness = [], grouping.likeness
    monkeypatch.setattr(grouping, "likeness", lambda *pair: compared.append(pair) or likeness(*pair))
    wordings = ("Orion KX-{} Cordless Drill", "orion drill kx{} cordless")
    offers = [Offer(title=wording.format(1000 + 7 * number)) for number in range(150) for wording in wordings]
    assert {len(group) for group in group_offers(offers)} == {2}
    assert len(set(map(frozenset, compared))) <= grouping.CANDIDATES * len(offers)
