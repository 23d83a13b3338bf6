"""Accounts for whatever is passed over, so that Scrapy's log and stats show where it went."""

import logging
from typing import Literal

from scrapy.crawler import Crawler

logger = logging.getLogger(__name__)


def reject(crawler: Crawler, kind: Literal["offer", "link", "candidate"], reason: str, what: str) -> None:
    """`reason` is one of a few fixed words, since it names the counter."""
    crawler.stats.inc_value(f"shopbot/rejected/{kind}/{reason}")
    logger.debug("Rejected %s (%s): %r", kind, reason, what, extra={"spider": crawler.spider})
