"""A person's word that a shop's page is, or is not, their product. Later comparisons keep to it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from shopbot_scrapy.gtin import read_gtin
from shopbot_scrapy.items import Offer, Product
from shopbot_scrapy.matching.acceptance import squeezed
from shopbot_scrapy.storage.listing_keys import marks_of
from shopbot_scrapy.storage.lists import Decision


class Decisions:
    """For one list's `products`. A decision belongs to one row, so a name that several rows have counts for none."""

    def __init__(self, decisions: Iterable[Decision], products: Sequence[Product] = ()) -> None:
        self._by_key: defaultdict[str, list[Decision]] = defaultdict(list)
        for decision in decisions:
            self._by_key[key_of(decision.product)].append(decision)
        self._keys = dict(zip(products, own_keys(products), strict=True)) if self._by_key else {}

    def about(self, product: Product, shop: str | None = None) -> list[Decision]:
        keys = self._keys.get(product) or (own_keys([product])[0] if self._by_key else ())
        return [one for key in keys for one in self._by_key.get(key, ()) if shop in (None, one.shop)]

    def confirmed_page(self, product: Product, shop: str) -> str | None:
        return next((decision.url for decision in self.about(product, shop) if decision.is_confirmed), None)

    def is_rejected(self, product: Product, offer: Offer) -> bool:
        return any(is_at(offer, one.url) for one in self.about(product, offer.shop) if not one.is_confirmed)


def references(products: Sequence[Product]) -> list[str]:
    """What names each row and no other. Rows that are otherwise alike are told by their SKU, or else by their order."""
    plain = [one.gtin or " ".join(filter(None, [one.label, one.name and one.mpn])) for one in products]
    counts, seen, named = Counter(map(key_of, plain)), Counter[str](), []
    for product, name in zip(products, plain, strict=True):
        if counts[key_of(name)] > 1:
            name = f"{name} (SKU {product.sku})" if product.sku else name
            seen[name] += 1
            name = name if product.sku and seen[name] == 1 else f"{name} (number {seen[name]})"
        named.append(name)
    return named


def own_keys(products: Sequence[Product]) -> list[list[str]]:
    """For each row, the keys of its reference, GTIN, SKU, part number and name, less those that another row has."""
    keys = [
        list(dict.fromkeys(key_of(name) for name in (reference, one.gtin, one.sku, one.mpn, one.label) if name))
        for one, reference in zip(products, references(products), strict=True)
    ]
    counts = Counter(key for own in keys for key in own)
    return [[own[0], *(key for key in own[1:] if counts[key] == 1)] for own in keys]


def key_of(product: str) -> str:
    return read_gtin(product) or squeezed(product)


def is_at(offer: Offer, url: str) -> bool:
    """Shops put the search, or the place in the list, into their links."""
    seen, decided = marks_of([replace(offer, search_url=None), replace(offer, url=url, search_url=None)])
    return seen.path == decided.path
