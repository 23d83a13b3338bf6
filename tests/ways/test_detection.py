import pytest
from scrapy.http import HtmlResponse

from shopbot_scrapy.ways.detection import find_search_forms

CLEARLY = 0.8
MENU = "".join(f"<a href='/c/{number}'>Aisle {number}</a>" for number in range(30))


def boxes(body):
    return find_search_forms(HtmlResponse("http://shop.test/", body=f"<body>{body}</body>", encoding="utf-8"))


def found(body):
    return [(box.index, box.query_field) for box in boxes(body)]


@pytest.mark.parametrize(
    ("form", "field"),
    [
        ("<form action=/search><input name=q></form>", "q"),
        ("<form role=search><input type=search name=s></form>", "s"),
        ("<form method=post enctype=multipart/form-data action=/find><input name=q></form>", "q"),
        ("<form><input name=begriff placeholder='Suchbegriff eingeben'><button>Suchen</button></form>", "begriff"),
        ("<form action=/l><input name=w placeholder='Поиск товаров'><button>Найти</button></form>", "w"),
        ("<form><label>キーワード <input name=a></label><input type=image alt=検索></form>", "a"),
        ("<form action=/search><input name=q disabled></form>", "q"),
        ("<form action=/search style='display:none'><input name=q></form>", "q"),
        ("<form id=f action=/search></form><p><input form=f name=keywords>", "keywords"),
        ("<form><input type=search placeholder=Search></form>", None),
        ("<form action=/search><input name=zip><input name=keywords><input name=max_price></form>", "keywords"),
    ],
)
def test_a_search_form_is_clearly_one(form, field):
    [box] = boxes(form)
    assert (box.index, box.query_field, box.field.tag) == (0, field, "input")
    assert box.score >= CLEARLY


@pytest.mark.parametrize(
    "form",
    [
        "<form><input name=q placeholder=Search><input type=password name=p></form>",
        "<form class=search><input name=email><button>Subscribe</button></form>",
        "<form id=newsletter><input name=s><button>OK</button></form>",
        "<form method=post><input name=query><textarea name=message></textarea></form>",
        "<form action=/cart/add><input name=q value=1><button>Add to cart</button></form>",
        "<form method=post><input name=coupon_code><button>Apply</button></form>",
        "<form action=/store-locator><input name=q placeholder='Town or postcode'><button>Search</button></form>",
        "<form action=/orders><input name=order_number><button>Find</button></form>",
        "<form><input name=min_price><input name=max_price><button>Search</button></form>",
        "<form action=http://search.test/join><input name=nick></form>",
    ],
)
def test_other_forms_are_discarded(form):
    assert found(form) == []


def test_the_index_counts_every_form():
    assert found("<form><input type=password></form><form><input name=q></form>") == [(1, "q")]


def test_a_nameless_box_outside_any_form_is_found():
    assert found("<header><input type=search id=k placeholder=Search></header>") == [(None, None)]


def test_the_site_search_outranks_a_filter():
    page = (
        "<form><input name=brand_filter placeholder='Search brands'></form><form action=/search><input name=q></form>"
    )
    assert found(page)[0] == (1, "q")


def test_a_form_round_the_whole_page_is_judged_by_the_box_and_its_neighbours():
    page = f"""<form method=post>{MENU}
        <div><input name=ctl00$txtSearch><input type=submit name=ctl00$btnSearch></div>
        <div><input name=ctl00$user><input type=password><input type=submit></div></form>"""
    assert found(page) == [(0, "ctl00$txtSearch")]


def test_boxes_from_two_copies_of_a_page_are_equal():
    assert set(boxes("<form><input name=q></form>")) == set(boxes("<form><input name=q></form>")) != set()
