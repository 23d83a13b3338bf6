"""Offers and reports as plain lines of text."""

import sys
from decimal import Decimal
from typing import NamedTuple

from shopbot_scrapy.items import LearningReport, Offer, ShopReport
from shopbot_scrapy.text import one_line


def say(line: str) -> None:
    """On stderr, which leaves stdout to results."""
    print(one_line(line), file=sys.stderr)


def money(amount: Decimal | None, currency: str | None) -> str:
    if amount is None:
        return "no price"
    digits = max(2, -int(amount.normalize().as_tuple().exponent))
    return f"{amount:,.{digits}f} {currency or ''}".rstrip()


class Summary(NamedTuple):
    verdict: str
    reason: str
    details: list[str]


def summary_of(report: ShopReport | LearningReport) -> Summary:
    if isinstance(report, ShopReport):
        return Summary(str(report.outcome), "; ".join([report.reason, *report.notes]), [])
    details = [*(f"tried {attempt}" for attempt in report.tried), *map(_sample_line, report.samples)]
    return Summary("learned" if report.outcome == "ok" else str(report.outcome), report.reason, details)


def report_lines(report: ShopReport | LearningReport) -> list[str]:
    verdict, reason, details = summary_of(report)
    return [f"{report.shop}: {verdict}: {reason}", *(f"  {line}" for line in details)]


def _sample_line(offer: Offer) -> str:
    details = [money(offer.price, offer.currency)] if offer.price is not None else offer.attributes.values()
    return f"e.g. {' | '.join([offer.title, *details])}"
