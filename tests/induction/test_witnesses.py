import json
from decimal import Decimal

import pytest

from shopbot_scrapy.induction.learner import induce
from shopbot_scrapy.items import Offer
from tests.induction.pages import CARD, assert_reads, cards, page, products, read, results

TWO_PRICES = [
    ("<span class=a><img src=/i/7.svg>{lower}</span> <span class=b>{price}</span>", "<span class=b>{price}</span>"),
    ("<span class=a><img src=/i/7.svg>{lower}</span> <span class=b>{price}</span>", "<span class=a>{price}</span>"),
    ("<span class=b>{price}</span> <span class=a>{lower}<i class=k></i></span>", "<b>{price}</b>"),
    ("<span><svg></svg>{lower}</span> <span>{price}</span>", "<span>{price}</span>"),
    ("<span>{price}</span> <span><svg></svg>{lower}</span>", "<span>{price}</span>"),
    ("<span class=a>{lower}</span> <span class=b>{price}</span>", "<span class=b>{price}</span>"),
    ("<span>{lower}</span> <span>{price}</span>", "<span>{price}</span>"),
    ("<span>{price}</span> <span>{lower}</span>", "{price}"),
    ("<b><img src=/i/7.svg>{lower}</b> {price}", "{price}"),
    ("<img src=/i/7.svg>{lower} <b>{price}</b>", "<b>{price}</b>"),
    ("<div><img src=/i/7.svg><b class=price>{lower}</b></div><div><b>{price}</b></div>", "<div><b>{price}</b></div>"),
]


def card(prices):
    return CARD.replace("<p class=price>{price}</p>", f"<div>{prices}</div>")


def witnesses(items, price=lambda item: item.value):
    return {item.url: Offer(title=item.title, price=price(item)) for item in items}


@pytest.mark.parametrize(("both", "one"), TWO_PRICES, ids=range(len(TWO_PRICES)))
def test_product_pages_tell_the_price_from_the_members_price(both, one):
    wrapper = induce([results("kettle", 5, card(both))], witnesses=witnesses(products("kettle", 3)))
    items = products("mug", 6)
    mixed = page("mug", f"<ul class=results>{cards(items[:3], card(both))}{cards(items[3:], card(one))}</ul>")
    assert_reads(wrapper, mixed, items)
    assert wrapper.confidence >= 0.8


def test_product_pages_show_that_an_icon_marks_a_sale():
    layout = card(TWO_PRICES[0][0])
    wrapper = induce(
        [results("kettle", 5, layout)], witnesses=witnesses(products("kettle", 3), lambda item: item.lower)
    )
    assert [offer.price for offer in read(wrapper, results("mug", 4, layout))] == [i.lower for i in products("mug", 4)]


SALE = card("<span class=a>{price}</span> <span class=b>{higher}</span>")
FIRST, SECOND, THIRD = products("kettle", 3)


@pytest.mark.parametrize(
    "odd",
    [
        witnesses([FIRST], lambda item: item.higher),
        witnesses([FIRST], lambda item: item.higher) | witnesses([SECOND, THIRD]),
        witnesses([FIRST, SECOND, THIRD], lambda item: item.value + 1),
        witnesses([FIRST, SECOND, THIRD], lambda item: None),
        {item.url: Offer(title="Potts", price=Decimal(12)) for item in (FIRST, SECOND, THIRD)},
        {"http://shop.test/elsewhere": Offer(title="Enamel", price=Decimal(1))},
    ],
    ids=["alone", "outvoted", "no such amount", "no price", "another page", "no such result"],
)
def test_odd_witnesses_change_no_selector(odd):
    assert_reads(induce([results("kettle", 5, SALE)], witnesses=odd), results("mug", 4, SALE), products("mug", 4))


def test_a_variant_within_the_range_agrees():
    sample = results("kettle", 5, card("<span class=a>{price}</span> – <span class=b>{higher}</span>"))
    wrapper = induce([sample], witnesses=witnesses(products("kettle", 3), lambda item: item.higher))
    assert_reads(wrapper, sample, products("kettle", 5))
    assert wrapper.confidence >= induce([sample]).confidence


def test_agreement_raises_the_confidence_and_lasting_disagreement_sinks_it():
    def confidence(told):
        return induce([results("kettle", 5, SALE)], witnesses=told).confidence

    agreeing, differing = witnesses(products("kettle", 3)), witnesses(products("kettle", 3), lambda item: item.lower)
    one_odd = agreeing | {FIRST.url: differing[FIRST.url]}
    assert confidence(agreeing) > confidence({}) > 0.5 > confidence(differing)
    assert confidence(one_odd) >= 0.8


def test_product_pages_tell_the_title_from_a_slogan():
    layout = "<li><h3><a href={url}>Our kettle tip of week {id}</a></h3><p>{title}</p><b>{price}</b></li>"
    wrapper = induce([results("kettle", 5, layout)], witnesses=witnesses(products("kettle", 3)))
    assert_reads(wrapper, results("mug", 4, layout), products("mug", 4))


def test_product_pages_tell_the_results_from_teasers_that_link_to_them():
    teaser = "<div class=tile><img src=/i/{id}.jpg><h3><a href={url}>Kettle deal</a></h3><p>{lower}</p></div>"
    sample = page("kettle", f"<div>{cards(products('kettle', 6), teaser)}</div><ul>{cards(products('kettle', 4))}</ul>")
    assert_reads(induce([sample], witnesses=witnesses(products("kettle", 3))), sample, products("kettle", 4))


def test_structured_data_with_the_former_price_does_not_undo_a_sale():
    items = products("kettle", 5)
    data = [{"@type": "Product", "name": item.title, "offers": {"price": str(item.higher)}} for item in items]
    script = (
        f"<script type=application/ld+json>{json.dumps({'@context': 'https://schema.org', '@graph': data})}</script>"
    )
    sample = results("kettle", 5, SALE, aside=script)
    assert_reads(induce([sample]), sample, items)
