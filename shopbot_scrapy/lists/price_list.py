"""A person's price list against the shops': a row for each product, with the lowest price, the gap and their rank."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from statistics import median

from msgspec import Struct

from shopbot_scrapy.items import Offer, Product, ShopReport
from shopbot_scrapy.lists.list_search import ListSearch
from shopbot_scrapy.matching.plausibility import far_from
from shopbot_scrapy.money.rates import Rates
from shopbot_scrapy.money.totals import common_currency, total_in
from shopbot_scrapy.search.decisions import reference_of
from shopbot_scrapy.search.lookup import Cell, Status
from shopbot_scrapy.search.piping import Pipeline
from shopbot_scrapy.text import counted, money

_STATUS_WORDS = {"not_stocked": "not stocked", "unsure": "unsure", "failed": "shop failed", "not_asked": "not asked"}
_CLEARLY_LIKELIER = 0.03


class ShopPrice(Struct, frozen=True):
    """One cell of the table."""

    status: Status
    reason: str
    price: Decimal | None = None
    """In the row's currency, without delivery. None unless the product can be bought here at a comparable price."""
    offer: Offer | None = None
    candidates: list[Offer] = []
    """If the status is "unsure", what may be the product."""

    @property
    def behind(self) -> list[Offer]:
        return [self.offer] if self.offer else self.candidates

    @property
    def url(self) -> str | None:
        return self.behind[0].url if self.behind else None

    @property
    def remark(self) -> str:
        """What stands in the cell in place of a price."""
        if self.offer is None:
            return _STATUS_WORDS[self.status]
        return "sold out" if self.offer.availability == "out_of_stock" else money(self.offer.price, self.offer.currency)


class PriceRow(Struct, frozen=True, kw_only=True):
    row: int
    name: str
    brand: str | None
    gtin: str | None
    mpn: str | None
    sku: str | None
    reference: str
    """Names the product when a match is confirmed or rejected."""
    currency: str | None
    own_price: Decimal | None
    lowest_price: Decimal | None
    lowest_shop: str | None
    gap: Decimal | None
    """Their own price less the lowest: above zero if they are undercut."""
    gap_percent: Decimal | None
    """Of the lowest price."""
    rank: int | None
    """Of their own price, from 1 for the cheapest."""
    sellers: int
    """The shops that have a price in this row."""
    offers: list[Offer]
    """The cheapest with delivery first, and those sold out last."""
    shops: dict[str, ShopPrice]


class PriceList(Struct, frozen=True):
    currency: str | None
    shops: list[ShopReport]
    rows: list[PriceRow]
    caveats: list[str]


async def compare_prices(search: ListSearch, pipeline: Pipeline) -> PriceList:
    """If it is cancelled, `price_list` gives the table as far as it came."""
    try:
        await search.run()
    finally:
        _fill_in_totals(search)
        await search.pipe(pipeline)
    return price_list(search)


def price_list(search: ListSearch) -> PriceList:
    products, rates = search.products, search.rates
    grid = _one_product_each([search.cells_of(place) for place in range(len(products))], products)
    currency = _fill_in_totals(search)
    rows = [
        _row(product, unless_far_from_others(cells), currency, rates)
        for product, cells in zip(products, grid, strict=True)
    ]
    return PriceList(currency, list(search.reports.values()), rows, _caveats(search, rows, currency))


def _fill_in_totals(search: ListSearch) -> str | None:
    """Returns their currency."""
    own = [product.currency for product in search.products if product.currency]
    currency = search.currency or common_currency(own or [offer.currency for offer in search.offers], search.rates)
    for offer in search.offers:
        offer.total = total_in(currency, offer, search.rates)
        offer.total_currency = None if offer.total is None else currency
    return currency


def _one_product_each(grid: list[dict[str, Cell]], products: Sequence[Product]) -> list[dict[str, Cell]]:
    """A listing that different products of the list have matched is at most one of them."""
    claims = defaultdict(list)
    for place, cells in enumerate(grid):
        for cell in cells.values():
            for offer in cell.offers:
                claims[offer.duplicate_key].append((place, cell.likelihood))

    def is_disputed(place: int, cell: Cell, offer: Offer) -> bool:
        return cell.status == "matched" and any(
            reference_of(products[other]) != reference_of(products[place])
            and likelihood > cell.likelihood - _CLEARLY_LIKELIER
            for other, likelihood in claims[offer.duplicate_key]
        )

    def settled(place: int, cell: Cell) -> Cell:
        disputed = [offer for offer in cell.offers if is_disputed(place, cell, offer)]
        return cell.doubting(disputed, "it fits another product of the list too")

    return [{shop: settled(place, cell) for shop, cell in cells.items()} for place, cells in enumerate(grid)]


def unless_far_from_others(cells: dict[str, Cell]) -> dict[str, Cell]:
    """A match is unsure at a price far from that of two or more other shops."""
    settled = {}
    for shop, cell in cells.items():
        others = [
            totals[0]
            for own, other in cells.items()
            if own != shop and (totals := [one.total for one in other.offers if one.total])
        ]
        usual = median(others) if len(others) > 1 and cell.status == "matched" else None
        far = {reason: offer for offer in cell.offers if (reason := far_from(usual, offer.total, "the other shops'"))}
        for reason, offer in far.items():
            cell = cell.doubting([offer], reason)
        settled[shop] = cell
    return settled


def _row(product: Product, cells: Mapping[str, Cell], currency: str | None, rates: Rates) -> PriceRow:
    offers = [offer for cell in cells.values() for offer in cell.offers]
    offers.sort(key=lambda offer: (offer.availability == "out_of_stock", offer.total is None, offer.total or 0))
    shops = {shop: _shop_price(cell, offers, currency, rates) for shop, cell in cells.items()}
    prices = {shop: cell.price for shop, cell in shops.items() if cell.price is not None}
    lowest_shop = min(prices, key=prices.__getitem__, default=None)
    lowest = prices.get(lowest_shop or "")
    own = _shelf_price(Offer(title="", price=product.price, currency=product.currency or currency), currency, rates)
    gap = None if own is None or lowest is None else own - lowest
    return PriceRow(
        row=product.row,
        name=product.label,
        brand=product.brand,
        gtin=product.gtin,
        mpn=product.mpn,
        sku=product.sku,
        reference=reference_of(product),
        currency=currency,
        own_price=own,
        lowest_price=lowest,
        lowest_shop=lowest_shop,
        gap=gap,
        gap_percent=round(gap / lowest * 100, 1) if gap is not None and lowest else None,
        rank=1 + sum(price < own for price in prices.values()) if own is not None and prices else None,
        sellers=len(prices),
        offers=offers,
        shops=shops,
    )


def _shop_price(cell: Cell, ranked: list[Offer], currency: str | None, rates: Rates) -> ShopPrice:
    best = next((offer for offer in ranked if any(offer is own for own in cell.offers)), None)
    if best is None:
        return ShopPrice(cell.status, cell.reason, candidates=cell.candidates)
    price = None if best.availability == "out_of_stock" else _shelf_price(best, currency, rates)
    return ShopPrice(cell.status, cell.reason, price, best)


def _shelf_price(offer: Offer, currency: str | None, rates: Rates) -> Decimal | None:
    return total_in(currency, replace(offer, shipping=None), rates)


def _caveats(search: ListSearch, rows: list[PriceRow], currency: str | None) -> list[str]:
    cells = [cell for row in rows for cell in row.shops.values()]
    offers = [cell.offer for cell in cells if cell.offer and cell.offer.price is not None]
    foreign = [offer for offer in offers if offer.currency != currency]
    sentences = search.caveats()
    if unsure := sum(bool(cell.candidates) for cell in cells):
        sentences.append(f"Unsure, and so left empty until you confirm or reject the match: {counted(unsure, 'cell')}.")
    if apart := sum(offer.total is None for offer in foreign):
        sentences.append(f"Not compared, for want of an exchange rate: {counted(apart, 'price')}.")
    if apart < len(foreign):
        sentences.append(f"Converted at {search.rates.source}.")
    if foreign and not search.currency and any(product.price and not product.currency for product in search.products):
        sentences.append(f"Your prices are taken to be in {currency}.")
    return sentences
