import pytest
from scrapy.http import HtmlResponse, TextResponse

from shopbot_scrapy.reading.pages.fragments import find_more_address
from shopbot_scrapy.reading.results.totals import stated_total

ADDRESS = "https://shop.test/find?q=lantern"


def page(body):
    return HtmlResponse(ADDRESS, body=f"<main>{body}</main>", encoding="utf-8")


@pytest.mark.parametrize(
    ("body", "total"),
    [
        ("<p>310 results for lantern</p>", 310),
        ("<p>Showing <b>1</b> to <b>12</b> of <b>1,310</b></p><p>Over 9000 products</p>", 1310),
        ("<p>Artikel 1 - 12 von 1.310</p>", 1310),
        ("<p>Vous avez vu 12 produits sur 1 310</p>", 1310),
        ("<h1>Lanterns <span>(310 productos)</span></h1>", 310),
        ("<p>Найдено: 310</p>", 310),
        ("<p>310件中 1-12件</p>", 310),
        (f"<form><b>310</b> results <select>{'<option>Sort by</option>' * 9}</select></form>", 310),
        ("<p>Page 1 of 26</p><p>Rated 4 of 5</p>", None),
        ("<div class=mini-cart>14 items</div><label>Blue (40 products)</label>", None),
        ("<select><option>48 results a page</select>", None),
    ],
)
def test_the_total_beside_twelve_results(body, total):
    assert stated_total(page(body), 12) == total


@pytest.mark.parametrize(
    ("name", "value", "total"),
    [
        ("X-WP-Total", "310", 310),
        ("X-WP-TotalPages", "26", None),
        ("Content-Range", "items 0-11/310", 310),
        ("Content-Range", "bytes 0-11/310", None),
    ],
)
def test_the_total_in_a_header(name, value, total):
    assert stated_total(TextResponse(ADDRESS, body=b"[]", headers={name: value}), 12) == total


@pytest.mark.parametrize(
    ("body", "address"),
    [
        ('<button data-url="/find?q=lantern&after=63">Load more</button>', "/find?q=lantern&after=63"),
        ('<div data-next-url="/find/page/2"><button>Voir plus</button></div>', "/find/page/2"),
        ("""<a href="#" onclick="more('/rest?start=12')">Mehr laden</a>""", "/rest?start=12"),
        ('<div hx-get="/rest?c=x&q=lantern" hx-trigger="revealed"></div>', "/rest?c=x&q=lantern"),
        ('<button data-url="/item/7?variant=3">See more</button>', None),
        ('<div class="facets"><button data-url="/brands?page=2">Show more</button></div>', None),
        ('<button disabled data-url="/find?page=2">Load more</button>', None),
    ],
)
def test_the_address_of_more_results(body, address):
    assert find_more_address(page(body)) == (address and f"https://shop.test{address}")
