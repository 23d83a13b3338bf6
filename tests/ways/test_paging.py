"""The rules for further pages, used as a spider with callbacks would use them: no loop, no client."""

import ast
import json
from decimal import Decimal
from typing import get_args
from urllib.parse import unquote

import msgspec
import pytest
from scrapy.http import HtmlResponse, Request, TextResponse

from shopbot_scrapy.reading.results.json_wrapper import JsonWrapper
from shopbot_scrapy.shops.completeness import why_incomplete
from shopbot_scrapy.shops.result_pages import read_page
from shopbot_scrapy.storage.learned import LearnedShops
from shopbot_scrapy.ways.counts import find_total
from shopbot_scrapy.ways.paging import Paging
from shopbot_scrapy.ways.parameters import with_parameters
from shopbot_scrapy.ways.platforms import platform_listing, platform_routes
from shopbot_scrapy.ways.registry import AnyWay
from shopbot_scrapy.ways.request_way import Endpoint, RequestWay
from shopbot_scrapy.ways.route import Route
from shopbot_scrapy.ways.slots import RequestTemplate
from shopbot_scrapy.ways.sorting import price_orders
from shopbot_scrapy.ways.way import Question
from tests.support import ROOT

API = "https://shop.test/api"
MUGS = Question("mug")
READ = JsonWrapper(records="hits", title="name", price="price")


def answer(request, start=0, size=3, headers=None, **members):
    hits = [{"name": f"Mug {n}", "price": 5, "id": 700 + n, "sort": [0.5, f"m{n}"]} for n in range(start, start + size)]
    body = json.dumps({"hits": hits, **members})
    return TextResponse(request.url, body=body, encoding="utf-8", headers=headers, request=request)


def template(text):
    query, _, body = text.partition(" ")
    return RequestTemplate(url=API + query, method="POST" if body else "GET", body=body)


def text_of(request):
    return f"{request.url.removeprefix(API)} {request.body.decode()}".strip()


@pytest.mark.parametrize(
    ("first", "second", "third"),
    [
        ("?q=mug", "?q=mug&page=2", "?q=mug&page=3"),
        ("/mug/p0", "/mug/p1", "/mug/p2"),
        ("?q=mug&a=0&b=2&t=1700000000", "?q=mug&a=3&b=5&t=1700000456", "?q=mug&a=6&b=8&t=1700000456"),
        ("?q=mug&limit=3", "?q=mug&limit=6", "?q=mug&limit=9"),
        ("?q=mug&limit=3", "?q=mug&limit=3&o=3", "?q=mug&limit=3&o=6"),
        ("?q=mug", "?q=mug&since=702", "?q=mug&since=705"),
        ("?q=mug", "?c=a%2B1%3D", "?c=b%2B2%3D"),
        ("?q=mug", "?q=mug&c=h-1", "?q=mug&c=h-2"),
        (' {"q":"mug","c":null}', ' {"q":"mug","c":"a+1="}', '{"q":"mug","c":"b+2="}'),
        (' {"q":"mug"}', ' {"q":"mug","c":[0.5,"m2"]}', '{"q":"mug","c":[0.5,"m5"]}'),
    ],
)
def test_a_second_request_explains_the_third(first, second, third):
    way = Route.of(template(first).with_words("mug"))
    page = read_page(way, READ, MUGS, answer(way.request(MUGS), headers={"X-Mark": "h-1"}, go="a+1="))
    way = msgspec.structs.replace(way, paging=Paging.from_example(page, template(second), "mug"))
    request = way.next_request(MUGS, page)
    assert text_of(request) == second.strip()
    page = read_page(way, READ, MUGS, answer(request, 3, headers={"X-Mark": "h-2"}, go="b+2="), page)
    assert text_of(way.next_request(MUGS, page)) == third


@pytest.mark.parametrize(
    ("members", "headers", "following"),
    [
        ({"links": {"next": "/api?q=mug&c=9"}}, {}, f"{API}?q=mug&c=9"),
        ({}, {"Link": f'<{API}?p=0>; rel="prev", <{API}?p=2>; rel="next"'}, f"{API}?p=2"),
        ({"next": "https://other.test/api?c=9"}, {}, None),
        ({"next": "/cart/add?id=9"}, {}, None),
    ],
)
def test_an_answers_own_link_is_followed_with_the_same_key_on_its_own_host(members, headers, following):
    way = Route(url=API + "?q={q|url}", headers={"x-key": "k7"})
    request = way.next_request(MUGS, read_page(way, READ, MUGS, answer(way.request(MUGS), headers=headers, **members)))
    assert (request and (request.url, request.headers["x-key"])) == (following and (following, b"k7"))


def test_a_cursor_cannot_choose_the_host():
    request = RequestTemplate(url="https://shop.test/{cursor1|url}").filled({"cursor1": "/other.test/@x"})
    assert request.url == "https://shop.test/%2Fother.test%2F%40x"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("?q=mug&sort=new", "?q=mug&sort=price"),
        (' {"q":"mug","sort":null}', '{"q":"mug","sort":"price"}'),
        (' {"v":{"q":"mug"}}', '{"v":{"sort":"price","q":"mug"}}'),
        ("?v=%7B%22q%22%3A%22mug%22%7D", '?v={"sort":"price","q":"mug"}'),
    ],
)
def test_a_parameter_goes_where_the_request_keeps_its_own(before, after):
    assert unquote(text_of(with_parameters(template(before).filled({}), {"sort": "price"}, "mug"))) == after


def test_the_total_is_the_number_that_follows_the_results():
    def sample(size, found):
        return answer(Request(API), size=size, count=size, pageSize=3, total=900, meta={"nbHits": found}), size

    assert find_total([sample(2, 2), sample(3, 40)]).json == "meta.nbHits"


@pytest.mark.parametrize(
    ("body", "sent", "order"),
    [
        (
            '<a href="?q=mug&s=1&sort=p&dir=desc">Prix</a><a href="?q=mug&s=1&sort=p&dir=asc">Prix</a>',
            "",
            {"sort": "p", "dir": "asc"},
        ),
        (
            "<select><option value=goods>Best<option value=goods_up>Cheapest</select>",
            '{"index":"goods"}',
            {"index": "goods_up"},
        ),
        (
            '{"sorts": [{"code": "new", "name": "Neu"}, {"code": "p1", "name": "Preis"}]}',
            "?orderBy=new",
            {"orderBy": "p1"},
        ),
    ],
)
def test_the_likeliest_order_by_price(body, sent, order):
    assert price_orders([HtmlResponse(f"{API}?q=mug", body=body, encoding="utf-8")], sent)[0] == order


@pytest.mark.parametrize(
    ("home", "script", "root"),
    [("en-gb", "", "en-gb/"), ("", 'Shopify.routes.root = "\\/en-global\\/";', "en-global/"), ("shop/", "", "")],
)
def test_shopify_is_asked_in_the_market_of_its_home_page(home, script, root):
    body = f'<script>Shopify.currency = {{"active":"GBP"}}; {script}</script>'
    page = HtmlResponse(f"https://shop.test/{home}", body=body, encoding="utf-8")
    ((route, read),) = platform_routes(page)
    addresses = (route.url, read.url_template, platform_listing(page)[0])
    assert all(url.removeprefix(f"https://shop.test/{root}").startswith(("search", "products")) for url in addresses)
    assert (read.default_currency, route.cap) == ("GBP", 10)


def test_a_file_of_version_2_makes_the_same_requests():
    description = LearnedShops(ROOT / "tests" / "formats").load("route-2")
    way, read = description.ask.cheapest_first(), description.read
    hit = {"id": 1, "name": "Alder kettle", "variants": [{"cents": 1900}, {"cents": 1250}]}
    body = json.dumps({"hits": [hit], "next": "c1", "total": 9})
    page = read_page(way, read, MUGS, TextResponse("https://shop.example/api", body=body, encoding="utf-8"))
    assert [(one.price, one.price_from, one.max_price) for one in page.offers] == [(Decimal("12.50"), True, 19)]
    request = way.next_request(MUGS, page)
    assert (request.url, request.headers["x-key"]) == ("https://shop.example/api?from=1", b"k7")
    assert json.loads(request.body) == {"sort": "price_asc", "q": "mug", "after": "c1"}
    assert (page.total, why_incomplete(way, read, MUGS, page, limit=1)) == (9, "the limit of 1 page was reached")


class HeaderSearch(RequestWay, frozen=True, kw_only=True, tag="header"):
    """All that a new way to ask has to write."""

    url: str

    def build_request(self, question, page, session):
        return Request(self.url, headers={"X-Words": question.words})

    @property
    def endpoint(self):
        return Endpoint("GET", self.url)

    def describe(self):
        return f"a header to {self.url}"


def test_a_new_way_to_ask_needs_only_its_class_and_a_place_in_the_list():
    stored = {"kind": "header", "url": API, "paging": {"parameter": "page", "page_size": 3}}
    way = msgspec.convert(stored, AnyWay | HeaderSearch)
    request = way.next_request(MUGS, read_page(way, READ, MUGS, answer(way.request(MUGS))))
    assert (request.url, request.headers["X-Words"]) == (f"{API}?page=2", b"mug")
    assert "further pages" in way.explain()


def test_nothing_branches_on_the_type_of_a_way():
    names = {kind.__name__ for kind in (*get_args(AnyWay), RequestWay)}
    for path in (path for folder in ("shopbot_scrapy", "spiders") for path in (ROOT / folder).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "isinstance":
                assert names.isdisjoint(getattr(part, "id", "") for part in ast.walk(node.args[1])), path
