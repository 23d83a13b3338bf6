"""Faults at random requests, while learning, shopping and refreshing."""

import random
from collections import Counter
from contextlib import ExitStack

from shopbot_scrapy.storage.catalogue import load_snapshot
from tests.support import KINDS, PRODUCTS, Bot, expected, serving
from tests.test_recovery import FAULTS, NO_BROWSER, REFRESH, Faulty, Unsearchable


def at_random(seed, rate):
    """A request's fate follows from its address and how often that was asked for, not from the order of arrival."""
    asked = Counter()

    def fault(request):
        asked[request.target] += 1
        chance = random.Random(f"{seed} {request.target} {asked[request.target]}")
        return chance.random() < rate and chance.choice(list(FAULTS.values()))

    return fault


def test_faults_at_random_requests_give_no_wrong_price_no_false_whole_and_no_worse_file(tmp_path):
    bot, prices = Bot(tmp_path), {product.title: str(product.price) for product in PRODUCTS}
    with ExitStack() as servers:
        shops = [servers.enter_context(serving(kind())) for kind in [Faulty] * 6 + [Unsearchable] * 4]
        bot.learn(*shops, options=NO_BROWSER)
        sizes = [load_snapshot(bot.learned, shop.name).size for shop in shops]
        for seed, shop in enumerate(shops):
            shop.fault = at_random(seed, rate=0.08 * (1 + seed % 3))
        bot.learn(*shops, options=NO_BROWSER)
        for kind in KINDS[:3]:
            search = bot.shop(kind, *REFRESH, *NO_BROWSER, deadline=120)
            assert all(offer["price"] == prices[offer["title"]] for offer in search.offers)
            for shop in shops:
                report = search.reports[shop.name]
                is_called_whole = report["outcome"] in ("ok", "no_results") and not report["partial"]
                assert not is_called_whole or search.found(shop) == expected(kind), report
        for shop in shops:
            shop.fault = lambda _: None
        assert all(load_snapshot(bot.learned, shop.name).size >= size for shop, size in zip(shops, sizes, strict=True))
        before = [bot.description(shop) for shop in shops]
        search = bot.shop("skillet", *REFRESH, check=0)
        assert all(search.found(shop) == expected("skillet") for shop in shops)
        assert [bot.description(shop) for shop in shops] == before
