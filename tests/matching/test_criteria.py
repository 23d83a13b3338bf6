from decimal import Decimal

import pytest

from shopbot_scrapy.domains.loader import load_domain
from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.matching.criteria import SearchCriteria
from shopbot_scrapy.matching.queries import MAX_FALLBACKS, fallback_queries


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
