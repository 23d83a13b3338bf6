import pytest
from scrapy.http import HtmlResponse

from shopbot_scrapy.ways.buttons import more_buttons, search_submitter
from shopbot_scrapy.ways.detection import find_search_forms


def page(markup):
    return HtmlResponse("https://shop.example/", body=f"<body><p>Hello</p>{markup}</body>", encoding="utf-8")


@pytest.mark.parametrize(
    "markup",
    [
        "<input><span id=it role=button aria-label=Suchen></span>",
        "<div><div><input></div><div id=it onclick='go()'>Rechercher</div></div>",
        "<div><a id=it href='#' title=Buscar></a><input></div>",
        "<div><input><i id=it class='icon icon-search'></i></div>",
        "<div><input><span><img id=it role=button alt=検索></span></div>",
    ],
)
def test_a_bare_box_is_known_by_the_control_beside_it(markup):
    (box,) = find_search_forms(page(markup))
    assert search_submitter(box.field).get("id") == "it"


@pytest.mark.parametrize(
    "markup",
    [
        "<div><input><span role=button aria-label=Anmelden></span></div>",
        "<div><input><a href='/search'>Search</a></div>",
        "<div><input placeholder='Your e-mail'><i class='icon-search'></i></div>",
    ],
)
def test_other_neighbours_make_no_search_box(markup):
    assert find_search_forms(page(markup)) == []


def test_any_element_can_be_a_load_more_button():
    assert [button.tag for button in more_buttons(page("<div role=button>Load more</div><div>Load more</div>"))] == [
        "div"
    ]
