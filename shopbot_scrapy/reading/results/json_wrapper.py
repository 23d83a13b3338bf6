"""Reads offers from a shop's JSON answer, by JMESPath expressions that a person can read and edit."""

import html
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Annotated, Any, NamedTuple
from urllib.parse import quote

from msgspec import Meta, Struct
from scrapy.http import TextResponse
from w3lib.html import remove_tags

from shopbot_scrapy.gtin import read_gtin
from shopbot_scrapy.items import Availability, Offer
from shopbot_scrapy.reading.markup.products import stock_from_term
from shopbot_scrapy.reading.pages.json_data import check_expression, json_of, value_at
from shopbot_scrapy.reading.pages.locator import Locator
from shopbot_scrapy.reading.pages.page import absolute_url, squeeze
from shopbot_scrapy.reading.products.variant_data import variants_in_record
from shopbot_scrapy.reading.products.variants import as_offers
from shopbot_scrapy.reading.terms.money import DecimalMark, currency_of, parse_number
from shopbot_scrapy.reading.terms.prices import price_in_text

MAX_MINOR_DIGITS = 6

_EXPRESSIONS = (
    *("records", "title", "url", "price", "max_price", "regular_price", "currency"),
    *("availability", "sku", "gtin", "brand", "category", "image"),
)
_SLOT = re.compile(r"\{([^{}]+)\}")
_HIGHLIGHT_MARK = re.compile(r"__/?[a-z-]*highlight__")
_COUNT = re.compile(r"-?\d+(?:\.\d+)?")
_ONE_NUMBER = re.compile(r"[\d.,]+")
_NEGATIVE = re.compile(r"-\d")
_BEST_STOCK_FIRST: tuple[Availability, ...] = ("in_stock", "preorder", "out_of_stock")


class Money(NamedTuple):
    amount: Decimal
    sign: str | None
    regular: Decimal | None = None
    """The former price, where the same string shows one."""
    highest: Decimal | None = None
    is_lowest: bool = False


class JsonWrapper(
    Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True, tag_field="kind", tag="json"
):
    """`records` is evaluated on the whole answer, and every other expression on one record."""

    embedded: Locator | None = None
    """Where a page holds the JSON, if that is not the whole answer."""
    records: str
    title: str
    url: str | None = None
    url_template: str | None = None
    """For records with no link of their own: an address with expressions in braces, as in `/products/{handle}`."""
    base_url: str | None = None
    """Where relative links start, if not at the answer's own address."""
    price: str | None = None
    """Of several amounts, as from `variants[].price` or `[sale_price, price]`, the lowest counts."""
    max_price: str | None = None
    """Of several amounts, the highest counts. If it is above the price, the offer is a range."""
    regular_price: str | None = None
    minor_digits: Annotated[int, Meta(ge=0, le=MAX_MINOR_DIGITS)] | str = 0
    """2 if 1999 means 19.99; or an expression for that number."""
    decimal_mark: DecimalMark | None = None
    currency: str | None = None
    default_currency: Annotated[str, Meta(pattern="^[A-Z]{3}$")] | None = None
    """An ISO 4217 code, for records that name no currency."""
    availability: str | None = None
    """True or false, a count, or words. Of several values, the best counts."""
    sku: str | None = None
    gtin: str | None = None
    brand: str | None = None
    category: str | None = None
    image: str | None = None
    attributes: dict[str, str] = {}
    confidence: float = 1.0

    def __post_init__(self) -> None:
        slots = {f"{{{slot}}} in url_template": slot for slot in _SLOT.findall(self.url_template or "")}
        scale = {"minor_digits": self.minor_digits} if isinstance(self.minor_digits, str) else {}
        for name, expression in (self._expressions() | slots | scale).items():
            check_expression(name, expression)

    def extract(self, response: TextResponse, query: str | None = None) -> list[Offer]:
        """The offers in an answer, in its order. A record with no title is no offer."""
        offers = (self.read(record, response.url) for record in self.records_in(response) or ())
        return [offer for offer in offers if offer]

    def extract_variants(self, response: TextResponse) -> list[Offer]:
        """As `extract`, but with an offer for each variant of a record that lists them with their prices."""
        offers = []
        for record in self.records_in(response) or ():
            if offer := self.read(record, response.url):
                variants = as_offers(offer, variants_in_record(record))
                offers += variants if offer.price in {one.price for one in variants} else [offer]
        return offers

    def is_failure_page(self, response: TextResponse) -> bool:
        """Whether the shop says that it found nothing. An answer without the list says no such thing."""
        return self.records_in(response) == []

    def records_in(self, response: TextResponse) -> list[Any] | None:
        blocks = self.embedded.json_blocks(response) if self.embedded else [json_of(response)]
        lists = (value_at(self.records, block) for block in blocks)
        return next((records for records in lists if isinstance(records, list)), None)

    def explain(self) -> dict[str, str]:
        """Where each field comes from."""
        sources = self._expressions()
        if self.embedded:
            sources["records"] += f" in {self.embedded.describe()}"
        if self.url_template:
            sources["url"] = self.url_template
        if self.price and self.minor_digits:
            sources["price"] += f", divided by 10 to the power of {self.minor_digits}"
        if self.default_currency:
            sources["currency"] = ", or else ".join(filter(None, (self.currency, self.default_currency)))
        return sources

    def read(self, record: Any, answer_url: str) -> Offer | None:
        """One record's offer."""
        if not (title := _text(self.title, record)):
            return None
        base_url = self.base_url or answer_url
        offer = Offer(
            title=title,
            url=absolute_url(base_url, self._link(record)),
            availability=stock_in(value_at(self.availability, record)),
            sku=_text(self.sku, record),
            gtin=read_gtin(_text(self.gtin, record)),
            brand=_text(self.brand, record),
            category=_text(self.category, record),
            image=absolute_url(base_url, _address(self.image, record)),
            attributes={name: text for name, path in self.attributes.items() if (text := _text(path, record))},
        )
        self._add_price(offer, record)
        shown = (title, offer.brand, *offer.attributes.values(), offer.price, offer.currency)
        offer.text = " ".join(str(part) for part in shown if part)
        return offer

    def _expressions(self) -> dict[str, str]:
        return {name: getattr(self, name) for name in _EXPRESSIONS if getattr(self, name) is not None} | self.attributes

    def _link(self, record: Any) -> str:
        if not self.url_template:
            return _address(self.url, record)
        parts = {slot: _address(slot, record) for slot in _SLOT.findall(self.url_template)}
        if not all(parts.values()):
            return ""
        return _SLOT.sub(lambda slot: quote(parts[slot[1]], safe="/%"), self.url_template)

    def _add_price(self, offer: Offer, record: Any) -> None:
        if not (price := self._money(self.price, record)):
            return
        offer.price, offer.regular_price = price.amount, price.regular
        offer.price_from, offer.max_price = price.is_lowest, price.highest
        highest = self._money(self.max_price, record, max)
        if highest and highest.amount > price.amount:
            offer.price_from, offer.max_price = True, highest.amount
        named = _text(self.currency, record) or ""
        offer.currency = currency_of(price.sign, currency_of(named.upper(), currency_of(named, self.default_currency)))
        regular = self._money(self.regular_price, record)
        if regular and regular.amount > price.amount:
            offer.regular_price = regular.amount

    def _money(self, expression: str | None, record: Any, choose: Callable[..., Money | None] = min) -> Money | None:
        digits = value_at(self.minor_digits, record) if isinstance(self.minor_digits, str) else self.minor_digits
        money = money_in(value_at(expression, record), self.decimal_mark, choose)
        if money is None or digits not in range(MAX_MINOR_DIGITS + 1):
            return None
        return Money(money.amount.scaleb(-int(digits)), money.sign) if digits else money


def text_in(value: Any) -> str | None:
    """A value as plain text, without entities or a search engine's highlighting; of a list, its first."""
    if isinstance(value, list):
        value = next(iter(value), None)
    if isinstance(value, bool) or not isinstance(value, str | int):
        return None
    return squeeze(html.unescape(_HIGHLIGHT_MARK.sub("", remove_tags(str(value))))) or None


def money_in(
    value: Any, decimal_mark: DecimalMark | None = None, choose: Callable[..., Money | None] = min
) -> Money | None:
    """The price in a number or a display string; of a list, the lowest by default. Zero stands for no price."""
    found = (_one_money(item, decimal_mark) for item in (value if isinstance(value, list) else [value]))
    return choose(filter(None, found), key=lambda money: money.amount, default=None)


def _one_money(value: Any, decimal_mark: DecimalMark | None) -> Money | None:
    if isinstance(value, float):
        value, decimal_mark = f"{value:.{MAX_MINOR_DIGITS}f}".rstrip("0"), "."
    if isinstance(value, bool) or not isinstance(value, str | int) or _NEGATIVE.match(str(value)):
        return None
    if _ONE_NUMBER.fullmatch(str(value)):
        amount = parse_number(str(value), decimal_mark)
        return Money(amount, None) if amount else None
    if not (prices := price_in_text(str(value), decimal_mark)):
        return None
    current, regular = prices.current, prices.regular
    return Money(
        current.value, current.amount.sign, regular.value if regular else None, current.range_end, current.is_lowest
    )


def stock_in(value: Any) -> Availability:
    if isinstance(value, list):
        states = set(map(stock_in, value))
        return next((state for state in _BEST_STOCK_FIRST if state in states), "unknown")
    if _COUNT.fullmatch(str(value)):
        return "in_stock" if float(value) > 0 else "out_of_stock"
    return stock_from_term(str(value)) if isinstance(value, str | bool) else "unknown"


def _text(expression: str | None, record: Any) -> str | None:
    return text_in(value_at(expression, record))


def _address(expression: str | None, record: Any) -> str:
    """Unlike text it is not unescaped, which would make `&region=` into `®ion=`."""
    value = value_at(expression, record)
    return str(value).replace("&amp;", "&") if isinstance(value, str | int) else ""
