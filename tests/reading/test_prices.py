"""Kinds of amount that are not the price, as a card in a learned list and as a product page."""

import re
from decimal import Decimal

import pytest
from scrapy.http import HtmlResponse

from shopbot_scrapy import Wrapper, induce, read_product
from shopbot_scrapy.reading.terms.prices import price_in_text
from shopbot_scrapy.vocabulary import LANGUAGES, words

NAMES = ("Birch", "Cedar", "Maple", "Rowan")


def page(body):
    return HtmlResponse("http://shop.test/search?q=lantern", body=f"<html><body>{body}</body></html>", encoding="utf-8")


def in_a_list(terms, title="Alder lantern"):
    sign = next(sign for sign in ("Kč", "£", "$", "€") if sign in terms)
    ordinary = [(f"{name} lantern", f"<span>{sign}{30 + 7 * n}.50</span>") for n, name in enumerate(NAMES)]
    cards = "".join(
        f"<li class=product><h3><a href=/p/{n}>{name}</a></h3><div class=price>{shown}</div></li>"
        for n, (name, shown) in enumerate([*ordinary, (title, terms)])
    )
    results = page(f"<h1>Search results</h1><ul class=results>{cards}</ul>")
    return induce([("lantern", results)]).extract(results, "lantern")[4]


def on_its_page(terms):
    return read_product(page(f"<h1>Alder lantern</h1><div class=price>{terms}</div><button>Add to cart</button>"))


both_readers = pytest.mark.parametrize("read", [in_a_list, on_its_page])


@both_readers
@pytest.mark.parametrize(
    ("terms", "price"),
    [
        ("<span>89,90 Kč při koupi 2 ks</span> <span>129,90 Kč</span>", "129.90"),
        ("<span>129,90 Kč</span> <span>od 2 ks</span> <span>89,90 Kč</span>", "129.90"),
        ("<span>Any 2 for £6</span> <span>£3.50</span>", "3.50"),
        ("<span>£3.50</span> <span>Any 2 for £6</span>", "3.50"),
        ("<span>£3.50</span> <span>£2.80 each when you buy 3</span>", "3.50"),
        ("£2.80 each when you buy 3 £3.50", "3.50"),
        ("<p>£3.50</p><p>Buy 3 for £2.80 each</p>", "3.50"),
        ("<p>$3.50</p><p>2/$6</p>", "3.50"),
        ("<p>$3.50</p><p>$2.80 ea. (10+)</p>", "3.50"),
        ("<p><b>2,80 €</b> / Stück ab 6 Stück</p><p>3,50 €</p>", "3.50"),
        ("<div><p>2,80 €</p><p>dès 3 achetés</p></div><div>3,50 €</div>", "3.50"),
        ("<p>3,50 €</p><p>2,80 € l'unité pour 3 achetés</p>", "3.50"),
    ],
)
def test_a_multi_buy_is_not_the_price(read, terms, price):
    offer = read(terms)
    assert (offer.price, offer.regular_price) == (Decimal(price), None)


@both_readers
@pytest.mark.parametrize(
    ("terms", "price"),
    [
        ("<span>349 Kč</span> <span>279 Kč pro členy klubu</span>", "349"),
        ("279 Kč pro členy klubu 349 Kč", "349"),
        ("<span>34,90 €</span> <span>29,90 € avec la carte de fidélité</span>", "34.90"),
        ("<span>29,90 €</span><small>avec la carte de fidélité</small><span>34,90 €</span>", "34.90"),
        ("<span>£21.00</span> <span>Clubcard Price</span> <span>£16.00</span>", "21.00"),
        ("<p>£16.00</p><p>Clubcard Price</p><p>£21.00</p>", "21.00"),
        ("<p>Members' price</p><p>£16.00</p><p>Regular price £21.00</p>", "21.00"),
        ("<p>£21.00</p><p>Members pay only £16.00</p>", "21.00"),
        ("<p>£21.00</p><p>£16.00</p><p>for members</p>", "21.00"),
        ("<s>£21.00</s> <b>£16.00 with code LAMP</b>", "21.00"),
        ("<span>£16.00 members</span> <span>£21.00 non-members</span>", "21.00"),
        ("<p>Member price: £16.00</p><p>Non-member price: £21.00</p>", "21.00"),
        ("<p>£21.00</p><p>£16.00 Lamplighter Price</p>", "21.00"),
        ("<p>£21.00</p><p title='Member price'>£16.00</p>", "21.00"),
        ("<p>£21.00</p><p>Members' price: only £16.00</p>", "21.00"),
        ("<p>£21.00</p><p>£16.00 each</p>", "16.00"),
        ("<p>£21.00</p><p>Only £16.00 inc. VAT</p>", "16.00"),
        ("<p><s>£21.00</s> £16.00</p><p>Pay with your card</p>", "16.00"),
        ("<p><s>£21.00</s> £16.00</p><p>Free delivery for members</p>", "16.00"),
    ],
)
def test_a_members_price_is_not_the_price(read, terms, price):
    assert read(terms).price == Decimal(price)


@both_readers
@pytest.mark.parametrize(
    "other",
    [
        "<p>£16.00 with Qwixly</p>",
        "<p>Qwixly price <b>£16.00</b></p>",
        "<p>Members save 20%: £16.80</p>",
        "<p>Case of 6: £110.00</p>",
        "<p>(£3.50 each)</p>",
        "<p><img src=/i/7.svg>£16.00</p>",
        "<p><span><svg></svg></span><b>£16.00</b></p>",
        "<p>★ £16.00</p>",
        "<p>£16.00 with Qwixly</p><p>Made to last, and checked by hand in our own small workshop by the sea</p>",
        "<p class=sale><img src=/i/7.svg alt='Club price'>£16.00</p>",
        "<p>£9.50 by night delivery</p>",
        "<p>64p</p>",
    ],
)
def test_the_plain_amount_is_the_price_in_either_order(read, other):
    plain, other = "<p class=row>£21.00</p>", other.replace("<p>", "<p class=row>")
    assert (read(plain + other).price, read(other + plain).price) == (21, 21)


@both_readers
@pytest.mark.parametrize(
    "terms",
    [
        "<ul><li>1+ £21.00</li><li>10+ £19.00</li></ul>",
        "<table><tr><th>Price</th><th>Delivery</th></tr><tr><td>£21.00</td><td>£4.00</td></tr></table>",
        "<span>£25.00</span> <span><span class=sr-only>What it costs today</span>£21.00</span>",
        "<p class=ed-price>£9.00</p><p class=ed-price>£30.00</p><p class=ed-price>£7.00</p><h4 class=price>£21.00</h4>",
        "<p>Free delivery with Prime</p><p>£21.00</p>",
        "21,00 € Qwixly zorm 5,00 €",
    ],
)
def test_the_price_is_told_from_its_neighbours(read, terms):
    offer = read(terms)
    assert (offer.price, offer.notes) == (21, [])


def test_a_members_label_counts_from_outside_the_prices_block():
    card = "<li><p>Family price</p><h3>Sofa</h3><div>$169</div><p>Regular price $199</p></li>"
    assert Wrapper(records="li", title=("h3",), price=("div",)).extract(page(card))[0].price == 199


@both_readers
@pytest.mark.parametrize(
    "terms",
    ["<s>£1.20</s> 79p", "Was £1.20 Now 79p", "79<sup>p</sup> <i>£1.58/kg</i>", "79p - £1.50", "<s>$1.29</s> 79 ¢"],
)
def test_pence_and_cents(read, terms):
    assert read(terms).price == Decimal("0.79")


@pytest.mark.parametrize(("shown", "currency"), [("64p", "EUR"), ("2p tent", "GBP")])
def test_a_count_is_not_pence(shown, currency):
    wrapper = Wrapper(records="li", title=("h3",), price=("p",), currency=currency)
    assert wrapper.extract(page(f"<li><h3>Atlas</h3><p>{shown}</p></li>"))[0].price is None


def test_a_colon_may_stand_before_the_cents_of_kronor():
    assert price_in_text("1 299:90 kr").current.value == Decimal("1299.90")


@both_readers
@pytest.mark.parametrize(
    ("notice", "shipping", "free_from"),
    [
        ("Delivery to Wales: £9.50", Decimal("9.50"), None),
        ("Standard delivery (3-5 days): £4", 4, None),
        ("+ 99p delivery", Decimal("0.99"), None),
        ("From £50 free delivery", None, 50),
        ("Add £29 more for free delivery", None, None),
        ("Members get free delivery", None, None),
    ],
)
def test_delivery_in_more_words(read, notice, shipping, free_from):
    offer = read(f"<p>{notice}</p><p>£21.00</p>")
    assert (offer.price, offer.shipping, offer.free_shipping_from) == (21, shipping, free_from)


@both_readers
@pytest.mark.parametrize(
    "notice",
    ["Ab 12.03. wieder auf Lager", "Åter i lager 12 mars", "Back <b>in stock</b> soon", "En stock sous 9 jours"],
)
def test_what_is_coming_back_is_not_in_stock(read, notice):
    assert read(f"<p>£21.00</p><p>{notice}</p>").availability in ("out_of_stock", "preorder")


@both_readers
@pytest.mark.parametrize("notice", ["Back in stock", "Back in stock, 5 left", "Almost sold out", "Bientôt épuisé"])
def test_what_is_back_or_low_is_in_stock(read, notice):
    assert read(f"<p>£21.00</p><p>{notice}</p>").availability == "in_stock"


def test_a_conditional_price_with_no_other_says_so():
    offer = in_a_list("<span>£16.00 for members</span>")
    assert (offer.price, offer.notes) == (16, ["this price needs a membership, a card or a code"])


@both_readers
@pytest.mark.parametrize(
    "terms", [",79 €", "-,79 €", "$.79", "€ –,79", "<b>-,</b><sup>79</sup> €", "$<b>.</b><sup>79</sup>", "nur ,79 €"]
)
def test_cents_with_no_leading_zero(read, terms):
    assert read(terms).price == Decimal("0.79")


@both_readers
@pytest.mark.parametrize(
    "terms",
    [
        "15,00 bis 42,00 €",
        "de 15 € à 42 €",
        "de 15 à 42 €",
        "von 15 bis 42 €",
        "<b>15,00</b> bis <b>42,00 €</b>",
        "od 15 do 42 Kč",
        "between £15 and £42",
        "entre 15 y 42 €",
        "£15-42",
        "da 15,00 € a 42,00 €",
    ],
)
def test_a_range_gives_both_ends(read, terms):
    offer = read(terms)
    assert (offer.price, offer.max_price, offer.price_from, offer.regular_price) == (15, 42, True, None)


@both_readers
@pytest.mark.parametrize("terms", ["Set of 2 - 42,00 €", "Set of 2 - 42 €", "£42 - 500 ml", "£42 - 50% off"])
def test_a_count_beside_a_dash_is_no_range(read, terms):
    offer = read(terms)
    assert (offer.price, offer.max_price) == (42, None)


@both_readers
@pytest.mark.parametrize(
    ("terms", "shipping", "free_from"),
    [
        ("<span>£21.00</span> <span>+ £9.50 delivery</span>", "9.50", None),
        ("£21.00 + £9.50 delivery", "9.50", None),
        ("£21.00 Delivery £9.50", "9.50", None),
        ("<b>£21.00</b><p>+ <b>£9.50</b> <i>delivery</i></p>", "9.50", None),
        ("<b>£21.00</b><dl><dt>Delivery</dt><dd>£9.50</dd></dl>", "9.50", None),
        ("<b>£21.00</b> <span class=shipping-cost>£9.50</span>", "9.50", None),
        ("<b>21,00 €</b><p>zzgl. 9,50 € Versand</p>", "9.50", None),
        ("<b>£21.00</b><p>+ £29.50 delivery</p>", "29.50", None),
        ("<b>£21.00</b><p>Free delivery</p>", "0", None),
        ("<span>Free delivery</span> <span>£21.00</span>", "0", None),
        ("<b>£21.00</b><p>Delivery: <b>free</b></p>", "0", None),
        ("<b>£21.00</b><p>Free delivery over £50</p>", None, "50"),
        ("<p>Free delivery on orders of at least £50</p><b>£21.00</b>", None, "50"),
        ("<b>21,00 €</b><p>Versandkostenfrei ab 20 €</p>", "0", "20"),
        ("<b>€ 21,00</b><p>Gratis verzending vanaf 50,-</p>", None, "50"),
        ("<b>£21.00</b><p>£9.50 delivery, or free delivery over £50</p>", "9.50", "50"),
        ("<b>£21.00</b><p>£9.50 delivery (free over £50)</p>", "9.50", "50"),
        ("<b>£21.00</b><p>Free delivery on your first order</p>", None, None),
        ("<b>£21.00</b><p>+ £9.50 delivery. Free returns</p>", "9.50", None),
        ("<b>£21.00</b><p hidden>Free delivery</p>", None, None),
        ("<b>£21.00</b> <span>Delivery tomorrow</span>", None, None),
        ("£21.00 Delivery in 2 days", None, None),
        ("21,00 € inkl. MwSt., zzgl. Versand", None, None),
    ],
)
def test_delivery_is_read_beside_the_price(read, terms, shipping, free_from):
    offer = read(terms)
    assert offer.price == 21
    assert (offer.shipping, offer.free_shipping_from) == tuple(x and Decimal(x) for x in (shipping, free_from))


@pytest.mark.parametrize(
    ("terms", "price", "regular"),
    [
        ("<span class=compare-price>£16</span><span>£21</span>", 16, 21),
        ("<p class=row>£21</p><p class=row>£16</p>", 21, None),
        ("<p class=tab>£24</p><p class='tab active'>£21</p><p class=tab>£16</p>", 21, None),
        ("<span>€</span><span>21</span><span>.</span><span>5</span>", 21.5, None),
    ],
)
def test_markup_that_misleads(terms, price, regular):
    prices = price_in_text(f"<div>{terms}</div>")
    assert (prices.current.value, prices.regular and prices.regular.value) == (price, regular)


def test_a_title_says_nothing_about_the_price():
    offer = in_a_list("<span>£21.00</span>", title="Lantern with free delivery for members")
    assert (offer.price, offer.shipping, offer.notes) == (21, None, [])


def filled_in(phrase, amount):
    text = re.sub(r"\.\.\.|[*$]", "", phrase).replace("{n}", "3")
    return text.replace("{amount}", amount) if "{amount}" in text else f"{amount} {text}"


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("key", ["prices.members", "prices.multi_buy", "prices.saving", "shipping.charge"])
def test_every_phrase_of_every_language_sets_its_amount_aside(language, key):
    labels = [f"<span>{filled_in(phrase, '16 €')}</span>" for phrase in words(key, language)]
    cards = [card for label in labels for card in (f"{label} <span>21 €</span>", f"<span>21 €</span> {label}")]
    assert cards
    assert [card for card in cards if price_in_text(card).current.value != 21] == []


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_language_has_its_ranges(language):
    texts = [f"15,00 {word} 42,00 €" for word in words("prices.range", language)]
    texts += [f"{phrase.replace('{n}', '15 €')} 42 €" for phrase in words("prices.between", language)]
    assert [text for text in texts if price_in_text(text).current.range_end != 42] == []
