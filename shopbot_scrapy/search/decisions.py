"""A person's word that a shop's page is, or is not, their product. Later comparisons keep to it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.gtin import read_gtin
from shopbot_scrapy.items import Offer, Product
from shopbot_scrapy.matching.acceptance import squeezed
from shopbot_scrapy.shops.directory import ShopDirectory
from shopbot_scrapy.storage.learned import LearnedShops
from shopbot_scrapy.storage.listing_keys import marks_of
from shopbot_scrapy.storage.lists import Decision, load_decisions, replace_decisions
from shopbot_scrapy.ways.links import is_safe_link
from shopbot_scrapy.ways.site import Site, web_address

Verdict = Literal["confirm", "reject", "forget"]


class Decisions:
    def __init__(self, decisions: Iterable[Decision]) -> None:
        self._by_key: defaultdict[tuple[str, str], list[Decision]] = defaultdict(list)
        for decision in decisions:
            self._by_key[_key(decision.product), decision.shop].append(decision)

    def confirmed_page(self, product: Product, shop: str) -> str | None:
        return next((decision.url for decision in self._about(product, shop) if decision.is_confirmed), None)

    def is_rejected(self, product: Product, offer: Offer) -> bool:
        about = self._about(product, offer.shop)
        return any(_is_at(offer, decision.url) for decision in about if not decision.is_confirmed)

    def _about(self, product: Product, shop: str) -> list[Decision]:
        names = filter(None, (reference_of(product), product.mpn, product.label))
        return [decision for key in dict.fromkeys(map(_key, names)) for decision in self._by_key.get((key, shop), ())]


def reference_of(product: Product) -> str:
    """What names this product and no other in a decision."""
    return product.gtin or " ".join(filter(None, [product.label, product.name and product.mpn]))


def decide(learned: LearnedShops, verdict: Verdict, product: str, url: str, shop: str | None = None) -> str:
    """`product` is a GTIN, a part number or a name, as a list has it. Returns the name of the page's shop."""
    if not _key(product):
        raise WrongCallError("name the product by its GTIN, part number or name")
    url = web_address(url)
    shop = learned.require(shop) if shop else _shop_of(learned, url)
    if not (is_safe_link(url) and Site(learned.load(shop).home).is_related_to(url)):
        raise WrongCallError(f"{url} is no product's page at {shop}")
    earlier = [one for one in load_decisions(learned.folder) if (_key(one.product), one.shop) == (_key(product), shop)]
    page = Offer(title=product, url=url)
    # A product has one confirmed page at a shop.
    outdated = [one for one in earlier if _is_at(page, one.url) or (one.is_confirmed and verdict == "confirm")]
    if verdict == "forget" and not outdated:
        raise WrongCallError(f"nothing has been decided about {product!r} and that page")
    new = [] if verdict == "forget" else [Decision(product.strip(), shop, url, verdict == "confirm")]
    replace_decisions(learned.folder, outdated, new)
    return shop


def _shop_of(learned: LearnedShops, url: str) -> str:
    if site := ShopDirectory(learned).shop_of(url):
        return site.name
    raise WrongCallError(f"{url} is at no learned shop; learn its shop first, or name it")


def _key(product: str) -> str:
    return read_gtin(product) or squeezed(product)


def _is_at(offer: Offer, url: str) -> bool:
    """Shops put the search, or the place in the list, into their links."""
    seen, decided = marks_of([replace(offer, search_url=None), replace(offer, url=url, search_url=None)])
    return seen.path == decided.path
