"""How long does the cheapest basket take to find, and to prove?

    python benchmarks/basket.py

100 products over 120 shops, made by lot. Each product has a usual price from 2 to 200, and each shop a price level of
its own, a charge from 3 to 10, and in four cases of five a free-delivery threshold from 25 to 150. The plan is held
against buying each product where it is cheapest. Seconds are the processor's.
"""

import argparse
import random
import time
from decimal import Decimal

from shopbot_scrapy.lists.purchase import Choice, Terms, by_shop, cheapest_purchase, total_of

PRODUCTS, SHOPS = 100, 120
CASES = ((0.1, None), (0.3, None), (1.0, None), (0.3, 10), (1.0, 3))
"""The share of the products that a shop stocks, and the most shops to order from."""


def market(seed: int, stocked: float) -> tuple[list[Choice], dict[str, Terms]]:
    lot = random.Random(seed)
    usual = [2 * 100 ** lot.random() for _ in range(PRODUCTS)]
    choices, terms = [], {}
    for shop in map(str, range(SHOPS)):
        level, shipping = lot.uniform(0.95, 1.1), Decimal(f"{lot.uniform(3, 10):.2f}")
        terms[shop] = Terms(Decimal(lot.randrange(25, 151, 5)) if lot.random() < 0.8 else None)
        for line, price in enumerate(usual):
            if lot.random() < stocked:
                choices.append(Choice(line, shop, Decimal(f"{price * level * lot.uniform(0.85, 1.25):.2f}"), shipping))
    return choices, terms


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--time-limit", type=float, default=30)
    options = parser.parse_args()
    for stocked, max_shops in CASES:
        for seed in options.seeds:
            choices, terms = market(seed, stocked)
            started = time.process_time()
            purchase = cheapest_purchase(choices, terms, max_shops, options.time_limit)
            seconds = time.process_time() - started
            each_cheapest = {one.line: one for one in sorted(choices, key=lambda one: -one.cost)}.values()
            print(
                f"{stocked:4.0%} stocked, at most {max_shops or SHOPS:3} shops, seed {seed}: {seconds:5.1f} s, "
                f"gap {purchase.gap:.2%}, {len(purchase.choices)} products from {len(by_shop(purchase.choices))} shops "
                f"for {total_of(purchase.choices, terms)}, against {total_of(each_cheapest, terms)}",
                flush=True,
            )


if __name__ == "__main__":
    main()
