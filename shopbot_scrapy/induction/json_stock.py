"""Which value in a JSON record says whether it can be bought."""

from collections.abc import Iterator

from shopbot_scrapy.induction.json_table import Column, Table
from shopbot_scrapy.reading.results.json_wrapper import stock_in

_YES = (1, "1", "true", "yes", "Y")


def find_availability(table: Table) -> str | None:
    """Of the columns named for stock, the one that the page bears out best; a flag or a word before a count.

    A product that is wrongly called sold out is never offered, so one such record rules a column out.
    """
    labels_sold_out = any(card and card.stock == "out_of_stock" for card in table.cards)
    # Where a shop can leave stock untracked, a count of zero may mean just that.
    may_be_untracked = bool(table.named("tracking"))
    options = []
    for column in _stock_columns(table):
        states = list(map(stock_in, column.values))
        pairs = table.beside_cards(states)
        called_out = [card for state, card in pairs if state == "out_of_stock"]
        confirmed = sum(card.stock == "out_of_stock" for card in called_out)
        unlabelled = [card for card in called_out if card.stock != "out_of_stock"]
        if any(labels_sold_out or card.stock != "unknown" or card.can_be_bought for card in unlabelled):
            continue
        is_count = _is_count(column)
        if set(states) == {"unknown"} or (
            not confirmed and (set(states) == {"out_of_stock"} or (is_count and may_be_untracked))
        ):
            continue
        missed = sum(state == "in_stock" and card.stock == "out_of_stock" for state, card in pairs)
        if missed <= confirmed:
            options.append(((confirmed, not is_count, not column.is_one_of_many, "unknown" not in states), column.path))
    return max(options, key=lambda option: option[0])[1] if options else None


def _stock_columns(table: Table) -> Iterator[Column]:
    for column in table.named("stock"):
        if column.suggests("not_stock") or column.suggests("tracking"):
            continue
        if not column.suggests("lack"):
            yield column
        elif column.is_single and any(isinstance(value, bool) for value in column.values):
            yield Column(f"!({column.path})", [not value for value in column.values])
        elif column.is_single and (yes := next((value for value in column.values if value in _YES), None)):
            yield Column(f"to_string({column.path}) != '{yes}'", [value != yes for value in column.values])


def _is_count(column: Column) -> bool:
    flat = (item for value in column.values for item in (value if isinstance(value, list) else [value]))
    return any(str(item).lstrip("-")[:1].isdecimal() for item in flat)
