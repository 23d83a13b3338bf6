"""Shapes offers and prices for the templates."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Literal, NamedTuple
from urllib.parse import urljoin

from shopbot_scrapy.items import Offer, ShopReport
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


def picture(offers: Iterable[Offer], reports: Mapping[str, ShopReport]) -> str | None:
    """Only by https or from the shop itself, so that a shop cannot point the browser at a router's plain pages."""
    for offer in offers:
        own_site = urljoin(reports[offer.shop].home or "", "/")
        if (image := web_link(offer.image)) and image.startswith(("https://", own_site)):
            return image
    return None


def in_order(ranked: Sequence[Offer], order: Order, rates: Rates) -> Sequence[Offer]:
    if order == "unit":
        return by_unit_price(ranked, rates)
    if order == "cheapest":
        return sorted(ranked, key=lambda offer: (offer.total is None, offer.total or 0))
    return sorted(ranked, key=lambda offer: fold(offer.title)) if order == "name" else ranked


def by_product(offers: Iterable[Offer]) -> list[list[Offer]]:
    groups = defaultdict(list)
    for place, offer in enumerate(offers):
        groups[("alone", place) if offer.product is None else ("product", offer.product)].append(offer)
    return list(groups.values())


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
