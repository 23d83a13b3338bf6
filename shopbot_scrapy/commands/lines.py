"""Offers and reports as plain lines of text."""

import os
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import IO, NamedTuple

from shopbot_scrapy.items import LearningReport, Offer, ShopReport
from shopbot_scrapy.text import money, one_line

Listeners = Mapping[object, Callable[..., object]]
"""From a signal to its handler."""


def say(message: str) -> None:
    """On stderr, which leaves stdout to results."""
    try:
        print(one_line(message), file=sys.stderr)
    except BrokenPipeError:
        discard_further_output(sys.stderr)


def discard_further_output(stream: IO[str]) -> None:
    """For a stream whose reader has gone, as `head` does. The work goes on to its end."""
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


class Summary(NamedTuple):
    verdict: str
    reason: str
    details: list[str]


def summary_of(report: ShopReport | LearningReport) -> Summary:
    if isinstance(report, ShopReport):
        return Summary(f"{report.outcome}{', partial' * report.partial}", "; ".join([report.reason, *report.notes]), [])
    details = [
        *(f"tried {attempt}" for attempt in report.tried),
        *map(_sample_line, report.samples),
        *filter(None, [report.trust, report.how_to_correct]),
    ]
    return Summary("learned" if report.outcome == "ok" else str(report.outcome), report.reason, details)


def report_lines(report: ShopReport | LearningReport) -> list[str]:
    verdict, reason, details = summary_of(report)
    return [f"{report.shop}: {verdict}: {reason}", *(f"  {line}" for line in details)]


def correction_line(offer: Offer, corrections: list[str]) -> str:
    return f"{offer.shop}: checked {offer.title}: {'; '.join(corrections)}"


def _sample_line(offer: Offer) -> str:
    details = [money(offer.price, offer.currency)] if offer.price is not None else offer.attributes.values()
    return f"e.g. {' | '.join([offer.title, *details])}"
