"""Sends the outbox through Apprise."""

import asyncio
import logging
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from apprise import Apprise, AppriseAsset, NotifyFormat, OverflowMode

from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.watching.outbox import claim_alert, due_alerts, settle_alert

TITLE = "ShopBot"
ADDRESSES_AT_ONCE = 64
_ROOM_FOR_THE_TITLE = 32
_NTFY_BYTES = 4096
"""ntfy turns a longer message into an attachment, or refuses it. Apprise allows it more."""

# Their messages quote the address, which holds the secret.
for _library in ("apprise", "urllib3"):
    logging.getLogger(_library).propagate = False


def check_address(address: str) -> None:
    if address and len(Apprise(address)) != 1:
        raise WrongCallError("give one notification address that Apprise knows, such as ntfy://TOPIC")


def send(address: str, body: str) -> bool:
    """Whether the service took it. A person who has set Apprise's `overflow` gets what that does to a long one."""
    # With no deadline Apprise sends in this thread. Its own few are shared, and slow addresses would take them all.
    apprise = Apprise(address, asset=AppriseAsset(async_mode=False, service_timeout=0))
    for service in apprise:
        if service.overflow_mode == OverflowMode.UPSTREAM:
            room = _NTFY_BYTES if service.service_name == "ntfy" else service.body_maxlen
            body = shortened(body, room - _ROOM_FOR_THE_TITLE, service.body_max_line_count)
    return bool(apprise.notify(body, title=TITLE, body_format=NotifyFormat.TEXT))


def shortened(body: str, most_bytes: int, most_lines: int = 0) -> str:
    r"""The heading and as many whole lines as fit, with a count of the rest. The first is cut if even it does not fit.

    >>> shortened("kettle\nAlder 10.00\nBirch 12.00\nCedar 14.00", 32)
    'kettle\nAlder 10.00\nand 2 more'
    """
    lines = body.split("\n")
    for count in range(min(len(lines), most_lines - 1 if 0 < most_lines < len(lines) else len(lines)), 1, -1):
        rest = [f"and {len(lines) - count} more"] * (count < len(lines))
        if len((text := "\n".join([*lines[:count], *rest])).encode()) <= most_bytes:
            return text
    return "\n".join(lines[1:2] or lines).encode()[:most_bytes].decode(errors="ignore")


class Sender:
    """Each address gets its alerts in order, in a thread of its own, so that a slow one holds up no other."""

    def __init__(self, folder: Path) -> None:
        self.failures = 0
        self._folder = folder
        self._threads = ThreadPoolExecutor(ADDRESSES_AT_ONCE)
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._under_way: dict[int, asyncio.Task[None]] = {}

    async def start_sending(self, early: bool = False) -> None:
        """The alerts that are due, and with `early` also those that wait for a retry."""
        for number, address in await asyncio.to_thread(due_alerts, self._folder, time.time(), early):
            if number not in self._under_way:
                self._under_way[number] = asyncio.create_task(self._send_in_turn(number, address, early))

    async def wait(self, seconds: float | None = None) -> None:
        """Until what is under way has been tried. After `seconds`, that goes on unwatched."""
        if self._under_way:
            await asyncio.wait(self._under_way.values(), timeout=seconds)

    async def _send_in_turn(self, number: int, address: str, early: bool) -> None:
        try:
            async with self._turns[address]:
                has_failed = await asyncio.get_running_loop().run_in_executor(self._threads, self._try, number, early)
            self.failures += has_failed
        except Exception as error:  # its claim runs out, and it is tried again
            self.failures += 1
            logging.getLogger(__name__).error("An alert was not sent: %r", error)
        finally:
            del self._under_way[number]

    def _try(self, number: int, early: bool) -> bool:
        """Whether it failed. It has not if another process has taken it."""
        if (alert := claim_alert(self._folder, time.time(), number, early)) is None:
            return False
        is_sent = send(alert.notify, alert.body)
        settle_alert(self._folder, alert, is_sent, time.time())
        return not is_sent
