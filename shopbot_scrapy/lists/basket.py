"""What to buy where, for the lowest total with delivery."""

import asyncio
from collections import Counter
from collections.abc import Iterator, Mapping
from decimal import Decimal

from msgspec import Struct

from shopbot_scrapy.items import Offer, ShopReport
from shopbot_scrapy.lists.list_search import ListSearch
from shopbot_scrapy.lists.market import Market, answers_to, is_for_sale, market_of
from shopbot_scrapy.lists.needs import amount_in, counts_in
from shopbot_scrapy.lists.purchase import Choice, Purchase, by_shop, cheapest_purchase, delivery_of, total_of
from shopbot_scrapy.search.lookup import Cell
from shopbot_scrapy.search.piping import Pipeline
from shopbot_scrapy.text import money

DEFAULT_SECONDS, MAX_SECONDS = 30, 3600
ROUNDS_OF_CHECKS = 4
MOST_ALTERNATIVES = 12
MUCH_BETTER_VALUE = Decimal("0.7")
"""Of the unit price of the pack that is bought."""
_SECONDS_FOR_ONE_SHOP = 1


class Item(Struct, frozen=True):
    """So many of one offer. A line that is an amount may take several."""

    row: int
    product: str
    quantity: int
    cost: Decimal
    """Of the whole quantity, in the order's currency."""
    offer: Offer


class Line(Struct, frozen=True, kw_only=True):
    """A line of the list, beside what answers it."""

    row: int
    typed: str
    reading: str
    items: list[Item]
    notes: list[str]
    is_picked: bool
    """The person chose its product."""
    alternatives: list[Offer]
    """Others that fit, the cheapest first, and then the nearest that do not."""


class Order(Struct, frozen=True, kw_only=True):
    """In the shop's own currency."""

    shop: str
    currency: str | None
    items: list[Item]
    subtotal: Decimal
    shipping: Decimal | None
    """None if it is unknown."""
    free_from: Decimal | None
    total: Decimal
    converted_total: Decimal
    """In the basket's currency. These add up to its total."""


class Missing(Struct, frozen=True):
    row: int
    product: str
    quantity: int
    reason: str


class SingleShop(Struct, frozen=True):
    shop: str
    total: Decimal
    is_shipping_known: bool


class Basket(Struct, frozen=True, kw_only=True):
    total: Decimal | None
    """With the delivery that is known. None if nothing can be bought."""
    currency: str | None
    lines: list[Line]
    orders: list[Order]
    missing: list[Missing]
    unknown_shipping: list[str]
    """The shops whose delivery comes on top of the total."""
    best_single_shop: SingleShop | None
    """The cheapest of those that have all that the plan buys."""
    saving: Decimal | None
    saving_remark: str | None
    gap: float
    """0 if no plan is cheaper. If the time ran out, the share of the total that one might still save."""
    shops: list[ShopReport]
    caveats: list[str]


async def plan_basket(search: ListSearch, max_shops: int | None, seconds: float, pipeline: Pipeline) -> Basket:
    """The plan is made again if a planned offer's page, or an item pipeline, changes what can be bought."""

    async def plan() -> tuple[Market, Purchase]:
        market = market_of(search, answers)
        return market, await asyncio.to_thread(cheapest_purchase, list(market.packs), market.terms, max_shops, seconds)

    def has_changed() -> bool:
        now = market_of(search, answers)
        return (now.packs, now.terms) != (market.packs, market.terms)

    await search.run()
    tried: set[int] = set()
    answers = [answers_to(search, line) for line in range(len(search.products))]
    market, purchase = await plan()
    for _ in range(ROUNDS_OF_CHECKS):
        planned = [market.packs[choice].offer for choice in dict.fromkeys(purchase.choices)]
        due = [offer for offer in planned if not offer.checked and id(offer) not in tried]
        tried.update(map(id, due))
        await asyncio.gather(*map(search.check, due))
        if not has_changed():
            break
        market, purchase = await plan()
    await search.pipe(pipeline)
    answers = [answers_to(search, line) for line in range(len(search.products))]
    if has_changed():
        market, purchase = await plan()
    return await asyncio.to_thread(_basket, search, market_of(search, answers), purchase)


def _basket(search: ListSearch, market: Market, purchase: Purchase) -> Basket:
    orders = [_order(search, market, choices) for _, choices in sorted(by_shop(purchase.choices).items())]
    lines, missing = [], []
    for place, product in enumerate(search.products):
        items = _items(search, market, [choice for choice in purchase.choices if choice.line == place])
        lines.append(_line(search, market, place, items))
        if not items:
            missing.append(Missing(product.row, lines[-1].typed, product.quantity, lines[-1].notes[0]))
    total = sum((order.converted_total for order in orders), Decimal(0)) if orders else None
    single = _best_single_shop(search, market, {choice.line for choice in purchase.choices})
    unknown = [order.shop for order in orders if order.shipping is None]
    return Basket(
        total=total,
        currency=market.currency,
        lines=lines,
        orders=orders,
        missing=missing,
        unknown_shipping=unknown,
        best_single_shop=single,
        saving=single.total - total if single and total is not None else None,
        saving_remark=_saving_remark(single, total, market.currency, bool(unknown)) if total and orders[1:] else None,
        gap=purchase.gap,
        shops=list(search.reports.values()),
        caveats=[*search.caveats(), *_caveats(search, market, orders, purchase.gap)],
    )


def _caveats(search: ListSearch, market: Market, orders: list[Order], gap: float) -> Iterator[str]:
    if unknown := [order.shop for order in orders if order.shipping is None]:
        yield f"Delivery from {', '.join(unknown)} is unknown and comes on top, so another plan may be cheaper."
    if gap:
        yield f"The time ran out: a better plan might save up to {gap:.1%} more."
    if market.without_rate:
        yield f"Left out, for want of an exchange rate: {', '.join(sorted(market.without_rate))}."
    if any(order.currency != market.currency for order in orders):
        yield f"Converted at {search.rates.source}."


def _items(search: ListSearch, market: Market, choices: list[Choice]) -> list[Item]:
    return [
        Item(product.row, product.label, pack.quantity * times, choice.cost * times, pack.offer)
        for choice, times in sorted(Counter(choices).items())
        for product, pack in [(search.products[choice.line], market.packs[choice])]
    ]


def _order(search: ListSearch, market: Market, choices: list[Choice]) -> Order:
    shop, items = choices[0].shop, _items(search, market, choices)
    terms, subtotal = market.terms[shop], sum((choice.cost for choice in choices), Decimal(0))
    is_known = shop in market.charges_known or (terms.free_from is not None and subtotal >= terms.free_from)
    return Order(
        shop=shop,
        currency=items[0].offer.currency,
        items=items,
        subtotal=subtotal,
        shipping=delivery_of(choices, terms) if is_known else None,
        free_from=terms.free_from,
        total=subtotal + delivery_of(choices, terms),
        converted_total=round(total_of(choices, market.terms), 2),
    )


def _line(search: ListSearch, market: Market, place: int, items: list[Item]) -> Line:
    product, need, cells = search.products[place], market.needs[place], search.cells_of(place)
    is_picked = bool(search.has_choice(place)) and any(cells[item.offer.shop].status == "confirmed" for item in items)
    notes = [] if items else [need.doubt or _why_missing(cells, is_available=bool(need.packs))]
    if search.has_choice(place) and not is_picked:
        notes.append("the product that you picked cannot be bought now")
    if items and need.is_measured:
        notes.append(f"that makes {amount_in([(item.offer, item.quantity) for item in items], product)}")
    elif items and not is_picked and (better := _better_value(search, items[0].offer, [p.offer for p in need.packs])):
        rate = f"{money(better.unit_price, better.currency)}/{better.unit}"
        notes.append(f"better value: {better.title} at {better.shop}, {money(better.price, better.currency)} ({rate})")

    def cost_of(offer: Offer) -> Decimal:
        return search.rates.convert(offer.price or Decimal(0), offer.currency, market.currency) or Decimal("Infinity")

    fitting = sorted((offer for cell in cells.values() for offer in cell.offers), key=cost_of)
    near = [offer for cell in cells.values() for offer in cell.candidates]
    others = [
        [one for one in listed if one.url and is_for_sale(one) and all(one is not item.offer for item in items)]
        for listed in (fitting, near)
    ]
    return Line(
        row=product.row,
        typed=product.typed or product.label,
        reading=need.reading,
        items=items,
        notes=notes,
        is_picked=is_picked,
        alternatives=others[0][:MOST_ALTERNATIVES] + others[1][: MOST_ALTERNATIVES // 2],
    )


def _better_value(search: ListSearch, bought: Offer, offers: list[Offer]) -> Offer | None:
    def measure(offer: Offer) -> tuple[str | None, set[str]]:
        """An item may be a roll, or one of its sheets."""
        return offer.unit, counts_in(offer).keys() - {""} if offer.unit == "item" else set()

    costs = {
        id(offer): cost
        for offer in offers
        if offer.unit_price
        and measure(offer) == measure(bought)
        and (cost := search.rates.convert(offer.unit_price, offer.currency, bought.currency))
    }
    best = min((offer for offer in offers if id(offer) in costs), key=lambda offer: costs[id(offer)], default=None)
    return best if best and costs[id(best)] <= (bought.unit_price or 0) * MUCH_BETTER_VALUE else None


def _best_single_shop(search: ListSearch, market: Market, lines: set[int]) -> SingleShop | None:
    stocks = by_shop(choice for choice in market.packs if choice.line in lines).values()
    whole = [stock for stock in stocks if {choice.line for choice in stock} == lines]
    plans = (cheapest_purchase(stock, market.terms, seconds=_SECONDS_FOR_ONE_SHOP).choices for stock in whole)
    best = min((_order(search, market, plan) for plan in plans), key=lambda order: order.converted_total, default=None)
    return SingleShop(best.shop, best.converted_total, best.shipping is not None) if best else None


def _why_missing(cells: Mapping[str, Cell], is_available: bool) -> str:
    if is_available:
        return "it would take another shop"
    if offers := [offer for cell in cells.values() for offer in cell.offers]:
        if for_sale := next(filter(is_for_sale, offers), None):
            return f"no sure match; the nearest is {for_sale.title} at {for_sale.shop}"
        is_sold_out = all(offer.availability == "out_of_stock" for offer in offers)
        return "it is sold out" if is_sold_out else "no shop has it at a price that can be compared"
    if near := next((offer for cell in cells.values() for offer in cell.candidates), None):
        return f"no sure match; the nearest is {near.title} at {near.shop}"
    is_settled = all(cell.status == "not_stocked" for cell in cells.values())
    return "no shop has it" if is_settled else "no shop that answered in full has it"


def _saving_remark(single: SingleShop | None, total: Decimal, currency: str | None, has_unknown: bool) -> str:
    if single is None:
        return "No single shop has all of this."
    alone = money(single.total, currency) + ("" if single.is_shipping_known else " plus unknown delivery")
    saved = money(single.total - total, currency) + (", less unknown delivery," if has_unknown else "")
    return f"This saves {saved} over the best single shop, {single.shop}, at {alone}."
