import json
from decimal import Decimal

import pytest
from parsel import Selector

from shopbot_scrapy.reading.markup.nodes import json_ld
from shopbot_scrapy.reading.markup.products import declared_products, open_graph_product

MUG = {"@type": "Product", "name": "Mug", "offers": {"@type": "Offer", "price": "6.00", "priceCurrency": "eur"}}


def tree(*blocks, body=""):
    texts = (block if isinstance(block, str) else json.dumps(block) for block in blocks)
    return Selector("<html>" + "".join(f"<script type='application/ld+json'>{t}</script>" for t in texts) + body).root


def prices(root):
    return [offer.price for product in declared_products(root) for offer in product.offers]


def test_graphs_and_nested_nodes_are_flattened():
    site = {"@type": "WebSite", "potentialAction": {"@type": "SearchAction"}}
    nodes = json_ld(tree({"@graph": [site, {"@type": "Organization"}]}))
    assert [node["@type"] for node in nodes] == ["WebSite", "SearchAction", "Organization"]


@pytest.mark.parametrize("bad", ["{&quot;name&quot;:&quot;Mug&quot;}", '{"@type": "Product", ', "", "7", "[" * 5000])
def test_one_bad_block_does_not_lose_the_page(bad):
    assert prices(tree(bad, json.dumps(MUG) + ";")) == [Decimal("6.00")]


@pytest.mark.parametrize(
    "block",
    [
        f"//<![CDATA[\n{json.dumps(MUG)}\n//]]>",
        json.dumps(MUG).replace('"', "&quot;"),
        json.dumps(MUG).replace("}}", ",}, // the end\n}"),
        json.dumps(MUG).replace("Mug", "Ann\\'s\nmug"),
        '{"@type": "WebSite"}' + json.dumps(MUG),
    ],
)
def test_common_damage_is_mended(block):
    assert prices(tree(block)) == [Decimal("6.00")]


@pytest.mark.parametrize("price", ['content="1349.90">1 349,90 €', ">1 349,90 €", 'content="1349,90">'])
def test_a_machine_value_and_its_display_text_agree(price):
    body = f"<div itemscope itemtype=//schema.org/Product><p itemprop=offers itemscope><b itemprop=price {price}</b>"
    assert prices(tree(body=body)) == [Decimal("1349.90")]


def test_an_inner_item_keeps_its_own_name():
    body = """<div itemscope itemtype=https://schema.org/Product>
        <p itemprop=brand itemscope><b itemprop=name>Kiln</b></p><h1 itemprop=name>Mug</h1></div>"""
    [product] = declared_products(tree(body=body))
    assert (product.name, product.brand) == ("Mug", "Kiln")


def test_variants_give_their_offers_and_codes():
    variants = [MUG | {"sku": "M-1"}, MUG | {"sku": "M-2"}]
    [product] = declared_products(tree({"@type": "ProductGroup", "name": "Mug", "hasVariant": variants}))
    assert [(offer.sku, offer.currency) for offer in product.offers] == [("M-1", "EUR"), ("M-2", "EUR")]


def test_a_list_price_is_the_regular_price():
    both = [{"price": 9, "priceType": "https://schema.org/ListPrice"}, {"price": 7.5}]
    [product] = declared_products(tree(MUG | {"offers": {"priceSpecification": both}}))
    assert (product.offers[0].price, product.offers[0].regular_price) == (Decimal("7.5"), 9)


def test_references_are_followed():
    graph = [MUG | {"offers": {"@id": "#o"}}, {"@type": "Offer", "@id": "#o", "price": 4}]
    assert prices(tree({"@graph": graph})) == [4]


def test_listed_and_related_products_are_left_out():
    assert prices(tree({"@type": "ItemList", "itemListElement": [MUG]}, MUG | {"isRelatedTo": MUG})) == [6]


def test_open_graph():
    tags = "<meta property=product:price:amount content=6.5><meta property=og:availability content=oos>"
    [offer] = open_graph_product(tree(body=tags)).offers
    assert (offer.price, offer.availability) == (Decimal("6.5"), "out_of_stock")
    assert open_graph_product(tree(body="<meta property=og:type content=website>")) is None
