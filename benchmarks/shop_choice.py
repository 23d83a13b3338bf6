"""Is the cheapest offer still found when only a quarter of 200 shops are asked?

    python benchmarks/shop_choice.py

The shops are generated, with made-up words. Most keep to one trade, some mix two or three, and a few sell a little of
everything. ShopBot knows each by a sample of its titles, as after learning it, and then by its answers so far.
"""

import argparse
import json
import random
from dataclasses import dataclass

from shopbot_scrapy.shops.choice import choose_shops, vocabulary_of
from shopbot_scrapy.storage.vocabularies import Vocabulary

SHOPS, TRADES = 200, 16
PRODUCTS_PER_TRADE, BRANDS_PER_TRADE, KINDS_PER_TRADE = 1500, 30, 50
COMMON_WORDS = 60  # colours, sizes and the like, found in every trade
TRADES_PER_SHOP = {1: 65, 2: 20, 3: 10, TRADES: 5}  # and the percentage of shops with so many
STOCK = (100, 800)
TITLES_SEEN_IN_LEARNING = 60
TITLES_PER_ANSWER = 20
ASK_ALL_UP_TO = 25
QUERIES = 500


@dataclass(frozen=True)
class Product:
    brand: str
    kind: str
    model: str
    title: str


def made_up(lot: random.Random, count: int) -> list[str]:
    return ["".join(lot.choice("bdfgklmnprtvz") + lot.choice("aeiou") for _ in range(4)) for _ in range(count)]


def by_popularity(lot: random.Random, words: list[str]) -> str:
    return lot.choices(words, [1 / rank for rank in range(1, len(words) + 1)])[0]


def generate_trade(lot: random.Random, common: list[str], big_brands: list[str]) -> list[Product]:
    brands, kinds = made_up(lot, BRANDS_PER_TRADE) + big_brands, made_up(lot, KINDS_PER_TRADE)
    lot.shuffle(brands)
    trade = []
    for _ in range(PRODUCTS_PER_TRADE):
        brand, kind = by_popularity(lot, brands), by_popularity(lot, kinds)
        model = f"{lot.choice('kmrx')}{lot.randrange(100, 10_000)}"
        trade.append(Product(brand, kind, model, " ".join([brand, model, kind, *lot.sample(common, 2)])))
    return trade


def generate_shop(lot: random.Random, trades: list[list[Product]]) -> dict[Product, float]:
    """Its products, each with its price as a share of the usual one."""
    [count] = lot.choices(list(TRADES_PER_SHOP), list(TRADES_PER_SHOP.values()))
    available = [product for trade in lot.sample(trades, count) for product in trade]
    level = lot.uniform(0.9, 1.1)
    return {product: level * lot.uniform(0.85, 1.15) for product in lot.sample(available, lot.randint(*STOCK))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=0)
    lot = random.Random(parser.parse_args().seed)
    common, big_brands = made_up(lot, COMMON_WORDS), made_up(lot, BRANDS_PER_TRADE // 5)
    trades = [generate_trade(lot, common, big_brands) for _ in range(TRADES)]
    shops = {f"shop{number}": generate_shop(lot, trades) for number in range(SHOPS)}
    vocabularies: dict[str, Vocabulary] = {
        name: vocabulary_of(product.title for product in lot.sample(list(stock), TITLES_SEEN_IN_LEARNING))
        for name, stock in shops.items()
    }
    on_sale = [product for stock in shops.values() for product in stock]
    found = found_by_lot = asked = 0
    for number in range(QUERIES):
        wanted = lot.choice(on_sale)
        query = lot.choice(["{0.brand} {0.model}", "{0.brand} {0.kind} {0.model}", "{0.kind} {0.model}"]).format(wanted)
        cheapest = min((stock[wanted], name) for name, stock in shops.items() if wanted in stock)[1]
        chosen = choose_shops(query, vocabularies, ASK_ALL_UP_TO, seed=number)
        asked += len(chosen)
        found += cheapest in chosen
        found_by_lot += cheapest in lot.sample(list(shops), len(chosen))
        for name in chosen:
            answer = [p.title for p in shops[name] if (p.brand, p.kind) == (wanted.brand, wanted.kind)]
            vocabularies[name] = vocabulary_of(answer[:TITLES_PER_ANSWER], vocabularies[name])
    shares = {"asked": asked / SHOPS, "cheapest_found": found, "cheapest_found_by_lot": found_by_lot}
    print(json.dumps({name: round(total / QUERIES, 3) for name, total in shares.items()}))


if __name__ == "__main__":
    main()
