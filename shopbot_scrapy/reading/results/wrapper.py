"""A wrapper: where a shop's result page keeps its records, and where each record keeps its fields."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Annotated, Self

import msgspec
from scrapy.http import TextResponse

from shopbot_scrapy.items import Offer
from shopbot_scrapy.reading.pages.page import Element, base_url_of, tree_of
from shopbot_scrapy.reading.pages.selectors import compiled, select
from shopbot_scrapy.reading.results.record import (
    read_address,
    read_text,
    read_title,
    read_value,
    shows_text,
    with_followers,
)
from shopbot_scrapy.reading.results.record_terms import PriceRules, add_declared, add_prices, read_stock
from shopbot_scrapy.reading.terms.money import DecimalMark

Selectors = tuple[str, ...]
"""Tried in order from the record's element; the first that finds a value wins."""

SELECTOR_FIELDS = ("title", "url", "price", "regular_price", "image", "sku", "brand")


class Wrapper(
    msgspec.Struct,
    frozen=True,
    kw_only=True,
    omit_defaults=True,
    forbid_unknown_fields=True,
    tag_field="kind",
    tag="html",
):
    """docs/reference.md describes each key for a person who edits one."""

    records: str
    run_on: bool = False
    title: Annotated[Selectors, msgspec.Meta(min_length=1)]
    badges: Selectors = ()
    url: Selectors = ()
    price: Selectors = ()
    regular_price: Selectors = ()
    image: Selectors = ()
    sku: Selectors = ()
    brand: Selectors = ()
    attributes: dict[str, Selectors] = {}
    currency: Annotated[str, msgspec.Meta(pattern="^[A-Z]{3}$")] | None = None
    decimal_mark: DecimalMark | None = None
    bare_prices: bool = False
    link_optional: bool = False
    stock_noise: tuple[str, ...] = ()
    failure_text: Annotated[str, msgspec.Meta(pattern=r"^\s*[^\s\x00-\x1f][^\x00-\x1f]*$")] | None = None
    confidence: Annotated[float, msgspec.Meta(ge=0, le=1)] = 1.0

    def __post_init__(self) -> None:
        for name, selectors in (("records", (self.records,)), ("badges", self.badges), *self._rules()):
            try:
                for selector in selectors:
                    compiled(selector)
            except ValueError as error:
                raise ValueError(f"{name}: {error}") from None

    def to_json(self) -> str:
        return msgspec.json.format(msgspec.json.encode(self)).decode()

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """Raises `msgspec.DecodeError`, a ValueError that names the key, when the text is no wrapper."""
        return msgspec.json.decode(text, type=cls)

    def extract(self, response: TextResponse, query: str | None = None) -> list[Offer]:
        """The page's offers in the order shown, each once; none from the shop's failure page."""
        if self.is_failure_page(response):
            return []
        base_url = base_url_of(response)
        offers: list[Offer] = []
        prices_seen: dict[tuple[str, str], set[Decimal | None]] = {}
        for record in self.records_in(response):
            if offer := self.read(record, base_url):
                seen = prices_seen.setdefault((offer.url or offer.text, offer.title), set())
                if offer.price not in seen:
                    seen |= {offer.price, None}  # a second copy of a card may leave the price out
                    offer.search_url = response.url
                    offers.append(offer)
        add_declared(offers, response)
        return offers

    def is_failure_page(self, response: TextResponse) -> bool:
        """Whether the page shows the words that the shop uses when it finds nothing."""
        return self.failure_text is not None and shows_text(tree_of(response), self.failure_text)

    def records_in(self, response: TextResponse) -> list[Element]:
        records = [match for match in select(self.records, tree_of(response)) if not isinstance(match, str)]
        return with_followers(records) if self.run_on else records

    def read(self, record: Element, base_url: str, only_selected: bool = False) -> Offer | None:
        """One record's offer; None for a placeholder or an advertisement, which lacks the title or the link.

        A price that the selectors miss is looked for in the whole record, unless they are what is being tested.
        """
        title = read_title(self.title, record, self.badges)
        url = read_address(self.url, record, base_url)
        if not title or (self.url and not url and not self.link_optional):
            return None
        text = read_text(record)
        offer = Offer(
            title=title,
            url=url,
            text=text,
            availability=read_stock(record, text, (title, *self.stock_noise)),
            image=read_address(self.image, record, base_url, "src"),
            sku=read_value(self.sku, record),
            brand=read_value(self.brand, record),
        )
        for name, selectors in self.attributes.items():
            if value := read_value(selectors, record):
                offer.attributes[name] = value
        add_prices(
            offer,
            record,
            PriceRules(
                self.price, self.regular_price, self.currency, self.decimal_mark, self.bare_prices, self.stock_noise
            ),
            only_selected,
        )
        return offer

    def explain(self) -> dict[str, str]:
        """Where each field comes from, in plain words."""
        places = {name: ", or else ".join(map(_describe, selectors)) for name, selectors in self._rules() if selectors}
        if self.badges:
            places["title"] += f", without {' or '.join(self.badges)}"
        if self.price:
            places["price"] = f"the amount to pay now, among those in {places['price']}"
            places.setdefault("regular_price", "a struck-out or former amount beside the price")
            places["currency"] = f"{self.currency or 'unknown'}, unless a price names another"
        places["availability"] = "words such as 'sold out' or 'in stock' in the record"
        if self.failure_text:
            places["no results"] = f"the page says {self.failure_text!r}"
        extent = ", with what follows it up to the next" if self.run_on else ""
        return {"records": f"each element at {self.records}{extent}"} | places

    def _rules(self) -> Iterator[tuple[str, Selectors]]:
        yield from ((name, getattr(self, name)) for name in SELECTOR_FIELDS)
        yield from self.attributes.items()


def _describe(selector: str) -> str:
    path, at, attribute = selector.rpartition("/@")
    if at and attribute.replace("-", "").isalnum():
        return f"the {attribute} attribute of {'the record' if path == '.' else path}"
    return "the record's whole text" if selector == "." else f"the text of {selector}"
