"""What a person must be told beside an answer, in the same words on every surface."""

from collections.abc import Sequence

from shopbot_scrapy.comparison.search import Search
from shopbot_scrapy.items import Offer
from shopbot_scrapy.text import counted

_MOST_NAMES = 3


def doubts_about(offer: Offer) -> list[str]:
    """Why the offer may not be the thing asked for, or not at that price."""
    doubts = [
        offer.set_aside and f"set aside: {offer.set_aside}",
        offer.match == "near" and not offer.set_aside and f"near: {offer.match_reason}",
        offer.unsure and not offer.checked and "unsure: this shop may be misread",
        offer.suspect,
    ]
    return [doubt for doubt in doubts if doubt]


def caveats(search: Search, offers: Sequence[Offer]) -> list[str]:
    """How the answer as a whole falls short, a sentence each."""
    shown = [offer for offer in offers if not offer.set_aside]
    reports = search.reports.values()
    partial = [report.shop for report in reports if report.partial]
    failed = [report.shop for report in reports if report.outcome not in (None, "skipped") and not report.answered]
    sentences = []
    if shown and all(offer.match == "near" for offer in shown):
        sentences.append(f"No exact match for {search.criteria.words!r}. These are the nearest.")
    asked, used = (
        search.criteria.currency,
        next((offer.total_currency for offer in shown if offer.total_currency), None),
    )
    if asked and used and asked != used:
        sentences.append(f"There is no exchange rate for {asked}, so totals are compared in {used}.")
    if partial:
        sentences.append(f"This answer is partial: results are missing from {_named(partial)}.")
    if failed:
        sentences.append(f"No answer came from {_named(failed)}.")
    return sentences


def _named(shops: list[str]) -> str:
    return ", ".join(shops) if len(shops) <= _MOST_NAMES else counted(len(shops), "shop")
