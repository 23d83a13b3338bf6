"""Offers and reports as plain lines of text."""

import sys
from decimal import Decimal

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


def report_lines(report: ShopReport | LearningReport) -> list[str]:
    if isinstance(report, ShopReport):
        return [f"{report.shop}: {report.outcome}: {'; '.join([report.reason, *report.notes])}"]
    verdict = "learned" if report.outcome == "ok" else report.outcome
    return [f"{report.shop}: {verdict}: {report.reason}", *(f"  {line}" for line in learning_details(report))]


def learning_details(report: LearningReport) -> list[str]:
    return [*(f"tried {attempt}" for attempt in report.tried), *map(_sample_line, report.samples)]


def _sample_line(offer: Offer) -> str:
    details = [money(offer.price, offer.currency)] if offer.price is not None else offer.attributes.values()
    return f"e.g. {' | '.join([offer.title, *details])}"
