"""What can be bought for each line of a shopping list, at each shop, in a form that the solver takes."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from shopbot_scrapy.items import Offer
from shopbot_scrapy.lists.list_search import ListSearch
from shopbot_scrapy.lists.needs import Need, Pack, need_of
from shopbot_scrapy.lists.purchase import Choice, Terms
from shopbot_scrapy.lists.typical import typical
from shopbot_scrapy.matching.acceptance import still_exact
from shopbot_scrapy.money.totals import common_currency


class Market(NamedTuple):
    currency: str | None
    needs: list[Need]
    packs: dict[Choice, Pack]
    terms: dict[str, Terms]
    charges_known: set[str]
    without_rate: list[str]


def answers_to(search: ListSearch, line: int) -> list[Offer]:
    """The one that the person picked; else the product itself by code, and what best meets its words at any shop."""
    cells, product = search.cells_of(line).values(), search.products[line]
    picked = [offer for cell in cells if cell.status == "confirmed" for offer in filter(is_for_sale, cell.offers)]
    if picked and search.has_choice(line):
        return picked
    offers = [offer for cell in cells for offer in cell.offers]
    offers += [
        offer for cell in cells if cell.status == "confirmed" for offer in cell.candidates if search.has_choice(line)
    ]
    kept = still_exact(product, offers, search.domain, search.rates) if product.name else offers
    kept += [cell.offers[0] for cell in cells if cell.offers and cell.likelihood == 1]
    return typical(product, list({id(offer): offer for offer in kept}.values()) or offers)


def market_of(search: ListSearch, answers: Sequence[list[Offer]]) -> Market:
    lines = zip(search.products, answers, strict=True)
    needs = [need_of(line, list(filter(is_for_sale, offers))) for line, offers in lines]
    stocks: defaultdict[str, list[tuple[int, Pack]]] = defaultdict(list)
    for line, need in enumerate(needs):
        for pack in need.packs:
            stocks[pack.offer.shop].append((line, pack))
    currencies = (pack.offer.currency for stock in stocks.values() for _, pack in stock)
    market = Market(search.currency or common_currency(currencies, search.rates), needs, {}, {}, set(), [])
    for shop, stock in stocks.items():
        own = common_currency((pack.offer.currency for _, pack in stock), search.rates)
        if rate := search.rates.convert(Decimal(1), own, market.currency):
            _add_shop(market, shop, [(line, pack) for line, pack in stock if pack.offer.currency == own], rate)
        else:
            market.without_rate.append(shop)
    return market


def is_for_sale(offer: Offer) -> bool:
    return bool(offer.price) and offer.availability != "out_of_stock" and not offer.suspect


def _add_shop(market: Market, shop: str, stock: list[tuple[int, Pack]], rate: Decimal) -> None:
    """An offer that names no charge is taken to have the highest that the shop names for another."""
    usual = _highest(pack.offer.shipping for _, pack in stock)
    market.terms[shop] = Terms(_highest(pack.offer.free_shipping_from for _, pack in stock), rate)
    if usual is not None:
        market.charges_known.add(shop)
    furthest: dict[int, Choice] = {}
    for line, pack in sorted(stock, key=lambda entry: (entry[1].cost, -entry[1].share)):
        shipping = (usual if pack.offer.shipping is None else pack.offer.shipping) or Decimal(0)
        choice = Choice(line, shop, pack.cost, shipping, min(pack.share, Fraction(1)))
        if line not in furthest or choice.share > furthest[line].share:  # a dearer pack must go further
            furthest[line], market.packs[choice] = choice, pack


def _highest(amounts: Iterable[Decimal | None]) -> Decimal | None:
    return max((amount for amount in amounts if amount is not None), default=None)
