"""Each clue has a small page that is read right with it, and wrongly once its weight is zero.

Most pages set the right candidate beside a decoy that differs in that clue alone, and would otherwise win narrowly.
"""

import json
from collections.abc import Callable
from typing import NamedTuple

import pytest
from scrapy.http import HtmlResponse

from shopbot_scrapy.induction.learner import induce
from shopbot_scrapy.induction.scoring import WEIGHTS
from shopbot_scrapy.items import Offer
from tests.induction.pages import cards, products

ITEMS, DECOYS, LATER = products("kettle", 4), products("spoon", 4), products("mug", 4)
FILLER = f"<p>{'All about us. ' * 900}</p>"
PICTURE, LINK, PRICE = "<img src=/i/{id}.jpg>", "<h3><a href={url}>{title}</a></h3>", "<p>{price}</p>"
PRICE_BLOCK = "<div class=price><b>{price}</b></div>"
BODY = PICTURE + LINK + PRICE
TILE = f"<div>{BODY}</div>"
SLOGAN = "Made to last a lifetime, lot {id}"
WITNESSES = {item.url: Offer(title=item.title, price=item.value) for item in ITEMS[:3]}


def sample(body, query=None):
    return query, HtmlResponse(f"http://shop.test/s?q={query}", body=f"<body>{body}{FILLER}", encoding="utf-8")


def listing(card, items=ITEMS):
    return f"<ul class=results>{cards(items, f'<li class=product>{card}</li>')}</ul>"


def json_ld(items=ITEMS):
    listed = [{"@type": "Product", "url": i.url, "name": i.title, "offers": {"price": str(i.value)}} for i in items]
    data = {"@context": "https://schema.org", "@type": "ItemList", "itemListElement": listed}
    return f"<script type=application/ld+json>{json.dumps(data)}</script>"


def essentials(offer):
    return offer.title, offer.url, offer.price


class Case(NamedTuple):
    body: str
    query: str | None = None
    later: str | None = None
    """The page to read, if not the sample itself."""
    items: list = ITEMS
    field: Callable = essentials
    expected: Callable = lambda item: (item.title, item.url, item.value)
    others: tuple = ()
    options: dict = {}

    def wrapper(self):
        return induce([sample(self.body, self.query), *self.others], **self.options)

    def is_read_right(self):
        offers = self.wrapper().extract(sample(self.later or self.body)[1])
        return list(map(self.field, offers)) == list(map(self.expected, self.items))


def two_lists(decoy=TILE, right=TILE, *, decoys=DECOYS, items=ITEMS, round_decoy="%s", round_right="%s", **options):
    first = round_decoy % f"<center id=one>{cards(decoys, decoy)}</center>"
    second = round_right % f"<figure id=two>{cards(items, right)}</figure>"
    return Case(f"<div>{first}</div><p>{'And now for more. ' * 20}</p><div>{second}</div>", items=items, **options)


MANY = [item._replace(id=n, title=f"Lamp {n}", url=f"http://shop.test/p/{n}") for n, item in enumerate(ITEMS * 20)]
ROWS = products("kettle", 3), products("spoon", 3)
SHARED = f"<div><center id=one>{cards(DECOYS, TILE)}</center></div>"
SOLD_OUT = f"<div>{PICTURE}{LINK}<p>Gone</p></div>"

LISTS = {
    "no_name": two_lists(TILE.replace("{title}", "{id}-A-{id}")),
    "little_text": two_lists(f"<h3><a href={{url}}>{PICTURE}{{title}} {{price}}</a></h3>"),
    "no_price": two_lists(TILE.replace("{price}", "Read on")),
    "no_picture": two_lists(TILE.replace(PICTURE, "")),
    "no_link": two_lists(TILE.replace("href", "name")),
    "on_other_pages": two_lists(options={"empty": [sample(SHARED, "qzxv")]}),
    "named_record": two_lists(right=TILE.replace("<div>", "<div class=card>")),
    "no_heading": two_lists(TILE.replace("h3", "p")),
    "in_frame": two_lists(round_decoy="<nav>%s</nav>"),
    "in_side_list": two_lists(round_decoy="<aside>%s</aside>"),
    "hidden": two_lists(round_decoy="<div hidden>%s</div>"),
    "many_links": two_lists(TILE.replace(PRICE, PRICE + "".join(f"<a href=/{n}></a>" for n in range(9)))),
    "padding": two_lists(f"<div>{TILE}<p>{'Not enamel. ' * 20}</p></div>", decoys=DECOYS[2:], query="enamel"),
    "holds_several": Case(
        "".join(f"<div>{cards(row, TILE)}</div>" for row in ROWS), "enamel", items=[*ROWS[0], *ROWS[1]]
    ),
    "size": two_lists(decoys=DECOYS[:2]),
    "more_than_full": two_lists(decoys=MANY[:30], items=MANY[30:]),
    "strays": Case(two_lists().body.replace("</center>", f"{cards(DECOYS[:3], SOLD_OUT)}</center>")),
    "leaves_out": Case(
        cards(ITEMS[:3], f"<div class=card>{BODY}</div>") + cards(ITEMS[3:], f"<div>{LINK}{PRICE}</div>")
    ),
    "repeats": two_lists(decoys=DECOYS[:1] * 4),
    "query": two_lists(query="kettle"),
    "late_in_page": Case(f"<div><div><figure>{cards(ITEMS, TILE)}</figure></div></div>{FILLER}{SHARED}"),
    "named_results": two_lists(round_decoy="<div>%s</div>", round_right="<div class=results>%s</div>"),
    "after_sorter": two_lists(round_right="<div class=sort>By <b>name</b></div>%s"),
    "before_pager": two_lists(round_right="%s<div class=pager>Page <b>1</b></div>"),
    "under_subheading": two_lists(round_decoy="<h2>Odds and ends</h2>%s"),
    "under_other_goods": two_lists(round_decoy="<h2>Recommended</h2>%s", round_right="<h2>Kitchen</h2>%s"),
    "lone_and_padded": two_lists(f"<div>{TILE}<p>Not enamel.</p></div>", decoys=DECOYS[3:], query="enamel"),
    "depth": two_lists(round_decoy="<div>" * 30 + "%s" + "</div>" * 30),
    "missing_from_pages": two_lists(
        query="a",
        others=(sample(f"<div></div><p></p><div><figure id=two>{cards(LATER, TILE)}</figure></div>", "b"),),
    ),
    "declared": two_lists(round_right=json_ld().replace("%", "%%") + "%s"),
    "witnesses": two_lists(options={"witnesses": WITNESSES}),
}


def scope(sample_layout, later_layout, **options):
    """Layouts have `%s` for the results, and `@` for other goods."""
    card = options.pop("card", f"<li class=product>{BODY}</li>")
    body = sample_layout.replace("@", cards(DECOYS[:2], card)) % cards(ITEMS, card)
    return Case(
        body, later=later_layout.replace("@", cards(DECOYS[:2], card)) % cards(LATER, card), items=LATER, **options
    )


WRAPPED = f"<div class=tile__x7kq2 data-sku=K1><div class=card>{BODY}</div></div>"

SCOPES = {
    "mistakes": scope(*["<div id=results><div id=left><ul>%s</ul></div><aside><ul>@</ul></aside></div>"] * 2),
    "banners": scope(*["<ul id=results>%s<li class=product-ad><h3><a href=/ad>Join us</a></h3></li></ul>"] * 2),
    "on_failure_page": scope(
        "<div id=zone><ul id=results>%s</ul></div>",
        "<div id=zone><ul id=results>%s</ul></div><ul id=results>@</ul>",
        options={"empty": [sample(listing(BODY, DECOYS).replace("class=results", "id=results"))]},
    ),
    "unscoped": scope("<ul id=results>%s</ul>", "<ul id=results>%s</ul><ul>@</ul>"),
    "ambiguous": scope(
        "<div id=results><ul class=grid>%s</ul></div><ul class=grid></ul>",
        "<div id=results><ul class=grid>%s</ul></div><ul class=grid>@</ul>",
    ),
    "not_a_list_name": scope("<div id=results><ul id=brand>%s</ul></div>", "<div id=results><ul>%s</ul></div>"),
    "not_a_record_name": Case(listing(BODY).replace("class=product", "class='brand product'"), later=listing(BODY)),
    "names_this_page": scope(
        "<div id=results><ul id=kettle-list>%s</ul></div>",
        "<div id=results><ul id=mug-list>%s</ul></div>",
        query="kettle",
    ),
    "child_steps": scope(
        "<ul id=results>%s</ul>", "<ul id=results><div>%s</div></ul>", card=f"<li data-zone>{BODY}</li>"
    ),
    "distance": scope(
        "<div id=content><div><ul id=results>%s</ul></div></div>",
        "<div id=content><ul id=results>%s</ul><ul>@</ul></div>",
    ),
    "inner_layer": Case(
        f"<div id=results>{cards(ITEMS, WRAPPED)}</div>", field=lambda offer: offer.sku, expected=lambda item: "K1"
    ),
}


def two_texts(decoy=f"<p class=aaaa>{SLOGAN}</p>", right="<p class=bbbb>{title}</p>", *, beside="", **options):
    return Case(listing(f"{decoy}{right}{beside}<a href={{url}}></a><div>{{price}}</div>"), **options)


def with_body(case, extra):
    return case._replace(body=case.body + extra)


SLUGGED = [item._replace(url=f"{item.url}/{item.title.replace(' ', '-')}") for item in ITEMS]

TITLES = {
    "heading": two_texts(right="<h3 class=bbbb>{title}</h3>"),
    "named_title": two_texts(f"<p class=list>{SLOGAN}</p>", "<p class=name>{title}</p>"),
    "named_otherwise": two_texts(f"<p class=seller>{SLOGAN}</p>"),
    "in_link": two_texts(right="<a class=bbbb href={url}>{title}</a>"),
    "in_lesser_link": two_texts(f"<a class=aaaa href=/by>{SLOGAN}</a>", "<a class=bbbb href={url}>{title}</a>"),
    "like_a_label": two_texts(beside="<span title='{title}'></span>"),
    "like_the_address": Case(
        listing(f"<p class=aaaa>{SLOGAN}</p><p class=bbbb>{{title}}</p><a href={{url}}></a>{PRICE}", SLUGGED),
        items=SLUGGED,
    ),
    "declared": with_body(two_texts(), json_ld()),
    "query": two_texts(query="kettle"),
    "length": two_texts("<p class=aaaa>Lot no. {id}</p>"),
    "odd_length": two_texts(f"<p class=aaaa>{SLOGAN * 6}</p>"),
    "code": two_texts("<p class=aaaa>KTL-{id}-XL-{id}-EU-{id}-2024</p>"),
    "price": two_texts("<p class=aaaa>Yours to keep for just {price}</p>"),
    "several_lines": two_texts("<div class=aaaa><p>Made to last</p><p>From lot {id} on</p></div>"),
    "attribute": two_texts("<img class=aaaa alt='Our photograph of it in a kitchen, x{id}'>"),
    "loose_text": two_texts(f"<hr class=aaaa>{SLOGAN}"),
    "broken_line": two_texts("<p class=aaaa><br>Made to last a life, lot {id}</p>"),
    "more_than_the_link": two_texts("", "<p class=name><a href={url}>{title}</a> by Potts and Sons</p>"),
    "badge_within": two_texts("", "<p class=name><span>{title}</span> <i class=rating>{id} votes</i></p>"),
    "hidden": two_texts(f"<p class=aaaa hidden>{SLOGAN}</p>"),
    "repeats": two_texts("<p class=aaaa>Made to last a whole lifetime</p>"),
    "witnesses": two_texts(options={"witnesses": WITNESSES}),
}


def two_links(
    decoy="<a class=aaaa href=/by/{id}></a>", right="<a class=bbbb href={url}></a>", title="<h3>{title}</h3>"
):
    return Case(listing(decoy + right + title + PRICE))


LINKS = {
    "leads_nowhere": Case(
        listing(f"<a class=bbbb href={{url}}></a><a class=aaaa href=%s>{{title}}</a>{PRICE}")
        % ("/by/1", "javascript:a", "/by/2", "javascript:b")
    ),
    "holds_title": two_links(right="<a class=bbbb href={url}>{title}</a>", title=""),
    "holds_picture": two_links(right=f"<a class=bbbb href={{url}}>{PICTURE}</a>"),
    "said_again": two_links(right="<a class=bbbb href={url}></a><a class=cccc href={url}></a>"),
    "action": Case(two_links().body.replace("href=/by/", "href=/cart/", 2)),
    "not_an_anchor": two_links("<i class=aaaa data-url=/by/{id}></i>", "<i class=bbbb href={url}></i>"),
    "repeats": Case(two_links("<a class=aaaa href=/by/%s></a>").body % (1, 1, 2, 2)),
}


def pictures(images, *values):
    body = listing(images + LINK + PRICE) % values
    return Case(body, field=lambda offer: offer.image, expected=lambda item: f"http://shop.test/i/{item.id}.jpg")


IMAGES = {
    "inline_data": pictures(
        "<img class=aaaa src=%s><img class=bbbb src=/i/{id}.jpg>", "/a", "data:b", "data:c", "data:d"
    ),
    "icon": pictures("<img class=logo src=/by/{id}.png><img class=bbbb src=/i/{id}.jpg>"),
    "first": pictures("<img src=/i/{id}.jpg><img class=bbbb src=/back/{id}.jpg>"),
    "repeats": pictures("<img class=aaaa src=/new.png><img class=bbbb src=/i/{id}.jpg>"),
}


def carried_over(card, later):
    return Case(listing(PICTURE + card), later=listing(PICTURE + later, LATER), items=LATER)


COLUMNS = {
    "gaps": Case(
        listing(f"%s<p class=bbbb>{{title}}</p><a href={{url}}></a>{PRICE}")
        % (f"<p class=aaaa>{SLOGAN}</p>", "", "", "")
    ),
    "frailty": two_texts("<p>Made to last, lot no {id}</p>"),
}

PRICES = {
    "agrees": carried_over(LINK + PRICE_BLOCK, LINK + "<p class=amount>{lower}</p>" + PRICE_BLOCK),
    "disagrees": Case(
        listing(LINK + "<div class=grid><b class=zone>%s</b> <i>$3.00</i></div>")
        % ("", *(f"${item.value}" for item in ITEMS[1:])),
        items=[ITEMS[0]._replace(value=None), *ITEMS[1:]],
    ),
    "frailty": carried_over(
        LINK + "<div></div><div><hr><b class=zone>{price}</b></div>",
        LINK + "<div></div><div>{lower}</div><b class=zone>{price}</b>",
    ),
    "off_level": carried_over(
        LINK + "<div class=price-box><b class=price>{price}</b></div>",
        LINK + "<div class=price-box><b class=price>{higher}</b> <b class=sale-amount>{price}</b></div>",
    ),
    "extra_blocks": carried_over(
        LINK + "<div class=aaaa>Nice</div><div class='aaaa bbbb'><b>{price}</b></div>",
        LINK + "<div class=aaaa>{lower}</div><div class='aaaa bbbb'><b>{price}</b></div>",
    ),
    "unnamed": carried_over(
        LINK + "<div class='grid price'><b>{price}</b></div>", LINK + "<div class=grid>{lower}</div>" + PRICE_BLOCK
    ),
}


def amounts(prices, **options):
    return Case(listing(PICTURE + LINK + prices), **options)


AMOUNTS = {
    "same_everywhere": amounts("<p class=aaaa>$300.00</p><p class=bbbb>{price}</p>"),
    "lists_several": amounts("<p><i>{half}</i> <i>{lower}</i> <i>{higher}</i></p><p class=bbbb>{price}</p>"),
    "fixed_fraction": amounts("<p class=aaaa>{price}</p><p class=bbbb>{third}</p>"),
    "qualified": amounts(
        "<p><em>qwixly zorm</em> <b>{lower}</b></p><p>Made to last, and checked by hand</p><b>{price}</b>"
    ),
    "beside_usual_price": Case(
        listing(BODY.replace("<p>", "<p class=bbbb>") + "%s")
        % (*(f"<p class=aaaa>${item.lower}</p>" for item in ITEMS[:2]), "", "")
    ),
    "declared": amounts("<p class=aaaa>{lower}</p><p class=bbbb>{price}</p><button data-price={value}></button>"),
    "witnesses": amounts("<p class=aaaa>{lower}</p><p class=bbbb>{price}</p>", options={"witnesses": WITNESSES}),
}


def titled(parts, whole="%s{title}", beside="", **options):
    return Case(listing(f"{PICTURE}{beside}<h3><a href={{url}}>{whole}</a></h3>{PRICE}") % parts, **options)


def marked(words, markup, **options):
    """Marks words that belong to the titles."""
    body = listing(BODY)
    for word in words:
        body = body.replace(word, markup % word)
    return Case(body, **options)


ACME = [item._replace(title=f"Acme {item.title}") for item in ITEMS]

BADGES = {
    "bias": marked(["Enamel"], "<span>%s</span>"),
    "named_badge": titled(("<span class=sr-only>Item</span>", "", "", "")),
    "named_title": Case(listing(BODY, ACME).replace("Acme", "<span class=brand>Acme</span>"), items=ACME),
    "repeats": titled(("<span>Fresh</span>", "<span>Fresh</span>", "", "")),
    "extra": titled(("<span>Fresh</span>", "", "", ""), beside="<i title='{title}'></i>"),
    "varied": Case(
        listing(BODY.replace("{title}", "<span class=aaaa>%s</span> {title}")) % ("Acme", "Acme", "Oske", "Oske"),
        items=[
            item._replace(title=f"{name} {item.title}")
            for name, item in zip(("Acme", "Acme", "Oske", "Oske"), ITEMS, strict=True)
        ],
    ),
    "inside": marked(["no."], "<span class=aaaa>%s</span>"),
    "query": Case(listing(BODY, ACME).replace("Acme", "<b class=hit>Acme</b>"), "acme", items=ACME),
    "told_elsewhere": Case(
        listing(f"<i title='{{title}}'></i>{BODY}", ACME).replace(">Acme", "><b class=aaaa>Acme</b>"), items=ACME
    ),
}


def posting(details, name, expected):
    card = f"<h3><a href={{url}}>{{title}}</a></h3>{details}<p>A friendly team wants you, and has for {{id}} days.</p>"
    return Case(
        listing(card),
        field=lambda offer: offer.attributes.get(name),
        expected=lambda item: expected.format(id=item.id),
        options={"domain": "jobs"},
    )


ATTRIBUTES = {
    "named": posting("<p class=location>zone {id}</p>", "location", "zone {id}"),
    "written_label": posting("<p>Location: zone {id}</p>", "location", "zone {id}"),
    "icon": posting("<p><i class=icon-location></i> zone {id}</p>", "location", "zone {id}"),
    "link_path": posting("<a href=/location/{id}>zone {id}</a>", "location", "zone {id}"),
    "fits_pattern": posting("<p>Remote</p>", "location", "Remote"),
    "gathers": posting(
        "<p class=aaaa><b class=location>zone {id}</b> <b class=region>north</b></p>", "location", "zone {id} north"
    ),
    "salary_parts": posting("<p><b>PKR {id}</b> per month</p>", "salary", "PKR {id} per month"),
    "place_name": posting("<p>Karachi {id}</p>", "location", "Karachi {id}"),
    "like_the_logo": posting("<p>Nights</p><img alt='Firm {id} logo'><p>Firm {id}</p>", "company", "Firm {id}"),
    "beside_title": posting("<p>Oske {id} Ltd (x)</p><p>Firm {id} Ltd</p>", "company", "Oske {id} Ltd (x)"),
    "extra_pieces": posting("<p class=location><b class=location>zone {id}</b><i>Map</i></p>", "location", "zone {id}"),
    "holds_another": posting(
        "<p class=location><b>zone {id}</b> <i class=employer>Oske</i></p>", "location", "zone {id}"
    ),
}

CASES = {
    "list": LISTS,
    "scope": SCOPES,
    "column": COLUMNS,
    "title": TITLES,
    "link": LINKS,
    "image": IMAGES,
    "price": PRICES,
    "amount": AMOUNTS,
    "badge": BADGES,
    "attribute": ATTRIBUTES,
}

PLAIN = Case(listing(BODY))
DOUBTS = {
    "bias": PLAIN,
    "unread": Case(listing(BODY).replace("</ul>", "<li class=product><p>Advert</p></li>" * 2 + "</ul>")),
    "few_records": Case(listing(BODY, ITEMS[:1])),
    "close_list": two_lists(),
    "odd_place": Case(f"<aside>{listing(BODY)}</aside>"),
    "close_title": two_texts(),
    "title_confirmed": Case(listing(f"<i title='{{title}}'></i>{BODY}")),
    "short_titles": Case(listing(BODY.replace("{title}", "Pot {id}"))),
    "off_topic": PLAIN._replace(query="lantern"),
    "no_link": Case(listing(BODY.replace("href", "name"))),
    "declared": with_body(two_texts(query="lantern"), json_ld([item._replace(title="", value=0) for item in ITEMS])),
    "no_price": Case(listing(PICTURE + LINK)),
    "declared_price": Case(listing(BODY.replace("<p>", "<p data-price={value}>"))),
    "unmarked_higher": amounts("<p>{price}</p><p>{higher}</p>"),
    "former_not_struck": amounts("<p>{price}</p><p class=old>{higher}</p>"),
    "unexplained_lower": amounts("<p class=aaaa><svg></svg>{lower}</p><p class=bbbb>{price}</p>"),
    "witnesses_agree": PLAIN._replace(options={"witnesses": WITNESSES}),
    "witnesses_disagree": amounts("<p>{lower}</p>", options={"witnesses": WITNESSES}),
}


@pytest.mark.parametrize(("decision", "clue"), [(decision, clue) for decision in CASES for clue in CASES[decision]])
def test_a_page_is_misread_without_the_clue(decision, clue, monkeypatch):
    case = CASES[decision][clue]
    assert case.is_read_right()
    monkeypatch.setitem(WEIGHTS[decision], clue, 0)
    assert not case.is_read_right()


@pytest.mark.parametrize("clue", DOUBTS)
def test_the_clue_moves_the_confidence(clue, monkeypatch):
    weight, with_it = WEIGHTS["confidence"][clue], DOUBTS[clue].wrapper().confidence
    monkeypatch.setitem(WEIGHTS["confidence"], clue, 0)
    assert (with_it - DOUBTS[clue].wrapper().confidence) * weight > 0


def test_every_weight_has_a_page():
    pages = {(decision, clue) for decision, cases in (CASES | {"confidence": DOUBTS}).items() for clue in cases}
    assert {(decision, clue) for decision in WEIGHTS for clue in WEIGHTS[decision]} - pages == set()
