import pytest

from shopbot_scrapy.induction.learner import induce
from tests.induction.pages import assert_reads, cards, page, products

LAYOUTS = [
    ("<h3><a href={url}>%s<span>{title}</span></a></h3>", "<span class=flag>Just listed</span>"),
    ("<h3><a href={url}>%s{title}</a></h3>", "<span class=q7>Neu eingestellt</span>"),
    ("<h3><a href={url}>%s<span>{title}</span></a></h3>", "<span>Nouvelle annonce</span>"),
    ("<a href={url}>{title} %s</a>", "<em class=x>新着</em>"),
    ("<h2>%s <a href={url}>{title}</a></h2>", "<b>Реклама</b>"),
    ("<a href={url}><div class=name>%s{title}</div></a>", "<div class=c><i>Solo online</i></div>"),
    ("<a class=title href={url}>%s {title}</a>", "<span class=title-badge>Only {id} left</span>"),
]


def listing(query, title, badge, badged):
    card = f"<li class=product><img src=/i/{{id}}.jpg>{title}<p class=price>{{price}}</p></li>"
    tiles = (cards([item], card % (badge if n in badged else "")) for n, item in enumerate(products(query, 5)))
    return page(query, f"<ul class=results>{''.join(tiles)}</ul>")


@pytest.mark.parametrize("badged", [(0, 2, 4), (1, 3), (4,)], ids=str)
@pytest.mark.parametrize(("title", "badge"), LAYOUTS, ids=range(len(LAYOUTS)))
def test_a_badge_is_no_part_of_the_title(title, badge, badged):
    wrapper = induce([listing(query, title, badge, badged) for query in ("kettle", "teapot")])
    assert_reads(wrapper, listing("mug", title, badge, (0, 1)), products("mug", 5))


@pytest.mark.parametrize(
    "marked",
    [
        lambda html: html.replace("Enamel kettle", "Enamel <b>kettle</b>").replace("l kettle", "l <b>kettle</b>"),
        lambda html: html.replace("kettle no.", "<span class=hit>kettle</span> no."),
        lambda html: html.replace(">Enamel", "><span class=k>Enamel</span>").replace(
            ">Steel", "><span class=k>Steel</span>"
        ),
    ],
    ids=["some highlighted", "all highlighted", "brands"],
)
def test_other_marked_words_stay(marked):
    sample = page("kettle", f"<ul>{marked(cards(products('kettle', 5)))}</ul>")
    assert_reads(induce([sample]), sample, products("kettle", 5))


@pytest.mark.parametrize("title", [layout for layout, _ in LAYOUTS], ids=range(len(LAYOUTS)))
def test_a_named_badge_is_dropped_though_no_sample_had_one(title):
    badge = "<span class=new-badge>Just listed</span>"
    wrapper = induce([listing("kettle", title, badge, ())])
    assert_reads(wrapper, listing("mug", title, badge, (0, 2)), products("mug", 5))
