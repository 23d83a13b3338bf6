"""What delivery costs, by the words on a card or round a product's price."""

from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from shopbot_scrapy.items import Offer
from shopbot_scrapy.reading.terms.amounts import ShownAmount
from shopbot_scrapy.reading.terms.cues import role_after, role_before
from shopbot_scrapy.reading.terms.money import DecimalMark, currency_of, find_amounts
from shopbot_scrapy.reading.terms.stock import notices_in
from shopbot_scrapy.vocabulary import phrases

_LONGEST_NOTICE = 160
_ORDER_VALUES = ("threshold", "lowest")


class Delivery(NamedTuple):
    charge: Decimal | None = None
    free_from: Decimal | None = None

    def add_to(self, offer: Offer) -> None:
        """What the offer has already stands, except that delivery is free only from the threshold on."""
        if offer.free_shipping_from is None:
            offer.free_shipping_from = self.free_from
        if offer.shipping is None:
            offer.shipping = self.charge
        if offer.price and offer.free_shipping_from:
            offer.shipping = Decimal(0) if offer.price >= offer.free_shipping_from else offer.shipping or None


def delivery_charge(shown: Iterable[ShownAmount], offer: Offer) -> Decimal | None:
    """The first amount that is called a charge for delivery, and is in the offer's currency."""
    charges = (one for one in shown if "shipping" in one.cues and one.cues.isdisjoint(("struck", "hidden")))
    return next((one.value for one in charges if currency_of(one.amount.sign, offer.currency) == offer.currency), None)


def free_delivery(lines: Iterable[str], offer: Offer, decimal_mark: DecimalMark | None) -> Delivery:
    """A charge of 0 if a line promises that to everyone; else the least order for which one does.

    >>> free_delivery(["Free delivery on orders of at least £40"], Offer(title="Mug", currency="GBP"), None)
    Delivery(charge=None, free_from=Decimal('40'))
    """
    for_all = [line for line in lines if len(line) <= _LONGEST_NOTICE and _is_free_for_all(line)]
    if thresholds := [value for line in for_all if (value := _threshold(line, offer, decimal_mark))]:
        return Delivery(free_from=max(thresholds))
    is_free = any(not _has_terms(line, offer.price, decimal_mark) for line in for_all)
    return Delivery(Decimal(0) if is_free else None)


@lru_cache(maxsize=2**10)
def _is_free_for_all(line: str) -> bool:
    return "shipping.free" in notices_in(line) and not phrases("shipping.exceptions", "prices.members").search(line)


@lru_cache(maxsize=2**10)
def _has_terms(line: str, price: Decimal | None, decimal_mark: DecimalMark | None) -> bool:
    """A least quantity, or an amount that could not be read as the least order: "£9 more", or in another currency."""
    promises = (run for run in line.split("\t") if "shipping.free" in notices_in(run))
    return (
        bool(phrases("prices.multi_buy").search(line))
        or any(role_before(line[: amount.start]) == "threshold" for amount in find_amounts(line))
        or any(amount.value(decimal_mark) != price for run in promises for amount in find_amounts(run))
    )


def _threshold(line: str, offer: Offer, decimal_mark: DecimalMark | None) -> Decimal | None:
    """A number after "over" or "from"; else any amount in the line that is not one of the offer's own."""
    own = (offer.price, offer.max_price, offer.regular_price, offer.unit_price, offer.shipping)
    others = []
    for amount in find_amounts(line, bare=True):
        before, after = line[: amount.start], line[amount.end :]
        roles, value = {role_before(before), role_after(after)}, amount.value(decimal_mark)
        is_money = amount.sign or not after.partition("\t")[0].strip(" .,*!")
        if currency_of(amount.sign, offer.currency) != offer.currency:
            continue
        if is_money and "threshold" in roles:
            return value
        follows_promise = roles <= {None, *_ORDER_VALUES} and phrases("shipping.free").search(before)
        if amount.sign and value not in own and (follows_promise or roles == {"lowest", "free_shipping"}):
            others.append(value)
    return next(iter(others), None)
