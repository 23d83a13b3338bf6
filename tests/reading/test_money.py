from decimal import Decimal

import pytest
from babel import Locale
from babel.localedata import locale_identifiers
from babel.numbers import format_currency, format_decimal, get_territory_currencies
from hypothesis import given, settings
from hypothesis import strategies as st
from scrapy.http import HtmlResponse

from shopbot_scrapy import Wrapper
from shopbot_scrapy.reading.terms.money import (
    currency_of,
    find_amounts,
    learn_decimal_mark,
    page_currency,
    parse_number,
)

seeded = settings(derandomize=True, deadline=None, max_examples=100)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("$1,299.00", [("1299.00", "$")]),
        ("1 349,90 €", [("1349.90", "€")]),
        ("CHF 1’349.–", [("1349", "CHF")]),
        ("₹1,24,999", [("124999", "₹")]),
        ("Rs. 60", [("60", "Rs.")]),
        ("1,430円(税込)", [("1430", "円")]),
        ("34€95", [("34.95", "€")]),
        ("$40 CAD", [("40", "CAD")]),
        ("$90 $72", [("90", "$"), ("72", "$")]),
        ("14,50 € 12,90 €", [("14.50", "€"), ("12.90", "€")]),
        ("Pack of 6 € 12,00", [("12.00", "€")]),
        ("19,99 € 10 Stück", [("19.99", "€")]),
        ("1.299 € 10% off", [("1299", "€")]),
        ("Model R50, 205 R, 3 krates", []),
        ("Free", []),
        ("KWD 2.175", [("2.175", "KWD")]),
        ("79¢", [("0.79", "$")]),
        ("Blue,79 € or Rs.79", [("79", "€"), ("79", "Rs.")]),
        ("۸۰٫۱۵۰٫۰۰۰ تومان", [("80150000", "تومان")]),
        ("AMD 7600, 20 den", []),
    ],
)
def test_amounts_in_text(text, expected):
    assert [(str(amount.value()), amount.sign) for amount in find_amounts(text)] == expected


@pytest.mark.parametrize(
    ("numbers", "value"),
    [(["0.084", "2.175", "14.60"], "2.175"), (["2.175", "14,60"], "2175"), (["2.175", "9.990"], "2175")],
)
def test_a_shops_other_prices_settle_its_decimal_mark(numbers, value):
    assert parse_number("2.175", learn_decimal_mark(numbers)) == Decimal(value)


@pytest.mark.parametrize("number", ["", ".", "1.2.3", "25.12.2026", "9" * 40])
def test_what_is_no_number_has_no_value(number):
    assert parse_number(number) is None


@pytest.mark.parametrize(
    ("url", "markup", "sign", "currency"),
    [
        ("http://shop.test/", "<html lang=hr>", "€", "EUR"),
        ("http://shop.test/", "<html lang=nb>", "kr", "NOK"),
        ("http://shop.test/", "<html>", "kr", None),
        ("http://shop.test/", "<html lang=es>", "$", None),
        ("http://shop.test/", '<html lang=en><script>{"priceCurrency": "CAD"}</script>', "$", "CAD"),
        ("http://shop.test/", "<html lang=en-AU><a data-currency='USD'></a><a data-currency='NZD'></a>", "$", "AUD"),
        ("http://shop.example.cl/", "<html lang=en-US>", "$", "CLP"),
        ("http://shop.test/", "<html lang=nl-NL>", None, "EUR"),
        ("http://shop.test/", "<html lang=en>", None, None),
        ("http://shop.test/", "<p>おかいもの", "¥", "JPY"),
        ("http://shop.test/", "<html lang=en-US><p>Currency: <b>CAD</b></p><a>USD</a>", "$", "CAD"),
        ("http://shop.test/", "<html lang=en><select><option>USD<option selected>NZD</select>", "$", "NZD"),
        ("http://shop.test/", "<html lang=en-US><p>All prices are in AUD", "$", "AUD"),
        ("http://shop.test/", "<html lang=en-US><p>Ideal for CAD and games", "$", "USD"),
        ("http://example.com/", "<p>View more products from this shop", "$", "USD"),
        ("http://shop.test/", "<p>View more products from this shop", "$", None),
    ],
)
def test_currency_comes_from_the_pages_evidence(url, markup, sign, currency):
    assert page_currency(HtmlResponse(url, body=markup, encoding="utf-8"), sign) == currency


def test_a_sign_overrules_the_shops_usual_currency():
    assert [currency_of(sign, "CAD") for sign in ("$", None, "€", "kr")] == ["CAD", "CAD", "EUR", None]


@pytest.mark.parametrize(("learned", "switcher"), [("AUD", "Currency: CAD"), ("EUR", "Prices in CAD")])
def test_a_page_in_another_dollar_than_was_learned(learned, switcher):
    page = HtmlResponse("http://shop.test/", body=f"<p>{switcher}</p><li><a>Mug</a> $6", encoding="utf-8")
    assert Wrapper(records="li", title=("a",), price=(".",), currency=learned).extract(page)[0].currency == "CAD"


@pytest.mark.parametrize("locale", ["ar_EG", "bn_BD", "de_CH", "en_GH", "en_KE", "fr_SN", "ka_GE", "km_KH", "uz_UZ"])
def test_a_locales_own_currency_is_known(locale):
    (currency,) = get_territory_currencies(locale[-2:])
    (amount,) = find_amounts(" ".join(format_currency(1250, currency, locale=locale).split()))
    assert (amount.value(), currency_of(amount.sign)) == (1250, currency)


LANGUAGES = sorted(name for name in locale_identifiers() if "_" not in name)


@seeded
@given(st.sampled_from(LANGUAGES), st.decimals("0.01", "9999999", places=2), st.sampled_from(["EUR", "GBP"]))
def test_every_locales_price_parses_back(language, value, currency):
    (amount,) = find_amounts(format_currency(value, currency, locale=language), bare=True)
    assert amount.value() == value


@seeded
@given(st.sampled_from(LANGUAGES), st.integers(1, 10**9))
def test_every_locales_whole_number_parses_back(language, value):
    (amount,) = find_amounts(format_decimal(value, locale=Locale.parse(language)), bare=True)
    assert amount.value() == value


@seeded
@given(st.lists(st.sampled_from([*"0159.,٫٣² \t\n\xa0'-€$R%x", "kr", "USD", "00"]) | st.characters()).map("".join))
def test_any_text_gives_ordered_amounts_and_no_error(text):
    amounts = find_amounts(text, bare=True)
    assert all(0 <= amount.start < amount.end <= len(text) for amount in amounts)
    assert [amount.end for amount in amounts] == sorted(amount.end for amount in amounts)
    assert all((amount.value(mark) or 0) >= 0 for amount in amounts for mark in (None, ".", ","))
