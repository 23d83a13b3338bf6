from datetime import date
from decimal import Decimal

import pytest

from shopbot_scrapy.items import Offer, ShopReport
from shopbot_scrapy.money.rates import Rates, RateTable
from shopbot_scrapy.storage.watch_records import Memory, Rule
from shopbot_scrapy.watching.rules import review


def offer(price=20, **facts):
    return Offer(shop="s", title="T", price=Decimal(price), currency="EUR", **{"match": "exact"} | facts)


def rates(dollars):
    return Rates(lambda: RateTable(date(2026, 1, 1), {"EUR": Decimal(1), "USD": Decimal(dollars)}))


def alerts(rule, *checks):
    """How many alerts each check gives. None is a check that timed out."""
    memory, counts = Memory(), []
    for offers in checks:
        report = ShopReport(shop="s", outcome="timeout" if offers is None else "ok")
        memory, news = review(rule, memory, dict(enumerate(offers or ())), [report], rates(1))
        counts.append(len(news))
    return counts


@pytest.mark.parametrize(
    ("facts", "count"), [({"match": "near"}, 0), ({"unsure": True}, 0), ({"unsure": True, "checked": True}, 1)]
)
def test_only_an_exact_offer_that_can_be_trusted_fires(facts, count):
    assert alerts(Rule("below", Decimal(30), "USD"), [offer(**facts)]) == [count]


@pytest.mark.parametrize("kind", ["below", "drop", "rise", "back_in_stock", "new"])
def test_a_timeout_and_a_moving_rate_are_no_news(kind):
    rule, memory, answered = Rule(kind, Decimal(20), "USD"), Memory(), [ShopReport(shop="s", outcome="ok")]
    for offers, dollars in [({"k": offer()}, "1.2"), ({}, "1.2"), ({"k": offer()}, "0.9")]:
        memory, news = review(rule, memory, offers, answered if offers else [], rates(dollars))
        assert news == []


@pytest.mark.parametrize(
    ("kind", "prices", "expected"),
    [
        ("below", [12, 9, 9, 12, 9], [0, 1, 0, 0, 1]),
        ("below", ["10.01", "9.50", "9.49", "9.80", "9.45", "9.35", "9.30"], [0, 1, 0, 0, 0, 0, 1]),
        ("drop", [100, 95, 90, 90, 85], [0, 0, 1, 0, 0]),
        ("rise", [100, 80, 88, 88], [0, 0, 1, 0]),
    ],
)
def test_each_real_change_is_told_once(kind, prices, expected):
    assert alerts(Rule(kind, Decimal(10), "USD"), *([offer(price)] for price in prices)) == expected


@pytest.mark.parametrize(
    ("states", "expected"),
    [
        ("in_stock unknown in_stock", [0, 0, 0]),
        ("out_of_stock unknown in_stock", [0, 0, 1]),
        ("preorder in_stock", [0, 1]),
        ("out_of_stock preorder in_stock in_stock", [0, 0, 1, 0]),
    ],
)
def test_the_end_of_a_shortage_is_told_once(states, expected):
    assert alerts(Rule("back_in_stock"), *([offer(availability=state)] for state in states.split())) == expected


def test_a_list_does_not_overrule_a_product_page_that_said_sold_out():
    checks = [offer(availability="out_of_stock", checked=True)], [offer(availability="in_stock")], [offer(checked=True)]
    assert alerts(Rule("back_in_stock"), *checks, [offer(availability="in_stock", checked=True)]) == [0, 0, 0, 1]


def card(label="", **facts):
    return offer(text=f"T enamel 20 EUR {label}", search_url="http://s.test/?q=t", **facts)


def test_a_card_is_back_when_it_looks_like_the_others_and_not_when_its_label_changes():
    other = card("Free returns")
    labels = ["Expected 15 January", "Due any day", "Free returns", "Free returns"]
    checks = [[card("Sold out", availability="out_of_stock"), other], *([card(label), other] for label in labels)]
    assert alerts(Rule("back_in_stock"), *checks) == [0, 0, 0, 1, 0]


def test_what_is_listed_again_is_back_once_unless_the_shop_was_only_silent():
    assert alerts(Rule("back_in_stock"), [card()], [], [card()], [card()], None, [card()]) == [0, 0, 1, 0, 0, 0]


def test_another_variant_as_the_cheapest_is_no_drop():
    checks = ([offer(price, variant=name, price_from=True)] for price, name in ((90, "L"), (50, "S"), (40, "S")))
    assert alerts(Rule("drop", Decimal(10)), *checks) == [0, 0, 1]


def test_in_a_list_that_is_never_read_to_its_end_only_a_result_among_known_ones_is_new():
    memory, told = Memory(), []
    for listed in ("ab", "abcd", "xabc", "abce"):
        offers = {key: offer(position=place, url=key) for place, key in enumerate(listed, 1)}
        memory, news = review(Rule("new"), memory, offers, [ShopReport(shop="s", outcome="ok", partial=True)])
        told += [line[-1] for line in news]
    assert told == ["x"]


def test_a_shops_first_answer_is_not_new():
    assert alerts(Rule("new"), None, [offer()], [offer(), offer()], [offer(), offer()]) == [0, 0, 1, 0]
