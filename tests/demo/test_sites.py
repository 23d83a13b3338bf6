from urllib.error import HTTPError
from urllib.parse import urlencode, urljoin
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import pytest
from parsel import Selector

from shopbot_scrapy.demo.server import DEMO_JOB_QUERY, DEMO_QUERY, demo_sites


@pytest.fixture(scope="module")
def sites():
    with demo_sites() as running:
        yield running


@pytest.fixture
def browse():
    opener = build_opener(ProxyHandler({}), HTTPCookieProcessor())

    def browse(url, query=None, form=None):
        with opener.open(f"{url}?{urlencode(query)}" if query else url, form and urlencode(form).encode()) as reply:
            return Selector(reply.read().decode())

    return browse


def test_every_site_shows_its_home_page_and_what_that_links_to(sites, browse):
    for home in (*sites.shops, sites.hidden_shop, sites.job_board, sites.reviews):
        paths = browse(home).xpath("//a/@href | //img/@src").getall()
        public = [path for path in paths if not path.startswith(("/account", "/cart"))]
        assert len(public) > 5
        assert all(browse(urljoin(home, path)).xpath("normalize-space()").get() for path in public)


def test_the_card_grid_pages_its_results(sites, browse):
    first = browse(sites.shops[0] + "search", {"q": "e"})
    second = browse(sites.shops[0] + "search" + first.css("[rel=next]::attr(href)").get())
    titles = [page.css(".card-title a::text").getall() for page in (first, second)]
    assert len({*titles[0], *titles[1]}) == 16


def test_the_table_shop_needs_its_token_and_redirects_a_single_hit(sites, browse):
    search = sites.shops[1] + "cgi-bin/find.cgi"
    token = browse(sites.shops[1]).css("[name=token]::attr(value)").get()
    assert browse(search, form={"keywords": "toaster", "token": token}).css("h1::text").get().startswith("Brennet T2")
    with pytest.raises(HTTPError, match="400"):
        browse(search, form={"keywords": "toaster", "token": "stale"})


def test_the_german_shop_recommends_when_it_finds_nothing(sites, browse):
    page = browse(sites.shops[2] + "suche", {"suchbegriff": "<b>xyzzy"})
    assert page.css("h1::text").get() == "Leider keine Treffer für „<b>xyzzy“"
    assert page.css(".preis::text").get() == "139,90 €"


def test_the_hidden_shop_has_a_search(sites, browse):
    assert browse(sites.hidden_shop + "find", {"term": DEMO_QUERY}).css("em::text").get().startswith("USD ")


def test_the_job_board_searches_by_keywords_and_place(sites, browse):
    page = browse(sites.job_board + "jobs", {"what": DEMO_JOB_QUERY, "where": "leeds"})
    assert page.css("h2 a::text").getall() == ["Senior Python Developer"]


def test_a_review_leads_to_the_hidden_shop(sites, browse):
    links = browse(sites.reviews + "articles/aurio-h7-review").css("a::attr(href)").getall()
    [link] = [link for link in links if link.startswith(sites.hidden_shop)]
    assert DEMO_QUERY in browse(link).css("h1::text").get()
