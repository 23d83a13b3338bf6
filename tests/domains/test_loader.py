import os
import re

import pytest

from shopbot_scrapy.domains.loader import domain_names, load_domain
from shopbot_scrapy.errors import WrongCallError

WINE = """
popular = [{ q = "rioja", vintage = "2019" }]

[attributes.vintage]
labels = ["vintage", "año"]
pattern = '\\b(?:19|20)\\d\\d\\b'
"""


def test_the_shipped_domains_load_under_their_own_names():
    names = ["books", "electronics", "general", "jobs", "music", "software"]
    assert [load_domain(name).name for name in domain_names()] == names


def test_a_domain_is_one_file_found_by_name_or_by_path(tmp_path):
    (tmp_path / "wine.toml").write_text(WINE, encoding="utf-8")
    wine = load_domain("wine", tmp_path)
    assert (wine.name, wine.attributes["vintage"].labels) == ("wine", ("vintage", "año"))
    assert load_domain(str(tmp_path / "wine.toml")) == wine
    assert "wine" in domain_names(tmp_path)


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    (tmp_path / "wine.toml").write_text(WINE, encoding="utf-8-sig", newline="\r\n")
    assert load_domain("wine", tmp_path).popular == ({"q": "rioja", "vintage": "2019"},)


def test_a_persons_file_replaces_the_shipped_one_and_is_read_again_when_it_changes(tmp_path):
    path = tmp_path / "books.toml"
    path.write_text("priced = false")
    assert not load_domain("books", tmp_path).priced
    path.write_text("priced = true")
    os.utime(path, (1, 1))
    assert load_domain("books", tmp_path).priced


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (b"prized = true", "`prized`"),
        (b'priced = "yes"', "`priced`"),
        (b'rank_by = "colour"', "`rank_by`"),
        (b"[attributes.year]\nlabel = []", "`attributes.year`"),
        (b'[attributes.year]\nlabels = "year"', "`attributes.year.labels`"),
        (b'[attributes.year]\npattern = "(19"', "`attributes.year.pattern`"),
        (b'[attributes.year]\nlabels = ["year", "*"]', "`attributes.year.labels[1]`"),
        (b"[attributes.organic]\nflag = true", "`attributes.organic`"),
        (b"[attributes.currency]", "`attributes.currency`"),
        (b'popular = [{ grape = "merlot" }]', "`popular[0]`"),
        (b'prices = { currency = "EUR", low = 9, high = 1 }', "`prices`"),
        (b'[set_aside]\nglassware = "glass"', "`set_aside.glassware`"),
        (b'synonyms = [["red", ""]]', "`synonyms[0][1]`"),
        (b"\nname = ", "line 2"),
        ("name = 'año'".encode("cp1252"), "UTF-8"),
    ],
)
def test_a_mistake_is_named_with_its_file_and_key(tmp_path, content, named):
    (tmp_path / "wine.toml").write_bytes(content + b"\n")
    with pytest.raises(WrongCallError, match=rf"wine\.toml: .*{re.escape(named)}"):
        load_domain("wine", tmp_path)


def test_an_unknown_name_gets_the_known_ones():
    with pytest.raises(WrongCallError, match="choose from books, electronics"):
        load_domain("wine")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(WrongCallError, match=r"wine\.toml: No such file"):
        load_domain(str(tmp_path / "wine.toml"))
