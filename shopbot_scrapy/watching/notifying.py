"""Sends the outbox through Apprise."""

import logging
import time
from pathlib import Path

from apprise import Apprise, NotifyFormat

from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.watching.store import RETRY_SECONDS, claim_alert, settle_alert

# Their messages quote the address, which holds the secret.
for _library in ("apprise", "urllib3"):
    logging.getLogger(_library).propagate = False


def check_address(address: str) -> None:
    if len(Apprise(address)) != 1:
        raise WrongCallError("give one notification address that Apprise knows, such as ntfy://TOPIC")


def send_alerts(folder: Path, early: bool) -> int:
    """Try each alert that is due, or also those waiting for a retry if `early`. Returns how many failed."""
    due_by, failures = time.time() + (RETRY_SECONDS if early else 0), 0
    while alert := claim_alert(folder, due_by):
        sent = Apprise(alert.notify).notify(alert.body, title="ShopBot", body_format=NotifyFormat.TEXT)
        settle_alert(folder, alert, bool(sent), time.time())
        failures += not sent
    return failures
