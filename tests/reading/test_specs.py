import json

import pytest
from scrapy.http import HtmlResponse

from shopbot_scrapy import read_product

SPECS = {"Noise level": "44 dB", "Width": "60 cm", "Cutlery tray": "Yes"}


def each(template):
    return "".join(template.format(*pair) for pair in SPECS.items())


def read(content, outside=""):
    product = f"<h1>Alder dishwasher</h1><p class=price>$399.00</p><button>Add to cart</button>{content}"
    body = f"<html><body><main>{product}</main>{outside}</body></html>"
    return read_product(HtmlResponse("http://shop.example/alder", body=body, encoding="utf-8"))


def markup(**fields):
    product = {"@type": "Product", "name": "Alder dishwasher", "offers": {"price": "399.00", "priceCurrency": "USD"}}
    return f'<script type="application/ld+json">{json.dumps(product | fields)}</script>'


@pytest.mark.parametrize(
    "content",
    [
        f"<table>{each('<tr><th>{}</th><td>{}</td></tr>')}</table>",
        f"<div hidden><table>{each('<tr><td>{}:</td><td>{}</td></tr>')}</table></div>",
        f"<dl>{each('<dt>{}</dt><dd>{}</dd>')}</dl>",
        f"<ul>{each('<li><b>{}:</b> {}</li>')}</ul>",
        f"<p>{each('{}: {}<br>')}</p>",
        f"<div>{each('<div><span>{}</span><span>{}</span></div>')}</div>",
        markup(additionalProperty=[{"name": name, "value": value} for name, value in SPECS.items()]),
    ],
)
def test_specifications_are_kept_as_the_shop_wrote_them(content):
    assert read(content).specs == SPECS


def test_prices_comparisons_and_the_footer_are_no_specifications():
    tables = (
        "<table><tr><th>Delivery</th><td>$4.90</td></tr><tr><th>Noise</th><td>44 dB</td><td>52 dB</td></tr></table>"
    )
    assert read(tables, outside="<footer><p>Phone: 555 0100</p></footer>").specs == {}


def test_a_rating_is_brought_to_five_stars():
    found = read(markup(aggregateRating={"ratingValue": "9", "bestRating": "10", "reviewCount": "31"}))
    assert (found.rating, found.reviews) == (4.5, 31)
