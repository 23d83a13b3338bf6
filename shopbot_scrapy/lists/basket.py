"""What to buy where, for the lowest total with delivery."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from msgspec import Struct

from shopbot_scrapy.items import Offer, Product, ShopReport
from shopbot_scrapy.lists.list_search import ListSearch
from shopbot_scrapy.lists.purchase import Choice, Purchase, Terms, by_shop, cheapest_purchase, delivery_of, total_of
from shopbot_scrapy.matching.acceptance import still_exact
from shopbot_scrapy.money.totals import common_currency
from shopbot_scrapy.search.lookup import Cell
from shopbot_scrapy.search.piping import Pipeline
from shopbot_scrapy.text import money

DEFAULT_SECONDS, MAX_SECONDS = 30, 3600
ROUNDS_OF_CHECKS = 4


class Line(Struct, frozen=True):
    row: int
    product: str
    quantity: int
    cost: Decimal
    """Of the whole quantity, in the order's currency."""
    offer: Offer


class Order(Struct, frozen=True, kw_only=True):
    """In the shop's own currency."""

    shop: str
    currency: str | None
    items: list[Line]
    subtotal: Decimal
    shipping: Decimal | None
    """None if it is unknown."""
    free_from: Decimal | None
    total: Decimal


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


class _Market(NamedTuple):
    """Each shop's cheapest offer for each line, of those that can be bought and compared."""

    currency: str | None
    offers: dict[Choice, Offer]
    terms: dict[str, Terms]
    charges_known: set[str]
    without_rate: list[str]


async def plan_basket(search: ListSearch, max_shops: int | None, seconds: float, pipeline: Pipeline) -> Basket:
    """The plan is made again if a planned offer's page, or an item pipeline, changes what can be bought."""

    async def plan() -> tuple[_Market, Purchase]:
        market = _market(search, answers)
        return market, await asyncio.to_thread(cheapest_purchase, list(market.offers), market.terms, max_shops, seconds)

    def has_changed() -> bool:
        now = _market(search, answers)
        return (now.offers, now.terms) != (market.offers, market.terms)

    await search.run()
    tried: set[int] = set()
    answers = [_answers_to(search, line) for line in range(len(search.products))]
    market, purchase = await plan()
    for _ in range(ROUNDS_OF_CHECKS):
        planned = [market.offers[choice] for choice in purchase.choices]
        due = [offer for offer in planned if not offer.checked and id(offer) not in tried]
        tried.update(map(id, due))
        await asyncio.gather(*map(search.check, due))
        if not has_changed():
            break
        market, purchase = await plan()
    await search.pipe(pipeline)
    answers = [_answers_to(search, line) for line in range(len(search.products))]
    if has_changed():
        market, purchase = await plan()
    return _basket(search, _market(search, answers), purchase.choices, purchase.gap)


def _answers_to(search: ListSearch, line: int) -> list[Offer]:
    """Those that are the product itself by code, and those that best meet its words at any shop."""
    cells, product = search.cells_of(line).values(), search.products[line]
    offers = [offer for cell in cells for offer in cell.offers]
    kept = still_exact(product, offers, search.domain, search.rates) if product.name else offers
    kept += [cell.offers[0] for cell in cells if cell.offers and cell.likelihood == 1]
    return list({id(offer): offer for offer in kept}.values()) or offers


def _market(search: ListSearch, answers: list[list[Offer]]) -> _Market:
    stocks: defaultdict[str, list[tuple[int, Offer]]] = defaultdict(list)
    for line, offers in enumerate(answers):
        for offer in filter(_is_for_sale, offers):
            stocks[offer.shop].append((line, offer))
    currencies = (offer.currency for stock in stocks.values() for _, offer in stock)
    market = _Market(search.currency or common_currency(currencies, search.rates), {}, {}, set(), [])
    for shop, stock in stocks.items():
        own = common_currency((offer.currency for _, offer in stock), search.rates)
        if rate := search.rates.convert(Decimal(1), own, market.currency):
            _add_shop(market, shop, [(line, one) for line, one in stock if one.currency == own], rate, search.products)
        else:
            market.without_rate.append(shop)
    return market


def _is_for_sale(offer: Offer) -> bool:
    return bool(offer.price) and offer.availability != "out_of_stock" and not offer.suspect


def _add_shop(
    market: _Market, shop: str, stock: list[tuple[int, Offer]], rate: Decimal, products: Sequence[Product]
) -> None:
    """An offer that names no charge is taken to have the highest that the shop names for another."""
    usual = _highest(offer.shipping for _, offer in stock)
    market.terms[shop] = Terms(_highest(offer.free_shipping_from for _, offer in stock), rate)
    if usual is not None:
        market.charges_known.add(shop)
    cheapest = dict(sorted(stock, key=lambda entry: entry[1].price or 0, reverse=True))
    for line, offer in sorted(cheapest.items()):
        shipping = (usual if offer.shipping is None else offer.shipping) or Decimal(0)
        market.offers[Choice(line, shop, (offer.price or Decimal(0)) * products[line].quantity, shipping)] = offer


def _highest(amounts: Iterable[Decimal | None]) -> Decimal | None:
    return max((amount for amount in amounts if amount is not None), default=None)


def _basket(search: ListSearch, market: _Market, chosen: list[Choice], gap: float) -> Basket:
    orders = [_order(market, choices, search.products) for _, choices in sorted(by_shop(chosen).items())]
    bought, available = {choice.line for choice in chosen}, {choice.line for choice in market.offers}
    missing = [
        Missing(product.row, product.label, product.quantity, _why_missing(search.cells_of(line), line in available))
        for line, product in enumerate(search.products)
        if line not in bought
    ]
    total = round(total_of(chosen, market.terms), 2) if chosen else None
    single = _best_single_shop(market, bought, search.products)
    unknown = [order.shop for order in orders if order.shipping is None]
    caveats = search.caveats()
    if unknown:
        caveats.append(
            f"Delivery from {', '.join(unknown)} is unknown and comes on top, so another plan may be cheaper."
        )
    if gap:
        caveats.append(f"The time ran out: a better plan might save up to {gap:.1%} more.")
    if market.without_rate:
        caveats.append(f"Left out, for want of an exchange rate: {', '.join(sorted(market.without_rate))}.")
    if any(order.currency != market.currency for order in orders):
        caveats.append(f"Converted at {search.rates.source}.")
    return Basket(
        total=total,
        currency=market.currency,
        orders=orders,
        missing=missing,
        unknown_shipping=unknown,
        best_single_shop=single,
        saving=single.total - total if single and total is not None else None,
        saving_remark=_saving_remark(single, total, market.currency, bool(unknown))
        if total and len(orders) > 1
        else None,
        gap=gap,
        shops=list(search.reports.values()),
        caveats=caveats,
    )


def _order(market: _Market, choices: list[Choice], products: Sequence[Product]) -> Order:
    shop = choices[0].shop
    terms, subtotal = market.terms[shop], sum((choice.cost for choice in choices), Decimal(0))
    is_known = shop in market.charges_known or (terms.free_from is not None and subtotal >= terms.free_from)
    items = [
        Line(product.row, product.label, product.quantity, choice.cost, market.offers[choice])
        for choice in sorted(choices)
        for product in [products[choice.line]]
    ]
    return Order(
        shop=shop,
        currency=items[0].offer.currency,
        items=items,
        subtotal=subtotal,
        shipping=delivery_of(choices, terms) if is_known else None,
        free_from=terms.free_from,
        total=subtotal + delivery_of(choices, terms),
    )


def _best_single_shop(market: _Market, lines: set[int], products: Sequence[Product]) -> SingleShop | None:
    stocks = by_shop(choice for choice in market.offers if choice.line in lines).values()
    whole = [stock for stock in stocks if len(stock) == len(lines)]
    if not whole:
        return None
    best = min(whole, key=lambda stock: total_of(stock, market.terms))
    is_known = _order(market, best, products).shipping is not None
    return SingleShop(best[0].shop, round(total_of(best, market.terms), 2), is_known)


def _why_missing(cells: Mapping[str, Cell], is_available: bool) -> str:
    if is_available:
        return "it would take another shop"
    if offers := [offer for cell in cells.values() for offer in cell.offers]:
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
