import json
from urllib.parse import parse_qsl, urlsplit

import pytest
from scrapy.http import HtmlResponse

from shopbot_scrapy.domains.loader import load_domain
from shopbot_scrapy.ways.detection import find_search_forms
from shopbot_scrapy.ways.links import is_safe_link
from shopbot_scrapy.ways.mapping import form_searches
from shopbot_scrapy.ways.probes import count_hits, shown_titles, telling_words
from shopbot_scrapy.ways.route import Route
from shopbot_scrapy.ways.slots import RequestTemplate
from shopbot_scrapy.ways.template import UrlTemplate
from shopbot_scrapy.ways.tokens import without_tokens
from shopbot_scrapy.ways.way import Question

AWKWARD = 'a "b" & c/d\\{page}'


def page(body):
    return HtmlResponse("https://shop.test/en/", body=body, encoding="utf-8")


def forms(body, domain="general"):
    response = page(body)
    return list(form_searches(response, find_search_forms(response)[0], load_domain(domain)))


def sent(way, question):
    request = way.request(question)
    return parse_qsl(urlsplit(request.url).query or request.body.decode(), keep_blank_values=True)


def test_a_form_sends_what_a_browser_would():
    (form,) = forms(
        """<form id=f action="search?dropped=1"><input type=hidden name=type value=product><input name=q value=Search>
        <select name=in><option value=all>All<option value=new selected>New</select>
        <input type=checkbox name=off><input type=checkbox name=on checked><input type=hidden name=no value=1 disabled>
        <button name=go value=1>Search</button><button name=other value=2>More</button></form>
        <input type=hidden name=far value=away form=f>"""
    )
    assert form.action == "https://shop.test/en/search"
    assert dict(sent(form, Question(AWKWARD))) == {
        "type": "product",
        "q": AWKWARD,
        "in": "new",
        "on": "on",
        "go": "1",
        "far": "away",
    }


def test_attributes_go_to_their_fields_or_else_into_the_words():
    form = forms(
        """<form action=/search><input type=search name=q><label>Artist <input name=a></label>
        <label>Format <select name=f><option value="">Any<option value=7>Vinyl</select></label></form>""",
        domain="music",
    )[0]
    question = Question("", {"artist": "Ada", "album": "Notes", "format": "vinyl"})
    assert dict(sent(form, question)) == {"q": "Notes", "a": "Ada", "f": "7"}


def test_other_text_fields_give_further_mappings():
    ways = forms("<form action=/search><input name=q><input name=article></form>")
    assert [way.query_field for way in ways] == ["q", "article"]


@pytest.mark.parametrize(
    ("example", "words", "address"),
    [
        ("https://shop.test/shoes/find?q=shoes&x=1", "shoes", "https://shop.test/shoes/find?q=a%2Fb%20c&x=1"),
        ("https://shop.test/s/red-kettle", "Red kettle", "https://shop.test/s/a%2Fb-c"),
        ("https://shoes.test/?s=cr%C3%A8me+pot&sid=0a1b", "crème pot", "https://shoes.test/?s=a%2Fb+c"),
    ],
)
def test_an_example_address_gives_a_template(example, words, address):
    assert UrlTemplate.from_example(example, words).address("a/b c") == address


def test_the_host_is_never_a_slot():
    assert UrlTemplate.from_example("https://shoes.test/", "shoes") is None


@pytest.mark.parametrize(
    ("body", "words_in"),
    [
        ('{"query":"mug"}', lambda body: json.loads(body)["query"]),
        ('{"params":"query=mug&x=1"}', lambda body: dict(parse_qsl(json.loads(body)["params"]))["query"]),
        (r'{"gql":"find(\"mug\")"}', lambda body: json.loads(json.loads(body)["gql"][5:-1])),
        ('{"params":"query=%22mug%22"}', lambda body: dict(parse_qsl(json.loads(body)["params"]))["query"][1:-1]),
        ("v=%7B%22like%22%3A%22%2Amug%2A%22%7D", lambda body: json.loads(dict(parse_qsl(body))["v"])["like"][1:-1]),
        ("term=mug&x=1", lambda body: dict(parse_qsl(body))["term"]),
    ],
)
def test_words_stay_text_in_a_route(body, words_in):
    route = Route.of(RequestTemplate(url="https://shop.test/api", method="POST", body=body).with_words("mug"))
    assert words_in(route.request(Question(AWKWARD)).body.decode()) == AWKWARD


def test_a_route_counts_pages_in_its_own_offset():
    route = Route(url="https://shop.test/api", method="POST", body='{"q":"{q|json}","skip":0,"take":12}')
    paged = next(route.counting_variants(12))
    assert json.loads(paged.request(Question("mug"), page=3).body) == {"q": "mug", "skip": 24, "take": 12}


def test_session_ids_are_taken_out_of_addresses():
    assert without_tokens("https://shop.test/p;jsessionid=A1?id=7&osCsid=ab12") == "https://shop.test/p?id=7"


@pytest.mark.parametrize(
    "path",
    ["cart", "?add-to-cart=3", "index.php?route=checkout/cart.add", "?currency=EUR", "logout.php", "p?action=buy_now"],
)
def test_links_that_change_state_are_unsafe(path):
    assert not is_safe_link(f"https://shop.test/{path}")


@pytest.mark.parametrize("path", ["ink-cartridge", "golf-cart-cover", "search?q=basket&page=2", "p?id=3&language=de"])
def test_products_named_like_such_links_are_safe(path):
    assert is_safe_link(f"https://shop.test/{path}")


def test_test_queries_come_from_priced_titles():
    cards = "".join(
        f"<p><a href=/{n}>{n} Kanne</a> 9,90 € <a href=/k{n}>Kaufen</a></p>" for n in ("Rote", "Blaue", "Alte")
    )
    assert telling_words(shown_titles(page(f"<nav><a href=/a>Angebote</a></nav>{cards}")))[0] == "kanne"


def test_an_echo_of_the_query_is_no_hit():
    failure = page("<h1>Results for qzx</h1><p>Try our mug</p>")
    assert count_hits(page("<h1>Results for mug</h1><p>Try our mug</p>"), "mug", failure, "qzx") == 0
    assert count_hits(page("<h1>Results for mug</h1><a>Tall mug</a>"), "mug", failure, "qzx") == 1
