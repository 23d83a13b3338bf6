import json

from scrapy.http import HtmlResponse

from shopbot_scrapy.reading.wrapper import Wrapper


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
