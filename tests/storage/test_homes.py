import pytest

from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.lists.files.homes import MAX_MEGABYTES, read_homes
from shopbot_scrapy.ways.site import Site
from tests.workbooks import workbook


def homes_in(tmp_path, content):
    (tmp_path / "homes.txt").write_bytes(content)
    return read_homes(tmp_path / "homes.txt")


@pytest.mark.parametrize(
    "text",
    [
        "a.example\nb.example",
        "\ufeff# Shops\r\n\r\n a.example  # good\r\n\tb.example\r\n",
        '"a.example",,\r,,\r<https://B.example/#top>;\r',
        "a.example\nb.example\nhttp://www.a.example/",
        "Website\na.example\nb.example",
        "My rivals\n\nShop;Mail;Site;Since\nAy, Ltd;me@a.example;a.example;1.2.2020\nBee;;https://b.example/;9.50\n",
        'Logo,URL\nhttps://a.example/a.png,a.example\nhttps://b.example/b.png,"b.example"',
        "\u200ba.example\xa0\n\ufeffb.example\n",
    ],
)
def test_a_file_as_people_save_it(tmp_path, text):
    homes = homes_in(tmp_path, text.encode())
    assert ([site.home for site in homes.sites], homes.mistakes) == (["https://a.example/", "https://b.example/"], [])


def test_a_workbook_with_a_column_of_addresses(tmp_path):
    homes = homes_in(
        tmp_path, workbook([["Shop", "Since", "Where"], ["Ay", 2020, "a.example"], ["Bee", 2021, "ask Ann"]])
    )
    assert [site.home for site in homes.sites] == ["https://a.example/"]
    assert "line 3" in homes.mistakes[0]


@pytest.mark.parametrize("line", ["My shops", "Shops", "https://b.example/ https://c.example/"])
def test_a_line_that_is_not_one_address_is_named_and_the_rest_are_kept(tmp_path, line):
    homes = homes_in(tmp_path, f"a.example\n{line}\n".encode())
    assert len(homes.sites) == 1 and "line 2" in homes.mistakes[0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        pytest.param(b"# Nothing\n", "lists no address", id="empty"),
        pytest.param(b"a.example,a.example/logo\nb.example,b.example/logo", "columns 1 and 2", id="two columns"),
        pytest.param(b"\n" * (MAX_MEGABYTES * 2**20 + 1), "larger than", id="huge"),
    ],
)
def test_a_file_that_cannot_be_used(tmp_path, content, cause):
    with pytest.raises(WrongCallError, match=cause):
        homes_in(tmp_path, content)


@pytest.mark.parametrize(
    ("typed", "home"),
    [
        (" Shop.Example ", "https://shop.example/"),
        ("shop.example:8080/de", "http://shop.example:8080/de"),
        ("localhost", "http://localhost/"),
        ("http://intranet", "http://intranet/"),
        ("[::1]:8000", "http://[::1]:8000/"),
        ("bücher.example", "https://xn--bcher-kva.example/"),
    ],
)
def test_a_typed_address(typed, home):
    assert Site.at(typed).home == home


@pytest.mark.parametrize(
    "typed",
    ["", "javascript:alert(1)", "ftp://a.example", "http://a.example:99999", "http://[", "https://me:pw@a.example"],
)
def test_what_is_no_address(typed):
    with pytest.raises(WrongCallError, match="not a web address"):
        Site.at(typed)


def test_different_shops_get_different_names_that_stay_in_the_folder():
    tails = ("", ":81", "/a/b", "/a_b", "/A/b", "/?shop=1", "/?shop=2", "/../../x", "/" + "a" * 999)
    names = {Site.at(f"http://shop.example{tail}").name for tail in tails}
    assert len(names) == len(tails) and all("/" not in name and len(name) < 100 for name in names)
