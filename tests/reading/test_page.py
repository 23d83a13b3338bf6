import pytest
from scrapy.http import HtmlResponse, JsonResponse, Response

from shopbot_scrapy.errors import UnreadablePageError
from shopbot_scrapy.reading.pages.page import MAX_PAGE_MEGABYTES, absolute_url, base_url_of, text_of, tree_of
from shopbot_scrapy.reading.terms.stock import stock_from_text

URL = "http://shop.test/a/b?q=1"


def page(html):
    return HtmlResponse(URL, body=html, encoding="utf-8")


@pytest.mark.parametrize(
    ("response", "reason"),
    [
        (lambda: page("<div>" * 3000 + "</div>" * 3000 + "<p>lost"), "nests"),
        (lambda: page(b" " * (MAX_PAGE_MEGABYTES * 2**20 + 1)), "larger than"),
        (lambda: JsonResponse(URL, body=b"{}"), "not an HTML page"),
        (lambda: Response(URL, body=b"\x89PNG"), "not an HTML page"),
    ],
)
def test_a_page_past_a_limit_is_refused_with_the_reason(response, reason):
    with pytest.raises(UnreadablePageError, match=reason):
        tree_of(response())


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("", ""),
        ("<!-- nothing -->", ""),
        ("<p><em>Cof</em>fee <span class=hit>mug</span>s", "Coffee mugs"),
        ("<p><span>Acme</span><span>Mug</span>", "Acme Mug"),
        ("<p>Tea<br>pot<!-- x -->s<script>1</script>", "Tea pots"),
        ("<div>" * 1500 + "deep", "deep"),
    ],
    ids=range(6),
)
def test_text_is_what_a_reader_sees(html, text):
    assert text_of(tree_of(page(html))) == text


def test_the_pages_own_encoding_is_used():
    response = HtmlResponse(URL, body="<meta charset=windows-1251><p>Чайник".encode("cp1251"))
    assert text_of(tree_of(response)) == "Чайник"


@pytest.mark.parametrize(
    ("reference", "url"),
    [
        (" /p/1?x=2 ", "http://shop.test/p/1?x=2"),
        ("/p/../q", "http://shop.test/q"),
        ("c", "http://shop.test/a/c"),
        ("//cdn.test/c", "http://cdn.test/c"),
        ("#top", None),
        ("javascript:buy()", None),
        ("//[broken", None),
    ],
)
def test_links_become_web_addresses(reference, url):
    assert absolute_url(URL, reference) == url


def test_a_base_element_moves_relative_links():
    assert base_url_of(page("<head><base href=/shop/></head>")) == "http://shop.test/shop/"


@pytest.mark.parametrize(
    ("text", "state"),
    [
        ("Only 3 in stock", "in_stock"),
        ("Not in\xa0stock", "out_of_stock"),
        ("Derzeit nicht lieferbar", "out_of_stock"),
        ("Нет в наличии", "out_of_stock"),
        ("品切れ中", "out_of_stock"),
        ("Pre-order now", "preorder"),
        ("Made in Stockholm", "unknown"),
    ],
)
def test_stock_in_many_languages(text, state):
    assert stock_from_text(text) == state


@pytest.mark.parametrize("rest", ["", "<p>Sale</p>"])
def test_a_page_that_leaves_out_its_body_tag_is_shown_whole(rest):
    html = f"<html><title>Shop</title><header>Kiln</header><main><ul><li>Mug</ul></main>{rest}"
    root = tree_of(HtmlResponse("http://shop.test/", body=html, encoding="utf-8"))
    assert text_of(root) == ("Kiln Mug Sale" if rest else "Kiln Mug")
    assert root.findtext("head/title") == "Shop"
