import datetime
from copy import deepcopy
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shopbot_scrapy.domains.loader import load_domain
from shopbot_scrapy.items import Offer
from shopbot_scrapy.matching.criteria import SearchCriteria
from shopbot_scrapy.matching.ranking import rank
from shopbot_scrapy.matching.relevance import judge_list
from shopbot_scrapy.money.rates import Rates, RateTable

RATES = Rates(lambda: RateTable(datetime.date(2026, 1, 2), {"EUR": Decimal(1), "USD": Decimal(2)}))


def offer(title, price, currency="USD", match="exact", **fields):
    price = None if price is None else Decimal(price)
    return Offer(title=title, price=price, currency=currency, match=match, **fields)


def ranked(query, offers, domain="general", rates=RATES, **arguments):
    return rank(offers, SearchCriteria.from_arguments(load_domain(domain), {"q": query} | arguments), rates)


def test_one_product_in_two_spellings_leads_its_smaller_size_and_its_case():
    listed = {"Nova S3 2TB": 150, "NOVA S3 2000 GB": 144, "Nova S3 1TB": 80, "Case for Nova S3": 9}
    offers = [offer(*item, match=None) for item in listed.items()]
    criteria = SearchCriteria(text="Nova S3 2TB", domain=load_domain())
    judge_list(criteria, offers)
    assert [(o.total, o.product) for o in rank(offers, criteria)] == [(144, 1), (150, 1), (80, None), (9, None)]


def test_tiers_come_before_prices():
    offers = [
        offer("Mug", 20, relevance=0.6),
        offer("Mug", 30, relevance=0.9),
        offer("Mug", None),
        offer("Beaker", 9, match="near"),
        offer("Mug", 5, set_aside="used"),
        offer("Plate", 1, match="other", set_aside="another kind of thing"),
    ]
    assert ranked("mug", offers[::-1]) == offers


def test_shipping_and_exchange_rates_count():
    offers = [offer("Mug", 10, shipping=Decimal(5)), offer("Mug", 12), offer("Mug", 7, "EUR")]
    assert [(o.total, o.total_currency) for o in ranked("mug", offers)] == [(12, "USD"), (14, "USD"), (15, "USD")]
    assert [o.total for o in ranked("mug", offers, currency="EUR")] == [6, 7, Decimal("7.50")]


@pytest.mark.parametrize("currency", ["USD", "AED"])
@pytest.mark.parametrize(("free_from", "prices"), [(None, [24, 21]), (22, [24, 21]), (21, [21, 24])])
def test_shipping_is_waived_from_its_threshold(currency, free_from, prices):
    offers = [
        offer("Mug", 21, currency, shipping=Decimal("9.50"), free_shipping_from=free_from),
        offer("Mug", 24, currency, shipping=Decimal("2.50")),
    ]
    assert [o.price for o in ranked("mug", offers, currency="USD")] == prices


@pytest.mark.parametrize("arguments", [{}, {"currency": "AED"}])
def test_totals_are_compared_in_a_currency_that_has_a_rate(arguments):
    offers = ranked("mug", [offer("Mug", 900, "AED"), offer("Mug", 950, "AED"), offer("Mug", 100)], **arguments)
    assert [(o.price, o.total_currency) for o in offers] == [(100, "USD"), (900, None), (950, None)]


def test_a_currency_without_a_rate_serves_where_it_is_the_only_one_that_matters():
    offers = ranked("mug", [offer("Mug", 900, "AED"), offer("Plate", 5, match="other", set_aside="a plate")])
    assert (offers[0].total, offers[0].total_currency) == (900, "AED")


def test_one_currency_needs_no_rates():
    never_read = Rates(lambda: pytest.fail("the table was read"))
    assert ranked("mug", [offer("Mug", 3), offer("Mug", 2)], rates=never_read)[0].total == 2


def test_the_sections_of_the_list():
    offers = [
        offer("Mug", 20),
        offer("Mug", 22),
        offer("Mug", 5, "XXX"),
        offer("Mug", 4, None),
        offer("Mug", 0),
        offer("Mug", 18, availability="out_of_stock"),
        offer("Mug", None),
    ]
    assert ranked("mug", offers[::-1]) == offers
    assert offers[2].total is offers[3].total is None


def test_cheap_near_offers_cast_no_suspicion_on_an_exact_one():
    parts = [offer(f"Sony WH-1000XM5 {name}", 20, match="near") for name in ("Case", "Ear Pads", "Cable")]
    first, *rest = ranked("sony wh-1000xm5", [*parts, offer("Sony WH-1000XM5", 300)])
    assert (first.price, first.suspect) == (300, None)
    assert first.product not in {other.product for other in rest}


def test_an_unsure_offer_leads_only_once_it_is_checked():
    offers = [offer("Mug", 10, unsure=True), offer("Mug", 12), offer("Mug", 14)]
    assert [o.price for o in ranked("mug", offers)] == [12, 10, 14]
    offers[0].checked = True
    assert [o.price for o in ranked("mug", offers)] == [10, 12, 14]


@pytest.mark.parametrize("fields", [{"availability": "out_of_stock"}, {"match": "near"}, {"unsure": True}])
def test_an_unsure_offer_leads_if_no_sure_one_of_its_tier_is_on_offer(fields):
    assert ranked("mug", [offer("Mug", 12, **fields), offer("Mug", 10, unsure=True)])[0].price == 10


def test_unsure_prices_cast_no_suspicion_on_a_sure_one():
    offers = ranked("mug", [offer("Mug", 1200, unsure=True), offer("Mug", 1300, unsure=True), offer("Mug", 12)])
    assert [(o.price, bool(o.suspect)) for o in offers] == [(12, False), (1200, True), (1300, True)]


def test_an_implausible_price_does_not_lead():
    offers = ranked("nova s3", [offer("Nova S3", price) for price in ("1.49", 149, 155, 160)])
    assert [o.price for o in offers if o.suspect] == [offers[-1].price] == [Decimal("1.49")]


def test_a_broad_query_may_have_cheap_and_dear_kinds():
    listed = {"Travel Kettle": 8, "Copper Stovetop Kettle": 190, "Brewmaster Gooseneck Kettle": 170}
    assert not any(o.suspect for o in ranked("kettle", [offer(*item) for item in listed.items()]))


def test_a_price_outside_the_domains_range_is_suspect():
    assert "usual 1 to 20000 USD" in ranked("office", [offer("Office", "0.05")], "software")[0].suspect


def test_a_corrected_price_corrects_what_followed_from_it():
    offers = [offer("Cola 6-pack", price) for price in ("0.12", 12, 13)]
    assert ranked("cola", offers)[-1].suspect
    offers[0].price = Decimal(6)
    first = ranked("cola", offers)[0]
    assert (first.total, first.unit_price, first.suspect) == (6, 1, None)


@pytest.mark.parametrize(
    ("title", "stated", "expected"),
    [
        ("Cola 6-pack", (), "2.00/item"),
        ("Cola, box of 24", (), "0.50/item"),
        ("Cola 4 x 330 ml", (), "9.09/l"),
        ("Cola 750 ml", (), "16.00/l"),
        ("Chickpeas 400 g x 6", (), "5.00/kg"),
        ("Cling film 30 m", (), "0.40/m"),
        ("Cola", (), "None/None"),
        ("Kettle 1.7 l", (), "None/None"),
        ("Cola", ("0.25", "100 ml"), "2.50/l"),
        ("Tuna 145 g, 3 pack", ("2.76", "100g"), "27.60/kg"),
        ("Ham", ("4.54", "lb"), "10.01/kg"),
        ("Oak flooring", ("24", "m²"), "24/m²"),
    ],
)
def test_unit_prices_are_per_kg_l_m_or_item(title, stated, expected):
    listed = offer(title, 12)
    if stated:
        listed.unit_price, listed.unit = Decimal(stated[0]), stated[1]
    for _ in range(2):
        ranked("cola", [listed])
        assert f"{listed.unit_price}/{listed.unit}" == expected


def test_the_order_by_unit_price_keeps_doubtful_offers_down():
    offers = [offer("Rice 500 g", 1), offer("Rice", "0.9"), offer("Rice 5 kg", 7), offer("Rice 2 x 1 kg", 3)]
    offers += [offer("Rice 10 kg", 9, availability="out_of_stock"), offer("Rice 4 pack", 2)]
    titles = [each.title for each in ranked("rice", offers, sort="unit")]
    assert titles == ["Rice 5 kg", "Rice 2 x 1 kg", "Rice 500 g", "Rice 4 pack", "Rice", "Rice 10 kg"]


def test_postings_go_by_relevance():
    scores = {"Baker": 0.1, "Programmer": 0.7, "Developer": 1}
    postings = [Offer(title=title, match="exact", relevance=score) for title, score in scores.items()]
    assert [o.title for o in ranked("developer", postings, "jobs")] == ["Developer", "Programmer", "Baker"]


@pytest.mark.parametrize(("domain", "first"), [("general", "Barista mug"), ("jobs", "Barista")])
def test_postings_and_products_in_one_list(domain, first):
    offers = [Offer(title="Barista", match="exact", relevance=1), offer("Barista mug", 9, relevance=0.8)]
    assert ranked("barista", offers, domain, match="all")[0].title == first


OFFERS = st.lists(
    st.builds(
        offer,
        st.sampled_from(["Nova S3 2TB", "NOVA S3 2000 GB drive", "Nova S3", "Nova S3 Case", "Nova S3 2 TB 2-pack"]),
        st.sampled_from([None, 0, 2, 140, 150]),
        st.sampled_from(["USD", "EUR", "XXX", None]),
        match=st.sampled_from(["exact", "near"]),
        unsure=st.booleans(),
        gtin=st.sampled_from([None, "4006381333931", "9780306406157"]),
        shop=st.uuids().map(str),
    ),
    max_size=8,
)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(OFFERS, st.randoms())
def test_neither_the_order_of_arrival_nor_earlier_calls_matter(offers, lot):
    at_once = ranked("nova s3 2tb", deepcopy(offers))
    lot.shuffle(offers)
    for arrived in range(len(offers)):
        ranked("nova s3 2tb", offers[:arrived])
    assert ranked("nova s3 2tb", offers) == at_once
