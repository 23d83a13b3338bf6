"""Ranked offers as a table for the terminal."""

from collections.abc import Sequence

from rich import box
from rich.style import Style
from rich.table import Table
from rich.text import Text

from shopbot_scrapy.commands.terminal import out
from shopbot_scrapy.items import Offer
from shopbot_scrapy.matching.criteria import SearchCriteria
from shopbot_scrapy.money.totals import shipping_due
from shopbot_scrapy.search.answer import Answer, doubts_about
from shopbot_scrapy.text import counted, money, one_line

_STOCK_REMARKS = {"out_of_stock": "sold out", "preorder": "pre-order"}


def print_offers(answer: Answer, rows: int) -> None:
    offers, reports, criteria = answer.offers, answer.reports.values(), answer.inquiry.criteria
    if answer.reading:
        out.print(one_line(answer.reading), soft_wrap=True)
    if offers:
        out.print(offer_table(offers[:rows], criteria))
    else:
        out.print("Nothing fits." if answer.reading else f"Nothing fits {criteria.words!r}.")
    for caveat in answer.caveats:
        out.print(one_line(caveat), style="yellow")
    if len(offers) > rows:
        out.print(f"{len(offers) - rows} more; --rows {len(offers)} shows them.", style="dim")
    if not criteria.keep_all and (set_aside := sum(report.set_aside for report in reports)):
        out.print(f"{counted(set_aside, 'offer')} set aside; --all shows why.", style="dim")
    if any(offer.total is not None and offer.total_currency != offer.currency for offer in offers):
        out.print(f"Converted at {answer.inquiry.rates.source}.", style="dim")


def offer_table(offers: Sequence[Offer], criteria: SearchCriteria) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    if criteria.domain.priced:
        table.add_column("Total", justify="right", no_wrap=True)
    table.add_column("Offer", overflow="fold")
    table.add_column("Shop", overflow="fold")
    for offer in offers:
        url = one_line(offer.url or "")
        title = Text(one_line(offer.title), Style(link=url or None))
        remarks = Text(one_line(" · ".join(_remarks(offer))), "yellow")
        description = Text("\n").join(filter(None, [title, remarks, Text(url, "dim")]))
        price = [_total(offer)] if criteria.domain.priced else []
        table.add_row(*price, description, offer.shop, style="dim" if offer.set_aside else None)
    return table


def _total(offer: Offer) -> Text:
    amount = money(offer.price, offer.currency) if offer.total is None else money(offer.total, offer.total_currency)
    total = Text(f"from {amount}" if offer.price_from else amount, "bold")
    if offer.unit_price:
        total.append(f"\n{money(offer.unit_price, offer.currency)}/{one_line(offer.unit or 'unit')}", "not bold")
    return total + Text("\nchecked", "green not bold") if offer.checked else total


def _remarks(offer: Offer) -> list[str]:
    is_priced, shipping = offer.price is not None, shipping_due(offer)
    remarks = [
        *doubts_about(offer),
        *offer.requirements,
        _STOCK_REMARKS.get(offer.availability),
        offer.condition if offer.condition != "new" else None,
        "not comparable: no exchange rate" if is_priced and offer.total is None else None,
        money(offer.price, offer.currency) if offer.total is not None and offer.total != offer.price else None,
        shipping and f"shipping {money(shipping, offer.currency)}",
        offer.free_shipping_from and f"free shipping from {money(offer.free_shipping_from, offer.currency)}",
        offer.regular_price and f"was {money(offer.regular_price, offer.currency)}",
        *offer.attributes.values(),
        *offer.notes,
    ]
    return [str(remark) for remark in remarks if remark]
