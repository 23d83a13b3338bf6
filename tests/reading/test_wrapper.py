import json
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scrapy.http import HtmlResponse

from shopbot_scrapy.errors import UnreadablePageError
from shopbot_scrapy.reading.results.wrapper import Wrapper

RULES = {"kind": "html", "records": "//li", "title": ["./a"], "url": ["./a/@href"], "price": ["."]}


def page(html):
    return HtmlResponse("http://shop.test/search?q=mug", body=html, encoding="utf-8")


def offers(html, **rules):
    return Wrapper.from_json(json.dumps(RULES | rules)).extract(page(html), "mug")


def offer(card, **rules):
    (only,) = offers(f"<ul><li><a href=/mug>Mug</a> {card}</li></ul>", **rules)
    return only


@pytest.mark.parametrize(
    ("card", "price"),
    [
        ("<b>$<span>34</span><sup>95</sup></b>", "34.95"),
        ("34<sup>€95</sup>", "34.95"),
        ("<b>$</b><span>1,234<span>.</span></span><span>95</span>", "1234.95"),
        ("<span>$34</span> <span>12</span>", "34"),
        ('<b itemprop=price content="1349.90">1 349,90 €</b>', "1349.90"),
        ("<i class=price hidden>6450</i><b>$64.50</b>", "64.50"),
        ("<b class='price d-none'>$1.00</b><b>$64.50</b>", "64.50"),
        ("<p>Free delivery over $50</p><b>$72</b>", "72"),
        ("<b>$72</b> <span>Save $18</span>", "72"),
        ("<b>$72</b> <span>$18 off</span> <span>-$18</span>", "72"),
        ("<p>10x de R$ 28,90</p><p>R$ 289,00</p>", "289.00"),
        ("<p>$12/month</p><p>$289</p>", "289"),
        ("<p>Member price $8</p><p>$10</p>", "10"),
        ("<p>$120</p><p>$90</p><p>Sale: $108</p>", "108"),
        ("<p>12.75 CHF</p><p class=price>ab 3 Pack. 9.90 CHF</p>", "12.75"),
        ("<p>2 for $15</p><p>$10</p>", "10"),
        ("<p>$10</p><p>Used from $4</p>", "10"),
        ("<p>$122.00 <span>Ex Tax: $100.00</span></p>", "122.00"),
        ("<p>£100.00 ex. VAT</p><p>£120.00 inc. VAT</p>", "120.00"),
        ("<b class='price font-normal'>$72</b><p>$9.99</p>", "72"),
        ("<p class=old-price>9 900,00 zł</p>", "9900.00"),
        ("<s>$90</s> Sold out", None),
        ("<p>Free delivery over $50</p>", None),
        ("<b>$0.00</b>", None),
        ("Rated 4.50 of 5", None),
    ],
)
def test_the_price_is_what_anyone_pays_now(card, price):
    assert offer(card).price == (price and Decimal(price))


@pytest.mark.parametrize(
    "card",
    [
        "<s>$90</s> <b>$72</b>",
        "<b>$72</b> <span style='text-decoration: line-through'>$90</span>",
        "<p class=has-strikethrough><i class=line-through>$90</i><i>$72</i></p>",
        "<i class=priceOld>$90</i><i class=price>$72</i>",
        "<p>RRP: $90</p><p>$72</p>",
        "Was $90, now $72",
        "<i class=x1>$90</i><i class=x2>$72</i>",
    ],
)
def test_a_sale_keeps_both_prices(card):
    assert (offer(card).price, offer(card).regular_price) == (72, 90)


def test_unit_price_and_shipping_are_kept_apart():
    feta = offer("200 g <i>14,50 €/kg</i> <b>2,90 €</b> <p>+ 4,95 € Versand</p>")
    assert (feta.price, feta.unit_price, feta.unit) == (Decimal("2.90"), Decimal("14.50"), "kg")
    assert feta.shipping == Decimal("4.95")


@pytest.mark.parametrize(
    ("card", "low", "high"), [("6 colours from $27.50", 27.5, None), ("$18 – $31", 18, 31), ("18 – 31 €", 18, 31)]
)
def test_a_range_gives_its_low_end_marked_from(card, low, high):
    found = offer(card)
    assert (found.price, found.max_price, found.price_from) == (low, high, True)


def test_a_machine_value_is_not_read_with_the_shops_marks():
    assert offer("<meta content=2.175>", price=[".//meta/@content"], decimal_mark=",").price == Decimal("2.175")


def test_an_amount_in_the_title_is_not_the_price():
    (card,) = offers("<li><a href=/card>$50 gift card</a> <b>$55</b>")
    assert card.price == 55


def test_another_currency_on_the_page_is_honoured():
    assert [offer(card, currency="CAD").currency for card in ("$5", "5 €")] == ["CAD", "EUR"]


@pytest.mark.parametrize(
    ("card", "state"),
    [
        ('<script>{"availability": "InStock"}</script><button disabled>Sold out</button>', "out_of_stock"),
        ("<p hidden>Sold out</p><p>In stock</p>", "in_stock"),
        ("$5", "unknown"),
    ],
)
def test_stock_is_what_the_card_shows(card, state):
    assert offer(card).availability == state


def test_a_cut_title_is_completed_from_an_attribute():
    (mug,) = offers("<li><a href=/mug title='Enamel camping mug'>Enamel ca…</a>")
    assert mug.title == "Enamel camping mug"


def test_copies_placeholders_and_script_links_are_dropped():
    mug = "<li><a href=/mug>Mug</a> $5</li>"
    found = offers(f"{mug}{mug}<li></li><li><a href='javascript:go()'>Sale</a></li>")
    assert [item.url for item in found] == ["http://shop.test/mug"]


def test_a_person_may_write_css():
    rules = {"records": "ul > li", "title": ["a::text"], "url": ["a::attr(href)"], "price": ["b.net"]}
    found = offer("<b>$12</b><b class=net>10</b><i>Maker: Acme</i>", attributes={"maker": ["i"]}, **rules)
    assert (found.title, found.url, found.price) == ("Mug", "http://shop.test/mug", 10)
    assert found.attributes == {"maker": "Acme"}


@pytest.mark.parametrize(
    ("html", "is_failure"),
    [
        ("<p>Found <b>0</b> results", True),
        ("<p>Found <b>10</b> results", False),
        ("<div hidden><p>Found 0 results</div>", False),
        ("<script>'Found 0 results'</script>", False),
        ("<p>Under maintenance", False),
    ],
)
def test_a_failure_page_must_show_its_words(html, is_failure):
    wrapper = Wrapper(records="//li", title=("a",), failure_text="0 results")
    assert wrapper.is_failure_page(page(html)) is is_failure


@pytest.mark.parametrize(
    ("rules", "named"),
    [
        ({"price": [".//b["]}, "price"),
        ({"records": "li >"}, "records"),
        ({"title": ["count(a)"]}, "title"),
        ({"title": []}, "title"),
        ({"attributes": {"maker": [""]}}, "maker"),
        ({"currency": "euro"}, "currency"),
        ({"prize": ["b"]}, "prize"),
    ],
)
def test_a_bad_edit_is_named(rules, named):
    with pytest.raises(ValueError, match=named):
        Wrapper.from_json(json.dumps(RULES | rules))


def test_explain_names_each_fields_source():
    explained = Wrapper.from_json(json.dumps(RULES)).explain()
    assert (explained["title"], explained["url"]) == ("the text of ./a", "the href attribute of ./a")


SELECTOR_PARTS = [
    *"./@*[]()|,>'$ \x00",
    "//",
    "a",
    "li",
    "text()",
    "::text",
    "::attr(href)",
    ":not(",
    "1",
    "x:y",
    "f()",
]
selectors = st.lists(st.sampled_from(SELECTOR_PARTS), max_size=5).map("".join)


@settings(derandomize=True, deadline=None, max_examples=400)
@given(
    st.sampled_from(Wrapper.__struct_fields__),
    st.lists(selectors, min_size=1, max_size=1) | selectors | st.none() | st.integers(),
)
def test_any_edit_is_refused_or_gives_a_working_wrapper(key, value):
    try:
        wrapper = Wrapper.from_json(json.dumps(RULES | {key: value}))
        found = wrapper.extract(page("<ul><li><a href=/mug>Mug</a> $5</li></ul>"))
    except (ValueError, UnreadablePageError) as error:
        assert key in str(error) or "selector" in str(error)
    else:
        assert Wrapper.from_json(wrapper.to_json()) == wrapper
        assert all(item.title for item in found)
