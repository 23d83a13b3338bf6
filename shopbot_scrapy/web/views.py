"""Shapes offers and prices for the templates."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Literal, NamedTuple
from urllib.parse import urlencode

from shopbot_scrapy.items import Offer
from shopbot_scrapy.lists.changes import Change
from shopbot_scrapy.matching.ranking import by_unit_price
from shopbot_scrapy.matching.text import fold
from shopbot_scrapy.money.rates import Rates
from shopbot_scrapy.storage.history import PricePoint

CHART_WIDTH, CHART_HEIGHT = 600, 200
INTERVALS = {15: "every 15 minutes", 60: "every hour", 360: "every 6 hours", 1440: "every day", 10080: "every week"}
RULES = {
    "drop": "a price drops by (%)",
    "below": "a price is below",
    "rise": "a price rises by (%)",
    "back_in_stock": "it is back in stock",
    "new": "there is a new result",
}
Order = Literal["best", "cheapest", "unit", "name"]
ORDERS: dict[Order, str] = {
    "best": "Best first",
    "cheapest": "Cheapest first",
    "unit": "By unit price",
    "name": "By name",
}
ROW_ORDERS = {
    "row": "As in the file",
    "gap": "Widest gap first",
    "margin": "Thinnest margin first",
    "price": "Dearest first",
    "name": "By name",
}
TABLE_ROWS = 500


class Dot(NamedTuple):
    x: float
    y: float
    point: PricePoint


class Chart(NamedTuple):
    lowest: PricePoint
    highest: PricePoint
    best: PricePoint | None
    """The lowest at which it could be bought."""
    start: float
    end: float
    lines: list[list[Dot]]


def money(amount: Decimal, currency: str | None) -> str:
    return f"{amount:,} {currency or ''}".strip()


def interval(minutes: int) -> str:
    return INTERVALS.get(minutes, f"every {minutes} minutes")


def split_link(line: str) -> tuple[str, str | None]:
    """An alert's line about an offer, and the address that it ends with."""
    words, _, last = line.rpartition(" ")
    return (words, last) if web_link(last) else (line, None)


def web_link(url: str | None) -> str | None:
    return url if url and url.lower().startswith(("http://", "https://")) else None


def picture(offers: Iterable[Offer]) -> str | None:
    shown = (offer for offer in offers if web_link(offer.image))
    return next((f"/pictures?{urlencode({'shop': offer.shop, 'url': offer.image})}" for offer in shown), None)


def cards(ranked: Sequence[Offer], order: Order, rates: Rates) -> list[list[Offer]]:
    """A card for each product; but in an order of price one for each offer, or a dearer one would stand too high."""
    if order == "unit":
        return [[offer] for offer in by_unit_price(ranked, rates)]
    if order == "cheapest":
        return [[offer] for offer in sorted(ranked, key=_cheapest_to_buy)]
    groups = defaultdict(list)
    for place, offer in enumerate(sorted(ranked, key=lambda offer: fold(offer.title)) if order == "name" else ranked):
        groups[("alone", place) if offer.product is None else ("product", offer.product)].append(offer)
    return list(groups.values())


def _cheapest_to_buy(offer: Offer) -> tuple[bool, bool, bool, Decimal]:
    return offer.availability == "out_of_stock", bool(offer.suspect), offer.total is None, offer.total or Decimal(0)


def by_cell(changes: Iterable[Change]) -> defaultdict[tuple[str, str], list[Change]]:
    cells = defaultdict(list)
    for change in changes:
        cells[change.reference, change.shop].append(change)
    return cells


def history_keys(group: Iterable[Offer], listings: Mapping[int, list[str]]) -> list[str]:
    return list(dict.fromkeys(key for offer in group for key in listings[id(offer)]))


def charts(points: Sequence[PricePoint]) -> list[Chart]:
    """One for each currency: converted, a steady price would seem to move."""
    currencies = dict.fromkeys(point.currency for point in points)
    return [_chart([point for point in points if point.currency == currency]) for currency in currencies]


def _chart(points: list[PricePoint]) -> Chart:
    lowest, highest = min(points, key=lambda point: point.price), max(points, key=lambda point: point.price)
    start, end = min(point.seen_at for point in points), max(point.seen_at for point in points)
    lines = defaultdict(list)
    for point in points:
        x = CHART_WIDTH * _share(point.seen_at, start, end)
        y = CHART_HEIGHT * (1 - _share(float(point.price), float(lowest.price), float(highest.price)))
        lines[point.listing].append(Dot(round(x, 1), round(y, 1), point))
    best = min((point for point in points if not point.sold_out), key=lambda point: point.price, default=None)
    return Chart(lowest, highest, best, start, end, list(lines.values()))


def _share(value: float, low: float, high: float) -> float:
    return (value - low) / (high - low) if high > low else 0.5
