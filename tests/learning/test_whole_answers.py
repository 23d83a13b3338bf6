"""Shops whose results do not all come with one request. Each gives them all, or its report says what is missing."""

import json
import re
from contextlib import ExitStack
from decimal import Decimal
from urllib.parse import quote
from uuid import uuid4

import pytest

from tests.support import PRODUCTS, Answer, Bot, Shop, expected, matching, serving

NO_BROWSER = ("-s", "SHOPBOT_CHROMIUM=no-such-browser")
EVERYTHING = "e"


class PagedShop(Shop):
    page_size = 2


class LoadMoreShop(PagedShop):
    """Its button's address gives bare cards, and the next button."""

    def results(self, words, page):
        if not (found := matching(words)):
            return super().results(words, page)
        return f"<p>{len(found)} results</p>{self.cards(found[: self.page_size])}{self.button(words, found, 0)}"

    def button(self, words, found, start):
        if start + self.page_size >= len(found):
            return ""
        address = f"/more?q={quote(words)}&after={found[start + self.page_size - 1].id + 633000}"
        return f'<button class="load-more" data-url="{address}">Load more</button>'

    def answer(self, request):
        if request.path != "/more":
            return super().answer(request)
        words, after = request.values["q"], int(request.values["after"]) - 633000
        found = matching(words)
        start = sum(product.id <= after for product in found)
        return self.fragment("".join(map(self.card, found[start:][: self.page_size])), self.button(words, found, start))

    def fragment(self, cards, button):
        return Answer(cards + button)


class MarkupInJsonShop(LoadMoreShop):
    def fragment(self, cards, button):
        return Answer(json.dumps({"html": cards, "button": button}), headers={"Content-Type": "application/json"})


class OneButtonShop(LoadMoreShop):
    """Its script keeps the button, and takes the cursor from the last card."""

    def card(self, product):
        return super().card(product).replace("<li", f'<li data-id="{product.id + 633000}"')

    def fragment(self, cards, button):
        return Answer(cards)


class TableShop(LoadMoreShop):
    """Counts by offset, in a table, with no total and German words."""

    def cards(self, products):
        return f"<table id=goods><tbody>{''.join(map(self.card, products))}</tbody></table>"

    def card(self, product):
        return f'<tr><td><a href="/item/{product.id}">{product.title}</a></td><td>${product.price}</td></tr>'

    def results(self, words, page):
        if not (found := matching(words)):
            return Shop.results(self, words, page)
        more = f'<a href="#" data-href="/more?q={quote(words)}&start=2">Mehr laden</a>'
        return self.cards(found[:2]) + more * (len(found) > 2)

    def answer(self, request):
        if request.path != "/more":
            return Shop.answer(self, request)
        return Answer("".join(map(self.card, matching(request.values["q"])[int(request.values["start"]) :][:2])))


class UnlinkedShop(PagedShop):
    def pager(self, words, page):
        return ""


class CurrencyShop(PagedShop):
    def box(self):
        return super().box().replace("<button>", '<input type="hidden" name="currency" value="USD"><button>')

    def pager(self, words, page):
        return super().pager(words, page).replace("&page", "&currency=USD&page")


class BannerShop(Shop):
    def frame(self, content):
        return super().frame(f"<p>Choose from 5,000 products</p>{content}")


class TokenShop(UnlinkedShop):
    """Gives each cookie one token, under a name and of a shape that say nothing."""

    def __init__(self):
        super().__init__()
        self.tokens, self.spent, self.token = {}, set(), ""

    def box(self):
        hidden = f'<input type="hidden" name="t" value="{self.token}">'
        return super().box().replace("<form", '<form method="post"').replace("<button>", f"{hidden}<button>")

    def answer(self, request):
        cookie = request.headers.get("Cookie") or f"visitor={uuid4().hex}"
        self.token = self.tokens.setdefault(cookie, str(len(self.tokens)))
        if request.path == "/":
            return Answer(self.frame(self.front()), headers={"Set-Cookie": cookie})
        if request.path == "/search":
            if request.values.get("t") != self.token or self.token in self.spent:
                return Answer("Forbidden", 403)
            self.spent.add(self.token)
        return super().answer(request)


class MarketShop(Shop):
    """Its theme sends every market's search to the default market, where prices are a tenth higher."""

    def answer(self, request):
        self.rate = Decimal(1) if request.path.startswith("/en-gb") else Decimal("1.1")
        request.target = "/" + request.target.removeprefix("/en-gb").lstrip("/")
        return super().answer(request)

    def card(self, product):
        return super().card(product).replace(str(product.price), f"{product.price * self.rate:.2f}")


class TotalOnlyShop(Shop):
    def results(self, words, page):
        if not (found := matching(words)):
            return super().results(words, page)
        return f"<p>Showing {len(found[:4])} of {len(found)} products</p>{self.cards(found[:4])}"


class CappedShop(Shop):
    def results(self, words, page):
        return self.cards(matching(words)[:4]) if matching(words) else super().results(words, page)


class SortingShop(PagedShop):
    """Its control's first order by price is the dearest first, and nothing in its markup says so."""

    def answer(self, request):
        self.order = request.values.get("o", "0")
        return super().answer(request)

    def results(self, words, page):
        if not (found := matching(words)):
            return super().results(words, page)
        if self.order != "0":
            found.sort(key=lambda product: product.price, reverse=self.order == "1")
        control = '<select name="o"><option value="0">Neu<option value="1">Preis ↓<option value="2">Preis ↑</select>'
        pager = self.pager(words, page + 1).replace("&page", f"&o={self.order}&page") * (page * 4 < len(found))
        return f"<p>{len(found)} Treffer</p>{control}{self.cards(found[page * 4 - 4 : page * 4])}{pager}"


class ForgetfulShop(SortingShop):
    """Its order has a field and a direction, and its next link has neither."""

    def answer(self, request):
        self.order = {("price", "d"): "1", ("price", "a"): "2"}.get(tuple(map(request.values.get, "fw")), "0")
        return Shop.answer(self, request)

    def results(self, words, page):
        links = "".join(f'<a href="/search?q={words}&f=price&w={way}">Preis</a>' for way in "da")
        return re.sub(r"&o=\d", "", re.sub("<select.*</select>", links, super().results(words, page)))


class ShufflingShop(Shop):
    """Its second page repeats the last result of the first, in the place of one that is never shown."""

    def results(self, words, page):
        if not (found := matching(words)):
            return super().results(words, page)
        shown = self.cards(found[:4]) + self.pager(words, 2) if page == 1 else self.cards(found[3:4] + found[5:])
        return f"<p>{len(found)} results</p>{shown}"


WHOLE = (
    *(PagedShop, LoadMoreShop, MarkupInJsonShop, OneButtonShop, TableShop, UnlinkedShop),
    *(CurrencyShop, BannerShop, TokenShop, MarketShop, SortingShop, ForgetfulShop),
)


class Market:
    def __init__(self, bot, shops):
        self.bot, self.shops = bot, shops
        shops[MarketShop].home += "en-gb/"
        learning = bot.learn(*shops.values(), options=NO_BROWSER)
        assert learning.stderr.count(": learned") == len(shops), learning.stderr
        self.kettles = bot.shop("kettle", pages=4, check=0)
        self.everything = bot.shop(EVERYTHING, pages=2, check=0, match="all")

    def name(self, kind):
        return self.shops[kind].name + "_en-gb" * (kind is MarketShop)

    def outcome(self, search, kind):
        report = search.reports[self.name(kind)]
        offers = [(offer["title"], offer["price"]) for offer in search.offers if offer["shop"] == self.name(kind)]
        return sorted(offers), report["partial"], report["notes"]


@pytest.fixture(scope="module")
def market(tmp_path_factory):
    with ExitStack() as servers:
        shops = {
            kind: servers.enter_context(serving(kind())) for kind in (*WHOLE, TotalOnlyShop, CappedShop, ShufflingShop)
        }
        yield Market(Bot(tmp_path_factory.mktemp("whole")), shops)


@pytest.mark.parametrize("kind", WHOLE, ids=lambda kind: kind.__name__)
def test_every_page_is_read_and_the_answer_is_whole(market, kind):
    assert market.outcome(market.kettles, kind) == (expected("kettle"), False, [])


@pytest.mark.parametrize(
    ("kind", "note"),
    [
        (TotalOnlyShop, "read 4 of about 6 results: the shop states more than its pages gave"),
        (ShufflingShop, "read 5 of about 6 results: the shop states more than its pages gave"),
        (CappedShop, "read only the first 4 results: its search gives at most 4"),
    ],
)
def test_results_out_of_reach_are_reported(market, kind, note):
    assert market.outcome(market.kettles, kind)[1:] == (True, [note])


@pytest.mark.parametrize(
    ("kind", "count"),
    [(PagedShop, "only the first 4"), (UnlinkedShop, "only the first 4"), (LoadMoreShop, "4 of about 30")],
)
def test_the_page_limit_is_reported(market, kind, count):
    note = f"read {count} results: the limit of 2 pages was reached"
    assert market.outcome(market.everything, kind)[1:] == (True, [note])


@pytest.mark.parametrize("kind", [SortingShop, ForgetfulShop], ids=lambda kind: kind.__name__)
def test_a_long_list_is_read_by_price_as_well(market, kind):
    offers, partial, (note,) = market.outcome(market.everything, kind)
    wanted = {*PRODUCTS[:8], *sorted(PRODUCTS, key=lambda product: product.price)[:8]}
    assert offers == sorted((product.title, str(product.price)) for product in wanted)
    assert partial
    assert note.startswith(f"read {len(wanted)} of about 30 results") and note.endswith("8 cheapest are among them")


def test_a_token_is_neither_stored_nor_sent_twice(market):
    ask = market.bot.description(market.shops[TokenShop])["ask"]
    assert (ask["tokens"], ask.get("fixed")) == (["t"], None)


@pytest.mark.parametrize("kind", [PagedShop, UnlinkedShop, LoadMoreShop], ids=lambda kind: kind.__name__)
@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (Answer("<b>Fatal error</b>: memory exhausted"), "page 2 could not be read"),
        (Answer('{"error": "busy"}', headers={"Content-Type": "application/json"}), "page 2 could not be read"),
        (Answer("", 503), "page 2 failed: it is out of order (HTTP 503)"),
    ],
    ids=["text", "json", "status"],
)
def test_a_bad_second_page_leaves_the_first_and_says_so(market, monkeypatch, kind, fault, reason):
    shop = market.shops[kind]
    answer = shop.answer
    monkeypatch.setattr(shop, "answer", lambda asked: fault if {"page", "after"} & set(asked.values) else answer(asked))
    offers, partial, (note,) = market.outcome(market.bot.shop("kettle", shops=shop.name, check=0), kind)
    assert (offers, partial, note.partition(": ")[2]) == (expected("kettle")[:2], True, reason)


def test_a_page_that_breaks_off_loses_its_last_price_and_says_so(market, monkeypatch):
    shop = market.shops[BannerShop]
    whole = shop.frame(shop.results("kettle", 1))
    monkeypatch.setattr(shop, "results", lambda *_: Answer(whole[: whole.index("$23.70") + 2]))
    offers, partial, (note,) = market.outcome(market.bot.shop("kettle", shops=shop.name, check=0), BannerShop)
    assert (offers, partial, "broke off" in note) == (expected("kettle")[:2], True, True)


@pytest.mark.parametrize(("faults", "outcome"), [(1, "ok"), (9, "broken")])
def test_a_first_page_that_fails_is_never_an_empty_result(market, monkeypatch, faults, outcome):
    shop = market.shops[BannerShop]
    results, waiting = shop.results, [Answer("Gone", 404)] * faults
    monkeypatch.setattr(shop, "results", lambda q, page: waiting.pop() if waiting and " " in q else results(q, page))
    assert market.bot.shop("birch kettle", shops=shop.name, check=0).reports[shop.name]["outcome"] == outcome


class KeyedFormShop(Shop):
    key, is_blocking = "spring", False

    def box(self):
        return super().box().replace("<button>", f'<input type="hidden" name="v" value="{self.key}"><button>')

    def answer(self, request):
        if request.path == "/search" and (self.is_blocking or request.values.get("v") != self.key):
            return Answer("Forbidden", 403)
        return super().answer(request)


def test_a_form_whose_hidden_value_has_changed_is_fetched_afresh_and_a_block_is_not_tried_again(bot, serve):
    shop = serve(KeyedFormShop())
    bot.learn(shop, options=NO_BROWSER)
    shop.is_blocking, shop.asked = True, []
    assert bot.shop("kettle").reports[shop.name]["outcome"] == "blocked"
    assert [asked.path for asked in shop.asked] == ["/search", "/"]
    shop.is_blocking, shop.key = False, "summer"
    assert bot.shop("kettle", check=0).found(shop) == expected("kettle")
