import re

import pytest
from scrapy.http import HtmlResponse

from shopbot_scrapy import Wrapper
from shopbot_scrapy.reading.terms.stock import stock_from_text
from shopbot_scrapy.vocabulary import LANGUAGES, words


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize(
    ("key", "state"),
    [
        ("out_of_stock", "out_of_stock"),
        ("coming_back", "out_of_stock"),
        *((key, "in_stock") for key in ("in_stock", "again", "running_low")),
    ],
)
def test_no_language_contradicts_another(language, key, state):
    texts = [re.sub(r"\.\.\.|[*^]", "", phrase).replace("{n}", "3") for phrase in words(f"stock.{key}", language)]
    assert {stock_from_text(text) for text in texts} <= {state}


@pytest.mark.parametrize(
    ("text", "state"),
    [
        ("0 in stock", "out_of_stock"),
        ("Auf Lager: 0", "out_of_stock"),
        ("10 in stock", "in_stock"),
        ("Reviews 0 In stock", "in_stock"),
        ("Back in stock!", "in_stock"),
        ("In stock, ships soon", "in_stock"),
    ],
)
def test_counts_and_look_alikes(text, state):
    assert stock_from_text(text) == state


def test_a_cards_button_may_be_an_input():
    card = '<li><h3>Mug</h3><input type=submit disabled value="Rupture de stock"></li>'
    (offer,) = Wrapper(records="li", title=("h3",)).extract(HtmlResponse("http://shop.test/", body=card.encode()))
    assert offer.availability == "out_of_stock"
