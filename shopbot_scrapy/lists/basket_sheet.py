"""A basket's plan as a spreadsheet: a row for each item, each line that is not bought, and each delivery."""

from collections.abc import Callable, Iterator

from shopbot_scrapy.lists.basket import Basket
from shopbot_scrapy.lists.files.spreadsheets import Value, csv_of, xlsx_of

_TITLES = (
    "Line",
    "Read as",
    "Shop",
    "Quantity",
    "Product",
    "Cost",
    "Currency",
    "Unit price",
    "Per",
    "Notes",
    "Address",
)

WRITERS: dict[str, Callable[[Basket], bytes]] = {
    "csv": lambda plan: csv_of(_rows(plan)),
    "xlsx": lambda plan: xlsx_of(_rows(plan)),
}


def _rows(plan: Basket) -> Iterator[tuple[Value, ...]]:
    yield _TITLES
    for line in plan.lines:
        start, notes = (line.typed, line.reading), "; ".join(line.notes)
        for item, offer in ((item, item.offer) for item in line.items):
            prices = (item.cost, offer.currency, offer.unit_price, offer.unit)
            yield *start, offer.shop, item.quantity, offer.title, *prices, notes, offer.url
        if not line.items:
            yield *start, None, 0, "not bought", None, None, None, None, notes
    for order in plan.orders:
        yield (
            "Delivery",
            None,
            order.shop,
            None,
            None,
            "unknown" if order.shipping is None else order.shipping,
            order.currency,
        )
    yield "Total", None, None, None, None, plan.total, plan.currency
