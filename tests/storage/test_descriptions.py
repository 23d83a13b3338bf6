"""A learned file is edited by hand, so whatever it holds must load or be refused with the cause."""

import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scrapy.http import HtmlResponse

from shopbot_scrapy.errors import ShopbotError, StorageError
from shopbot_scrapy.storage.learned import MAX_FILE_BYTES, LearnedShops
from shopbot_scrapy.ways.request_way import RequestWay
from shopbot_scrapy.ways.site import Site
from shopbot_scrapy.ways.way import Question
from tests.support import ROOT

SAMPLES = [path.read_bytes() for path in sorted((ROOT / "tests" / "formats").glob("*.json"))]
PAGES = {
    "html": '<li class="product"><h3><a href="/1">Kettle</a></h3><span>12,50 €</span><p>Ann</p></li>',
    "json": '{"hits": [{"id": 1, "name": "Kettle", "cents": 1250, "stock": 3}]}',
}
AWKWARD_TEXTS = (
    *("", " ", "\0", "..", "{q}", "{", "*", "@", "1", "//*", "count(*)", "$x", "f()", "a:b", "abs(name)", "[::0]"),
    *("http://[", "http://[/{q}", "http://a:b/{q}", "hex", "idna", "utf-16", "undefined", "é" * 300),
)
VALUES = st.sampled_from(AWKWARD_TEXTS) | st.sampled_from([None, True, -1, 10**30, 0.5, [], {}, [[]]]) | st.text()
seeded = settings(derandomize=True, deadline=None, max_examples=400, database=None)


@pytest.fixture(scope="module")
def shops(tmp_path_factory):
    return LearnedShops(tmp_path_factory.mktemp("learned"))


def places(node):
    for key, value in node.items() if isinstance(node, dict) else enumerate(node):
        yield node, key
        if isinstance(value, dict | list):
            yield from places(value)


def use(shops, content):
    """Does with the file what a search would. Only ShopBot's own errors may come of it."""
    shops.path("a").write_bytes(content)
    with suppress(ShopbotError):
        description = shops.load("a")
        assert Site(description.home).name and description.ask.describe()
        if isinstance(description.ask, RequestWay):
            description.ask.request(Question("blue kettle", {"author": "Zoë"}), page=2)
        for page in PAGES.values() if description.read else ():
            with suppress(ShopbotError):
                description.read.extract(HtmlResponse("https://shop.example/", body=page, encoding="utf-8"), "kettle")
        shops.domain(description.domain)


@seeded
@given(st.sampled_from(SAMPLES), st.data())
def test_any_value_in_any_place(shops, sample, data):
    document = json.loads(sample)
    node, key = data.draw(st.sampled_from(list(places(document))))
    node[key] = data.draw(VALUES)
    use(shops, json.dumps(document).encode())


@seeded
@given(st.sampled_from(SAMPLES), st.integers(0, 1200), st.integers(0, 20), st.binary(max_size=4))
def test_any_bytes_in_any_place(shops, sample, start, length, patch):
    use(shops, sample[:start] + patch + sample[start + length :])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "truncated"),
        (b'{\n"version": 1,\n}', "trailing comma.*line 3"),
        (b'{"version": 3, "other": 1}', "version 3.*upgrade"),
        (SAMPLES[0].replace(b'"score"', b'"scroe"'), "unknown field `scroe`"),
        (SAMPLES[0].replace(b"//li[", b"//li[["), "records"),
        (SAMPLES[0].replace(b"https:", b"file:"), r"\$\.home"),
        (SAMPLES[0].replace(b"https://", b"https://[", 1), "no request can be made"),
        (SAMPLES[0].decode().encode("utf-16"), "not UTF-8"),
        (b'{"version": 1, "a":' + b"[" * 100_000, "damaged"),
        (b" " * (MAX_FILE_BYTES + 1), "larger than"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_file_and_the_cause(shops, content, cause):
    shops.path("a").write_bytes(content)
    with pytest.raises(StorageError, match=rf"a\.json.*{cause}"):
        shops.load("a")


def test_a_file_saved_on_windows_is_the_same(shops):
    shops.path("a").write_bytes(SAMPLES[0])
    shops.path("b").write_bytes(b"\xef\xbb\xbf" + SAMPLES[0].replace(b"\n", b"\r\n"))
    assert shops.load("a") == shops.load("b")
