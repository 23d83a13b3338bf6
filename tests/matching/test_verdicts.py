"""A search, a price list, a basket and `same_product` must agree on what is another thing."""

from decimal import Decimal

import pytest

from shopbot_scrapy import judge_offers, same_product
from shopbot_scrapy.domains.loader import load_domain
from shopbot_scrapy.items import Offer, Product
from shopbot_scrapy.matching.acceptance import assess
from shopbot_scrapy.matching.grouping import group_offers


def verdict(query, title, **facts):
    return judge_offers(query, [{"title": title, **facts}])[0]


def assessed(product, title, price=None, **options):
    return assess(product, [Offer(title=title, price=price and Decimal(price))], load_domain(), **options)


@pytest.mark.parametrize(
    ("asked", "title", "match"),
    [
        ("butter", "Butter Beans 400g", "other"),
        ("butter", "Smooth Peanut Butter 340g", "other"),
        ("butter", "Pecan Butter 200g", "other"),
        ("cheese", "Cheese & Onion Crisps 6x25g", "other"),
        ("Milch", "Milka Alpenmilch Schokolade 100g", "other"),
        ("leche", "Chocolate con leche 100 g", "other"),
        ("pommes", "Pommes de terre 2 kg", "other"),
        ("dishwasher", "Dishwasher Salt 2kg", "other"),
        ("light bulbs", "Lumeo A2 Wake-Up Light", "near"),
        ("12 eggs", "UHT Milk 12 x 1 l", "other"),
        ("10 Eier", "Kondensmilch 10 % 170 g", "other"),
        ("onions", "Dried Onions 90g", "near"),
        ("milk", "Oat Milk 1l", "near"),
        ("Handkreissäge HS7601", "Sägeblatt 190 mm für HS7601", "other"),
        ("Handkreissäge HS7601", "HS7601 Sägeblatt 190 mm", "other"),
        ("Makita HS7601 Handkreissäge 190 mm 1200 W", "Sägeblatt 190 mm 24 Zähne für Makita HS7601", "other"),
        ("Fenstersauger WV 2 Plus", "WV 2 Plus Ersatzlippen", "other"),
        ("Makita Ladegerät DC18RC", "Ladegerät kompatibel mit Makita DC18RC", "near"),
        ("Makita DC18RC Schnellladegerät 18 V LXT", "Ladegerät 18 V LXT kompatibel mit Makita DC18RC", "near"),
        ("P7 Core", "P7R Core", "near"),
        ("Cobra 180 mm", "Alligator 180mm", "near"),
        ("Knipex Cobra Wasserpumpenzange 180 mm", "Knipex Alligator Wasserpumpenzange 180mm", "near"),
        ("Hard case for Aurio H7", "Replacement Ear Pads for Aurio H7", "near"),
        ("tuna chunks 145 g", "Tuna Chunks 145 g x 3", "near"),
        ("tuna chunks 145 g", "Tuna Chunks 3 x 145 g", "near"),
        ("Wago 221-413, 50 St.", "Wago 221-413 10 Stk", "near"),
        ("Aurio H7 Wireless Headphones", "Aurio H7 headphones wireless, refurbished", "near"),
        ("Aurio H7", "Aurio H7 Pre-Loved", "near"),
        ("Alder Cola 2L", "Alder Cola Zero 2L", "near"),
        ("Birk Pils 20 x 0,5 l", "Birk Pils alkoholfrei 20 x 0,5 l", "near"),
        ("Varn Power AA 12 Pack", "Varn Power AAA 12 Pack", "near"),
        ("Oske Nuit Eau de Parfum 100ml", "Oske Nuit Eau de Toilette 100ml", "near"),
        ("Alder Slim Jeans W32 L32", "Alder Slim Jeans W34 L32", "near"),
        ("varn maxa duo", "Varn Jug 2.4 l incl. 1 Maxa Duo Cartridge", "near"),
    ],
)
def test_another_thing_is_never_the_product(asked, title, match):
    assert verdict(asked, title) == match
    assert not same_product({"title": asked}, {"title": title})
    assert len(group_offers([Offer(shop="a", title=asked), Offer(shop="b", title=title)])) == 2
    for is_shopping_list in (False, True):
        assert not any(one.is_sure for one in assessed(Product(name=asked), title, is_shopping_list=is_shopping_list))


@pytest.mark.parametrize(
    ("asked", "title"),
    [
        ("toilet paper", "Toilet Roll 9 Pack"),
        ("toilet paper", "Soft Toilet Tissue 4 Rolls"),
        ("Klopapier", "Toilettenpapier 3-lagig 8x150 Blatt"),
        ("turntable", "Tessary T1 Plattenspieler"),
        ("cheese", "Mature Cheddar 400g"),
        ("Erdbeerjoghurt", "Joghurt Erdbeere 150g"),
        ("kettles", "Brennet K17 Wasserkocher"),
        ("12 eggs", "Free Range Eggs 12 Pack"),
        ("10 Eier", "Eier Bodenhaltung 10 Stück"),
        ("rice 2 kg", "Basmati Rice 2 x 1 kg"),
        ("tuna 3 x 145 g", "Tuna 145 g x 3"),
        ("Visquo V49", "Visquo V49 Pro Curved Monitor 49 inch"),
        ("Brennet K10 kettle", "Brennet K10 Mini Travel Kettle"),
        ("hedphones", "Aurio H5 Headphones"),
    ],
)
def test_the_thing_in_other_words(asked, title):
    assert verdict(asked, title) == "exact"
    assert assessed(Product(name=asked), title, is_shopping_list=True)[0].is_sure


def test_a_descriptive_variant_is_another_model_beside_the_bare_one_and_in_a_known_line():
    titles = [{"title": "Keldra M2 Pro Wireless Mouse"}, {"title": "Keldra M2 Wireless Mouse"}]
    assert judge_offers("Keldra M2", titles) == ["near", "exact"]
    assert verdict("iphone 15", "Apple iPhone 15 Pro Smartphone") == "near"


def test_a_mixture_is_near_beside_the_plain_thing():
    assert judge_offers("butter", [{"title": "Garlic Butter 100g"}, {"title": "Butter 250g"}]) == ["near", "exact"]


@pytest.mark.parametrize(
    ("query", "title", "price", "others"),
    [
        (
            "washing machine",
            "Washing Machine Wobbler",
            8,
            [("Varn Washing Machine", 400), ("Oske Washing Machine", 350)],
        ),
        ("toothpaste", "Toothpaste Winder 2 Pack", 2, [("Varn Toothpaste 75ml", 3), ("Oske Toothpaste 125ml", 2)]),
        ("drill", "Kids Toy Drill", 30, [("Varn Drill", 50)]),
        ("varn spot on", "Varn Plus Spot On", 19, [("Varn Spot On", 14)]),
        ("zorbel", "Zorbel Case", 19, [("Zorbel", 24)]),
    ],
)
def test_what_is_doubtful_alone_gives_way_to_the_thing_itself(query, title, price, others):
    offers = [{"title": title, "price": price} for title, price in [(title, price), *others]]
    assert [match == "exact" for match in judge_offers(query, offers)] == [False, *[True] * len(others)]


def test_the_very_title_is_sure_beside_one_that_fits_as_well():
    offers = [Offer(title="Alder Cola 2L"), Offer(title="Alder Cola Bottle 2L")]
    assert [one.offer for one in assess(Product(name="Alder Cola 2L"), offers, load_domain()) if one.is_sure] == offers[
        :1
    ]


def test_a_misspelt_kind_is_held_to_that_kind():
    assert judge_offers("ketle", [{"title": "Steel Kettle"}, {"title": "Kettle Descaler"}]) == ["exact", "other"]


def test_the_shops_category_tells_a_namesake_that_the_lexicon_lacks():
    offers = [{"title": "Alder Butter Zingles 90g", "category": "Food > Sweets"}, {"title": "Alder Butter 250g"}]
    assert judge_offers("butter", offers) == ["other", "exact"]


@pytest.mark.parametrize(("price", "is_sure"), [(99, True), (14, False), (400, False)])
def test_a_price_far_from_ones_own_makes_a_match_unsure(price, is_sure):
    (one,) = assessed(Product(name="Makita HS7601", price=Decimal(109)), "Makita HS7601", price)
    assert (one.is_sure, "far" in one.reason) == (is_sure, not is_sure)


@pytest.mark.parametrize("title", ["Ladegerät kompatibel mit Makita DC18RC", "Makita Ladegerät DC18RC, gebraucht"])
def test_a_part_number_does_not_make_a_copy_or_a_used_one_sure(title):
    product = Product(name="Makita Ladegerät DC18RC", mpn="DC18RC")
    assert not assess(product, [Offer(title=title, mpn="DC18RC")], load_domain())[0].is_sure
