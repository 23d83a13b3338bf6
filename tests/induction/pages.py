"""Small result pages, whose products follow from the query."""

from decimal import Decimal
from itertools import count
from typing import NamedTuple

from scrapy.http import HtmlResponse

from shopbot_scrapy.reading.results.wrapper import Wrapper

KINDS = ["Enamel", "Steel", "Copper", "Glass", "Travel", "Cast iron", "Bamboo", "Ceramic", "Folding", "Vintage"]
CARD = "<li class=product><img src=/i/{id}.jpg><h3><a href={url}>{title}</a></h3><p class=price>{price}</p></li>"
MENU = "".join(f"<li><a href=/c/{n}>Department {name}</a></li>" for n, name in enumerate(KINDS * 2))


class Product(NamedTuple):
    id: int
    title: str
    url: str
    value: Decimal

    @property
    def lower(self):
        return round(self.value * Decimal("0.8"), 2)

    @property
    def higher(self):
        return round(self.value * Decimal("1.3"), 2)


def products(query, number):
    ids = count(sum(map(ord, query)) * 10)
    return [
        Product(id, f"{kind} {query} no. {id}", f"http://shop.test/p/{id}", Decimal(id * 37 % 200_000 + 100) / 100)
        for kind, id in zip(KINDS[:number], ids, strict=False)
    ]


def cards(items, card=CARD, money=lambda value: f"${value:,.2f}"):
    def amounts(item):
        values = {"price": item.value, "lower": item.lower, "higher": item.higher}
        values |= {"half": item.value / 2, "third": item.value / 3}
        return {name: money(value) for name, value in values.items()}

    return "".join(card.format(**item._asdict(), **amounts(item)) for item in items)


def page(query, main, aside=""):
    html = f"""<html lang=en><header><a href=/><img src=/logo.png>Potts</a> <a href=/cart>Cart $12.00</a></header>
        <nav><ul>{MENU}</ul></nav><div>{aside}</div><main><h1>Search: {query}</h1>{main}</main>
        <footer>Free delivery over $50</footer>"""
    return query, HtmlResponse(f"http://shop.test/search?q={query}", body=html, encoding="utf-8")


def results(query, number=4, card=CARD, frame="<ul class=results>{}</ul>", aside="", **options):
    return page(query, frame.format(cards(products(query, number), card, **options)), aside)


def read(wrapper, sample):
    query, response = sample
    return Wrapper.from_json(wrapper.to_json()).extract(response, query)


def assert_reads(wrapper, sample, expected):
    found = [(offer.title, offer.url, offer.price) for offer in read(wrapper, sample)]
    assert found == [(item.title, item.url, item.value) for item in expected]
