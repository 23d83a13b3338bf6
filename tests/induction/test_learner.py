from decimal import Decimal

import pytest
from babel.numbers import format_currency
from hypothesis import given, settings
from hypothesis import strategies as st
from scrapy.http import HtmlResponse

from shopbot_scrapy.domains.description import Attribute, Domain
from shopbot_scrapy.errors import InductionError
from shopbot_scrapy.induction.correction import correct, keep_field
from shopbot_scrapy.induction.explanation import explain_induction
from shopbot_scrapy.induction.learner import induce
from shopbot_scrapy.reading.results.wrapper import Wrapper
from tests.induction.pages import CARD, MENU, assert_reads, cards, page, products, read, results


@st.composite
def layouts(draw):
    names = draw(st.sampled_from([("product", "name", "price"), ("css-1x9", "css-k2p", "css-77q"), ("", "", "")]))
    title = draw(
        st.sampled_from(
            [
                "<h3 class='{1}'><a href={{url}}>{{title}}</a></h3>",
                "<a href={{url}}><h2 class='{1}'>{{title}}</h2></a>",
                "<a class='{1}' href={{url}}>{{title}}</a>",
                "<div class='{1}'>{{title}}</div><a href={{url}}>Details</a>",
                "<h4><a href={{url}}>{{title}}</a> <span class=badge>New</span></h4>",
            ]
        )
    )
    price = draw(st.sampled_from(["<span class='{2}'>{{price}}</span>", "<p class='{2}'>Price: <b>{{price}}</b></p>"]))
    extras = [
        "<a href={{url}}><img src=/i/{{id}}.jpg alt=''></a>",
        "<a href=/cart/add/{{id}}>Add to cart</a>",
        "<p>Made to last, and checked by hand in our own workshop before item {{id}} is sent to you.</p>",
        "<div>4.5 (12 reviews)</div>",
        "<div>{{half}}/kg</div>",
        "<div>Free delivery over $50</div>",
    ]
    parts = draw(st.permutations([title, price, *draw(st.lists(st.sampled_from(extras), unique=True))]))
    frame, record = draw(
        st.sampled_from(
            [
                ("<ul>{}</ul>", "<li class='{0}'>%s</li>"),
                ("<div id=grid>{}</div>", "<div class=col-4><article class='{0}'>%s</article></div>"),
                ("<table>{}</table>", "<tr class='{0}'><td>%s</td></tr>"),
            ]
        )
    )
    locale, currency = draw(st.sampled_from([("en_US", "USD"), ("de_DE", "EUR"), ("fr_FR", "EUR"), ("pl_PL", "PLN")]))
    return {
        "frame": frame,
        "card": (record % "".join(parts)).format(*names),
        "money": lambda value: format_currency(value, currency, locale=locale),
    }


@settings(derandomize=True, deadline=None, max_examples=100)
@given(layouts(), st.lists(st.integers(1, 5), min_size=2, max_size=2))
def test_a_wrapper_reads_other_products_in_its_layout(layout, hits):
    wrapper = induce([results("kettle", hits[0], **layout), results("teapot", hits[1], **layout)])
    assert_reads(wrapper, results("mug", 7, **layout), products("mug", 7))


def test_one_page_with_one_hit_is_enough():
    assert_reads(induce([results("kettle", 1)]), results("mug", 6), products("mug", 6))


@pytest.mark.parametrize(
    "sale", ["<p class=price><s>$90</s> <b>$72</b></p>", "<div class=deal><del>$90</del> $72</div>"]
)
def test_a_sale_is_read_though_no_sample_had_one(sale):
    card = CARD.replace("<p class=price>{price}</p>", sale)
    (offer,) = read(induce([results("kettle")]), results("mug", 1, card))
    assert (offer.price, offer.regular_price, offer.currency) == (72, 90, "USD")


def test_a_card_with_no_price_shifts_no_other():
    first, second = products("mug", 2)
    sample = page("mug", f"<ul class=results>{cards([first], money=lambda _: 'Sold out')}{cards([second])}</ul>")
    found = [(offer.price, offer.availability) for offer in read(induce([results("kettle")]), sample)]
    assert found == [(None, "out_of_stock"), (second.value, "unknown")]


def test_the_results_beat_a_longer_list_beside_them():
    aside = f"<ul>{cards(products('spoon', 10))}</ul>"
    wrapper = induce([results("kettle", 2, aside=aside), results("teapot", 1, aside=aside)])
    assert_reads(wrapper, results("mug", 3, aside=aside), products("mug", 3))


def test_rows_of_a_grid_are_one_list_and_recommendations_are_not():
    items = products("mug", 6)
    rows = "".join(
        f"<ul class={name}>{cards(items[n : n + 2])}</ul>" for n, name in ((0, "odd"), (2, "even"), (4, "odd"))
    )
    others = f"<div><h2>You may also like</h2><ul class=row>{cards(products('spoon', 8))}</ul></div>"
    _, response = page("", f"<div>{rows}</div>{others}")
    assert_reads(induce([(None, response)]), (None, response), items)


@pytest.mark.parametrize(
    ("frame", "card"),
    [
        ("<p>{}</p>", "<a href={url}>{title}</a> {price}<br>"),
        ("<dl>{}</dl>", "<dt><a href={url}>{title}</a></dt><dd>In stock, {price}</dd>"),
        ("<table>{}</table>", "<tr><td><a href={url}>{title}</a></td></tr><tr><td>Our price</td><td>{price}</td></tr>"),
        ("<div>{}</div>", "<h3><a href={url}>{title}</a></h3><p>Made to last.</p><p><b>{price}</b></p><hr>"),
    ],
)
def test_records_with_no_element_of_their_own(frame, card):
    wrapper = induce([results(query, 3, card, frame) for query in ("kettle", "teapot")])
    assert_reads(wrapper, results("mug", 5, card, frame), products("mug", 5))


def test_a_list_with_no_prices():
    card = "<li>{id}) <a href={url}>{title}</a></li>"
    offers = read(induce([results("kettle", 2, card), results("teapot", 1, card)]), results("mug", 3, card))
    assert [(offer.title, offer.price) for offer in offers] == [(item.title, None) for item in products("mug", 3)]


def test_a_list_with_no_links():
    layout = {
        "card": "<tr><td>{title}</td><td>{price}</td></tr>",
        "frame": "<table><tr><th>Item<th>Price</tr>{}</table>",
    }
    expected = [item._replace(url=None) for item in products("mug", 4)]
    assert_reads(induce([results("kettle", **layout)]), results("mug", **layout), expected)


def test_prices_with_no_currency_sign():
    wrapper = induce([results("kettle", money=lambda value: f"{value:.2f}")])
    assert_reads(wrapper, results("mug", money=lambda value: f"{value:.2f}"), products("mug", 4))


def test_the_decimal_mark_is_learned_from_all_prices():
    wrapper = induce([results("screw", money=lambda value: f"£{value:.2f}")])
    assert read(wrapper, results("nail", 1, money=lambda _: "£2.175"))[0].price == Decimal("2.175")


def test_a_wrapper_outlives_a_new_build_of_hashed_classes():
    card = "<li class=root__{0}><a class=title__{0} href={{url}}>{{title}}</a><b class=price__{0}>{{price}}</b></li>"
    wrapper = induce([results("kettle", card=card.format("x7Kq2"))])
    assert_reads(wrapper, results("mug", card=card.format("9fJw1")), products("mug", 4))


def test_a_sold_out_label_in_every_card_is_a_template():
    card = CARD.replace("</li>", "<span>Sold out</span></li>")
    sample = results("kettle", 5, card)
    assert {offer.availability for offer in read(induce([sample]), sample)} == {"unknown"}


def failure(query):
    return page(query, f"<p>Found <b>0</b> results</p><ul class=results>{cards(products(query[0], 4))}</ul>")


def test_a_failure_page_gives_no_offers_though_it_recommends_some():
    counted = {"frame": "<p>Found <b>10</b> results</p><ul class=results>{}</ul>"}
    wrapper = induce([results("kettle", **counted), failure("caviar")], empty=[failure("qzxv")])
    assert read(wrapper, failure("unicorn")) == []
    assert wrapper.is_failure_page(failure("unicorn")[1])
    assert not wrapper.is_failure_page(page("mug", "<p>We have a new look</p>")[1])
    assert_reads(wrapper, results("mug", **counted), products("mug", 4))


def test_attributes_come_from_the_domain():
    attributes = {
        "company": Attribute(labels=("employer",)),
        "town": Attribute(labels=("location",)),
        "date": Attribute(pattern=r"\d+ days ago"),
    }
    card = """<li><h2><a href={url}>{title}</a></h2><p class=employerName>Firm {id}</p>
        <p><b>Location:</b> Leeds</p><p>{id} days ago</p><p>A friendly team wants you to join it.</p></li>"""
    wrapper = induce([results("cook", card=card)], domain=Domain(name="posts", priced=False, attributes=attributes))
    (offer,), (item,) = read(wrapper, results("nurse", 1, card)), products("nurse", 1)
    assert offer.attributes == {"company": f"Firm {item.id}", "town": "Leeds", "date": f"{item.id} days ago"}


def test_confidence_falls_with_the_evidence():
    unpriced = results("kettle", 1, CARD.replace("{price}", ""))
    assert induce([results("kettle")]).confidence > 0.9
    assert induce([unpriced]).confidence < 0.5


@pytest.mark.parametrize(
    ("bodies", "reason"),
    [
        ([], "no result page"),
        ([""], "no list"),
        ([f"<nav><ul>{MENU}</ul></nav>"], "no list"),
        (["<div>" * 3000], "nests"),
    ],
    ids=range(4),
)
def test_induction_says_why_it_failed(bodies, reason):
    with pytest.raises(InductionError, match=reason):
        induce([("mug", HtmlResponse("http://shop.test/", body=body, encoding="utf-8")) for body in bodies])


TWO_PRICES = CARD.replace("</li>", "<p class=net>{half}</p><i>Art. {id}</i><a href=/alt/{id}>More</a></li>")


@pytest.mark.parametrize(
    ("field", "typed", "meant"),
    [
        ("price", lambda item: f"{item.value / 2:.2f}", lambda item: round(item.value / 2, 2)),
        ("title", lambda item: f" art.  {item.id}", lambda item: f"Art. {item.id}"),
        ("sku", lambda item: f"Art. {item.id}", lambda item: f"Art. {item.id}"),
        ("url", lambda item: f"/alt/{item.id}", lambda item: f"http://shop.test/alt/{item.id}"),
    ],
)
def test_one_right_value_corrects_the_field_and_survives_relearning(field, typed, meant):
    query, response = sample = results("kettle", card=TWO_PRICES)
    corrected = correct(induce([sample]), response, query, field, typed(products(query, 4)[2]))
    kept = keep_field(corrected, induce([sample]), field, response, query)
    for wrapper in (corrected, kept):
        offers = read(wrapper, results("mug", card=TWO_PRICES))
        assert [getattr(offer, field) for offer in offers] == [meant(item) for item in products("mug", 4)]


def test_a_correction_that_no_record_shows_is_refused():
    query, response = sample = results("kettle")
    with pytest.raises(InductionError, match=r"shows '1\.23' as its price"):
        correct(induce([sample]), response, query, "price", "1.23")


def test_a_correction_that_no_longer_fits_is_dropped():
    query, response = sample = results("kettle")
    new = induce([sample])
    assert keep_field(Wrapper(records="//li", title=(".//blink",)), new, "title", response, query) == new


def test_the_explanation_names_the_lists_that_were_weighed_and_their_clues():
    samples = [results("kettle", 3, aside=f"<aside><ul id=picks>{cards(products('spoon', 5))}</ul></aside>")]
    wrapper, (chosen, runner_up, *_), confidence = explain_induction(samples)
    assert wrapper == induce(samples)
    assert (chosen.selector, chosen.records, runner_up.records) == (wrapper.records, 3, 5)
    assert len(samples[0][1].xpath(runner_up.selector)) == 5
    assert chosen.score > runner_up.score
    assert chosen.clues["query"] > 0 > runner_up.clues["in_side_list"]
    assert confidence["few_records"] < 0
