from decimal import Decimal

import pytest

from shopbot_scrapy.items import Offer, ShopReport
from shopbot_scrapy.watching.rules import Memory, Rule, review


def offer(price=20, rate="1", **facts):
    total = price * Decimal(rate)
    facts = {"match": "exact"} | facts
    return Offer(shop="s", title="T", price=Decimal(price), currency="EUR", total=total, total_currency="USD", **facts)


def alerts(rule, *checks):
    """How many alerts each check gives. None is a check that timed out."""
    memory, counts = Memory(), []
    for offers in checks:
        report = ShopReport(shop="s", outcome="timeout" if offers is None else "ok")
        memory, news = review(rule, memory, dict(enumerate(offers or ())), [report])
        counts.append(len(news))
    return counts


@pytest.mark.parametrize(
    ("facts", "count"), [({"match": "near"}, 0), ({"unsure": True}, 0), ({"unsure": True, "checked": True}, 1)]
)
def test_only_an_exact_offer_that_can_be_trusted_fires(facts, count):
    assert alerts(Rule("below", Decimal(30), "USD"), [offer(**facts)]) == [count]


@pytest.mark.parametrize("kind", ["below", "drop", "rise", "back_in_stock", "new"])
def test_a_timeout_and_a_moving_rate_are_no_news(kind):
    checks = [offer(rate="1.2", availability="in_stock")], None, [offer(rate="0.9", availability="in_stock")]
    assert alerts(Rule(kind, Decimal(20), "USD"), *checks) == [0, 0, 0]


@pytest.mark.parametrize(
    ("kind", "prices", "expected"),
    [
        ("below", [12, 9, 9, 12, 9], [0, 1, 0, 0, 1]),
        ("drop", [100, 95, 90, 90, 85], [0, 0, 1, 0, 0]),
        ("rise", [100, 80, 88, 88], [0, 0, 1, 0]),
    ],
)
def test_each_real_change_is_told_once(kind, prices, expected):
    assert alerts(Rule(kind, Decimal(10), "USD"), *([offer(price)] for price in prices)) == expected


def test_unknown_stock_neither_ends_nor_starts_a_shortage():
    states = ["in_stock", "unknown", "in_stock", "out_of_stock", "unknown", "in_stock"]
    assert alerts(Rule("back_in_stock"), *([offer(availability=state)] for state in states)) == [0, 0, 0, 0, 0, 1]


def test_a_shops_first_answer_is_not_new():
    assert alerts(Rule("new"), None, [offer()], [offer(), offer()], [offer(), offer()]) == [0, 0, 1, 0]
