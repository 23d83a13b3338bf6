"""What a person has said that each shop charges for delivery. It outranks what the shop's pages seem to say."""

from decimal import Decimal
from pathlib import Path

from msgspec import Struct

from shopbot_scrapy.items import Offer
from shopbot_scrapy.storage.database import execute


class Delivery(Struct, frozen=True):
    """In the shop's own currency. None leaves the amount to be read from the shop."""

    shipping: Decimal | None = None
    """The charge for one order."""
    free_from: Decimal | None = None
    """The value of an order from which that is waived."""

    def apply_to(self, offer: Offer) -> None:
        if self.shipping is not None:
            offer.shipping = self.shipping
        if self.free_from is not None:
            offer.free_shipping_from = self.free_from


def load_deliveries(folder: Path) -> dict[str, Delivery]:
    return {
        shop: Delivery(*(amount and Decimal(amount) for amount in amounts))
        for shop, *amounts in execute(folder, "SELECT shop_name(shop), shipping, free_from FROM deliveries")
    }


def save_delivery(folder: Path, shop: str, delivery: Delivery) -> None:
    amounts = [None if amount is None else str(amount) for amount in (delivery.shipping, delivery.free_from)]
    execute(folder, "REPLACE INTO deliveries VALUES (shop_id(?), ?, ?)", [shop, *amounts])
