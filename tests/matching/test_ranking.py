import datetime
from copy import deepcopy
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shopbot_scrapy.domains.loader import load_domain
from shopbot_scrapy.items import Offer
from shopbot_scrapy.matching.criteria import SearchCriteria
from shopbot_scrapy.matching.ranking import LOOSER_MATCH, rank
from shopbot_scrapy.matching.rates import Rates, RateTable

RATES = Rates(lambda: RateTable(datetime.date(2026, 1, 2), {"EUR": Decimal(1), "USD": Decimal(2)}))


def offer(title, price, currency="USD", **fields):
    return Offer(title=title, price=None if price is None else Decimal(price), currency=currency, **fields)


def ranked(query, offers, domain="general", rates=RATES, **arguments):
    return rank(offers, SearchCriteria.from_arguments(load_domain(domain), {"q": query} | arguments), rates)


def test_one_product_in_two_spellings_leads_its_smaller_size_and_its_case():
    listed = {"Nova S3 2TB": 150, "NOVA S3 2000 GB": 144, "Nova S3 1TB": 80, "Case for Nova S3": 9}
    first, second, *rest = ranked("Nova S3 2TB", [offer(*item) for item in listed.items()])
    assert (first.total, second.total) == (144, 150)
    assert first.product == second.product == 1
    assert [other.set_aside for other in rest] == ["an accessory", "another size: 1tb"]


def test_shipping_and_exchange_rates_count():
    offers = [offer("Mug", 10, shipping=Decimal(5)), offer("Mug", 12), offer("Mug", 7, "EUR")]
    assert [(o.total, o.total_currency) for o in ranked("mug", offers)] == [(12, "USD"), (14, "USD"), (15, "USD")]
    assert [o.total for o in ranked("mug", offers, currency="EUR")] == [6, 7, Decimal("7.50")]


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
        offer("Beaker", 2, text="Beaker, a mug without a handle"),
        offer("Plate", 1),
    ]
    assert ranked("mug", offers[::-1]) == offers
    assert offers[2].total is offers[3].total is None
    assert offers[7].notes == [LOOSER_MATCH]


def test_accessories_that_carry_the_part_number_do_not_lead_even_as_a_majority():
    listed = {"Headphones": 300, "Carrying Case": 45, "Ear Pads": 40, "Audio Cable": 35}
    first, *rest = ranked("sony wh-1000xm5", [offer(f"Sony WH-1000XM5 {name}", p) for name, p in listed.items()])
    assert (first.price, first.suspect) == (300, None)
    assert all(other.product != first.product and other.notes == [LOOSER_MATCH] for other in rest)


def test_an_implausible_price_does_not_lead():
    offers = ranked("nova s3", [offer("Nova S3", price) for price in ("1.49", 149, 155, 160)])
    assert [o.price for o in offers if o.suspect] == [offers[-1].price] == [Decimal("1.49")]


def test_a_broad_query_may_have_cheap_and_dear_kinds():
    listed = {"Travel Kettle": 8, "Copper Stovetop Kettle": 190, "Brewmaster Gooseneck Kettle": 170}
    assert not any(o.suspect for o in ranked("kettle", [offer(*item) for item in listed.items()]))


def test_a_price_outside_the_domains_range_is_suspect():
    assert "usual 1 to 20000 USD" in ranked("office", [offer("Office", "0.05")], "software")[0].suspect


def test_the_same_product_in_fewer_words_competes_on_price():
    offers = [offer("Sony WH-1000XM5 Wireless Headphones", 300), offer("Sony WH1000XM5", 280)]
    assert ranked("sony wh-1000xm5 wireless headphones", offers)[0].price == 280


@pytest.mark.parametrize(
    ("title", "each"),
    [("Cola 6-pack", 2), ("Cola, box of 24", Decimal("0.5")), ("Cola 4 x 330 ml", 3), ("Cola 2 l", None)],
)
def test_a_pack_has_a_unit_price(title, each):
    assert ranked("cola", [offer(title, 12)])[0].unit_price == each


def test_postings_go_by_relevance():
    postings = [Offer(title=title) for title in ("Baker", "Programmer", "Developer")]
    assert [o.title for o in ranked("developer", postings, "jobs")] == ["Developer", "Programmer", "Baker"]


OFFERS = st.lists(
    st.builds(
        offer,
        st.sampled_from(["Nova S3 2TB", "NOVA S3 2000 GB drive", "Nova S3", "Nova S3 Case", "Nova S3 2 TB 2-pack"]),
        st.sampled_from([None, 0, 2, 140, 150]),
        st.sampled_from(["USD", "EUR", "XXX", None]),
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
