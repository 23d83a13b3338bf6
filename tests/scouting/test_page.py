import pytest
from scrapy.http import HtmlResponse

from shopbot_scrapy.scouting.findings import Finding, kind_of, shops_among
from shopbot_scrapy.scouting.page import MAX_LINKS, MAX_WORDS, read_page, words_in
from shopbot_scrapy.ways.site import Site

CART = "<a href='/cart'>Cart</a>"
OFFER = '<script type="application/ld+json">{"@type": "Product", "name": "K", "offers": {"price": "9"}}</script>'


def response(body, url="http://a.test/"):
    return HtmlResponse(url, body=body, encoding="utf-8")


@pytest.mark.parametrize(
    ("typed", "written"),
    [("RTX4070", "rtx 4070"), ("S-30 speakers", "S30 Speaker"), ("2TB", "2 tb"), ("the Kopfhörer", "KOPFHORER")],
)
def test_spellings_of_one_thing_give_the_same_words(typed, written):
    assert words_in(typed) == words_in(written)


def test_relevance_rises_with_the_keywords_found_and_with_the_title():
    pages = [
        "<p>Toasters</p><script>steel kettle</script>",
        "<p>" + "Steel pans. " * 30,
        "<p>A steel <!-- and --> kettle",
        "<title>Steel kettles</title><p>A steel kettle",
    ]
    scores = [read_page(response(body)).relevance(["steel", "kettle"]) for body in pages]
    assert 0 == scores[0] < scores[1] < scores[2] < scores[3] < 1


def test_a_links_cue_is_how_near_the_keyword_comes():
    far = "word " * 20
    body = (
        f"<a href=/in>Kettles</a>{far}<a href=/near>this</a> fine kettle {far}<a href=/far>x</a><a href=/kettle>y</a>"
    )
    cues = {url.rpartition("/")[2]: near for url, (near,) in read_page(response(body)).cues(["kettle"]).items()}
    assert cues["in"] == cues["kettle"] == 1 > cues["near"] > cues["far"] == 0


def test_only_links_to_other_pages_that_change_nothing_are_kept():
    targets = ["/cart/add", "/a.zip", "mailto:a@a.test", "/list?sort=price", "http://[broken", "/page#part"]
    page = read_page(response("".join(f"<a href='{target}'>x</a>" for target in targets)))
    assert [anchor.url for anchor in page.anchors] == ["http://a.test/page"]


def test_a_huge_page_is_read_only_so_far():
    page = read_page(response("".join(f"<a href=/{n}>x</a>" for n in range(2 * MAX_LINKS)) + "word " * MAX_WORDS))
    assert (len(page.anchors), len(page.words)) == (MAX_LINKS, MAX_WORDS)


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        (f"<h1>Kettle</h1>{OFFER}", "product"),
        ("<h1>Wasserkocher</h1><p>19,90 €<form><input type=submit value='In den Warenkorb'></form>", "product"),
        (f"<title>Kettle reviews</title>{CART}<p>$20</p>{OFFER}", "product"),
        (f"{CART}<ul>{'<li>Kettle $20' * 5}</ul>", "shop"),
        (f"<h1>Kettle review</h1>{OFFER}<a href='http://b.test/cart'>Buy for $20</a>", "review"),
        ("<h1>Kettle</h1><p>Pros: quiet. Cons: slow.", "review"),
        ("<h1>Kettle</h1><div itemscope itemtype='https://schema.org/Review'></div>", "review"),
        ("<h1>Kettles</h1><p>In 1955 one cost $5.<a href='http://[broken/cart'>x</a>", "other"),
        (f"<h1>Our story</h1>{CART}", "other"),
    ],
)
def test_kinds_of_page(body, kind):
    assert kind_of(response(body)) == kind


@pytest.mark.parametrize(
    ("links", "home"),
    [(["/about", "/shop/"], "/"), (["/shop/index.php?home", "/shop/p/2", "http://b.test/"], "/shop/"), ([], "/")],
)
def test_a_shops_home_is_the_outermost_folder_that_it_links_into(links, home):
    page = read_page(response("".join(f"<a href='{link}'>x</a>" for link in links), "http://a.test/shop/p/1"))
    assert Site.around(page.url, (anchor.url for anchor in page.anchors)).home == f"http://a.test{home}"


def test_new_shops_come_best_first_and_once_each():
    scores = [("a", 0.3), ("b", 0.5), ("a", 0.4), ("www.known", 0.9), ("faint", 0.01)]
    findings = [
        Finding(url=f"http://{host}.test/p", title="", score=score, agent=1, kind="shop", home=f"http://{host}.test/")
        for host, score in scores
    ]
    assert shops_among(findings, [Site("https://known.test/")]) == ["http://b.test/", "http://a.test/"]
