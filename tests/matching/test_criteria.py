from decimal import Decimal

import pytest

from shopbot_scrapy.domains.loader import load_domain
from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.matching.criteria import SearchCriteria
from shopbot_scrapy.matching.queries import MAX_FALLBACKS, fallback_queries, rewordings


def criteria(domain="general", **arguments):
    return SearchCriteria.from_arguments(load_domain(domain), arguments)


def test_arguments_are_read_as_people_type_them():
    typed = criteria(
        q=" steel \n kettle ", match="ALL", currency="eur", max_price="19,90", in_stock="True", min_price=""
    )
    assert typed == SearchCriteria(
        text="steel kettle",
        domain=load_domain(),
        match="all",
        currency="EUR",
        max_price=Decimal("19.90"),
        in_stock=True,
    )


def test_without_a_query_the_words_come_from_the_attributes_or_the_profile():
    assert criteria("music", album="Blue", artist="Joni Mitchell").words == "Joni Mitchell Blue"
    assert criteria("jobs", profile="I am a retired teacher who likes maths").words == "teacher"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "the query is empty"),
        ({"q": " ?! "}, "the query is empty"),
        ({"q": "x" * 301}, "the limit is 300"),
        ({"q": "tea", "artist": "x"}, "no argument named 'artist'"),
        ({"q": "tea", "match": "some"}, "match must be best or exact or near or all"),
        ({"q": "tea", "currency": "€"}, "three-letter code"),
        ({"q": "tea", "currency": "xyz"}, "no currency XYZ"),
        ({"q": "tea under 5 €", "currency": "usd"}, "limit is in EUR, but currency is USD"),
        ({"q": "-tea"}, "the query is empty"),
        ({"q": "tea", "max_age": "7"}, "no argument named 'max_age'"),
        ({"q": "tea", "max_price": "1,200"}, "max_price must be a plain amount"),
        ({"q": "tea", "min_price": "NaN"}, "min_price must be a plain amount"),
        ({"q": "tea", "min_price": "9", "max_price": "5"}, "is above max_price"),
        ({"q": "tea", "in_stock": "maybe"}, "yes or no"),
        ({"q": "tea", "condition": "mint"}, "new or used or refurbished"),
    ],
)
def test_a_wrong_call_says_what_is_wrong(arguments, message):
    with pytest.raises(WrongCallError, match=message):
        criteria(**arguments)


@pytest.mark.parametrize(
    ("query", "retries"),
    [
        ("toaster", []),
        ("toasters", ["toaster"]),
        ("Nova S3 2TB black", ["Nova S3", "Nova", "S3"]),
        ("samsnug galaxy s24", ["samsnug galaxy", "galaxy s24", "samsnug", "galaxy"]),
        ("sony wh-1000xm5 noise cancelling headphones", ["wh-1000xm5", "wh1000xm5", "sony headphones", "sony"]),
        ("rtx4070", ["rtx 4070", "4070"]),
        ("Café Crème 500 g", ["Café Crème", "Crème", "Café"]),
    ],
)
def test_retries_keep_the_telling_words(query, retries):
    assert fallback_queries(criteria(q=query), None) == retries


def test_retries_are_bounded():
    assert len(fallback_queries(criteria(q="one two three four five six seven kettle"), "de")) == MAX_FALLBACKS


def test_the_glossary_is_applied_longest_phrase_first():
    asked = criteria("jobs", q="Python software developer")
    assert fallback_queries(asked, "de-AT")[0] == "Python Softwareentwickler"
    assert fallback_queries(criteria("jobs", q="računovodja"), "en") == ["accountant"]


@pytest.mark.parametrize(
    ("query", "words", "low", "high", "currency"),
    [
        ("kettle under 20", "kettle", None, 20, None),
        ("kettle 20-50 €", "kettle", 20, 50, "EUR"),
        ("kettle, £20 – £50", "kettle", 20, 50, "GBP"),
        ("$20-50 kettle", "kettle", 20, 50, None),
        ("kettle between 20 and 50", "kettle", 20, 50, None),
        ("kettle over 20 under 49.50 usd", "kettle", 20, Decimal("49.50"), "USD"),
        ("laptop <1,200", "laptop", None, 1200, None),
        ("phone under 20k", "phone", None, 20000, None),
        ("iphone 15 under 700", "iphone 15", None, 700, None),
        ("Wasserkocher für unter 1.000 Euro", "Wasserkocher für", None, 1000, "EUR"),
        ("bouilloire à moins de 19,99€", "bouilloire", None, Decimal("19.99"), "EUR"),
        ("czajnik od 50 do 100 zł", "czajnik", 50, 100, "PLN"),
        ("чайник до 3 000 руб", "чайник", None, 3000, "RUB"),
        ("su ısıtıcı 500 TL altı", "su ısıtıcı", None, 500, "TRY"),
        ("ケトル3000円以下", "ケトル", None, 3000, "JPY"),
    ],
)
def test_a_price_limit_is_taken_out_of_the_query(query, words, low, high, currency):
    read = criteria(q=query)
    assert (read.words, read.min_price, read.max_price, read.currency) == (words, low, high, currency)


def test_exclusions_are_taken_out_of_the_query():
    read = criteria(q='kettle -glass -"stove top" under 20 -1l')
    assert (read.words, read.excluded, read.max_price) == ("kettle", ("glass", "stove top", "1l"), 20)


@pytest.mark.parametrize(
    "query",
    [
        "Alder kettle - black",
        "wi-fi e-reader",
        "Bedside table -Blue/White",
        "Alder kettle (1.7 l) -Black",
        "Alder cordless rapid boil jug kettle with limescale filter -Black",
        "Alder drive -AD120-G27",
        "Alder case 010-10823 -01",
        "word 2004 d48-00487",
        "lens 18-55",
        "air max 90",
        "10-12 cup coffee maker",
        "vitamins for women over 50",
        "gift card 20 €",
        "over 9000",
    ],
)
def test_other_dashes_and_numbers_stay_in_the_query(query):
    assert criteria(q=query) == SearchCriteria(text=query, domain=load_domain())


def test_the_stricter_of_two_limits_holds():
    assert criteria(q="kettle under 20", max_price="30").max_price == 20


@pytest.mark.parametrize(
    ("typed", "salary"), [("50000", (50000, "year")), ("50k/year", (50000, "year")), ("18,50 per hour", (18.5, "hour"))]
)
def test_a_lowest_salary_has_a_period(typed, salary):
    assert criteria("jobs", q="nurse", min_salary=typed).min_salary == salary


@pytest.mark.parametrize(("name", "value"), [("min_salary", "50000/fortnight"), ("max_age", "-1")])
def test_a_wrong_limit_for_jobs_says_what_is_wrong(name, value):
    with pytest.raises(WrongCallError, match=f"{name} must be"):
        criteria("jobs", q="nurse", **{name: value})


@pytest.mark.parametrize(
    ("query", "language", "translated"),
    [
        ("Bosch coffee machine", "de", "bosch Kaffeemaschine"),
        ("Wasserkocher schwarz", "en", "kettle black"),
        ("wireless headphones", "pl", "bezprzewodowy słuchawki"),
        ("black earbuds", "en", None),
        ("steel kettles", "en", "steel kettle"),
        ("kettle", "xx", None),
    ],
)
def test_common_goods_are_translated_for_a_shop_in_another_language(query, language, translated):
    assert rewordings(query, load_domain(), language) == ([translated] if translated else [])


@pytest.mark.parametrize(
    ("arguments", "currency"),
    [
        ({"q": "developer", "min_salary": "60,000"}, None),
        ({"q": "developer", "min_salary": "£60000"}, "GBP"),
        ({"q": "developer over 60000"}, None),
        ({"q": "developer over £60k"}, "GBP"),
    ],
)
def test_a_lowest_salary_as_people_type_it(arguments, currency):
    asked = criteria("jobs", **arguments)
    assert (asked.text, asked.min_salary, asked.currency) == ("developer", (60000, "year"), currency)
    assert asked.min_price is None
