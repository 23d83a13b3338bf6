"""The products in the rows under a header. A spoiled cell is named, and costs its row no more than that cell."""

import re
from collections import defaultdict
from datetime import date
from decimal import Decimal

from msgspec.structs import replace

from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.gtin import read_gtin
from shopbot_scrapy.items import Product
from shopbot_scrapy.lists.files.header import Header
from shopbot_scrapy.lists.files.lines import read_line
from shopbot_scrapy.lists.files.tables import Money, Row, text_in
from shopbot_scrapy.matching.parsing.titles import parse_title
from shopbot_scrapy.matching.text import fold, words_of
from shopbot_scrapy.reading.terms.money import currency_of, find_amounts, learn_decimal_mark, parse_number
from shopbot_scrapy.vocabulary import phrases

_AMOUNTS = ("price", "sale_price", "cost")
_ROUNDED_GTIN = re.compile(r"[0-9][.,][0-9]+E\+?[0-9]+", re.IGNORECASE)
_WHOLE_NUMBER = re.compile(r"x? ?([0-9]{1,7})(?:[.,]00?)? ?[x×]?", re.IGNORECASE)
_ERROR = re.compile(r"#[A-Z][A-Z/0]+[!?]?")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_NO_VARIANT = "Default Title"


class RowReader:
    def __init__(self, header: Header, rows: list[Row]) -> None:
        self._header, self._rows = header, rows
        self.warnings: list[str] = []
        texts = [cell for row in rows for field in _AMOUNTS if isinstance(cell := header.cell(row, field), str)]
        self._mark = learn_decimal_mark(amount.number for text in texts for amount in find_amounts(text, bare=True))
        self._firsts = {self._text(row, "handle"): row for row in reversed(rows) if self._text(row, "name")}
        self._parents = {key: row for row in rows for key in (self._text(row, "sku"), f"id:{self._text(row, 'id')}")}

    def products(self, is_shopping_list: bool) -> list[Product]:
        parents = {parent.number for row in self._rows if (parent := self._parent_of(row))}
        rows = [row for row in self._rows if row.number not in parents and not self._is_only_a_picture(row)]
        if rows and phrases("columns.total").fullmatch(self._text(rows[-1], "name")):
            self.warnings.append(f"line {rows.pop().number} adds up the others, and is left out")
        found = [(row, product) for row in rows if (product := self._product(row))]
        if is_shopping_list:
            return [self._as_a_line(row, product) for row, product in found]
        return _without_shared_part_numbers([product for _, product in found])

    def _text(self, row: Row, field: str) -> str:
        text = text_in(self._header.cell(row, field))
        return "" if _ERROR.fullmatch(text) else text

    def _parent_of(self, row: Row) -> Row | None:
        return self._parents.get(key) if (key := self._text(row, "parent")) else None

    def _inherited(self, row: Row, field: str) -> str:
        """A variant's row leaves out what its product's row has."""
        first = self._firsts.get(handle) if (handle := self._text(row, "handle")) else self._parent_of(row)
        return self._text(row, field) or (self._text(first, field) if first else "")

    def _is_only_a_picture(self, row: Row) -> bool:
        return bool(self._text(row, "handle")) and not any(self._text(row, one) for one in ("name", "variant", "price"))

    def _product(self, row: Row) -> Product | None:
        name, brand, mpn = self._inherited(row, "name"), self._inherited(row, "brand"), self._text(row, "mpn")
        variants = [text for text in map(text_in, self._header.cells(row, "variant")) if text not in ("", _NO_VARIANT)]
        if variants and not name:
            name = mpn
        for variant in variants if name else ():
            name = _with_words(name, "" if ", " in variant else variant)  # a list is of all the product's options
        gtin = self._gtin(row)
        if not (any(map(str.isalnum, name)) or gtin or mpn):
            self.warnings.append(f"line {row.number} names no product, and is left out")
            return None
        if condition := self._condition(row):
            name = _with_words(name or mpn or gtin or "", condition)
        price, currency = self._amount(row, "price")
        if (sale := self._amount(row, "sale_price"))[0] and self._is_on_sale(row):
            price, currency = sale[0], sale[1] or currency
        return Product(
            row=row.number,
            name=name,
            brand=brand or None,
            gtin=gtin,
            mpn=mpn or None,
            sku=self._text(row, "sku").lstrip("'") or None,
            price=price,
            currency=currency or currency_of(self._text(row, "currency").upper()) or self._header.currency,
            cost=self._amount(row, "cost")[0],
        )

    def _condition(self, row: Row) -> str:
        """The words that tell a title's reader that it is not new."""
        text = self._inherited(row, "condition")
        if parse_title(text).condition != "new":
            return text
        if phrases("columns.used").fullmatch(text):
            return "used"
        if text and not phrases("columns.new").fullmatch(text):
            self.warnings.append(f"line {row.number}: {text!r} is no condition, so the product is taken to be new")
        return ""

    def _gtin(self, row: Row) -> str | None:
        text = text_in(self._header.cell(row, "gtin"))
        if _ROUNDED_GTIN.fullmatch(text):
            self.warnings.append(
                f"line {row.number}: the GTIN {text} has lost digits, and is ignored; format its column as text"
            )
        elif not (gtin := read_gtin(text)) and text:
            self.warnings.append(f"line {row.number}: {text!r} is no gtin, and is ignored")
        else:
            return gtin
        return None

    def _is_on_sale(self, row: Row) -> bool:
        """The dates are in one cell, or in one for the start and one for the end."""
        start, _, end = "/".join(map(text_in, self._header.cells(row, "sale_dates"))).partition("/")
        today = date.today().isoformat()
        return all(day <= today for day in _DAY.findall(start)) and all(today <= day for day in _DAY.findall(end))

    def _amount(self, row: Row, field: str) -> tuple[Decimal | None, str | None]:
        cell = self._header.cell(row, field)
        if isinstance(cell, Decimal):
            amount, sign = Decimal(cell) if cell > 0 else None, cell.sign if isinstance(cell, Money) else None
        else:
            amount, sign = self._typed_amount(row.number, cell)
        if cell != "" and not amount and (field == "price" or not re.fullmatch(r"[0.,]+", text_in(cell))):
            self.warnings.append(
                f"line {row.number}: {text_in(cell)!r} is no {field.replace('_', ' ')}, and is ignored"
            )
        return amount.scaleb(-2) if amount and self._header.is_in_hundredths(field) else amount, currency_of(sign)

    def _typed_amount(self, line: int, cell: str) -> tuple[Decimal | None, str | None]:
        amounts = find_amounts(re.sub(r"(?<![0-9])(?=[.,][0-9])", "0", cell), bare=True)
        if len(amounts) != 1 or re.search(r"[-−(].{0,4}[0-9]|%|^#", cell):
            return None, None
        number = amounts[0].number
        if not self._mark and parse_number(number, ".") != parse_number(number, ","):
            raise WrongCallError(
                f"line {line}: the price {cell!r} may have decimals or thousands; write it with two decimals"
            )
        return parse_number(number, self._mark) or None, amounts[0].sign

    def _as_a_line(self, row: Row, product: Product) -> Product:
        """The quantity may be a count or an amount, and with none the name may hold one."""
        quantity = text_in(self._header.cell(row, "quantity"))
        lead = f"{count[1]};" if (count := _WHOLE_NUMBER.fullmatch(quantity)) else quantity
        line = read_line(f"{lead} {product.label}".strip())
        if quantity and line.name not in ("", product.label):
            return replace(product, doubt=f"its quantity, {quantity!r}, is neither a whole number nor an amount")
        facts = {name: getattr(line, name) for name in ("quantity", "count_of", "amount", "unit", "doubt")}
        typed = f"{count[1]} x {product.label}" if count else line.typed
        return replace(product, name=product.name and line.name, typed=typed, **facts)


def _without_shared_part_numbers(products: list[Product]) -> list[Product]:
    """One that several products have is their model's, and would match each to the others' offers."""
    names = defaultdict(set)
    for product in products:
        names[product.mpn].add(product.name)
    return [
        replace(one, name=_with_words(one.name, one.mpn), mpn=None) if one.mpn and len(names[one.mpn]) > 1 else one
        for one in products
    ]


def _with_words(name: str, words: str) -> str:
    return name if set(words_of(fold(words))) <= set(words_of(fold(name))) else f"{name} {words}".strip()
