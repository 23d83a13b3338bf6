"""What an offer really costs."""

from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import Decimal

from shopbot_scrapy.items import Offer
from shopbot_scrapy.money.rates import Rates


def comparison_currency(asked: str | None, offers: Sequence[Offer], rates: Rates) -> str | None:
    """The currency in which a list's totals are compared. Only the offers that match best have a say in it."""
    priced = [offer for offer in offers if offer.currency and offer.price is not None]
    best = [o for o in priced if o.match == "exact"] or [o for o in priced if o.match == "near"] or priced
    return common_currency([offer.currency for offer in best], rates, asked)


def common_currency(currencies: Iterable[str | None], rates: Rates, asked: str | None = None) -> str | None:
    """The one that was asked for, or else the commonest; but one that has a rate comes before any that has none."""
    counts = Counter(filter(None, [*currencies, asked]))
    if len(counts) < 2:
        return next(iter(counts), None)
    return max(sorted(counts), key=lambda code: (rates.has_rate(code), code == asked, counts[code]))


def shipping_due(offer: Offer) -> Decimal | None:
    """The charge for an order of this offer alone; None if it is not known."""
    is_waived = (
        offer.price is not None and offer.free_shipping_from is not None and offer.price >= offer.free_shipping_from
    )
    return Decimal(0) if is_waived else offer.shipping


def own_total(offer: Offer) -> Decimal | None:
    """Price plus known shipping, in the offer's own currency."""
    return None if offer.price is None else offer.price + (shipping_due(offer) or 0)


def total_in(currency: str | None, offer: Offer, rates: Rates) -> Decimal | None:
    """None if there is no price, or no rate."""
    total = own_total(offer)
    if total is None or offer.currency == currency:
        return total
    converted = rates.convert(total, offer.currency, currency)
    return None if converted is None else rounded(converted)


def rounded(amount: Decimal) -> Decimal:
    """To hundredths, or finer where that would hide the differences between small amounts."""
    return Decimal(f"{amount:.4f}" if 0 < amount < Decimal("0.1") else f"{amount:.2f}")
