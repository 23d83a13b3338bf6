"""A person's price list against the shops': a row for each product, with the lowest price, the gap and their rank."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from statistics import median
from typing import Any, Literal

from msgspec import Struct

from shopbot_scrapy.items import Offer, Product, ShopReport
from shopbot_scrapy.lists.list_search import ListSearch
from shopbot_scrapy.matching.parsing.titles import parse_title
from shopbot_scrapy.matching.plausibility import far_from
from shopbot_scrapy.matching.text import fold
from shopbot_scrapy.money.rates import BUNDLED_RATES, Rates, RateTable
from shopbot_scrapy.money.totals import common_currency, total_in
from shopbot_scrapy.search.decisions import Decisions, is_at, references
from shopbot_scrapy.search.lookup import CONFIRMED, Cell, Status
from shopbot_scrapy.search.piping import Pipeline
from shopbot_scrapy.text import counted, money

Order = Literal["row", "name", "gap", "margin", "price"]

_STATUS_WORDS = {"not_stocked": "not stocked", "unsure": "unsure", "failed": "shop failed", "not_asked": "not asked"}
_REJECTED = "you rejected what it has"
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
    rejected: list[str] = []
    """The pages that the shop has, and the person has rejected."""

    @property
    def is_rejected(self) -> bool:
        return self.reason == _REJECTED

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
    cost: Decimal | None = None
    margin_percent: Decimal | None = None
    """Their own price less its cost, as a share of that price."""
    margin_at_lowest_percent: Decimal | None = None
    """The same, if they matched the lowest price."""

    @property
    def title(self) -> str:
        """The name, with whatever tells it from another row's."""
        return self.reference if self.reference.startswith(f"{self.name} (") else self.name

    def is_undercut_by(self, cell: ShopPrice) -> bool:
        return cell.price is not None and self.own_price is not None and cell.price < self.own_price


class PriceList(Struct, frozen=True):
    currency: str | None
    shops: list[ShopReport]
    rows: list[PriceRow]
    caveats: list[str]

    @property
    def has_costs(self) -> bool:
        return any(row.cost for row in self.rows)


class Findings(Struct, frozen=True):
    """What one run found. Its table is made from this and the person's decisions, which may come later."""

    products: list[Product]
    grid: list[dict[str, Cell]]
    """For each product, by shop."""
    shops: list[ShopReport]
    currency: str | None
    rates: RateTable | None
    """Of that day, if prices were converted."""
    caveats: list[str]


async def compare_prices(search: ListSearch, pipeline: Pipeline) -> Findings:
    """If it is cancelled, `findings_of` gives them as far as it came."""
    try:
        await search.run()
    finally:
        _fill_in_totals(search)
        await search.pipe(pipeline)
    return findings_of(search)


def findings_of(search: ListSearch) -> Findings:
    products, currency = list(search.products), _fill_in_totals(search)
    grid = [search.cells_of(place) for place in range(len(products))]
    seen = (offer for cells in grid for cell in cells.values() for offer in (*cell.offers, *cell.candidates))
    currencies = {offer.currency for offer in seen if offer.price is not None}
    foreign = (currencies | {product.currency for product in products if product.currency}) - {currency}
    caveats = search.caveats()
    if any(search.rates.convert(Decimal(1), code, currency) for code in foreign):
        caveats.append(f"Converted at {search.rates.source}.")
    if currencies - {currency} and not search.currency and any(one.price and not one.currency for one in products):
        caveats.append(f"Your prices are taken to be in {currency}.")
    rates = search.rates.table if foreign else None
    return Findings(products, grid, list(search.reports.values()), currency, rates, caveats)


def price_list(findings: Findings, decisions: Decisions) -> PriceList:
    products, currency, table = findings.products, findings.currency, findings.rates
    rates = Rates(lambda: table) if table else BUNDLED_RATES
    grid = [
        {shop: _as_decided(cell, product, shop, decisions) for shop, cell in cells.items()}
        for product, cells in zip(products, findings.grid, strict=True)
    ]
    _set_totals((offer for cells in grid for cell in cells.values() for offer in cell.offers), currency, rates)
    # A used one has the GTIN of a new one.
    names = [(one.gtin or (one.label, one.mpn), parse_title(one.name).condition) for one in products]
    grid = _without_others_matches(list(map(unless_far_from_others, _one_product_each(grid, names))), names)
    rows = [
        _row(product, reference, cells, _rejected(found, product, decisions), currency, rates)
        for product, reference, cells, found in zip(products, references(products), grid, findings.grid, strict=True)
    ]
    return PriceList(currency, findings.shops, rows, [*findings.caveats, *_caveats(rows, currency)])


def arranged(prices: PriceList, order: Order, only_undercut: bool = False) -> PriceList:
    """The widest gap, the thinnest margin and the highest price come first, and rows that lack one last."""
    keys: dict[Order, Callable[[PriceRow], Any]] = {
        "row": lambda row: row.row,
        "name": lambda row: fold(row.name),
        "gap": lambda row: (row.gap_percent is None, -(row.gap_percent or 0)),
        "margin": lambda row: (row.margin_percent is None, row.margin_percent or 0),
        "price": lambda row: -(row.own_price or 0),
    }
    rows = [row for row in prices.rows if not only_undercut or (row.gap or 0) > 0]
    return PriceList(prices.currency, prices.shops, sorted(rows, key=keys[order]), prices.caveats)


def _as_decided(cell: Cell, product: Product, shop: str, decisions: Decisions) -> Cell:
    url, seen = decisions.confirmed_page(product, shop), [*cell.offers, *cell.candidates]
    if confirmed := next((offer for offer in seen if url and is_at(offer, url)), None):
        confirmed.match, confirmed.match_reason = "exact", None
        return Cell("confirmed", CONFIRMED, [confirmed], likelihood=1)
    if cell.status == "confirmed" and url:  # the page has moved to another address
        return cell
    offers, candidates = (
        [offer for offer in listed if not decisions.is_rejected(product, offer)]
        for listed in (cell.offers, cell.candidates)
    )
    if seen and not (offers or candidates):
        return Cell("not_stocked", _REJECTED)
    if cell.status == "confirmed" or (url and offers):
        reason = "the page that you confirmed is read at the next run" if url else "it is no longer confirmed"
        return Cell("unsure", reason, candidates=offers + candidates)
    if cell.offers and not offers:
        return Cell("unsure", candidates[0].match_reason or "", candidates=candidates)
    return Cell(cell.status, cell.reason, offers, candidates, cell.likelihood)


def _rejected(cells: Mapping[str, Cell], product: Product, decisions: Decisions) -> dict[str, list[str]]:
    return {
        shop: [one.url for one in (*cell.offers, *cell.candidates) if one.url and decisions.is_rejected(product, one)]
        for shop, cell in cells.items()
    }


def _fill_in_totals(search: ListSearch) -> str | None:
    """Returns their currency."""
    own = [product.currency for product in search.products if product.currency]
    currency = search.currency or common_currency(own or [offer.currency for offer in search.offers], search.rates)
    _set_totals(search.offers, currency, search.rates)
    return currency


def _set_totals(offers: Iterable[Offer], currency: str | None, rates: Rates) -> None:
    for offer in offers:
        offer.total = total_in(currency, offer, rates)
        offer.total_currency = None if offer.total is None else currency


def _one_product_each(grid: list[dict[str, Cell]], names: Sequence[object]) -> list[dict[str, Cell]]:
    """A listing that different products of the list have matched is at most one of them."""
    claims = defaultdict(list)
    for place, cells in enumerate(grid):
        for cell in cells.values():
            for offer in cell.offers:
                claims[offer.duplicate_key].append((place, cell.likelihood))

    def is_disputed(place: int, cell: Cell, offer: Offer) -> bool:
        return cell.status == "matched" and any(
            names[other] != names[place] and likelihood > cell.likelihood - _CLEARLY_LIKELIER
            for other, likelihood in claims[offer.duplicate_key]
        )

    def settled(place: int, cell: Cell) -> Cell:
        disputed = [offer for offer in cell.offers if is_disputed(place, cell, offer)]
        return cell.doubting(disputed, "it fits another product of the list too")

    return [{shop: settled(place, cell) for shop, cell in cells.items()} for place, cells in enumerate(grid)]


def _without_others_matches(grid: list[dict[str, Cell]], names: Sequence[object]) -> list[dict[str, Cell]]:
    """A listing that is one product of the list is no candidate for another."""
    owners = {
        offer.duplicate_key: name
        for name, cells in zip(names, grid, strict=True)
        for cell in cells.values()
        for offer in cell.offers
    }

    def settled(name: object, cell: Cell) -> Cell:
        left = [offer for offer in cell.candidates if owners.get(offer.duplicate_key, name) == name]
        if cell.offers or left == cell.candidates:
            return cell
        if not left:
            return Cell("not_stocked", "what it has is another product of the list")
        return Cell("unsure", left[0].match_reason or cell.reason, candidates=left)

    return [
        {shop: settled(name, cell) for shop, cell in cells.items()} for name, cells in zip(names, grid, strict=True)
    ]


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


def _row(
    product: Product,
    reference: str,
    cells: Mapping[str, Cell],
    rejected: Mapping[str, list[str]],
    currency: str | None,
    rates: Rates,
) -> PriceRow:
    offers = [offer for cell in cells.values() for offer in cell.offers]
    offers.sort(key=lambda offer: (offer.availability == "out_of_stock", offer.total is None, offer.total or 0))
    shops = {shop: _shop_price(cell, offers, rejected[shop], currency, rates) for shop, cell in cells.items()}
    prices = {shop: cell.price for shop, cell in shops.items() if cell.price is not None}
    lowest_shop = min(prices, key=prices.__getitem__, default=None)
    lowest = prices.get(lowest_shop or "")
    own, cost = (
        _shelf_price(Offer(title="", price=amount, currency=product.currency or currency), currency, rates)
        for amount in (product.price, product.cost)
    )
    gap = None if own is None or lowest is None else own - lowest
    return PriceRow(
        row=product.row,
        name=product.label,
        brand=product.brand,
        gtin=product.gtin,
        mpn=product.mpn,
        sku=product.sku,
        reference=reference,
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
        cost=cost,
        margin_percent=_margin(own, cost),
        margin_at_lowest_percent=_margin(lowest, cost),
    )


def _margin(price: Decimal | None, cost: Decimal | None) -> Decimal | None:
    return round((price - cost) / price * 100, 1) if price and cost else None


def _shop_price(cell: Cell, ranked: list[Offer], rejected: list[str], currency: str | None, rates: Rates) -> ShopPrice:
    best = next((offer for offer in ranked if any(offer is own for own in cell.offers)), None)
    if best is None:
        return ShopPrice(cell.status, cell.reason, candidates=cell.candidates, rejected=rejected)
    price = None if best.availability == "out_of_stock" else _shelf_price(best, currency, rates)
    return ShopPrice(cell.status, cell.reason, price, best, rejected=rejected)


def _shelf_price(offer: Offer, currency: str | None, rates: Rates) -> Decimal | None:
    return total_in(currency, replace(offer, shipping=None), rates)


def _caveats(rows: list[PriceRow], currency: str | None) -> list[str]:
    cells = [cell for row in rows for cell in row.shops.values()]
    offers = [cell.offer for cell in cells if cell.offer and cell.offer.price is not None]
    foreign = [offer for offer in offers if offer.currency != currency]
    sentences = []
    if unsure := sum(bool(cell.candidates) for cell in cells):
        sentences.append(f"Unsure, and so left empty until you confirm or reject the match: {counted(unsure, 'cell')}.")
    if apart := sum(offer.total is None for offer in foreign):
        sentences.append(f"Not compared, for want of an exchange rate: {counted(apart, 'price')}.")
    return sentences
