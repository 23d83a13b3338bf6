import json

import pytest
from scrapy.http import HtmlResponse

from shopbot_scrapy import read_product
from shopbot_scrapy.reading.results.wrapper import Wrapper


def test_a_sold_out_card_overrules_its_markup_and_the_conflict_is_noted():
    offers = {"@type": "Offer", "price": "6.00", "availability": "https://schema.org/InStock"}
    members = [{"@type": "Product", "name": name, "offers": offers} for name in ("Mug", "Jug")]
    markup = json.dumps({"@type": "ItemList", "itemListElement": members})
    body = (
        f'<script type="application/ld+json">{markup}</script>'
        "<li><h3>Mug</h3><b>$6.00</b><button disabled>Sold out</button></li><li><h3>Jug</h3><b>$6.00</b></li>"
    )
    wrapper = Wrapper(records="li", title=("h3",), price=("b",))
    mug, jug = wrapper.extract(HtmlResponse("https://shop.test/", body=body, encoding="utf-8"))
    assert (mug.availability, mug.notes) == (
        "out_of_stock",
        ["the page shows out of stock, but its markup says in stock"],
    )
    assert jug.notes == []


@pytest.mark.parametrize(
    "shown",
    [
        "<button class=add-to-cart>Sold out</button>",
        "<p>Sold out</p><button aria-disabled=true>Add to cart</button>",
        "<p>Sold out</p><button class='btn btn--disabled'>Add to cart</button>",
        "<p>Sold out</p><fieldset disabled><button>Add to cart</button></fieldset>",
        "<input type=image src=/b.gif alt='Out of stock'>",
        "<p>Sorry, this item is currently out of stock.</p>",
    ],
)
def test_a_page_that_cannot_sell_overrules_its_markup(shown):
    markup = json.dumps({"@type": "Product", "name": "Mug", "offers": {"price": "6.00", "availability": "InStock"}})
    body = f'<script type="application/ld+json">{markup}</script><h1>Mug</h1><b>$6.00</b>{shown}'
    offer = read_product(HtmlResponse("https://shop.test/mug", body=body, encoding="utf-8"))
    assert offer.availability == "out_of_stock"
    assert offer.notes == ["the page shows out of stock, but its markup says in stock"]
