"""What an offer really costs."""

from decimal import Decimal

from shopbot_scrapy.items import Offer
from shopbot_scrapy.matching.quantities import pack_size
from shopbot_scrapy.matching.rates import Rates
from shopbot_scrapy.matching.text import fold

PACK_UNIT = "item"


def total_in(currency: str | None, offer: Offer, rates: Rates) -> Decimal | None:
    """Price plus known shipping; None if there is no price, or no rate."""
    if offer.price is None:
        return None
    total = offer.price + (offer.shipping or 0)
    if offer.currency == currency:
        return total
    converted = rates.convert(total, offer.currency, currency)
    return None if converted is None else _rounded(converted)


def price_per_item(offer: Offer) -> Decimal | None:
    """For a pack, in the offer's own currency."""
    count = pack_size(fold(offer.title))
    return _rounded(offer.price / count) if offer.price and count and count > 1 else None


def _rounded(amount: Decimal) -> Decimal:
    """To hundredths, or finer where that would hide the differences between small amounts."""
    return Decimal(f"{amount:.4f}" if 0 < amount < Decimal("0.1") else f"{amount:.2f}")
