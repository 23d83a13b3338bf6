"""Small pages that set the right list, text, link or amount beside a decoy, and must be read right all the same."""

import json
from collections.abc import Callable
from typing import NamedTuple

from scrapy.http import HtmlResponse

from shopbot_scrapy.induction.learner import induce
from shopbot_scrapy.items import Offer
from shopbot_scrapy.storage.summaries import SURE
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
    "tiles of codes": two_lists(TILE.replace("{title}", "{id}-A-{id}")),
    "bare links": two_lists(f"<h3><a href={{url}}>{PICTURE}{{title}} {{price}}</a></h3>"),
    "tiles without prices": two_lists(TILE.replace("{price}", "Read on")),
    "tiles without pictures": two_lists(TILE.replace(PICTURE, "")),
    "tiles without links": two_lists(TILE.replace("href", "name")),
    "a list that the failure page has too": two_lists(options={"empty": [sample(SHARED, "qzxv")]}),
    "results that are called cards": two_lists(right=TILE.replace("<div>", "<div class=card>")),
    "tiles without headings": two_lists(TILE.replace("h3", "p")),
    "a menu": two_lists(round_decoy="<nav>%s</nav>"),
    "a sidebar": two_lists(round_decoy="<aside>%s</aside>"),
    "a hidden list": two_lists(round_decoy="<div hidden>%s</div>"),
    "tiles full of links": two_lists(TILE.replace(PRICE, PRICE + "".join(f"<a href=/{n}></a>" for n in range(9)))),
    "tiles padded with the query": two_lists(
        f"<div>{TILE}<p>{'Not enamel. ' * 20}</p></div>", decoys=DECOYS[2:], query="enamel"
    ),
    "results in rows": Case(
        "".join(f"<div>{cards(row, TILE)}</div>" for row in ROWS), "enamel", items=[*ROWS[0], *ROWS[1]]
    ),
    "a shorter list": two_lists(decoys=DECOYS[:2]),
    "a shorter list when both are long": two_lists(decoys=MANY[:30], items=MANY[30:]),
    "a list with stray tiles": Case(two_lists().body.replace("</center>", f"{cards(DECOYS[:3], SOLD_OUT)}</center>")),
    "a last result in other markup": Case(
        cards(ITEMS[:3], f"<div class=card>{BODY}</div>") + cards(ITEMS[3:], f"<div>{LINK}{PRICE}</div>")
    ),
    "copies of one tile": two_lists(decoys=DECOYS[:1] * 4),
    "goods that were not asked for": two_lists(query="kettle"),
    "a list far down the page": Case(f"<div><div><figure>{cards(ITEMS, TILE)}</figure></div></div>{FILLER}{SHARED}"),
    "a block called results": two_lists(round_decoy="<div>%s</div>", round_right="<div class=results>%s</div>"),
    "a sorter above the results": two_lists(round_right="<div class=sort>By <b>name</b></div>%s"),
    "a pager below the results": two_lists(round_right="%s<div class=pager>Page <b>1</b></div>"),
    "a list under a subheading": two_lists(round_decoy="<h2>Odds and ends</h2>%s"),
    "recommendations": two_lists(round_decoy="<h2>Recommended</h2>%s", round_right="<h2>Kitchen</h2>%s"),
    "one padded tile": two_lists(f"<div>{TILE}<p>Not enamel.</p></div>", decoys=DECOYS[3:], query="enamel"),
    "a deeply nested list": two_lists(round_decoy="<div>" * 30 + "%s" + "</div>" * 30),
    "a list that other pages lack": two_lists(
        query="a",
        others=(sample(f"<div></div><p></p><div><figure id=two>{cards(LATER, TILE)}</figure></div>", "b"),),
    ),
    "results that JSON-LD lists": two_lists(round_right=json_ld().replace("%", "%%") + "%s"),
    "results that product pages bear out": two_lists(options={"witnesses": WITNESSES}),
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
    "a sidebar within the results": scope(
        *["<div id=results><div id=left><ul>%s</ul></div><aside><ul>@</ul></aside></div>"] * 2
    ),
    "a banner among the results": scope(
        *["<ul id=results>%s<li class=product-ad><h3><a href=/ad>Join us</a></h3></li></ul>"] * 2
    ),
    "a list that the failure page has too": scope(
        "<div id=zone><ul id=results>%s</ul></div>",
        "<div id=zone><ul id=results>%s</ul></div><ul id=results>@</ul>",
        options={"empty": [sample(listing(BODY, DECOYS).replace("class=results", "id=results"))]},
    ),
    "a second list appears": scope("<ul id=results>%s</ul>", "<ul id=results>%s</ul><ul>@</ul>"),
    "an empty twin fills up": scope(
        "<div id=results><ul class=grid>%s</ul></div><ul class=grid></ul>",
        "<div id=results><ul class=grid>%s</ul></div><ul class=grid>@</ul>",
    ),
    "the list loses its id": scope("<div id=results><ul id=brand>%s</ul></div>", "<div id=results><ul>%s</ul></div>"),
    "the cards lose a class": Case(
        listing(BODY).replace("class=product", "class='brand product'"), later=listing(BODY)
    ),
    "an id made of the query": scope(
        "<div id=results><ul id=kettle-list>%s</ul></div>",
        "<div id=results><ul id=mug-list>%s</ul></div>",
        query="kettle",
    ),
    "a wrapper appears": scope(
        "<ul id=results>%s</ul>", "<ul id=results><div>%s</div></ul>", card=f"<li data-zone>{BODY}</li>"
    ),
    "a wrapper goes": scope(
        "<div id=content><div><ul id=results>%s</ul></div></div>",
        "<div id=content><ul id=results>%s</ul><ul>@</ul></div>",
    ),
    "the code is on the outer tile": Case(
        f"<div id=results>{cards(ITEMS, WRAPPED)}</div>", field=lambda offer: offer.sku, expected=lambda item: "K1"
    ),
}


def two_texts(decoy=f"<p class=aaaa>{SLOGAN}</p>", right="<p class=bbbb>{title}</p>", *, beside="", **options):
    return Case(listing(f"{decoy}{right}{beside}<a href={{url}}></a><div>{{price}}</div>"), **options)


def with_body(case, extra):
    return case._replace(body=case.body + extra)


SLUGGED = [item._replace(url=f"{item.url}/{item.title.replace(' ', '-')}") for item in ITEMS]

TITLES = {
    "the title is a heading": two_texts(right="<h3 class=bbbb>{title}</h3>"),
    "the title is called a name": two_texts(f"<p class=list>{SLOGAN}</p>", "<p class=name>{title}</p>"),
    "a seller's name": two_texts(f"<p class=seller>{SLOGAN}</p>"),
    "the title is the link": two_texts(right="<a class=bbbb href={url}>{title}</a>"),
    "a link to the maker": two_texts(f"<a class=aaaa href=/by>{SLOGAN}</a>", "<a class=bbbb href={url}>{title}</a>"),
    "a label repeats the title": two_texts(beside="<span title='{title}'></span>"),
    "the address spells the title": Case(
        listing(f"<p class=aaaa>{SLOGAN}</p><p class=bbbb>{{title}}</p><a href={{url}}></a>{PRICE}", SLUGGED),
        items=SLUGGED,
    ),
    "JSON-LD has the title": with_body(two_texts(), json_ld()),
    "the title has the query": two_texts(query="kettle"),
    "a lot number": two_texts("<p class=aaaa>Lot no. {id}</p>"),
    "a long description": two_texts(f"<p class=aaaa>{SLOGAN * 6}</p>"),
    "a model code": two_texts("<p class=aaaa>KTL-{id}-XL-{id}-EU-{id}-2024</p>"),
    "a line with the price": two_texts("<p class=aaaa>Yours to keep for just {price}</p>"),
    "a block of lines": two_texts("<div class=aaaa><p>Made to last</p><p>From lot {id} on</p></div>"),
    "a picture's description": two_texts("<img class=aaaa alt='Our photograph of it in a kitchen, x{id}'>"),
    "loose text": two_texts(f"<hr class=aaaa>{SLOGAN}"),
    "a broken line": two_texts("<p class=aaaa><br>Made to last a life, lot {id}</p>"),
    "a byline after the link": two_texts("", "<p class=name><a href={url}>{title}</a> by Potts and Sons</p>"),
    "a rating after the title": two_texts("", "<p class=name><span>{title}</span> <i class=rating>{id} votes</i></p>"),
    "a hidden text": two_texts(f"<p class=aaaa hidden>{SLOGAN}</p>"),
    "one slogan on every card": two_texts("<p class=aaaa>Made to last a whole lifetime</p>"),
    "product pages have the title": two_texts(options={"witnesses": WITNESSES}),
}


def two_links(
    decoy="<a class=aaaa href=/by/{id}></a>", right="<a class=bbbb href={url}></a>", title="<h3>{title}</h3>"
):
    return Case(listing(decoy + right + title + PRICE))


LINKS = {
    "a script's link": Case(
        listing(f"<a class=bbbb href={{url}}></a><a class=aaaa href=%s>{{title}}</a>{PRICE}")
        % ("/by/1", "javascript:a", "/by/2", "javascript:b")
    ),
    "the link holds the title": two_links(right="<a class=bbbb href={url}>{title}</a>", title=""),
    "the link holds the picture": two_links(right=f"<a class=bbbb href={{url}}>{PICTURE}</a>"),
    "the link is there twice": two_links(right="<a class=bbbb href={url}></a><a class=cccc href={url}></a>"),
    "a link to the cart": Case(two_links().body.replace("href=/by/", "href=/cart/", 2)),
    "an address in a data attribute": two_links(
        "<i class=aaaa data-url=/by/{id}></i>", "<i class=bbbb href={url}></i>"
    ),
    "a link that cards share": Case(two_links("<a class=aaaa href=/by/%s></a>").body % (1, 1, 2, 2)),
}


def pictures(images, *values):
    body = listing(images + LINK + PRICE) % values
    return Case(body, field=lambda offer: offer.image, expected=lambda item: f"http://shop.test/i/{item.id}.jpg")


IMAGES = {
    "a placeholder": pictures(
        "<img class=aaaa src=%s><img class=bbbb src=/i/{id}.jpg>", "/a", "data:b", "data:c", "data:d"
    ),
    "a logo": pictures("<img class=logo src=/by/{id}.png><img class=bbbb src=/i/{id}.jpg>"),
    "the back view": pictures("<img src=/i/{id}.jpg><img class=bbbb src=/back/{id}.jpg>"),
    "one sticker on every card": pictures("<img class=aaaa src=/new.png><img class=bbbb src=/i/{id}.jpg>"),
}


def carried_over(card, later):
    return Case(listing(PICTURE + card), later=listing(PICTURE + later, LATER), items=LATER)


COLUMNS = {
    "a slogan on one card": Case(
        listing(f"%s<p class=bbbb>{{title}}</p><a href={{url}}></a>{PRICE}")
        % (f"<p class=aaaa>{SLOGAN}</p>", "", "", "")
    ),
    "a slogan with no class": two_texts("<p>Made to last, lot no {id}</p>"),
}

PRICES = {
    "a lower amount appears": carried_over(LINK + PRICE_BLOCK, LINK + "<p class=amount>{lower}</p>" + PRICE_BLOCK),
    "one card has only a fee": Case(
        listing(LINK + "<div class=grid><b class=zone>%s</b> <i>$3.00</i></div>")
        % ("", *(f"${item.value}" for item in ITEMS[1:])),
        items=[ITEMS[0]._replace(value=None), *ITEMS[1:]],
    ),
    "the price moves": carried_over(
        LINK + "<div></div><div><hr><b class=zone>{price}</b></div>",
        LINK + "<div></div><div>{lower}</div><b class=zone>{price}</b>",
    ),
    "a sale begins": carried_over(
        LINK + "<div class=price-box><b class=price>{price}</b></div>",
        LINK + "<div class=price-box><b class=price>{higher}</b> <b class=sale-amount>{price}</b></div>",
    ),
    "a blurb gains an amount": carried_over(
        LINK + "<div class=aaaa>Nice</div><div class='aaaa bbbb'><b>{price}</b></div>",
        LINK + "<div class=aaaa>{lower}</div><div class='aaaa bbbb'><b>{price}</b></div>",
    ),
    "a block of the same class appears": carried_over(
        LINK + "<div class='grid price'><b>{price}</b></div>", LINK + "<div class=grid>{lower}</div>" + PRICE_BLOCK
    ),
}


def amounts(prices, **options):
    return Case(listing(PICTURE + LINK + prices), **options)


AMOUNTS = {
    "a threshold on every card": amounts("<p class=aaaa>$300.00</p><p class=bbbb>{price}</p>"),
    "other editions": amounts("<p><i>{half}</i> <i>{lower}</i> <i>{higher}</i></p><p class=bbbb>{price}</p>"),
    "an instalment": amounts("<p class=aaaa>{price}</p><p class=bbbb>{third}</p>"),
    "a price on a condition": amounts(
        "<p><em>qwixly zorm</em> <b>{lower}</b></p><p>Made to last, and checked by hand</p><b>{price}</b>"
    ),
    "a lower amount on some cards": Case(
        listing(BODY.replace("<p>", "<p class=bbbb>") + "%s")
        % (*(f"<p class=aaaa>${item.lower}</p>" for item in ITEMS[:2]), "", "")
    ),
    "a button has the price": amounts(
        "<p class=aaaa>{lower}</p><p class=bbbb>{price}</p><button data-price={value}></button>"
    ),
    "product pages have the price": amounts(
        "<p class=aaaa>{lower}</p><p class=bbbb>{price}</p>", options={"witnesses": WITNESSES}
    ),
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
    "a highlighted word": marked(["Enamel"], "<span>%s</span>"),
    "a word for screen readers": titled(("<span class=sr-only>Item</span>", "", "", "")),
    "a brand in the title": Case(listing(BODY, ACME).replace("Acme", "<span class=brand>Acme</span>"), items=ACME),
    "a flag on several cards": titled(("<span>Fresh</span>", "<span>Fresh</span>", "", "")),
    "a flag that the label lacks": titled(("<span>Fresh</span>", "", "", ""), beside="<i title='{title}'></i>"),
    "brands that differ": Case(
        listing(BODY.replace("{title}", "<span class=aaaa>%s</span> {title}")) % ("Acme", "Acme", "Oske", "Oske"),
        items=[
            item._replace(title=f"{name} {item.title}")
            for name, item in zip(("Acme", "Acme", "Oske", "Oske"), ITEMS, strict=True)
        ],
    ),
    "a mark within the title": marked(["no."], "<span class=aaaa>%s</span>"),
    "the highlighted query": Case(listing(BODY, ACME).replace("Acme", "<b class=hit>Acme</b>"), "acme", items=ACME),
    "a word that the label has too": Case(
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
    "a class": posting("<p class=location>zone {id}</p>", "location", "zone {id}"),
    "a written label": posting("<p>Location: zone {id}</p>", "location", "zone {id}"),
    "an icon": posting("<p><i class=icon-location></i> zone {id}</p>", "location", "zone {id}"),
    "a link's path": posting("<a href=/location/{id}>zone {id}</a>", "location", "zone {id}"),
    "a known word": posting("<p>Remote</p>", "location", "Remote"),
    "several parts": posting(
        "<p class=aaaa><b class=location>zone {id}</b> <b class=region>north</b></p>", "location", "zone {id} north"
    ),
    "a salary in parts": posting("<p><b>PKR {id}</b> per month</p>", "salary", "PKR {id} per month"),
    "a place name": posting("<p>Karachi {id}</p>", "location", "Karachi {id}"),
    "the logo's text": posting("<p>Nights</p><img alt='Firm {id} logo'><p>Firm {id}</p>", "company", "Firm {id}"),
    "the line after the title": posting("<p>Oske {id} Ltd (x)</p><p>Firm {id} Ltd</p>", "company", "Oske {id} Ltd (x)"),
    "a map button beside it": posting(
        "<p class=location><b class=location>zone {id}</b><i>Map</i></p>", "location", "zone {id}"
    ),
    "the employer beside it": posting(
        "<p class=location><b>zone {id}</b> <i class=employer>Oske</i></p>", "location", "zone {id}"
    ),
}


def misread(pages):
    return [name for name, page in pages.items() if not page.is_read_right()]


def test_the_results_are_told_from_another_list():
    assert misread(LISTS) == []


def test_the_results_are_found_again_on_a_later_page():
    assert misread(SCOPES) == []


def test_the_title_is_told_from_a_cards_other_texts():
    assert misread(TITLES | COLUMNS) == []


def test_a_badge_is_left_out_of_the_title_and_nothing_else_is():
    assert misread(BADGES) == []


def test_the_products_link_is_told_from_a_cards_other_links():
    assert misread(LINKS) == []


def test_the_products_picture_is_told_from_a_cards_other_pictures():
    assert misread(IMAGES) == []


def test_the_price_is_told_from_a_cards_other_amounts():
    assert misread(AMOUNTS) == []


def test_the_price_is_still_read_when_a_card_changes():
    assert misread(PRICES) == []


def test_a_postings_details_are_found_by_any_one_sign():
    assert misread(ATTRIBUTES) == []


PLAIN = Case(listing(BODY))
DOUBTFUL = {
    "adverts among the results": Case(
        listing(BODY).replace("</ul>", "<li class=product><p>Advert</p></li>" * 2 + "</ul>")
    ),
    "one result": Case(listing(BODY, ITEMS[:1])),
    "two like lists": two_lists(),
    "results in a sidebar": Case(f"<aside>{listing(BODY)}</aside>"),
    "two like texts": two_texts(),
    "short titles": Case(listing(BODY.replace("{title}", "Pot {id}"))),
    "results without the query": PLAIN._replace(query="lantern"),
    "a higher amount": amounts("<p>{price}</p><p>{higher}</p>"),
    "an old price that is not struck out": amounts("<p>{price}</p><p class=old>{higher}</p>"),
    "a lower amount": amounts("<p class=aaaa><svg></svg>{lower}</p><p class=bbbb>{price}</p>"),
}
UNTRUSTWORTHY = {
    "no links": Case(listing(BODY.replace("href", "name"))),
    "no prices": Case(listing(PICTURE + LINK)),
    "product pages with other prices": amounts("<p>{lower}</p>", options={"witnesses": WITNESSES}),
}
OFF_TOPIC = two_texts(query="lantern")
BORNE_OUT = {
    "a label": (Case(listing(f"<i title='{{title}}'></i>{BODY}")), PLAIN),
    "an attribute": (Case(listing(BODY.replace("<p>", "<p data-price={value}>"))), PLAIN),
    "product pages": (PLAIN._replace(options={"witnesses": WITNESSES}), PLAIN),
    "JSON-LD": (with_body(OFF_TOPIC, json_ld([item._replace(title="", value=0) for item in ITEMS])), OFF_TOPIC),
}


def confidence_in(page):
    return page.wrapper().confidence


def test_a_plain_page_is_trusted_and_a_doubtful_one_less():
    assert (plain := confidence_in(PLAIN)) >= SURE
    assert [name for name, page in DOUBTFUL.items() if confidence_in(page) >= plain] == []


def test_a_reading_that_lacks_an_essential_or_is_contradicted_is_unsure():
    assert [name for name, page in UNTRUSTWORTHY.items() if confidence_in(page) >= SURE] == []


def test_a_second_source_raises_the_confidence():
    assert [name for name, (page, bare) in BORNE_OUT.items() if confidence_in(page) <= confidence_in(bare)] == []
