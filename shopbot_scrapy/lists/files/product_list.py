"""A person's list of products: a spreadsheet with a header, or plain text with a product on each line."""

import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from itertools import islice
from typing import TypeVar

from msgspec import Struct

from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.gtin import read_gtin
from shopbot_scrapy.items import Product
from shopbot_scrapy.lists.files.header import FIELDS, Header, find_header
from shopbot_scrapy.lists.files.tables import Row, Sheet, Value, decoded, is_workbook, sheets_of, splittings_of
from shopbot_scrapy.reading.terms.money import DecimalMark, currency_of, find_amounts, learn_decimal_mark, parse_number
from shopbot_scrapy.text import counted
from shopbot_scrapy.vocabulary import phrases

MAX_PRODUCTS, MAX_QUANTITY, MAX_MEGABYTES = 10_000, 100_000, 20
_SHORTEST_GTIN = 8
_ROUNDED_GTIN = re.compile(r"[0-9][.,][0-9]+E\+?[0-9]+", re.IGNORECASE)
_QUANTITY = re.compile(r"x? ?([0-9]{1,9})(?:[.,]00?)? ?(?:×|[^\W\d]+\.?)?", re.IGNORECASE)
_BULLET = re.compile(r"^(?:[-*•] )?(?:\[ ?\] )?")
_AFTER_NO_NUMBER = r"(?<! [0-9])(?<! [0-9]{2})(?<! [0-9]{3})"
_LINE_FORMS = (
    re.compile(r"(?P<quantity>[0-9]+)(?: ?[xX×*] | ?×| ?[\t;,] ?(?![0-9]))(?P<name>.+)"),
    # Not "paper 4 x 6", "cable 1,5" or "Poco X3".
    re.compile(rf"(?P<name>.+?)(?: ?[\t;] ?|, x?|{_AFTER_NO_NUMBER}(?:,| [x×] ?))(?P<quantity>[0-9]{{1,3}})"),
)
_COLUMN_BREAK = re.compile(r"[\t;|]|,(?! )(?!(?<=[0-9],)[0-9])")

T = TypeVar("T")


class ProductList(Struct, frozen=True):
    products: list[Product]
    summary: str
    """How the file was understood."""
    warnings: list[str] = []


def read_product_list(
    content: bytes,
    *,
    detail: str = "price",
    columns: Mapping[str, str] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> ProductList:
    """`detail` is read beside what names a product: "price" or "quantity". `columns` names headers, by field.

    >>> read_product_list("Stock list\\n\\nArtikel;EAN;Preis\\nKessel;12345678905;1.249,90 €".encode()).products
    [Product(row=4, name='Kessel', brand=None, gtin='0012345678905', mpn=None, sku=None, price=Decimal('1249.90'), \
currency='EUR', quantity=1)]
    """
    if unknown := sorted(set(columns or ()) - set(FIELDS)):
        raise WrongCallError(f"there is no field named {unknown[0]!r}; choose from {', '.join(FIELDS)}")
    if is_workbook(content):
        sheets = _sheets_named(sheets_of(content), sheet)
        header = find_header(sheets, detail, columns or {})
        listed = _from_table(header, detail) if header else _from_lines(_lines_of(sheets), detail)
    else:
        text = decoded(content, encoding)
        header = find_header(splittings_of(text), detail, columns or {})
        listed = _from_table(header, detail) if header else _from_lines(enumerate(text.splitlines(), 1), detail)
    if not listed.products:
        raise WrongCallError("it lists no product")
    return listed


def _sheets_named(sheets: list[Sheet], name: str | None) -> list[Sheet]:
    if name and all(sheet.name != name for sheet in sheets):
        raise WrongCallError(f"it has no sheet named {name!r}, only {', '.join(sheet.name for sheet in sheets)}")
    return [sheet for sheet in sheets if not name or sheet.name == name]


def _lines_of(sheets: list[Sheet]) -> Iterable[tuple[int, str]]:
    rows = next(filter(None, (_limited(sheet.rows()) for sheet in sheets)), [])
    return ((row.number, "\t".join(map(_text, row.cells))) for row in rows)


def _limited(rows: Iterable[T]) -> list[T]:
    taken = list(islice(rows, MAX_PRODUCTS + 1))
    if len(taken) > MAX_PRODUCTS:
        raise WrongCallError(f"it has more than {MAX_PRODUCTS:,} rows; split it")
    return taken


def _from_lines(lines: Iterable[tuple[int, str]], detail: str) -> ProductList:
    tidied = ((number, _BULLET.sub("", re.sub(r"[^\S\t]+", " ", line).strip(" \t,;"))) for number, line in lines)
    products = [_line(*entry, detail) for entry in _limited(e for e in tidied if e[1] and not e[1].startswith("#"))]
    if 2 * sum(bool(_COLUMN_BREAK.search(product.name)) for product in products) > len(products):
        raise WrongCallError("it has several columns, and no header such as Name, GTIN or Part number above them")
    return ProductList(products, f"{counted(len(products), 'product')}, one on each line")


def _line(number: int, line: str, detail: str) -> Product:
    forms = (form.fullmatch(line) for form in _LINE_FORMS if detail == "quantity")
    found = next(filter(None, forms), None)
    name, quantity = (found["name"].strip(), _quantity(number, found["quantity"])) if found else (line, 1)
    if name.startswith('"') and name.endswith('"'):
        name = name[1:-1].replace('""', '"').strip()
    gtin = read_gtin(name) if len(name) >= _SHORTEST_GTIN else None
    return Product(row=number, name="" if gtin else name, gtin=gtin, quantity=quantity)


def _from_table(header: Header, detail: str) -> ProductList:
    rows = _limited(row for row in header.rows_below() if row.cells != header.row.cells)
    prices = [cell for row in rows if isinstance(cell := header.cell(row, "price"), str)]
    mark = learn_decimal_mark(amount.number for cell in prices for amount in find_amounts(cell, bare=True))
    warnings: list[str] = []
    products = [product for row in rows if (product := _product(header, row, mark, warnings))]
    if products and phrases("columns.total").fullmatch(products[-1].name):
        warnings.append(f"line {products.pop().row} adds up the others, and is left out")
    used = [f"{field} from {title!r}" for field, title in header.titles.items()]
    lacking = [] if detail in header.titles else [f"no {detail} column"]
    return ProductList(products, f"{counted(len(products), 'product')}: {', '.join(used + lacking)}", warnings)


def _product(header: Header, row: Row, mark: DecimalMark | None, warnings: list[str]) -> Product | None:
    texts = {field: _text(header.cell(row, field)) for field in FIELDS}
    if _ROUNDED_GTIN.fullmatch(texts["gtin"]):
        raise WrongCallError(
            f"line {row.number}: the GTIN {texts['gtin']} has lost digits; format its column as text, or save as XLSX"
        )
    gtin = read_gtin(texts["gtin"])
    if not (any(map(str.isalnum, texts["name"])) or gtin or texts["mpn"]):
        warnings.append(f"line {row.number} names no product, and is left out")
        return None
    price, currency = _price(row.number, header.cell(row, "price"), mark)
    for field, value in (("gtin", gtin), ("price", price)):
        if texts[field] and value is None:
            warnings.append(f"line {row.number}: {texts[field]!r} is no {field}, and is ignored")
    return Product(
        row=row.number,
        name=texts["name"],
        brand=texts["brand"] or None,
        gtin=gtin,
        mpn=texts["mpn"] or None,
        sku=texts["sku"] or None,
        price=price,
        currency=currency or currency_of(texts["currency"].upper()) or header.currency,
        quantity=_quantity(row.number, texts["quantity"] or "1"),
    )


def _price(line: int, cell: Value, mark: DecimalMark | None) -> tuple[Decimal | None, str | None]:
    if isinstance(cell, Decimal):
        return cell if cell > 0 else None, None
    amounts = find_amounts(re.sub(r"(?<![0-9])(?=[.,][0-9])", "0", cell), bare=True)
    if len(amounts) != 1 or re.search(r"[-−(].{0,4}[0-9]|%", cell):
        return None, None
    number = amounts[0].number
    if not mark and parse_number(number, ".") != parse_number(number, ","):
        raise WrongCallError(
            f"line {line}: the price {cell!r} may have decimals or thousands; write it with two decimals"
        )
    return parse_number(number, mark) or None, currency_of(amounts[0].sign)


def _quantity(line: int, text: str) -> int:
    found = _QUANTITY.fullmatch(text)
    if not (found and 0 < int(found[1]) <= MAX_QUANTITY):
        raise WrongCallError(f"line {line}: the quantity must be a whole number from 1 to {MAX_QUANTITY}, not {text!r}")
    return int(found[1])


def _text(cell: Value) -> str:
    return f"{cell:f}" if isinstance(cell, Decimal) else cell
