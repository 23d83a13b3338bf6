"""What has changed in a price list's table since it was last seen. A shop's silence is no change."""

from collections.abc import Iterator, Mapping
from typing import Literal

from msgspec import Struct

from shopbot_scrapy.items import Offer
from shopbot_scrapy.lists.price_list import PriceList, PriceRow, ShopPrice
from shopbot_scrapy.search.decisions import is_at
from shopbot_scrapy.search.lookup import NO_LONGER_SHOWN
from shopbot_scrapy.storage.watch_records import Seen
from shopbot_scrapy.text import money

Kind = Literal["undercut", "moved", "sold_out", "back", "delisted"]
HEADINGS: dict[Kind, str] = {
    "undercut": "New undercuts",
    "moved": "Moved",
    "sold_out": "Sold out",
    "back": "Back in stock",
    "delisted": "No longer listed",
}
_SOLD_OUT = Seen(availability="out_of_stock")


class Change(Struct, frozen=True):
    kind: Kind
    reference: str
    product: str
    shop: str
    detail: str
    url: str | None

    def __str__(self) -> str:
        return f"{self.product} at {self.shop}: {self.detail}"


def changes_since(before: Mapping[str, Seen], table: PriceList) -> tuple[list[Change], dict[str, Seen]]:
    """Also returns what to hold the next table against. A price has moved only if it has in its shop's own currency."""
    seen, changes = dict(before), []
    for row, shop, key in _cells(table):
        cell, earlier = row.shops[shop], before.get(key)
        page_key = f"page {key}"
        page = before.get(page_key, Seen()).variant
        has_only_others = page and cell.candidates and not _has(page, cell.candidates)
        if cell.status == "not_stocked" or cell.reason == NO_LONGER_SHOWN or has_only_others:
            now = None
        elif cell.offer and (cell.offer.price is not None or cell.offer.availability == "out_of_stock"):
            now = (
                _SOLD_OUT if cell.offer.availability == "out_of_stock" else Seen(cell.offer.price, cell.offer.currency)
            )
        else:
            continue
        rejected = [Offer(title="", url=url) for url in cell.rejected]
        is_rejected = not now and (_has(page, rejected) if page else cell.is_rejected)
        found = [] if is_rejected else list(_moves(earlier, now))
        undercut_key = f"undercut {key}"
        for outdated in (key, page_key, undercut_key):
            seen.pop(outdated, None)
        if now:
            seen |= {key: now, page_key: Seen(variant=cell.url)}
        if now and row.is_undercut_by(cell):
            seen[undercut_key] = now
            found += [] if undercut_key in before else [("undercut", undercut(row, cell))]
        changes += [
            Change(kind, row.reference, row.title, shop, detail, cell.url if now else None) for kind, detail in found
        ]
    return sorted(changes, key=lambda change: list(HEADINGS).index(change.kind)), seen


def undercut(row: PriceRow, cell: ShopPrice) -> str:
    assert cell.price and row.own_price
    gap = row.own_price - cell.price
    against = f"{money(cell.price, row.currency)} against your {money(row.own_price, None)}"
    return f"{against}, a gap of {money(gap, None)} ({gap / cell.price:.1%})"


def _has(page: str, offers: list[Offer]) -> bool:
    return any(is_at(offer, page) for offer in offers)


def _cells(table: PriceList) -> Iterator[tuple[PriceRow, str, str]]:
    """Each with a key that outlasts its shop's name."""
    return ((row, report.shop, f"{report.home} {row.reference}") for row in table.rows for report in table.shops)


def _moves(before: Seen | None, now: Seen | None) -> Iterator[tuple[Kind, str]]:
    if not before or before == now:
        return
    was = f"was {_state(before)}"
    if not now:
        yield "delisted", f"no longer listed, {was}"
    elif _SOLD_OUT in (before, now):
        yield "sold_out" if now == _SOLD_OUT else "back", f"{_state(now)}, {was}"
    elif before.currency == now.currency:
        yield "moved", f"{_state(now)}, {was}"


def _state(seen: Seen) -> str:
    return "sold out" if seen == _SOLD_OUT else money(seen.price, seen.currency)
