import json
from decimal import Decimal

import pytest
from scrapy.http import HtmlResponse

from shopbot_scrapy.reading.products.product import is_product_page, read_product

BUY = "<button>Add to cart</button>"
FRAME = "<header><h1><a href=/>Kiln</a></h1>Cart: <b class=price>$3.00</b></header><p>Free delivery over $50</p>"


def card(name, price):
    link = f"<a href='/p/{name}'>"
    return f"<li>{link}<img src=x.png></a><h3>{link}{name}</a></h3><b class=price>{price}</b> Sold out {BUY}</li>"


def markup(*offers, **product):
    node = {"@type": "Product", "name": "Blue mug", "offers": list(offers)} | product
    return f"<script type='application/ld+json'>{json.dumps(node)}</script>"


def page(body, head="", address="/p/blue-mug", lang=""):
    html = f"<html lang='{lang}'><head><title>Blue mug | Kiln</title>{head}</head><body>{FRAME}{body}</body></html>"
    return HtmlResponse(f"http://shop.test{address}", body=html, encoding="utf-8")


def product(details, **options):
    return page(f"<main><h1>Blue mug</h1>{details}</main><ul>{card('Jug', '$4.00')}</ul>", **options)


def read(details, **options):
    return read_product(product(details, **options))


def test_a_page_with_no_markup_is_read_from_what_it_shows():
    facts = "<dl><dt>Item no.</dt><dd>MUG-12</dd><dt>EAN</dt><dd>4006381333931</dd></dl><p>Brand: Kiln &amp; Co</p>"
    offer = read(f"<img alt='Blue mug' src=/m.jpg><p>6,50 €</p><p>In stock</p>{BUY}{facts}<p>MPN: K12-B</p>")
    assert (offer.title, offer.price, offer.currency) == ("Blue mug", Decimal("6.50"), "EUR")
    assert (offer.sku, offer.gtin, offer.mpn, offer.brand) == ("MUG-12", "4006381333931", "K12-B", "Kiln & Co")
    assert (offer.url, offer.image) == ("http://shop.test/p/blue-mug", "http://shop.test/m.jpg")
    assert offer.availability == "in_stock"
    assert "MUG-12" in offer.text
    assert "Jug" not in offer.text


def test_markup_fills_in_what_a_script_would_show():
    declared = {"price": 6, "priceCurrency": "CAD", "availability": "PreOrder", "itemCondition": "UsedCondition"}
    offer = read("", head=markup(declared, sku="M1", brand={"name": "Kiln"}))
    assert (offer.price, offer.currency, offer.availability) == (6, "CAD", "preorder")
    assert (offer.condition, offer.sku, offer.brand) == ("used", "M1", "Kiln")


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        ("<s>$90</s> <b>$72</b>", {"price": 72, "regular_price": 90}),
        ("<i>14,50 €/kg</i> <b>2,90 €</b>", {"price": Decimal("2.90"), "unit_price": Decimal("14.50"), "unit": "kg"}),
        ("<i>1 l = 7,99 €</i> <b>5,99 €</b>", {"price": Decimal("5.99"), "unit_price": Decimal("7.99"), "unit": "1 l"}),
        ("6 colours from $27.50", {"price": Decimal("27.50"), "price_from": True}),
        ("$18 – $31", {"price": 18, "max_price": 31, "price_from": True}),
        ("<b>$<span>34</span><sup>95</sup></b>", {"price": Decimal("34.95")}),
        ("34<sup>€95</sup>", {"price": Decimal("34.95")}),
        ("<i class=price hidden>6450</i><b>$64.50</b>", {"price": Decimal("64.50")}),
        ("<b>£2.175</b> <span>Delivery: £14.60</span>", {"price": Decimal("2.175")}),
        ("<b>2.175 €</b> <span>Versand: 14,60 €</span>", {"price": 2175}),
        ("<b itemprop=price content=1349.90>1 349,90 €</b>", {"price": Decimal("1349.90")}),
    ],
)
def test_the_price_is_what_one_pays_now(shown, expected):
    offer = read(f"<p>{shown}</p>{BUY}")
    assert {name: getattr(offer, name) for name in expected} == expected


@pytest.mark.parametrize(
    ("shown", "options", "currency"),
    [
        ("8,45 €", {"lang": "hr"}, "EUR"),
        ("249 kr", {"lang": "nb"}, "NOK"),
        ("$40", {"head": markup({"price": 40, "priceCurrency": "CAD"})}, "CAD"),
        ("249 kr", {}, None),
    ],
)
def test_the_currency_needs_evidence(shown, options, currency):
    assert read(f"<p>{shown}</p>{BUY}", **options).currency == currency


def test_a_product_with_no_price_does_not_borrow_one():
    assert read(f"<p>SKU: MUG-12</p><p>In stock</p>{BUY}").price is None


@pytest.mark.parametrize(
    ("address", "shown", "expected"),
    [
        ("/p?variant=2", "$9.00", (14, "in_stock")),
        ("/p?variant=1", "", (9, "out_of_stock")),
        ("/p", "$9.00", (9, "out_of_stock")),
        ("/p", "", (14, "in_stock")),
    ],
)
def test_price_and_stock_come_from_one_variant(address, shown, expected):
    variants = markup(
        {"url": "/p?variant=1", "price": "9.00", "availability": "OutOfStock"},
        {"url": "/p?variant=2", "price": "14.00", "availability": "InStock"},
    )
    offer = read(f"<p class=price>{shown}</p>", head=variants, address=address)
    assert (offer.price, offer.availability) == expected


def test_stale_stock_markup_is_overruled_and_noted():
    offer = read("<p>$6</p><button disabled>Sold out</button>", head=markup({"price": 6, "availability": "InStock"}))
    assert offer.availability == "out_of_stock"
    assert offer.notes == ["the page shows out of stock, but its markup says in stock"]


def test_stale_price_markup_is_overruled_and_noted():
    offer = read(f"<p class=price><s>$90</s> $72</p>{BUY}", head=markup({"price": 90}))
    assert (offer.price, offer.notes) == (72, ["the page shows 72, but its markup says 90"])


@pytest.mark.parametrize("notice", ["<ul class=sizes><li>S <i>Sold out</i></ul>", "<p hidden>Out of stock</p>"])
def test_bad_news_that_is_not_about_the_product_is_ignored(notice):
    assert read(f"<p>$6</p>{notice}{BUY}").availability == "in_stock"


def test_one_amount_written_three_ways_is_no_conflict():
    scope = "<div itemscope itemtype=https://schema.org/Product><b itemprop=price content=41.50>$41.50</b></div>"
    offer = read(scope, head=markup({"price": 41.5}))
    assert (str(offer.price), offer.price_from, offer.notes) == ("41.50", False, [])


def test_a_bad_block_of_markup_costs_nothing():
    bad = "<script type=application/ld+json>{&quot;name&quot;:&quot;Mug&quot;}</script>"
    assert read(BUY, head=bad + markup({"price": "6.00"}).replace("</", ";</")).price == 6


@pytest.mark.parametrize("details", [f"<p class=price>$6</p>{BUY}", "<p class=price>$6</p><p>Sold out</p>"])
def test_a_product_page_is_recognised(details):
    assert is_product_page(product(details))


@pytest.mark.parametrize(
    "response",
    [
        page(f"<h1>Mugs</h1><ul>{card('Blue mug', '$6')}{card('Red mug', '$7')}</ul>"),
        page(f"<h1>Mugs</h1><ul>{card('Blue mug', '$6')}</ul>"),
        page(f"<ul>{card('Blue mug', '$6')}</ul>"),
        page(f"<h1>Blue mug</h1><ul>{card('Tall', '$6')}{card('Wide', '$7')}</ul>", head=markup({"lowPrice": 6})),
        page(f"<h1>Nothing found</h1><p class=price>Try our jug at $4</p>{BUY}"),
        page("<h1>About us</h1><p>We fire mugs.</p>"),
        HtmlResponse("http://shop.test/", body=b"", encoding="utf-8"),
    ],
    ids=["list", "one hit", "no heading", "category in product markup", "nothing found", "prose", "empty"],
)
def test_other_pages_are_not(response):
    assert not is_product_page(response)


def test_a_list_gives_no_offer():
    assert read_product(page(f"<h1>Mugs</h1><ul>{card('Blue mug', '$6')}{card('Red mug', '$7')}</ul>")) is None


def test_a_plain_title_block_is_the_heading_if_the_metadata_has_its_words():
    widget = '<div><div class="item-title">Oat biscuits</div><div class="sale-price">$3.00</div></div>'
    body = '<title>Tall blue mug - Shop</title><div class="title">Tall blue mug</div><p class="price">$9.00</p>'
    body += f"<p>{'Text. ' * 99}</p>"
    offer = read_product(HtmlResponse("https://shop.test/p", body=body + widget, encoding="utf-8"))
    assert offer.title == "Tall blue mug"


def test_the_price_in_the_summary_settles_between_unmarked_amounts():
    body = '<meta property="og:description" content="Only $9.00"><h1>Mug</h1><p>$4.00</p><p>' + "Text. " * 40
    offer = read_product(HtmlResponse("https://shop.test/p", body=f"{body}</p><p>$9.00</p>", encoding="utf-8"))
    assert str(offer.price) == "9.00"


@pytest.mark.parametrize(
    "elsewhere",
    [
        "<h2>You may also like</h2><div><p>Jug</p><p class=price>$4.00</p></div>",
        "<div class=box-title>Ähnliche Artikel</div><div><p>Krug</p><p class=price>4,00 €</p></div>",
        "<p>Pay only $4.00 today when you are approved for our new credit card</p>",
        "<p>Approximately <b class=price>US $4.00</b></p>",
        "<table>" + "".join(f"<tr><td>{count}<td>${30 - count}.00" for count in range(2, 20)) + "</table>",
        "<p class=price>$4.00 for members</p>",
    ],
)
def test_a_page_whose_price_is_missing_takes_no_other_amount(elsewhere):
    assert read(f"<p>SKU: MUG-12</p><p>In stock</p>{BUY}<p>{'Glazed by hand. ' * 9}</p>{elsewhere}").price is None


def test_the_markup_of_a_recommendation_is_not_the_products():
    offer = read(f"<p class=price>$6</p>{BUY}", head=markup({"price": 4}, name="Jug", url="/p/jug", gtin="96385074"))
    assert (offer.title, offer.price, offer.gtin, offer.notes) == ("Blue mug", 6, None, [])


def test_the_only_amount_on_show_overrules_stale_markup():
    offer = read(f"<p>$72</p>{BUY}", head=markup({"price": 90}))
    assert (offer.price, offer.notes) == (72, ["the page shows 72, but its markup says 90"])


@pytest.mark.parametrize(
    ("address", "shown", "expected"),
    [
        ("/p", "$9.00", (9, True, 14, [])),
        ("/p", "$14.00", (14, False, None, ["its variants cost from 9.00 to 14.00"])),
        ("/p?variant=1", "$9.00", (9, False, None, [])),
    ],
)
def test_a_price_that_is_one_of_several_variants_says_so(address, shown, expected):
    variants = markup({"url": "/p?variant=1", "price": "9.00"}, {"url": "/p?variant=2", "price": "14.00"})
    offer = read(f"<p class=price>{shown}</p>{BUY}", head=variants, address=address)
    assert (offer.price, offer.price_from, offer.max_price, offer.notes) == expected


def test_sizes_that_are_declared_as_products_are_variants():
    sizes = [markup({"price": 6, "availability": state}, sku=state) for state in ("OutOfStock", "InStock")]
    assert read("<p>$6</p>", head="".join(sizes)).availability == "in_stock"


@pytest.mark.parametrize(
    "notice",
    ["Bald wieder auf Lager", "Bientôt de retour en stock", "Pronto de nuevo en stock", "Back in stock on 3 May"],
)
@pytest.mark.parametrize(("button", "state"), [("", "out_of_stock"), (BUY, "preorder")])
def test_what_is_coming_back_is_not_in_stock(notice, button, state):
    offer = read(f"<p>$6</p><p>{notice}</p>{button}", head=markup({"price": 6, "availability": "InStock"}))
    assert offer.availability == state


@pytest.mark.parametrize(
    "button",
    [
        '<input type=submit disabled value="Rupture de stock">',
        "<button disabled><span>Dieser Artikel ist leider ausverkauft</span></button>",
        '<p>En stock en magasin</p><input type=button disabled value="Épuisé">',
    ],
)
def test_a_disabled_button_overrules_stale_microdata(button):
    terms = "<b itemprop=price>6,00 €</b><link itemprop=availability href=https://schema.org/InStock>"
    scope = "itemscope itemtype=https://schema.org/"
    offer = read(f"<div {scope}Product><div itemprop=offers {scope}Offer>{terms}</div><form>{button}</form></div>")
    assert (offer.availability, offer.notes) == (
        "out_of_stock",
        ["the page shows out of stock, but its markup says in stock"],
    )


@pytest.mark.parametrize(("price", "shipping"), [("$6", None), ("$72", 0)])
def test_a_banners_threshold_holds_for_the_product(price, shipping):
    offer = read(f"<p class=price>{price}</p>{BUY}")
    assert (offer.shipping, offer.free_shipping_from) == (shipping, 50)


def test_the_category_is_the_last_breadcrumb_before_the_product():
    steps = [{"name": name} for name in ("Home", "Kitchen", "Mugs", "Blue mug")]
    trail = json.dumps({"@type": "BreadcrumbList", "itemListElement": steps})
    assert read(f"<p>$6</p>{BUY}", head=f"<script type=application/ld+json>{trail}</script>").category == "Mugs"


def test_a_number_that_the_address_and_the_form_share_is_the_sku():
    assert read(f"<p>$6</p><input type=hidden value=481516>{BUY}", address="/blue-mug-481516.html").sku == "481516"
