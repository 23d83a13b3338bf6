"""Counts of a shop's offers, by which two readings of it are compared."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from shopbot_scrapy.items import Offer
from shopbot_scrapy.storage.catalogue import LEAST_SHARE_LEFT
from shopbot_scrapy.text import counted

_TELLING_SHARE = 0.2
"""The loss of a field that fewer offers had says nothing."""
_FIELDS = {"priced": "a price", "with_gtin": "a GTIN", "with_stock": "a stock state"}


@dataclass
class Census:
    products: int = 0
    offers: int = 0
    priced: int = 0
    with_gtin: int = 0
    with_stock: int = 0
    sold_out: int = 0

    @classmethod
    def of(cls, offers: Iterable[Offer]) -> Self:
        """A product's variants must follow one another."""
        census, product = cls(), None
        for offer in offers:
            census.products += not offer.variant or offer.product_title != product
            census.offers += 1
            census.priced += offer.price is not None
            census.with_gtin += bool(offer.gtin)
            census.with_stock += offer.availability != "unknown"
            census.sold_out += offer.availability == "out_of_stock"
            product = offer.product_title
        return census

    def __str__(self) -> str:
        variants = f" in {self.offers} offers" * (self.offers != self.products)
        shares = ", ".join(f"{self._share(field):.0%} with {name}" for field, name in _FIELDS.items())
        return f"{counted(self.products, 'product')}{variants}; {shares}"

    def collapse_since(self, before: Self) -> str | None:
        """A fall that is more likely a fault than the shop's doing."""
        if self.products < before.products * LEAST_SHARE_LEFT:
            return f"its products fell from {before.products} to {self.products}"
        for field, name in _FIELDS.items():
            was, now = before._share(field), self._share(field)
            if was >= _TELLING_SHARE and now < was * LEAST_SHARE_LEFT:
                return f"the offers with {name} fell from {was:.0%} to {now:.0%}"
        is_sudden = self.sold_out == self.offers > 1 and before._share("sold_out") < 1 - _TELLING_SHARE
        return "every product is sold out at once" if is_sudden else None

    def _share(self, field: str) -> float:
        return int(getattr(self, field)) / (self.offers or 1)
