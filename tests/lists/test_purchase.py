import random
from collections import defaultdict
from decimal import Decimal
from fractions import Fraction
from itertools import product

import pytest

from benchmarks.basket import market
from shopbot_scrapy.lists.purchase import Choice, Terms, cheapest_purchase, total_of


def small_market(lot):
    terms = {
        shop: Terms(lot.choice([None, Decimal(lot.randrange(0, 60, 5))]), Decimal(lot.choice(["1", "1", "0.8371"])))
        for shop in "abcd"
    }
    charges = {shop: lot.sample(range(12), lot.choice([1, 2])) for shop in terms}
    choices = [
        Choice(line, shop, Decimal(lot.randrange(10, 40)) / 2, Decimal(lot.choice(charges[shop])))
        for line, shop in product(range(5), terms)
        if lot.random() < 0.6
    ]
    return choices, terms


def by_brute_force(choices, terms, max_shops):
    """The most lines, negated, and the lowest total for that many."""

    def merit(plan):
        orders, total = defaultdict(list), 0
        for choice in filter(None, plan):
            orders[choice.shop].append(choice)
        for shop, order in orders.items():
            goods, (free_from, rate) = sum(choice.cost for choice in order), terms[shop]
            is_free = free_from is not None and goods >= free_from
            total += (goods + (0 if is_free else max(choice.shipping for choice in order))) * rate
        return (-sum(map(len, orders.values())), total) if len(orders) <= max_shops else (1, 0)

    return min(map(merit, product(*([None, *(one for one in choices if one.line == line)] for line in range(5)))))


@pytest.mark.parametrize("max_shops", [1, 2, 4])
def test_the_plan_is_as_good_as_the_best_of_all(max_shops):
    lot = random.Random(max_shops)
    for _ in range(40):
        choices, terms = small_market(lot)
        plan, gap = cheapest_purchase(choices, terms, max_shops)
        lines, total = by_brute_force(choices, terms, max_shops)
        assert len({choice.shop for choice in plan}) <= max_shops
        assert (len({choice.line for choice in plan}), len(plan), gap) == (-lines, -lines, 0)
        assert abs(total_of(plan, terms) - total) < Decimal("0.001")


@pytest.mark.parametrize("max_shops", [None, 30])
def test_with_no_time_there_is_still_a_plan_and_it_has_a_gap(max_shops):
    plan, gap = cheapest_purchase(*market(seed=1, stocked=0.3), max_shops, seconds=0)
    assert sorted(choice.line for choice in plan) == list(range(100))
    assert gap > 0


def test_packs_are_mixed_as_cheaply_as_by_trying_every_mix():
    lot, terms = random.Random(1), {"a": Terms(), "b": Terms()}
    for _ in range(30):
        packs = [
            Choice(0, shop, Decimal(lot.randrange(5, 40)), Decimal(shipping), Fraction(lot.randrange(2, 8), 7))
            for shop, shipping in (("a", 3), ("a", 3), ("b", 1))
        ]
        mixes = (
            [one for one, n in zip(packs, ns, strict=True) for _ in range(n)] for ns in product(range(5), repeat=3)
        )
        lowest = min(total_of(mix, terms) for mix in mixes if sum(one.share for one in mix) >= 1)
        assert total_of(cheapest_purchase(list(set(packs)), terms).choices, terms) == lowest
