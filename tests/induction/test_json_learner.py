"""Each shape of answer is learned from two searches, and must then read a third that holds other products."""

import json
from decimal import Decimal
from html import escape
from typing import NamedTuple

import pytest
from scrapy.http import HtmlResponse, TextResponse

from shopbot_scrapy.domains.description import Attribute, Domain
from shopbot_scrapy.errors import InductionError
from shopbot_scrapy.induction.json_learner import induce_json

SHOP = "https://shop.test"
GENERAL = Domain(name="general")


class Product(NamedTuple):
    id: int
    name: str
    cents: int
    was: int | None = None
    stock: int = 3

    @property
    def slug(self):
        return self.name.lower().replace(" & ", "-").replace(" ", "-")

    @property
    def price(self):
        return self.cents / 100

    @property
    def usual(self):
        return (self.was or self.cents) / 100

    @property
    def path(self):
        return f"/p/{self.slug}-{self.id}"


CATALOGUE = {
    "mug": [
        Product(71, "Blue mug", 650),
        Product(72, "Mug & saucer", 1200, 1500),
        Product(73, "Tin mug", 499, stock=0),
    ],
    "lamp": [Product(81, "Desk lamp", 3495), Product(82, "Brass floor lamp", 134900)],
    "rug": [Product(91, "Wool rug", 8900, 9900), Product(92, "Jute rug", 2050, stock=0)],
}


def algolia(products):
    hits = [
        {"objectID": str(p.id), "name": p.name, "handle": p.slug, "price": p.price, "compare_at_price": p.usual}
        | {"inventory_quantity": p.stock, "_highlightResult": {"name": {"value": f"<em>{p.name}</em>"}}}
        for p in products
    ]
    return {"results": [{"hits": [{"query": p.name, "popularity": 9} for p in products]}, {"hits": hits}]}


def elasticsearch(products):
    hits = [
        {"_source": {"title": p.name, "url": p.path, "price": p.usual, "special_price": p.was and p.price}
         | {"stock": {"is_in_stock": p.stock > 0}}}
        for p in products
    ]  # fmt: skip
    return {"aggregations": {"buckets": [{"key": "Kitchen", "doc_count": 4}] * 9}, "hits": {"hits": hits}}


def solr(products):
    docs = [
        {"name_t": [p.name], "link_s": SHOP + p.path, "net_f": p.price / 1.2, "gross_f": p.price, "old_price": p.usual}
        | {"availability_s": "IN_STOCK" if p.stock else "OUT_OF_STOCK"}
        for p in products
    ]
    return {"response": {"docs": docs}}


def graphql(products):
    def node(p):
        variants = [{"price": {"amount": f"{price:.2f}", "currencyCode": "EUR"}} for price in (p.price + 5, p.price)]
        was = {"amount": f"{p.usual:.1f}" if p.was else "0.0"}
        return {"id": p.id, "slug": p.slug, "title": p.name, "variants": variants, "compareAtPrice": was}

    return {"data": {"search": {"edges": [{"node": node(p) | {"soldOut": not p.stock}} for p in products]}}}


def minor_units(products):
    items = [
        {"productId": p.id, "productName": p.name, "slug": p.slug, "inStock": bool(p.stock), "currencyCode": "EUR"}
        | {"price": {"value": p.cents - 80}, "priceWithTax": {"value": p.cents}, "listPrice": p.was}
        for p in products
    ]
    return {"data": {"search": {"items": items}}}


def exponent(products):
    return [
        {"name": p.name.replace("&", "&#038;"), "permalink": SHOP + p.path, "is_in_stock": bool(p.stock)}
        | {"prices": {"regular_price": str(p.was or p.cents), "price": str(p.cents), "currency_minor_unit": 2}}
        for p in products
    ]


def home_made(products):
    rows = {
        str(p.id): {"t": p.name, "u": p.path, "p": euros(p.cents), "old-price": p.was and euros(p.was)}
        | {"stock": "Auf Lager" if p.stock else "Ausverkauft"}
        for p in products
    }
    return {"rows": rows}


def single_or_range(products):
    return [
        {"name": p.name, "url": p.path, "out_of_stock": "0" if p.stock else "1", "old_price": p.was and p.usual}
        | {"price": {"value": p.price} if p.id % 2 else {"min": p.price}}
        for p in products
    ]


def euros(cents):
    return f"{cents / 100:,.2f} €".translate(str.maketrans(",.", ".,"))


def answer(data):
    return TextResponse("https://api.test/search", body=json.dumps(data), encoding="utf-8")


def page(products, link=lambda p: f"{p.path}?position={p.id % 10}"):
    cards = (
        f"<li><a href='{link(p)}'><h3>{p.name}</h3></a>{f'<s>{euros(p.was)}</s>' if p.was else ''}"
        f"<b>{euros(p.cents)}</b><p>{'' if p.stock else 'Sold out'}</p></li>"
        for p in products
    )
    body = f"<nav><a href=/kitchen>Kitchen</a> Cart: 0,00 €</nav><ul>{''.join(cards)}</ul>"
    return HtmlResponse(f"{SHOP}/search?q=x", body=body, encoding="utf-8")


def learn(shape, show=page, queries=("mug", "lamp"), domain=GENERAL):
    return induce_json([(q, answer(shape(CATALOGUE[q])), show and show(CATALOGUE[q])) for q in queries], domain)


def rugs(wrapper, shape):
    return wrapper.extract(answer(shape(CATALOGUE["rug"])), "rug")


@pytest.mark.parametrize(
    "shape", [algolia, elasticsearch, solr, graphql, minor_units, exponent, home_made, single_or_range]
)
def test_a_learned_wrapper_reads_other_products(shape):
    offers = rugs(learn(shape), shape)
    assert [(o.title, o.url, o.price, o.regular_price, o.currency, o.availability) for o in offers] == [
        ("Wool rug", f"{SHOP}/p/wool-rug-91", 89, 99, "EUR", "in_stock"),
        ("Jute rug", f"{SHOP}/p/jute-rug-92", Decimal("20.5"), None, "EUR", "out_of_stock"),
    ]


@pytest.mark.parametrize("shape", [algolia, elasticsearch, minor_units, exponent])
def test_a_sale_is_read_though_no_sample_had_one(shape):
    sale = rugs(learn(shape, queries=["lamp"]), shape)[0]
    assert (sale.price, sale.regular_price) == (89, 99)


@pytest.mark.parametrize("shape", [algolia, elasticsearch, exponent])
def test_names_do_where_there_is_no_page(shape):
    wrapper = learn(shape, show=None)
    assert [(offer.title, offer.price) for offer in rugs(wrapper, shape)] == [("Wool rug", 89), ("Jute rug", 20.5)]
    assert wrapper.confidence < learn(shape).confidence


def test_an_id_in_a_parameter_makes_a_template():
    wrapper = learn(minor_units, lambda products: page(products, lambda p: f"/index.php?view=item&id={p.id}&t={p.id}x"))
    assert wrapper.url_template == SHOP + "/index.php?view=item&id={productId}"


def test_records_may_have_no_link():
    wrapper = learn(minor_units, lambda products: page(products, lambda p: "#"))
    assert [offer.url for offer in rugs(wrapper, minor_units)] == [None, None]


def test_a_domain_without_prices_gets_its_attributes():
    def postings(products):
        return {"jobs": [{"title": p.name, "url": p.path, "company": {"id": 1, "name": "Kiln"}} for p in products]}

    jobs = Domain(name="jobs", priced=False, attributes={"company": Attribute(labels=("company",))})
    assert rugs(learn(postings, domain=jobs), postings)[0].attributes == {"company": "Kiln"}


@pytest.mark.parametrize(
    ("shape", "show", "reason"),
    [
        (algolia, lambda _: page(CATALOGUE["rug"]), "did not show the records"),
        (algolia, lambda products: page([p._replace(cents=p.cents + 7) for p in products]), "prices that the page"),
        (minor_units, None, "may be in cents"),
        (lambda _: {"status": "ok"}, page, "no list of records"),
    ],
)
def test_json_that_cannot_be_trusted_is_refused(shape, show, reason):
    with pytest.raises(InductionError, match=reason):
        learn(shape, show)


def test_an_answer_that_is_no_json_is_refused():
    with pytest.raises(InductionError, match="not JSON"):
        induce_json([("mug", page([]), None)], GENERAL)


def test_variants_make_a_range():
    offer = rugs(learn(graphql), graphql)[0]
    assert (offer.price, offer.price_from, offer.max_price) == (89, True, 94)
    assert not any(offer.price_from for offer in rugs(learn(elasticsearch), elasticsearch))


@pytest.mark.parametrize("queries", [("mug", "lamp"), ("lamp",)])
def test_stock_that_is_not_tracked_is_not_sold_out(queries):
    def untracked(products):
        tracking = {"inventory_tracking": "none"}
        return [{"name": p.name, "price": p.price, "inventory_level": p.id % 2} | tracking for p in products]

    assert {offer.availability for offer in rugs(learn(untracked, queries=queries), untracked)} == {"unknown"}


def test_groups_and_labelled_values_are_opened():
    def grouped(products):
        def fields(p):
            return [{"name": "title", "value": p.name}, {"name": "price", "value": p.price}][:: 1 if p.id % 2 else -1]

        return {"groups": [{"items": [{"fields": fields(p)}]} for p in products]}

    offers = rugs(learn(grouped), grouped)
    assert [(offer.title, offer.price) for offer in offers] == [("Wool rug", 89), ("Jute rug", 20.5)]


@pytest.mark.parametrize(
    "embed",
    [
        lambda text: f'<script type="application/json">{{}}</script><script type="application/json">{text}</script>',
        lambda text: f"<script>var a = 1; window.state = {text}; start()</script>",
        lambda text: f"<script>state = JSON.parse({json.dumps(text)})</script>",
        lambda text: f'<div id="app" data-page="{escape(text)}"></div>',
    ],
    ids=["script", "variable", "string", "attribute"],
)
def test_json_in_a_page(embed):
    def source(query):
        return HtmlResponse(SHOP, body=embed(json.dumps(solr(CATALOGUE[query]))), encoding="utf-8")

    wrapper = induce_json([(query, source(query), page(CATALOGUE[query])) for query in ("mug", "lamp")], GENERAL)
    assert [offer.price for offer in wrapper.extract(source("rug"))] == [89, 20.5]


@pytest.mark.parametrize("key", ["clubPrice", "loyalty_price", "subscriptionPrice", "monthlyPrice"])
def test_a_price_on_conditions_is_passed_over_by_its_name(key):
    items = [{"name": f"Mug {n}", "url": f"/p/{n}", key: f"{n}.50", "listPrice": f"2{n}.50"} for n in range(1, 5)]
    found = TextResponse("http://shop.test/api?q=mug", body=json.dumps(items), encoding="utf-8")
    assert induce_json([("mug", found, None)], GENERAL).price == "listPrice"
