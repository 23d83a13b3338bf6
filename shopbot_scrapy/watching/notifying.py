"""Sends the outbox through Apprise."""

import logging
import time
from pathlib import Path

from apprise import Apprise, NotifyFormat

from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.storage.watches import claim_alert, settle_alert

# Their messages quote the address, which holds the secret.
for _library in ("apprise", "urllib3"):
    logging.getLogger(_library).propagate = False


def check_address(address: str) -> None:
    if len(Apprise(address)) != 1:
        raise WrongCallError("give one notification address that Apprise knows, such as ntfy://TOPIC")


def send_alerts(folder: Path) -> None:
    """Try each alert that is due. One that fails stays in the outbox."""
    started = time.time()
    while alert := claim_alert(folder, started):
        sent = Apprise(alert.notify).notify(alert.body, title="ShopBot", body_format=NotifyFormat.TEXT)
        settle_alert(folder, alert, bool(sent), time.time())
