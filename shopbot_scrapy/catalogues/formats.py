"""Feed formats for offers: Zyte's Product schema, a Google Merchant feed, and XLSX."""

import hashlib
import json
from decimal import Decimal
from typing import IO, Any

import msgspec
from lxml import etree

from shopbot_scrapy.crawling.feeds import Arranged
from shopbot_scrapy.errors import StorageError
from shopbot_scrapy.items import Offer
from shopbot_scrapy.text import one_line

_GOOGLE = "http://base.google.com/ns/1.0"
_LONGEST_ID, _LONGEST_TITLE = 50, 150
_ROWS_OF_A_SHEET = 2**20
_ZYTE_STOCK = {"in_stock": "InStock", "preorder": "InStock", "out_of_stock": "OutOfStock"}


class _OfferExporter(Arranged):
    def __init__(self, file: IO[bytes], **options: Any) -> None:
        super().__init__(dont_fail=True, **options)
        self._file = file


class ZyteExporter(_OfferExporter):
    """JSON Lines, with one Product for each offer."""

    def write(self, item: Any) -> None:
        if isinstance(item, Offer):
            self._file.write(msgspec.json.encode(_stated(_as_zyte_product(item))) + b"\n")


class MerchantExporter(_OfferExporter):
    """RSS 2.0. It needs a link and a price, so an offer without them is left out."""

    def begin(self) -> None:
        self._file.write(f'<?xml version="1.0" encoding="utf-8"?>\n<rss version="2.0" xmlns:g="{_GOOGLE}">'.encode())
        self._file.write(b"<channel><title>Products</title>\n")

    def write(self, item: Any) -> None:
        if isinstance(item, Offer) and item.url and item.price is not None:
            element = etree.Element("item", nsmap={"g": _GOOGLE})
            _add_attributes(element, _as_merchant_item(item))
            for name, value in item.specs.items():
                detail = etree.SubElement(element, f"{{{_GOOGLE}}}product_detail")
                _add_attributes(detail, {"attribute_name": name, "attribute_value": value})
            self._file.write(etree.tostring(element, encoding="utf-8") + b"\n")

    def end(self) -> None:
        self._file.write(b"</channel></rss>\n")


class XlsxExporter(_OfferExporter):
    """Amounts are numbers, and all else is text, so no title becomes a formula and no GTIN loses its zeros."""

    def begin(self) -> None:
        from xlsxwriter import Workbook  # Scrapy imports every exporter for any feed

        options = {"constant_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
        self._book = Workbook(self._file, options | {"nan_inf_to_errors": True})
        self._sheet, self._rows = self._book.add_worksheet("Offers"), 1
        self._sheet.freeze_panes(1, 0)

    def write(self, item: Any) -> None:
        values = dict(self.get_serialized_fields(item, include_empty=True))
        if self._rows == _ROWS_OF_A_SHEET:
            raise StorageError(f"a sheet holds {_ROWS_OF_A_SHEET:,} rows at most; write JSON Lines or CSV")
        if self._rows == 1:
            self._sheet.write_row(0, 0, list(values), self._book.add_format({"bold": True}))
        for column, value in enumerate(values.values()):
            if isinstance(value, bool | int | float | Decimal):
                self._sheet.write(self._rows, column, value)
            elif value:
                text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
                self._sheet.write_string(self._rows, column, text)
        self._rows += 1

    def end(self) -> None:
        self._book.close()


def _as_zyte_product(offer: Offer) -> dict[str, object]:
    rating = {"ratingValue": offer.rating, "bestRating": 5.0, "reviewCount": offer.reviews}
    properties = offer.specs | offer.attributes
    return {
        "url": offer.url or offer.search_url,
        "name": offer.full_title,
        "price": _with_cents(offer.price),
        "regularPrice": _with_cents(offer.regular_price),
        "currency": offer.currency,
        "availability": _ZYTE_STOCK.get(offer.availability),
        "sku": offer.sku,
        "mpn": offer.mpn,
        "gtin": offer.gtin and [{"type": f"gtin{len(offer.gtin)}", "value": offer.gtin}],
        "brand": offer.brand and {"name": offer.brand},
        "breadcrumbs": offer.category and [{"name": offer.category}],
        "mainImage": offer.image and {"url": offer.image},
        "additionalProperties": [{"name": name, "value": value} for name, value in properties.items()],
        "aggregateRating": offer.rating and _stated(rating),
        "metadata": offer.seen_at and {"dateDownloaded": offer.seen_at.replace("+00:00", "Z")},
    }


def _as_merchant_item(offer: Offer) -> dict[str, object]:
    def amount(price: Decimal | None) -> str:
        return f"{_with_cents(price)} {offer.currency or ''}".strip()

    return {
        "id": offer.sku if offer.sku and len(offer.sku) <= _LONGEST_ID else _short_id(str(offer.url)),
        "item_group_id": offer.variant and _short_id(offer.product_title),
        "title": offer.full_title[:_LONGEST_TITLE],
        "description": offer.full_title,
        "link": offer.url,
        "image_link": offer.image,
        "price": amount(offer.regular_price or offer.price),
        "sale_price": offer.regular_price and amount(offer.price),
        "availability": offer.availability != "unknown" and offer.availability,
        "condition": offer.condition,
        "brand": offer.brand,
        "gtin": offer.gtin,
        "mpn": offer.mpn,
        "product_type": offer.category,
    }


def _add_attributes(element: etree._Element, values: dict[str, object]) -> None:
    for name, value in _stated(values).items():
        etree.SubElement(element, f"{{{_GOOGLE}}}{name}").text = one_line(str(value))


def _stated(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value}


def _with_cents(price: Decimal | None) -> str | None:
    return None if price is None else f"{price + Decimal('0.00'):f}"


def _short_id(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=10).hexdigest()
