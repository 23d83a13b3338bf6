"""What a person saves by buying elsewhere than on the page that they gave."""

from decimal import Decimal
from typing import NamedTuple

from msgspec import Struct

from shopbot_scrapy.items import Offer
from shopbot_scrapy.money.rates import Rates
from shopbot_scrapy.money.totals import shipping_due, total_in
from shopbot_scrapy.text import money


class Saving(Struct, frozen=True):
    offer: Offer
    """As the pasted page has it."""
    amount: Decimal | None
    """In that page's currency, with the delivery that is known; 0 if no shop is cheaper, None if none compares."""
    shop: str | None
    remark: str


class _Total(NamedTuple):
    total: Decimal
    shop: str
    lacks_delivery: bool


def saving_over(pasted: Offer, ranked: list[Offer], rates: Rates) -> Saving:
    currency, is_sold_out = pasted.currency, pasted.availability == "out_of_stock"
    own = total_in(currency, pasted, rates)
    price = f"at {money(own, currency)}{' with delivery' * (own != pasted.price)}" if own else "with no price"
    start = f"Your page has {pasted.title} {price}{', sold out' * is_sold_out}."
    sure, near = (_cheapest(ranked, match, currency, rates) for match in ("exact", "near"))
    amount, shop = None, None
    if sure is None:
        remark = "No shop surely has it at a price that can be compared."
    elif own is None or is_sold_out:
        shop, remark = sure.shop, f"It is {money(sure.total, currency)} at {sure.shop}."
    elif sure.total >= own:
        amount, remark = Decimal(0), "No shop has it for less."
    else:
        amount, shop = own - sure.total, sure.shop
        unknown = ", less its delivery, which is unknown" * (sure.lacks_delivery and shipping_due(pasted) is not None)
        remark = f"You save {money(amount, currency)} ({amount / own:.0%}) at {shop}{unknown}."
    if near and sure and near.total < min(sure.total, own or sure.total):
        remark += f" An offer at {near.shop}, for {money(near.total, currency)}, may be the same product."
    return Saving(pasted, amount, shop, f"{start} {remark}")


def _cheapest(ranked: list[Offer], match: str, currency: str | None, rates: Rates) -> _Total | None:
    """Of those that can be bought, and that no filter has set aside."""
    totals = (
        _Total(total, offer.shop, shipping_due(offer) is None)
        for offer in ranked
        if offer.match == match and offer.set_aside in (None, offer.match_reason)
        if not offer.suspect and offer.availability != "out_of_stock"
        if (total := total_in(currency, offer, rates)) is not None
    )
    return min(totals, default=None)
