"""A compared price list as a spreadsheet. Numbers are numbers, and text from shops stays text."""

import io
from collections.abc import Callable, Iterator
from decimal import Decimal
from operator import attrgetter
from typing import TYPE_CHECKING

from shopbot_scrapy.lists.files.spreadsheets import Value, add_plain_sheet, csv_of, workbook_in, write_cell
from shopbot_scrapy.lists.price_list import PriceList, PriceRow, ShopPrice

if TYPE_CHECKING:
    from xlsxwriter.format import Format
    from xlsxwriter.worksheet import Worksheet

_MOST_LINKS, _LONGEST_LINK = 65_530, 2079  # Excel's limits, the first for each sheet
PAGE, MARK, REFERENCE = "Address", "Same product? (yes or no)", "Reference"
_DETAILS = (
    "Row",
    "Product",
    "Shop",
    "Status",
    "Why",
    "Title at the shop",
    "Price",
    "Currency",
    "Stock",
    PAGE,
    MARK,
    REFERENCE,
)
_SUMMARY = {
    "Row": "row",
    "Product": "name",
    "SKU": "sku",
    "GTIN": "gtin",
    "Part number": "mpn",
    "Currency": "currency",
    "Own price": "own_price",
    "Lowest price": "lowest_price",
    "Lowest at": "lowest_shop",
    "Gap": "gap",
    "Gap %": "gap_percent",
    "Rank": "rank",
}
_MARGINS = {"Cost": "cost", "Margin %": "margin_percent", "Margin at lowest %": "margin_at_lowest_percent"}
_MONEY = {"num_format": "#,##0.00"}
_STYLES: dict[str, dict[str, object]] = {
    "header": {"bold": True, "bottom": 1},
    "plain": {},
    "money": {**_MONEY},
    "price": {**_MONEY, "font_color": "#0563C1", "underline": 1},
    "lowest": {**_MONEY, "font_color": "#0563C1", "underline": 1, "bold": True, "bg_color": "#E2EFDA"},
    "remark": {"font_color": "#7F7F7F", "align": "right"},
    "unsure": {"font_color": "#7F6000", "bg_color": "#FFEB9C", "align": "right"},
    "failed": {"font_color": "#9C0006", "bg_color": "#FFC7CE", "align": "right"},
}


def as_csv(table: PriceList) -> bytes:
    """Each shop's links are in a column of their own."""
    summary_of = attrgetter(*_summary(table).values())
    shops = [title for report in table.shops for title in (report.shop, f"{report.shop} link")]
    rows = [
        [*summary_of(row), *(value for cell in row.shops.values() for value in (_shown(cell), cell.url))]
        for row in table.rows
    ]
    return csv_of([[*_summary(table), *shops], *rows])


def as_xlsx(table: PriceList) -> bytes:
    """The table on the first sheet, and what stands behind each of its cells on the second."""
    file = io.BytesIO()
    with workbook_in(file) as book:
        styles = {name: book.add_format(style) for name, style in _STYLES.items()}
        _write_prices(book.add_worksheet("Prices"), table, styles)
        add_plain_sheet(book, "Details", [_DETAILS, *_details(table)])
    return file.getvalue()


WRITERS: dict[str, Callable[[PriceList], bytes]] = {"csv": as_csv, "xlsx": as_xlsx}


def _write_prices(sheet: "Worksheet", table: PriceList, styles: dict[str, "Format"]) -> None:
    summary_of = attrgetter(*_summary(table).values())
    titles = [*_summary(table), *(report.shop for report in table.shops)]
    for column, title in enumerate(titles):
        write_cell(sheet, 0, column, title, styles["header"])
        sheet.set_column(column, column, 48 if title == "Product" else max(len(title) + 4, 14))
    links = 0
    for line, row in enumerate(table.rows, 1):
        summary = summary_of(row)
        for column, value in enumerate(summary):
            write_cell(sheet, line, column, value, styles["money" if isinstance(value, Decimal) else "plain"])
        for column, cell in enumerate(row.shops.values(), len(summary)):
            url = cell.url or ""
            if url.startswith(("http://", "https://")) and len(url) <= _LONGEST_LINK and links < _MOST_LINKS:
                sheet.write_url(line, column, url)  # the link stays when the value is written over it
                links += 1
            write_cell(sheet, line, column, _shown(cell), styles[_style_of(cell, row)])
    sheet.freeze_panes(1, 2)
    sheet.autofilter(0, 0, len(table.rows), len(titles) - 1)


def _summary(table: PriceList) -> dict[str, str]:
    """From each column's title to the field of a row that it shows."""
    return _SUMMARY | (_MARGINS if table.has_costs else {})


def _details(table: PriceList) -> Iterator[tuple[Value, ...]]:
    for row in table.rows:
        for shop, cell in row.shops.items():
            start = (row.row, row.name, shop, cell.status.replace("_", " "), cell.reason)
            for offer in cell.behind:
                stock = offer.availability.replace("_", " ")
                yield *start, offer.title, offer.price, offer.currency, stock, offer.url, None, row.reference
            if not (cell.behind or cell.status == "not_stocked"):
                yield start


def _shown(cell: ShopPrice) -> Value:
    return cell.remark if cell.price is None else cell.price


def _style_of(cell: ShopPrice, row: PriceRow) -> str:
    if cell.price is not None:
        return "lowest" if cell.price == row.lowest_price else "price"
    return cell.status if cell.status in ("unsure", "failed") else "remark"
