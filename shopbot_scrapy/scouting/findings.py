"""What a person gets from a crawl: ranked pages, what kind each is, and the shops behind them."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal, Self

from lxml import etree
from scrapy.http import TextResponse

from shopbot_scrapy.reading.markup.nodes import json_ld, microdata, nodes_in, types_of
from shopbot_scrapy.reading.markup.products import declared_products, open_graph_product
from shopbot_scrapy.reading.pages.page import (
    Element,
    absolute_url,
    base_url_of,
    elements_at,
    plain_words,
    text_of,
    tree_of,
)
from shopbot_scrapy.reading.terms.money import find_amounts
from shopbot_scrapy.scouting.page import Page
from shopbot_scrapy.vocabulary import phrases
from shopbot_scrapy.ways.site import Site

Kind = Literal["shop", "product", "review", "other"]

MIN_SHOP_SCORE = 0.1
MIN_LISTED_PRICES = 4
MIN_REVIEW_PHRASES = 2
READ_CHARACTERS = 50_000
SCORE_DIGITS = 4

_CART = phrases("actions.cart", "actions.add_to_cart", "actions.checkout")
_CONTROLS = etree.XPath("//a[@href] | //form | //button | //input[@type='submit' or @type='image']")


@dataclass(slots=True, kw_only=True)
class Finding:
    """A page that mentions the query. `home` is the home page of the shop that it belongs to, if it does."""

    url: str
    title: str
    score: float
    agent: int
    kind: Kind
    home: str | None = None

    @classmethod
    def of(cls, page: Page, response: TextResponse, score: float, agent: int) -> Self:
        kind = kind_of(response)
        home = (
            Site.around(page.url, (anchor.url for anchor in page.anchors)).home if kind in ("shop", "product") else None
        )
        return cls(url=page.url, title=page.title, score=round(score, SCORE_DIGITS), agent=agent, kind=kind, home=home)


def ranked(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: (-finding.score, finding.url))


def shops_among(findings: Iterable[Finding], known: Iterable[Site]) -> list[str]:
    """The home pages of the shops that seem to sell the thing and are not known, best first and each once."""
    sites = list(known)
    homes = []
    for finding in ranked(findings):
        if finding.home and finding.score >= MIN_SHOP_SCORE and not any(site.holds(finding.url) for site in sites):
            homes.append(finding.home)
            sites.append(Site(finding.home))
    return homes


def kind_of(response: TextResponse) -> Kind:
    """A cart settles it, since shops show customers' reviews and reviews quote prices."""
    root = tree_of(response)
    text = text_of(root)[:READ_CHARACTERS]
    prices = len(find_amounts(text))
    offered = [product for product in declared_products(root) if product.offers]
    has_cart = _has_cart(root, base_url_of(response), Site(response.url))
    if not (has_cart and (prices or offered)) and _is_review(root, text):
        return "review"
    if len(offered) == 1 or open_graph_product(root):
        return "product"
    if offered or (has_cart and prices >= MIN_LISTED_PRICES):
        return "shop"
    return "product" if has_cart and prices else "other"


def _has_cart(root: Element, base_url: str, site: Site) -> bool:
    """A link to another site's cart does not count."""
    for control in elements_at(_CONTROLS, root):
        target = control.get("href") or control.get("action") or ""
        label = "" if control.tag == "form" else text_of(control)
        if _CART.search(plain_words(label, target, *map(control.get, ("value", "aria-label", "alt")))):
            url = absolute_url(base_url, target)
            with suppress(ValueError):  # a malformed address
                if url is None or site.is_related_to(url):
                    return True
    return False


def _is_review(root: Element, text: str) -> bool:
    headings = plain_words(*(text_of(heading) for heading in root.iter("title", "h1")))
    return (
        bool(phrases("reviews.title").search(headings))
        or len(phrases("reviews.text").findall(text)) >= MIN_REVIEW_PHRASES
        or any("review" in types_of(node) for node in (*json_ld(root), *nodes_in(microdata(root))))
    )
