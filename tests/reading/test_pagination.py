import pytest
from scrapy.http import HtmlResponse

from shopbot_scrapy.reading.results.pagination import find_next_page

SHOP = "http://shop.test"


def next_page(body, address="/search?q=mug"):
    url = find_next_page(HtmlResponse(SHOP + address, body=f"<html>{body}</html>", encoding="utf-8"))
    return url and url.removeprefix(SHOP)


@pytest.mark.parametrize(
    "pager",
    [
        "<link rel=next href='{}'>",
        "<a href='{}#top'>Next page »</a>",
        "<a href='{}'>Weiter</a>",
        "<a href='{}'>Следующая</a>",
        "<a href='{}'>次へ</a>",
        "<a href='{}'>›</a><a href='?q=mug&page=9'>»</a>",
        "<a href='{}' aria-label='Next page'><svg></svg></a>",
        "<a href='{}'><img alt=Suivant></a>",
        "<a href='{}'><i class='fa fa-angle-right'></i></a>",
        "<a href='{}' class='disabled:opacity-50'>Next</a>",
        "<a href='{}'>Load more</a>",
        "<b>1</b> | <a href='{}'>2</a> | <a href='?q=mug&page=3'>3</a>",
        "<ul class=pagination><li><a href='?q=mug&page=1'>1</a><li><a href='{}'>2</a></ul>",
    ],
)
def test_kinds_of_next_link(pager):
    assert next_page(pager.format("?q=mug&page=2")) == "/search?q=mug&page=2"


def test_the_number_after_the_current_one_is_followed_whatever_the_address():
    links = "<li><a href='?from=20'>2</a><li class=active><a href='?from=40'>3</a><li><a href='?from=60'>4</a>"
    assert next_page(f"<ul>{links}</ul>", "/search?from=40") == "/search?from=60"


def test_pages_may_count_from_zero():
    assert next_page("<b>1</b><a href='?q=mug&page=1'>2</a><a href='?q=mug&page=2'>3</a>") == "/search?q=mug&page=1"


def test_the_address_starts_from_the_base_and_is_escaped():
    assert next_page("<base href=/shop/><a href='red mugs/page/2'>Next</a>") == "/shop/red%20mugs/page/2"


@pytest.mark.parametrize(
    "body",
    [
        "<div class=carousel><a class=next href='?q=mug&slide=2'>Next</a></div>",
        "<div class=pager><a href='?q=mug&page=2&add-to-cart=7'>Next</a></div>",
        "<div class=pager><a href='/search/?q=mug#more'>Next</a></div>",
        "<div class=pager><a href='?q=mug&page=1'>1</a><a href='?q=mug&page=1'>Next</a></div>",
        "<ul class=pager><li class=disabled><a href='?q=mug&page=2'>Next</a></ul>",
        "<div class=pager><a href='javascript:go(2)'>Next</a><a href='http://[bad'>Next</a></div>",
        "<div class=pager><a href='http://other.test/search?page=2'>Next</a></div>",
        "<a href='?q=mug&delivery=1'>Next day delivery</a>",
        "<span>38</span><a href='/shoe?size=39'>39</a>",
        "<nav class=product-pagination><a rel=next href=/product/cap>Cap</a></nav>",
        "<a href='?q=mug&products_id=8'>Next</a>",
    ],
)
def test_what_is_no_next_page(body):
    assert next_page(body) is None


def test_the_last_page_does_not_wrap_round():
    pager = "<p class=pager><a href='?page=2'>2</a><b>3</b><a href='?page=1'>Next</a>"
    assert next_page(pager, "/search?page=3") is None


def test_a_search_for_a_cart_still_pages():
    assert next_page("<a href='?q=cart&page=2'>Next</a>", "/search?q=cart") == "/search?q=cart&page=2"
