"""The search function by itself: no spider, no reactor and no socket."""

import asyncio
from copy import deepcopy
from dataclasses import replace
from decimal import Decimal
from urllib.parse import urlsplit

import pytest
from scrapy.exceptions import DownloadConnectionRefusedError
from scrapy.http import HtmlResponse

from shopbot_scrapy.commands.running import project_settings
from shopbot_scrapy.crawling.access import AccessSettings
from shopbot_scrapy.crawling.fetcher import Fetcher
from shopbot_scrapy.crawling.signals import Listener, search_started
from shopbot_scrapy.search.inquiry import Inquiry
from shopbot_scrapy.search.search import search
from shopbot_scrapy.storage.statistics import load_statistics
from shopbot_scrapy.storage.store import Store
from tests.lists.rivals import Rival
from tests.plumbing import description_of, paths
from tests.support import Answer, Asked


class FakeFetcher(Fetcher):
    """Each host is a shop, an error to raise, or None for one that never answers."""

    def __init__(self, store, hosts):
        super().__init__(project_settings({}), AccessSettings(store.shops))
        self.hosts = hosts

    async def download(self, request):
        address = urlsplit(request.url)
        shop = self.hosts[address.hostname]
        await (asyncio.sleep(0) if shop else asyncio.Event().wait())
        if isinstance(shop, Exception):
            raise shop
        shop.asked.append(asked := Asked(request.method, f"{address.path}?{address.query}", {}, request.body))
        answer = shop.answer(asked)
        answer = answer if isinstance(answer, Answer) else Answer(shop.frame(answer))
        return HtmlResponse(request.url, status=answer.status, body=answer.body, encoding="utf-8", request=request)


def stocked(prices):
    shop = Rival()
    shop.stock(prices)
    return shop


@pytest.fixture
def shops():
    return {
        "ann": stocked({"Alder kettle": "30.00", "Birch kettle": "12.00", "Descaler for kettle": "2.00"}),
        "bob": stocked({"Alder kettle": "25.00", "Cedar kettle": "40.00"}),
    }


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path)


def searching(store, shops, arguments=(), **options):
    for name in shops:
        store.shops.save(name, description_of(f"http://{name}.test/"))
    inquiry = Inquiry.from_arguments(store, {"q": "kettle", **dict(arguments)})
    return search(inquiry, FakeFetcher(store, {f"{name}.test": shops[name] for name in shops}), store, **options)


def answer_to(*arguments, **options):
    return asyncio.run(searching(*arguments, **options))


def rows(answer):
    return [(offer.shop, offer.title, offer.total) for offer in answer.offers]


BIRCH, BOBS_ALDER, ANNS_ALDER, CEDAR = ALL = [
    ("ann", "Birch kettle", 12),
    ("bob", "Alder kettle", 25),
    ("ann", "Alder kettle", 30),
    ("bob", "Cedar kettle", 40),
]


def test_a_search_asks_judges_ranks_checks_and_records(store, shops):
    answer = answer_to(store, shops)
    assert rows(answer) == ALL
    assert [offer.title for offer in answer.ranked if offer.set_aside] == ["Descaler for kettle"]
    assert [offer.checked for offer in answer.offers] == [True, True, True, False]
    assert (answer.succeeded, answer.caveats) == (True, [])
    assert {shop: one.last_outcome for shop, one in load_statistics(store.folder).items()} == {"ann": "ok", "bob": "ok"}


def test_only_the_named_shops_are_asked(store, shops):
    assert rows(answer_to(store, shops, {"shops": "bob"})) == [BOBS_ALDER, CEDAR]
    assert shops["ann"].asked == []


def test_a_first_row_that_is_sold_out_on_its_page_gives_way(store, shops):
    shops["ann"].sold_out = {"Birch kettle"}
    assert rows(answer_to(store, shops, {"check": "1"})) == [BOBS_ALDER, ANNS_ALDER, CEDAR, BIRCH]
    assert paths(shops["bob"]) == ["/search", "/item/0"]


def test_a_caller_may_have_a_later_row_checked(store, shops):
    answer = answer_to(store, shops, {"check": "1"}, also_check=lambda ranked: ranked[3:4])
    assert [offer.checked for offer in answer.offers] == [True, False, False, True]


@pytest.mark.parametrize(("failure", "outcome"), [(DownloadConnectionRefusedError(), "unreachable"), (None, "timeout")])
def test_a_shop_that_fails_is_named_and_stops_no_other(store, shops, failure, outcome):
    answer = answer_to(store, shops | {"cid": failure}, {"deadline": "30" if failure else "2"})
    assert rows(answer) == ALL
    assert (answer.reports["cid"].outcome, answer.caveats) == (outcome, ["No answer came from cid."])


def test_a_cancelled_search_keeps_what_has_arrived(store, shops):
    heard = {}

    async def stop_early():
        listener = Listener(lambda signal, **details: heard.update(details))
        running = asyncio.create_task(searching(store, shops | {"cid": None}, listener=listener))
        while not running.done() and not ("so_far" in heard and len(heard["so_far"]().offers) == len(ALL)):
            await asyncio.sleep(0)
        running.cancel()
        await asyncio.wait([running])

    asyncio.run(stop_early())
    answer = heard["so_far"]()
    assert (rows(answer), answer.reports["cid"].outcome) == (ALL, "skipped")
    assert load_statistics(store.folder).keys() == {"ann", "bob"}


def test_reading_an_answer_changes_nothing(store, shops):
    answer = answer_to(store, shops)
    before = deepcopy((answer.ranked, answer.reports))
    first, second = (deepcopy((answer.offers, answer.caveats, answer.saving, answer.succeeded)) for _ in range(2))
    assert first == second
    assert (answer.ranked, answer.reports) == before


def test_looking_on_while_a_search_runs_changes_nothing_in_its_answer(tmp_path, shops):
    views, seen = [], set()

    def look(signal, **details):
        if signal is search_started:
            views.append(details["so_far"])
        seen.add(len(offers := views[0]().offers))
        for offer in offers:
            offer.price, offer.set_aside = Decimal(1), "a viewer's slip"

    watched = answer_to(Store(tmp_path / "watched"), shops, listener=Listener(look))
    alone = answer_to(Store(tmp_path / "alone"), shops)
    assert max(seen) > 0
    assert [replace(one, seen_at=None) for one in watched.ranked] == [
        replace(one, seen_at=None) for one in alone.ranked
    ]


@pytest.mark.parametrize(
    ("price", "arguments", "expected"),
    [
        (5, {}, [("bob", "Cedar kettle", 5), BIRCH, BOBS_ALDER, ANNS_ALDER]),
        (90, {"max_price": "50"}, [BIRCH, BOBS_ALDER, ANNS_ALDER]),
        (15, {"max_price": "20"}, [BIRCH, ("bob", "Cedar kettle", 15)]),
    ],
)
def test_an_offer_that_a_pipeline_replaces_is_filtered_and_ranked_anew(store, shops, price, arguments, expected):
    async def reprice(offers):
        return [replace(one, price=Decimal(price)) if one.title == "Cedar kettle" else one for one in offers]

    assert rows(answer_to(store, shops, arguments, pipeline=reprice)) == expected


def test_a_shop_whose_offers_a_pipeline_drops_has_no_results(store, shops):
    async def drop(offers):
        return [offer for offer in offers if offer.shop != "bob"]

    answer = answer_to(store, shops, pipeline=drop)
    assert (rows(answer), answer.reports["bob"].outcome) == ([BIRCH, ANNS_ALDER], "no_results")
